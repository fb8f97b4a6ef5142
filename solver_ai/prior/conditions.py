"""The grammar's conditions, each a subject and a predicate: scoring one, sampling one, listing the likeliest.

To *derive* a tree is to sum the probabilities of its derivations, as the inside algorithm does.
"""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, permutations, zip_longest
from typing import Any, NamedTuple, TypeVar, cast

from ..cards.deck import Deck
from ..rules import nodes as n
from ..rules.editing import feature, inverted, moved, number
from ..rules.nodes import Node, per_node
from .predicates import Predicates, predicates_of
from .productions import (
    ANY_ITEM,
    ANY_LABEL,
    ANY_NUMBER,
    ANY_TRUTH,
    BODY,
    CONDITION,
    INTEGER,
    EitherWay,
    Hole,
    KOfN,
    Listing,
    Pair,
    Range,
    Recent,
    Symbol,
    has_holes,
    options_of,
)
from .situations import sample_of
from .weights import GIVEN, IMPOSSIBLE, Derivation, Weights, either

REMEMBERED = 20_000  # derivations; without them the same part is derived again for each way to reach it
MOST_CHOICES = 300  # in one drawing
_UNORDERED = {"+", "*", "min", "max", "gcd", "and", "or"}
_LIST_GOES_ON = 0.7
Option = TypeVar("Option")
Production = tuple[Node, Derivation]


class TooLong(Exception):
    """A sample grew past any rule that a table could use, or can't be finished."""


class Dice(random.Random):
    """The random generator for one sample, which raises `TooLong` past a budget of choices or bits."""

    def __init__(self, seed: int, most_bits: float = math.inf) -> None:
        super().__init__(seed)
        self._throws_left, self._bits_left = MOST_CHOICES, most_bits
        self.well_typed = True  # surely, until the drawing fills a hole for anything at all

    def random(self) -> float:
        self._throws_left -= 1
        if self._throws_left < 0:
            raise TooLong
        return super().random()

    def pick(self, options: Iterable[tuple[Option, float]]) -> Option:
        """Sample one of some options, each given with its bits."""
        left = self.random()
        for option, bits in options:
            if (left := left - 2**-bits) < 0:
                self.spend(bits)
                return option
        raise TooLong

    def spend(self, bits: float) -> None:
        """Charge a choice to the budget of bits."""
        self._bits_left -= bits
        if self._bits_left < 0:
            raise TooLong


class Listed(NamedTuple):
    """One wording of a condition."""

    tree: Node
    subject: Node
    predicate_bits: float
    bits: float  # the subject's and the predicate's


