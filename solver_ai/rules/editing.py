"""Building and editing syntax trees directly, which is far quicker than parsing.

The constructors, from `number` to `normalised`, check no types. The edits behind `Rule`'s methods, from
`sub_conditions` on, return what their canonical text would parse to, and parse it where that is in doubt.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count
from operator import is_

from ..cards.deck import Deck, Value
from ..support.errors import InputError
from . import nodes as n
from .nodes import Node
from .syntax import MAX_NESTING
from .typecheck import check_length, checked

LONGEST_CHAIN = 8  # a longer `and` or `or` is halved, so that trees stay shallow
_LOGIC = {"and": n.And, "or": n.Or, "not": n.Not, "if": n.If}


def number(value: int) -> n.Constant:
    """The constant for a whole number, written in digits."""
    return n.Constant(value, value, str(value))


def constant(value: Value, deck: Deck, beside: Node | None = None) -> n.Constant:
    """The constant for any value. Beside an attribute, a number goes by its name there: `ace`, not 1."""
    if isinstance(value, bool):
        return n.TRUE if value else n.FALSE
    if isinstance(value, int) and isinstance(beside, n.Feature):
        return n.Constant(value, value, deck.attributes[beside.attribute].word(value))
    return n.Constant(value, deck.number(value), str(value))


def feature(who: str, attribute: str, deck: Deck) -> n.Feature:
    """The node for one attribute of one card."""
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
    """The negation of a condition, carried through `and` and `or` by De Morgan's laws."""
    if isinstance(condition, n.And | n.Or):
        dual = n.Or if isinstance(condition, n.And) else n.And
        return dual(tuple(map(inverted, condition.operands)))
    return n.negated(condition)


def moved(node: Node, cards: Mapping[str, str]) -> Node:
    """A node with its cards renamed: `{"card": "prev"}` turns `card.face` into `prev.face`."""
    if isinstance(node, n.Feature):
        return n.Feature(cards.get(node.card, node.card), node.attribute, node.row, node.flag)
    return node.with_parts([moved(part, cards) for part in node.parts])


def normalised(node: Node) -> Node:
    """A normal form: at most two operands to an operator, numbers in digits, `not in` for `not … in`."""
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


def kind_of(condition: n.Node) -> str:
    """The name of a condition's outermost form."""
    kinds = {n.Comparison: "comparison", n.Member: "in", n.Feature: "attribute"}
    return kinds.get(type(condition), condition.head)


def sub_conditions(node: n.Node, deck: Deck) -> Iterator[n.Node]:
    """The largest conditions inside `node` that are rules by themselves, from left to right."""
    for operand in _written_operands(node):
        if operand.is_condition and "it" not in operand.reads:
            yield checked(operand.text, deck) if _depends_on_context(operand) else operand
        else:
            yield from sub_conditions(operand, deck)


def joined(form: type[n.And | n.Or], one: n.Node, other: n.Node, deck: Deck) -> n.Node:
    """Two rules under one `and` or `or`."""
    return _within_limits(form(tuple(flattened(form, (one, other)))), deck)


def branched(test: n.Node, then: n.Node, otherwise: n.Node, deck: Deck) -> n.Node:
    """`if test then … else …`."""
    return _within_limits(n.If((test, then, otherwise)), deck)


def opposite(rule: n.Node, deck: Deck) -> n.Node:
    """`not rule`, or a shorter way to say it."""
    return _within_limits(n.negated(rule), deck)


def replaced(rule: n.Node, old: n.Node, new: n.Node, deck: Deck, occurrence: int | None) -> n.Node:
    """`rule` with `new` for each part that reads as `old`, or for one of them, counted from 0."""
    if old.is_condition != new.is_condition:
        code = "rules.value_for_condition" if old.is_condition else "rules.condition_for_value"
        raise InputError.of(code, old=old.text, new=new.text)
    seen = count()

    def choose(found: n.Node) -> n.Node:
        return new if occurrence in (next(seen), None) else found

    result = _rebuilt(rule, old.text, choose)
    if not (total := next(seen)):
        raise InputError.of("rules.no_such_part", part=old.text, rule=rule.text)
    if occurrence is not None and occurrence not in range(total):
        raise InputError.of("rules.no_such_occurrence", part=old.text, count=total, occurrence=occurrence)
    # Any condition fits where another stood. A value must agree with its neighbours, and may overflow.
    if new.is_condition and "it" not in new.reads and not _depends_on_context(result):
        return _within_limits(result, deck)
    return checked(result.text, deck)


def _rebuilt(node: n.Node, text: str, choose: Callable[[n.Node], n.Node]) -> n.Node:
    if node.text == text:
        return choose(node)
    operands = _written_operands(node)
    rebuilt = [_rebuilt(operand, text, choose) for operand in operands]
    if all(map(is_, rebuilt, operands)):  # the same nodes, so keep what is known about them
        return node
    return node.with_parts(rebuilt)


def _written_operands(node: n.Node) -> Sequence[n.Node]:
    """A node's operands as its text shows them, so that equal rules have equal parts."""
    if isinstance(node, n.And | n.Or):
        return flattened(type(node), node.operands)
    if isinstance(node, n.Follows):  # its attribute isn't a condition there, even if it is true or false
        return () if node.operands[0].is_condition else node.operands[:1]
    return node.parts


def flattened(form: type[n.Node], operands: Sequence[n.Node]) -> list[n.Node]:
    """The operands, with those that are themselves of this `form` replaced by their own."""
    flat = []
    for operand in operands:
        flat += flattened(form, operand.parts) if type(operand) is form else [operand]
    return flat


def _depends_on_context(rule: n.Node) -> bool:
    """Whether a condition's text might parse otherwise inside another rule.

    In `prime`, `ace` takes its value from the attributes beside it. A `case` on a condition may lack an arm.
    """
    return "prime(" in rule.text or "case " in rule.text


def _within_limits(rule: n.Node, deck: Deck) -> n.Node:
    check_length(rule)
    # A level of nodes is at most two levels of nesting: its own, and its brackets.
    return rule if 2 * rule.height <= MAX_NESTING else checked(rule.text, deck)
