"""`confirmer`: holds the simplest rule that fits, and plays the cards that it expects to be accepted."""

import numpy as np
from numpy.typing import NDArray

from solver_ai import Actions, BatchInvestigator, BatchView, Belief, guess_threshold

from .options import PEOPLES_SUITES

CONVINCING = 3  # accepted cards in a row


class Confirmer(BatchInvestigator):
    """The positive test strategy of Wason's 2-4-6 task (Wason, 1960; Klayman and Ha, 1987).

    It ignores feedback cards, but never repeats a wrong guess.
    """

    shares_grammar, fitted_to = True, PEOPLES_SUITES

    def play(self, view: BatchView) -> NDArray[np.integer]:
        expected = Belief.of(view, feedback=False).leaders(view.rows).accepts
        return view.best(view.in_hand(expected) + view.random(view.hand.shape[1]))

    def act(self, view: BatchView) -> Actions:
        leaders = Belief.of(view, feedback=False).leaders(view.rows)
        turns = view.cards_played[:, None] - 1 - np.arange(CONVINCING)
        confirmed = (view.table.accepted[view.rows[:, None], turns.clip(0)] & (turns > 0)).all(axis=1)
        sure = leaders.confidence * np.where(confirmed, 3, 1) >= guess_threshold(view)
        return Actions(leaders.guesses(sure))
