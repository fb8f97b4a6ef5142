"""A rule's elements, and which of them match: the matter of feedback cards."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from . import nodes as n
from .meanings import Meanings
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
        """What it is about; `position` counts as an attribute."""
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
    numbered = list(zip(found, meaning_numbers(found, deck), strict=True))
    tested = {meaning | 1 for element, meaning in numbered if element.test}
    distinct: dict[int, Element] = {}
    for element, meaning in numbered:
        if meaning | 1 in tested:  # a test stands for its opposite too
            distinct.setdefault(meaning | 1, element._replace(test=True))
        else:
            distinct.setdefault(meaning, element)
    return tuple(distinct.values())


def meaning_numbers(given: Sequence[Element], deck: Deck) -> list[int]:
    """Numbers that are equal exactly where elements mean the same. Opposites differ in the last bit."""
    lookalikes = defaultdict[int, Meanings](partial(Meanings, deck))
    numbers, found = dict[tuple[int, int], int](), []
    for condition, _, sampled in given:
        family, opposite = divmod(sampled, 2)
        meaning = lookalikes[family].number(n.negated(condition) if opposite else condition)
        found.append(2 * numbers.setdefault((family, meaning), len(numbers)) + opposite)
    return found


def matching(secret: Sequence[Element], guess: Sequence[Element], deck: Deck) -> Iterator[tuple[int, int]]:
    """The places of each element of a secret and of a guess that match."""
    meanings = meaning_numbers([*secret, *guess], deck)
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
