"""A library's conditions as one Boolean and arithmetic circuit, evaluated bit-parallel on 64 situations.

A node is a number, with a value for each situation, or a condition, with a bit for each in which it is surely
true and one for each in which it is surely false. A *wire* is twice a node, plus 1 for its negation.
`Lowering` builds the circuit from syntax trees, and `work_out` and `surely` evaluate it.
"""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..prior.situations import Situations, sample_of
from ..rules import nodes as n
from ..rules.editing import apply, moved, number
from ..rules.machine import CARD, FIRST, is_prime
from ..rules.nodes import CARDS, Node
from ..support import simd
from ..support.jit import Array, inline
from ..support.simd import LANES, filled, load, store

AND, AT_MOST, CONSTANT, ADD, SUBTRACT, MULTIPLY, MODULO, ABS, MIN, MAX = range(10)
LOOK_UP, POSITION, TOTAL, STREAK, GCD, PRIME = range(10, 16)
SITUATIONS, NOBODY = 64, -1
NODE = np.dtype(
    [
        ("op", np.int8),
        ("whose", np.int8),  # the card whose row of a table is read, as in the machine, or NOBODY
        ("left", np.uint32),  # wires; 0 where there is none
        ("right", np.uint32),
        ("number", np.int32),  # a constant, a limit, or where a table starts
        ("row", np.uint32),  # of `Bench.values`: its own, or for AT_MOST its operand's
    ],
    align=True,
)
SETTING = np.dtype(
    [
        ("situations", np.int64),
        ("clock", np.int64),
        ("alike", np.bool_),  # they are the cards of one `word` of the deck, each after `length` cards
        ("length", np.int64),
        ("word", np.int64),
    ],
    align=True,
)
_SMALL_PRIMES = np.array([n > 1 and all(n % k for k in range(2, math.isqrt(n) + 1)) for n in range(400)])


class Circuit(NamedTuple):
    """Nodes in topological order: each comes after those that it reads. Node 0 is `false`."""

    nodes: Array  # [node] NODE
    tables: Array  # int32: [card] for a look-up; [it] or [it, whose card] for a tally
    cards: int  # in the deck


class CircuitState(NamedTuple):
    """A circuit's inputs and values: up to 64 situations that share one main trail."""

    setting: Array  # [1] SETTING
    trail: Array  # [place]
    cards: Array  # [situation] about to be played
    lengths: Array  # [situation] of the trail before it
    values: Array  # [row, situation] int32
    sure: Array  # [wire] the situations in which it is surely true; for a number, those where it is unknown
    stamps: Array  # [node] the clock at which it was last worked out
    pending: Array  # [depth] the stack of nodes that `surely` has yet to evaluate


def new_circuit_state(circuit: Circuit, longest_trail: int) -> CircuitState:
    """Allocate the arrays for a circuit's inputs and values."""
    sure = np.empty(2 * len(circuit.nodes), np.int64)
    sure[:2] = 0, -1
    return CircuitState(
        np.zeros(1, SETTING),
        np.zeros(longest_trail + SITUATIONS, np.uint8),
        np.zeros(SITUATIONS, np.int64),
        np.zeros(SITUATIONS, np.int64),
        np.empty((circuit.nodes["row"].max() + 1, SITUATIONS), np.int32),
        sure,
        np.zeros(len(circuit.nodes), np.int64),
        np.zeros(256, np.int64),
    )


@inline
def evaluate_nodes(circuit: Circuit, scratch: CircuitState, start: int, stop: int) -> None:
    """Evaluate the nodes from `start` to `stop`, whose operands are known."""
    place, situations = start, scratch.setting[0]["situations"]
    while place < stop:
        # Most nodes are of two kinds, which come in long runs. Loops of their own keep them in registers.
        while place < stop and circuit.nodes[place]["op"] == AND:
            _and(circuit.nodes[place], scratch.sure, place)
            place += 1
        while place < stop and circuit.nodes[place]["op"] == AT_MOST:
            _at_most(circuit.nodes[place], scratch, place, situations)
            place += 1
        while place < stop and circuit.nodes[place]["op"] > AT_MOST:
            _number(circuit, scratch, place, situations)
            place += 1


