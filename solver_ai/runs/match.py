"""Whole competitive matches, in which every player is Master once.

Stored matches are an ordinary run: a cell for each player's turn as Master, and a round for each match.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..game.log import rounds_table, turns_table
from ..game.views import note_tables
from ..support.jit import Array
from ..support.randomness import LOT, round_keys, uniforms
from .manifest import new_manifest, write_manifest
from .plan import Plan
from .runner import stored_manifest
from .shards import Cell, Files, Shard, dealt, encoded_shard, finish, with_chosen_secrets
from .store import FolderStore
from .workers import in_parallel

DECIDERS = ("points", "vote", "lot")
MASTER_PLAYER = "master_player"  # in stored matches, what tells the cells apart


class Matches(NamedTuple):
    """The outcomes of a batch of matches."""

    points: Array  # [match, player]
    winner: Array  # [match]
    decider: Array  # [match] a place in `DECIDERS`
    rounds: pa.Table
    shards: list[tuple[Shard, Files]]  # if they are to be stored


def play_all(
    tables: Sequence[Cell], matches: int, workers: int | None, stored: bool = False
) -> Iterator[Matches]:
    """Play matches, and yield them in batches, in order. A Master's stages count matches, not rounds."""
    size, choices, logs = min(table.batch_size for table in tables), list(tables), list[pa.Table]()
    for first, end in pairwise([*stage_starts(tables, matches), matches]):
        for master, table in enumerate(tables):
            if table.stage and first % table.stage == 0:
                choices[master] = with_chosen_secrets(table, first, partial(_history, logs, master))
        batches = [range(start, min(start + size, end)) for start in range(first, end, size)]
        for _, played in in_parallel(partial(play_matches, choices, stored), batches, workers):
            logs.append(played.rounds)
            yield played


def play_and_store(tables: Sequence[Cell], matches: int, workers: int | None, out: Path) -> Iterator[Matches]:
    """Play matches as `play_all` does, and store them in `out`. A folder with another run is refused."""
    cells = tuple(_as_stored(master, tables) for master in range(len(tables)))
    plan, store = Plan(cells, matches, tables[0].seed, "turns"), FolderStore(out)
    plan.configuration["matches"] = matches
    stored_manifest(store, plan)  # refuse another run's folder before the lock makes a file in it
    with store.locked():
        # Every cell is cut into shards wherever any Master's stage starts.
        fresh = new_manifest(plan) | {"extended_from": stage_starts(tables, matches)[1:]}
        write_manifest(store, stored_manifest(store, plan) or fresh)
        for played in play_all(tables, matches, workers, stored=True):
            for shard, files in played.shards:
                store.write(shard, files)
            yield played._replace(shards=[])


def play_matches(tables: Sequence[Cell], stored: bool, matches: range) -> Matches:
    """Play matches in which `tables[p]` is the round with player `p` as Master, who deals to the left."""
    players, numbers = len(tables), np.array(matches)
    points, best_rule = np.zeros((2, len(numbers), players), np.int64)
    may_swap, logs, kept = np.ones((len(numbers), players), bool), [], []
    for master, cell in enumerate(tables):
        seated = (master + 1 + np.arange(players - 1)) % players
        places = (numbers + first_rule(master, tables)) % len(cell.rules)
        used, rule_of = np.unique(places, return_inverse=True)
        names, secrets = zip(*(cell.rules[place] for place in used.tolist()), strict=True)
        batch = dealt(cell, secrets, rule_of, numbers * players + master, may_swap[:, seated])
        outcome = finish(batch, cell)
        if cell.setup.house_rules.swap_limit == "match":
            may_swap[:, seated] = batch.progress.may_swap
        points[:, master] += outcome.master_points
        points[np.arange(len(numbers)), seated[batch.progress.seat]] += outcome.winner_points
        best_rule[:, master] = outcome.solved * batch.trails.cards_played
        log = rounds_table(batch, outcome, names, [seat.name for seat in cell.seats], master)
        if stored:
            own = note_tables(batch.notes, batch.rounds, master)
            kept.append({"rounds": log, "turns": turns_table(batch, master), **own})
        log = log.drop_columns("cell").add_column(0, "match", pa.array(numbers))
        logs.append(log.add_column(1, "master", pa.repeat(master, len(log))))
    lots = uniforms(round_keys(tables[0].seed, numbers, LOT), players)
    winner, decider = winners(points, best_rule, lots)
    shards = [_shard(master, matches, players, own, winner, decider) for master, own in enumerate(kept)]
    return Matches(points, winner, decider, pa.concat_tables(logs), shards)


def winners(points: Array, best_rule: Array, lots: Array) -> tuple[Array, Array]:
    """[match] the winner and what decided it: points, then the vote for the best rule, then a lot."""
    tied, decider = np.ones(points.shape, bool), np.zeros(len(points), np.int64)
    for measure in (points, best_rule):
        tied &= measure == np.where(tied, measure, -np.inf).max(axis=1, keepdims=True)
        decider += tied.sum(axis=1) > 1
    return np.where(tied, lots, -1).argmax(axis=1), decider


def stage_starts(tables: Sequence[Cell], matches: int) -> list[int]:
    """The matches at which some Master chooses anew, from 0."""
    return sorted({start for table in tables for start in range(0, matches, table.stage or matches)})


def first_rule(master: int, tables: Sequence[Cell]) -> int:
    """Where a player starts in the list of rules. Each goes through all of it, so none has better rules."""
    return master * max(len(tables[master].rules) // len(tables), 1)


def _history(logs: list[pa.Table], master: int) -> list[pa.Table]:
    own = (log.filter(log["master"].to_numpy() == master) for log in logs)
    return [log.append_column("cell", pa.repeat(0, len(log))) for log in own]


def _shard(
    master: int, matches: range, players: int, tables: dict[str, pa.Table], winner: Array, decider: Array
) -> tuple[Shard, Files]:
    """A Master's rounds as a cell of a run, in which a round's number is its match's."""
    shard, rounds = Shard(master, matches.start, matches.stop), tables["rounds"]
    rounds = rounds.append_column(MASTER_PLAYER, pa.repeat(master, len(rounds)))
    rounds = rounds.append_column("match_winner", pa.array(winner))
    rounds = rounds.append_column("decided_by", pa.array(np.array(DECIDERS)[decider]))
    numbered = {
        name: table.set_column(1, "round", pa.array(table["round"].to_numpy() // players))
        for name, table in (tables | {"rounds": rounds}).items()
    }
    return shard, encoded_shard(shard, numbered)


def _as_stored(master: int, tables: Sequence[Cell]) -> Cell:
    """A Master's cell with its rules in the order played, so that round i plays rule i mod n."""
    rules = list(tables[master].rules)
    first = first_rule(master, tables) % len(rules)
    swept = {MASTER_PLAYER: master}
    return replace(tables[master], number=master, swept=swept, rules=rules[first:] + rules[:first])
