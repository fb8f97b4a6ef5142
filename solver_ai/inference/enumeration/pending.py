"""The queue of chains that still lack their end."""

from typing import Any

from ...support.kernels import inline
from ..records import DEPTH, arm_at, copy_record, test_at
from .search import MOST_PENDING, Search, room_left


@inline
def push(
    search: Search,
    chain: Any,
    test: int,
    arm: int,
    turns: int,
    hits: int,
    bits: float,
    slips: float,
    rest: float,
) -> Any:
    """Queue the draft with one more step of so many `bits`, if that leaves room for the `rest`.

    Returns its CHAIN. One that isn't queued, or finds the queue full, is written over and never read.
    """
    aim, depth = search.aim[0], int(search.draft[DEPTH])
    longer, spent = search.chains[aim["pending"]], chain["spent"] + bits + slips
    if room_left(search, spent, hits) >= rest:
        record = search.chain_records[aim["pending"]]
        aim["pending"] = min(aim["pending"] + 1, MOST_PENDING - 1)
        copy_record(search.draft, record)
        record[DEPTH], record[test_at(depth)], record[arm_at(depth)] = depth + 1, test, arm
        longer["bits"], longer["spent"] = chain["bits"] + bits, spent
        longer["turns"], longer["hits"], longer["passed"] = turns, hits, 0
    return longer


@inline
def least_step(search: Search) -> float:
    """The least that a later step and the end after it can cost."""
    later, cheapest = search.costs.steps[1], search.costs.body_bits[0]
    return min(later["and"], later["or"]) - 1 + later["single"] + 2 * cheapest
