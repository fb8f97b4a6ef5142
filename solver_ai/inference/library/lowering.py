"""From trees to nodes of a circuit. Parts that conditions share are made once."""

from functools import reduce

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.situations import Situations, sample_of
from ...hypotheses.trees import (
    FALSE,
    POSITION,
    TALLIES,
    TRUE,
    Tree,
    features,
    head,
    heads,
    is_condition,
    moved,
)
from ...rules.nodes import CARDS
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

    def condition(self, tree: Tree) -> int:
        """A condition's wire."""
        if (wire := self._wires.get(("condition", tree))) is None:
            wire = self._wires["condition", tree] = self._condition(tree)
        return wire

    def _condition(self, tree: Tree) -> int:
        match tree:
            case str():
                return ALWAYS if tree == TRUE else NEVER
            case ("not", inner):
                return self.condition(inner) ^ 1
            case ("and", left, right):
                return self._and(self.condition(left), self.condition(right))
            case ("or", left, right):
                return self._or(self.condition(left), self.condition(right))
            case ("!=" | ">" | ">=" as sign, left, right):
                return self.condition(({"!=": "==", ">": "<=", ">=": "<"}[sign], left, right)) ^ 1
            case ("==", left, right) if is_condition(left, self.deck):
                one, other = self.condition(left), self.condition(right)
                return self._or(self._and(one, other), self._and(one ^ 1, other ^ 1))
            case ("==" | "<=" | "<" as sign, left, right):
                number, limit = (("-", left, right), 0) if head(right) else (left, self._constant(right))
                if sign == "==":
                    return self._between(number, limit, limit)
                return self._at_most(number, limit - (sign == "<"))
            case ("in", subject, (_, *items)):
                spans = (item[1:] if head(item) else [self._constant(item)] * 2 for item in items)
                return reduce(self._or, [self._between(subject, *span) for span in spans])
            case ("follows", subject, (_, *loop)):
                before, steps = moved(subject, {"card": "prev"}), zip(loop, [*loop[1:], loop[0]], strict=True)
                return reduce(
                    self._or,
                    [self.condition(("and", ("==", before, a), ("==", subject, b))) for a, b in steps],
                )
            case ("repeats", subject, (_, *pattern)):
                turns = (
                    ("==", ("%", POSITION, len(pattern)), (turn + 1) % len(pattern))
                    for turn in range(len(pattern))
                )
                steps = zip(turns, pattern, strict=True)
                return reduce(
                    self._or, [self.condition(("and", turn, ("==", subject, value))) for turn, value in steps]
                )
            case (".", *_) | ("prime", _):
                return self._at_most(tree, 0) ^ 1
        raise OutOfCircuit

    def number(self, tree: Tree) -> int:
        """A number's wire."""
        if (wire := self._wires.get(("number", tree))) is None:
            if (np.abs(sample_of(self.deck).values(tree)) > LARGEST).any():
                raise OutOfCircuit
            wire = self._wires["number", tree] = self._new_number(tree)
        return wire

    def _new_number(self, tree: Tree) -> int:
        match tree:
            case int():
                return self._node(c.CONSTANT, number=tree)
            case ("position",):
                return self._node(c.POSITION)
            case (sign, left, right) if sign in OPS:
                return self._node(OPS[sign], self.number(left), self.number(right))
            case ("abs", inner):
                return self._node(c.ABS, self.number(inner))
            case ("prime", inner):
                return self._node(c.PRIME, self.number(inner))
            case (name, body) if name in TALLIES:
                return self._tally(c.STREAK if name == "streak" else c.TOTAL, body)
        cards = {who for who, _ in features(tree)}
        if len(cards) != 1 or _reads_trail(tree):
            raise OutOfCircuit
        table = self._table(moved(tree, dict.fromkeys(cards, "card")), len(self.deck.cards))
        return self._node(c.LOOK_UP, number=table, whose=CARDS.index(min(cards)))

    def _tally(self, op: int, body: Tree) -> int:
        others = {who for who, _ in features(body)} - {"it"}
        if len(others) > 1 or not others <= {"card", "prev", "first"} or _reads_trail(body):
            raise OutOfCircuit
        cells = len(self.deck.cards) ** (1 + len(others))
        table = self._table(
            moved(body, {"it": "prev" if others else "card"} | dict.fromkeys(others, "card")), cells
        )
        return self._node(op, number=table, whose=CARDS.index(min(others)) if others else c.NOBODY)

    def _table(self, tree: Tree, cells: int) -> int:
        """Where a tree's [prev, card] values start; if it doesn't read `prev`, one row will do."""
        if ("table", tree) not in self._wires:
            if self._cells + cells > MOST_TABLE_CELLS:
                raise OutOfCircuit
            values: Array = self._pairs.values(tree)[:cells]
            self._pairs.values.cache_clear()
            if np.isnan(values).any():
                raise OutOfCircuit
            self._wires["table", tree], self._cells = self._cells, self._cells + cells
            self._tables.append(values.astype(np.int32))
        return self._wires["table", tree]

    def _constant(self, tree: Tree) -> int:
        return int(tree == TRUE) if tree in (TRUE, FALSE) else self.deck.number(tree)

    def _at_most(self, number: Tree, limit: int) -> int:
        return self._node(c.AT_MOST, self.number(number), number=limit)

    def _between(self, number: Tree, low: int, high: int) -> int:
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


def _reads_trail(tree: Tree) -> bool:
    return not heads(tree).isdisjoint(["position", "repeats", "follows", *TALLIES])
