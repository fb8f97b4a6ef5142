"""Looking back over a round, with its secret in hand: when could it have been known?"""

from collections.abc import Iterator, Sequence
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


class Moment(NamedTuple):
    """The likeliest behaviour just after one card, if any fitted the table."""

    cards: int
    leader: Rule | None
    probability: float
    right: bool  # it would have been a correct guess


def hindsight(setup: Setup, secret: Rule, layout: Layout, guesses: Sequence[HeardGuess]) -> Hindsight:
    """Go back from the last card for as long as the likeliest behaviour was a right guess."""
    found = Hindsight(None, None, None, 0.0)
    for cards, leader, probability, right in moments(setup, secret, layout, guesses):
        if cards == len(layout):
            found = Hindsight(None, None, leader, probability)
        if not right:
            break
        found = found._replace(leading_at=cards, known_at=cards if probability > 0.5 else found.known_at)
    return found


def moments(setup: Setup, secret: Rule, layout: Layout, guesses: Sequence[HeardGuess]) -> Iterator[Moment]:
    """The evidence as it stood just after each card, the last first. Only the comparison uses the secret."""
    for cards in range(len(layout), 0, -1):
        then = Layout(layout.cards[:cards], layout.accepted[:cards], layout.deck)
        heard = tuple(guess for guess in guesses if guess.turn < cards - 1)
        likeliest = Belief(typed_table(setup, [then], [heard]), effort=CAREFUL).hypotheses(0, 1)
        if not likeliest:
            yield Moment(cards, None, 0.0, False)
            continue
        start = (
            np.array([card.index for card in then.main_trail], np.uint8)
            if setup.guess_from_trail
            else NO_CARDS
        )
        leader = likeliest[0]
        yield Moment(
            cards, leader.rule, leader.probability, difference(secret, leader.rule, start)[0] is None
        )
