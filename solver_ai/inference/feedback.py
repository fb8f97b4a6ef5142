"""The likelihood of the feedback cards that guesses earned, under each hypothesis."""

from typing import Any, NamedTuple

import numpy as np

from ..rules.equivalence import TWO_OR_MORE
from ..support.jit import Array, helper, inline, popcount
from .evidence import GUESS_ELEMENTS, Facts
from .library import ALWAYS, ELEMENTS, NEVER
from .records import DEPTH, LAST, WRITTEN, Written, arm_at, test_at, written_number

# Feedback depends on phrasing, so it is never proof. One odd phrasing explains many surprises.
FIRST_SURPRISE, NEXT_SURPRISE, MOST_SURPRISE = 7.0, 2.0, 14.0
REMEMBERED = 128
HEARD = np.dtype([("elements", np.int64), ("feedback", np.int64), ("guess", np.int64)])
INDEXED = np.dtype(
    [
        ("guesses", np.int64),
        ("clock", np.int64),
        ("matched", np.int64),  # the elements of the guesses that earned something
    ]
)
COUNTED = np.dtype(
    [
        ("hits", np.int64),
        ("clock", np.int64),
        ("surprises", np.int64),
        ("whole_bits", np.float64),
        ("partial_bits", np.float64),  # a partial rule may yet match more, so pays only for too much
        ("lacking_bits", np.float64),  # for too little
    ]
)


class FeedbackIndex(NamedTuple):
    """The guesses of the round in hand. Each element has a bit, and a rule's *hits* are those it has."""

    now: Array  # [1] INDEXED
    heard: Array  # [guess] HEARD, latest first
    elements: Array  # [literal, ELEMENTS] as in the library
    slots: Array  # [element code] its hits
    counted: Array  # [slot] COUNTED, since most hypotheses share their hits


def new_feedback_index(elements: Array) -> FeedbackIndex:
    """An empty feedback index."""
    slots = np.zeros(int(elements.max()) + 4, np.int64)
    return FeedbackIndex(
        np.zeros(1, INDEXED), np.zeros(64, HEARD), elements, slots, np.zeros(REMEMBERED, COUNTED)
    )


@helper
def index_feedback(facts: Facts, feedback: FeedbackIndex, row: int, since: int) -> None:
    """Clear the index, and fill it with a round's guesses from turn `since` on."""
    now, slots = feedback.now[0], feedback.slots
    for i in range(now["guesses"]):
        for code in facts.guess_codes[feedback.heard[i]["guess"]]:
            for matched in range(code & ~3, (code & ~3) + 4):
                slots[matched] = 0
    now["guesses"], now["clock"], now["matched"], slot = 0, now["clock"] + 1, 0, 0
    for turn in range(facts.turns[row] - 1, since - 1 if facts.use_feedback else facts.turns[row], -1):
        guess, elements = facts.guess[row, turn], 0
        if guess < 0 or facts.feedback[row, turn] > TWO_OR_MORE:
            continue
        if slot + GUESS_ELEMENTS > 64 or now["guesses"] == len(feedback.heard):
            break
        for code in facts.guess_codes[guess]:
            if code:  # it matches itself; and its opposite too, if either is a test
                for matched in (
                    code & ~1,
                    code | 1,
                    (code ^ 2) | 1,
                    (code ^ 2) & ~1 if code & 1 else code | 1,
                ):
                    slots[matched] |= 1 << slot
                elements, slot = elements | 1 << slot, slot + 1
        heard = feedback.heard[now["guesses"]]
        heard["elements"], heard["feedback"], heard["guess"] = elements, facts.feedback[row, turn], guess
        now["guesses"] += 1
        now["matched"] |= elements if heard["feedback"] else 0


@inline
def literal_hits(feedback: FeedbackIndex, literal: int, as_test: bool) -> int:
    """The guessed elements that a literal matches."""
    hits = 0
    for i in range(ELEMENTS):
        hits |= feedback.slots[int(feedback.elements[literal, i]) | as_test]
    return hits


@inline
def step_hits(feedback: FeedbackIndex, test: int, arm: int) -> int:
    """The guessed elements that one step of a record matches."""
    if arm <= ALWAYS:
        return literal_hits(feedback, test ^ (arm == NEVER), False)
    return literal_hits(feedback, test, True) | literal_hits(feedback, arm, False)


@inline
def record_hits(feedback: FeedbackIndex, written: Written, record: Array) -> int:
    """The guessed elements that a whole record matches."""
    hits = 0
    if record[DEPTH] == WRITTEN:
        for code in written.elements[written_number(record)]:
            hits |= feedback.slots[code]
        return hits
    for step in range(record[DEPTH]):
        hits |= step_hits(feedback, int(record[test_at(step)]), int(record[arm_at(step)]))
    return hits | literal_hits(feedback, int(record[LAST]), False)


@inline
def counted(feedback: FeedbackIndex, hits: int) -> Any:
    """COUNTED: how many feedback cards differ from what `hits` would earn, and what that costs."""
    known = feedback.counted[hits * 0x1E3779B97F4A7C15 >> 57 & REMEMBERED - 1]
    if known["hits"] != hits or known["clock"] != feedback.now[0]["clock"]:
        _count(feedback.heard[: feedback.now[0]["guesses"]], hits, known)
        known["hits"], known["clock"] = hits, feedback.now[0]["clock"]
    return known


@helper
def _count(heard: Array, hits: int, result: Any) -> None:
    over = under = 0
    for i in range(len(heard)):
        earned = min(popcount(hits & heard[i]["elements"]), TWO_OR_MORE)
        over, under = over + (earned > heard[i]["feedback"]), under + (earned < heard[i]["feedback"])
    result["surprises"], result["lacking_bits"] = over + under, surprise_bits(under)
    result["whole_bits"], result["partial_bits"] = surprise_bits(over + under), surprise_bits(over)


@inline
def surprise_bits(count: int) -> float:
    """What so many surprising feedback cards cost a hypothesis."""
    return min(count * FIRST_SURPRISE, FIRST_SURPRISE + (count - 1) * NEXT_SURPRISE, MOST_SURPRISE)
