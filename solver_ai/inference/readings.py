"""What each literal says of the cards played in the round in hand, as one bit for each turn."""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array, helper, inline
from .evidence import Facts, lay_trail
from .library.arrays import QUARTERS, Costs, Judging
from .library.circuit import SITUATIONS, Bench, new_bench, work_out
from .library.library import Library

WINDOW = SITUATIONS  # a longer round's later cards are checked one by one
READ = np.dtype(
    [
        ("all", np.int64),  # the turns, as bits
        ("yes", np.int64),  # those whose card follows the secret
        ("reach", np.float64),  # the bits within which literals are read
        ("nodes", np.int64),  # how far the circuit, the literals and the bodies have been read
        ("literals", np.int64),
        ("bodies", np.int64),
    ]
)


class Readings(NamedTuple):
    """Literals are read only as a search comes to need them."""

    so_far: Array  # [1] READ
    allows: Array  # [literal] the turns whose card it allows
    wrong: Array  # [rank of a body] int32: those of the first 32 turns that it misjudges
    bench: Bench


def new_readings(library: Library, longest_trail: int) -> Readings:
    """Room for a library's readings."""
    costs, bench = library.costs, new_bench(library.judging.circuit, longest_trail)
    return Readings(
        np.zeros(1, READ),
        np.empty(len(costs.literals), np.int64),
        np.zeros(len(costs.bodies), np.int32),
        bench,
    )


@inline
def quarters(bits: float) -> int:
    """The place of so many bits in a table by quarter bits."""
    return int(min(max(4 * bits, 0.0), QUARTERS - 1))


@helper
def take_up(facts: Facts, readings: Readings, row: int) -> None:
    """Make `row` the round in hand, with nothing read yet."""
    bench, so_far, played = readings.bench, readings.so_far[0], min(facts.cards_played[row], WINDOW)
    lay_trail(facts, row, played, bench.trail)
    length = yes = 0
    for turn in range(played):
        bench.cards[turn], bench.lengths[turn] = facts.cards[row, turn], length
        length += facts.accepted[row, turn]
        yes |= int(facts.accepted[row, turn]) << turn
    bench.setting[0]["situations"] = played
    so_far["all"], so_far["yes"] = (1 << played) - 1 if played < WINDOW else -1, yes
    so_far["nodes"], so_far["literals"], so_far["bodies"] = 1, 0, 0


@helper
def read_within(judging: Judging, costs: Costs, readings: Readings, bits: float) -> None:
    """Read the literals that a search with so many bits for one of them may need."""
    so_far, place = readings.so_far[0], quarters(bits)
    so_far["reach"] = bits
    if costs.literals_within[place] <= so_far["literals"]:
        return
    everything, yes, sure = so_far["all"], so_far["yes"], readings.bench.sure
    work_out(judging.circuit, readings.bench, so_far["nodes"], costs.nodes_within[place])
    for literal in range(so_far["literals"], costs.literals_within[place]):
        readings.allows[literal] = ~sure[judging.wires[literal] ^ 1] & everything
    for rank in range(so_far["bodies"], costs.bodies_within[place]):
        readings.wrong[rank] = readings.allows[costs.bodies[rank]] ^ yes
    so_far["nodes"], so_far["literals"] = costs.nodes_within[place], costs.literals_within[place]
    so_far["bodies"] = costs.bodies_within[place]
