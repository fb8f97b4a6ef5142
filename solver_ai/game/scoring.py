"""Scoring a finished round: its points or solo score, and the table's verdict on the rule."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..rules.rule import Rule
from ..support.jit import Array
from .batch import Batch
from .setup import WRONG_GUESS_PENALTY
from .state import NONE, SOLVED
from .views import Table

VERDICTS = ("impossible", "deducible")
# From the public table, the rows to judge, and their secrets and whether each was solved, to [i] deducible.
Judge = Callable[[Table, Array, Sequence[Rule], Array], Array]


class Outcome(NamedTuple):
    """How each round of a finished batch came out. All arrays are [round]."""

    solved: Array
    final_guess: Array
    bracket: Array  # means something only where solved
    verdict: Array  # a place in `VERDICTS`, or NONE where the table didn't judge
    master_points: Array  # as in competitive play
    winner_points: Array
    score: Array  # as in solo play


def deducible_if_solved(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
    """The judge named `solved`: a rule is deducible if someone solved it."""
    return solved


def score(batch: Batch, judge: Judge) -> Outcome:
    """Count the points of a finished batch."""
    setup, house, cards = batch.setup, batch.setup.house_rules, batch.trails.cards_played
    solved = batch.progress.end == SOLVED
    final_guess = solved & (batch.log.turns > cards)
    bracket = setup.bracket(cards, final_guess)
    verdict = np.full(len(solved), NONE)
    if setup.traits.points:
        rows = np.flatnonzero(~solved | (house.verdict_when == "always"))
        secrets = [batch.secrets[secret] for secret in batch.secret_of[rows].tolist()]
        verdict[rows] = judge(batch.table, rows, secrets, solved[rows])
    verdict_points = np.where(verdict == NONE, 0, (2 * verdict - 1) * house.verdict_points)
    master_points = solved * np.array(house.bracket_points)[bracket] + verdict_points
    winner_points = solved * house.solver_points
    solo_score = solved * _solo_score(batch, slice(None))
    return Outcome(solved, final_guess, bracket, verdict, master_points, winner_points, solo_score)


def solvers_reward(batch: Batch, rows: Array) -> Array:
    """[i] what solving these rounds was worth: points or the solo score, or 1 in a mode with neither."""
    mode = batch.setup.traits
    if mode.score:
        return _solo_score(batch, rows)
    return np.full(len(rows), batch.setup.house_rules.solver_points if mode.points else 1)


def _solo_score(batch: Batch, rows: Array | slice) -> Array:
    winning_turn = batch.trails.cards_played[rows] - 1
    penalty = WRONG_GUESS_PENALTY * batch.progress.wrong_guesses[rows]
    return ((batch.setup.last_card or 0) - winning_turn - penalty).clip(0)
