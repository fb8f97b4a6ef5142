"""Holding hypotheses against the feedback cards that guesses earned."""

from typing import Any

import numpy as np

from ..rules.equivalence import TWO_OR_MORE
from ..support.kernels import Array, inline, popcount
from .evidence import COUNTED, Facts, Scratch
from .space.costs import ELEMENTS, Prior
from .space.space import GUESS_ELEMENTS
from .space.tables import ALWAYS, DEPTH, LAST, MAX_DEPTH, NEVER

# Feedback depends on phrasing, so it is never proof. One odd phrasing explains many surprises.
FIRST_SURPRISE, NEXT_SURPRISE, MOST_SURPRISE = 5.0, 1.5, 11.0


@inline
def listen(facts: Facts, scratch: Scratch, row: int, since: int) -> int:
    """Load the feedback given from turn `since` on, latest first. Returns how many guesses that is."""
    guesses = slot = 0
    scratch.clock[2] += 1
    for turn in range(facts.turns[row] - 1, since - 1, -1):
        guess, bits = facts.guess[row, turn], 0
        if guess < 0 or not facts.use_feedback or facts.feedback[row, turn] > TWO_OR_MORE:
            continue
        if slot + GUESS_ELEMENTS > 64 or guesses == len(scratch.heard):
            break
        for code in facts.guess_codes[guess]:
            if code:
                bit = 1 << slot
                for matched in (code & ~1, code | 1, (code ^ 2) | 1, (code ^ 2) & ~1 if code & 1 else code):
                    scratch.slots[matched] |= bit
                bits, slot = bits | bit, slot + 1
        heard = scratch.heard[guesses]
        heard[0], heard[1], heard[2] = bits, facts.feedback[row, turn], guess
        guesses += 1
    return guesses


@inline
def note_mentions(prior: Prior, facts: Facts, scratch: Scratch, guesses: int) -> None:
    """Fill `scratch.mentioned` for the guesses that `listen` loaded."""
    for word in range(len(scratch.mentioned)):
        scratch.mentioned[word] = 0
    for i in range(guesses):
        for code in facts.guess_codes[scratch.heard[i, 2]]:
            for word in range(len(scratch.mentioned) if code and scratch.heard[i, 1] else 0):
                scratch.mentioned[word] |= prior.holders[code >> 2, word]


@inline
def stop_listening(facts: Facts, scratch: Scratch, guesses: int) -> None:
    """Undo `listen`."""
    for i in range(guesses):
        for code in facts.guess_codes[scratch.heard[i, 2]]:
            for matched in range(code & ~3, (code & ~3) + 4 if code else 0):
                scratch.slots[matched] = 0


@inline
def literal_hits(elements: Array, slots: Array, literal: int, test: int) -> int:
    """The guessed elements that a literal matches, as bits."""
    hits = 0
    for i in range(ELEMENTS):
        hits |= slots[elements[literal, i] | test]
    return hits


@inline
def step_hits(elements: Array, opposite: Array, slots: Array, test: int, arm: int) -> int:
    """The same for one step of a hypothesis."""
    if arm <= ALWAYS:
        return literal_hits(elements, slots, opposite[test] if arm == NEVER else test, 0)
    return literal_hits(elements, slots, test, 1) | literal_hits(elements, slots, arm, 0)


@inline
def record_hits(elements: Array, opposite: Array, slots: Array, record: Array) -> int:
    """The same for a whole hypothesis."""
    if record[DEPTH] > MAX_DEPTH:
        return 0
    hits = literal_hits(elements, slots, record[LAST], 0)
    for step in range(record[DEPTH]):
        hits |= step_hits(elements, opposite, slots, record[2 * step + 1], record[2 * step + 2])
    return hits


@inline
def _counted(scratch: Scratch, guesses: int, hits: int) -> Any:
    """The slot of `scratch.counted` that holds the surprises of a rule with these `hits`."""
    slot = np.uint64(hits * 0x1E3779B97F4A7C15 >> 57 & COUNTED - 1)
    known = scratch.counted[slot]
    if known[0] != hits or known[1] != scratch.clock[2]:
        over = under = 0
        for i in range(guesses):
            earned = min(popcount(hits & scratch.heard[i, 0]), TWO_OR_MORE)
            over, under = over + (earned > scratch.heard[i, 1]), under + (earned < scratch.heard[i, 1])
        known[0], known[1], known[2] = hits, scratch.clock[2], over + under
        scratch.costs[slot, 0], scratch.costs[slot, 1] = surprise_bits(over + under), surprise_bits(over)
    return slot


@inline
def surprises(scratch: Scratch, guesses: int, hits: int) -> int:
    """How many feedback cards differ from what `hits` would earn."""
    return scratch.counted[_counted(scratch, guesses, hits), 2]


@inline
def feedback_bits(scratch: Scratch, guesses: int, hits: int, partial: bool) -> float:
    """What those surprises cost. A `partial` rule may yet match more, and pays only for matching too much."""
    return scratch.costs[_counted(scratch, guesses, hits), int(partial)]


@inline
def surprise_bits(count: int) -> float:
    """What so many surprising feedback cards cost a hypothesis."""
    return min(count * FIRST_SURPRISE, FIRST_SURPRISE + (count - 1) * NEXT_SURPRISE, MOST_SURPRISE)
