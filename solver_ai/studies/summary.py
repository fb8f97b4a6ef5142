"""What a designer wants to know of a run, added up shard by shard so that memory stays level."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from ..game.house_rules import Setup
from ..game.modes import Mode
from ..runs.results import Results
from ..support.kernels import Array
from .displays import summaries_html, summary_html
from .statistics import Estimate, from_sums, possible

_COLUMNS = ["round", "solved", "cards", "wrong_guesses", "winner"]


@dataclass(frozen=True)
class RuleResult:
    """How one rule fared."""

    name: str
    rule: str
    solve_rate: Estimate
    mean_cards: Estimate


@dataclass(frozen=True)
class Summary:
    """One cell's figures. Each has a 95% interval that treats the rules as a sample."""

    cell: int
    swept: dict[str, Any]
    setup: Setup
    agents: list[str]  # [seat]
    rounds: int
    solve_rate: Estimate
    mean_cards: Estimate  # over all rounds, solved or not
    wrong_guesses: Estimate
    cards_to_solve: dict[int, int]  # how many rounds were solved with so many cards
    wins: list[Estimate]  # [seat] share of all rounds
    brackets: dict[str, Estimate]  # share of all rounds; casual and competitive only
    master_points: Estimate | None  # these three are competitive only
    seat_points: list[Estimate]
    verdicts: dict[str, Estimate]  # share of the rounds judged
    mean_score: Estimate | None  # solo only
    rules: list[RuleResult] = field(repr=False)  # easiest first

    def _repr_html_(self) -> str:
        return summary_html(self)


class Summaries(list[Summary]):
    """A summary for each cell."""

    def _repr_html_(self) -> str:
        return summaries_html(self)


class _Tally:
    """Per rule, the count, sum and sum of squares of each measure."""

    def __init__(self, setup: Setup, rules: list[tuple[str, str]]) -> None:
        self.setup, self.rules = setup, rules
        self.sums: dict[str, Array] = defaultdict(lambda: np.zeros((3, len(rules))))
        self.cards = np.zeros(setup.most_turns + 1, int)

    def add(self, table: pa.Table) -> None:
        column = {name: _numbers(table[name]) for name in table.column_names if name != "verdict"}
        rule, solved = column.pop("round") % len(self.rules), column["solved"] > 0
        self.cards += np.bincount(column["cards"][solved], minlength=len(self.cards))
        winner, bracket = column.pop("winner"), column.pop("bracket", None)
        column |= {f"seat {seat}": winner == seat for seat in range(self.setup.seats)}
        if bracket is not None:
            column |= {name: bracket == place for place, name in enumerate(self.setup.bracket_names())}
        counts = np.bincount(rule, minlength=len(self.rules))
        for name, values in column.items():
            self._add(name, rule, values, counts)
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
        counts, sums, squares = self.sums[name] if rule is None else self.sums[name][:, [rule]]
        return possible(from_sums(counts, sums, squares, share), name, self.setup)

    def summary(self, cell: int, swept: dict[str, Any], agents: list[str]) -> Summary:
        setup, paid = self.setup, self.setup.traits.points
        wins = [self.mean(f"seat {seat}", True) for seat in range(setup.seats)]
        worth = setup.house_rules.solver_points
        points = [share.times(worth) for share in wins]
        rules = [
            RuleResult(*self.rules[rule], self.mean("solved", True, rule), self.mean("cards", False, rule))
            for rule in np.flatnonzero(self.sums["solved"][0]).tolist()
        ]
        return Summary(
            cell=cell,
            swept=swept,
            setup=setup,
            agents=agents,
            rounds=self.mean("solved").n,
            solve_rate=self.mean("solved", True),
            mean_cards=self.mean("cards"),
            wrong_guesses=self.mean("wrong_guesses"),
            cards_to_solve={cards: int(self.cards[cards]) for cards in np.flatnonzero(self.cards).tolist()},
            wins=wins,
            brackets={name: self.mean(name, True) for name in setup.bracket_names() if setup.traits.race},
            master_points=self.mean("master_points") if paid else None,
            seat_points=points if paid else [],
            verdicts={name: self.mean(name, True) for name in ("deducible", "impossible") if paid},
            mean_score=self.mean("score") if setup.traits.score else None,
            rules=sorted(rules, key=lambda rule: (-rule.solve_rate.mean, rule.mean_cards.mean)),
        )


def summarize(results: Results) -> Summaries:
    """The summary of each cell; a run without a sweep has one."""
    tallies = [_Tally(results.setup(cell), results.rules(cell)) for cell in range(len(results.cells))]
    for shard in results._shards():
        tally = tallies[shard.cell]
        if (table := results._read(shard, "rounds", _columns(tally.setup.traits))) is not None:
            tally.add(table)
    return Summaries(
        tally.summary(cell, results.cells[cell], results.agents(cell)) for cell, tally in enumerate(tallies)
    )


def _columns(mode: Mode) -> list[str]:
    return (
        _COLUMNS
        + ["bracket"] * mode.race
        + ["verdict", "master_points"] * mode.points
        + ["score"] * mode.score
    )


def _numbers(column: pa.ChunkedArray) -> Array:
    return (column.fill_null(-1) if column.null_count else column).to_numpy().astype(np.int64)
