"""Adding up one cell's rounds shard by shard, so that memory stays level."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from ..game.house_rules import Setup
from ..game.modes import Mode
from ..runs.results import Results
from ..support.kernels import Array
from .pairing import PER_INVESTIGATOR, values_of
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
        column = {
            name: _numbers(table[name]) for name in table.column_names if name not in ("round", "verdict")
        }
        solved = column["solved"] > 0
        # Rounds noted on paper count toward each measure that they are known for.
        known = {name: table[name].is_valid().to_numpy() for name in column if table[name].null_count}
        del column["players"]
        self.cards += np.bincount(column["cards"][solved], minlength=len(self.cards))
        winner, bracket = column.pop("winner"), column.pop("bracket", None)
        column |= {f"seat {seat}": winner == seat for seat in range(self.setup.seats)}
        if bracket is not None:
            column |= {name: bracket == place for place, name in enumerate(self.setup.bracket_names())}
        known |= dict.fromkeys(
            column.keys() - table.column_names if "solved" in known else (), known.get("solved")
        )
        for name, (source, _) in PER_INVESTIGATOR.items():
            if source in column:
                column[name] = values_of(table, name)
                known |= {name: known[source]} if source in known else {}
        counts = np.bincount(rule, minlength=len(self.rules))
        for name, values in column.items():
            if (some := known.get(name)) is None:
                self._add(name, rule, values, counts)
            else:
                self._add(name, rule[some], values[some], np.bincount(rule[some], minlength=len(self.rules)))
        if "verdict" in table.column_names:
            verdict = table["verdict"].to_numpy()
            judged = table["verdict"].is_valid().to_numpy()
            counts = np.bincount(rule[judged], minlength=len(self.rules))
            for name in ("deducible", "impossible"):
                self._add(name, rule[judged], verdict[judged] == name, counts)

    def _add(self, name: str, rule: Array, values: Array, counts: Array) -> None:
        sums = np.bincount(rule, values, len(self.rules))
        self.sums[name] += (
            counts,
            sums,
            sums if values.dtype == bool else np.bincount(rule, values**2, len(sums)),
        )

    def mean(self, name: str, share: bool = False, rule: int | None = None) -> Estimate:
        """A measure's mean, over all rules or for one."""
        counts, sums, squares = self.sums[name] if rule is None else self.sums[name][:, [rule]]
        return possible(from_sums(counts, sums, squares, share), name, self.setup)


def tally_of(results: Results, cell: int) -> Tally:
    """All of a cell's stored rounds."""
    tally = Tally(results.setup(cell), results.rules(cell))
    for piece in results.scan("rounds", _columns(tally.setup.traits), cells=[cell]):
        tally.add(piece.table, results.rule_places(cell, piece.table["round"].to_numpy()))
    return tally


def _columns(mode: Mode) -> list[str]:
    return (
        _COLUMNS
        + ["bracket"] * mode.race
        + ["verdict", "master_points", "winner_points"] * mode.points
        + ["score"] * mode.score
    )


def _numbers(column: pa.ChunkedArray) -> Array:
    return (column.fill_null(-1) if column.null_count else column).to_numpy().astype(np.int64)
