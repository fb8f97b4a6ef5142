"""Adding up one cell's rounds shard by shard, so that memory stays level."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..game.scoring import VERDICTS
from ..game.setup import Mode, Setup
from ..runs.results import Results
from ..support.jit import Array
from .pairing import PER_INVESTIGATOR, numbers_of, values_of
from .statistics import Estimate, from_sums, possible

_COLUMNS = ["round", "solved", "cards", "wrong_guesses", "winner", "players"]


class Tally:
    """Per rule, the count, sum and sum of squares of each measure."""

    def __init__(self, setup: Setup, rules: list[tuple[str, str]]) -> None:
        self.setup, self.rules = setup, rules
        self.sums: dict[str, Array] = defaultdict(lambda: np.zeros((3, len(rules))))
        self.cards = np.zeros(setup.most_turns + 1, int)

    def add(self, table: pa.Table, rule: Array) -> None:
        """Count some rounds, each of which played the rule at its place in `rule`."""
        names = [name for name in table.column_names if name not in ("round", "verdict", "players")]
        names += [name for name, (source, _) in PER_INVESTIGATOR.items() if source in names]
        column = {name: values_of(table, name) for name in names}
        solved, winner, bracket = column["solved"], column.pop("winner"), column.pop("bracket", None)
        self.cards += np.bincount(column["cards"][solved == 1].astype(int), minlength=len(self.cards))
        unknown = solved * 0  # NaN if a round on paper has no ending, and so are the shares below
        column |= {f"seat {seat}": (winner == seat) + unknown for seat in range(self.setup.seats)}
        if bracket is not None:
            column |= {name: (bracket == n) + unknown for n, name in enumerate(self.setup.bracket_names())}
        if "verdict" in table.column_names:
            # As a pattern, since `pc.equal` would import pandas to read the name.
            column |= {name: numbers_of(pc.match_like(table["verdict"], name)) for name in VERDICTS}
        counts = np.bincount(rule, minlength=len(self.rules))
        for name, values in column.items():
            if (known := ~np.isnan(values)).all():
                self._add(name, rule, values, counts)
            else:
                self._add(name, rule[known], values[known], np.bincount(rule[known], minlength=len(counts)))

    def _add(self, name: str, rule: Array, values: Array, counts: Array) -> None:
        self.sums[name] += (
            counts,
            np.bincount(rule, values, len(counts)),
            np.bincount(rule, values**2, len(counts)),
        )

    def mean(self, name: str, share: bool = False, rule: int | None = None) -> Estimate:
        """A measure's mean, over all rules or for one."""
        counts, sums, squares = self.sums[name] if rule is None else self.sums[name][:, [rule]]
        return possible(from_sums(counts, sums, squares, share), name, self.setup)


def tally_of(results: Results, cell: int) -> Tally:
    """All of a cell's stored rounds."""
    tally = Tally(results.setup(cell), results.rules(cell))
    for piece in results.scan("rounds", _columns(tally.setup.traits), cells=[cell]):
        tally.add(piece.table, results.rule_places(cell, numbers_of(piece.table["round"]).astype(int)))
    return tally


def _columns(mode: Mode) -> list[str]:
    return (
        _COLUMNS
        + ["bracket"] * mode.race
        + ["verdict", "master_points", "winner_points"] * mode.points
        + ["score"] * mode.score
    )
