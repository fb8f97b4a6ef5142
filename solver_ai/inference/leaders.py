"""What a belief offers its agent: its likeliest behaviours, as rules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..rules.rule import Rule
from ..support.kernels import Array


@dataclass(frozen=True)
class Hypothesis:
    """A behaviour, in its simplest wording, and the chance that it is the secret's."""

    rule: Rule
    probability: float


@dataclass(frozen=True)
class Leaders:
    """The likeliest behaviour in each of some rounds."""

    confidence: Array  # [i] 0 where nothing fits the table
    _accepts: Array  # [i, word]
    _cards: int
    _worded: Callable[[Array], list[Rule]]  # the leaders at some places

    @property
    def accepts(self) -> Array:
        """[i, card] whether the leader would accept each card next; all false where nothing fits."""
        return unpacked(self._accepts, self._cards)

    def guesses(self, where: Array) -> dict[int, Rule]:
        """The leaders as rules, for `Actions`, wherever [i] `where` is true and there is one."""
        places = np.flatnonzero(where & (self.confidence > 0))
        return dict(zip(places.tolist(), self._worded(places), strict=True))


def unpacked(words: Array, count: int) -> Array:
    """The last axis, of 64-bit words, as so many truths."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), -1, count, "little").astype(bool)
