"""Searching the two branches of an `if`, which are independent once its test is fixed."""

from typing import Any

from ...support.kernels import inline
from ..feedback import literal_hits
from ..library.arrays import NEVER
from ..records import DEPTH, LAST, MAX_DEPTH, arm_at, test_at
from .pending import least_step, push
from .search import Search, gather, next_fitting, offer, owing, room_left, slipped, too_much

THEN, ELSE = 0, 1  # rows of `Search.branches`
LEAST_PREDICATE = 1.0  # bits


@inline
def add_branches(search: Search, chain: Any, rank: int, hits: int) -> None:
    """Try the test of this rank with both its branches."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    form = costs.steps[min(depth, 1)]["if_else"] + costs.test_bits[rank]
    room = room_left(search, chain["spent"] + form, hits) - (search.aim[0]["long_rules"] if depth else 0.0)
    test = costs.tests[rank]
    for side in (test, test ^ 1):
        if depth + 1 < MAX_DEPTH:
            _go_on(search, chain, side, form, hits, room)
        # Each side has about half of the chance that `form` stands for.
        draft[DEPTH], draft[test_at(depth)] = depth + 1, side
        _end_mirrored(search, chain["turns"], chain["bits"] + form + 1, hits, room - 1)
        if side == test:
            _end_with_two(search, chain["turns"], chain["bits"] + form, hits, room)
        draft[DEPTH], draft[test_at(depth)], draft[arm_at(depth)] = depth, 0, 0


@inline
def _go_on(search: Search, chain: Any, test: int, form: float, hits: int, room: float) -> None:
    """Queue each `then` that leaves room for a longer rule as its `else`."""
    costs, form = search.costs, form + 1 + search.costs.branches[0]["other"]
    room -= 1 + costs.branches[0]["other"] + least_step(search)
    then_turns, else_turns = chain["turns"] & ~search.allows[test ^ 1], chain["turns"] & ~search.allows[test]
    rank = next_fitting(search, 0, room, 0.0, then_turns, 0) if then_turns and else_turns else -1
    while rank >= 0:
        then, bits = int(costs.bodies[rank]), form + costs.body_bits[rank]
        spent = chain["spent"] + bits + slipped(search, then, then_turns)
        with_then = hits | literal_hits(search.hearing, then, False)
        if room_left(search, spent, with_then) >= least_step(search):
            longer = push(search, test, then, else_turns, with_then)
            longer["bits"], longer["spent"] = chain["bits"] + bits, spent
        rank = next_fitting(search, rank + 1, room, 0.0, then_turns, 0)


@inline
def _end_mirrored(search: Search, turns: int, bits: float, hits: int, room: float) -> None:
    """End the draft with an `else` that is the opposite of its `then`."""
    costs, draft, step = search.costs, search.draft, int(search.draft[DEPTH]) - 1
    test, opposite = int(draft[test_at(step)]), costs.branches[0]["opposite"]
    # Until two cards are accepted, a body may allow a card just because what it looks back at isn't there.
    later = search.read[0]["yes"] & search.read[0]["yes"] - 1
    else_turns = turns & ~search.allows[test] & (later ^ -later)
    turns = turns & ~search.allows[test ^ 1] | else_turns
    owed = owing(search, hits)
    rank = next_fitting(search, 0, room - opposite, owed, turns, else_turns)
    while rank >= 0:
        then = int(costs.bodies[rank])
        draft[arm_at(step)], draft[LAST] = then, then ^ 1
        offer(
            search, bits + opposite + costs.body_bits[rank], hits | literal_hits(search.hearing, then, True)
        )
        rank = next_fitting(search, rank + 1, room - opposite, owed, turns, else_turns)


@inline
def _end_with_two(search: Search, turns: int, bits: float, hits: int, room: float) -> None:
    """End the draft with any two bodies. The second is cheaper if it is about the subject of the first."""
    costs, draft, step = search.costs, search.draft, int(search.draft[DEPTH]) - 1
    test, branch = int(draft[test_at(step)]), costs.branches[0]
    then_turns, else_turns = turns & ~search.allows[test ^ 1], turns & ~search.allows[test]
    other = branch["other"] + costs.steps[1]["single"]
    widest, owed = room - branch["alike"] - LEAST_PREDICATE, owing(search, hits)
    if owed and next_fitting(search, 0, widest, widest, else_turns, 0) >= 0:
        owed = 0.0  # the `else` may pay it
    thens = gather(search, THEN, widest, owed, then_turns, hits)
    if thens == 0:
        return
    least_then = costs.literals[search.branches[THEN, 0]]["body_bits"]
    elses = gather(search, ELSE, room - other - least_then, 0.0, else_turns, hits)
    for i in range(thens):
        then = draft[arm_at(step)] = search.branches[THEN, i]
        so_far, subject = costs.literals[then]["body_bits"], costs.literals[then]["subject"]
        with_then = hits | literal_hits(search.hearing, then, False)
        left = room - so_far - slipped(search, then, then_turns) - too_much(search, hits, with_then)
        for place in range(costs.alike.shape[1]):
            last = draft[LAST] = int(costs.alike[subject, place])
            more = branch["alike"] + costs.literals[last]["predicate_bits"]
            if last == NEVER or more > left:
                break
            if (
                last >> 1 != then >> 1
                and last < search.read[0]["literals"]
                and more + slipped(search, last, else_turns) <= left
            ):
                offer(search, bits + so_far + more, with_then | literal_hits(search.hearing, last, False))
        for place in range(elses):
            last = draft[LAST] = search.branches[ELSE, place]
            more = other + costs.literals[last]["body_bits"]
            if more > left:
                break
            if last >> 1 != then >> 1 and costs.literals[last]["subject"] != subject:
                offer(search, bits + so_far + more, with_then | literal_hits(search.hearing, last, False))
