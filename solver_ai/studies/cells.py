"""Choosing and naming the cells of a sweep, and the table of differences between them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..runs.results import Results, load
from ..support.errors import InputError
from .accumulator import paired_differences
from .bench import Bench
from .measures import check_measure
from .statistics import columns_of

RunLike = Results | Bench | str | os.PathLike[str]


def cells_of(run: RunLike, cells: Sequence[int] | None = None) -> tuple[Results, dict[int, str]]:
    """A run's results, and a name for each of `cells`: by default all, or a benchmark's unmixed tables."""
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
    """A cell's swept values as a label: `bayes, players=4`."""
    return ", ".join(str(value) if key == "agents" else f"{key}={value}" for key, value in swept.items())


def differences(run: RunLike, measure: str = "solved", baseline: int | Mapping[str, Any] = 0) -> pd.DataFrame:
    """Each cell's measure minus its baseline's, over the rounds that both have, with 95% intervals.

    `baseline` is one cell's number, or swept values as in `{"card_limit": 25}`: each cell is then compared
    with the one that has those values and is otherwise the same. Cells share their deals, so a paired
    difference is much sharper than a comparison of two cells' own intervals.
    """
    check_measure(measure)
    results, names = cells_of(run)
    swept, rows = results.cells, []
    for cell in names:
        if not isinstance(baseline, Mapping):
            (base,) = cells_of(results, [baseline])[1]
        elif (wanted := {**swept[cell], **baseline}) in swept:
            base = swept.index(wanted)
        else:
            raise InputError.of("studies.no_such_cell", swept=swept_name(wanted))
        if base != cell:
            if not (gaps := paired_differences(results, [(cell, [measure])], [(base, [measure])])):
                raise InputError.of("studies.unpaired", base=base, cell=cell)
            rows.append({"cell": cell, **swept[cell], **columns_of(measure, gaps[0]), "rounds": gaps[0].n})
    if not rows:
        raise InputError.of("studies.only_baseline")
    return pd.DataFrame(rows).set_index("cell")
