"""What a condition can be about: the grammar's subjects, made from whatever attributes a deck has.

A symbol is a choice between named options, whose names are the same on every deck and key the weights.
An option has one or more templates: trees with symbols for holes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product

from ..cards.deck import Attribute, Deck
from ..rules.nodes import CARDS
from .trees import COMPARISONS, FALSE, POSITION, TALLIES, TRUE, Tree, feature, moved, negated
from .views import views_of

EARLIER = ("prev", "prev2", "prev3", "first")


@dataclass(frozen=True, slots=True)
class Symbol:
    """A choice, perhaps within one attribute."""

    name: str
    attribute: str = ""


@dataclass(frozen=True, slots=True)
class Many:
    """A `list` of one or more of something."""

    item: Tree


Templates = dict[Tree, float]  # each with its share of the option
BODY, TEST = Symbol("body"), Symbol("test")  # the subjects of what a card must meet, and of an `if`
CONDITION, INTEGER = Symbol("condition"), Symbol("integer")  # a whole body; any whole number
# These reach every rule of the language, however odd. They are sampled and scored, but never listed.
ANY_TRUTH, ANY_NUMBER, ANY_WORD = Symbol("any_truth"), Symbol("any_number"), Symbol("any_word")


@cache
def options_of(symbol: Symbol, deck: Deck) -> dict[str, Templates]:
    """A symbol's options, but for those that the deck leaves empty."""
    choices = _Choices(deck)
    method = getattr(choices, symbol.name)
    options = method(symbol.attribute) if symbol.attribute else method()
    found = {}
    for name, given in options.items():
        templates = (
            given
            if isinstance(given, dict)
            else dict.fromkeys(given if isinstance(given, list) else [given], 1.0)
        )
        if templates:
            total = sum(templates.values())
            found[name] = {template: share / total for template, share in templates.items()}
    return found


def word_for(value: object) -> Tree:
    """An attribute's value as a tree."""
    return str(value).lower() if isinstance(value, bool) else value


def having(who: str, attribute: Attribute, value: object) -> Tree:
    """The condition that a card has this value."""
    subject = feature(who, attribute.name)
    if attribute.kind == "flag":
        return subject if value else negated(subject)
    return "==", subject, value


