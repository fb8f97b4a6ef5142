"""Searching the rules that are one `case`."""

from ...support.kernels import Array, helper
from ..evidence import Scratch, seen
from ..feedback import literal_hits, record_hits
from ..space.costs import Prior
from ..space.tables import DEPTH, FREE, LAST, RECORD
from .search import (
    ALL,
    CASE,
    FREE_BRANCH,
    SAME_TOPIC,
    YES,
    Search,
    branch_bits,
    end_within,
    fitting,
    next_literal,
    offer,
)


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
        end = end_within(prior, search.budget[0] - so_far[0] - (arms - 1) * least)
        if end <= FREE + 1:
            break  # they come cheapest first
        for field in range(RECORD):
            record[field] = 0
        record[DEPTH] = arms - 1
        for arm in range(arms):
            turns = search.counts[ALL] & ~seen(agree, scratch, int(opposite[tests[arm]]))
            fitting(agree, turns, 0, search.sets[arm], end)
            search.sets[arm, 0] |= 0 if turns & ~yes else 1 << FREE
            if turns == 0 or next_literal(search.sets[arm], 0, end) >= end:
                end = 0
        arm, chosen[0] = 0, 0
        while arm >= 0:
            body = chosen[arm] = next_literal(search.sets[arm], chosen[arm], end)
            room = search.budget[0] - so_far[arm] - (arms - 1 - arm) * least
            if body >= end or (body != FREE and prior.body_bits[body] - SAME_TOPIC > room):
                arm -= 1
                continue
            cost = FREE_BRANCH if body == FREE else prior.body_bits[body]
            if arm and body != FREE:
                cost = branch_bits(prior, chosen[arm - 1], body)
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
                offer(opposite, agree, scratch, search, so_far[arm] + cost, hits)
