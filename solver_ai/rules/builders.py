"""Making nodes directly, without text. Nothing here checks types: `typecheck` does that, on the text."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from ..cards.deck import Deck, Value
from . import nodes as n
from .nodes import Node

LONGEST_CHAIN = 8  # a longer `and` or `or` is halved, so that trees stay shallow
_LOGIC = {"and": n.And, "or": n.Or, "not": n.Not, "if": n.If}


def number(value: int) -> n.Constant:
    """A whole number, written in digits."""
    return n.Constant(value, value, str(value))


def constant(value: Value, deck: Deck, beside: Node | None = None) -> n.Constant:
    """Any value. Beside an attribute, a number goes by its name there: `ace` reads better than 1."""
    if isinstance(value, bool):
        return n.TRUE if value else n.FALSE
    if isinstance(value, int) and isinstance(beside, n.Feature):
        return n.Constant(value, value, deck.attributes[beside.attribute].word(value))
    return n.Constant(value, deck.number(value), str(value))


def feature(who: str, attribute: str, deck: Deck) -> n.Feature:
    """One attribute of one card."""
    row = list(deck.attributes).index(attribute)
    return n.Feature(who, attribute, row, deck.attributes[attribute].kind == "flag")


def apply(operator: str, *given: Node | int) -> Node:
    """The node with this `head` and these operands, as in `apply("%", rank, 3)`."""
    operands = tuple([number(operand) if isinstance(operand, int) else operand for operand in given])
    if operator in n.OPPOSITE:
        return n.Comparison(operands, operator)
    if operator in ("+", "-", "*", "%"):
        return n.Arithmetic(operands, (operator,))
    if operator in _LOGIC:
        return _LOGIC[operator](operands)
    if operator in n.TALLIES:
        return n.Tally(operands, operator)
    return n.Call(operands, "-" if operator == "negative" else operator)


def equals(subject: Node, value: Value, deck: Deck) -> Node:
    """The condition that a subject has this value. A flag needs no comparison."""
    if isinstance(value, bool):
        return subject if value else n.negated(subject)
    return n.Comparison((subject, constant(value, deck, subject)), "==")


def among(subject: Node, values: Iterable[n.Constant]) -> n.Member:
    """`subject in {a, b}`."""
    return n.Member((subject,), tuple([(value, value) for value in values]))


def in_range(subject: Node, low: int, high: int) -> Node:
    """`subject in low..high`."""
    return n.Member((subject,), ((number(low), number(high)),))


def chained(operator: str, conditions: Sequence[Node]) -> Node:
    """An `and` or an `or` of several, as nodes of two operands: `a and (b and c)`."""
    *rest, last = conditions
    if len(rest) >= LONGEST_CHAIN:
        half = len(rest) // 2
        return apply(operator, chained(operator, conditions[:half]), chained(operator, conditions[half:]))
    return reduce(lambda right, left: apply(operator, left, right), reversed(rest), last)


def inverted(condition: Node) -> Node:
    """`negated`, carried through `and` and `or` by De Morgan's laws."""
    if isinstance(condition, n.And | n.Or):
        dual = n.Or if isinstance(condition, n.And) else n.And
        return dual(tuple(map(inverted, condition.operands)))
    return n.negated(condition)


def moved(node: Node, cards: Mapping[str, str]) -> Node:
    """The same about other cards: `{"card": "prev"}` turns `card.face` into `prev.face`."""
    if isinstance(node, n.Feature):
        return n.Feature(cards.get(node.card, node.card), node.attribute, node.row, node.flag)
    return node.with_parts([moved(part, cards) for part in node.parts])


def normalised(node: Node) -> Node:
    """The same with two operands to an operator at most, numbers in digits, and `not in` for `not … in`."""
    parts = [normalised(part) for part in node.parts]
    match node:
        case n.Constant() if type(node.value) is int:
            return number(node.number)
        case n.And() | n.Or():
            return chained(node.head, parts)
        case n.Arithmetic(_, operators):
            steps = zip(operators, parts[1:], strict=True)
            return reduce(lambda left, step: apply(step[0], left, step[1]), steps, parts[0])
        case n.Call((_, _, *_), name):
            return reduce(lambda left, right: apply(name, left, right), parts)
        case n.Not() if isinstance(parts[0], n.Member) and not parts[0].negated:
            return n.negated(parts[0])
    return node.with_parts(parts)
