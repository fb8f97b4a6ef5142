"""The distinct literals of a deck's families, in order of cost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...cards.deck import Attribute, Deck
from ...hypotheses.families import body_families, test_families
from ...hypotheses.phrases import Phrases, blend
from ...hypotheses.selectors import selectors
from ...rules import nodes as n
from ...rules.typecheck import checked
from ...support.kernels import Array
from .lenses import Lens, lens_for

MOST_LENSES = 63
MOST_PHRASES = 6_000  # of each role; only a deck with very many attributes has more


@dataclass(eq=False)
class Literal:
    """One meaning, in its likeliest wording, with the probability of all its wordings."""

    node: n.Node
    lens: Lens
    values: Array  # [lens value, card] 0 false, 1 true, 2 unknown
    as_body: float = 0.0
    as_test: float = 0.0
    wording: float = 0.0  # the probability of `node` itself
    opposite: "Literal" = field(init=False)


class Catalogue:
    """Collects literals, merging phrases that mean the same."""

    def __init__(self, deck: Deck) -> None:
        self.deck, self.found = deck, dict[tuple[Lens, bytes], Literal]()
        self.lenses = {blind: blind for blind in [Lens(0, (0,) * len(deck.cards))]}
        # Before the families, so that a `case` never finds the lenses used up.
        self.selectors = [(one, [self.add(test) for test in one.tests]) for one in selectors(deck)]
        bodies, tests = (_likeliest(families(deck).values()) for families in (body_families, test_families))
        phrases = [(chance, text, role) for role in (bodies, tests) for text, chance in role.items()]
        for chance, text, role in sorted(phrases, key=lambda phrase: -phrase[0]):
            if literal := self.add(text, chance):
                literal.as_body += chance * (role is bodies)
                literal.as_test += chance * (role is tests)
        self.literals = [
            *self._constants(),
            *sorted(self.found.values(), key=lambda literal: -literal.as_body),
        ]

    def add(self, text: str, chance: float = 0.0) -> Literal | None:
        """The literal that a phrase means; None if it has no lens or says nothing."""
        node = checked(text, self.deck)
        lens = lens_for(node, self.deck)
        if lens is None or (lens not in self.lenses and len(self.lenses) == MOST_LENSES):
            return None
        lens = self.lenses.get(lens, lens)
        values = lens.tabulate(node, self.deck)
        if not ((values == 0).any() and (values == 1).any()):
            return None
        if (literal := self.found.get((lens, values.tobytes()))) is None:
            self.lenses[lens] = lens
            literal = Literal(node, lens, values)
            literal.opposite = Literal(
                _opposite(node, self.deck), lens, np.array([1, 0, 2], np.uint8)[values]
            )
            literal.opposite.opposite = literal
            self.found |= {(lens, one.values.tobytes()): one for one in (literal, literal.opposite)}
        if chance > literal.wording:
            literal.node, literal.wording = node, chance
        return literal

    def _constants(self) -> list[Literal]:
        blind, cards = next(iter(self.lenses)), len(self.deck.cards)
        never, always, free = (
            Literal(node, blind, np.full((1, cards), node.number, np.uint8))
            for node in (n.FALSE, n.TRUE, n.TRUE)
        )
        never.opposite, always.opposite, free.opposite = always, never, never
        return [never, always, free]


def listable(deck: Deck) -> list[Attribute]:
    """The attributes whose values free sets and patterns can list."""
    distinct = (a for a in deck.attributes.values() if a.kind != "number" or not a.source)
    return [attribute for attribute in distinct if 2 <= len(attribute.values) <= 15]


def bits(chance: float) -> float:
    """The description length of something this likely."""
    return -math.log2(chance) if chance > 0 else math.inf


def _likeliest(families: Iterable[tuple[float, Phrases]]) -> Phrases:
    return dict(sorted(blend(*families).items(), key=lambda phrase: -phrase[1])[:MOST_PHRASES])


def _opposite(node: n.Node, deck: Deck) -> n.Node:
    if isinstance(node, n.And | n.Or):
        return (n.Or if isinstance(node, n.And) else n.And)(
            tuple(_opposite(part, deck) for part in node.parts)
        )
    return n.negated(node)
