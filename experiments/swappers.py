"""Investigators who weigh a swap against a guess. The shipped ones swap only when they have no guess."""

import numpy as np

from solver_agents.bayes import Bayes
from solver_agents.human import Human
from solver_ai import Actions, BatchView

LEAST_GAIN = 0.1  # for less, the one swap is kept


def swap_gain(view: BatchView, chances: np.ndarray) -> np.ndarray:
    """[i] how much more doubtful, from 0 to 1, a fresh hand's best card is expected to be than this one's."""
    doubts = np.sort(4 * chances * (1 - chances), axis=1)
    none_above = np.linspace(0, 1, doubts.shape[1] + 1) ** view.hand_size[:, None]
    held = view.in_hand(4 * chances * (1 - chances), 0).max(axis=1)
    return (np.diff(none_above, axis=1) * doubts).sum(axis=1) - held


def weighed(view: BatchView, usual: Actions, chances: np.ndarray, rate: float) -> Actions:
    """Swap if the gain, times `rate`, beats the chance that the guess given up would have won."""
    stake, gain = np.zeros(len(view)), swap_gain(view, chances)
    assert usual.confidence is not None  # both players state it
    stake[list(usual.guesses)] = usual.confidence[list(usual.guesses)]
    swap = view.can_swap & (gain > LEAST_GAIN) & (rate * gain > stake)
    return Actions({i: guess for i, guess in usual.guesses.items() if not swap[i]}, swap, usual.confidence)


class SwappingHuman(Human):
    def __init__(self, rate: float = 1.0) -> None:
        super().__init__(swap=False)
        self.rate = rate

    def act(self, view: BatchView) -> Actions:
        return weighed(
            view, super().act(view), self.accepts(view, self.minds(view, eager=True)).mean(axis=1), self.rate
        )


class SwappingBayes(Bayes):
    def __init__(self, rate: float = 1.0) -> None:
        super().__init__(swap=False)
        self.rate = rate

    def act(self, view: BatchView) -> Actions:
        return weighed(view, super().act(view), self.belief(view).accept_chances(view.rows), self.rate)
