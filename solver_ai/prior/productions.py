"""The grammar's productions for subjects, which are what a condition is about, for any deck's attributes.

A *symbol* is a nonterminal: a choice between named options, whose names are the same on every deck and key
the weights. An option has one or more *templates*: trees with symbols for holes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..cards.deck import Attribute, Deck
from ..rules.editing import apply, constant, equals, feature, moved, number
from ..rules.nodes import CARDS, FALSE, OPPOSITE, TALLIES, TRUE, Compound, Node, Position, negated
from .situations import Situations


class Hole(Node):
    """A place in a template that is left to fill."""


@dataclass(frozen=True, repr=False)
class Symbol(Hole):
    """A nonterminal: a hole that one of the grammar's choices fills, perhaps within one attribute."""

    name: str
    attribute: str = ""

    def _text(self) -> str:
        return f"<{self.name} {self.attribute}>"


@dataclass(frozen=True, repr=False)
class Listing(Hole):
    """A hole for a node that has a list of any length."""

    keyword: str  # the node's head: member, follows, repeats or case
    subject: Symbol
    arm: Symbol = Symbol("condition")  # of a `case`

    def _text(self) -> str:
        return f"<{self.subject.text} {self.keyword}>"


class Group(Compound):
    """A subject of several nodes, which has no value as a whole."""

    def _text(self) -> str:
        return f"{self.head}({', '.join([operand.text for operand in self.operands])})"


class Pair(Group):
    """Two values to compare."""


class KOfN(Group):
    """Three conditions, of which so many must hold."""


class EitherWay(Group):
    """The card's number and a term of the previous card's, which may change places."""


class Recent(Group):
    """An attribute of the card, to compare with that of the last few cards."""


class Range(Group):
    """The ends of a range in a list."""


def has_holes(template: Node) -> bool:
    """Whether a template has any hole left to fill."""
    return isinstance(template, Hole) or any(map(has_holes, template.parts))


# Against a number as it is printed: one that the deck derives from it, and all of ours together.
DERIVED_SHARE, VIEWS_SHARE = 0.05, 0.12
FEWEST_VALUES = 6  # a number with fewer has no views worth the name


class NumberView(NamedTuple):
    """A way to read a card's number, as its last digit. A rule pays for it once, and reads every card so."""

    tree: Node  # about `it`
    values: list[int]  # in order
    share: float

    @property
    def span(self) -> int:
        """The modulus at which the number wraps around."""
        return self.values[-1] - self.values[0] + 1


@cache
def _views_of(deck: Deck) -> dict[str, NumberView]:
    """Each number that varies, under its own name, and the views of the printed ones."""
    count, views = len(deck.cards), dict[str, NumberView]()
    each_card = Situations(deck, np.zeros((count, 1), np.uint8), np.zeros(count, np.int64), np.arange(count))
    for name, attribute in deck.attributes.items():
        if attribute.kind == "number" and len(attribute.values) > 1:
            own: Node = feature("it", name, deck)
            trees = {name: (own, DERIVED_SHARE if attribute.source else 1.0)}
            others = [] if attribute.source else _other_views(attribute, deck)
            total = sum(share for _, share in others)
            trees |= {
                f"{name} {i}": (tree, VIEWS_SHARE * share / total) for i, (tree, share) in enumerate(others)
            }
            for key, (tree, share) in trees.items():
                values = np.unique(each_card.values(moved(tree, {"it": "card"}))).astype(int).tolist()
                views |= {key: NumberView(tree, values, share)} if len(values) > 1 else {}
    return views


