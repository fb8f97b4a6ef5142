"""Searching the rules made of `and`, `or` and `if`, one step at a time and the shortest first."""

import math
from typing import Any

from ...support.kernels import Array, helper, inline
from ...support.randomness import mix
from ..feedback import literal_hits
from ..library.arrays import ALWAYS, FREE, NEVER, TEST_DELAY
from ..records import DEPTH, LAST, RECORD, arm_at, copy_record, test_at
from .branches import add_branches
from .pending import least_step, push
from .search import MOST_BARREN, Search, offer, owing, room_left, slipped, too_much
from .sieve import sift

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
        room = room_left(search, chain["spent"], chain["hits"])
        # An `if` with both branches was finished together with its test.
        if depth == 0 or draft[arm_at(depth - 1)] <= FREE:
            _finish(search, chain, room)
        # A step that settled no card is allowed only as the single step of a rule.
        settled = chain["turns"] != search.read[0]["all"]
        if depth == 0 or (depth < aim["steps"] and settled and room >= least_step(search)):
            _add_guards(search, chain, room)
            if depth + 1 < aim["steps"]:
                _add_tests(search, chain, room)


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
def _finish(search: Search, chain: Any, room: float) -> None:
    """End the chain with each body that fits the turns left."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    single, owed = costs.steps[min(depth, 1)]["single"], owing(search, chain["hits"])
    for i in range(sift(search, search.fitting, chain["passed"], room - single, owed, chain["turns"], 0)):
        rank = search.fitting[i]
        body, bits = int(costs.bodies[rank]), chain["bits"] + single + costs.body_bits[rank]
        if bits > search.aim[0]["budget"]:  # which has fallen
            break
        # `a or b` is idle when `not a and not b` is.
        if depth == 0 or not _idle(
            costs.sample, draft[test_at(depth - 1)] ^ 1, body ^ (draft[arm_at(depth - 1)] != NEVER)
        ):
            draft[LAST] = body
            offer(search, bits, chain["hits"] | literal_hits(search.hearing, body, False))


@inline
def _add_guards(search: Search, chain: Any, room: float) -> None:
    """Extend the chain with `guard and ...` or `guard or ...`. Like operands come cheapest first."""
    costs, depth, yes, turns = search.costs, int(search.draft[DEPTH]), search.read[0]["yes"], chain["turns"]
    steps, single = costs.steps[min(depth, 1)], costs.steps[1]["single"]
    for arm in range(NEVER, ALWAYS + 1):
        # Only one order of the operands is listed, and it stands for the others.
        goes_on = depth > 0 and search.draft[arm_at(depth - 1)] == arm
        form = (steps["and"] if arm == NEVER else steps["or"]) - (math.log2(3) if goes_on else 1.0)
        # What follows is a dearer body, or a further step.
        most = max((room - form - single) / 2, room - form - least_step(search))
        slack = room - form - single - costs.body_bits[0] if search.aim[0]["slip_bits"] < room else most
        decided, start = turns & (yes if arm == NEVER else ~yes), chain["passed"] if goes_on else 0
        for i in range(sift(search, search.fitting, start, slack, 0.0, decided, 0)):
            rank = search.fitting[i]
            if costs.body_bits[rank] > most:
                break
            guard, bits = int(costs.bodies[rank]), form + costs.body_bits[rank]
            left = turns & (search.allows[guard] if arm == NEVER else ~search.allows[guard])
            if depth == 0 or left != turns:
                hits, slips = (
                    chain["hits"] | literal_hits(search.hearing, guard, False),
                    slipped(search, guard, decided),
                )
                rest = min(single + costs.body_bits[rank], least_step(search))
                push(search, chain, guard ^ (arm == NEVER), arm, left, hits, bits, slips, rest)["passed"] = (
                    rank + 1
                )


@inline
def _add_tests(search: Search, chain: Any, room: float) -> None:
    """Extend the chain with an `if`."""
    costs, depth, turns = search.costs, int(search.draft[DEPTH]), chain["turns"]
    steps, cheapest = costs.steps[min(depth, 1)], costs.body_bits[0]
    rest = costs.steps[1]["single"] + cheapest
    least = min(steps["if_then"] + rest, steps["if_else"] + 1 + costs.branches[0]["opposite"] + cheapest)
    dearest = min(room - least, search.read[0]["reach"] - TEST_DELAY)
    search.aim[0]["chain"] += 1
    for rank in range(len(costs.tests)):
        if costs.test_bits[rank] >= dearest or search.aim[0]["work"] < 0:
            break
        test = int(costs.tests[rank])
        if depth and (turns & ~search.allows[test] == 0 or turns & ~search.allows[test ^ 1] == 0):
            continue
        hits = chain["hits"] | literal_hits(search.hearing, test, True)
        for side in range(test, test + 2):
            free = turns & search.allows[side ^ 1]
            slips = slipped(search, ALWAYS, free)
            if slips < room:
                bits = steps["if_then"] + costs.literals[side]["test_bits"]
                push(search, chain, side ^ 1, FREE, turns & ~free, hits, bits, slips, rest)
        _branch_unless_barren(search, chain, rank, hits, room)


@inline
def _branch_unless_barren(search: Search, chain: Any, rank: int, hits: int, room: float) -> None:
    """Many tests split the cards alike, and if no branches fit a cheap one, a dearer is not worth trying.

    Very rarely it would be: two tests may differ on an early turn where a step above them was unknown.
    """
    aim, test, turns = search.aim[0], int(search.costs.tests[rank]), chain["turns"]
    split = mix(hits, turns & search.allows[test]) + mix(hits, turns & search.allows[test ^ 1])
    slot, mark, before = split & MOST_BARREN - 1, split + aim["chain"], aim["found"] + aim["pending"]
    if search.barren[slot] != mark:
        add_branches(search, chain, rank, hits, room - too_much(search, chain["hits"], hits))
        search.barren[slot] = mark if aim["found"] + aim["pending"] == before else 0
