"""The measures of a run that plots show, added up shard by shard so that memory stays level."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..runs.results import Results, load
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.messages import quoted
from ..support.text import counted, suggestion
from .bench import Bench
from .statistics import Estimate, from_sums

RunLike = Results | Bench | str | os.PathLike[str]
MEASURES = {
    "solved": "Rounds solved",
    "cards": "Cards on the table at the end",
    "accepted_cards": "Cards on the main trail",
    "wrong_guesses": "Wrong guesses per round",
    "final_guess": "Rounds solved by a final guess",
    "master_points": "Master's points per round",
    "winner_points": "Solver's points per round",
    "score": "Solo score",
}
SHARES = ("solved", "final_guess")
_NAMES_IN_TABLES = {"solve_rate": "solved", "mean_cards": "cards", "mean_score": "score"}


def cells_of(run: RunLike, cells: Sequence[int] | None = None) -> tuple[Results, dict[int, str]]:
    """A run, and a name for each of `cells`: by default all, or of a benchmark the agents' own tables."""
    if not isinstance(run, Results | Bench | str | os.PathLike):
        raise InputError(f"expected a run, a benchmark or a run's folder, not {type(run).__name__}")
    results = run.results if isinstance(run, Bench) else run if isinstance(run, Results) else load(run)
    swept = results.cells
    cells = cells or range(len(run.names if isinstance(run, Bench) else swept))
    if missing := [cell for cell in cells if cell not in range(len(swept))]:
        raise InputError(f"there is no cell {missing[0]!r}; the run has cells 0 to {len(swept) - 1}")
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
        hint = suggestion(str(measure), MEASURES) or f"; the measures are {', '.join(MEASURES)}"
        raise InputError(f"unknown measure {quoted(measure)}{hint}")
    return measure


def sums_by_rule(results: Results, cells: Iterable[int], measure: str) -> dict[int, Array]:
    """For each cell that has the measure, [count | sum | sum of squares, rule]."""
    sums = {cell: np.zeros((3, len(results.rules(cell)))) for cell in cells}
    for cell, table in _shards(results, sums, [measure]):
        table, count = table.drop_null(), sums[cell].shape[1]
        rule, values = table["round"].to_numpy() % count, table[measure].to_numpy().astype(float)
        sums[cell] += [np.bincount(rule, values**power, count) for power in range(3)]
    if not (found := {cell: part for cell, part in sums.items() if part[0].any()}):
        raise InputError(f"the run has no stored round with a value for {measure}")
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
    for cell, table in _shards(results, counts, ["solved", "cards"]):
        number, solved, cards = (table[name].to_numpy().astype(int) for name in ("round", "solved", "cards"))
        np.add.at(counts[cell], (solved, number % counts[cell].shape[1], cards), 1)
    if not (found := {cell: part for cell, part in counts.items() if part.any()}):
        raise InputError("the run has no stored round")
    return found


def _shards(results: Results, cells: Iterable[int], columns: list[str]) -> Iterator[tuple[int, pa.Table]]:
    for shard in results._shards():
        if shard.cell in cells and (table := results._read(shard, "rounds", ["round", *columns])) is not None:
            yield shard.cell, table


def sample_note(counts: Iterable[Array], each: str) -> str:
    """The small print for series whose [rule] numbers of rounds are `counts`."""
    counts = list(counts)
    rules = [int(np.count_nonzero(count)) for count in counts]
    size = f"{counted((count.sum() for count in counts), 'round')} of {counted(rules, 'rule')}"
    return (
        size
        + f" per {each}" * (len(counts) > 1)
        + "; 95% intervals"
        + ", clustered by rule" * (max(rules) > 1)
    )