class Conditions:
    """The grammar of subjects and conditions, for one deck and one set of weights."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        self.deck, self.weights, self.sample = deck, weights, sample_of(deck)
        self.productions = lru_cache(None)(self._productions)
        self._derive_symbol = lru_cache(REMEMBERED)(self._derived)
        self.readings = lru_cache(2_000)(self._subjects_of)

    def derive_condition(self, role: Symbol, tree: Node) -> Derivation:
        """The derivations of a condition in its `role`, `BODY` or `TEST`."""
        return either(self.derive(role, subject).then(said) for subject, said in self.readings(tree).items())

    def draw_condition(self, role: Symbol, dice: Dice) -> Node:
        """Sample a condition for its `role`, `BODY` or `TEST`."""
        return self.draw_about(self.draw(role, dice), dice)

    def draw_about(self, subject: Node, dice: Dice) -> Node:
        """Sample a condition on a given subject."""
        choice, options = _predicates(subject, self.deck)
        if not options:
            raise TooLong
        option = dice.pick(self.weights.bits(choice, options).items())
        return dice.pick((tree, -math.log2(chance)) for tree, chance in options[option]())

    def derive(self, template: Node, tree: Node) -> Derivation:
        """The derivations that fill a template's holes so that it becomes `tree`."""
        if isinstance(template, Symbol):
            return self._derive_symbol(template, tree)
        if isinstance(template, Listing):
            return self._derive_listing(template, tree) if tree.head == template.keyword else IMPOSSIBLE
        if not template.parts or template.head != tree.head:
            return GIVEN if template == tree else IMPOSSIBLE
        return either(self._derive_parts(template.parts, order) for order in _orders(tree))

    def draw(self, template: Node, dice: Dice) -> Node:
        """A template with its holes filled at random."""
        if isinstance(template, Listing):
            return self._draw_listing(template, dice)
        if not has_holes(template):
            return template
        if not isinstance(template, Symbol):
            return template.with_parts([self.draw(part, dice) for part in template.parts])
        if template in (ANY_TRUTH, ANY_NUMBER):
            dice.well_typed = False
        if template == CONDITION:
            return self.draw_condition(BODY, dice)
        if template == INTEGER:
            size = int(1 / (1 - dice.random())) - 1
            dice.spend(math.log2((size + 1) * (size + 2)))
            return number(-size if dice.random() < 0.1 else size)
        return self.draw(dice.pick((inner, way.bits) for inner, way in self.productions(template)), dice)

    def likeliest(self, symbol: Symbol, most: int, most_bits: float) -> dict[Node, float]:
        """The `most` likeliest trees of a symbol, with their bits, found by iterative deepening."""
        for room in range(4, math.ceil(most_bits) + 1):
            chances: dict[Node, float] = {}
            for tree, bits in self._expand(symbol, room):
                chances[tree] = chances.get(tree, 0) + 2**-bits
            if len(chances) >= most:
                break
        ranked = sorted(chances, key=lambda tree: -chances[tree])[:most]
        return {tree: -math.log2(chances[tree]) for tree in ranked}

    def in_order(self, subjects: dict[Node, float]) -> Iterator[Listed]:
        """Best-first enumeration of every condition on some subjects, whose bits are given."""
        # Each entry's bits are a floor for all that it leads to: a subject, an option, or its next condition.
        tiebreak = count()
        heap: list[Any] = [
            (bits, next(tiebreak), subject, bits, None, None) for subject, bits in subjects.items()
        ]
        heapq.heapify(heap)
        while heap:
            bits, _, subject, option_bits, said, tree = heapq.heappop(heap)
            if said is None:
                choice, options = _predicates(subject, self.deck)
                for option, cost in self.weights.bits(choice, options).items():
                    heapq.heappush(
                        heap, (bits + cost, next(tiebreak), subject, bits + cost, options[option], None)
                    )
                continue
            if tree is None:
                said = said()
            else:
                yield Listed(tree, subject, bits - subjects[subject], bits)
            if (following := next(said, None)) and following[1] > 0:
                bits = option_bits - math.log2(following[1])
                heapq.heappush(heap, (bits, next(tiebreak), subject, option_bits, said, following[0]))

    def _subjects_of(self, tree: Node) -> dict[Node, Derivation]:
        """The subjects that a condition may be about, each with the derivations of its predicate."""
        if not tree.is_condition:
            return {}
        is_negative = isinstance(tree, n.Not) or (isinstance(tree, n.Member) and tree.negated)
        plain, found = n.negated(tree) if is_negative else tree, {}
        if not isinstance(plain, n.Feature) or "it" in tree.reads:
            truth = self.weights.bits("of_truth", ["holds", "fails"])
            found[tree] = Derivation(truth["holds"], (("of_truth", "holds"),))
            if is_negative:
                found[plain] = Derivation(truth["fails"], (("of_truth", "fails"),))
        if "it" not in tree.reads:  # else it has no value outside a tally
            for subject in dict.fromkeys(_subjects_in(plain, self.deck)):
                if (said := self._said_of(subject, tree)).bits < math.inf:
                    found[subject] = said
        return found

    def _said_of(self, subject: Node, tree: Node) -> Derivation:
        """The derivations of the predicates of a subject that mean what `tree` does."""
        choice, options = _predicates(subject, self.deck)
        meaning, listed, ways = hash(self.sample.signature(tree)), _list_in(tree), []
        for option, bits in self.weights.bits(choice, options).items():
            if option not in _LISTS:
                chance = _meanings(subject, option, self.deck).get(meaning, 0.0)
            elif _LISTS[option] == listed[0]:
                chance = next((chance for said, chance in options[option]() if _list_in(said) == listed), 0.0)
            else:
                continue
            if chance:
                ways.append(Derivation(bits - math.log2(chance), ((choice, option),)))
        return either(ways)

    def _productions(self, symbol: Symbol) -> list[Production]:
        """A symbol's templates with their derivations, cheapest first."""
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

    def _can_fill(self, template: Node) -> bool:
        if isinstance(template, Symbol):
            return template in (CONDITION, INTEGER) or bool(options_of(template, self.deck))
        return all(map(self._can_fill, template.parts))

    def _derived(self, symbol: Symbol, tree: Node) -> Derivation:
        if symbol == CONDITION:
            return self.derive_condition(BODY, tree)
        if symbol == INTEGER:
            if not isinstance(tree, n.Constant) or type(tree.value) is not int:
                return IMPOSSIBLE
            size, sign = abs(tree.value), 1 if tree.value == 0 else 0.9 if tree.value > 0 else 0.1
            return Derivation(math.log2((size + 1) * (size + 2)) - math.log2(sign))
        if isinstance(tree, n.Member) and tree.negated:
            tree = n.Not((n.negated(tree),))
        head = tree.head
        return either(
            way.then(self.derive(template, tree))
            for template, way in self.productions(symbol)
            if isinstance(template, Hole) or template.head == head
        )

    def _derive_parts(self, holes: Sequence[Node], parts: Sequence[Node]) -> Derivation:
        way = GIVEN
        for hole, part in zip(holes, parts, strict=True):
            if (way := way.then(self.derive(hole, part))).bits == math.inf:
                break
        return way

    def _derive_listing(self, hole: Listing, tree: Node) -> Derivation:
        way = self.derive(hole.subject, tree.parts[0])
        if isinstance(tree, n.Member | n.Follows | n.Repeats):
            return way.then(self._derive_items(n.items_of(tree)))
        assert isinstance(tree, n.Case)
        for spans, arm in zip_longest(tree.labels, tree.parts[1:]):
            label = self.derive(ANY_LABEL, n.TRUE if spans else n.FALSE)
            way = way.then(label, self._derive_items(spans) if spans else GIVEN, self.derive(hole.arm, arm))
        return way.then(_derive_length(len(tree.parts) - 1))

    def _derive_items(self, spans: Sequence[n.Span]) -> Derivation:
        items = (low if low is high else Range((low, high)) for low, high in spans)
        return _derive_length(len(spans)).then(*(self.derive(ANY_ITEM, item) for item in items))

    def _draw_listing(self, hole: Listing, dice: Dice) -> Node:
        subject = self.draw(hole.subject, dice)
        if hole.keyword == "case":
            return self._draw_case(subject, hole.arm, dice)
        spans = self._draw_items(dice)
        if hole.keyword == "member":
            return n.Member((subject,), spans)
        if any(low is not high for low, high in spans):  # only a set may hold a range
            raise TooLong
        values = tuple(value for value, _ in spans)
        if hole.keyword == "repeats":
            return n.Repeats((subject,), values)
        return n.Follows((subject, moved(subject, {"card": "prev"})), values)

    def _draw_case(self, subject: Node, arm: Symbol, dice: Dice) -> Node:
        labels, labelled, others = [], [], []
        for _ in range(_draw_length(dice)):
            if self.draw(ANY_LABEL, dice) is n.TRUE:
                labels.append(self._draw_items(dice))
                labelled.append(self.draw(arm, dice))
            else:
                others.append(self.draw(arm, dice))
        if len(others) > 1:
            raise TooLong
        return n.Case((subject, *labelled, *others), tuple(labels))

    def _draw_items(self, dice: Dice) -> tuple[n.Span, ...]:
        items = [self.draw(ANY_ITEM, dice) for _ in range(_draw_length(dice))]
        return tuple(cast(n.Span, item.parts or (item, item)) for item in items)

    def _expand(self, template: Node, room: float) -> Iterator[tuple[Node, float]]:
        """Every filling of a template within `room` bits, with its bits."""
        if isinstance(template, Symbol):
            for inner, way in () if template in (ANY_TRUTH, ANY_NUMBER) else self.productions(template):
                if way.bits > room:
                    break
                yield from ((tree, bits + way.bits) for tree, bits in self._expand(inner, room - way.bits))
        elif not has_holes(template):
            yield template, 0.0
        else:
            for parts, bits in self._expand_parts(template.parts, room):
                # The order of three conditions that are counted means nothing, so all are listed as one.
                ordered = sorted(parts, key=_spelling) if isinstance(template, KOfN) else parts
                yield template.with_parts(ordered), bits

    def _expand_parts(self, holes: Sequence[Node], room: float) -> Iterator[tuple[Sequence[Node], float]]:
        if not holes:
            yield (), 0.0
            return
        for part, bits in self._expand(holes[0], room):
            for rest, more in self._expand_parts(holes[1:], room - bits):
                yield (part, *rest), bits + more


