"""The queue of chains that still lack their end."""

from typing import Any

from ...support.kernels import inline
from ..records import DEPTH, arm_at, copy_record, test_at
from .search import MOST_PENDING, Search


@inline
def push(search: Search, test: int, arm: int, turns: int, hits: int) -> Any:
    """Queue the draft with one more step. Returns its CHAIN, for the caller to price.

    When the queue is full its last place is written over, and never read.
    """
    aim, depth = search.aim[0], int(search.draft[DEPTH])
    chain, record = search.chains[aim["pending"]], search.chain_records[aim["pending"]]
    aim["pending"] = min(aim["pending"] + 1, MOST_PENDING - 1)
    copy_record(search.draft, record)
    record[DEPTH], record[test_at(depth)], record[arm_at(depth)] = depth + 1, test, arm
    chain["turns"], chain["hits"], chain["passed"] = turns, hits, 0
    return chain


@inline
def least_step(search: Search) -> float:
    """The least that a later step and the end after it can cost."""
    later = search.costs.steps[1]
    return (
        min(later["and"], later["or"])
        - 1
        + later["single"]
        + 2 * search.costs.body_bits[0]
        + search.aim[0]["long_rules"]
    )
