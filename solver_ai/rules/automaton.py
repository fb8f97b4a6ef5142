"""A rule as a finite automaton, built by breadth-first search over its main trails.

A state is the rule's *memory* of a trail: the few cards and counters that it reads. Trails that leave the
same memory are merged. `explore` serves equivalence and the warnings, and `automata` gives the engine a
transition table, in which a card's verdict is looked up instead of computed.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.jit import Array, inline, kernel
from ..support.randomness import mix
from . import nodes as n
from .bounds import bounds
from .bytecode import bytecode_of, compiled
from .machine import UNKNOWN, evaluate, stack_size, values_after
from .nodes import Call, Node, per_node

MAX_COUNTERS = 256
ENDLESS = 2**40
# A counter matters exactly below its cap, and from there only modulo its period.
Reach = tuple[int, int]
UNBOUNDED: Reach = (ENDLESS, 1)
# A state's memory is a row of numbers: these four cards, and from `COUNTERS` on, each counter's value.
PREV, PREV2, PREV3, FIRST, COUNTERS = range(5)


class Memory(NamedTuple):
    """The layout of a state: what some rules need to remember of a trail."""

    cards: Array  # [kind] one card of each kind that the rules can tell apart
    kind_of: Array  # [card] its place in `cards`
    alike: Array  # [PREV to FIRST, card or none] the first card that looks the same there
    weights: Array  # [counter, card] what a card adds; position is a counter to which every card adds 1
    caps: Array  # [counter] its value matters exactly below this
    periods: Array  # [counter] and from there, only modulo this
    streaks: Array  # [counter] a card that adds nothing sets it back to 0
    whole_trail: bool  # no summary will do, so no two trails are merged


def memory(rules: Sequence[n.Node], deck: Deck) -> Memory:
    """A `Memory` that serves all of `rules` at once."""
    none = len(deck.cards)
    seen = {whose: [np.zeros(none + 1, np.int64)] for whose in n.CARDS}
    for rule in rules:
        for whose, values in _views(rule, deck):
            seen[whose].append(values)
    # `prev` will be `prev2` next, so it must keep what `prev2` looks at.
    third = seen["prev3"]
    second = seen["prev2"] + third
    alike = [_first_alike(views) for views in (seen["prev"] + second, second, third, seen["first"])]
    counters: dict[tuple[bytes, bool], Reach] = {}
    whole_trail = False
    rows_of: dict[str, list[Array] | None] = {}
    for counter, reach in (use for rule in rules for use in _counter_uses(rule, UNBOUNDED, deck)):
        rows = rows_of[counter.text] = rows_of.get(counter.text) or _weights(counter, seen, deck)
        if whole_trail := rows is None or len(counters) > MAX_COUNTERS:
            break
        for row in rows or ():
            key = row.tobytes(), isinstance(counter, n.Tally) and counter.name == "streak"
            counters[key] = _both(
                counters.get(key, (0, 1)), UNBOUNDED if reach[0] and row.min() < 0 else reach
            )
    if whole_trail or len(counters) > MAX_COUNTERS:
        whole_trail, counters = True, {}
    weights = np.array([np.frombuffer(row, np.int64) for row, _ in counters], np.int64).reshape(-1, none)
    caps = np.array([cap for cap, _ in counters.values()], np.int64)
    periods = np.array([period for _, period in counters.values()], np.int64)
    streaks = np.array([streak for _, streak in counters], np.bool_)
    everywhere = _first_alike([view for views in seen.values() for view in views])[:none]
    cards = np.flatnonzero(everywhere == np.arange(none))
    return Memory(
        cards, cards.searchsorted(everywhere), np.array(alike), weights, caps, periods, streaks, whole_trail
    )


def _first_alike(views: list[Array]) -> Array:
    """[i] the first place at which all the [i] `views` have the same values as at i."""
    first: dict[tuple[int, ...], int] = {}
    columns = zip(*[view.tolist() for view in views], strict=True)
    return np.array([first.setdefault(column, place) for place, column in enumerate(columns)])


def _views(node: n.Node, deck: Deck) -> Iterator[tuple[str, Array]]:
    """The largest parts that look at a single card, each with its [card or none] values."""
    if len(node.reads) == 1 and (whose := min(node.reads)) in n.CARDS:
        yield whose, _view(node, whose, deck)
    else:
        for part in node.parts:
            yield from _views(part, deck)


def _view(node: n.Node, whose: str, deck: Deck) -> Array:
    code = compiled(_substituted(node, {whose: None}, deck))
    values = values_after(code, deck.table, np.zeros((1, 1), np.uint8), np.zeros(1, np.int64))[0]
    # A missing card gets a value that no card has.
    return np.append(values, min(set(range(len(values) + 1)).difference(values.tolist())))


def _substituted(node: n.Node, cards: dict[str, int | None], deck: Deck) -> n.Node:
    """`node` with each of `cards` fixed to a known card, or, for None, read from `card`."""
    if isinstance(node, n.Feature) and node.card in cards:
        if (card := cards[node.card]) is None:
            return n.Feature("card", node.attribute, node.row, node.flag)
        number = int(deck.table[node.row, card])
        return n.Constant(number, number, str(number))
    return node.with_parts([_substituted(part, cards, deck) for part in node.parts])


def _weights(counter: n.Node, seen: dict[str, list[Array]], deck: Deck) -> list[Array] | None:
    """A counter's [card] weights, for each choice of the other cards that it reads; None if they are many."""
    none = len(deck.cards)
    if not isinstance(counter, n.Tally):
        return [np.ones(none, np.int64)]
    body = counter.operands[0]
    outside = sorted(body.reads - {"it"})
    if not {"card", "prev", "first"}.issuperset(outside):
        return None
    choices = [np.unique(_first_alike(seen[whose])[:none]).tolist() for whose in outside]
    if math.prod(map(len, choices)) > MAX_COUNTERS:
        return None
    rows = [
        _view(_substituted(body, dict(zip(outside, cards, strict=True)), deck), "it", deck)[:none]
        for cards in itertools.product(*choices)
    ]
    return None if any((row == UNKNOWN).any() for row in rows) else rows


