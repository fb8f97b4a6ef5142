"""Two cells' rounds side by side. Cells share their deals, so what differs is what the sweep changed."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ..runs.results import Results
from ..support.jit import Array
from .statistics import Estimate, from_sums

# Measures that are no column of `rounds`: the column that each comes from, less what, shared among the seats.
PER_INVESTIGATOR = {"turns_per_player": ("cards", 1), "investigator_points": ("winner_points", 0)}


def gaps(results: Results, measures: Sequence[str], cell: int, base: int) -> dict[str, Estimate] | None:
    """Each measure in `cell` minus that in `base`, over the rounds that both have.

    None if the two played different rules, since then nothing is paired.
    """
    rules, base_rules = results.rules(cell), results.rules(base)
    places = {rule: place for place, rule in enumerate(dict.fromkeys([*rules, *base_rules]))}
    own_rule, base_rule = (np.array([places[rule] for rule in one], int) for one in (rules, base_rules))
    sums = np.zeros((len(measures), 3, len(rules)))
    for rounds, found in _paired(results, measures, cell, base):
        rule = results.rule_places(cell, rounds)
        if (own_rule[rule] != base_rule[results.rule_places(base, rounds)]).any():
            return None
        for own, gap in zip(sums, found, strict=True):
            known = ~np.isnan(gap)
            own += [np.bincount(rule[known], gap[known] ** power, len(rules)) for power in range(3)]
    return {measure: from_sums(*own) for measure, own in zip(measures, sums, strict=True)}


def _paired(results: Results, measures: Sequence[str], cell: int, base: int) -> Iterator[tuple[Array, Array]]:
    """The rounds that both cells have, and [measure, round] gaps. Stages may cut them into other shards."""
    own, others = (_values(results, measures, one) for one in (cell, base))
    one, other = next(own, None), next(others, None)
    while one and other:
        rounds, here, there = np.intersect1d(one[0], other[0], assume_unique=True, return_indices=True)
        yield rounds, one[1][:, here] - other[1][:, there]
        if one[0][-1] <= other[0][-1]:
            one = next(own, None)
        else:
            other = next(others, None)


def _values(results: Results, measures: Sequence[str], cell: int) -> Iterator[tuple[Array, Array]]:
    columns = dict.fromkeys(PER_INVESTIGATOR.get(measure, [measure])[0] for measure in measures)
    for _, _, table in results.scan("rounds", ["round", "players", *columns], cells=[cell]):
        yield table["round"].to_numpy(), np.array([values_of(table, measure) for measure in measures])


def numbers_of(column: pa.ChunkedArray) -> Array:
    """A column as floats, with NaN for null. `to_numpy` would import pandas, a seventh of a short run."""
    whole = pa.concat_arrays(column.cast(pa.float64()).chunks or [pa.nulls(0, pa.float64())])
    numbers = np.full(len(whole), np.nan)
    numbers[np.from_dlpack(whole.is_valid().cast(pa.uint8())) == 1] = np.from_dlpack(whole.drop_null())
    return numbers


def values_of(rounds: pa.Table, measure: str) -> Array:
    """[round] a measure; NaN where the mode has none, or it is unknown."""
    if measure not in PER_INVESTIGATOR:
        return numbers_of(rounds[measure])
    column, less = PER_INVESTIGATOR[measure]
    return (values_of(rounds, column) - less) / (values_of(rounds, "players") - 1)
