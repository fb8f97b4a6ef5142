"""The interface for proposers of hypotheses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cards.layout import Layout
from ..rules.rule import Rule
from .leaders import Hypothesis


@dataclass
class Standing:
    """How a round stands when a proposer is asked."""

    layout: Layout
    cost: float  # of all the survivors together, in bits: a rule that costs much more would be outweighed
    praised: bool  # feedback has shown that the secret shares an element with some guess
    _likeliest: Callable[[], list[Hypothesis]]

    @cached_property
    def likeliest(self) -> list[Hypothesis]:
        """The likeliest few behaviours so far."""
        return self._likeliest()


class Proposer:
    """Thinks of rules that the enumerator may lack. A `Belief` weighs them with the rest, by its prior."""

    every = 1  # a round must gain so many cards before it is asked about again

    def wanted(self, cards: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """[i] whether to be asked in rounds with so many cards, whose survivors cost so many bits in all."""
        return np.ones(len(cards), bool)

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterable[Rule | str]:
        """Rules worth weighing.

        They must depend on these arguments alone, so that a round is the same in any batch.
        """
        raise NotImplementedError("a proposer needs a propose method")
