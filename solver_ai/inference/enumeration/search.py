"""Listing every hypothesis that fits the evidence and costs no more than a budget of bits.

A hypothesis pays for its description, for each card that it takes to be misjudged, and for feedback that it
doesn't explain. A rule is a chain of steps that each settle some of the cards played and leave the rest to
what follows. Only the bodies that `sieve.py` lets through are tried, so most of the space is never touched.
"""

from typing import NamedTuple

import numpy as np

from ...support.kernels import Array, helper, inline, popcount
from ...support.lanes import LANES
from ..feedback import Hearing, counted
from ..library.arrays import Costs
from ..readings import Readings
from ..records import FIELD, RECORD, copy_record, predicted

MOST_FOUND, MOST_PENDING, MOST_BRANCHES, MOST_BARREN = 2048, 1 << 15, 48, 2048
AIM = np.dtype(
    [
        ("budget", np.float64),  # it falls if too many are found
        ("slip_bits", np.float64),
        ("work", np.int64),  # left, in looks at 32 bodies
        ("steps", np.int64),  # the most in a chain
        ("found", np.int64),
        ("pending", np.int64),
        ("search", np.int64),  # these two count all that there have been
        ("chain", np.int64),
    ]
)
SUBJECT = np.dtype([("search", np.int64), ("places", np.int64)])  # that last needed it; its bodies then read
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
    praised: Array  # [place] the ranks of the bodies that have an element of a guess that earned something
    praised_wrong: Array  # [place] as `wrong`, for those
    subjects: Array  # [subject] SUBJECT
    alike_wrong: Array  # [subject, place] as `wrong`, for `costs.alike`
    fitting: Array  # [place] the ranks that the last sifting kept
    draft: Array  # [field] the record being put together
    found: Array  # [hypothesis] FOUND
    found_records: Array  # [hypothesis, field]
    chains: Array  # [pending chain] CHAIN
    chain_records: Array  # [pending chain, field]
    branches: Array  # [arm, place] bodies that fit one branch
    arms: Array  # [arm] ARM, of a `case`
    barren: Array  # [slot] marks for the splits of a chain's turns that no branches fit


def new_search(costs: Costs, readings: Readings, hearing: Hearing) -> Search:
    """Room for searches."""
    return Search(
        np.zeros(1, AIM),
        costs,
        *readings[:3],
        hearing,
        praised=np.zeros(len(costs.bodies) + LANES, np.uint16),
        praised_wrong=np.zeros(len(costs.bodies), np.int32),
        subjects=np.zeros(len(costs.alike), SUBJECT),
        alike_wrong=np.zeros(costs.alike.shape, np.int32),
        fitting=np.empty(len(costs.bodies), np.uint16),
        draft=np.zeros(RECORD, FIELD),
        found=np.empty(MOST_FOUND, FOUND),
        found_records=np.empty((MOST_FOUND, RECORD), FIELD),
        chains=np.empty(MOST_PENDING, CHAIN),
        chain_records=np.empty((MOST_PENDING, RECORD), FIELD),
        branches=np.empty((4, MOST_BRANCHES), np.uint16),
        arms=np.empty(4, ARM),
        barren=np.zeros(MOST_BARREN, np.int64),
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


@inline
def slipped(search: Search, literal: int, turns: int) -> float:
    """What a literal pays for the cards of `turns` that it judges otherwise than the Master did."""
    return search.aim[0]["slip_bits"] * popcount((search.allows[literal] ^ search.read[0]["yes"]) & turns)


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