@inline
def _and(node: Array, sure: Array, place: int) -> None:
    left, right = node["left"], node["right"]
    sure[2 * place], sure[2 * place + 1] = sure[left] & sure[right], sure[left ^ 1] | sure[right ^ 1]


@inline
def _at_most(node: Array, scratch: CircuitState, place: int, situations: int) -> None:
    start, limit, known = SITUATIONS * node["row"], filled(int(node["number"])), ~scratch.sure[node["left"]]
    holds = simd.at_most(load(scratch.values, start), limit)
    if situations > LANES:
        holds |= simd.at_most(load(scratch.values, start + LANES), limit) << LANES
    scratch.sure[2 * place], scratch.sure[2 * place + 1] = holds & known, ~holds & known


@inline
def _number(circuit: Circuit, scratch: CircuitState, place: int, situations: int) -> None:
    node, sure = circuit.nodes[place], scratch.sure
    left, right = node["left"], node["right"]
    if node["op"] <= MAX:
        sure[2 * place] = sure[left] | sure[right] | _arithmetic(circuit, scratch.values, node, situations)
    elif node["op"] >= GCD:
        _divisors(circuit, scratch.values, node, situations)
        sure[2 * place] = sure[left] | sure[right]
    else:
        sure[2 * place] = _read(circuit, scratch, node)


@inline
def _arithmetic(circuit: Circuit, values: Array, node: Array, situations: int) -> int:
    """Evaluate an arithmetic node with SIMD. Returns the situations in which it divides by zero."""
    op, undefined = node["op"], 0
    for lane in range(0, situations, LANES):
        one = load(values, SITUATIONS * circuit.nodes[node["left"] >> 1]["row"] + lane)
        other = load(values, SITUATIONS * circuit.nodes[node["right"] >> 1]["row"] + lane)
        if op == ADD:
            result = simd.plus(one, other)
        elif op == SUBTRACT:
            result = simd.minus(one, other)
        elif op == MODULO:
            result = simd.remainder(one, other)
            undefined |= simd.equal(other, filled(0)) << lane
        elif op == MULTIPLY:
            result = simd.times(one, other)
        elif op == ABS:
            result = simd.greatest(one, simd.minus(filled(0), one))
        elif op == CONSTANT:
            result = filled(int(node["number"]))
        else:
            result = simd.least(one, other) if op == MIN else simd.greatest(one, other)
        store(values, SITUATIONS * node["row"] + lane, result)
    return undefined


@inline
def _divisors(circuit: Circuit, values: Array, node: Array, situations: int) -> None:
    left, right = circuit.nodes[node["left"] >> 1]["row"], circuit.nodes[node["right"] >> 1]["row"]
    for i in range(situations):
        number = int(values[left, i])
        if node["op"] == GCD:
            values[node["row"], i] = math.gcd(number, int(values[right, i]))
        else:
            small = number < len(_SMALL_PRIMES)
            values[node["row"], i] = _SMALL_PRIMES[max(number, 0)] if small else is_prime(number)


@inline
def _read(circuit: Circuit, scratch: CircuitState, node: Array) -> int:
    """Evaluate a node that reads cards. Returns the situations in which its card isn't there."""
    setting, whose, missing = scratch.setting[0], node["whose"], 0
    if setting["alike"] and whose == CARD:
        _read_each_card(circuit, scratch, node)
        return 0
    value = 0
    for i in range(1 if setting["alike"] else setting["situations"]):
        length = setting["length"] if setting["alike"] else scratch.lengths[i]
        place, value = 0 if whose == FIRST else length - whose, length + 1
        card = (
            scratch.cards[i] if whose == CARD else 0 if whose == NOBODY else int(scratch.trail[max(place, 0)])
        )
        if node["op"] == LOOK_UP:
            value = circuit.tables[node["number"] + card]
            missing |= int(whose != CARD and not 0 <= place < length) << i
        elif node["op"] != POSITION:
            value, stride = 0, 1 if whose == NOBODY else circuit.cards
            for earlier in range(length):
                adds = circuit.tables[node["number"] + stride * scratch.trail[earlier] + card]
                value = (value + adds) * (adds if node["op"] == STREAK else 1)
        scratch.values[node["row"], i] = value
    if not setting["alike"]:
        return missing
    for lane in range(0, SITUATIONS, LANES):
        store(scratch.values, SITUATIONS * node["row"] + lane, filled(value))
    return -missing


