"""A rule's elements, and the feedback card that a wrong guess earns."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..kernels import Array
from . import nodes as n
from .bytecode import compiled
from .machine import UNKNOWN, values_after
from .meanings import STEPS_PER_WORD, Meanings
from .search import MAX_STEPS, step_cost


class Element(NamedTuple):
    """One of a rule's smallest conditions."""

    condition: n.Node
    test: bool  # a test also matches its opposite
    meaning: int  # equal exactly when two elements mean the same; the opposite is `meaning ^ 1`
    signature: int  # the same from a sample of trails, so that it is stable from one process to the next
    attributes: frozenset[str]


def conditions(node: n.Node, test: bool = False, positive: bool = True) -> Iterator[tuple[n.Node, bool]]:
    """The smallest conditions in `node`, with `not` pushed inward, and whether each is a test."""
    match node:
        case n.Not((inner,)):
            yield from conditions(inner, test, not positive)
        case n.And(parts) | n.Or(parts):
            for part in parts:
                yield from conditions(part, test, positive)
        case n.If((subject, *arms)) | n.Case((subject, *arms)):
            if isinstance(node, n.Case) and not subject.is_condition:
                yield from ((n.Member((subject,), spans), True) for spans in node.labels)
            yield from conditions(subject, test=True)
            for arm in arms:
                yield from conditions(arm, test, positive)
        case n.Comparison((left, right)) if left.is_condition:
            yield from conditions(left, test=True)
            yield from conditions(right, test=True)
        case n.Constant() | n.Tally():
            pass
        case _:
            if node.is_condition:
                yield (node if positive else n.negated(node)), test
            if not isinstance(node, n.Follows):
                for part in node.parts:
                    yield from conditions(part, test=True)


def elements(node: n.Node, deck: Deck) -> tuple[Element, ...]:
    """The distinct elements of a rule."""
    found = _every_element(node, deck, False)
    tested = {element.meaning | 1 for element in found if element.test}
    distinct: dict[int, Element] = {}
    for element in found:
        if element.meaning | 1 in tested:  # a test stands for its opposite too
            distinct.setdefault(element.meaning | 1, element if element.test else element._replace(test=True))
        else:
            distinct.setdefault(element.meaning, element)
    return tuple(distinct.values())


def _every_element(node: n.Node, deck: Deck, test: bool) -> list[Element]:
    # Agents build thousands of guesses from the same few parts, so each part keeps its own elements.
    if isinstance(node, n.And | n.Or | n.If):
        first = _every_element(node.operands[0], deck, test or isinstance(node, n.If))
        return first + [element for part in node.operands[1:] for element in _every_element(part, deck, test)]
    key = "tests" if test else "elements"
    if key not in node.memo:
        node.memo[key] = [
            Element(part, is_test, *_identify(part, deck)) for part, is_test in conditions(node, test)
        ]
    return node.memo[key]


def matches(secret: Sequence[Element], guess: Sequence[Element], generous: bool = False) -> int:
    """How many of the guess's elements match one of the secret's; `generous` counts the same attributes."""
    count = 0
    for mine in guess:
        for theirs in secret:
            difference = mine.meaning ^ theirs.meaning
            if (
                difference == 0
                or (difference == 1 and (mine.test or theirs.test))
                or (generous and mine.attributes == theirs.attributes)
            ):
                count += 1
                break
    return count


@cache
def _sample_trails(deck: Deck) -> tuple[Array, Array]:
    """Trails on which every card comes last once, and some that keep to a few cards."""
    rng, cards = np.random.default_rng(0), len(deck.cards)
    every_card = np.array_split(rng.permutation(cards), 1 if cards <= 64 else cards // 8)
    whole = [*every_card, *(rng.choice(rng.choice(cards, 3), 8) for _ in range(6))]
    trails = [trail[:length] for trail in whole for length in range(1, len(trail) + 1)] + [whole[0][:0]]
    padded = np.array([np.pad(trail, (0, cards + 8 - len(trail))) for trail in trails], np.uint8)
    return padded, np.array([len(trail) for trail in trails])


@cache
def _meanings(deck: Deck, family: int) -> Meanings:
    """The conditions met so far with one pair of opposite signatures."""
    return Meanings(deck)


def signature(condition: n.Node, deck: Deck) -> int:
    """A hash of the condition's values on sample trails. That of its opposite differs in the last bit."""
    if "signature" not in condition.memo:
        condition.memo["signature"] = _sampled_signature(condition, deck)
    return condition.memo["signature"]


def _sampled_signature(condition: n.Node, deck: Deck) -> int:
    (trails, lengths), code = _sample_trails(deck), compiled(condition)
    steps = step_cost([condition], int(lengths.mean())) * len(deck.cards) * len(trails)
    if steps > max(MAX_STEPS // 20, 4 * STEPS_PER_WORD * len(code)):
        trails, lengths = trails[:1], lengths[:1]  # only primes of huge numbers take so long
    values = values_after(code, deck.table, trails, lengths)
    signs = np.where(values == UNKNOWN, 0, 2 * values - 1).astype(np.int8)
    own, opposite = (int(hashlib.sha256(s.tobytes()).hexdigest()[:15], 16) << 1 for s in (signs, -signs))
    return min(own, opposite) + (own > opposite)


def attributes_read(condition: n.Node) -> frozenset[str]:
    """The attributes that a condition is about; `position` counts as one."""
    features = {part.attribute for part in condition.walk() if isinstance(part, n.Feature)}
    return frozenset(features | condition.reads & {"position"})


def _identify(condition: n.Node, deck: Deck) -> tuple[int, int, frozenset[str]]:
    identified = _identified(deck)
    if condition.text not in identified:
        identified[condition.text] = _new_identity(condition, deck)
    return identified[condition.text]


@cache
def _identified(deck: Deck) -> dict[str, tuple[int, int, frozenset[str]]]:
    return {}


def _new_identity(condition: n.Node, deck: Deck) -> tuple[int, int, frozenset[str]]:
    sampled = signature(condition, deck)
    family, flipped = sampled & ~1, sampled & 1
    upright = n.negated(condition) if flipped else condition
    return (_meanings(deck, family).number(upright) << 64) + sampled, sampled, attributes_read(condition)
