"""Whole competitive matches: everyone is Master once, and a swap may have to last them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..game.batch import Batch
from ..game.records import rounds_table
from ..support.kernels import Array
from ..support.randomness import LOT, round_keys, uniforms
from .plan import Cell
from .shards import finish

DECIDERS = ("points", "vote", "lot")


class Played(NamedTuple):
    """A batch of matches."""

    points: Array  # [match, player]
    winner: Array  # [match]
    decider: Array  # [match] a place in `DECIDERS`
    rounds: pa.Table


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
        game = Batch(
            cell.setup, secrets, rule_of, numbers * players + master, cell.seed, may_swap=may_swap[:, seated]
        )
        outcome = finish(game, cell)
        if cell.setup.house_rules.swap_limit == "match":
            may_swap[:, seated] = game.progress.may_swap
        points[:, master] += outcome.master_points
        points[np.arange(len(numbers)), seated[game.progress.seat]] += outcome.winner_points
        best_rule[:, master] = outcome.solved * game.trails.cards_played
        log = rounds_table(game, outcome, names, [seat.name for seat in cell.seats], 0).drop_columns("cell")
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
