"""Looking back with the secret in hand: whether and when the search would have found it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..game.setup import HouseRules, Setup
from ..game.views import HeardGuess, Table, typed_table
from ..rules.automaton import NO_CARDS
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..support.jit import Array
from .belief import Belief
from .effort import CAREFUL

LESSONS = (28, 12, 12, 11)  # cards shown before each look at the posterior


def in_reach(rule: Rule) -> bool:
    """Whether the search finds the rule when a teacher lays out the cards that expose each wrong idea."""
    deck, rng = rule.deck, np.random.default_rng(0)
    setup = Setup("casual", 3, deck, HouseRules(hand_size=1))
    cards, verdicts, trail, rivals = list[int](), list[bool](), list[int](), list[Rule]()
    for lesson in LESSONS:
        for _ in range(lesson):
            truth = rule.accepted_after(np.array(trail))
            wrong = [rival.accepted_after(np.array(trail)) != truth for rival in rivals]
            exposing = sum(wrong, 0.0 * truth)
            card = int(
                np.argmax(exposing + 0.5 * (truth == (rng.random() < 0.6)) + 0.4 * rng.random(len(truth)))
            )
            cards.append(card)
            verdicts.append(bool(truth[card]))
            trail += [card] * verdicts[-1]
            rivals = [rival for rival, errs in zip(rivals, wrong, strict=True) if not errs[card]]
        layout = Layout(tuple(deck.cards[card] for card in cards), tuple(verdicts), deck)
        belief = Belief(typed_table(setup, [layout], [()]), effort=CAREFUL)
        rivals = [hypothesis.rule for hypothesis in belief.hypotheses(0, 12)]
        if any(r.fingerprint == rule.fingerprint and difference(rule, r)[0] is None for r in rivals):
            return True
        if not rivals:
            break
    return False


LIKELIEST = 5
JUDGING = CAREFUL._replace(
    enough=2 * LIKELIEST, margin=9.0, step=4.0, most_bits=28.0, steps=2, room=64, feedback_bits=10.0
)


def deducible_if_likely(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
    """Solved, or among the five likeliest behaviours on the public evidence."""
    deducible, unsolved = solved.copy(), np.flatnonzero(~solved)
    if len(unsolved):
        # A belief of its own, so that the verdict doesn't depend on what any agent looked into.
        belief = Belief(table.only(rows[unsolved]), effort=JUDGING, proposers=[])
        own = np.array([secrets[i].fingerprint for i in unsolved.tolist()])
        likeliest = belief.behaviours(np.arange(len(unsolved)), LIKELIEST)
        deducible[unsolved] = (likeliest == own[:, None]).any(axis=1)
    return deducible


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
