"""What a `case` can turn on: an attribute's few values, a remainder, or a number's bands."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from ..cards.deck import Attribute, Deck, Value
from ..rules.builders import apply, constant, equals, feature, number
from ..rules.nodes import Case, Member, Node, Position, Span

MOST_ARMS = 4


class Selector(NamedTuple):
    """A subject and labels of which exactly one fits it."""

    subject: Node
    labels: list[Span]
    tests: list[Node]  # for each label, the condition that it fits

    def case(self, bodies: Sequence[Node]) -> Node:
        """The `case` with one body for each label."""
        return Case((self.subject, *bodies), tuple((label,) for label in self.labels))


def selectors_of(deck: Deck) -> dict[str, list[Selector]]:
    """The options of the choice `selector`, but for those that the deck leaves empty."""
    few = [a for a in deck.attributes.values() if 3 <= len(a.values) <= MOST_ARMS]
    many = [
        a
        for a in deck.attributes.values()
        if a.kind == "number" and not a.source and len(a.values) > MOST_ARMS
    ]
    options = {
        "prev": [_by_value(feature("prev", a.name, deck), a.values, deck) for a in few],
        "card": [_by_value(feature("card", a.name, deck), a.values, deck) for a in few],
        "position": _remainders(Position(), deck),
        "remainder": [one for a in many for one in _remainders(feature("prev", a.name, deck), deck)],
        "bands": [
            _by_band(feature(who, a.name, deck), bands)
            for a in many
            for bands in _bands(a)
            for who in ("prev", "card")
        ],
    }
    return {name: selectors for name, selectors in options.items() if selectors}


def _by_value(subject: Node, values: Sequence[Value], deck: Deck) -> Selector:
    labels = [constant(value, deck) for value in values]
    tests = [equals(subject, value, deck) for value in values]
    return Selector(subject, [(label, label) for label in labels], tests)


def _by_band(subject: Node, bands: list[Span]) -> Selector:
    return Selector(subject, bands, [Member((subject,), (band,)) for band in bands])


def _remainders(subject: Node, deck: Deck) -> list[Selector]:
    return [_by_value(apply("%", subject, arms), (*range(1, arms), 0), deck) for arms in (3, 4)]


def _bands(attribute: Attribute) -> Iterator[list[Span]]:
    """Each way to cut a number's values into three or four ranges of nearly one size."""
    values = sorted(map(int, attribute.values))
    starts = [*values, values[-1] + 1]
    for arms in (3, 4) if len(values) >= 8 else ():
        size, extra = divmod(len(values), arms)
        for sizes in sorted(set(permutations([size + (arm < extra) for arm in range(arms)]))):
            cuts = [starts[sum(sizes[:arm])] for arm in range(arms + 1)]
            yield [(number(low), number(high - 1)) for low, high in pairwise(cuts)]