@inline
def _read_each_card(circuit: Circuit, scratch: CircuitState, node: Array) -> None:
    setting = scratch.setting[0]
    for lane in range(0, setting["situations"], LANES):
        start = node["number"] + SITUATIONS * setting["word"] + lane
        values = load(circuit.tables, start) if node["op"] == LOOK_UP else filled(0)
        for earlier in range(0 if node["op"] == LOOK_UP else setting["length"]):
            adds = load(circuit.tables, start + circuit.cards * scratch.trail[earlier])
            values = simd.plus(values, adds)
            if node["op"] == STREAK:
                values = simd.times(values, adds)
        store(scratch.values, SITUATIONS * node["row"] + lane, values)


@inline
def surely(circuit: Circuit, scratch: CircuitState, wire: int) -> int:
    """The situations in which a wire is surely true. It evaluates only the stale nodes that it needs."""
    clock, stamps, pending, top = scratch.setting[0]["clock"], scratch.stamps, scratch.pending, 0
    stamps[0], pending[0] = clock, wire >> 1
    while top >= 0 and stamps[wire >> 1] != clock:
        place = pending[top]
        left, right = circuit.nodes[place]["left"] >> 1, circuit.nodes[place]["right"] >> 1
        if stamps[left] != clock or stamps[right] != clock:
            top += 1
            pending[top] = left if stamps[left] != clock else right
        else:
            evaluate_nodes(circuit, scratch, place, place + 1)
            stamps[place], top = clock, top - 1
    return scratch.sure[wire]


class OutOfCircuit(Exception):
    """A tree needs an operation, or a size of number or table, that circuits lack."""


LARGEST = 2**22  # in the sample, so that lanes hold every value exactly
MOST_TABLE_CELLS = 4_000_000
OPS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "%": MODULO, "min": MIN, "max": MAX, "gcd": GCD}
FALSE_WIRE, TRUE_WIRE = 0, 1