class _Choices:
    """Has a method for each symbol, which returns its options."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        varied = [attribute for attribute in deck.attributes.values() if len(attribute.values) > 1]
        self.words = [attribute for attribute in varied if attribute.kind != "number"]
        self.numbers = [attribute for attribute in varied if attribute.kind == "number"]
        self.views = views_of(deck)

    def body(self) -> dict[str, Tree]:
        return {
            "word": self._each_word(lambda w: feature("card", w)),
            "number": self._each_number(lambda a: self._of("card", a)),
            "word_pair": self._each_word(lambda w: ("pair", feature("card", w), Symbol("earlier", w))),
            "number_pair": self._each_number(lambda a: ("pair", self._of("card", a), Symbol("other", a))),
            "term": self._each_number(lambda a: Symbol("term", a)),
            "term_pair": self._each_number(lambda a: ("pair", Symbol("term", a), Symbol("other", a))),
            "remainder": self._each_number(lambda a: ("%", Symbol("own", a), Symbol("modulus", a))),
            "tally": Symbol("like_card"),
            "recent": self._each_word(lambda w: ("recent", w))
            | self._each_number(lambda a: ("recent", a), False),
            "several": ("several", *[Symbol("plain")] * 3),
            "either_way": self._each_number(
                lambda a: ("either_way", feature("card", a), Symbol("other_term", a)), False
            ),
            "trail": Symbol("trail"),
            "anything": ANY_TRUTH,
        }

    def test(self) -> dict[str, Tree]:
        plain = Symbol("plain")
        return {
            "trail": Symbol("trail"),
            "card": BODY,
            "joined": [(word, plain, plain) for word in ("and", "or")],
        }

    def trail(self) -> dict[str, Tree]:
        """Subjects that leave the new card out."""
        return {
            "word": self._each_word(lambda w: Symbol("earlier", w)),
            "number": self._each_number(lambda a: Symbol("other", a)),
            "remainder": self._each_number(lambda a: ("%", Symbol("other", a), Symbol("modulus", a))),
            "position": POSITION,
            "turn": [("%", POSITION, Symbol("period"))],
            "word_pair": self._each_word(lambda w: ("pair", feature("prev", w), feature("prev2", w))),
            "number_pair": self._each_number(lambda a: ("pair", self._of("prev", a), Symbol("beyond", a))),
            "both": [("and", having("prev", *kind), having("prev2", *kind)) for kind in self._kinds()],
            "step": self._each_number(lambda a: ("abs", ("-", self._of("prev", a), self._of("prev2", a)))),
            "most": [("several", *(having(who, *kind) for who in EARLIER[:3])) for kind in self._kinds()],
            "count": Symbol("tally"),
            "count_turn": [("%", Symbol("tally"), Symbol("period"))],
            "count_pair": [("pair", Symbol("tally"), Symbol("tally"))],
        }

    def earlier(self, name: str) -> dict[str, Tree]:
        return {who: self._of(who, name) for who in EARLIER}

    def beyond(self, name: str) -> dict[str, Tree]:
        return {who: self._of(who, name) for who in EARLIER[1:]} | {"position": POSITION}

    def own(self, name: str) -> dict[str, Tree]:
        """A number that depends on the new card."""
        return {"number": self._of("card", name), "term": Symbol("term", name), "tally": Symbol("like_card")}

    def operand(self, name: str) -> dict[str, Tree]:
        """The same inside a term, where it is far likelier to be plain."""
        return self.own(name)

    def term(self, name: str) -> dict[str, Tree]:
        """Arithmetic on the new card's number."""
        own, other, span = Symbol("operand", name), Symbol("other", name), self.views[name].span
        return {
            "sum": ("+", own, other),
            "difference": {("-", own, other): 3, ("-", other, own): 1},
            "distance": ("abs", ("-", own, other)),
            "around": {("%", ("-", own, other), span): 3, ("%", ("-", other, own), span): 1},
            "product": ("*", own, other),
            "division": [("%", own, other), ("%", other, own)],
            "divisor": ("gcd", own, other),
            "extreme": [("min", own, other), ("max", own, other)],
            "multiple": ("*", Symbol("factor"), own),
            "remainder": ("%", own, Symbol("modulus", name)),
        }

    def other(self, name: str) -> dict[str, Tree]:
        """A number to hold the new card's against."""
        others = [a.name for a in self.numbers if a.name != name]
        return self.earlier(name) | {
            "position": POSITION,
            "total": ("total", self._of("it", name)),
            "tally": Symbol("tally"),
            "attribute": [feature(who, other) for who in ("card", "prev") for other in others],
            "term": Symbol("other_term", name),
            "anything": ANY_NUMBER,
        }

    def other_term(self, name: str) -> dict[str, Tree]:
        one, other = Symbol("other", name), Symbol("beyond", name)
        values = self.views[name].values
        return {
            "step": [("+", one, Symbol("step")), ("-", one, Symbol("step"))],
            "multiple": ("*", Symbol("factor"), one),
            "mirror": ("-", values[0] + values[-1], one),
            "remainder": ("%", one, Symbol("modulus", name)),
            "sum": ("+", one, other),
            "difference": {("abs", ("-", one, other)): 2, ("-", one, other): 1},
            "product": ("*", one, other),
            "extreme": [("min", one, other), ("max", one, other)],
        }

    def tally(self) -> dict[str, Tree]:
        """A count or a streak that leaves the new card out."""
        kinds = [having("it", *kind) for kind in self._kinds()]
        like = [self._like(attribute, "prev") for attribute in self.words]
        return {
            "count": [("count", kind) for kind in kinds],
            "streak": [("streak", kind) for kind in kinds],
            "count_like": [("count", alike) for alike in like],
            "since": [("streak", negated(kind)) for kind in kinds],
            "streak_like": [("streak", alike) for alike in like],
        }

    def like_card(self) -> dict[str, Tree]:
        """A count or a streak of the cards that stand in some relation to the new one."""
        printed = [attribute for attribute in self.numbers if not attribute.source]
        like = [self._like(attribute, "card") for attribute in (*self.words, *printed)]
        ordered = [(sign, *self._like(a, "card")[1:]) for a in printed for sign in "<>"]
        return {
            "count": [("count", alike) for alike in like],
            "streak": [("streak", alike) for alike in like],
            "since": [("streak", negated(alike)) for alike in like],
            "lead": [("-", ("count", alike), ("count", negated(alike))) for alike in like],
            "order": [(name, relation) for name in ("count", "streak") for relation in ordered],
        }

    def plain(self) -> dict[str, Tree]:
        def halves(who: str) -> list[Tree]:
            cuts = [
                (a.name, sorted(a.values)[(len(a.values) - 1) // 2]) for a in self.numbers if not a.source
            ]
            return [(sign, feature(who, name), cut) for name, cut in cuts for sign in ("<=", ">")]

        def against_prev(attributes: Iterable[Attribute], signs: Iterable[str]) -> list[Tree]:
            pairs = product((a.name for a in attributes if a.kind != "number" or not a.source), signs)
            return [(sign, feature("card", name), feature("prev", name)) for name, sign in pairs]

        return {
            "card": [having("card", *kind) for kind in self._kinds()] + halves("card"),
            "prev": [having("prev", *kind) for kind in self._kinds()] + halves("prev"),
            "likeness": against_prev([*self.words, *self.numbers], ("==", "!="))
            + [
                (sign, *high)
                for high in list(zip(halves("card"), halves("prev"), strict=True))[1::2]
                for sign in ("==", "!=")
            ],
            "order": against_prev(self.numbers, "<>"),
        }

    def modulus(self, name: str) -> dict[str, Tree]:
        usual = {str(k): k for k in (2, 3, 4, 5, 10)}
        return usual | {"span": self.views[name].span, "other": [6, 7, 8, 9]}

    def period(self) -> dict[str, Tree]:
        return {"2": 2, "3": 3, "more": {4: 3, 5: 2, 6: 1}}

    def step(self) -> dict[str, Tree]:
        return {"1": 1, "more": {k: 1 / k for k in range(2, 8)}}

    def factor(self) -> dict[str, Tree]:
        return {"2": 2, "more": {3: 4, 4: 1, 5: 1, 10: 1}}

    def any_truth(self) -> dict[str, Tree]:
        values = (ANY_NUMBER, ANY_WORD, CONDITION)
        items = Many(Symbol("any_item"))
        return {
            "constant": [TRUE, FALSE, *self._any_feature("flag")],
            "logic": [
                ("not", CONDITION),
                *((word, CONDITION, CONDITION) for word in ("and", "or", "==", "!=")),
            ],
            "branches": self._any_branches(CONDITION),
            "numbers": [("prime", ANY_NUMBER), *((sign, ANY_NUMBER, ANY_NUMBER) for sign in COMPARISONS)],
            "words": [(sign, ANY_WORD, ANY_WORD) for sign in ("==", "!=")],
            "lists": [(word, value, items) for word in ("in", "follows", "repeats") for value in values],
        }

    def any_number(self) -> dict[str, Tree]:
        return {
            "attribute": self._any_feature("number"),
            "constant": INTEGER,
            "position": POSITION,
            "operation": [
                *((sign, ANY_NUMBER, ANY_NUMBER) for sign in ("+", "-", "*", "%", "min", "max", "gcd")),
                *((name, ANY_NUMBER) for name in ("abs", "negative")),
                *((name, ANY_NUMBER if name == "total" else CONDITION) for name in TALLIES),
                *self._any_branches(ANY_NUMBER),
            ],
        }

    def any_word(self) -> dict[str, Tree]:
        words = list(self.deck.word_numbers)
        return {
            "attribute": self._any_feature("category"),
            "constant": words,
            "branches": self._any_branches(ANY_WORD) if words else [TRUE],
        }

    def any_item(self) -> dict[str, Tree]:
        return {
            "number": INTEGER,
            "range": ("..", INTEGER, INTEGER),
            "word": [*self.deck.word_numbers, TRUE, FALSE],
        }

    def any_label(self) -> dict[str, Tree]:
        return {"values": Many(Symbol("any_item")), "else": "else"}

    def _any_feature(self, kind: str) -> list[Tree]:
        return [
            feature(who, a.name) for who in CARDS for a in self.deck.attributes.values() if a.kind == kind
        ]

    def _any_branches(self, arm: Symbol) -> list[Tree]:
        arms = Many(("arm", Symbol("any_label"), arm))
        return [
            ("if", CONDITION, arm, arm),
            *(("case", on, arms) for on in (ANY_NUMBER, ANY_WORD, CONDITION)),
        ]

    def _each_word(self, template: Tree) -> Templates:
        return {template(attribute.name): 1.0 for attribute in self.words}

    def _each_number(self, template: Tree, any_view: bool = True) -> Templates:
        views = self.views.items()
        return {
            template(name): view.share for name, view in views if any_view or name in self.deck.attributes
        }

    def _of(self, who: str, name: str) -> Tree:
        """An attribute of a card, or a view of one."""
        return moved(self.views[name].tree, {"it": who}) if name in self.views else feature(who, name)

    def _kinds(self) -> list[tuple[Attribute, object]]:
        """Each value of each attribute that has few."""
        return [
            (attribute, value)
            for attribute in self.words
            if len(attribute.values) <= 6
            for value in attribute.values
        ]

    def _like(self, attribute: Attribute, who: str) -> Tree:
        return "==", feature("it", attribute.name), feature(who, attribute.name)
