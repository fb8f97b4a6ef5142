"""The productions with their weights: deriving a subject, drawing one, and listing the likeliest."""

import math
import random
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, permutations
from typing import TypeVar

from ..cards.deck import Deck
from .derivations import GIVEN, IMPOSSIBLE, Derivation, either
from .productions import ANY_NUMBER, ANY_TRUTH, CONDITION, INTEGER, Many, Symbol, options_of
from .trees import Tree, head, listed
from .weights import Weights

REMEMBERED = 20_000
MOST_CHOICES = 300  # in one drawing
_UNORDERED = {"+", "*", "min", "max", "gcd", "and", "or"}
_LIST_GOES_ON = 0.7
Option = TypeVar("Option")
Production = tuple[Tree, Derivation]


class TooLong(Exception):
    """A drawing grew past any rule that a table could use."""


class Dice(random.Random):
    """Random numbers for one drawing, which give out if it runs away."""

    def __init__(self, seed: int, most_bits: float = math.inf) -> None:
        super().__init__(seed)
        self._throws_left, self._bits_left = MOST_CHOICES, most_bits

    def afresh(self) -> "Dice":
        """The same dice, for another drawing of any cost."""
        self._throws_left, self._bits_left = MOST_CHOICES, math.inf
        return self

    def random(self) -> float:
        self._throws_left -= 1
        if self._throws_left < 0:
            raise TooLong
        return super().random()

    def pick(self, options: Iterable[tuple[Option, float]]) -> Option:
        """One of some options, each given with its bits."""
        left = self.random()
        for option, bits in options:
            if (left := left - 2**-bits) < 0:
                self.spend(bits)
                return option
        raise TooLong

    def spend(self, bits: float) -> None:
        """Count a choice that was made."""
        self._bits_left -= bits
        if self._bits_left < 0:
            raise TooLong


