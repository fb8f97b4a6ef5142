"""Listing every hypothesis that fits the evidence and costs no more than a budget of bits.

A rule is a chain of steps that each settle some of the cards played and leave the rest to what follows.
The literals that fit a set of cards are one AND per card, so whole branches are found at once and most of
the space is never touched.
"""

from typing import NamedTuple

import numpy as np

from ..kernels import Array, helper, inline, lowest_bit
from .evidence import (
    Scratch,
    literal_hits,
    narrow,
    predicted,
    record_hits,
    seen,
    step_hits,
    surprise_bits,
    surprises,
)
from .prior import Prior
from .tables import ALWAYS, DEPTH, FREE, LAST, MAX_DEPTH, NEVER, RECORD

# The cost in bits of each form of rule.
SINGLE, AND, OR, IF_THEN, IF_ELSE, CASE = 1.2, 1.9, 2.6, 4.6, 2.4, 5.0
DEEPER = 1.2  # for each step after the first
# A later branch tends to be the first one's opposite, or about the same thing.
OPPOSITE_BRANCH, SAME_TOPIC, OTHER_TOPIC, FREE_BRANCH = 1.6, 1.8, 1.0, 3.0

MOST_FOUND, MOST_PENDING, MOST_CHAINS = 2048, 1 << 15, 40_000


class Search(NamedTuple):
    """One search's inputs, results and working space."""

    budget: Array  # [0] falls if too many are found
    counts: Array  # [found | pending | guesses heard | all turns | accepted turns]
    found: Array  # [hypothesis, field]
    found_bits: Array  # [hypothesis] under the prior
    found_surprises: Array  # [hypothesis]
    chains: Array  # [pending chain, field]; LAST holds the literal that the next `and` or `or` must pass
    chain_bits: Array  # [pending chain]
    chain_turns: Array  # [pending chain] the turns that it leaves unsettled
    record: Array  # [field] the hypothesis being put together
    sets: Array  # [set, word] of literals


FOUND, PENDING, HEARD, ALL, YES = range(5)


def new_search(prior: Prior) -> Search:
    """Room for searches under a prior."""
    return Search(
        budget=np.zeros(1),
        counts=np.zeros(5, np.int64),
        found=np.empty((MOST_FOUND, RECORD), np.int16),
        found_bits=np.empty(MOST_FOUND),
        found_surprises=np.empty(MOST_FOUND, np.int64),
        chains=np.empty((MOST_PENDING, RECORD), np.int16),
        chain_bits=np.empty(MOST_PENDING),
        chain_turns=np.empty(MOST_PENDING, np.int64),
        record=np.zeros(RECORD, np.int16),
        sets=np.empty((8, prior.rows.shape[1]), np.int64),
    )


@helper
def tighten(search: Search, room: int) -> None:
    """Lower the budget until no more than `room` hypotheses remain."""
    while search.counts[FOUND] > room:
        search.budget[0] -= 0.25
        kept = 0
        for i in range(search.counts[FOUND]):
            if search.found_bits[i] + surprise_bits(search.found_surprises[i]) <= search.budget[0]:
                for field in range(RECORD):
                    search.found[kept, field] = search.found[i, field]
                search.found_bits[kept], search.found_surprises[kept] = (
                    search.found_bits[i],
                    search.found_surprises[i],
                )
                kept += 1
        search.counts[FOUND] = kept


