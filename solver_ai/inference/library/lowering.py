"""From trees to nodes of a circuit. Parts that conditions share are made once."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.situations import Situations, sample_of
from ...rules import nodes as n
from ...rules.builders import apply, moved, number
from ...rules.nodes import CARDS, Node
from ...support.kernels import Array
from . import circuit as c

LARGEST = 2**22  # in the sample, so that lanes hold every value exactly
MOST_TABLE_CELLS = 4_000_000
OPS = {"+": c.ADD, "-": c.SUBTRACT, "*": c.MULTIPLY, "%": c.MODULO, "min": c.MIN, "max": c.MAX, "gcd": c.GCD}
NEVER, ALWAYS = 0, 1  # wires


class OutOfCircuit(Exception):
    """A tree needs something that circuits lack."""


class Lowering:
    """A circuit as it grows."""

    def __init__(self, deck: Deck) -> None:
        self.deck, count = deck, len(deck.cards)
        self.nodes: list[tuple[int, ...]] = [(c.AND, 0, 0, 0, 0, 0)]
        self._wires: dict[object, int] = {}  # of trees and of nodes
        self._tables, self._cells, self._rows = [np.zeros(1, np.int32)], 1, 1
        others, cards = np.divmod(np.arange(count * count), count)
        self._pairs = Situations(
            deck, others.astype(np.uint8)[:, None], np.ones(count * count, np.int64), cards
        )

    def circuit(self) -> c.Circuit:
        """What has been made."""
        return c.Circuit(
            np.array(self.nodes, c.NODE),
            np.concatenate([*self._tables, np.zeros(c.SITUATIONS, np.int32)]),
            len(self.deck.cards),
        )

    def condition(self, tree: Node) -> int:
        """A condition's wire."""
        if (wire := self._wires.get(("condition", tree))) is None:
            wire = self._wires["condition", tree] = self._condition(tree)
        return wire

    def _condition(self, tree: Node) -> int:
        match tree:
            case n.Constant():
                return ALWAYS if tree.value else NEVER
            case n.Not() | n.Member(negated=True) | n.Comparison(_, "!=" | ">" | ">="):
                return self.condition(n.negated(tree)) ^ 1
            case n.And((left, right)):
                return self._and(self.condition(left), self.condition(right))
            case n.Or((left, right)):
                return self._or(self.condition(left), self.condition(right))
            case n.Comparison((left, right), sign):
                return self._compared(left, sign, right)
            case n.Member((subject,), spans):
                wires = [self._between(subject, low.number, high.number) for low, high in spans]
                return reduce(self._or, wires)
            case n.Follows((subject, before), loop):
                steps = zip(loop, [*loop[1:], loop[0]], strict=True)
                return self._any_step(before, subject, steps)
            case n.Repeats((subject,), pattern):
                turns = [number((turn + 1) % len(pattern)) for turn in range(len(pattern))]
                steps = zip(turns, pattern, strict=True)
                return self._any_step(apply("%", n.Position(), len(pattern)), subject, steps)
            case n.Feature() | n.Call():
                return self._at_most(tree, 0) ^ 1
        raise OutOfCircuit

    def _compared(self, left: Node, sign: str, right: Node) -> int:
        """The wire of `==`, `<=` or `<`."""
        if left.is_condition:
            one, other = self.condition(left), self.condition(right)
            return self._or(self._and(one, other), self._and(one ^ 1, other ^ 1))
        term, limit = (left, right.number) if isinstance(right, n.Constant) else (apply("-", left, right), 0)
        if sign == "==":
            return self._between(term, limit, limit)
        return self._at_most(term, limit - (sign == "<"))

    def _any_step(self, one: Node, other: Node, steps: Iterable[tuple[Node, Node]]) -> int:
        """The wire of the condition that two subjects have one of these pairs of values."""
        wires = [self._and(self._compared(one, "==", a), self._compared(other, "==", b)) for a, b in steps]
        return reduce(self._or, wires)

    def number(self, tree: Node) -> int:
        """A number's wire."""
        if (wire := self._wires.get(("number", tree))) is None:
            if (np.abs(sample_of(self.deck).values(tree)) > LARGEST).any():
                raise OutOfCircuit
            wire = self._wires["number", tree] = self._new_number(tree)
        return wire

    def _new_number(self, tree: Node) -> int:
        match tree:
            case n.Constant(int()):
                return self._node(c.CONSTANT, number=tree.number)
            case n.Position():
                return self._node(c.POSITION)
            case n.Arithmetic((left, right)) | n.Call((left, right)):
                return self._node(OPS[tree.head], self.number(left), self.number(right))
            case n.Call((inner,), "abs" | "prime" as name):
                return self._node(c.ABS if name == "abs" else c.PRIME, self.number(inner))
            case n.Tally((body,), name):
                return self._tally(c.STREAK if name == "streak" else c.TOTAL, body)
        cards = tree.reads
        if len(cards) != 1 or not cards.issubset(CARDS):
            raise OutOfCircuit
        table = self._table(moved(tree, dict.fromkeys(cards, "card")), len(self.deck.cards))
        return self._node(c.LOOK_UP, number=table, whose=CARDS.index(min(cards)))

    def _tally(self, op: int, body: Node) -> int:
        others = body.reads - {"it"}
        if len(others) > 1 or not others <= {"card", "prev", "first"}:
            raise OutOfCircuit
        cells = len(self.deck.cards) ** (1 + len(others))
        table = self._table(
            moved(body, {"it": "prev" if others else "card"} | dict.fromkeys(others, "card")), cells
        )
        return self._node(op, number=table, whose=CARDS.index(min(others)) if others else c.NOBODY)

    def _table(self, tree: Node, cells: int) -> int:
        """Where a tree's [prev, card] values start; if it doesn't read `prev`, one row will do."""
        if ("table", tree) not in self._wires:
            if self._cells + cells > MOST_TABLE_CELLS:
                raise OutOfCircuit
            values: Array = self._pairs.values(tree)[:cells]
            if np.isnan(values).any():
                raise OutOfCircuit
            self._wires["table", tree], self._cells = self._cells, self._cells + cells
            self._tables.append(values.astype(np.int32))
        return self._wires["table", tree]

    def _at_most(self, number: Node, limit: int) -> int:
        return self._node(c.AT_MOST, self.number(number), number=limit)

    def _between(self, number: Node, low: int, high: int) -> int:
        return self._and(self._at_most(number, low - 1) ^ 1, self._at_most(number, high))

    def _and(self, one: int, other: int) -> int:
        return self._node(c.AND, one, other)

    def _or(self, one: int, other: int) -> int:
        return self._node(c.AND, one ^ 1, other ^ 1) ^ 1

    def _node(self, op: int, left: int = 0, right: int = 0, number: int = 0, whose: int = c.NOBODY) -> int:
        node = op, whose, left, right, number
        if (wire := self._wires.get(node)) is None:
            wire = self._wires[node] = 2 * len(self.nodes)
            self.nodes.append((*node, self._rows if op > c.AT_MOST else self.nodes[left >> 1][-1]))
            self._rows += op > c.AT_MOST
        return wire


def in_runs(circuit: c.Circuit, stops: Array) -> tuple[c.Circuit, Array]:
    """The circuit with like operations side by side, and each [wire]'s new number.

    A processor then foresees its branches. No node is moved past one of `stops`.
    """
    nodes, heights = circuit.nodes, [0]
    for left, right in nodes[["left", "right"]][1:].tolist():
        heights.append(1 + max(heights[left >> 1], heights[right >> 1]))
    stretches = np.searchsorted(stops, np.arange(len(nodes)), "right")
    order = np.lexsort((nodes["op"], np.array(heights), stretches))
    wires, nodes = (2 * np.argsort(order)[:, None] + [0, 1]).ravel(), nodes[order]
    nodes["left"], nodes["right"] = wires[nodes["left"]], wires[nodes["right"]]
    return circuit._replace(nodes=nodes), wires
