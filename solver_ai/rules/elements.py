"""A rule's elements, which are its smallest conditions, and which of them match for a feedback card."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.jit import Array
from . import nodes as n
from .automaton import MAX_STEPS, explore, step_cost
from .bytecode import compiled
from .machine import value_of_last, values_along
from .nodes import Node
from .probes import signature

# The columns of `element_rows`. `WORDING` is the same for a condition and its plain opposite.
SIGNATURE, IS_TEST, WORDING, ATTRIBUTES, COLUMNS = range(5)


class Element(NamedTuple):
    """One of a rule's smallest conditions."""

    condition: n.Node
    test: bool  # a test also matches its opposite
    signature: int

    @property
    def attributes(self) -> frozenset[str]:
        """The attributes that the element reads; `position` counts as one."""
        return self.condition.attributes | self.condition.reads & {"position"}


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
    found = [Element(condition, test, signature(condition, deck)) for condition, test in conditions(node)]
    numbered = list(zip(found, _meaning_numbers(found, deck), strict=True))
    tested = {meaning | 1 for element, meaning in numbered if element.test}
    distinct: dict[int, Element] = {}
    for element, meaning in numbered:
        if meaning | 1 in tested:  # a test stands for its opposite too
            distinct.setdefault(meaning | 1, element._replace(test=True))
        else:
            distinct.setdefault(meaning, element)
    return tuple(distinct.values())


def _meaning_numbers(given: Sequence[Element], deck: Deck) -> list[int]:
    """Numbers that are equal exactly where elements mean the same. Opposites differ in the last bit."""
    lookalikes = defaultdict[int, dict[int, Node]](dict)
    for place, (condition, _, sampled) in enumerate(given):
        lookalikes[sampled // 2][place] = n.negated(condition) if sampled % 2 else condition
    first = dict(pair for family in lookalikes.values() for pair in _first_synonyms(family, deck))
    return [2 * first[place] + element.signature % 2 for place, element in enumerate(given)]


def _first_synonyms(given: dict[int, Node], deck: Deck) -> Iterator[tuple[int, int]]:
    """Each condition's key, and that of the first which has its value for every card after every trail.

    It is partition refinement: each difference found splits the rest, so a condition takes about one search.
    """
    pending = [list(given)]
    while pending:
        first, *rest = pending.pop()
        for place, other in enumerate(rest):
            if (apart := _apart(given[first], given[other], deck)) is not None:
                unsettled = [first, *rest[place:]]
                break
            yield other, first
        else:
            yield first, first
            continue
        by_value = defaultdict[int, list[int]](list)
        for key in unsettled:
            by_value[value_of_last(compiled(given[key]), deck.table, apart)].append(key)
        pending += by_value.values()


def _apart(known: Node, new: Node, deck: Deck) -> Array | None:
    steps = min(MAX_STEPS, STEPS_PER_WORD * len(compiled(new)))
    return None if known.text == new.text else situation_apart(known, new, deck, steps)


def matching(secret: Sequence[Element], guess: Sequence[Element], deck: Deck) -> Iterator[tuple[int, int]]:
    """The places of each element of a secret and of a guess that match."""
    meanings = _meaning_numbers([*secret, *guess], deck)
    for mine, meaning in enumerate(meanings[len(secret) :]):
        for theirs, other in enumerate(meanings[: len(secret)]):
            if meaning == other or (meaning == other ^ 1 and (guess[mine].test or secret[theirs].test)):
                yield theirs, mine


def element_rows(given: Sequence[Element], deck: Deck) -> Array:
    """[element, COLUMNS] elements as numbers for kernels, the same in every process."""
    rows = []
    for element in given:
        wording = min(element.condition.text, n.negated(element.condition).text)
        topic = " ".join(sorted(element.attributes))
        rows.append((element.signature, element.test, _hashed(deck.digest + wording), _hashed(topic)))
    return np.array(rows, np.int64).reshape(-1, COLUMNS)


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


STEPS_PER_WORD = 250_000  # of a condition's code: a rule's hundreds of elements share one search's work
LONGEST_SAMPLE = 200


def situation_apart(known: Node, new: Node, deck: Deck, steps: int, by_answer: bool = False) -> Array | None:
    """Any trail, and last a card, for which two conditions differ. With `by_answer`, unknown is true."""
    explored = explore([known, new], deck, any_trail=True, by_answer=by_answer, steps=steps)
    if explored.complete:
        return explored.difference
    # A search that runs out is still among short trails, so try long ones, most of them of few cards.
    rng, length = np.random.default_rng(0), min(deck.size + 1, LONGEST_SAMPLE)
    codes, laid = (compiled(known), compiled(new)), np.ones(length, bool)
    for number in range(min(200, steps // (step_cost([known, new], deck, length // 2) * length) + 1)):
        few = rng.choice(len(deck.cards), (1, 2, 3, length)[number % 4])
        cards = rng.choice(few, length).astype(np.uint8)
        one, other = (values_along(code, deck.table, cards, laid, False) for code in codes)
        if by_answer:
            one, other = one != 0, other != 0
        if (one != other).any():
            return cards[: np.argmax(one != other) + 1]
    return None
