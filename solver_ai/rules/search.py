"""Breadth-first search over main trails, merging those that the rules can't tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array, helper, kernel
from ..support.randomness import mix
from .bounds import LARGEST
from .bytecode import compiled
from .machine import UNKNOWN, evaluate, stack_size
from .memory import ENDLESS, Memory, memory
from .nodes import Call, Node

MAX_STATES = 250_000
MAX_STEPS = 1_000_000_000  # of the stack machine in one search, a few seconds' worth
REJECTED, UNEXPLORED = -1, -2
NO_CARDS = np.zeros(0, np.uint8)


class Exploration(NamedTuple):
    """The states found, in order of their shortest trail."""

    following: Array  # [state, kind of card] the next state, REJECTED or UNEXPLORED
    ever_true: Array  # [card] the first rule was definitely true for it somewhere
    kind_of: Array  # [card]
    complete: bool  # no limit cut it short
    difference: Array | None  # a shortest trail, and last a card on which the two rules differ after it


def step_cost(rules: Sequence[Node], length: int) -> int:
    """An upper estimate of the machine's steps for judging one card after a trail of this length."""
    cost = 0
    for rule in rules:
        if "steps" not in rule.memo:
            calls = (part for part in rule.walk() if isinstance(part, Call) and part.name in ("prime", "gcd"))
            rule.memo["steps"] = len(compiled(rule)) // 2 + sum(map(_slow_steps, calls))
        cost += rule.memo["steps"] * (1 + length if "trail" in rule.reads else 1)
    return cost + 1


def _slow_steps(call: Call) -> int:
    """`prime` and `gcd` take longer the more bits their numbers have."""
    sizes = [max(map(abs, number.memo.get("bounds", (LARGEST,)))).bit_length() for number in call.operands]
    return sum(sizes) * (50 if call.name == "prime" and sizes[0] > 12 else 1)


def explore(
    rules: Sequence[Node],
    deck: Deck,
    *,
    any_trail: bool = False,
    start: Array = NO_CARDS,
    excused: Sequence[int] = (),
    steps: int = MAX_STEPS,
) -> Exploration:
    """Explore the trails that the first rule builds from `start`, until a second one, if given, differs.

    With `any_trail`, every trail is explored and unknown differs from true.
    A difference on an `excused` card is passed over.
    """
    remembered = memory(rules, deck)
    codes = compiled(rules[0]), compiled(rules[-1])
    kinds = len(remembered.cards)
    pardoned = np.zeros(kinds, np.bool_)
    pardoned[remembered.kind_of[list(excused)]] = True
    fixed = step_cost(rules, 0) + len(remembered.weights)
    per_card = step_cost(rules, 1) + len(remembered.weights) - fixed
    most = min(MAX_STATES, 16_000_000 // max(kinds, 2 * len(remembered.weights)))
    for room in (400, 20_000, most):  # most searches are tiny, and a small table is quick to clear
        following, ever_true, complete, difference = _explore(
            *codes, len(rules) > 1, deck.table, remembered, any_trail, start, pardoned,
            max(deck.size, len(start)), min(room, most), steps // kinds, fixed, per_card,
        )  # fmt: skip
        if complete or len(following) < room or steps < room * kinds * fixed:  # more room would not help
            break
    found = difference if len(difference) else None
    return Exploration(following, ever_true[remembered.kind_of], remembered.kind_of, complete, found)


@helper
def _remember(memory: Memory, before: Array, card: int, length: int, after: Array) -> int:
    """Write the memory that follows `before` when `card` is added, and return its hash."""
    after[2] = memory.alike[2, before[1]]
    after[1] = memory.alike[1, before[0]]
    after[0] = memory.alike[0, card]
    after[3] = before[3] if length else memory.alike[3, card]
    key = mix(after[0] + (after[1] << 10) + (after[2] << 20) + (after[3] << 30), 0)
    for i in range(len(memory.weights)):
        cap, period, weight = memory.counters[i, 0], memory.counters[i, 1], memory.weights[i, card]
        value = 0 if memory.counters[i, 2] and weight == 0 else before[4 + i] + weight
        after[4 + i] = cap + (value - cap) % period if cap == 0 or cap <= min(value, ENDLESS - 1) else value
        key = mix(key, after[4 + i])
    return key


@helper
def _find(slots: Array, memories: Array, key: int, state: int) -> int:
    """The slot of the hash table that holds a state with the memory of `state`, or the free one for it."""
    slot = key % len(slots)
    while slots[slot] >= 0:
        same = True
        for i in range(memories.shape[1]):
            same &= memories[slots[slot], i] == memories[state, i]
        if same:
            break
        slot = (slot + 1) % len(slots)
    return slot


@kernel
def _explore(
    code: Array, other: Array, compare: bool, table: Array, memory: Memory, any_trail: bool, start: Array,
    pardoned: Array, longest: int, room: int, steps: int, fixed_cost: int, card_cost: int,
) -> tuple[Array, Array, bool, Array]:  # fmt: skip
    kinds = len(memory.cards)
    stack = np.empty(stack_size(code) + stack_size(other), np.int64)
    memories = np.zeros((room + 1, 4 + len(memory.weights)), np.int64)
    origin = np.empty((room, 3), np.int64)  # [state, parent | card | length of its trail]
    following = np.empty((room, kinds), np.int32)
    slots = np.full(2 * room + 1, -1, np.int32)
    ever_true = np.zeros(kinds, np.bool_)
    trail = np.empty(longest + 1, np.uint8)
    for place in range(4):
        memories[0, place] = memory.alike[place, table.shape[1]]
    for place in range(len(start)):
        trail[place] = start[place]
        _remember(memory, memories[0], start[place], place, memories[0])
    origin[0, 2] = len(start)
    states, state, complete = 1, 0, True
    while state < states:
        length, ancestor = origin[state, 2], state
        for place in range(length - 1, len(start) - 1, -1):
            trail[place], ancestor = origin[ancestor, 1], origin[ancestor, 0]
        steps -= fixed_cost + card_cost * length + length // kinds
        complete &= steps >= 0
        for kind in range(kinds):
            card = memory.cards[kind]
            following[state, kind] = UNEXPLORED
            if steps < 0:
                continue
            value = evaluate(code, table, trail, length, card, stack)
            ever_true[kind] |= value != 0 and value != UNKNOWN
            if compare and not pardoned[kind]:
                answer = evaluate(other, table, trail, length, card, stack)
                if answer != value and (any_trail or answer == 0 or value == 0):
                    trail[length] = card
                    return following[:0], ever_true, True, trail[: length + 1]
            if value == 0 and not any_trail:
                following[state, kind] = REJECTED
            elif length < longest:
                key = _remember(memory, memories[state], card, length, memories[states])
                slot = 0 if memory.whole_trail else _find(slots, memories, key, states)
                if slots[slot] >= 0:
                    following[state, kind] = slots[slot]
                elif states == room:
                    complete = False
                else:
                    slots[slot] = -1 if memory.whole_trail else states
                    origin[states, 0], origin[states, 1], origin[states, 2] = state, card, length + 1
                    following[state, kind] = states
                    states += 1
        state += 1
    return following[:states], ever_true, complete, trail[:0]
