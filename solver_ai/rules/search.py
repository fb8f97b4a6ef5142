"""Breadth-first search over main trails, merging those that the rules can't tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array, kernel
from .bounds import bounds
from .bytecode import compiled, words_of
from .machine import UNKNOWN, evaluate, stack_size
from .memory import Memory, memory
from .nodes import Call, Node
from .states import NO_ROOM, START, first_state, state_after, trace_trail

MAX_STATES = 250_000
MAX_CELLS = 16_000_000  # states times kinds of card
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


class _Question(NamedTuple):
    """What one search is to find out."""

    code: Array  # of the rule that builds the trails
    other: Array  # the code to hold against it, if `compare`
    compare: bool
    table: Array  # [attribute, card]
    any_trail: bool
    by_answer: bool  # unknown is as good as true
    start: Array  # [place] the cards with which every trail begins
    excused: Array  # [kind] a difference on it is passed over


class _Limits(NamedTuple):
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
    return len(words_of(rule)) // 2 + sum(_slow_steps(call, deck) for call in calls)


def _slow_steps(call: Call, deck: Deck) -> int:
    """`prime` and `gcd` take longer the more bits their numbers have."""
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
    """Explore the trails that the first rule builds from `start`, until a second one, if given, differs.

    With `any_trail`, every trail is explored and unknown differs from true, unless `by_answer`.
    A difference on an `excused` card is passed over.
    """
    remembered = memory(rules, deck)
    kinds, counters = len(remembered.cards), len(remembered.weights)
    excused_kinds = np.zeros(kinds, np.bool_)
    excused_kinds[remembered.kind_of[list(excused)]] = True
    code, other = compiled(rules[0]), compiled(rules[-1])
    by_answer = by_answer or not any_trail
    question = _Question(code, other, len(rules) > 1, deck.table, any_trail, by_answer, start, excused_kinds)
    fixed = step_cost(rules, deck, 0) + counters
    per_card = step_cost(rules, deck, 1) + counters - fixed
    most = min(MAX_STATES, cells // max(kinds, 2 * counters))
    for room in (400, 20_000, most):  # most searches are tiny, and a small table is quick to clear
        limits = _Limits(max(deck.size, len(start)), min(room, most), steps // kinds, fixed, per_card)
        following, ever_true, complete, difference = _explore(question, remembered, limits)
        if complete or len(following) < room or steps < room * kinds * fixed:  # more room would not help
            break
    found = difference if len(difference) else None
    return Exploration(following, ever_true[remembered.kind_of], remembered.kind_of, complete, found)


@kernel
def _explore(question: _Question, memory: Memory, limits: _Limits) -> tuple[Array, Array, bool, Array]:
    """`following`, [kind] `ever_true`, `complete` and `difference`, which is empty if there is none."""
    kinds, table = len(memory.cards), question.table
    stack = np.empty(stack_size(question.code) + stack_size(question.other), np.int64)
    following = np.empty((limits.states, kinds), np.int32)
    ever_true = np.zeros(kinds, np.bool_)
    trail = np.empty(limits.longest + 1, np.uint8)
    for place in range(len(question.start)):
        trail[place] = question.start[place]
    states = first_state(memory, question.start, limits.states)
    state, found, steps, complete = START, 1, limits.steps, True
    while state < found:
        length = trace_trail(states, state, trail)
        steps -= limits.fixed_cost + limits.card_cost * length + length // kinds
        complete &= steps >= 0
        for kind in range(kinds):
            card = memory.cards[kind]
            following[state, kind] = UNEXPLORED
            if steps < 0:
                continue
            value = evaluate(question.code, table, trail, length, card, stack)
            ever_true[kind] |= value != 0 and value != UNKNOWN
            if question.compare and not question.excused[kind]:
                answer = evaluate(question.other, table, trail, length, card, stack)
                if answer != value and (not question.by_answer or answer == 0 or value == 0):
                    trail[length] = card
                    return following[:0], ever_true, True, trail[: length + 1]
            if value == 0 and not question.any_trail:
                following[state, kind] = REJECTED
            elif length < limits.longest:
                after = state_after(states, memory, state, card, found)
                if after == NO_ROOM:
                    complete = False
                else:
                    following[state, kind] = after
                    found += after == found
        state += 1
    return following[:found], ever_true, complete, trail[:0]
