"""Searching the two branches of an `if`, which are independent once its test is fixed."""

from typing import Any, NamedTuple

from ...support.kernels import inline, lowest_bit, popcount
from ..feedback import literal_hits
from ..records import DEPTH, LAST, arm_at, test_at
from .pending import least_step, push
from .search import Search, offer, owing, slipped, too_much
from .sieve import sift, sift_alike

LEAST_PREDICATE = 1.0  # bits
UNSIFTED = -1


class Second(NamedTuple):
    """The branch that still lacks its body."""

    is_else: bool
    turns: int
    barred: int  # the guessed elements that its body must not have
    bits: float  # these two are the rule's so far
    hits: int


@inline
def add_branches(search: Search, chain: Any, rank: int, hits: int, room: float) -> None:
    """Try the test of this rank with both its branches, in what `room` the chain has with these `hits`."""
    costs, draft, depth = search.costs, search.draft, int(search.draft[DEPTH])
    form = costs.steps[min(depth, 1)]["if_else"] + costs.test_bits[rank]
    test, room, owed = int(costs.tests[rank]), room - form, owing(search, hits)
    # Each side has about half of the chance that `form` stands for.
    for side in range(test, test + 2):
        if depth + 1 < search.aim[0]["steps"]:
            _go_on(search, chain, side, form + 1, hits, room - 1)
        draft[DEPTH], draft[test_at(depth)] = depth + 1, side
        _end_mirrored(search, chain["turns"], chain["bits"] + form + 1, hits, room - 1, owed)
        draft[DEPTH], draft[test_at(depth)], draft[arm_at(depth)] = depth, 0, 0
    draft[DEPTH], draft[test_at(depth)] = depth + 1, test
    _end_with_two(search, chain["turns"], chain["bits"] + form, hits, room, owed)
    draft[DEPTH], draft[test_at(depth)], draft[arm_at(depth)] = depth, 0, 0


@inline
def _go_on(search: Search, chain: Any, test: int, form: float, hits: int, room: float) -> None:
    """Queue each `then` that leaves room for a longer rule as its `else`."""
    costs, other = search.costs, search.costs.branches[0]["other"]
    room -= other + least_step(search)
    then_turns, else_turns = chain["turns"] & ~search.allows[test ^ 1], chain["turns"] & ~search.allows[test]
    if room < costs.body_bits[0] or not then_turns or not else_turns:
        return
    for i in range(sift(search, search.fitting, 0, room, 0.0, then_turns, 0)):
        rank = search.fitting[i]
        then, bits = int(costs.bodies[rank]), form + other + costs.body_bits[rank]
        with_then = hits | literal_hits(search.hearing, then, False)
        slips = slipped(search, then, then_turns)
        push(search, chain, test, then, else_turns, with_then, bits, slips, least_step(search))


@inline
def _end_mirrored(search: Search, turns: int, bits: float, hits: int, room: float, owed: float) -> None:
    """End the draft with an `else` that is the opposite of its `then`."""
    costs, draft, step = search.costs, search.draft, int(search.draft[DEPTH]) - 1
    test, opposite = int(draft[test_at(step)]), costs.branches[0]["opposite"]
    # Until two cards are accepted, a body may allow a card just because what it looks back at isn't there.
    later = search.read[0]["yes"] & search.read[0]["yes"] - 1
    else_turns = turns & ~search.allows[test] & (later ^ -later)
    turns = turns & ~search.allows[test ^ 1] | else_turns
    for i in range(sift(search, search.fitting, 0, room - opposite, owed, turns, else_turns)):
        rank = search.fitting[i]
        then = int(costs.bodies[rank])
        draft[arm_at(step)], draft[LAST] = then, then ^ 1
        with_then = hits | literal_hits(search.hearing, then, True)
        offer(search, bits + opposite + costs.body_bits[rank], with_then)


@inline
def _end_with_two(search: Search, turns: int, bits: float, hits: int, room: float, owed: float) -> None:
    """End the draft with any two bodies.

    Pairs are found from the branch with more cards, which few bodies fit. But where feedback is `owed`, the
    pairs whose other branch has a praised element are found from that one, as there are fewer still.
    """
    costs, test = search.costs, int(search.draft[test_at(int(search.draft[DEPTH]) - 1)])
    alike, praised = costs.branches[0]["alike"], search.hearing.now[0]["praised"] if owed else 0
    widest = room - alike - LEAST_PREDICATE
    least_unlike = costs.branches[0]["other"] + costs.steps[1]["single"] + costs.body_bits[0]
    larger = test ^ (popcount(turns & search.allows[test]) < popcount(turns & search.allows[test ^ 1]))
    for smaller in range(1 + (owed > 0)):
        side, barred, others = larger ^ smaller, 0 if smaller else praised, UNSIFTED
        own_turns = turns & ~search.allows[side ^ 1]
        for i in range(sift(search, search.fitting, 0, widest, widest if smaller else owed, own_turns, 0)):
            rank = search.fitting[i]
            left, least = room - costs.body_bits[rank], min(alike + costs.partner_bits[rank], least_unlike)
            if left < least:
                continue
            first = int(costs.bodies[rank])
            own = literal_hits(search.hearing, first, False)
            if smaller and not own & praised:
                continue
            left -= too_much(search, hits, hits | own) + (owing(search, hits | own) if barred else 0.0)
            left -= slipped(search, first, own_turns)
            so_far = bits + costs.body_bits[rank]
            second = Second(side == test, turns & ~search.allows[side], barred, so_far, hits | own)
            if left >= alike + costs.partner_bits[rank]:
                _pair_alike(search, first, second, left - alike)
            if left >= least_unlike:
                others = _pair_unlike(search, first, second, left, room - costs.body_bits[rank], others)


@inline
def _pair_alike(search: Search, first: int, second: Second, room: float) -> None:
    """The second body is cheaper if it is about the subject of the first."""
    costs, subject = search.costs, search.costs.literals[first]["subject"]
    places = sift_alike(search, subject, room, second.turns)
    while places:
        body, places = int(costs.alike[subject, lowest_bit(places)]), places & places - 1
        bits = costs.literals[body]["predicate_bits"]
        if bits > room:
            break
        _offer_pair(search, first, body, second, costs.branches[0]["alike"] + bits)


@inline
def _pair_unlike(search: Search, first: int, second: Second, room: float, widest: float, count: int) -> int:
    """Returns the `count` of bodies that fit the second branch, which are sifted when first needed."""
    costs = search.costs
    other = costs.branches[0]["other"] + costs.steps[1]["single"]
    if count == UNSIFTED:
        count = sift(search, search.branches[0], 0, widest - other, 0.0, second.turns, 0)
    for place in range(count):
        body, bits = int(costs.bodies[search.branches[0, place]]), costs.body_bits[search.branches[0, place]]
        if other + bits > room:
            break
        if costs.literals[body]["subject"] != costs.literals[first]["subject"]:
            _offer_pair(search, first, body, second, other + bits)
    return count


@inline
def _offer_pair(search: Search, first: int, body: int, second: Second, bits: float) -> None:
    draft, own = search.draft, literal_hits(search.hearing, body, False)
    if first >> 1 != body >> 1 and not own & second.barred:
        then = first if second.is_else else body
        draft[arm_at(int(draft[DEPTH]) - 1)], draft[LAST] = then, first + body - then
        offer(search, second.bits + bits, second.hits | own)
