"""The rule language read and judged the slow, obvious way. It shares no code with the library's.

A rule is a nest of tuples, a trail is a tuple of cards, and None is unknown.
"""

import math
import operator
import re
from functools import cache

OPERATORS = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "+": operator.add, "-": operator.sub, "*": operator.mul},
    "%": lambda a, b: a % b if b else None,
    **{"abs": abs, "min": min, "max": max, "gcd": math.gcd, "not": operator.not_, "minus": operator.neg},
    "prime": lambda n: n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1)),
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
TALLIES = ("count", "total", "streak")


class Reader:
    """Recursive descent over well-formed English rules, loosest binding first."""

    def __init__(self, text, deck):
        self.words = [*re.findall(r"\w+|\.\.|[=!<>]=|\S", text), "end"]
        self.deck, self.names = deck, {}

    def take(self, *words):
        return self.words.pop(0) if self.words[0] in words else None

    def several(self, read, closer):
        items = [read()]
        while self.take(","):
            items.append(read())
        assert self.take(closer)
        return tuple(items)

    def chain(self, read, *operators):
        tree = read()
        while word := self.take(*operators):
            tree = word, tree, read()
        return tree

    def expression(self):
        if not self.take("if"):
            return self.chain(lambda: self.chain(self.negation, "and"), "or")
        test, _, then = self.expression(), self.take("then"), self.expression()
        return "if", test, then, self.expression() if self.take("else") else ("constant", True)

    def negation(self):
        if self.take("not"):
            return "not", self.negation()
        left = self.sum()
        if word := self.take(*COMPARISONS):
            return word, left, self.sum()
        if word := self.take("follows", "repeats"):
            self.take("[")
            return word, left, self.several(self.literal, "]")
        outside = self.take("not")
        if self.take("in"):
            return ("not", ("in", left, self.values())) if outside else ("in", left, self.values())
        return left

    def sum(self):
        return self.chain(lambda: self.chain(self.atom, "*", "%"), "+", "-")

    def atom(self):
        if self.take("-"):
            return "minus", self.atom()
        if self.take("("):
            return self.several(self.expression, ")")[0]
        if self.take("case"):
            subject, _ = self.expression(), self.take("{")
            return "case", subject, self.several(self.arm, "}")
        if self.take("position"):
            return ("position",)
        if self.words[1] == "(":
            name, _ = self.words.pop(0), self.take("(")
            return name, *self.several(self.expression, ")")
        if self.words[1] == ".":
            whose, _, name = (self.words.pop(0) for _ in range(3))
            self.names = self.deck.attributes[name].names or self.names
            return "attribute", whose, name
        return "constant", self.literal()

    def arm(self):
        label, _ = None if self.take("else") else self.values(), self.take(":")
        return label, self.expression()

    def values(self):
        if self.take("{"):
            return frozenset().union(*self.several(self.values, "}"))
        first = self.literal()
        return frozenset(range(first, self.literal() + 1) if self.take("..") else [first])

    def literal(self):
        if self.take("-"):
            return -self.literal()
        word = self.words.pop(0)
        return int(word) if word.isdigit() else {"true": True, "false": False, **self.names}.get(word, word)


@cache
def read(text, deck):
    reader = Reader(text, deck)
    tree = reader.expression()
    assert reader.words == ["end"]
    return tree


def value(tree, card, trail, it=None):
    def of(part):
        return value(part, card, trail, it)

    match tree:
        case "constant", constant:
            return constant
        case "attribute", whose, name:
            place = {"prev": -1, "prev2": -2, "prev3": -3, "first": 0}.get(whose)
            if place is None:
                return (card if whose == "card" else it)[name]
            return trail[place][name] if len(trail) >= max(-place, 1) else None
        case ("position",):
            return len(trail) + 1
        case ("and" | "or") as word, left, right:
            both, decisive = (of(left), of(right)), word == "or"
            return decisive if decisive in both else None if None in both else not decisive
        case "if", test, then, otherwise:
            return of(("case", test, (({True}, then), (None, otherwise))))
        case "case", subject, arms:
            if (chosen := of(subject)) is None:
                shared = {of(arm) for _, arm in arms}
                return shared.pop() if len(shared) == 1 else None
            return of(next(arm for label, arm in arms if label is None or chosen in label))
        case ("count" | "total" | "streak") as word, body:
            found = [value(body, card, trail, each) for each in reversed(trail)]
            if word == "streak" and False in found:
                found = found[: found.index(False)]
            return None if None in found else sum(found)
        case "follows", (_, _, name), loop:
            steps = zip(loop, loop[1:] + loop[:1], strict=True)
            return (trail[-1][name], card[name]) in steps if trail else None
        case ("in" | "repeats") as word, subject, values:
            if (found := of(subject)) is None:
                return None
            return found in values if word == "in" else found == values[len(trail) % len(values)]
    operands = [of(part) for part in tree[1:]]
    return None if None in operands else OPERATORS[tree[0]](*operands)