def _both(one: Reach, other: Reach) -> Reach:
    caps, periods = zip(one, other, strict=True)
    period = math.lcm(*periods)
    return (max(caps), period) if period < ENDLESS else UNBOUNDED


def _up_to(largest: int) -> Reach:
    return min(max(largest + 1, 1), ENDLESS), 1


def _counter_uses(node: n.Node, reach: Reach, deck: Deck) -> Iterator[tuple[n.Node, Reach]]:
    """Each `position` and tally in a node, with the cap and period within which its value matters."""
    reaches = [UNBOUNDED] * len(node.parts)
    match node:
        case n.Position() | n.Tally():
            yield node, reach
            return
        case n.Repeats(_, pattern):
            yield n.Position(), (0, len(pattern))
            reaches = [_up_to(max(value.number for value in pattern))]
        case n.Comparison((left, right)):
            reaches = [_up_to(bounds(right, deck)[1]), _up_to(bounds(left, deck)[1])]
        case n.Member(_, spans):
            reaches = [_up_to(max(high.number for _, high in spans))]
        case n.Case(_, labels):
            reaches[0] = _up_to(max((high.number for spans in labels for _, high in spans), default=0))
        case n.Arithmetic(operands, operators):
            # Sums and products keep remainders, so what stands left of `% k` matters only modulo k.
            reach = reach if reach[0] == 0 else UNBOUNDED
            for place in reversed(range(len(operands))):
                if place and operators[place - 1] == "%":
                    divisor = operands[place]
                    fixed = isinstance(divisor, n.Constant) and 0 < abs(divisor.number) < ENDLESS
                    reach = (0, abs(bounds(divisor, deck)[0])) if fixed else UNBOUNDED
                else:
                    reaches[place] = reach
    for part, part_reach in zip(node.parts, reaches, strict=True):
        if part.reads & {"position", "trail"}:
            yield from _counter_uses(part, part_reach, deck)


