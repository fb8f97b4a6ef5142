"""Searching the two branches of an `if`, which are independent once its test is fixed."""

from ...support.kernels import Array, inline
from ..evidence import Scratch
from ..feedback import literal_hits
from ..space.costs import Prior
from ..space.tables import DEPTH, FREE, LAST, MAX_DEPTH
from .search import (
    AND,
    DEEPER,
    KNOWN,
    OPPOSITE_BRANCH,
    SAME_TOPIC,
    Search,
    branch_bits,
    end_unmentioned,
    end_within,
    fitting,
    next_likely,
    next_literal,
    offer,
    push,
    room_left,
)


@inline
def add_branches(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search, test: int,
    then_turns: int, else_turns: int, bits: float, room: float, hits: int, finish: bool,
) -> None:  # fmt: skip
    """Try each `then` for a test: with a longer rule as its `else` and, if `finish`, with one literal."""
    record, thens, depth = search.record, search.sets[0], search.record[DEPTH] + 0
    longer = AND + DEEPER + search.budget[1] + 2 * prior.body_bits[FREE + 1]
    longer_end = (
        end_within(prior, room - longer) if depth + 1 < MAX_DEPTH and then_turns and else_turns else 0
    )
    end = end_within(prior, room - OPPOSITE_BRANCH) if finish else longer_end
    if end <= FREE + 1:
        return
    fitting(agree, then_turns, 0, thens, end)
    then = first = next_literal(thens, 0, end)
    while then < longer_end:
        so_far = bits + prior.body_bits[then]
        with_then = hits | literal_hits(prior.elements, scratch.slots, then, 0)
        if room_left(scratch, search, so_far, with_then, True) >= longer:
            push(search, test, then, so_far, else_turns, 0)
        then = next_literal(thens, then, longer_end)
    if finish and first < end:
        record[DEPTH], record[2 * depth + 1] = depth + 1, test
        _finish_mirrored(prior, opposite, agree, scratch, search, else_turns, bits, end, hits)
        _finish_branches(prior, opposite, agree, scratch, search, else_turns, bits, first, hits)
        record[DEPTH], record[2 * depth + 1], record[2 * depth + 2] = depth, 0, 0


@inline
def _finish_mirrored(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    else_turns: int, bits: float, end: int, hits: int,
) -> None:  # fmt: skip
    """End with an `else` that is the opposite of a `then` from `search.sets[0]`."""
    record, mirrored, bits = search.record, search.sets[1], bits + OPPOSITE_BRANCH
    fitting(agree, else_turns & search.counts[KNOWN], -1, mirrored, end)
    for word in range((end + 63) >> 6):
        mirrored[word] &= search.sets[0, word]
    plain_end = end_unmentioned(prior, scratch, search, bits, hits)
    then = next_likely(mirrored, scratch.mentioned, 0, plain_end, end)
    while then < end:
        record[2 * record[DEPTH]], record[LAST] = then, opposite[then]
        all_hits = hits | literal_hits(prior.elements, scratch.slots, then, 1)
        offer(opposite, agree, scratch, search, bits + prior.body_bits[then], all_hits)
        then = next_likely(mirrored, scratch.mentioned, then, plain_end, end)


@inline
def _finish_branches(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    else_turns: int, bits: float, then: int, hits: int,
) -> None:  # fmt: skip
    """End with any `else`, after `then` or a later literal of `search.sets[0]`."""
    record, thens, elses = search.record, search.sets[0], search.sets[1]
    bits -= SAME_TOPIC
    room = room_left(scratch, search, bits, hits, True)
    else_end = end_within(prior, room - prior.body_bits[then])
    fitting(agree, else_turns, 0, elses, else_end)
    cheapest = next_literal(elses, 0, else_end)
    if cheapest >= else_end:
        return
    end = end_within(prior, room - prior.body_bits[cheapest])
    # A `then` that no guess mentioned leaves it to the `else` to explain the feedback.
    plain_end = end_unmentioned(prior, scratch, search, bits + prior.body_bits[cheapest], hits)
    mentioned = next_likely(elses, scratch.mentioned, 0, 0, else_end)
    if mentioned < else_end:
        plain_end = max(plain_end, end_within(prior, room - prior.body_bits[mentioned]))
    then = next_likely(thens, scratch.mentioned, 0, plain_end, end)
    while then < end:
        so_far = bits + prior.body_bits[then]
        with_then = hits | literal_hits(prior.elements, scratch.slots, then, 0)
        last_end = min(else_end, end_within(prior, room_left(scratch, search, so_far, with_then, True)))
        last_plain_end = end_unmentioned(prior, scratch, search, so_far, with_then)
        last = next_likely(elses, scratch.mentioned, 0, last_plain_end, last_end)
        while last < last_end:
            cost = so_far + SAME_TOPIC + branch_bits(prior, then, last)
            if cost <= search.budget[0] and last != then and last != opposite[then]:
                record[2 * record[DEPTH]], record[LAST] = then, last
                all_hits = with_then | literal_hits(prior.elements, scratch.slots, last, 0)
                offer(opposite, agree, scratch, search, cost, all_hits)
            last = next_likely(elses, scratch.mentioned, last, last_plain_end, last_end)
        then = next_likely(thens, scratch.mentioned, then, plain_end, end)
