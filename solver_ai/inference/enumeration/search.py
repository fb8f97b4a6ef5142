"""Listing every hypothesis that fits the evidence and costs no more than a budget of bits.

A hypothesis pays for its description, for each card that it takes to be misjudged, and for feedback that it
doesn't explain. A rule is a chain of steps that each settle some of the cards played and leave the rest to
what follows. Bodies are tried against those cards 32 at a time, so most of the space is never touched.
"""

from typing import NamedTuple

import numpy as np

from ...support import lanes
from ...support.kernels import Array, helper, inline, lowest_bit, popcount
from ...support.lanes import LANES, filled, load
from ..feedback import Hearing, counted, literal_hits
from ..library.arrays import Costs
from ..readings import Readings, quarters
from ..records import FIELD, RECORD, copy_record, predicted

MOST_FOUND, MOST_PENDING, MOST_BRANCHES = 2048, 1 << 15, 48
AIM = np.dtype(
    [
        ("budget", np.float64),  # it falls if too many are found
        ("long_rules", np.float64),  # how many bits less rules of several steps get
        ("slip_bits", np.float64),
        ("work", np.int64),  # left, in looks at 32 bodies
        ("found", np.int64),
        ("pending", np.int64),
    ]
)
FOUND = np.dtype([("bits", np.float64), ("slips", np.int64), ("surprises", np.int64), ("cost", np.float64)])
CHAIN = np.dtype(
    [
        ("bits", np.float64),  # of its description so far
        ("spent", np.float64),  # those, and its slips
        ("turns", np.int64),  # that it leaves unsettled
        ("hits", np.int64),
        ("passed", np.int64),  # the rank that the next operand of its last `and` or `or` starts from
    ]
)
ARM = np.dtype(
    [
        ("turns", np.int64),
        ("count", np.int64),  # of the bodies that fit them
        ("tried", np.int64),
        ("bits", np.float64),  # these two as in CHAIN, for the arms before it
        ("spent", np.float64),
    ]
)


class Search(NamedTuple):
    """One search's inputs, results and working space."""

    aim: Array  # [1] AIM
    costs: Costs
    read: Array  # these three are the round's `Readings`
    allows: Array
    wrong: Array
    hearing: Hearing
    next_praised: (
        Array  # [rank] the first body from it on that has an element of a guess that earned something
    )
    draft: Array  # [field] the record being put together
    found: Array  # [hypothesis] FOUND
    found_records: Array  # [hypothesis, field]
    chains: Array  # [pending chain] CHAIN
    chain_records: Array  # [pending chain, field]
    branches: Array  # [arm, place] bodies that fit one branch
    arms: Array  # [arm] ARM, of a `case`


def new_search(costs: Costs, readings: Readings, hearing: Hearing) -> Search:
    """Room for searches."""
    return Search(
        np.zeros(1, AIM),
        costs,
        *readings[:3],
        hearing,
        next_praised=np.zeros(len(costs.bodies), np.int64),
        draft=np.zeros(RECORD, FIELD),
        found=np.empty(MOST_FOUND, FOUND),
        found_records=np.empty((MOST_FOUND, RECORD), FIELD),
        chains=np.empty(MOST_PENDING, CHAIN),
        chain_records=np.empty((MOST_PENDING, RECORD), FIELD),
        branches=np.empty((4, MOST_BRANCHES), np.int64),
        arms=np.empty(4, ARM),
    )


@inline
def room_left(search: Search, spent: float, hits: int) -> float:
    """What a partial rule with these `hits` has left of the budget."""
    return search.aim[0]["budget"] - spent - counted(search.hearing, hits)["partial_bits"]


@inline
def too_much(search: Search, hits: int, more_hits: int) -> float:
    """What a partial rule pays for gaining elements that would have earned a guess more than it got."""
    if more_hits == hits:
        return 0.0
    before = counted(search.hearing, hits)["partial_bits"]
    return counted(search.hearing, more_hits)["partial_bits"] - before


@inline
def owing(search: Search, hits: int) -> float:
    """What a partial rule with these `hits` will pay besides, unless it gains a praised element."""
    heard = counted(search.hearing, hits)
    return heard["whole_bits"] - heard["partial_bits"]


