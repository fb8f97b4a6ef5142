"""Looking back over a round, with its secret in hand: when could it have been known?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..game.house_rules import Setup
from ..game.table import HeardGuess, typed_table
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..rules.search import NO_CARDS
from .belief import Belief
from .effort import CAREFUL


class Hindsight(NamedTuple):
    """When the secret could have been known."""

    leading_at: int | None  # the number of cards from which the likeliest behaviour was always a right guess
    known_at: int | None  # the first of those at which it was more likely than not
    leader: Rule | None  # the likeliest behaviour at the end, if any fits
    probability: float  # the leader's


def hindsight(setup: Setup, secret: Rule, layout: Layout, guesses: Sequence[HeardGuess]) -> Hindsight:
    """Replay the evidence as it stood just after each card. Only the comparison uses the secret."""
    found = Hindsight(None, None, None, 0.0)
    for cards in range(len(layout), 0, -1):
        then = Layout(layout.cards[:cards], layout.accepted[:cards], layout.deck)
        heard = tuple(guess for guess in guesses if guess.turn < cards - 1)
        likeliest = Belief(typed_table(setup, [then], [heard]), effort=CAREFUL).hypotheses(0, 1)
        if not likeliest:
            break
        if cards == len(layout):
            found = Hindsight(None, None, likeliest[0].rule, likeliest[0].probability)
        start = (
            np.array([card.index for card in then.main_trail], np.uint8)
            if setup.traits.guess_from_trail
            else NO_CARDS
        )
        if difference(secret, likeliest[0].rule, start)[0] is not None:
            break
        known_at = cards if likeliest[0].probability > 0.5 else found.known_at
        found = found._replace(leading_at=cards, known_at=known_at)
    return found
