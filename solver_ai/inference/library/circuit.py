"""All of a library's conditions as one circuit, judged in up to 64 situations at once.

A node is a number, with a value for each situation, or a condition, with a bit for each in which it is surely
true and one for each in which it is surely false. A *wire* is twice a node, plus 1 for its opposite.
"""

import math
from typing import NamedTuple

import numpy as np

from ...rules.machine import CARD, FIRST
from ...rules.primes import is_prime
from ...support import lanes
from ...support.kernels import Array, inline
from ...support.lanes import LANES, filled, load, store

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
    """Node 0 is `false`, and every node comes after those that it reads."""

    nodes: Array  # [node] NODE
    tables: Array  # int32: [card] for a look-up; [it] or [it, whose card] for a tally
    cards: int  # in the deck


class Bench(NamedTuple):
    """Situations that share one main trail, and the circuit's values in them."""

    setting: Array  # [1] SETTING
    trail: Array  # [place]
    cards: Array  # [situation] about to be played
    lengths: Array  # [situation] of the trail before it
    values: Array  # [row, situation] int32
    sure: Array  # [wire] the situations in which it is surely true; for a number, those where it is unknown
    stamps: Array  # [node] the clock at which it was last worked out
    pending: Array  # working space


def new_bench(circuit: Circuit, longest_trail: int) -> Bench:
    """Room for a circuit's values."""
    sure = np.empty(2 * len(circuit.nodes), np.int64)
    sure[:2] = 0, -1
    return Bench(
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
def work_out(circuit: Circuit, bench: Bench, start: int, stop: int) -> None:
    """Work out some consecutive nodes, whose operands are known."""
    place, situations = start, bench.setting[0]["situations"]
    while place < stop:
        # Most nodes are of two kinds, which come in long runs. Loops of their own keep them in registers.
        while place < stop and circuit.nodes[place]["op"] == AND:
            _and(circuit.nodes[place], bench.sure, place)
            place += 1
        while place < stop and circuit.nodes[place]["op"] == AT_MOST:
            _at_most(circuit.nodes[place], bench, place, situations)
            place += 1
        while place < stop and circuit.nodes[place]["op"] > AT_MOST:
            _number(circuit, bench, place, situations)
            place += 1


@inline
def _and(node: Array, sure: Array, place: int) -> None:
    left, right = node["left"], node["right"]
    sure[2 * place], sure[2 * place + 1] = sure[left] & sure[right], sure[left ^ 1] | sure[right ^ 1]


@inline
def _at_most(node: Array, bench: Bench, place: int, situations: int) -> None:
    start, limit, known = SITUATIONS * node["row"], filled(int(node["number"])), ~bench.sure[node["left"]]
    holds = lanes.at_most(load(bench.values, start), limit)
    if situations > LANES:
        holds |= lanes.at_most(load(bench.values, start + LANES), limit) << LANES
    bench.sure[2 * place], bench.sure[2 * place + 1] = holds & known, ~holds & known


@inline
def _number(circuit: Circuit, bench: Bench, place: int, situations: int) -> None:
    node, sure = circuit.nodes[place], bench.sure
    left, right = node["left"], node["right"]
    if node["op"] <= MAX:
        sure[2 * place] = sure[left] | sure[right] | _arithmetic(circuit, bench.values, node, situations)
    elif node["op"] >= GCD:
        _divisors(circuit, bench.values, node, situations)
        sure[2 * place] = sure[left] | sure[right]
    else:
        sure[2 * place] = _read(circuit, bench, node)


@inline
def _arithmetic(circuit: Circuit, values: Array, node: Array, situations: int) -> int:
    """Returns the situations in which it divides by zero."""
    op, undefined = node["op"], 0
    for lane in range(0, situations, LANES):
        one = load(values, SITUATIONS * circuit.nodes[node["left"] >> 1]["row"] + lane)
        other = load(values, SITUATIONS * circuit.nodes[node["right"] >> 1]["row"] + lane)
        if op == ADD:
            result = lanes.plus(one, other)
        elif op == SUBTRACT:
            result = lanes.minus(one, other)
        elif op == MODULO:
            result = lanes.remainder(one, other)
            undefined |= lanes.equal(other, filled(0)) << lane
        elif op == MULTIPLY:
            result = lanes.times(one, other)
        elif op == ABS:
            result = lanes.greatest(one, lanes.minus(filled(0), one))
        elif op == CONSTANT:
            result = filled(int(node["number"]))
        else:
            result = lanes.least(one, other) if op == MIN else lanes.greatest(one, other)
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
def _read(circuit: Circuit, bench: Bench, node: Array) -> int:
    """Look at the cards. Returns the situations in which the one that it reads isn't there."""
    setting, whose, missing = bench.setting[0], node["whose"], 0
    if setting["alike"] and whose == CARD:
        _read_each_card(circuit, bench, node)
        return 0
    value = 0
    for i in range(1 if setting["alike"] else setting["situations"]):
        length = setting["length"] if setting["alike"] else bench.lengths[i]
        place, value = 0 if whose == FIRST else length - whose, length + 1
        card = bench.cards[i] if whose == CARD else 0 if whose == NOBODY else int(bench.trail[max(place, 0)])
        if node["op"] == LOOK_UP:
            value = circuit.tables[node["number"] + card]
            missing |= int(whose != CARD and not 0 <= place < length) << i
        elif node["op"] != POSITION:
            value, stride = 0, 1 if whose == NOBODY else circuit.cards
            for earlier in range(length):
                adds = circuit.tables[node["number"] + stride * bench.trail[earlier] + card]
                value = (value + adds) * (adds if node["op"] == STREAK else 1)
        bench.values[node["row"], i] = value
    if not setting["alike"]:
        return missing
    for lane in range(0, SITUATIONS, LANES):
        store(bench.values, SITUATIONS * node["row"] + lane, filled(value))
    return -missing


@inline
def _read_each_card(circuit: Circuit, bench: Bench, node: Array) -> None:
    setting = bench.setting[0]
    for lane in range(0, setting["situations"], LANES):
        start = node["number"] + SITUATIONS * setting["word"] + lane
        values = load(circuit.tables, start) if node["op"] == LOOK_UP else filled(0)
        for earlier in range(0 if node["op"] == LOOK_UP else setting["length"]):
            adds = load(circuit.tables, start + circuit.cards * bench.trail[earlier])
            values = (
                lanes.times(lanes.plus(values, adds), adds)
                if node["op"] == STREAK
                else lanes.plus(values, adds)
            )
        store(bench.values, SITUATIONS * node["row"] + lane, values)


@inline
def surely(circuit: Circuit, bench: Bench, wire: int) -> int:
    """The situations in which a wire is surely true, working out only what it needs and hasn't been."""
    clock, stamps, pending, top = bench.setting[0]["clock"], bench.stamps, bench.pending, 0
    stamps[0], pending[0] = clock, wire >> 1
    while top >= 0 and stamps[wire >> 1] != clock:
        place = pending[top]
        left, right = circuit.nodes[place]["left"] >> 1, circuit.nodes[place]["right"] >> 1
        if stamps[left] != clock or stamps[right] != clock:
            top += 1
            pending[top] = left if stamps[left] != clock else right
        else:
            work_out(circuit, bench, place, place + 1)
            stamps[place], top = clock, top - 1
    return bench.sure[wire]
