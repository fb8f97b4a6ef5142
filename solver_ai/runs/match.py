"""Whole competitive matches: everyone is Master once, and a swap may have to last them all."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..game.records import rounds_table
from ..support.kernels import Array
from ..support.randomness import LOT, round_keys, uniforms
from .cell import Cell
from .choosing import chosen
from .parallel import in_parallel
from .shards import dealt, finish

DECIDERS = ("points", "vote", "lot")


class Played(NamedTuple):
    """A batch of matches."""

    points: Array  # [match, player]
    winner: Array  # [match]
    decider: Array  # [match] a place in `DECIDERS`
    rounds: pa.Table


def play_all(tables: Sequence[Cell], matches: int, workers: int | None) -> Iterator[Played]:
    """Batches of matches, in order. A Master's stages count matches, and its history is its own rounds."""
    size, choices, logs = min(table.batch_size for table in tables), list(tables), list[pa.Table]()
    starts = {start for table in tables for start in range(0, matches, table.stage or matches)}
    for first, end in pairwise([*sorted(starts), matches]):
        for master, table in enumerate(tables):
            if table.stage and first % table.stage == 0:
                choices[master] = chosen(table, first, partial(_history, logs, master))
        batches = [range(start, min(start + size, end)) for start in range(first, end, size)]
        for _, played in in_parallel(partial(play_matches, choices), batches, workers):
            logs.append(played.rounds)
            yield played


def _history(logs: list[pa.Table], master: int) -> list[pa.Table]:
    own = (log.filter(log["master"].to_numpy() == master) for log in logs)
    return [log.append_column("cell", pa.repeat(0, len(log))) for log in own]


def play_matches(tables: Sequence[Cell], matches: range) -> Played:
    """Play matches in which `tables[p]` is the round with player `p` as Master, who deals to the left."""
    players, numbers = len(tables), np.array(matches)
    points, best_rule = np.zeros((2, len(numbers), players), np.int64)
    may_swap, logs = np.ones((len(numbers), players), bool), []
    for master, cell in enumerate(tables):
        seated = (master + 1 + np.arange(players - 1)) % players
        # Each Master goes through the whole list, from a different start, so none is dealt better rules.
        used, rule_of = np.unique(
            (numbers + master * max(len(cell.rules) // players, 1)) % len(cell.rules), return_inverse=True
        )
        names, secrets = zip(*(cell.rules[place] for place in used.tolist()), strict=True)
        batch = dealt(cell, secrets, rule_of, numbers * players + master, may_swap[:, seated])
        outcome = finish(batch, cell)
        if cell.setup.house_rules.swap_limit == "match":
            may_swap[:, seated] = batch.progress.may_swap
        points[:, master] += outcome.master_points
        points[np.arange(len(numbers)), seated[batch.progress.seat]] += outcome.winner_points
        best_rule[:, master] = outcome.solved * batch.trails.cards_played
        log = rounds_table(batch, outcome, names, [seat.name for seat in cell.seats], 0).drop_columns("cell")
        logs.append(
            log.add_column(0, "match", pa.array(numbers)).add_column(1, "master", pa.repeat(master, len(log)))
        )
    lots = uniforms(round_keys(tables[0].seed, numbers, LOT), players)
    return Played(points, *winners(points, best_rule, lots), pa.concat_tables(logs))


def winners(points: Array, best_rule: Array, lots: Array) -> tuple[Array, Array]:
    """[match] the winner and what decided it: points, then the vote for the best rule, then a lot."""
    tied, decider = np.ones(points.shape, bool), np.zeros(len(points), np.int64)
    for measure in (points, best_rule):
        tied &= measure == np.where(tied, measure, -np.inf).max(axis=1, keepdims=True)
        decider += tied.sum(axis=1) > 1
    return np.where(tied, lots, -1).argmax(axis=1), decider
