"""Type checking: from a parse tree to nodes, with names resolved against the deck."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise
from typing import Any

from lark import Token, Tree

from ..cards.deck import Deck
from ..support.errors import InputError, ParseError
from ..support.messages import Message
from . import nodes as n
from .bounds import LARGEST, bounds
from .syntax import MAX_CHARACTERS, start_of, syntax_tree

Syntax = Any  # a lark tree or token
Names = Mapping[str, int]  # what words such as `ace` mean at this place
# A type is the set of things that a value could be compared as: a number, a condition, or attributes.
Type = frozenset[str]
NUMBER, CONDITION = frozenset(["a number"]), frozenset(["a condition"])
_ARITY = {"min": (2, 100), "max": (2, 100), "gcd": (2, 100)}


def checked(text: str, deck: Deck) -> n.Node:
    """Parse and type-check a rule."""
    with _refusing_overdeep():
        rule = _Checker(text, deck).expect(syntax_tree(text, deck), CONDITION, {})
        check_length(rule)
    return rule


def checked_part(text: str, deck: Deck) -> n.Node:
    """Parse and check a condition or a value to stand inside a rule, where `it` may have a meaning."""
    checker = _Checker(text, deck)
    checker.tallies = 1
    with _refusing_overdeep():
        return checker.check(syntax_tree(text, deck), {})[0]


@contextmanager
def _refusing_overdeep() -> Iterator[None]:
    """Refuse a rule that exhausts Python's stack, as one with many operators at every level can."""
    try:
        yield
    except RecursionError:
        raise InputError.of("rules.too_intricate") from None


def check_length(rule: n.Node) -> None:
    """Refuse a rule whose canonical text could be stored, but never read again."""
    if len(rule.text) > MAX_CHARACTERS:
        raise InputError.of("rules.too_long_in_full", characters=len(rule.text), limit=MAX_CHARACTERS)


