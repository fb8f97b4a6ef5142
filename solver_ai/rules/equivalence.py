"""Equivalence of rules: whether a guess works exactly as the secret does, and if not, its feedback card."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from ..cards.deck import Card, Deck
from ..cards.deck_files import DeckLike
from ..cards.notation import read_cards
from ..support.errors import InputError
from ..support.jit import Array
from .automaton import MAX_STEPS, NO_CARDS, explore
from .elements import matching
from .machine import value_of_last, values_after
from .nodes import Node
from .probes import sampled_walks
from .rule import Cards, Rule, parse_rule

FEEDBACK = ("nothing", "one", "two_or_more", "correct", "wrong")
NOTHING, ONE, TWO_OR_MORE, CORRECT, WRONG = range(5)


@dataclass(frozen=True)
class Counterexample:
    """A trail that the secret builds, and a card on which the guess then gives the other answer."""

    main_trail: tuple[Card, ...]
    card: Card
    secret_accepts: bool


@dataclass(frozen=True)
class Answer:
    """The Master's answer to a guess."""

    equivalent: bool
    exact: bool  # False when there were too many states to search, and sampling found no difference
    feedback: str
    counterexample: Counterexample | None


def compare(
    secret: Rule | str,
    guess: Rule | str,
    deck: DeckLike = None,
    *,
    feedback: Literal["exact", "attribute"] = "exact",
    main_trail: Cards = (),
) -> Answer:
    """Answer `guess` as the Master of `secret`. With a `main_trail`, only its continuations count, if any."""
    if feedback not in ("exact", "attribute"):
        raise InputError.of("rules.bad_feedback", given=repr(feedback))
    secret = parse_rule(secret, deck)
    guess, cards = parse_rule(guess, secret.deck), secret.deck.cards
    start = np.array([card.index for card in read_cards(secret._cards(main_trail), secret.deck)], np.uint8)
    found, exact = difference(secret, guess, start)
    if found is None:
        return Answer(True, exact, FEEDBACK[CORRECT], None)
    *trail, card = (cards[index] for index in found)
    example = Counterexample(tuple(trail), card, secret.accepts(card, trail))
    earned, _ = feedback_card(secret, guess, feedback == "attribute")
    return Answer(False, exact, FEEDBACK[earned], example)


def feedback_card(secret: Rule, guess: Rule, generous: bool) -> tuple[int, list[tuple[int, int]]]:
    """The feedback card that a wrong guess earns, and the `matching` of the two rules' elements.

    A `generous` Master also counts an element on the same attributes.
    """
    guessed = guess.working_elements
    matches = list(matching(secret.elements, guessed, secret.deck))
    matched = {place for _, place in matches}
    if generous:
        topics = {element.attributes for element in secret.elements}
        matched |= {place for place, element in enumerate(guessed) if element.attributes in topics}
    return min(len(matched), TWO_OR_MORE), matches


def difference(
    secret: Rule, guess: Rule, start: Array = NO_CARDS, work: int = MAX_STEPS
) -> tuple[Array | None, bool]:
    """A shortest counterexample, as a trail and last a card, or None; and whether that answer is exact.

    Each of the few searches that it makes may take `work` steps.
    """
    if secret.text == guess.text:
        return None, True
    if len(start) and not secret.accepted_after(start).any():
        start = NO_CARDS  # at a dead end, any guess that accepts nothing would pass
    found, exact = _first_difference(secret, guess, start, [], work)
    if found is None or any(
        value_of_last(rule.code, rule.deck.table, found) == 1 for rule in (secret, guess)
    ):
        return found, exact
    # The leniency: a card counts only if one of the rules is definitely true for it after some trail.
    (ours, sure), (theirs, also_sure) = (_ever_true(rule.node, work, rule.deck) for rule in (secret, guess))
    if (ours | theirs)[found[-1]]:
        return found, exact
    found, exact = _first_difference(secret, guess, start, np.flatnonzero(~(ours | theirs)).tolist(), work)
    return found, exact and sure and also_sure


def _first_difference(
    secret: Rule, guess: Rule, start: Array, excused: list[int], work: int
) -> tuple[Array | None, bool]:
    explored = explore([secret.node, guess.node], secret.deck, start=start, excused=excused, steps=work)
    if explored.complete:
        return explored.difference, True
    return next(_sampled_differences(secret, guess, start, excused, work), None), False


@lru_cache(maxsize=256)
def _ever_true(rule: Node, work: int, deck: Deck) -> tuple[Array, bool]:
    """[card] whether the rule is definitely true for it after some trail; and whether that is exact."""
    explored = explore([rule], deck, any_trail=True, steps=work)
    ever_true = explored.ever_true
    for _, values in () if explored.complete or ever_true.all() else sampled_walks([rule], deck, work=work):
        ever_true |= (values == 1).any(axis=0)
    return ever_true, explored.complete


def _sampled_differences(
    secret: Rule, guess: Rule, start: Array, excused: list[int], work: int
) -> Iterator[Array]:
    for trail, expected in sampled_walks([secret.node, guess.node], secret.deck, start, work):
        lengths = len(start) + np.arange(len(expected))
        answers = values_after(guess.code, guess.deck.table, np.tile(trail, (len(lengths), 1)), lengths)
        for step, card in np.argwhere((answers != 0) != (expected != 0)):
            if card not in excused:
                yield np.append(trail[: lengths[step]], card).astype(np.uint8)
