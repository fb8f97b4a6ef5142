"""The measures of a run that plots show, added up shard by shard so that memory stays level."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..runs.results import Results, load
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import suggestion
from .bench import Bench
from .statistics import Estimate, from_sums

RunLike = Results | Bench | str | os.PathLike[str]
MEASURES = {
    name: Message(f"plots.measure_{name}")
    for name in (
        "solved",
        "cards",
        "accepted_cards",
        "wrong_guesses",
        "final_guess",
        "master_points",
        "winner_points",
        "score",
    )
}
SHARES = ("solved", "final_guess")
_NAMES_IN_TABLES = {"solve_rate": "solved", "mean_cards": "cards", "mean_score": "score"}


def cells_of(run: RunLike, cells: Sequence[int] | None = None) -> tuple[Results, dict[int, str]]:
    """A run, and a name for each of `cells`: by default all, or of a benchmark the agents' own tables."""
    if not isinstance(run, Results | Bench | str | os.PathLike):
        raise InputError.of("studies.not_a_run", kind=type(run).__name__)
    results = run.results if isinstance(run, Bench) else run if isinstance(run, Results) else load(run)
    swept = results.cells
    cells = cells or range(len(run.names if isinstance(run, Bench) else swept))
    if missing := [cell for cell in cells if cell not in range(len(swept))]:
        raise InputError.of("results.no_cell", cell=missing[0], last=len(swept) - 1)
    return results, {
        cell: swept_name(swept[cell]) or " + ".join(dict.fromkeys(results.agents(cell))) for cell in cells
    }


def swept_name(swept: dict[str, Any]) -> str:
    """As in `bayes, players=4`."""
    return ", ".join(str(value) if key == "agents" else f"{key}={value}" for key, value in swept.items())


def checked_measure(measure: str) -> str:
    """The column of `rounds` that a measure's name stands for."""
    measure = _NAMES_IN_TABLES.get(measure, measure)
    if measure not in MEASURES:
        hint = suggestion(str(measure), MEASURES) or Message("studies.the_measures", measures=list(MEASURES))
        raise InputError.of("studies.unknown_measure", measure=measure, hint=hint)
    return measure


def sums_by_rule(results: Results, cells: Iterable[int], measure: str) -> dict[int, Array]:
    """For each cell that has the measure, [count | sum | sum of squares, rule]."""
    sums = {cell: np.zeros((3, len(results.rules(cell)))) for cell in cells}
    for cell, _, table in results.scan("rounds", ["round", measure], cells=sums):
        table, count = table.drop_null(), sums[cell].shape[1]
        rule = results.rule_places(cell, table["round"].to_numpy())
        values = table[measure].to_numpy().astype(float)
        sums[cell] += [np.bincount(rule, values**power, count) for power in range(3)]
    if not (found := {cell: part for cell, part in sums.items() if part[0].any()}):
        raise InputError.of("studies.no_values", measure=measure)
    return found


def mean_of(sums: Array, measure: str) -> Estimate:
    """The estimate from some of `sums_by_rule`."""
    return from_sums(sums[0], sums[1], sums[2], measure in SHARES)


def endings_by_rule(results: Results, cells: Iterable[int]) -> dict[int, Array]:
    """For each cell that has rounds, [unsolved | solved, rule, cards] how many rounds ended so."""
    counts = {
        cell: np.zeros((2, len(results.rules(cell)), results.setup(cell).most_turns + 1), np.int64)
        for cell in cells
    }
    for cell, _, table in results.scan("rounds", ["round", "solved", "cards"], cells=counts):
        number, solved, cards = (column.to_numpy().astype(int) for column in table.drop_null().columns)
        np.add.at(counts[cell], (solved, results.rule_places(cell, number), cards), 1)
    if not (found := {cell: part for cell, part in counts.items() if part.any()}):
        raise InputError.of("studies.no_rounds")
    return found