class CircuitBuilder:
    """Compiles syntax trees into a circuit, with hash consing, so that shared parts are made once."""

    def __init__(self, deck: Deck) -> None:
        self.deck, count = deck, len(deck.cards)
        self.nodes: list[tuple[int, ...]] = [(AND, 0, 0, 0, 0, 0)]
        self._wires: dict[object, int] = {}  # of trees and of nodes
        self._tables, self._cells, self._rows = [np.zeros(1, np.int32)], 1, 1
        others, cards = np.divmod(np.arange(count * count), count)
        self._pairs = Situations(
            deck, others.astype(np.uint8)[:, None], np.ones(count * count, np.int64), cards
        )

    def circuit(self) -> Circuit:
        """The circuit of all the trees compiled so far."""
        return Circuit(
            np.array(self.nodes, NODE),
            np.concatenate([*self._tables, np.zeros(SITUATIONS, np.int32)]),
            len(self.deck.cards),
        )

    def condition(self, tree: Node) -> int:
        """Compile a condition, and return its wire."""
        if (wire := self._wires.get(("condition", tree))) is None:
            wire = self._wires["condition", tree] = self._condition(tree)
        return wire

    def _condition(self, tree: Node) -> int:
        match tree:
            case n.Constant():
                return TRUE_WIRE if tree.value else FALSE_WIRE
            case n.Not() | n.Member(negated=True) | n.Comparison(_, "!=" | ">" | ">="):
                return self.condition(n.negated(tree)) ^ 1
            case n.And((left, right)):
                return self._and(self.condition(left), self.condition(right))
            case n.Or((left, right)):
                return self._or(self.condition(left), self.condition(right))
            case n.If(parts):
                test, then, otherwise = map(self.condition, parts)
                either = self._or(self._and(test, then), self._and(test ^ 1, otherwise))
                return self._or(either, self._and(then, otherwise))  # which holds even if the test is unknown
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
        """Compile a number, and return its wire."""
        if (wire := self._wires.get(("number", tree))) is None:
            if (np.abs(sample_of(self.deck).values(tree)) > LARGEST).any():
                raise OutOfCircuit
            wire = self._wires["number", tree] = self._new_number(tree)
        return wire

    def _new_number(self, tree: Node) -> int:
        match tree:
            case n.Constant(int()):
                return self._node(CONSTANT, number=tree.number)
            case n.Position():
                return self._node(POSITION)
            case n.Arithmetic((left, right)) | n.Call((left, right)):
                return self._node(OPS[tree.head], self.number(left), self.number(right))
            case n.Call((inner,), "abs" | "prime" as name):
                return self._node(ABS if name == "abs" else PRIME, self.number(inner))
            case n.Tally((body,), name):
                return self._tally(STREAK if name == "streak" else TOTAL, body)
        cards = tree.reads
        if len(cards) != 1 or not cards.issubset(CARDS):
            raise OutOfCircuit
        table = self._table(moved(tree, dict.fromkeys(cards, "card")), len(self.deck.cards))
        return self._node(LOOK_UP, number=table, whose=CARDS.index(min(cards)))

    def _tally(self, op: int, body: Node) -> int:
        others = body.reads - {"it"}
        if len(others) > 1 or not others <= {"card", "prev", "first"}:
            raise OutOfCircuit
        cells = len(self.deck.cards) ** (1 + len(others))
        table = self._table(
            moved(body, {"it": "prev" if others else "card"} | dict.fromkeys(others, "card")), cells
        )
        return self._node(op, number=table, whose=CARDS.index(min(others)) if others else NOBODY)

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
        return self._node(AT_MOST, self.number(number), number=limit)

    def _between(self, number: Node, low: int, high: int) -> int:
        return self._and(self._at_most(number, low - 1) ^ 1, self._at_most(number, high))

    def _and(self, one: int, other: int) -> int:
        return self._node(AND, one, other)

    def _or(self, one: int, other: int) -> int:
        return self._node(AND, one ^ 1, other ^ 1) ^ 1

    def _node(self, op: int, left: int = 0, right: int = 0, number: int = 0, whose: int = NOBODY) -> int:
        node = op, whose, left, right, number
        if (wire := self._wires.get(node)) is None:
            wire = self._wires[node] = 2 * len(self.nodes)
            self.nodes.append((*node, self._rows if op > AT_MOST else self.nodes[left >> 1][-1]))
            self._rows += op > AT_MOST
        return wire


def sorted_by_operation(circuit: Circuit, stops: Array) -> tuple[Circuit, Array]:
    """The circuit sorted so that like operations lie side by side, and each [wire]'s new number.

    That helps branch prediction. No node is moved past one of `stops`.
    """
    nodes, heights = circuit.nodes, [0]
    for left, right in nodes[["left", "right"]][1:].tolist():
        heights.append(1 + max(heights[left >> 1], heights[right >> 1]))
    stretches = np.searchsorted(stops, np.arange(len(nodes)), "right")
    order = np.lexsort((nodes["op"], np.array(heights), stretches))
    wires, nodes = (2 * np.argsort(order)[:, None] + [0, 1]).ravel(), nodes[order]
    nodes["left"], nodes["right"] = wires[nodes["left"]], wires[nodes["right"]]
    return circuit._replace(nodes=nodes), wires
