"""One table of a run, with everything about it resolved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..game.house_rules import Setup
from ..game.master import NamedRule
from .plugins import PLAIN, Plugin, Spec

TURNS_PER_BATCH = 600_000  # keeps a batch's memory level when rounds can be very long


@dataclass(frozen=True)
class Cell:
    """One combination of a sweep's values; a run without a sweep has one."""

    number: int
    swept: dict[str, Any]  # as they appear in the results' columns
    setup: Setup
    seed: int
    rules: Sequence[NamedRule]  # round i plays rule i mod n, unless the Master chooses in stages from these
    seats: tuple[Spec, ...]
    judge: Plugin | None
    master: Spec = PLAIN
    stage: int | None = None  # the Master's

    @property
    def batch_size(self) -> int:
        """How many rounds it is best to play at once."""
        wanted = min(int(seat.plugin.load().batch_size) for seat in self.seats)
        return max(1, min(wanted, TURNS_PER_BATCH // self.setup.most_turns))
