"""What each cell of a sweep changes, deal by deal."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..runs.results import Results
from ..support.errors import InputError
from .measures import RunLike, cells_of, checked_measure, swept_name
from .statistics import Estimate, columns_of, from_sums


def differences(run: RunLike, measure: str = "solved", baseline: int | Mapping[str, Any] = 0) -> pd.DataFrame:
    """Each cell's measure minus its baseline's, over the rounds that both have, with 95% intervals.

    `baseline` is one cell's number, or swept values as in `{"card_limit": 25}`: each cell is then held
    against the one that has those values and is otherwise the same. Cells share their deals, so this is
    much sharper than comparing two cells' own intervals.
    """
    (results, names), measure = cells_of(run), checked_measure(measure)
    swept, rows = results.cells, []
    for cell in names:
        if not isinstance(baseline, Mapping):
            (base,) = cells_of(results, [baseline])[1]
        elif (wanted := {**swept[cell], **baseline}) in swept:
            base = swept.index(wanted)
        else:
            raise InputError.of("studies.no_such_cell", swept=swept_name(wanted))
        if base != cell:
            gap = _gap(results, measure, cell, base)
            rows.append({"cell": cell, **swept[cell], **columns_of(measure, gap), "rounds": gap.n})
    if not rows:
        raise InputError.of("studies.only_baseline")
    return pd.DataFrame(rows).set_index("cell")


def _gap(results: Results, measure: str, cell: int, base: int) -> Estimate:
    if (rules := results.rules(cell)) != results.rules(base):
        raise InputError.of("studies.unpaired", base=base, cell=cell)
    sums = np.zeros((3, len(rules)))
    others = results.scan("rounds", [measure], cells=[base])
    other = next(others, None)
    for _, start, own in results.scan("rounds", ["round", measure], cells=[cell]):
        while other and other.start < start:  # either cell may lack a shard
            other = next(others, None)
        if other and other.start == start:
            gaps = own[measure].to_numpy().astype(float) - other.table[measure].to_numpy().astype(float)
            known = ~np.isnan(gaps)
            rule = own["round"].to_numpy()[known] % len(rules)
            sums += [np.bincount(rule, gaps[known] ** power, len(rules)) for power in range(3)]
    return from_sums(sums[0], sums[1], sums[2])
