"""Compiling a syntax tree to bytecode for the stack machine of `machine.py`."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from . import machine as m
from . import nodes as n
from .nodes import per_node

Code = NDArray[np.int64]
_OPERATIONS = {
    **{"==": m.EQUAL, "!=": m.UNEQUAL, "<": m.LESS, "<=": m.AT_MOST, ">": m.GREATER, ">=": m.AT_LEAST},
    **{"+": m.ADD, "-": m.SUBTRACT, "*": m.MULTIPLY, "%": m.MODULO, "min": m.MIN, "max": m.MAX, "gcd": m.GCD},
}
_UNARY = {"-": m.MINUS, "abs": m.ABS, "prime": m.PRIME}


def compiled(node: n.Node) -> Code:
    """[word] the node's bytecode, which leaves its value on the stack."""
    return np.array(bytecode_of(node), np.int64)


@per_node
def bytecode_of(node: n.Node) -> list[int]:
    """The node's bytecode as a list, which is shared and mustn't be changed."""
    return _compile(node, ())


def _words(node: n.Node, ready: Sequence[n.Node]) -> list[int]:
    """Bytecode inside a tally. The values of the `ready` tallies lie under the running one, nearest last."""
    return [m.PEEK, len(ready) - ready.index(node)] if node in ready else _compile(node, ready)


def _compile(node: n.Node, ready: Sequence[n.Node]) -> list[int]:
    if isinstance(node, n.Tally):
        return _tally(node)
    parts = [_words(part, ready) if ready else bytecode_of(part) for part in node.parts]
    match node:
        case n.And() | n.Or():
            return _chain(parts, [m.AND if isinstance(node, n.And) else m.OR] * (len(parts) - 1))
        case n.If():
            return _with_arguments(parts, m.CASE, [2, 1, 1, 1])
        case n.Comparison(_, operator):
            return _chain(parts, [_OPERATIONS[operator]])
        case n.Constant():
            return [m.CONSTANT, node.number]
        case n.Feature():
            return [m.FEATURE, n.CARDS.index(node.card), node.row]
        case n.Position():
            return [m.POSITION, 0]
        case n.Not():
            return [*parts[0], m.NOT]
        case n.Arithmetic(_, operators):
            return _chain(parts, [_OPERATIONS[operator] for operator in operators])
        case n.Call((_,), name):
            return [*parts[0], _UNARY[name]]
        case n.Call(_, name):
            return _chain(parts, [_OPERATIONS[name]] * (len(parts) - 1))
        case n.Member(_, spans, negated):
            return _with_arguments(parts, m.MEMBER, [end.number for span in spans for end in span]) + (
                [m.NOT] if negated else []
            )
        case n.Follows(_, values) | n.Repeats(_, values):
            op = m.FOLLOWS if isinstance(node, n.Follows) else m.REPEATS
            return _with_arguments(parts, op, [value.number for value in values])
        case n.Case(_, labels):
            arms = [
                (low.number, high.number, arm) for arm, spans in enumerate(labels, 1) for low, high in spans
            ]
            return _with_arguments(parts, m.CASE, [len(parts) - 1, *(word for arm in arms for word in arm)])
    raise TypeError(node)


def _chain(parts: list[list[int]], operations: list[int]) -> list[int]:
    words = list(parts[0])
    for part, operation in zip(parts[1:], operations, strict=True):
        words += part
        words.append(operation)
    return words


def _with_arguments(parts: list[list[int]], op: int, arguments: list[int]) -> list[int]:
    return [*chain.from_iterable(parts), op, len(arguments), *arguments]


def _tally(tally: n.Tally) -> list[int]:
    # An inner tally can't see the outer `it`, so it runs once, first: nesting never multiplies the work.
    inner = _outer_tallies(tally.operands[0])
    body = _words(tally.operands[0], inner) if inner else bytecode_of(tally.operands[0])
    before = [word for node in inner for word in bytecode_of(node)]
    end = [m.END_TALLY, len(body), tally.name == "streak", len(inner)]
    return [*before, m.BEGIN_TALLY, len(body), *body, *end]


def _outer_tallies(node: n.Node) -> list[n.Node]:
    """The tallies in `node` that are not inside another."""
    if isinstance(node, n.Tally):
        return [node]
    return [tally for part in node.parts if "trail" in part.reads for tally in _outer_tallies(part)]
