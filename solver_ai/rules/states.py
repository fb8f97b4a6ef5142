"""The states that a search has found: one for each memory that a trail can leave."""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array, inline, kernel
from ..support.randomness import mix
from .memory import COUNTERS, ENDLESS, FIRST, PREV, PREV2, PREV3, Memory

START = 0  # the state of the trail that the search begins with
NO_ROOM = _FREE = -1


class States(NamedTuple):
    """Each state has the first trail that led to it, as a card added to the trail of its parent."""

    memories: Array  # [state, PREV to FIRST and then each counter]; one row to spare, for a candidate
    parent: Array  # [state]
    card: Array  # [state]
    length: Array  # [state] of its trail
    slots: Array  # [slot] a hash table of states, by their memories


@inline
def _remember(memory: Memory, before: Array, card: int, length: int, after: Array) -> int:
    """Write the memory that follows `before` when `card` is added, and return its hash."""
    after[PREV3] = memory.alike[PREV3, before[PREV2]]
    after[PREV2] = memory.alike[PREV2, before[PREV]]
    after[PREV] = memory.alike[PREV, card]
    after[FIRST] = before[FIRST] if length else memory.alike[FIRST, card]
    key = mix(after[PREV] + (after[PREV2] << 10) + (after[PREV3] << 20) + (after[FIRST] << 30), 0)
    for counter in range(len(memory.weights)):
        cap, weight = memory.caps[counter], memory.weights[counter, card]
        value = 0 if memory.streaks[counter] and weight == 0 else before[COUNTERS + counter] + weight
        if cap == 0 or cap <= min(value, ENDLESS - 1):
            value = cap + (value - cap) % memory.periods[counter]
        after[COUNTERS + counter] = value
        key = mix(key, value)
    return key


@kernel
def first_state(memory: Memory, start: Array, room: int) -> States:
    """Room for so many states, of which `START` is that of the trail `start`."""
    states = States(
        memories=np.zeros((room + 1, COUNTERS + len(memory.weights)), np.int64),
        parent=np.empty(room, np.int64),
        card=np.empty(room, np.int64),
        length=np.empty(room, np.int64),
        slots=np.full(2 * room + 1, _FREE, np.int32),
    )
    own, no_card = states.memories[START], len(memory.kind_of)
    for whose in range(COUNTERS):
        own[whose] = memory.alike[whose, no_card]
    for place in range(len(start)):
        _remember(memory, own, start[place], place, own)
    states.length[START] = len(start)
    return states


@inline
def _slot_of(states: States, state: int, key: int) -> int:
    """The slot that holds a state with the memory of `state`, or the free one for it."""
    slots, memories = states.slots, states.memories
    slot = key % len(slots)
    while slots[slot] != _FREE:
        same = True
        for field in range(memories.shape[1]):
            same &= memories[slots[slot], field] == memories[state, field]
        if same:
            break
        slot = (slot + 1) % len(slots)
    return slot


@inline
def state_after(states: States, memory: Memory, state: int, card: int, new: int) -> int:
    """The state that `card` leads to: a known one, else `new`, the first number unused, or `NO_ROOM`."""
    key = _remember(memory, states.memories[state], card, states.length[state], states.memories[new])
    slot = 0 if memory.whole_trail else _slot_of(states, new, key)
    if states.slots[slot] != _FREE:
        return states.slots[slot]
    if new == len(states.parent):
        return NO_ROOM
    if not memory.whole_trail:
        states.slots[slot] = new
    states.parent[new], states.card[new], states.length[new] = state, card, states.length[state] + 1
    return new


@inline
def trace_trail(states: States, state: int, trail: Array) -> int:
    """Write the state's cards into `trail`, after those of `START`, and return its length."""
    ancestor = state
    while ancestor != START:
        trail[states.length[ancestor] - 1] = states.card[ancestor]
        ancestor = states.parent[ancestor]
    return states.length[state]