# Options with thousands of predicates are looked through only for a condition with their kind of list, and
# are known by their lists.
_LISTS = {"pattern": "repeats", "turns": "!=", "among": "set"}
_LISTS |= {"within": "range", "centred": "range", "outside": "not range", "off_centre": "not range"}


@lru_cache(500)
def _predicates(subject: Node, deck: Deck) -> tuple[str, Predicates]:
    return predicates_of(subject, sample_of(deck))


@lru_cache(1_000)
def _meanings(subject: Node, option: str, deck: Deck) -> dict[int, float]:
    """The chance of each meaning among one option's predicates, by the hash of its signature."""
    chances, sample = defaultdict[int, float](float), sample_of(deck)
    for tree, chance in _predicates(subject, deck)[1][option]():
        chances[hash(sample.signature(tree))] += chance
    return chances


def _list_in(tree: Node) -> tuple[str, object]:
    """A condition's kind of list and the constants in it, which tell apart the predicates of `_LISTS`."""
    match tree:
        case n.Member(_, spans, outside):
            kind = "set" if spans[0][0] is spans[0][1] else "range"
            return f"not {kind}" if outside else kind, {(low.number, high.number) for low, high in spans}
        case n.Repeats(_, pattern):
            return "repeats", [value.number for value in pattern]
        case n.Comparison((left, right), "!=") if left.is_condition and _list_in(left) == _list_in(right):
            return "!=", _list_in(left)
        case n.Comparison((_, n.Constant() as limit), sign):
            return "limit", (sign, limit.number)
    return "other", tree.head


