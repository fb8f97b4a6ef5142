"""What a `case` can turn on: an attribute's few values, a remainder, or a number's bands."""

from functools import cache
from itertools import pairwise, permutations
from typing import NamedTuple

from ..cards.deck import Attribute, Deck
from .trees import POSITION, Tree, feature, head, listed

MOST_ARMS = 4


class Selector(NamedTuple):
    """A subject and labels of which exactly one fits it."""

    subject: Tree
    labels: tuple[Tree, ...]  # each a value or a range

    @property
    def tests(self) -> list[Tree]:
        """For each label, the condition that it fits."""
        return [
            ("in", self.subject, listed([x])) if head(x) else ("==", self.subject, x) for x in self.labels
        ]

    def case(self, bodies: list[Tree]) -> Tree:
        """The `case` with one body for each label."""
        arms = (("arm", listed([label]), body) for label, body in zip(self.labels, bodies, strict=True))
        return "case", self.subject, listed(arms)


@cache
def selectors_of(deck: Deck) -> dict[str, list[Selector]]:
    """The options of the choice `selector`, but for those that the deck leaves empty."""
    few = [a for a in deck.attributes.values() if 3 <= len(a.values) <= MOST_ARMS]
    many = [
        a
        for a in deck.attributes.values()
        if a.kind == "number" and not a.source and len(a.values) > MOST_ARMS
    ]
    options = {
        "prev": [Selector(feature("prev", a.name), a.values) for a in few],
        "card": [Selector(feature("card", a.name), a.values) for a in few],
        "position": _remainders(POSITION),
        "remainder": [one for a in many for one in _remainders(feature("prev", a.name))],
        "bands": [
            Selector(feature(who, a.name), bands)
            for a in many
            for bands in _bands(a)
            for who in ("prev", "card")
        ],
    }
    return {name: selectors for name, selectors in options.items() if selectors}


def _remainders(number: Tree) -> list[Selector]:
    return [Selector(("%", number, arms), (*range(1, arms), 0)) for arms in (3, 4)]


def _bands(attribute: Attribute) -> list[tuple[Tree, ...]]:
    """Each way to cut a number's values into three or four ranges of nearly one size."""
    values, ways = sorted(map(int, attribute.values)), []
    starts = [*values, values[-1] + 1]
    for arms in (3, 4) if len(values) >= 8 else ():
        size, extra = divmod(len(values), arms)
        for sizes in sorted(set(permutations([size + (arm < extra) for arm in range(arms)]))):
            cuts = [starts[sum(sizes[:arm])] for arm in range(arms + 1)]
            ways.append(tuple(("..", low, high - 1) for low, high in pairwise(cuts)))
    return ways