START = 0  # the state of the trail that the search begins with
NO_ROOM = _FREE = -1


class States(NamedTuple):
    """The states that a search has found. Each points to its parent, which gives its shortest trail."""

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
def _first_state(memory: Memory, start: Array, room: int) -> States:
    """Allocate `room` states, of which `START` is that of the trail `start`."""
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
    """Linear probing: the slot of the hash table that has the memory of `state`, or a free one for it."""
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
def _state_after(states: States, memory: Memory, state: int, card: int, new: int) -> int:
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
def _trace_trail(states: States, state: int, trail: Array) -> int:
    """Write the state's cards into `trail`, after those of `START`, and return its length."""
    ancestor = state
    while ancestor != START:
        trail[states.length[ancestor] - 1] = states.card[ancestor]
        ancestor = states.parent[ancestor]
    return states.length[state]


MAX_STATES = 250_000
MAX_CELLS = 16_000_000  # states times kinds of card
MAX_STEPS = 1_000_000_000  # of the stack machine in one search, a few seconds' worth
REJECTED, UNEXPLORED = -1, -2
NO_CARDS = np.zeros(0, np.uint8)


class Exploration(NamedTuple):
    """The result of the breadth-first search: the states found, in order of their shortest trail."""

    following: Array  # [state, kind of card] the next state, REJECTED or UNEXPLORED
    ever_true: Array  # [card] the first rule was definitely true for it somewhere
    kind_of: Array  # [card]
    complete: bool  # no limit cut it short
    difference: Array | None  # [place] a shortest trail, and last a card on which the rules differ


class _Query(NamedTuple):
    """The rules and options of one breadth-first search, as the kernel takes them."""

    code: Array  # [word] of the rule that builds the trails
    other: Array  # [word] the bytecode to compare it with, if `compare`
    compare: bool
    table: Array  # [attribute, card]
    any_trail: bool
    by_answer: bool  # unknown is as good as true
    start: Array  # [place] the cards with which every trail begins
    excused: Array  # [kind] a difference on it is passed over


class _Budget(NamedTuple):
    longest: int  # cards on a trail
    states: int
    steps: int  # for each kind of card
    fixed_cost: int  # the steps that judging a card takes
    card_cost: int  # and those added by each card on the trail


def step_cost(rules: Sequence[Node], deck: Deck, length: int) -> int:
    """An upper estimate of the machine's steps for judging one card after a trail of this length."""
    return 1 + sum(_steps(rule, deck) * (1 + length if "trail" in rule.reads else 1) for rule in rules)


def _steps(rule: Node, deck: Deck) -> int:
    parts = rule.walk() if "prime(" in rule.text or "gcd(" in rule.text else ()
    calls = (part for part in parts if isinstance(part, Call) and part.name in ("prime", "gcd"))
    return len(bytecode_of(rule)) // 2 + sum(_slow_steps(call, deck) for call in calls)


def _slow_steps(call: Call, deck: Deck) -> int:
    """The extra steps of a `prime` or a `gcd`, which grow with the bits of its numbers."""
    bits = sum(max(map(abs, bounds(number, deck))).bit_length() for number in call.operands)
    return bits * (50 if call.name == "prime" and bits > 12 else 1)


