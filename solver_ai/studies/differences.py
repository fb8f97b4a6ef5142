"""What each cell of a sweep changes, deal by deal."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..support.errors import InputError
from .measures import RunLike, cells_of, checked_measure, swept_name
from .pairing import gaps
from .statistics import columns_of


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
            if (found := gaps(results, [measure], cell, base)) is None:
                raise InputError.of("studies.unpaired", base=base, cell=cell)
            gap = found[measure]
            rows.append({"cell": cell, **swept[cell], **columns_of(measure, gap), "rounds": gap.n})
    if not rows:
        raise InputError.of("studies.only_baseline")
    return pd.DataFrame(rows).set_index("cell")