def _subjects_in(tree: Node, deck: Deck) -> Iterator[Node]:
    """The candidate subjects of a condition."""
    match tree:
        case n.Feature():
            yield tree
        case n.Call((subject,)) | n.Member((subject,)) | n.Repeats((subject,)):
            yield Pair(subject.parts) if subject.head == "==" else subject
        case n.Follows(cards):
            yield Pair(cards)
        case n.Or((n.And((a, b)), n.Or((n.And((_, c)), _)))):  # two or more
            yield KOfN((a, b, c))
        case n.And((n.Or((n.And((a, b)), n.Or((n.And((_, c)), _)))), _)):  # exactly two
            yield KOfN((a, b, c))
        case n.And((n.Or((a, n.Or((b, c)))), _)):  # exactly one
            yield KOfN((a, b, c))
        case n.And((n.Or((a, b)), n.And((n.Or((_, c)), _)))):  # at most one
            yield KOfN((inverted(a), inverted(b), inverted(c)))
        case n.Or((n.Comparison((n.Feature("card") as one, other)), _)) if not isinstance(other, n.Constant):
            yield EitherWay((one, other))
        case n.Comparison((n.Constant(), subject) | (subject, n.Constant())):
            yield subject
        case n.Comparison(sides) if all(isinstance(s, n.Feature) or not s.is_condition for s in sides):
            yield from (Pair(sides), Pair(sides[::-1]))
    if len(tree.attributes) != 1:
        return
    [name] = tree.attributes
    card = feature("card", name, deck)
    if "trail" in tree.reads:
        yield from [card] if tree.head == "==" and tree.parts[0].is_condition else []
        return
    cards = tuple(feature(who, name, deck) for who in sorted(tree.reads - {"position"}))
    if len(cards) == 2 and tree.head in ("==", "!=", "or"):
        yield Pair(cards)
    if len(cards) > 2:
        yield Recent((card,))
    if isinstance(tree, n.If):
        yield Pair((card, feature("prev", name, deck)))


def _derive_length(length: int) -> Derivation:
    return Derivation(-math.log2(1 - _LIST_GOES_ON) - (length - 1) * math.log2(_LIST_GOES_ON))


def _draw_length(dice: Dice) -> int:
    return next(length for length in count(1) if dice.random() >= _LIST_GOES_ON)


@per_node
def _spelling(tree: Node) -> list[tuple[str, str]]:
    """A key that sorts trees by their nodes, outermost first."""
    return [(part.head, "" if part.parts else part.text) for part in tree.walk()]


def _orders(tree: Node) -> Iterable[Sequence[Node]]:
    """The orders of a tree's parts that mean the same: several if its operator is commutative."""
    if isinstance(tree, KOfN) or tree.head in _UNORDERED:
        return dict.fromkeys(permutations(tree.parts))
    match tree:
        case n.Call((n.Arithmetic((left, right), ("-",)) as difference,), "abs") if left != right:
            return [tree.parts, [difference.with_parts([right, left])]]
    return [tree.parts]
