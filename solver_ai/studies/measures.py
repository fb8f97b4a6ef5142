"""The measures of a round that studies average, read from a run one shard at a time and without pandas."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..runs.results import Results
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import suggestion

# A column of `rounds`, a key of `_PER_SEAT`, or (column, value) for whether the column has that value.
Measure = str | tuple[str, int | str]
SHARES = ("solved", "final_guess")
COLUMNS = (*SHARES, "cards", "accepted_cards", "wrong_guesses", "master_points", "winner_points", "score")
FIGURES: dict[str, str] = {  # the measure behind each headline figure of a summary
    "solve_rate": "solved",
    "mean_cards": "cards",
    "turns_per_player": "turns_per_player",
    "master_points": "master_points",
    "investigator_points": "investigator_points",
    "mean_score": "score",
}
# A column shared among the investigators, less the part that is nobody's: the opening card.
_PER_SEAT = {"turns_per_player": ("cards", 1), "investigator_points": ("winner_points", 0)}


class Measured(NamedTuple):
    """Some measures of one shard's rounds."""

    rounds: Array  # [round] its number, rising
    rules: Array  # [round] a place in `Results.rules`
    values: Array  # [measure, round] NaN where the mode has none, or a recorded round doesn't tell


def check_measure(measure: str) -> None:
    """Refuse a measure that a user can't ask for."""
    if measure not in COLUMNS:
        hint = suggestion(str(measure), COLUMNS) or Message("studies.the_measures", measures=COLUMNS)
        raise InputError.of("studies.unknown_measure", measure=measure, hint=hint)


def read_measures(results: Results, cell: int, measures: Sequence[Measure]) -> Iterator[Measured]:
    """The measures of a cell's stored rounds, shard by shard."""
    columns = dict.fromkeys(["round", *(column for measure in measures for column in _columns(measure))])
    for _, _, table in results.scan("rounds", list(columns), cells=[cell]):
        column = cache(lambda name, table=table: _floats(table[name]))
        rounds = column("round").astype(int)
        values = np.array([_values(table, column, measure) for measure in measures])
        yield Measured(rounds, results.rule_places(cell, rounds), values)


def _columns(measure: Measure) -> list[str]:
    if isinstance(measure, tuple):
        return [measure[0], "solved"]
    return [_PER_SEAT[measure][0], "players"] if measure in _PER_SEAT else [measure]


def _values(table: pa.Table, column: Callable[[str], Array], measure: Measure) -> Array:
    match measure:
        case (name, str(text)):  # as a pattern, since `pc.equal` would import pandas to read the text
            return _floats(pc.match_like(table[name], text))
        case (name, number):  # a null winner or bracket means none, unless the ending is unknown too
            return np.where(np.isnan(column("solved")), np.nan, column(name) == number)
        case str(name) if name in _PER_SEAT:
            source, less = _PER_SEAT[name]
            return (column(source) - less) / (column("players") - 1)
    return column(measure)


def _floats(column: pa.ChunkedArray) -> Array:
    """A column as floats, with NaN for null. `to_numpy` would import pandas, a seventh of a short run."""
    whole = pa.concat_arrays(column.cast(pa.float64()).chunks or [pa.nulls(0, pa.float64())])
    if not whole.null_count:
        return np.from_dlpack(whole)
    numbers = np.full(len(whole), np.nan)
    numbers[np.from_dlpack(whole.is_valid().cast(pa.uint8())) == 1] = np.from_dlpack(whole.drop_null())
    return numbers