def accepts(tree, card, trail):
    return value(tree, card, trail) is not False


def is_condition(tree, deck):
    match tree:
        case "constant", constant:
            return isinstance(constant, bool)
        case "attribute", _, name:
            return deck.attributes[name].kind == "flag"
        case ("if", _, arm, _) | ("case", _, ((_, arm), *_)):
            return is_condition(arm, deck)
    return tree[0] in (*COMPARISONS, "and", "or", "not", "in", "follows", "repeats", "prime")


def elements(tree, deck, test=False, positive=True):
    """Each smallest condition, and whether it is a test."""
    match tree:
        case "not", inner:
            yield from elements(inner, deck, test, not positive)
        case (("and" | "or"), *parts):
            for part in parts:
                yield from elements(part, deck, test, positive)
        case "if", subject, *arms:
            yield from elements(subject, deck, True)
            for arm in arms:
                yield from elements(arm, deck, test, positive)
        case "case", subject, arms:
            yield from elements(subject, deck, True)
            for label, arm in arms:
                if label is not None:
                    yield ("in", subject, label), True
                yield from elements(arm, deck, test, positive)
        case (("==" | "!="), left, right) if is_condition(left, deck):
            yield from elements(left, deck, True)
            yield from elements(right, deck, True)
        case word, *parts if word not in ("constant", *TALLIES):
            if is_condition(tree, deck):
                yield (tree if positive else ("not", tree)), test
            inside = {"attribute": [], "follows": [], "in": parts[:1], "repeats": parts[:1]}.get(word, parts)
            for part in inside:
                yield from elements(part, deck, True)


@cache
def meaning(condition, deck, trails):
    return tuple(value(condition, card, trail) for trail in trails for card in deck.cards)


def about(condition):
    """The attributes that a condition looks at; position is one."""
    if condition[:1] == ("attribute",):
        return {condition[2]}
    own = {"position"} if condition[:1] in (("position",), ("repeats",)) else set()
    return own.union(*(about(part) for part in condition if isinstance(part, tuple)))


def simpler(tree, deck):
    """The tree with `true` or `false` for one part, in the order in which they are tried."""
    word = tree[0]
    if word in ("constant", *TALLIES):
        return
    if is_condition(tree, deck):
        yield from (("constant", True), ("constant", False))
    if word == "case":
        _, subject, arms = tree
        if not is_condition(subject, deck):
            for i in range(len(arms) - 1):
                for *kept, (_, last) in (arms[: i + 1], arms[:i] + arms[i + 1 :]):
                    yield ("case", subject, (*kept, (None, last))) if kept else last
        yield from (("case", other, arms) for other in simpler(subject, deck))
        for i, (label, arm) in enumerate(arms):
            for other in simpler(arm, deck):
                yield "case", subject, (*arms[:i], (label, other), *arms[i + 1 :])
        return
    for i in {"attribute": [], "follows": [], "in": [1], "repeats": [1]}.get(word, range(1, len(tree))):
        yield from ((*tree[:i], other, *tree[i + 1 :]) for other in simpler(tree[i], deck))


def answers(tree, deck, trails):
    return (accepts(tree, card, trail) for trail in trails for card in deck.cards)


@cache
def pruned(guess, deck, trails):
    """The guess without the parts that change none of its answers."""
    own = list(answers(guess, deck, trails))
    for other in simpler(guess, deck):
        if all(map(operator.eq, own, answers(other, deck, trails))):
            return pruned(other, deck, trails)
    return guess


def feedback(secret, guess, deck, trails, generous=False):
    """The feedback card for a wrong guess. `trails` must be enough to tell elements apart."""

    def meanings(condition, test):
        return {meaning(form, deck, trails) for form in (condition, ("not", condition))[: 1 + test]}

    theirs = list(elements(secret, deck))
    matched = []
    for mine in sorted(elements(pruned(guess, deck, trails), deck), key=lambda element: not element[1]):
        same = any(meanings(*mine) & meanings(*other) for other in theirs)
        related = generous and any(about(mine[0]) == about(other[0]) for other in theirs)
        if (same or related) and not any(meanings(*mine) & counted for counted in matched):
            matched.append(meanings(*mine))
    return ("nothing", "one", "two_or_more")[min(len(matched), 2)]