def explore(
    rules: Sequence[Node],
    deck: Deck,
    *,
    any_trail: bool = False,
    by_answer: bool = False,
    start: Array = NO_CARDS,
    excused: Sequence[int] = (),
    steps: int = MAX_STEPS,
    cells: int = MAX_CELLS,
) -> Exploration:
    """Search breadth-first the trails that the first rule builds from `start`, until a second differs.

    With `any_trail`, every trail is explored and unknown differs from true, unless `by_answer`.
    A difference on an `excused` card is passed over.
    """
    remembered = memory(rules, deck)
    kinds, counters = len(remembered.cards), len(remembered.weights)
    excused_kinds = np.zeros(kinds, np.bool_)
    excused_kinds[remembered.kind_of[list(excused)]] = True
    code, other = compiled(rules[0]), compiled(rules[-1])
    by_answer = by_answer or not any_trail
    query = _Query(code, other, len(rules) > 1, deck.table, any_trail, by_answer, start, excused_kinds)
    fixed = step_cost(rules, deck, 0) + counters
    per_card = step_cost(rules, deck, 1) + counters - fixed
    most = min(MAX_STATES, cells // max(kinds, 2 * counters))
    for room in (400, 20_000, most):  # most searches are tiny, and a small table is quick to clear
        limits = _Budget(max(deck.size, len(start)), min(room, most), steps // kinds, fixed, per_card)
        following, ever_true, complete, difference = _explore(query, remembered, limits)
        if complete or len(following) < room or steps < room * kinds * fixed:  # more room would not help
            break
    found = difference if len(difference) else None
    return Exploration(following, ever_true[remembered.kind_of], remembered.kind_of, complete, found)


@kernel
def _explore(query: _Query, memory: Memory, limits: _Budget) -> tuple[Array, Array, bool, Array]:
    """Returns `following`, [kind] `ever_true`, `complete` and `difference`, empty if there is none."""
    kinds, table = len(memory.cards), query.table
    stack = np.empty(stack_size(query.code) + stack_size(query.other), np.int64)
    following = np.empty((limits.states, kinds), np.int32)
    ever_true = np.zeros(kinds, np.bool_)
    trail = np.empty(limits.longest + 1, np.uint8)
    for place in range(len(query.start)):
        trail[place] = query.start[place]
    states = _first_state(memory, query.start, limits.states)
    state, found, steps, complete = START, 1, limits.steps, True
    while state < found:
        length = _trace_trail(states, state, trail)
        steps -= limits.fixed_cost + limits.card_cost * length + length // kinds
        complete &= steps >= 0
        for kind in range(kinds):
            card = memory.cards[kind]
            following[state, kind] = UNEXPLORED
            if steps < 0:
                continue
            value = evaluate(query.code, table, trail, length, card, stack)
            ever_true[kind] |= value != 0 and value != UNKNOWN
            if query.compare and not query.excused[kind]:
                answer = evaluate(query.other, table, trail, length, card, stack)
                if answer != value and (not query.by_answer or answer == 0 or value == 0):
                    trail[length] = card
                    return following[:0], ever_true, True, trail[: length + 1]
            if value == 0 and not query.any_trail:
                following[state, kind] = REJECTED
            elif length < limits.longest:
                after = _state_after(states, memory, state, card, found)
                if after == NO_ROOM:
                    complete = False
                else:
                    following[state, kind] = after
                    found += after == found
        state += 1
    return following[:found], ever_true, complete, trail[:0]


LOST = 0  # the state of a trail that has left the table, from which every card is `UNEXPLORED`
MOST_CELLS, MOST_STEPS = 8192, 1_000_000  # for one rule: it should stay in the processor's cache


def automata(rules: Sequence[Node], deck: Deck) -> tuple[Array, Array]:
    """One transition table for some rules, and the [rule] state of an empty trail.

    The table is [state, card]: the next state, `REJECTED`, or `UNEXPLORED` where the rule's code must tell.
    """
    tables = [
        np.full((1, len(deck.cards)), UNEXPLORED, np.int32),
        *(_following(rule, deck) for rule in rules),
    ]
    sizes = np.array([len(table) for table in tables], np.int32)
    starts, following = sizes.cumsum(dtype=np.int32) - sizes, np.concatenate(tables)
    return following + (following >= 0) * starts.repeat(sizes)[:, None], starts[1:]


@per_node
def _following(rule: Node, deck: Deck) -> Array:
    explored = explore([rule], deck, cells=MOST_CELLS, steps=MOST_STEPS)
    following = explored.following[: MOST_CELLS // len(deck.cards)].take(explored.kind_of, axis=1)
    following[following >= len(following)] = UNEXPLORED
    return following
