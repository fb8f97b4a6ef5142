"""Interval arithmetic: the least and greatest value that a number in a rule can take."""

from collections.abc import Iterator

from ..cards.deck import Deck
from ..cards.deck_files import MAX_CARDS
from .nodes import Arithmetic, Call, Case, Constant, Feature, If, Node, Position, Tally, per_node

Bounds = tuple[int, int]
LARGEST = 2**63 - 1


@per_node
def bounds(number: Node, deck: Deck) -> Bounds:
    """The interval of a number on any trail. Raises `OverflowError` if any step could pass 64 bits."""
    for low, high in _steps(number, deck):
        if max(-low, high) > LARGEST:
            raise OverflowError
    return low, high


def may_overflow(rule: Node, deck: Deck) -> bool:
    """Whether a rule that was put together unchecked has arithmetic that parsing would refuse."""
    try:
        for part in rule.walk():
            if isinstance(part, Arithmetic):
                bounds(part, deck)
    except OverflowError:
        return True
    return False


def _steps(number: Node, deck: Deck) -> Iterator[Bounds]:
    """The interval of each intermediate result, and last that of the number itself."""
    match number:
        case Constant():
            yield number.number, number.number
        case Feature():
            yield int(deck.table[number.row].min()), int(deck.table[number.row].max())
        case Position():
            yield 1, MAX_CARDS + 1
        case Tally((body,), name):
            low, high = bounds(body, deck) if name == "total" else (0, 1)
            yield min(0, low) * MAX_CARDS, max(0, high) * MAX_CARDS
        case Arithmetic(operands, operators):
            result = bounds(operands[0], deck)
            for operator, operand in zip(operators, operands[1:], strict=True):
                yield (result := _apply(operator, result, bounds(operand, deck)))
        case Call(operands, name) if name != "prime":
            yield _call(name, [bounds(operand, deck) for operand in operands])
        case If(operands) | Case(operands):
            lows, highs = zip(*[bounds(arm, deck) for arm in operands[1:]], strict=True)
            yield min(lows), max(highs)
        case _:
            yield 0, 1


def _apply(operator: str, left: Bounds, right: Bounds) -> Bounds:
    if operator == "+":
        return left[0] + right[0], left[1] + right[1]
    if operator == "-":
        return left[0] - right[1], left[1] - right[0]
    if operator == "%":
        return min(0, right[0] + 1), max(0, right[1] - 1)
    products = [a * b for a in left for b in right]
    return min(products), max(products)


def _call(name: str, operands: list[Bounds]) -> Bounds:
    lows, highs = zip(*operands, strict=True)
    if name == "-":
        return -highs[0], -lows[0]
    if name in ("min", "max"):
        pick = min if name == "min" else max
        return pick(lows), pick(highs)
    return max(0, lows[0], -highs[0]) if name == "abs" else 0, max(map(abs, lows + highs))