class _Checker:
    """A visitor with a method for each kind of parse tree, which returns its node and type."""

    def __init__(self, text: str, deck: Deck) -> None:
        self.text, self.deck, self.tallies = text, deck, 0

    def error(self, code: str, place: Syntax, **facts: object) -> ParseError:
        return ParseError(Message(code, **facts), self.text, start_of(place))

    def check(self, tree: Syntax, names: Names) -> tuple[n.Node, Type]:
        node, kind = getattr(self, tree.data)(names, *tree.children)
        if kind == NUMBER:
            try:
                bounds(node, self.deck)
            except OverflowError:
                raise self.error("rules.arithmetic_overflow", tree) from None
        return node, kind

    def expect(self, tree: Syntax, wanted: Type, names: Names) -> n.Node:
        node, kind = self.check(tree, names)
        self.agree(wanted, kind, node, tree)
        return node

    def agree(self, wanted: Type, kind: Type, node: n.Node, place: Syntax) -> Type:
        if wanted & kind:
            return wanted & kind
        facts = {"part": node.text[:60], "found": _noun(kind), "wanted": _noun(wanted)}
        if attribute := self.deck.attributes.get(min(wanted)):
            raise self.error("rules.wrong_value", place, **facts, values=list(map(str, attribute.values[:8])))
        raise self.error("rules.wrong_type", place, **facts)

    def alike(self, trees: Sequence[Syntax], names: Names) -> tuple[tuple[n.Node, ...], Type]:
        names = self.names_beside(trees) or names
        first, shared = self.check(trees[0], names)
        found = [first]
        for tree in trees[1:]:
            node, kind = self.check(tree, names)
            shared = self.agree(shared, kind, node, tree)
            found.append(node)
        return tuple(found), shared

    def names_beside(self, trees: Sequence[Syntax]) -> Names:
        """What names mean here: `ace` is 14 beside `high_rank` and 1 beside `rank`.

        The first attribute with names decides. Depth doesn't, since canonical text drops needless brackets.
        """
        pending = list(reversed(trees))
        while pending:
            if not isinstance(tree := pending.pop(), Tree):
                continue
            attribute = self.deck.attributes.get(str(tree.children[1])) if tree.data == "feature" else None
            if attribute and attribute.names:
                return attribute.names
            pending += reversed(_value_children(tree))
        return {}

    def constant(self, names: Names, *tokens: Token | None) -> tuple[n.Constant, Type]:
        *sign, token = [token for token in tokens if token is not None]
        word = str(token)
        if token.type == "TRUTH":
            return (n.TRUE if word == "true" else n.FALSE), CONDITION
        if token.type == "NUMBER":
            digits = word.lstrip("0") or "0"
            if len(digits) > 19 or int(digits) > LARGEST:
                raise self.error("rules.number_overflow", token)
            number = -int(digits) if sign else int(digits)
            return n.Constant(number, number, str(number)), NUMBER
        for table in (names, *(attribute.names for attribute in self.deck.attributes.values())):
            if word in table:
                return n.Constant(table[word], table[word], word), NUMBER
        if word not in self.deck.word_numbers:
            raise self.error("rules.whose_attribute", token, word=word)
        return n.Constant(word, self.deck.number(word), word), self.holders([word])

    literal = constant

    def holders(self, values: Sequence[object]) -> Type:
        return frozenset(name for name, a in self.deck.attributes.items() if set(values) & set(a.values))

    def position(self, names: Names, token: Token) -> tuple[n.Node, Type]:
        return n.Position(), NUMBER

    def feature(self, names: Names, card: Token, name: Token) -> tuple[n.Node, Type]:
        attribute = self.deck.attributes.get(name)
        if attribute is None:
            raise self.error(
                "rules.not_an_attribute", name, word=str(name), attributes=list(self.deck.attributes)
            )
        if card == "it" and not self.tallies:
            raise self.error("rules.it_outside", card)
        node = n.Feature(
            str(card), str(name), list(self.deck.attributes).index(name), attribute.kind == "flag"
        )
        return node, {"flag": CONDITION, "number": NUMBER}.get(attribute.kind) or frozenset([attribute.name])

    def group(self, names: Names, bracket: Token, inner: Syntax) -> tuple[n.Node, Type]:
        return self.check(inner, names)

    def numbers(self, trees: Sequence[Syntax], names: Names) -> tuple[n.Node, ...]:
        names = self.names_beside(trees) or names
        return tuple([self.expect(tree, NUMBER, names) for tree in trees])

    def sum(self, names: Names, *chain: Syntax) -> tuple[n.Node, Type]:
        return n.Arithmetic(self.numbers(chain[::2], names), tuple(map(str, chain[1::2]))), NUMBER

    product = sum

    def minus(self, names: Names, sign: Token, inner: Syntax) -> tuple[n.Node, Type]:
        number = self.expect(inner, NUMBER, names)
        if isinstance(number, n.Constant) and number.word.isdigit():
            return n.Constant(-number.number, -number.number, str(-number.number)), NUMBER
        return n.Call((number,), "-"), NUMBER

    def call(self, names: Names, name: Token, bracket: Token, *arguments: Syntax) -> tuple[n.Node, Type]:
        least, most = _ARITY.get(name, (1, 1))
        if not least <= len(arguments) <= most:
            code = "rules.one_argument" if most == 1 else "rules.several_arguments"
            raise self.error(code, name, function=str(name), least=least, most=most)
        if name in n.TALLIES:
            self.tallies += 1
            body = self.expect(arguments[0], NUMBER if name == "total" else CONDITION, {})
            self.tallies -= 1
            return n.Tally((body,), str(name)), NUMBER
        return n.Call(self.numbers(arguments, names), str(name)), CONDITION if name == "prime" else NUMBER

    def compare(self, names: Names, left: Syntax, operator: Token, right: Syntax) -> tuple[n.Node, Type]:
        ordered = operator not in ("==", "!=")
        sides = self.numbers([left, right], {}) if ordered else self.sides(left, right)
        return n.Comparison(sides, str(operator)), CONDITION

    def sides(self, left: Syntax, right: Syntax) -> tuple[n.Node, ...]:
        if left.data == right.data == "feature":  # two attributes may share their words, as two colours do
            (one, kind), (other, _) = self.check(left, {}), self.check(right, {})
            words = kind not in (NUMBER, CONDITION)
            if words and right.children[1] in self.holders(self.deck.attributes[min(kind)].values):
                return one, other
        return self.alike([left, right], {})[0]

    def constants(self, trees: Sequence[Syntax], kind: Type, subject: Syntax) -> tuple[n.Constant, ...]:
        names = self.names_beside([subject])
        return tuple(self.expect(tree, kind, names) for tree in trees)  # type: ignore[misc]

    def spans(self, collection: Syntax, kind: Type, subject: Syntax) -> tuple[n.Span, ...]:
        spans = []
        for item in (child for child in collection.children if isinstance(child, Tree)):
            ends = self.constants(item.children if item.data == "range" else [item], kind, subject)
            if item.data == "range" and (kind != NUMBER or ends[0].number > ends[1].number):
                raise self.error("rules.bad_range", item)
            spans.append((ends[0], ends[-1]))
        return tuple(spans)

    def member(
        self, names: Names, subject: Syntax, negation: Token | None, word: Token, collection: Syntax
    ) -> tuple[n.Node, Type]:
        node, kind = self.check(subject, {})
        return n.Member((node,), self.spans(collection, kind, subject), negation is not None), CONDITION

    def follows(self, names: Names, subject: Syntax, word: Token, loop: Syntax) -> tuple[n.Node, Type]:
        node, kind = self.check(subject, {})
        if not isinstance(node, n.Feature) or node.card != "card":
            raise self.error("rules.follows_what", subject)
        before = n.Feature("prev", node.attribute, node.row, node.flag)
        return n.Follows((node, before), self.constants(loop.children[1:], kind, subject)), CONDITION

    def repeats(self, names: Names, subject: Syntax, word: Token, pattern: Syntax) -> tuple[n.Node, Type]:
        node, kind = self.check(subject, {})
        return n.Repeats((node,), self.constants(pattern.children[1:], kind, subject)), CONDITION

    def negate(self, names: Names, word: Token, inner: Syntax) -> tuple[n.Node, Type]:
        return n.Not((self.expect(inner, CONDITION, {}),)), CONDITION

    def conjunction(self, names: Names, *trees: Syntax) -> tuple[n.Node, Type]:
        return n.And(tuple([self.expect(tree, CONDITION, {}) for tree in trees])), CONDITION

    def disjunction(self, names: Names, *trees: Syntax) -> tuple[n.Node, Type]:
        return n.Or(tuple([self.expect(tree, CONDITION, {}) for tree in trees])), CONDITION

    def conditional(
        self, names: Names, word: Token, test: Syntax, then: Syntax, _: Token | None, otherwise: Syntax
    ) -> tuple[n.Node, Type]:
        condition = self.expect(test, CONDITION, {})
        arms, kind = self.alike([then] if otherwise is None else [then, otherwise], names)
        if otherwise is None and kind != CONDITION:
            raise self.error("rules.needs_else", word)
        return n.If((condition, *arms, n.TRUE)[:3]), kind

    def case(
        self, names: Names, word: Token, subject: Syntax, brace: Token, *arms: Syntax
    ) -> tuple[n.Node, Type]:
        node, kind = self.check(subject, {})
        labelled = [arm for arm in arms if isinstance(arm.children[0], Tree)]
        others = [arm for arm in arms if not isinstance(arm.children[0], Tree)]
        if len(others) > 1:
            raise self.error("rules.second_else", others[1])
        labels = tuple(self.spans(arm.children[0], kind, subject) for arm in labelled)
        covered = sorted((low.number, high.number) for spans in labels for low, high in spans)
        if any(one[1] >= other[0] for one, other in pairwise(covered)):
            raise self.error("rules.arms_overlap", word)
        if not others and (missing := self.uncovered(node, kind, covered)) is not None:
            raise self.error("rules.arm_missing", word, value=missing)
        results, result = self.alike([arm.children[1] for arm in labelled + others], names)
        return n.Case((node, *results), labels), result

    def uncovered(self, subject: n.Node, kind: Type, covered: list[tuple[int, int]]) -> str | None:
        values: Sequence[Any]
        if isinstance(subject, n.Feature):
            values = self.deck.attributes[subject.attribute].values
        elif kind == NUMBER:  # a gap starts at the lowest value or just after an arm
            low, high = bounds(subject, self.deck)
            values = [v for v in (low, *(end + 1 for _, end in covered)) if low <= v <= high]
        else:
            values = (True, False) if kind == CONDITION else self.deck.attributes[min(kind)].values
        missing = (v for v in values if not any(low <= self.deck.number(v) <= high for low, high in covered))
        return next((str(value).lower() for value in missing), None)


def _value_children(tree: Syntax) -> list[Syntax]:
    """The parts that an expression's value comes from; a test is not beside that value."""
    if tree.data == "conditional":
        return tree.children[2:]
    if tree.data == "case":  # the `else` is printed last
        return sorted(tree.children[3:], key=lambda arm: not isinstance(arm.children[0], Tree))
    return [] if tree.data == "call" and tree.children[0] in ("count", "streak") else tree.children


def _noun(kind: Type) -> Message:
    if kind in (NUMBER, CONDITION):
        return Message("rules.a_number" if kind == NUMBER else "rules.a_condition")
    names = reduce(lambda one, other: Message("rules.either", one=one, other=other), sorted(kind))
    return Message("rules.a_value_of", attribute=names)
