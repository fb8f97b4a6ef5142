"""Searching the rules made of `and`, `or` and `if`, one step at a time."""

from ...support.kernels import Array, helper, inline
from ..evidence import Scratch, seen
from ..feedback import literal_hits, step_hits
from ..space.costs import Prior
from ..space.tables import ALWAYS, DEPTH, FREE, LAST, MAX_DEPTH, NEVER, RECORD
from .branches import add_branches
from .search import (
    ALL,
    AND,
    DEEPER,
    DEEPER_TEST,
    IF_ELSE,
    IF_THEN,
    OPPOSITE_BRANCH,
    OR,
    PENDING,
    SINGLE,
    YES,
    Search,
    end_unmentioned,
    end_within,
    fitting,
    next_likely,
    next_literal,
    offer,
    push,
    room_left,
)

MOST_CHAINS = 40_000  # in one search, so that none stalls


@helper
def find_chains(prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search) -> None:
    """Find the hypotheses made of `and`, `or` and `if`."""
    record, slots, elements = search.record, scratch.slots, prior.elements
    for field in range(RECORD):
        search.chains[0, field] = 0
    search.chain_bits[0], search.chain_turns[0], search.counts[PENDING] = 0.0, search.counts[ALL], 1
    for _ in range(MOST_CHAINS):
        if search.counts[PENDING] == 0:
            break
        search.counts[PENDING] = top = search.counts[PENDING] - 1
        for field in range(RECORD):
            record[field] = search.chains[top, field]
        depth, passed = int(record[DEPTH]), int(record[LAST])
        bits, turns = search.chain_bits[top], search.chain_turns[top]
        hits = 0
        for step in range(depth):
            hits |= step_hits(elements, opposite, slots, record[2 * step + 1], record[2 * step + 2])
        room = room_left(scratch, search, bits, hits, True)
        # An `if` with both branches was finished together with its test.
        if depth == 0 or record[2 * depth] <= FREE:
            _finish(prior, opposite, agree, scratch, search, turns, bits, room, hits, passed)
        # A step that settled no card is allowed only as the single step of a rule.
        if depth == 0 or (depth < MAX_DEPTH and turns != search.counts[ALL]):
            extra, room = DEEPER if depth else 0.0, room - (search.budget[1] if depth else 0.0)
            _add_guards(prior, opposite, agree, scratch, search, turns, bits + extra, room - extra, passed)
            extra = DEEPER_TEST if depth else 0.0
            _add_tests(prior, opposite, agree, scratch, search, turns, bits + extra, room - extra, hits)


@inline
def _idle(sample: Array, guard: int, body: int) -> bool:
    """Whether `guard and body` is just one of the two, or nothing."""
    both = only_guard = only_body = 0
    for word in range(sample.shape[1]):
        both |= sample[guard, word] & sample[body, word]
        only_guard |= sample[guard, word] & ~sample[body, word]
        only_body |= sample[body, word] & ~sample[guard, word]
    return both == 0 or only_guard == 0 or only_body == 0


@inline
def _finish(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    turns: int, bits: float, room: float, hits: int, passed: int,
) -> None:  # fmt: skip
    record, bodies = search.record, search.sets[0]
    depth = int(record[DEPTH])
    extra = 0.0 if depth else SINGLE
    end = end_within(prior, room - extra)
    fitting(agree, turns, 0, bodies, end)
    plain_end = end_unmentioned(prior, scratch, search, bits + extra, hits)
    body = next_likely(bodies, scratch.mentioned, passed, plain_end, end)
    while body < end:
        # `a or b` is idle when `not a and not b` is.
        meant = opposite[body] if depth and record[2 * depth] != NEVER else body
        if depth == 0 or not _idle(prior.sample, opposite[record[2 * depth - 1]], meant):
            record[LAST] = body
            all_hits = hits | literal_hits(prior.elements, scratch.slots, body, 0)
            offer(opposite, agree, scratch, search, bits + extra + prior.body_bits[body], all_hits)
        body = next_likely(bodies, scratch.mentioned, body, plain_end, end)


@inline
def _add_guards(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    turns: int, bits: float, room: float, passed: int,
) -> None:  # fmt: skip
    """Extend the chain with `guard and ...` or `guard or ...`. Like operands come cheapest first."""
    record, guards, yes = search.record, search.sets[0], search.counts[YES]
    depth = int(record[DEPTH])
    for arm in (NEVER, ALWAYS):
        form = AND if arm == NEVER else OR
        end = end_within(prior, room - form - prior.body_bits[FREE + 1])
        fitting(agree, turns & (yes if arm == NEVER else ~yes), 0, guards, end)
        guard = next_literal(guards, passed if depth and record[2 * depth] == arm else 0, end)
        while guard < end:
            allows = seen(agree, scratch, guard)
            left, cost = turns & (allows if arm == NEVER else ~allows), form + prior.body_bits[guard]
            # What follows is a dearer literal, or a further step and two literals.
            least = min(prior.body_bits[guard], AND + DEEPER + 2 * prior.body_bits[FREE + 1])
            if cost + least > room:
                break
            if depth == 0 or left != turns:
                push(search, opposite[guard] if arm == NEVER else guard, arm, bits + cost, left, guard)
            guard = next_literal(guards, guard, end)


@inline
def _add_tests(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    turns: int, bits: float, room: float, hits: int,
) -> None:  # fmt: skip
    """Extend the chain with an `if`."""
    depth, yes, cheapest = int(search.record[DEPTH]), search.counts[YES], prior.body_bits[FREE + 1]
    for i in range(len(prior.tests)):
        left = room - prior.test_bits[i]
        if left < min(IF_THEN, IF_ELSE + OPPOSITE_BRANCH) + cheapest:
            break
        test, other = int(prior.tests[i]), int(opposite[prior.tests[i]])
        may, may_not = seen(agree, scratch, test), seen(agree, scratch, other)
        if depth and (turns & ~may == 0 or turns & ~may_not == 0):
            continue
        start = bits + prior.test_bits[i]
        with_test = hits | literal_hits(prior.elements, scratch.slots, test, 1)
        left = room_left(scratch, search, start, with_test, True)
        for side in range(2):
            one, free, rest = (test, may, may_not) if side == 0 else (other, may_not, may)
            if turns & free & ~yes == 0 and left >= IF_THEN + cheapest:
                push(search, one, FREE, start + IF_THEN, turns & ~free, 0)
            add_branches(
                prior, opposite, agree, scratch, search, one, turns & ~rest, turns & ~free,
                start + IF_ELSE, left - IF_ELSE, with_test, side == 0,
            )  # fmt: skip
