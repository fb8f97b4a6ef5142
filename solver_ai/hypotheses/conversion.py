"""Between trees and the rule language."""

from functools import reduce

from ..cards.deck import Deck
from ..rules import nodes as n
from .trees import COMPARISONS, FALSE, POSITION, TALLIES, TRUE, Tree, feature, head, joined, listed

_ARITHMETIC = ("+", "-", "*", "%")
_INFIX = {"and", "or", *_ARITHMETIC, *COMPARISONS}


def tree_of(node: n.Node) -> Tree:
    """A parsed rule, or any part of one."""
    inner = [tree_of(part) for part in node.parts]
    match node:
        case n.Constant():
            return node.number if type(node.value) is int else node.word
        case n.Feature():
            return feature(node.card, node.attribute)
        case n.Position():
            return POSITION
        case n.Arithmetic(_, operators):
            steps = zip(operators, inner[1:], strict=True)
            return reduce(lambda left, step: (step[0], left, step[1]), steps, inner[0])
        case n.Call((_,), name) | n.Tally(_, name):
            return "negative" if name == "-" else name, inner[0]
        case n.Call(_, name):
            return reduce(lambda left, right: (name, left, right), inner)
        case n.Comparison(_, operator):
            return operator, *inner
        case n.Member(_, spans, outside):
            member = "in", inner[0], _spans(spans)
            return ("not", member) if outside else member
        case n.Follows(_, values) | n.Repeats(_, values):
            return type(node).__name__.lower(), inner[0], listed(map(tree_of, values))
        case n.Case(_, labels):
            arms = zip([*map(_spans, labels), "else"], inner[1:], strict=False)
            return "case", inner[0], listed(("arm", label, body) for label, body in arms)
        case n.And() | n.Or():
            return joined(type(node).__name__.lower(), inner)
    return type(node).__name__.lower(), *inner


def _spans(spans: tuple[n.Span, ...]) -> Tree:
    return listed(tree_of(low) if low is high else ("..", low.number, high.number) for low, high in spans)


def text_of(tree: Tree, deck: Deck) -> str:
    """Text that parses to it, with brackets to spare."""

    def text(part: Tree, beside: Tree = None) -> str:
        match part:
            case int() if head(beside) == ".":  # `ace` reads better than 1
                return deck.attributes[beside[2]].word(part)
            case int() | str():
                return str(part)
            case (".", who, attribute):
                return f"{who}.{attribute}"
            case ("==" | "!=" as operator, left, right):
                return f"({text(left)} {operator} {text(right, left)})"
            case (operator, left, right) if operator in _INFIX:
                return f"({text(left)} {operator} {text(right)})"
            case ("list", *items):
                return ", ".join([text(item, beside) for item in items])
            case ("..", low, high):
                return f"{low}..{high}"
            case ("in", subject, items):
                return f"({text(subject)} in {{{text(items, subject)}}})"
            case ("not", ("in", subject, items)):
                return f"({text(subject)} not in {{{text(items, subject)}}})"
            case ("follows" | "repeats" as word, subject, items):
                return f"({text(subject)} {word} [{text(items, subject)}])"
            case ("not" | "negative" as word, inner):
                return f"({'not ' if word == 'not' else '-'}{text(inner)})"
            case ("if", test, then, otherwise):
                return f"(if {text(test)} then {text(then)} else {text(otherwise)})"
            case ("case", subject, arms):
                return f"(case {text(subject)} {{{text(arms)}}})"
            case ("arm", label, body):
                return f"{label if label == 'else' else '{' + text(label) + '}'}: {text(body)}"
        return part[0] + (f"({', '.join(map(text, part[1:]))})" if part[1:] else "")

    return text(tree)


def node_of(tree: Tree, deck: Deck, beside: Tree = None) -> n.Node:
    """What its text would parse to, but unchecked, and many times sooner."""

    def each(trees: list[Tree]) -> tuple[n.Node, ...]:
        return tuple([node_of(part, deck) for part in trees])

    match tree:
        case int() | str():
            return _constant(tree, deck, beside)
        case (".", who, name):
            return n.Feature(
                who, name, list(deck.attributes).index(name), deck.attributes[name].kind == "flag"
            )
        case ("position",):
            return n.Position()
        case (sign, left, right) if sign in COMPARISONS:
            return n.Comparison(
                (node_of(left, deck), node_of(right, deck, left if sign in ("==", "!=") else None)), sign
            )
        case (sign, *operands) if sign in _ARITHMETIC:
            return n.Arithmetic(each(operands), (sign,))
        case ("in", subject, items):
            return n.Member(each([subject]), _spans_of(items, deck, subject))
        case ("not", inner):
            return n.negated(node_of(inner, deck)) if head(inner) == "in" else n.Not(each([inner]))
        case ("and" | "or" | "if" as word, *operands):
            return {"and": n.And, "or": n.Or, "if": n.If}[word](each(operands))
        case ("follows" | "repeats" as word, subject, (_, *items)):
            values = tuple([_constant(item, deck, subject) for item in items])
            if word == "repeats":
                return n.Repeats(each([subject]), values)
            return n.Follows(each([subject, feature("prev", subject[2])]), values)
        case ("case", subject, (_, *arms)):
            labels = tuple([_spans_of(label, deck, None) for _, label, _ in arms if label != "else"])
            return n.Case(each([subject, *(body for *_, body in arms)]), labels)
    name, *operands = tree
    return (n.Tally if name in TALLIES else n.Call)(each(operands), "-" if name == "negative" else name)


def _constant(value: int | str, deck: Deck, beside: Tree) -> n.Constant:
    if value in (TRUE, FALSE):
        return n.TRUE if value == TRUE else n.FALSE
    named = isinstance(value, int) and head(beside) == "."
    return n.Constant(
        value, deck.number(value), deck.attributes[beside[2]].word(value) if named else str(value)
    )


def _spans_of(items: Tree, deck: Deck, beside: Tree) -> tuple[n.Span, ...]:
    def span(item: Tree) -> n.Span:
        if head(item):
            return _constant(item[1], deck, None), _constant(item[2], deck, None)
        value = _constant(item, deck, beside)
        return value, value

    return tuple(map(span, items[1:]))
