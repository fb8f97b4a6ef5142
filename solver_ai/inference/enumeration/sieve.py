"""Sifting the bodies for those that fit some of the cards played, 32 bodies at a time."""

from typing import Any

from ...support import lanes
from ...support.kernels import Array, helper, inline, lowest_bit
from ...support.lanes import LANES, filled, load
from ..feedback import literal_hits
from ..library.arrays import NEVER
from ..readings import quarters
from .search import Search


@helper
def list_praised(search: Search) -> None:
    """List the bodies, of those that have been read, with an element of a guess that earned something."""
    praised, count = search.hearing.now[0]["praised"], 0
    for rank in range(search.read[0]["bodies"] if praised else 0):
        if literal_hits(search.hearing, int(search.costs.bodies[rank]), True) & praised:
            search.praised[count], search.praised_wrong[count] = rank, search.wrong[rank]
            count += 1
    for place in range(count, count + LANES):
        search.praised[place] = len(search.costs.bodies)  # past any rank


@inline
def _fitting(wrong: Any, turns: int, slips: int) -> int:
    """As bits, the lanes that are `wrong` on no more than so many of the first 32 `turns`."""
    wrong = lanes.both(wrong, filled(turns))
    return lanes.at_most(lanes.ones(wrong), filled(slips)) if slips else lanes.equal(wrong, filled(0))


@inline
def sift(search: Search, kept: Array, start: int, room: float, owed: float, turns: int, opposed: int) -> int:
    """Fill `kept` with the ranks from `start` of bodies that may fit `turns` in `room` bits, and count them.

    Slips take room, and a body with no praised element has `owed` bits less. On the turns that are `opposed`
    a body is to say the opposite of the Master.
    """
    aim, within, read = search.aim[0], search.costs.bodies_within, search.read[0]["bodies"]
    end, plain_end = min(within[quarters(room)], read), min(within[quarters(room - owed)], read)
    slipping = within[quarters(room - aim["slip_bits"])]
    count, rank = 0, start
    while rank < plain_end and count < len(kept):
        slips = int((room - search.costs.body_bits[rank]) / aim["slip_bits"]) if rank < slipping else 0
        fitting = _fitting(lanes.toggled(load(search.wrong, rank), filled(opposed)), turns, slips)
        while fitting and count < len(kept):
            kept[count] = rank + lowest_bit(fitting)
            count, fitting = count + (kept[count] < plain_end), fitting & fitting - 1
        rank += LANES
    aim["work"] -= 1 + (rank - start) // LANES + count
    place, start = 0, max(start, plain_end)
    while start < end and search.praised[place] < end:
        slips = int((room - search.costs.body_bits[start]) / aim["slip_bits"]) if start < slipping else 0
        fitting = _fitting(lanes.toggled(load(search.praised_wrong, place), filled(opposed)), turns, slips)
        while fitting and count < len(kept):
            kept[count] = search.praised[place + lowest_bit(fitting)]
            count, fitting = count + (start <= kept[count] < end), fitting & fitting - 1
        place += LANES
    return count


@inline
def sift_alike(search: Search, subject: int, room: float, turns: int) -> int:
    """As bits, the places in `costs.alike[subject]` of the bodies that may fit `turns`.

    `room` is for a predicate and its slips.
    """
    bodies, known, aim = search.costs.alike[subject], search.subjects[subject], search.aim[0]
    if known["search"] != aim["search"]:
        known["search"], known["places"] = aim["search"], 0
        for place in range(LANES):
            if bodies[place] == NEVER:
                break
            if bodies[place] < search.read[0]["literals"]:
                search.alike_wrong[subject, place] = search.allows[bodies[place]] ^ search.read[0]["yes"]
                known["places"] |= 1 << place
    slips = 0 if room < aim["slip_bits"] else int(room / aim["slip_bits"])
    return _fitting(load(search.alike_wrong, LANES * subject), turns, slips) & known["places"]