@inline
def keep(search: Search, bits: float, surprised: int) -> None:
    """Add `search.record` to the hypotheses found."""
    place = search.counts[FOUND]
    for field in range(RECORD):
        search.found[place, field] = search.record[field]
    search.found_bits[place], search.found_surprises[place] = bits, surprised
    search.counts[FOUND] = place + 1
    if place + 1 == MOST_FOUND:
        tighten(search, MOST_FOUND // 2)


@inline
def _offer(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search, bits: float, hits: int
) -> None:
    surprised = surprises(scratch.heard, search.counts[HEARD], hits, False)
    # A test that was unknown on a short trail settled nothing above, so the whole is checked here.
    if bits + surprise_bits(surprised) <= search.budget[0]:  # noqa: SIM102 - the cheaper check first
        if predicted(opposite, agree, scratch, search.record) == search.counts[YES]:
            keep(search, bits, surprised)


@inline
def _end_within(prior: Prior, bits: float) -> int:
    return prior.within[min(int(4 * bits), len(prior.within) - 1)] if bits > 0 else 0


@inline
def _fitting(agree: Array, yes: int, no: int, literals: Array, end: int) -> None:
    """Set `literals` to the bodies before `end` that allow the turns in `yes` and rule out those in `no`."""
    words = (end + 63) >> 6
    for word in range(words):
        literals[word] = -1
    literals[0] = -1 << FREE + 1
    narrow(agree, yes, 0, literals, words)
    narrow(agree, no, -1, literals, words)


@inline
def _next(literals: Array, after: int, end: int) -> int:
    """The first of `literals` past `after`; `end` or more if there is none before `end`."""
    place = after + 1
    while place < end:
        bits = literals[place >> 6] >> (place & 63)
        if bits:
            return place + lowest_bit(bits)
        place = (place | 63) + 1
    return end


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
def _branch_bits(prior: Prior, earlier: int, body: int) -> float:
    if prior.topic[earlier] == prior.topic[body]:
        return prior.body_bits[body] - SAME_TOPIC
    return prior.body_bits[body] + OTHER_TOPIC


@inline
def _push(search: Search, test: int, arm: int, bits: float, turns: int, passed: int) -> None:
    place, depth = search.counts[PENDING], search.record[DEPTH]
    if place < MOST_PENDING:
        chain = search.chains[place]
        for field in range(RECORD):
            chain[field] = search.record[field]
        chain[DEPTH], chain[2 * depth + 1], chain[2 * depth + 2], chain[LAST] = depth + 1, test, arm, passed
        search.chain_bits[place], search.chain_turns[place] = bits, turns
        search.counts[PENDING] += 1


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
        depth, passed, bits, turns = (
            int(record[DEPTH]),
            int(record[LAST]),
            search.chain_bits[top],
            search.chain_turns[top],
        )
        hits = 0
        for step in range(depth):
            hits |= step_hits(elements, opposite, slots, record[2 * step + 1], record[2 * step + 2])
        room = (
            search.budget[0]
            - bits
            - surprise_bits(surprises(scratch.heard, search.counts[HEARD], hits, True))
        )
        # An `if` with both branches was finished together with its test.
        if depth == 0 or record[2 * depth] <= FREE:
            _finish(prior, opposite, agree, scratch, search, turns, bits, room, hits, passed)
        # A step that settled no card is allowed only as the single step of a rule.
        if depth == 0 or (depth < MAX_DEPTH and turns != search.counts[ALL]):
            extra = DEEPER if depth else 0.0
            _add_guards(prior, opposite, agree, scratch, search, turns, bits + extra, room - extra, passed)
            _add_tests(prior, opposite, agree, scratch, search, turns, bits + extra, room - extra, hits)


@inline
def _finish(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search,
    turns: int, bits: float, room: float, hits: int, passed: int,
) -> None:  # fmt: skip
    record, bodies, yes = search.record, search.sets[0], search.counts[YES]
    depth = int(record[DEPTH])
    extra = 0.0 if depth else SINGLE
    end = _end_within(prior, room - extra)
    _fitting(agree, turns & yes, turns & ~yes, bodies, end)
    body = _next(bodies, passed, end)
    while body < end:
        # `a or b` is idle when `not a and not b` is.
        meant = opposite[body] if depth and record[2 * depth] != NEVER else body
        if depth == 0 or not _idle(prior.sample, opposite[record[2 * depth - 1]], meant):
            record[LAST] = body
            all_hits = hits | literal_hits(prior.elements, scratch.slots, body, 0)
            _offer(prior, opposite, agree, scratch, search, bits + extra + prior.body_bits[body], all_hits)
        body = _next(bodies, body, end)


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
        end = _end_within(prior, room - form - prior.body_bits[FREE + 1])
        _fitting(agree, turns & yes if arm == NEVER else 0, 0 if arm == NEVER else turns & ~yes, guards, end)
        guard = _next(guards, passed if depth and record[2 * depth] == arm else 0, end)
        while guard < end:
            allows = seen(agree, scratch, guard)
            left, cost = turns & (allows if arm == NEVER else ~allows), form + prior.body_bits[guard]
            # What follows is a dearer literal, or a further step and two literals.
            least = min(prior.body_bits[guard], AND + DEEPER + 2 * prior.body_bits[FREE + 1])
            if cost + least > room:
                break
            if depth == 0 or left != turns:
                _push(search, opposite[guard] if arm == NEVER else guard, arm, bits + cost, left, guard)
            guard = _next(guards, guard, end)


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
        for side in range(2):
            one, free, rest = (test, may, may_not) if side == 0 else (other, may_not, may)
            if turns & free & ~yes == 0 and left >= IF_THEN + cheapest:
                _push(search, one, FREE, start + IF_THEN, turns & ~free, 0)
            _add_branches(
                prior, opposite, agree, scratch, search, one, turns & ~rest, turns & ~free,
                start + IF_ELSE, left - IF_ELSE, hits, side == 0,
            )  # fmt: skip


@inline
def _add_branches(
    prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search, test: int,
    then_turns: int, else_turns: int, bits: float, room: float, hits: int, finish: bool,
) -> None:  # fmt: skip
    """Try each `then` for a test: with a longer rule as its `else` and, if `finish`, with one literal."""
    record, thens, elses, yes = search.record, search.sets[0], search.sets[1], search.counts[YES]
    depth, cheapest = int(record[DEPTH]), prior.body_bits[FREE + 1]
    longer = AND + DEEPER + 2 * cheapest if depth + 1 < MAX_DEPTH and then_turns and else_turns else np.inf
    end = _end_within(prior, room - (OPPOSITE_BRANCH if finish else longer))
    if end <= FREE + 1:
        return
    _fitting(agree, then_turns & yes, then_turns & ~yes, thens, end)
    then, listed = _next(thens, 0, end), False
    hits |= literal_hits(prior.elements, scratch.slots, test, 1)
    while then < end:
        left, so_far = room - prior.body_bits[then], bits + prior.body_bits[then]
        if left >= longer:
            _push(search, test, then, so_far, else_turns, 0)
        if finish:
            else_end, mirror = _end_within(prior, left + SAME_TOPIC), int(opposite[then])
            if not listed:  # the first `then` leaves the most room, so its list serves the others
                _fitting(agree, else_turns & yes, else_turns & ~yes, elses, else_end)
                listed = True
            record[DEPTH], record[2 * depth + 1], record[2 * depth + 2] = depth + 1, test, then
            with_then = hits | literal_hits(prior.elements, scratch.slots, then, 0)
            last = mirror if (seen(agree, scratch, mirror) ^ yes) & else_turns == 0 else -1
            after = 0
            while True:
                if last < 0:
                    last = after = _next(elses, after, else_end)
                    if last >= else_end:
                        break
                cost = _branch_bits(prior, then, last) if after else OPPOSITE_BRANCH
                if cost <= left and last != then and not (after and last == mirror):
                    record[LAST] = last
                    all_hits = with_then | literal_hits(prior.elements, scratch.slots, last, 0)
                    _offer(prior, opposite, agree, scratch, search, so_far + cost, all_hits)
                last = -1
            record[DEPTH], record[2 * depth + 1], record[2 * depth + 2] = depth, 0, 0
        then = _next(thens, then, end)


@helper
def find_cases(prior: Prior, opposite: Array, agree: Array, scratch: Scratch, search: Search) -> None:
    """Find the hypotheses with one body for each of three or four values of a selector."""
    record, yes, chosen = search.record, search.counts[YES], search.chain_turns
    least = min(prior.body_bits[FREE + 1] - SAME_TOPIC, FREE_BRANCH)
    for selector in range(len(prior.selectors)):
        tests = prior.selectors[selector]
        arms = 4 if tests[3] else 3
        so_far = search.chain_bits  # [arm] the cost before it
        so_far[0] = CASE + prior.selector_bits[selector]
        end = _end_within(prior, search.budget[0] - so_far[0] - (arms - 1) * least)
        if end <= FREE + 1:
            continue
        for field in range(RECORD):
            record[field] = 0
        record[DEPTH] = arms - 1
        for arm in range(arms):
            turns = search.counts[ALL] & ~seen(agree, scratch, int(opposite[tests[arm]]))
            _fitting(agree, turns & yes, turns & ~yes, search.sets[arm], end)
            search.sets[arm, 0] |= 0 if turns & ~yes else 1 << FREE
            if turns == 0 or _next(search.sets[arm], 0, end) >= end:
                end = 0
        arm, chosen[0] = 0, 0
        while arm >= 0:
            body = chosen[arm] = _next(search.sets[arm], chosen[arm], end)
            room = search.budget[0] - so_far[arm] - (arms - 1 - arm) * least
            if body >= end or (body != FREE and prior.body_bits[body] - SAME_TOPIC > room):
                arm -= 1
                continue
            cost = FREE_BRANCH if body == FREE else prior.body_bits[body]
            if arm and body != FREE:
                cost = _branch_bits(prior, chosen[arm - 1], body)
            # Three arms alike are an `if`, which the chains have already.
            alike = 0
            for earlier in range(arm):
                alike += chosen[earlier] == body
            if cost > room or alike >= arms - 2:
                continue
            if arm + 1 < arms:
                record[2 * arm + 1], record[2 * arm + 2] = tests[arm], body
                so_far[arm + 1], chosen[arm + 1] = so_far[arm] + cost, 0
                arm += 1
            else:
                record[LAST] = body
                hits = record_hits(prior.elements, opposite, scratch.slots, record)
                hits |= literal_hits(prior.elements, scratch.slots, tests[arm], 1)
                _offer(prior, opposite, agree, scratch, search, so_far[arm] + cost, hits)
