"""Checking that a rule's hints help, on a simulated listener who weighs ideas by simplicity and the cards.

To the listener a hint means what it says: it leaves the ideas that would have been given the same words.
"""

from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..people.profile import Profile
from ..people.repertoire import repertoire_of
from ..rules.machine import evaluate, values_along
from ..rules.rule import Rule
from ..support.jit import Array, lean_kernel
from .hints import hints

LAYOUTS, CARDS = 24, 25
GIVEN_AWAY = 1 / 3  # of the listener's belief, before any card is played


class Help(NamedTuple):
    """The mean cards seen before the secret outweighs all its rivals; `CARDS` + 1 if it never does."""

    unaided: float
    after_first: float
    after_both: float
    share_after_first: float  # of the listener's belief that the secret holds on an empty table

    @property
    def is_sound(self) -> bool:
        """Whether each hint saves cards, and the first leaves the rule to be found."""
        return self.unaided > self.after_first > self.after_both and self.share_after_first < GIVEN_AWAY


class Listener:
    """An observer with the ideas and prices of the model of people, who forgets no card."""

    def __init__(self, deck: Deck) -> None:
        self._repertoire, self._profile = repertoire_of(deck), Profile()
        known = list(map(self._repertoire.rule, range(len(self._repertoire))))
        self._weights = 2.0 ** -self._repertoire.prices(self._profile)
        self._hints = np.array([hints(rule, "en") for rule in known])  # [rule, hint]
        self._codes = np.concatenate([rule.code for rule in known])
        self._starts = np.cumsum([0, *(len(rule.code) for rule in known)])
        self._stack = np.empty(np.diff(self._starts).max() + 2, np.int64)

    def help_from_hints(self, secret: Rule, seed: int = 0) -> Help:
        """The cards needed to find `secret` with no hint, one and both, on the same shuffles."""
        deck, rng = secret.deck, np.random.default_rng(seed)
        own = 2.0 ** -self._repertoire.price(secret, self._profile)
        first, second = (self._hints == hints(secret, "en")).T
        rivals = self._weights * (np.arange(len(self._weights)) != self._repertoire.place(secret))
        beliefs = np.array([rivals, rivals * first, rivals * first * second])  # [hints heard, rival]
        pile = np.repeat(np.arange(len(deck.cards)), deck.copies).astype(np.uint8)
        fallen = np.zeros((LAYOUTS, len(beliefs), min(CARDS, len(pile)) + 1))
        for layout in fallen:
            cards = rng.permutation(pile)[:CARDS]
            laid = values_along(secret.code, deck.table, cards, np.ones(len(cards), bool), True) != 0
            _refute(
                self._codes, self._starts, deck.table, cards, laid, cards[laid], beliefs, layout, self._stack
            )
        standing = np.cumsum(fallen[..., ::-1], axis=2)  # the weight that is left after each number of cards
        unaided, after_first, after_both = (standing >= own).sum(axis=2).mean(axis=0).tolist()
        return Help(unaided, after_first, after_both, float(own / (own + beliefs[1].sum())))


@lean_kernel
def _refute(
    codes: Array,
    starts: Array,
    table: Array,
    cards: Array,
    laid: Array,
    trail: Array,
    beliefs: Array,
    fallen: Array,
    stack: Array,
) -> None:
    """Add each rival's weight to [hints heard, cards that it gets right] `fallen`. Most fall at once."""
    for rival in range(len(starts) - 1):
        code, right, length = codes[starts[rival] : starts[rival + 1]], 0, 0
        while right < len(cards):
            if (evaluate(code, table, trail, length, cards[right], stack) != 0) != laid[right]:
                break
            right, length = right + 1, length + laid[right]
        for heard in range(len(beliefs)):
            fallen[heard, right] += beliefs[heard, rival]