@helper
def mark_praised(search: Search) -> None:
    """Set `next_praised` for the bodies that have been read."""
    following, praised = search.read[0]["bodies"], search.hearing.now[0]["praised"]
    for rank in range(following - 1 if praised else -1, -1, -1):
        if literal_hits(search.hearing, int(search.costs.bodies[rank]), True) & praised:
            following = rank
        search.next_praised[rank] = following


@inline
def slipped(search: Search, literal: int, turns: int) -> float:
    """What a literal pays for the cards of `turns` that it judges otherwise than the Master did."""
    return search.aim[0]["slip_bits"] * popcount((search.allows[literal] ^ search.read[0]["yes"]) & turns)


@inline
def next_fitting(search: Search, rank: int, room: float, owed: float, turns: int, reversed_turns: int) -> int:
    """The first body from `rank` on that may fit `turns` within `room` bits, slips included; else -1.

    One with no praised element has `owed` bits less. On `reversed_turns` it is to say the opposite. Only the
    first 32 turns are looked at.
    """
    aim, body_bits, within = search.aim[0], search.costs.body_bits, search.costs.bodies_within
    end = min(within[quarters(room)], search.read[0]["bodies"])
    only_praised = within[quarters(room - owed)]
    looked_at, reversed_lanes = filled(turns), filled(reversed_turns)
    while rank < end:
        if rank >= only_praised:
            rank = search.next_praised[rank]
            if rank >= end:
                break
        wrong = lanes.both(lanes.toggled(load(search.wrong, rank), reversed_lanes), looked_at)
        if room - body_bits[rank] < aim["slip_bits"]:
            fitting = lanes.equal(wrong, filled(0))
        else:
            fitting = lanes.at_most(
                lanes.ones(wrong), filled(int((room - body_bits[rank]) / aim["slip_bits"]))
            )
        aim["work"] -= 1
        if not fitting:
            rank += LANES
            continue
        rank += lowest_bit(fitting)
        if rank < end and (rank < only_praised or search.next_praised[rank] == rank):
            return rank
    return -1


@inline
def offer(search: Search, bits: float, hits: int) -> None:
    """Keep the draft if it is within the budget, with its feedback and its slips."""
    aim, heard = search.aim[0], counted(search.hearing, hits)
    aim["work"] -= 4
    if bits + heard["whole_bits"] > aim["budget"]:
        return
    # A test that was unknown on a short trail settled nothing above, so the whole is checked here.
    slips = popcount(predicted(search.allows, search.draft) ^ search.read[0]["yes"])
    cost = bits + heard["whole_bits"] + slips * aim["slip_bits"]
    if cost <= aim["budget"]:
        found = search.found[aim["found"]]
        found["bits"], found["slips"], found["surprises"], found["cost"] = (
            bits,
            slips,
            heard["surprises"],
            cost,
        )
        copy_record(search.draft, search.found_records[aim["found"]])
        aim["found"] += 1
        if aim["found"] == MOST_FOUND:
            tighten(search.aim, search.found, search.found_records, MOST_FOUND // 2)


@helper
def tighten(aims: Array, found: Array, records: Array, most: int) -> None:
    """Lower the budget until no more than `most` hypotheses remain."""
    aim = aims[0]
    while aim["found"] > most:
        aim["budget"] -= 0.25
        kept = 0
        for i in range(aim["found"]):
            if found[i]["cost"] <= aim["budget"]:
                found[kept] = found[i]
                copy_record(records[i], records[kept])
                kept += 1
        aim["found"] = kept


@inline
def gather(search: Search, arm: int, room: float, owed: float, turns: int, hits: int) -> int:
    """Put the cheapest bodies that fit `turns` in `search.branches[arm]`, and return how many they are.

    `room` is what a partial rule with these `hits` has left.
    """
    count, rank = 0, next_fitting(search, 0, room, owed, turns, 0)
    while rank >= 0 and count < MOST_BRANCHES:
        body = int(search.costs.bodies[rank])
        feedback = too_much(search, hits, hits | literal_hits(search.hearing, body, False))
        if search.costs.body_bits[rank] + slipped(search, body, turns) + feedback <= room:
            search.branches[arm, count], count = body, count + 1
        rank = next_fitting(search, rank + 1, room, owed, turns, 0)
    return count
