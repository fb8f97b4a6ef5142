"""Other ways to read a card's number. A rule pays for its view once, and then reads every card that way."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Attribute, Deck
from ..rules.builders import apply, equals, feature, moved
from ..rules.nodes import Node
from .situations import Situations

# Against a number as it is printed: one that the deck derives from it, and all of ours together.
DERIVED_SHARE, VIEWS_SHARE = 0.05, 0.12
FEWEST_VALUES = 6  # a number with fewer has no views worth the name


class View(NamedTuple):
    """A number worked out from one card."""

    tree: Node  # about `it`
    values: list[int]  # in order
    share: float

    @property
    def span(self) -> int:
        """How many steps take it round the corner and back to itself."""
        return self.values[-1] - self.values[0] + 1


@cache
def views_of(deck: Deck) -> dict[str, View]:
    """Each number that varies, under its own name, and the views of the printed ones."""
    count, views = len(deck.cards), dict[str, View]()
    each_card = Situations(deck, np.zeros((count, 1), np.uint8), np.zeros(count, np.int64), np.arange(count))
    for name, attribute in deck.attributes.items():
        if attribute.kind == "number" and len(attribute.values) > 1:
            own: Node = feature("it", name, deck)
            readings = {name: (own, DERIVED_SHARE if attribute.source else 1.0)}
            others = [] if attribute.source else _readings(attribute, deck)
            total = sum(share for _, share in others)
            readings |= {
                f"{name} {i}": (tree, VIEWS_SHARE * share / total) for i, (tree, share) in enumerate(others)
            }
            for key, (tree, share) in readings.items():
                values = np.unique(each_card.values(moved(tree, {"it": "card"}))).astype(int).tolist()
                views |= {key: View(tree, values, share)} if len(values) > 1 else {}
    return views


def _readings(attribute: Attribute, deck: Deck) -> list[tuple[Node, float]]:
    number, values = feature("it", attribute.name, deck), sorted(map(int, attribute.values))
    if len(values) < FEWEST_VALUES:
        return []
    readings = [(apply("abs", apply("-", number, values[len(values) // 2])), 1.0)]
    if values[0] < 10 < values[-1]:  # as card games count court cards, and as a last digit
        readings += [(apply("min", number, 10), 1.0), (apply("%", number, 10), 1.0)]
    third = len(values) // 3
    for low, high in dict.fromkeys([(third, len(values) - third), (third, 2 * third)]):
        upper = apply("if", apply("<", number, values[high]), 2, 3)
        readings.append((apply("if", apply("<", number, values[low]), 1, upper), 0.4))
    twofold = [a for a in deck.attributes.values() if a.kind == "category" and len(a.values) == 2]
    for kind in [a for a in twofold if a.source != attribute.name][:2]:
        test = equals(feature("it", kind.name, deck), kind.values[0], deck)
        readings.append((apply("if", test, number, apply("negative", number)), 1.0))
    return readings