def _other_views(attribute: Attribute, deck: Deck) -> list[tuple[Node, float]]:
    """The views of a printed number besides itself, each with its relative weight."""
    number, values = feature("it", attribute.name, deck), sorted(map(int, attribute.values))
    if len(values) < FEWEST_VALUES:
        return []
    trees = [(apply("abs", apply("-", number, values[len(values) // 2])), 1.0)]
    if values[0] < 10 < values[-1]:  # as card games count court cards, and as a last digit
        trees += [(apply("min", number, 10), 1.0), (apply("%", number, 10), 1.0)]
    third = len(values) // 3
    for low, high in dict.fromkeys([(third, len(values) - third), (third, 2 * third)]):
        upper = apply("if", apply("<", number, values[high]), 2, 3)
        trees.append((apply("if", apply("<", number, values[low]), 1, upper), 0.4))
    twofold = [a for a in deck.attributes.values() if a.kind == "category" and len(a.values) == 2]
    for kind in [a for a in twofold if a.source != attribute.name][:2]:
        test = equals(feature("it", kind.name, deck), kind.values[0], deck)
        trees.append((apply("if", test, number, apply("negative", number)), 1.0))
    return trees


EARLIER = ("prev", "prev2", "prev3", "first")
Templates = dict[Node, float]  # each with its share of the option
Options = Mapping[str, Node | Sequence[Node] | Templates]  # those in a list have equal shares
BODY, TEST = Symbol("body"), Symbol("test")  # the subjects of what a card must meet, and of an `if`
CONDITION, INTEGER = Symbol("condition"), Symbol("integer")  # a whole body; any whole number
# These reach every rule of the language, however odd. They are sampled and scored, but never listed.
ANY_TRUTH, ANY_NUMBER, ANY_WORD = Symbol("any_truth"), Symbol("any_number"), Symbol("any_word")
ANY_ITEM, ANY_LABEL = Symbol("any_item"), Symbol("any_label")


def options_of(symbol: Symbol, deck: Deck) -> dict[str, Templates]:
    """A symbol's options, but for those that the deck leaves empty."""
    choices = _Choices(deck)
    method = getattr(choices, symbol.name)
    options = method(symbol.attribute) if symbol.attribute else method()
    found = {}
    for name, given in options.items():
        listed = [given] if isinstance(given, Node) else given
        templates = listed if isinstance(listed, dict) else dict.fromkeys(listed, 1.0)
        if templates:
            total = sum(templates.values())
            found[name] = {template: share / total for template, share in templates.items()}
    return found


class _Choices:
    """The productions: a method for each symbol, which returns its options."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        varied = [attribute for attribute in deck.attributes.values() if len(attribute.values) > 1]
        self.words = [attribute for attribute in varied if attribute.kind != "number"]
        self.numbers = [attribute for attribute in varied if attribute.kind == "number"]
        self.printed = [attribute for attribute in self.numbers if not attribute.source]
        self.views = _views_of(deck)

    def body(self) -> Options:
        """Subjects of what a card must meet."""
        card = partial(self._of, "card")
        return {
            "word": self._each_word(card),
            "number": self._each_number(card),
            "word_pair": self._each_word(lambda w: Pair((card(w), Symbol("earlier", w)))),
            "number_pair": self._each_number(lambda a: Pair((card(a), Symbol("other", a)))),
            "term": self._each_number(lambda a: Symbol("term", a)),
            "term_pair": self._each_number(lambda a: Pair((Symbol("term", a), Symbol("other", a)))),
            "remainder": self._each_number(lambda a: apply("%", Symbol("own", a), Symbol("modulus", a))),
            "tally": Symbol("like_card"),
            "recent": self._each_word(lambda w: Recent((card(w),)))
            | self._each_number(lambda a: Recent((card(a),)), False),
            "several": KOfN((Symbol("plain"),) * 3),  # options are named as files of weights have them
            "either_way": self._each_number(lambda a: EitherWay((card(a), Symbol("other_term", a))), False),
            "trail": Symbol("trail"),
            "anything": ANY_TRUTH,
        }

    def test(self) -> Options:
        """Subjects of the test of an `if`."""
        plain = Symbol("plain")
        return {
            "trail": Symbol("trail"),
            "card": BODY,
            "joined": [apply(word, plain, plain) for word in ("and", "or")],
        }

    def trail(self) -> Options:
        """Subjects that leave the new card out."""
        prev, prev2 = partial(self._of, "prev"), partial(self._of, "prev2")
        kinds_of_last_three = list(zip(*map(self._kinds, EARLIER[:3]), strict=True))
        return {
            "word": self._each_word(lambda w: Symbol("earlier", w)),
            "number": self._each_number(lambda a: Symbol("other", a)),
            "remainder": self._each_number(lambda a: apply("%", Symbol("other", a), Symbol("modulus", a))),
            "position": Position(),
            "turn": apply("%", Position(), Symbol("period")),
            "word_pair": self._each_word(lambda w: Pair((prev(w), prev2(w)))),
            "number_pair": self._each_number(lambda a: Pair((prev(a), Symbol("beyond", a)))),
            "both": [apply("and", *kinds[:2]) for kinds in kinds_of_last_three],
            "step": self._each_number(lambda a: apply("abs", apply("-", prev(a), prev2(a)))),
            "most": [KOfN(kinds) for kinds in kinds_of_last_three],
            "count": Symbol("tally"),
            "count_turn": apply("%", Symbol("tally"), Symbol("period")),
            "count_pair": Pair((Symbol("tally"), Symbol("tally"))),
        }

    def earlier(self, name: str) -> Options:
        return {who: self._of(who, name) for who in EARLIER}

    def beyond(self, name: str) -> Options:
        return {who: self._of(who, name) for who in EARLIER[1:]} | {"position": Position()}

    def own(self, name: str) -> Options:
        """A number that depends on the new card."""
        return {"number": self._of("card", name), "term": Symbol("term", name), "tally": Symbol("like_card")}

    def operand(self, name: str) -> Options:
        """A number that depends on the new card, inside a term, where it is far likelier to be plain."""
        return self.own(name)

    def term(self, name: str) -> Options:
        """Arithmetic on the new card's number."""
        own, other, span = Symbol("operand", name), Symbol("other", name), self.views[name].span
        rise, fall = apply("-", own, other), apply("-", other, own)
        return {
            "sum": apply("+", own, other),
            "difference": {rise: 3, fall: 1},
            "distance": apply("abs", rise),
            "around": {apply("%", rise, span): 3, apply("%", fall, span): 1},
            "product": apply("*", own, other),
            "division": [apply("%", own, other), apply("%", other, own)],
            "divisor": apply("gcd", own, other),
            "extreme": [apply("min", own, other), apply("max", own, other)],
            "multiple": apply("*", Symbol("factor"), own),
            "remainder": apply("%", own, Symbol("modulus", name)),
        }

    def other(self, name: str) -> Options:
        """A number to compare the new card's with."""
        others = [a.name for a in self.numbers if a.name != name]
        return {
            **self.earlier(name),
            "position": Position(),
            "total": apply("total", self._of("it", name)),
            "tally": Symbol("tally"),
            "attribute": [self._of(who, other) for who in ("card", "prev") for other in others],
            "term": Symbol("other_term", name),
            "anything": ANY_NUMBER,
        }

    def other_term(self, name: str) -> Options:
        one, other = Symbol("other", name), Symbol("beyond", name)
        values, difference = self.views[name].values, apply("-", one, other)
        return {
            "step": [apply("+", one, Symbol("step")), apply("-", one, Symbol("step"))],
            "multiple": apply("*", Symbol("factor"), one),
            "mirror": apply("-", values[0] + values[-1], one),
            "remainder": apply("%", one, Symbol("modulus", name)),
            "sum": apply("+", one, other),
            "difference": {apply("abs", difference): 2, difference: 1},
            "product": apply("*", one, other),
            "extreme": [apply("min", one, other), apply("max", one, other)],
        }

    def tally(self) -> Options:
        """A count or a streak that leaves the new card out."""
        kinds, like = self._kinds("it"), self._relations(self.words, "it", ["=="], "prev")
        return {
            "count": [apply("count", kind) for kind in kinds],
            "streak": [apply("streak", kind) for kind in kinds],
            "count_like": [apply("count", alike) for alike in like],
            "since": [apply("streak", negated(kind)) for kind in kinds],
            "streak_like": [apply("streak", alike) for alike in like],
        }

    def like_card(self) -> Options:
        """A count or a streak of the cards that stand in some relation to the new one."""
        like = self._relations([*self.words, *self.printed], "it", ["=="], "card")
        ordered = self._relations(self.printed, "it", ["<", ">"], "card")
        return {
            "count": [apply("count", alike) for alike in like],
            "streak": [apply("streak", alike) for alike in like],
            "since": [apply("streak", negated(alike)) for alike in like],
            "lead": [apply("-", apply("count", alike), apply("count", negated(alike))) for alike in like],
            "order": [apply(name, relation) for name in ("count", "streak") for relation in ordered],
        }

    def plain(self) -> Options:
        """The simplest conditions, which others join or count."""

        def halves(who: str, signs: Sequence[str] = ("<=", ">")) -> list[Node]:
            cuts = [(a.name, sorted(map(int, a.values))[(len(a.values) - 1) // 2]) for a in self.printed]
            return [apply(sign, self._of(who, name), cut) for name, cut in cuts for sign in signs]

        both_high = zip(halves("card", [">"]), halves("prev", [">"]), strict=True)
        return {
            "card": self._kinds("card") + halves("card"),
            "prev": self._kinds("prev") + halves("prev"),
            "likeness": self._relations([*self.words, *self.printed], "card", ["==", "!="], "prev")
            + [apply(sign, *high) for high in both_high for sign in ("==", "!=")],
            "order": self._relations(self.printed, "card", ["<", ">"], "prev"),
        }

    def modulus(self, name: str) -> Options:
        usual = {str(k): number(k) for k in (2, 3, 4, 5, 10)}
        return {**usual, "span": number(self.views[name].span), "other": [*map(number, (6, 7, 8, 9))]}

    def period(self) -> Options:
        return {"2": number(2), "3": number(3), "more": {number(4): 3, number(5): 2, number(6): 1}}

    def step(self) -> Options:
        return {"1": number(1), "more": {number(k): 1 / k for k in range(2, 8)}}

    def factor(self) -> Options:
        return {"2": number(2), "more": {number(3): 4, number(4): 1, number(5): 1, number(10): 1}}

    def any_truth(self) -> Options:
        values = (ANY_NUMBER, ANY_WORD, CONDITION)
        return {
            "constant": [TRUE, FALSE, *self._any_feature("flag")],
            "logic": [
                apply("not", CONDITION),
                *(apply(word, CONDITION, CONDITION) for word in ("and", "or", "==", "!=")),
            ],
            "branches": self._any_branches(CONDITION),
            "numbers": [
                apply("prime", ANY_NUMBER),
                *(apply(sign, ANY_NUMBER, ANY_NUMBER) for sign in OPPOSITE),
            ],
            "words": [apply(sign, ANY_WORD, ANY_WORD) for sign in ("==", "!=")],
            "lists": [Listing(word, value) for word in ("member", "follows", "repeats") for value in values],
        }

    def any_number(self) -> Options:
        return {
            "attribute": self._any_feature("number"),
            "constant": INTEGER,
            "position": Position(),
            "operation": [
                *(apply(sign, ANY_NUMBER, ANY_NUMBER) for sign in ("+", "-", "*", "%", "min", "max", "gcd")),
                *(apply(name, ANY_NUMBER) for name in ("abs", "negative")),
                *(apply(name, ANY_NUMBER if name == "total" else CONDITION) for name in TALLIES),
                *self._any_branches(ANY_NUMBER),
            ],
        }

    def any_word(self) -> Options:
        words = self._any_constant()
        return {
            "attribute": self._any_feature("category"),
            "constant": words,
            "branches": self._any_branches(ANY_WORD) if words else [TRUE],
        }

    def any_item(self) -> Options:
        return {
            "number": INTEGER,
            "range": Range((INTEGER, INTEGER)),
            "word": [*self._any_constant(), TRUE, FALSE],
        }

    def any_label(self) -> Options:
        """Whether an arm of a `case` has a label."""
        return {"values": TRUE, "else": FALSE}

    def _any_constant(self) -> list[Node]:
        return [constant(word, self.deck) for word in self.deck.word_numbers]

    def _any_feature(self, kind: str) -> list[Node]:
        names = [a.name for a in self.deck.attributes.values() if a.kind == kind]
        return [feature(who, name, self.deck) for who in CARDS for name in names]

    def _any_branches(self, arm: Symbol) -> list[Node]:
        cases = [Listing("case", subject, arm) for subject in (ANY_NUMBER, ANY_WORD, CONDITION)]
        return [apply("if", CONDITION, arm, arm), *cases]

    def _each_word(self, template: Callable[[str], Node]) -> Templates:
        return {template(attribute.name): 1.0 for attribute in self.words}

    def _each_number(self, template: Callable[[str], Node], any_view: bool = True) -> Templates:
        views = self.views.items()
        return {
            template(name): view.share for name, view in views if any_view or name in self.deck.attributes
        }

    def _of(self, who: str, name: str) -> Node:
        """An attribute of a card, or a view of one."""
        if name in self.views:
            return moved(self.views[name].tree, {"it": who})
        return feature(who, name, self.deck)

    def _kinds(self, who: str) -> list[Node]:
        """The conditions that a card has each value of each attribute that has few."""
        few = [attribute for attribute in self.words if len(attribute.values) <= 6]
        return [equals(self._of(who, a.name), value, self.deck) for a in few for value in a.values]

    def _relations(self, attributes: list[Attribute], one: str, signs: list[str], other: str) -> list[Node]:
        """Each comparison of two cards in each attribute."""
        pairs = product(attributes, signs)
        return [apply(sign, self._of(one, a.name), self._of(other, a.name)) for a, sign in pairs]
