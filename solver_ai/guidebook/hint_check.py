"""Checking that a rule's hints help, by the share of people's ideas that each rules out.

A hint means what it says: it leaves the ideas that would have been given the same words.
"""

import numpy as np

from ..cards.deck import Deck
from ..people.ideas import ideas_of
from ..people.profile import Profile, coefficients
from ..rules.rule import Rule
from ..support.jit import Array
from .hints import hints

MOST_LEFT = 0.95  # of the weight of a listener's ideas, after one more hint
GIVEN_AWAY = 1 / 3  # of that weight on the secret, before any card is played


class HintCheck:
    """The hints of the ideas that come most readily to `human` with one deck."""

    def __init__(self, deck: Deck) -> None:
        self.ideas, self._profile = ideas_of(deck), Profile()
        self.weights = 2.0 ** -(
            self.ideas.common_features @ coefficients(self._profile) + self.ideas.excess(self._profile)
        )
        self._hints = np.array([hints(rule, "en") for rule in self.ideas.rules(self.ideas.common)])

    def left(self, secret: Rule) -> Array:
        """[hints heard, idea] whether each of the common ideas goes with the secret's hints."""
        agrees = np.c_[np.ones(len(self._hints), bool), self._hints == hints(secret, "en")].cumprod(axis=1)
        return (agrees.T > 0) | (np.arange(len(self._hints)) == self.ideas.place(secret))

    def is_sound(self, secret: Rule) -> bool:
        """Whether each hint narrows the ideas, and the first leaves the rule to be found."""
        own = 2.0 ** -self.ideas.price(secret, self._profile)
        unaided, first, both = self.left(secret) @ self.weights + own * (self.ideas.place(secret) < 0)
        return bool(first < MOST_LEFT * unaided and both < MOST_LEFT * first and own < GIVEN_AWAY * first)
