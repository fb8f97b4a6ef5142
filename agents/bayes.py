"""The top of the ladder: exact elimination, the most informative card, and guesses priced by the mode."""

import numpy as np
from numpy.typing import NDArray

from solver_ai import (
    Actions,
    BatchInvestigator,
    BatchView,
    Belief,
    guess_threshold,
    most_informative,
    worth_swapping,
)

from .options import share
from .random_play import RandomPlay


class Bayes(BatchInvestigator):
    """Chooses experiments by expected information (Lindley, 1956) under a description-length prior.

    Three options each switch an ability off, to measure what it is worth; `threshold` fixes the confidence
    from which it guesses.
    """

    def __init__(
        self,
        informative: bool = True,
        feedback: bool = True,
        swap: bool = True,
        threshold: float | None = None,
    ) -> None:
        self.threshold = threshold if threshold is None else share("threshold", threshold)
        self.informative, self.feedback, self.swap = informative, feedback, swap

    def play(self, view: BatchView) -> NDArray[np.integer]:
        if not self.informative:
            return RandomPlay().play(view)
        belief = Belief.of(view, feedback=self.feedback)
        return most_informative(view, belief.accept_chances(view.rows))

    def act(self, view: BatchView) -> Actions:
        belief = Belief.of(view, feedback=self.feedback)
        leaders = belief.leaders(view.rows)
        guessing = leaders.confidence >= guess_threshold(view, self.threshold)
        swap = None
        if self.swap and (free := view.can_swap & ~guessing).any():
            # Asking may deepen a round's search, so which rounds are asked mustn't depend on the batch.
            chances = np.zeros((len(view), len(view.deck.cards)), np.float32)
            chances[free] = belief.accept_chances(view.rows[free])
            swap = free & worth_swapping(view, chances)
        return Actions(leaders.guesses(guessing), swap, leaders.confidence)
