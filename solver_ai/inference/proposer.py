"""The interface for proposers of hypotheses."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..rules.rule import Rule
from .leaders import Hypothesis


@dataclass
class Standing:
    """How a round stands when a proposer is asked."""

    layout: Layout
    cost: float  # of all the survivors together, in bits: a rule that costs much more would be outweighed
    _likeliest: Callable[[], list[Hypothesis]]

    @cached_property
    def likeliest(self) -> list[Hypothesis]:
        """The likeliest few behaviours so far."""
        return self._likeliest()


class Priced(NamedTuple):
    """A proposal whose bits under the belief's grammar are known, which saves deriving it."""

    rule: Rule
    bits: float


class Proposer:
    """Thinks of rules that the enumerator may lack. A `Belief` weighs them with the rest, by its prior."""

    first_card = 0  # it is asked once a round has so many cards,
    least_cost = -math.inf  # if the survivors then cost more than this,
    every = 1  # and again after so many more cards

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterable[Rule | str | Priced]:
        """Rules worth weighing.

        They must depend on these arguments alone, so that a round is the same in any batch.
        """
        raise NotImplementedError("a proposer needs a propose method")
