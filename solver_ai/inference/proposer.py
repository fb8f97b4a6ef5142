"""The interface for proposers of hypotheses."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..cards.layout import Layout
from ..rules.rule import Rule
from .leaders import Hypothesis


class Proposer:
    """Thinks of rules that the enumerator may lack. A `Belief` weighs them with the rest, by its prior."""

    def wanted(self, cards: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """[i] whether to be asked in rounds with so many cards, whose survivors cost so many bits in all."""
        return np.ones(len(cards), bool)

    def propose(
        self, layout: Layout, held: Sequence[Hypothesis], rng: np.random.Generator
    ) -> Iterable[Rule | str]:
        """Rules worth weighing, given the likeliest so far. It is asked at most once for each card.

        They must depend on these arguments alone, so that a round is the same in any batch.
        """
        raise NotImplementedError("a proposer needs a propose method")