class Subjects:
    """One deck's subjects under some weights. A hole for a whole condition is left to a subclass."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        self.deck, self.weights = deck, weights
        self.productions = lru_cache(None)(self._productions)
        self._fitting = lru_cache(REMEMBERED)(self._starting_so)
        self._derive_symbol = lru_cache(REMEMBERED)(self._derived)

    def derive_condition(self, role: Symbol, tree: Tree) -> Derivation:
        """The ways to a whole condition."""
        raise NotImplementedError

    def draw_condition(self, role: Symbol, dice: Dice) -> Tree:
        """A random whole condition."""
        raise NotImplementedError

    def derive(self, template: Tree, tree: Tree) -> Derivation:
        """The ways to fill a template's holes so that it becomes `tree`."""
        if isinstance(template, Symbol):
            return self._derive_symbol(template, tree)
        if isinstance(template, Many):
            if head(tree) != "list":
                return IMPOSSIBLE
            length = -math.log2(1 - _LIST_GOES_ON) - (len(tree) - 2) * math.log2(_LIST_GOES_ON)
            return Derivation(length).then(*(self.derive(template.item, item) for item in tree[1:]))
        if head(template) in ("", ".") or head(template) != head(tree) or len(template) != len(tree):
            return GIVEN if template == tree else IMPOSSIBLE
        return either(self._derive_parts(template, order) for order in _orders(tree))

    def draw(self, template: Tree, dice: Dice) -> Tree:
        """A template with its holes filled at random."""
        if template == CONDITION:
            return self.draw_condition(Symbol("body"), dice)
        if template == INTEGER:
            size = int(1 / (1 - dice.random())) - 1
            dice.spend(math.log2((size + 1) * (size + 2)))
            return -size if dice.random() < 0.1 else size
        if isinstance(template, Symbol):
            return self.draw(dice.pick((inner, way.bits) for inner, way in self.productions(template)), dice)
        if isinstance(template, Many):
            length = next(length for length in count(1) if dice.random() >= _LIST_GOES_ON)
            return listed(self.draw(template.item, dice) for _ in range(length))
        return tuple(self.draw(part, dice) for part in template) if head(template) else template

    def likeliest(self, symbol: Symbol, most: int, most_bits: float) -> dict[Tree, float]:
        """About `most` of a symbol's trees, with their bits."""
        for room in range(4, math.ceil(most_bits) + 1):
            chances: dict[Tree, float] = {}
            for tree, bits in self._expand(symbol, room):
                chances[tree] = chances.get(tree, 0) + 2**-bits
            if len(chances) >= most:
                break
        ranked = sorted(chances, key=lambda tree: -chances[tree])[:most]
        return {tree: -math.log2(chances[tree]) for tree in ranked}

    def _productions(self, symbol: Symbol) -> list[Production]:
        """Cheapest first."""
        options = options_of(symbol, self.deck)
        # An option whose holes the deck can't fill gives up its share.
        usable = {
            name: {t: s for t, s in templates.items() if self._can_fill(t)}
            for name, templates in options.items()
        }
        bits = self.weights.bits(symbol.name, (name for name in usable if usable[name]))
        found = [
            (template, Derivation(bits[name] - math.log2(share), ((symbol.name, name),)))
            for name in bits
            for template, share in usable[name].items()
        ]
        return sorted(found, key=lambda production: production[1].bits)

    def _can_fill(self, template: Tree) -> bool:
        if isinstance(template, Symbol):
            return template in (CONDITION, INTEGER) or bool(options_of(template, self.deck))
        return not head(template) or all(map(self._can_fill, template))

    def _derived(self, symbol: Symbol, tree: Tree) -> Derivation:
        if symbol == CONDITION:
            return self.derive_condition(Symbol("body"), tree)
        if symbol == INTEGER:
            if not isinstance(tree, int):
                return IMPOSSIBLE
            sign = 1 if tree == 0 else 0.9 if tree > 0 else 0.1
            return Derivation(math.log2((abs(tree) + 1) * (abs(tree) + 2)) - math.log2(sign))
        fitting = self._fitting(symbol, tree if head(tree) in ("", ".") else tree[:1])
        return either(way.then(self.derive(template, tree)) for template, way in fitting)

    def _starting_so(self, symbol: Symbol, start: Tree) -> list[Production]:
        """Those of a symbol's productions that may give this leaf, or a tree with this head."""
        return [
            (template, way)
            for template, way in self.productions(symbol)
            if isinstance(template, Symbol | Many) or template == start or (head(template),) == start
        ]

    def _derive_parts(self, template: Tree, tree: Tree) -> Derivation:
        way = GIVEN
        for hole, part in zip(template[1:], tree[1:], strict=True):
            if (way := way.then(self.derive(hole, part))).bits == math.inf:
                break
        return way

    def _expand(self, template: Tree, room: float) -> Iterator[tuple[Tree, float]]:
        if isinstance(template, Symbol):
            for inner, way in () if template in (ANY_TRUTH, ANY_NUMBER) else self.productions(template):
                if way.bits > room:
                    break
                yield from ((tree, bits + way.bits) for tree, bits in self._expand(inner, room - way.bits))
        elif head(template) in ("", "."):
            yield template, 0.0
        else:
            yield from self._expand_parts(template[:1], template[1:], room)

    def _expand_parts(self, start: Tree, holes: Tree, room: float) -> Iterator[tuple[Tree, float]]:
        for part, bits in self._expand(holes[0], room) if holes else ():
            rest = self._expand_parts((*start, part), holes[1:], room - bits)
            yield from ((tree, bits + more) for tree, more in rest)
        if not holes:
            # The order of a `several` means nothing, so its wordings are counted together.
            yield (("several", *sorted(start[1:], key=repr)) if start[0] == "several" else start), 0.0


def _orders(tree: Tree) -> list[Tree]:
    """The tree, and the same the other way round where order means nothing."""
    match tree:
        case (sign, left, right) if sign in _UNORDERED and left != right:
            return [tree, (sign, right, left)]
        case ("several", *three):
            return [("several", *order) for order in dict.fromkeys(permutations(three))]
        case ("abs", ("-", left, right)) if left != right:
            return [tree, ("abs", ("-", right, left))]
    return [tree]
