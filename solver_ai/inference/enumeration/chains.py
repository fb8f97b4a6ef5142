"""Searching the rules made of `and`, `or` and `if`, one step at a time and the shortest first."""

import math
from typing import Any

from ...support.kernels import Array, helper, inline
from ..feedback import literal_hits
from ..library.arrays import ALWAYS, FREE, NEVER, TEST_DELAY
from ..records import DEPTH, LAST, MAX_DEPTH, RECORD, arm_at, copy_record, test_at
from .branches import add_branches
from .pending import least_step, push
from .search import Search, next_fitting, offer, owing, room_left, slipped

CHAIN_WORK = 10


@helper
def find_chains(search: Search) -> None:
    """Find the hypotheses made of `and`, `or` and `if`."""
    aim, draft, start = search.aim[0], search.draft, search.chains[0]
    for field in range(RECORD):
        search.chain_records[0, field] = 0
    start["bits"], start["spent"], start["turns"], start["hits"], start["passed"] = (
        0.0,
        0.0,
        search.read[0]["all"],
        0,
        0,
    )
    aim["pending"], place = 1, 0
    while place < aim["pending"] and aim["work"] > 0:
        chain = search.chains[place]
        copy_record(search.chain_records[place], draft)
        place, depth = place + 1, int(draft[DEPTH])
        aim["work"] -= CHAIN_WORK
        # An `if` with both branches was finished together with its test.
        if depth == 0 or draft[arm_at(depth - 1)] <= FREE:
            _finish(search, chain)
        # A step that settled no card is allowed only as the single step of a rule.
        if depth == 0 or (depth < MAX_DEPTH and chain["turns"] != search.read[0]["all"]):
            _add_guards(search, chain)
            _add_tests(search, chain)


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
def _finish(search: Search, chain: Any) -> None:
    """End the chain with each body that fits the turns left."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    single = costs.steps[min(depth, 1)]["single"]
    room, owed = room_left(search, chain["spent"] + single, chain["hits"]), owing(search, chain["hits"])
    rank = next_fitting(search, chain["passed"], room, owed, chain["turns"], 0)
    while rank >= 0:
        body = draft[LAST] = int(costs.bodies[rank])
        # `a or b` is idle when `not a and not b` is.
        if depth == 0 or not _idle(
            costs.sample, draft[test_at(depth - 1)] ^ 1, body ^ (draft[arm_at(depth - 1)] != NEVER)
        ):
            hits = chain["hits"] | literal_hits(search.hearing, body, False)
            offer(search, chain["bits"] + single + costs.body_bits[rank], hits)
            room = room_left(search, chain["spent"] + single, chain["hits"])
        rank = next_fitting(search, rank + 1, room, owed, chain["turns"], 0)


@inline
def _add_guards(search: Search, chain: Any) -> None:
    """Extend the chain with `guard and ...` or `guard or ...`. Like operands come cheapest first."""
    costs, depth, yes, turns = search.costs, int(search.draft[DEPTH]), search.read[0]["yes"], chain["turns"]
    steps, single = costs.steps[min(depth, 1)], costs.steps[1]["single"]
    for arm in (NEVER, ALWAYS):
        # Only one order of the operands is listed, and it stands for the others.
        goes_on = depth > 0 and search.draft[arm_at(depth - 1)] == arm
        form = (steps["and"] if arm == NEVER else steps["or"]) - (math.log2(3) if goes_on else 1.0)
        room = room_left(search, chain["spent"] + form, chain["hits"]) - (
            search.aim[0]["long_rules"] if depth else 0.0
        )
        # What follows is a dearer body, or a further step.
        most = max((room - single) / 2, room - least_step(search))
        decided = turns & (yes if arm == NEVER else ~yes)
        slack = room - single - costs.body_bits[0] if search.aim[0]["slip_bits"] < room else most
        rank = next_fitting(search, chain["passed"] if goes_on else 0, slack, 0.0, decided, 0)
        while rank >= 0 and costs.body_bits[rank] <= most:
            guard, bits = int(costs.bodies[rank]), form + costs.body_bits[rank]
            left = turns & (search.allows[guard] if arm == NEVER else ~search.allows[guard])
            hits, slips = (
                chain["hits"] | literal_hits(search.hearing, guard, False),
                slipped(search, guard, decided),
            )
            rest = min(single + costs.body_bits[rank], least_step(search))
            if (depth == 0 or left != turns) and room_left(
                search, chain["spent"] + bits + slips, hits
            ) >= rest:
                longer = push(search, guard ^ (arm == NEVER), arm, left, hits)
                longer["bits"], longer["spent"] = chain["bits"] + bits, chain["spent"] + bits + slips
                longer["passed"] = rank + 1
            rank = next_fitting(search, rank + 1, slack, 0.0, decided, 0)


@inline
def _add_tests(search: Search, chain: Any) -> None:
    """Extend the chain with an `if`."""
    costs, depth, turns = search.costs, int(search.draft[DEPTH]), chain["turns"]
    steps, cheapest = costs.steps[min(depth, 1)], costs.body_bits[0]
    rest = costs.steps[1]["single"] + cheapest
    least = min(steps["if_then"] + rest, steps["if_else"] + costs.branches[0]["opposite"] + cheapest)
    extra = search.aim[0]["long_rules"] if depth else 0.0
    room = room_left(search, chain["spent"], chain["hits"]) - least - extra
    dearest = min(room, search.read[0]["reach"] - TEST_DELAY)
    for rank in range(len(costs.tests)):
        if costs.test_bits[rank] >= dearest or search.aim[0]["work"] < 0:
            break
        test = costs.tests[rank]
        if depth and (turns & ~search.allows[test] == 0 or turns & ~search.allows[test ^ 1] == 0):
            continue
        hits = chain["hits"] | literal_hits(search.hearing, test, True)
        for side in (test, test ^ 1):
            free, bits = turns & search.allows[side ^ 1], steps["if_then"] + costs.literals[side]["test_bits"]
            slips = slipped(search, ALWAYS, free)
            if room_left(search, chain["spent"] + bits + slips, hits) >= rest + extra:
                longer = push(search, side ^ 1, FREE, turns & ~free, hits)
                longer["bits"], longer["spent"] = chain["bits"] + bits, chain["spent"] + bits + slips
        add_branches(search, chain, rank, hits)
