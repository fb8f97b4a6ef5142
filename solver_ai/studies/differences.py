"""What each cell of a sweep changes, deal by deal."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..runs.results import Results
from ..support.errors import InputError
from ..support.kernels import Array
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
    rules, base_rules = results.rules(cell), results.rules(base)
    places = {rule: place for place, rule in enumerate(dict.fromkeys([*rules, *base_rules]))}
    own_rule, base_rule = (np.array([places[rule] for rule in one], int) for one in (rules, base_rules))
    sums = np.zeros((3, len(rules)))
    for rounds, gaps in _paired(results, measure, cell, base):
        rule, known = results.rule_places(cell, rounds), ~np.isnan(gaps)
        if (own_rule[rule] != base_rule[results.rule_places(base, rounds)]).any():
            raise InputError.of("studies.unpaired", base=base, cell=cell)
        sums += [np.bincount(rule[known], gaps[known] ** power, len(rules)) for power in range(3)]
    return from_sums(sums[0], sums[1], sums[2])


def _paired(results: Results, measure: str, cell: int, base: int) -> Iterator[tuple[Array, Array]]:
    """The rounds that both cells have, and the gap in each. Stages may cut the two into different shards."""
    own, others = (_values(results, measure, one) for one in (cell, base))
    one, other = next(own, None), next(others, None)
    while one and other:
        rounds, here, there = np.intersect1d(one[0], other[0], assume_unique=True, return_indices=True)
        yield rounds, one[1][here] - other[1][there]
        if one[0][-1] <= other[0][-1]:
            one = next(own, None)
        else:
            other = next(others, None)


def _values(results: Results, measure: str, cell: int) -> Iterator[tuple[Array, Array]]:
    for _, _, table in results.scan("rounds", ["round", measure], cells=[cell]):
        yield table["round"].to_numpy(), table[measure].to_numpy().astype(float)
