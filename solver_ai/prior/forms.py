"""The grammar's top level: how conditions make a rule, as a chain of `and`, `or` and `if`, or one `case`.

A branch that follows another may be its opposite, say something else of the same subject, or be unrelated.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, permutations
from typing import NamedTuple

from ..cards.deck import Attribute, Deck, Value
from ..rules import nodes as n
from ..rules.editing import apply, constant, equals, feature, inverted, number
from ..rules.nodes import TRUE, Case, Member, Node, Position, Span
from .conditions import Conditions, Dice
from .productions import BODY, TEST
from .weights import IMPOSSIBLE, Derivation, either

MOST_ARMS = 4


class Selector(NamedTuple):
    """What a `case` turns on (an attribute, a remainder or bands), and labels that partition it."""

    subject: Node
    labels: list[Span]
    tests: list[Node]  # for each label, the condition that it fits

    def case(self, bodies: Sequence[Node]) -> Node:
        """The `case` with one body for each label."""
        return Case((self.subject, *bodies), tuple((label,) for label in self.labels))


def _selectors_of(deck: Deck) -> dict[str, list[Selector]]:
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


STEPS = ("single", "and", "or", "if_then", "if_else")
CHOICES = {
    "rule": (*STEPS, "case"),
    "rest": STEPS,  # of a chain, after its first step
    "else": ("opposite", "alike", "other"),
    "arm": ("free", "alike", "other"),  # of a `case`; a free one accepts any card
}


class Forms:
    """The grammar of whole rules, for one deck and one set of weights."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.selectors = conditions, _selectors_of(conditions.deck)
        offered = CHOICES | {"selector": tuple(self.selectors)}
        self.bits = {choice: conditions.weights.bits(choice, options) for choice, options in offered.items()}

    def selector_bits(self) -> Iterator[tuple[Selector, Derivation]]:
        """Each selector of a `case`, with its derivation."""
        for name, selectors in self.selectors.items():
            way = self._option("selector", name).then(Derivation(math.log2(len(selectors))))
            yield from ((selector, way) for selector in selectors)

    def derive(self, tree: Node, choice: str = "rule") -> Derivation:
        """The derivations of a `normalised` rule, with its operands in either order."""
        return either(self._option(choice, step).then(way) for step, way in self._ways(tree))

    def draw(self, dice: Dice, choice: str = "rule") -> Node:
        """Sample a rule."""
        conditions, step = self.conditions, self._choose(choice, dice)
        if step == "single":
            return conditions.draw_condition(BODY, dice)
        if step in ("and", "or"):
            return apply(step, conditions.draw_condition(BODY, dice), self.draw(dice, "rest"))
        if step == "case":
            return self._draw_case(dice)
        test = conditions.draw_condition(TEST, dice)
        if step == "if_then":
            return n.If((test, self.draw(dice, "rest"), TRUE))
        subject = conditions.draw(BODY, dice)
        then, branch = conditions.draw_about(subject, dice), self._choose("else", dice)
        if branch == "other":
            return n.If((test, then, self.draw(dice, "rest")))
        otherwise = inverted(then) if branch == "opposite" else conditions.draw_about(subject, dice)
        return n.If((test, then, otherwise))

    def _draw_case(self, dice: Dice) -> Node:
        selector = dice.pick((one, way.bits) for one, way in self.selector_bits())
        subject, bodies = None, list[Node]()
        for _ in selector.labels:
            arm = self._choose("arm", dice)
            if arm == "free":
                bodies.append(TRUE)
                continue
            if arm == "other" or subject is None:
                subject = self.conditions.draw(BODY, dice)
            bodies.append(self.conditions.draw_about(subject, dice))
        return selector.case(bodies)

    def _choose(self, choice: str, dice: Dice) -> str:
        return dice.pick(self.bits[choice].items())

    def _option(self, choice: str, option: str) -> Derivation:
        """The derivation that takes one option of a choice."""
        return Derivation(self.bits[choice].get(option, math.inf), ((choice, option),))

    def _ways(self, tree: Node) -> Iterator[tuple[str, Derivation]]:
        body = partial(self.conditions.derive_condition, BODY)
        test = partial(self.conditions.derive_condition, TEST)
        yield "single", body(tree)
        match tree:
            case n.And((left, right)) | n.Or((left, right)):
                yield tree.head, body(left).then(self.derive(right, "rest"))
                if right.head != tree.head:
                    yield tree.head, body(right).then(self.derive(left, "rest"))
            case n.Not((n.And() | n.Or() as inner,)):
                yield from list(self._ways(inverted(inner)))[1:]
            case n.If((condition, then, n.TRUE)):
                yield "if_then", test(condition).then(self.derive(then, "rest"))
            case n.If((condition, then, otherwise)):
                yield "if_else", test(condition).then(self._branches(then, otherwise))
                yield "if_else", test(inverted(condition)).then(self._branches(otherwise, then))
            case n.Comparison((left, right), sign) if left.is_condition:
                for one, other in ((left, right), (right, left)):
                    then = other if sign == "==" else inverted(other)
                    yield "if_else", test(one).then(body(then), self._option("else", "opposite"))
            case n.Case():
                yield "case", self._case(tree)

    def _branches(self, then: Node, otherwise: Node) -> Derivation:
        conditions, first = self.conditions, self.conditions.derive_condition(BODY, then)
        ways = [first.then(self._option("else", "other"), self.derive(otherwise, "rest"))]
        if conditions.sample.signature(inverted(then)) == conditions.sample.signature(otherwise):
            ways.append(first.then(self._option("else", "opposite")))
        return either([*ways, first.then(self._option("else", "alike"), self._alike(then, otherwise))])

    def _alike(self, earlier: Node, body: Node) -> Derivation:
        """The cheapest derivation of `body` as a predicate of a subject of `earlier`."""
        subjects = self.conditions.readings(earlier)
        said = (way for subject, way in self.conditions.readings(body).items() if subject in subjects)
        return min(said, key=lambda way: way.bits, default=IMPOSSIBLE)

    def _case(self, case: n.Case) -> Derivation:
        subject, *arms = case.operands
        labels = {_numbers(spans) for spans in case.labels}
        way = either(
            way
            for selector, way in self.selector_bits()
            if selector.subject == subject
            and len(selector.labels) >= len(arms)
            and labels <= {_numbers((label,)) for label in selector.labels}
        )
        earlier = None
        for body in arms:
            if body is TRUE:
                way = way.then(self._option("arm", "free"))
                continue
            fresh = self.conditions.derive_condition(BODY, body)
            alike = fresh if earlier is None else self._alike(earlier, body)
            ways = self._option("arm", "other").then(fresh), self._option("arm", "alike").then(alike)
            way, earlier = way.then(either(ways)), body
        return way


def _numbers(spans: tuple[n.Span, ...]) -> tuple[tuple[int, int], ...]:
    """A label's ranges as numbers, whether they are written as names or in digits."""
    return tuple((low.number, high.number) for low, high in spans)
