"""A model of a person: a few hypotheses at a time, revised locally, with old cards half forgotten.

It is a model, and has not been fitted to people's play.
"""

import numpy as np
from numpy.typing import NDArray

from solver_ai import Actions, BatchInvestigator, BatchView, Hunches, guess_threshold, most_informative

from .options import share


class Human(BatchInvestigator):
    """Revises one part of a theory at a time (Bramley, Dayan, Griffiths and Lagnado, 2017).

    `skill`, from 0 to 1, raises how many ideas it tries, how far back it looks, and how often it plays to
    tell its hypotheses apart instead of to confirm the best. The other options are those of `Bayes`.
    """

    def __init__(
        self, skill: float = 0.5, feedback: bool = True, swap: bool = True, threshold: float | None = None
    ) -> None:
        self.skill, self.feedback, self.swap = share("skill", skill), feedback, swap
        self.threshold = threshold if threshold is None else share("threshold", threshold)
        self.hunches: Hunches | None = None

    def think(self, view: BatchView) -> Hunches:
        if self.hunches is None:
            ideas, memory = round(4 * 20**self.skill), 0.9 + 0.1 * self.skill
            self.hunches = Hunches(view, count=3, ideas=ideas, memory=memory, feedback=self.feedback)
        self.hunches.think(view)
        return self.hunches

    def play(self, view: BatchView) -> NDArray[np.integer]:
        hunches = self.think(view)
        test = most_informative(view, hunches.accept_chances(view.rows))
        confirm = view.best(
            view.in_hand(hunches.leaders(view.rows).accepts) + view.random(view.hand.shape[1])
        )
        return np.where(view.random() < 0.25 + 0.7 * self.skill, test, confirm)

    def act(self, view: BatchView) -> Actions:
        leaders = self.think(view).leaders(view.rows)
        guessing = leaders.confidence >= guess_threshold(view, self.threshold)
        stuck = ~view.in_hand(leaders.accepts, missing=0).any(axis=1)  # nothing that it expects to pass
        return Actions(leaders.guesses(guessing), view.can_swap & stuck & self.swap)
