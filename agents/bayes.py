"""`bayes`: a posterior over rules, the most informative card, and a guess when it is worth its cost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_ai import (
    Actions,
    BatchInvestigator,
    BatchView,
    Belief,
    Part,
    Proposer,
    guess_threshold,
    most_informative,
    worth_swapping,
)

from .options import PEOPLES_SUITES, number, share
from .random_play import RandomPlay


class Bayes(BatchInvestigator):
    """Chooses experiments by expected information (Lindley, 1956) under a description-length prior.

    Three options each switch an ability off, to measure what it is worth; `threshold` fixes the confidence
    from which it guesses. `effort` multiplies the work of its search. `prior` is a file of weights or a
    `Prior`, and `proposer` a `Proposer` in place of the standard one; either may be `FILE.py:Class`.
    """

    shares_grammar, fitted_to = True, PEOPLES_SUITES

    def __init__(
        self,
        informative: bool = True,
        feedback: bool = True,
        swap: bool = True,
        threshold: float | None = None,
        effort: float | None = None,
        prior: Any = None,
        proposer: Any = None,
    ) -> None:
        self.threshold = threshold if threshold is None else share("threshold", threshold)
        self.informative, self.feedback, self.swap = informative, feedback, swap
        self.effort = number("effort", effort, 0.01, 1000, optional=True)
        self.prior, self.proposer = Part.prior(prior), proposer and Part.of(proposer, Proposer)

    @classmethod
    def prepare(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Read the files once, so that every seat and worker has the same."""
        if prior := options.get("prior"):
            options["prior"] = Part.prior(prior)
        if proposer := options.get("proposer"):
            options["proposer"] = Part.of(proposer, Proposer)
        return options

    def belief(self, view: BatchView) -> Belief:
        """The agent's posterior, shared with the seats that have the same options."""
        prior, proposers = self.prior and self.prior.instance, self.proposer and [self.proposer.instance]
        return Belief.of(view, feedback=self.feedback, effort=self.effort, prior=prior, proposers=proposers)

    def play(self, view: BatchView) -> NDArray[np.integer]:
        if not self.informative:
            return RandomPlay().play(view)
        return most_informative(view, self.belief(view).accept_chances(view.rows))

    def act(self, view: BatchView) -> Actions:
        belief = self.belief(view)
        leaders = belief.leaders(view.rows)
        guessing = leaders.confidence >= guess_threshold(view, self.threshold)
        swap = None
        if self.swap and (free := view.can_swap & ~guessing).any():
            # Asking may deepen a round's search, so which rounds are asked mustn't depend on the batch.
            chances = np.zeros((len(view), len(view.deck.cards)), np.float32)
            chances[free] = belief.accept_chances(view.rows[free])
            swap = free & worth_swapping(view, chances)
        return Actions(leaders.guesses(guessing), swap, leaders.confidence)
