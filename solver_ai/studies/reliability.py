"""How often guesses were right, by the confidence that they were made with."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..runs.results import Results
from .statistics import Estimate, from_sums

BINS = 10


class Bin(NamedTuple):
    """The guesses whose confidence lay in one tenth."""

    start: float
    stop: float
    confidence: float  # their mean
    right: Estimate


def calibration_of(results: Results, cells: Iterable[int]) -> dict[int, list[Bin]]:
    """The bins that hold guesses, for each cell that has any with a confidence."""
    sums = {cell: np.zeros((3, BINS, len(results.rules(cell)))) for cell in cells}  # count, right, confidence
    for cell, _, turns in results.scan("turns", ["round", "confidence", "feedback"], cells=sums):
        guesses = turns.drop_null()
        confidence, right = guesses["confidence"].to_numpy(), pc.equal(guesses["feedback"], "correct")
        tenth = (confidence * BINS).clip(0, BINS - 1).astype(int)
        rule = results.rule_places(cell, guesses["round"].to_numpy())
        for own, values in zip(sums[cell], (1, right.to_numpy(), confidence), strict=True):
            np.add.at(own, (tenth, rule), values)
    return {
        cell: [
            Bin(
                tenth / BINS,
                (tenth + 1) / BINS,
                sure.sum() / count.sum(),
                from_sums(count, right, right, True),
            )
            for tenth, (count, right, sure) in enumerate(own.swapaxes(0, 1))
            if count.any()
        ]
        for cell, own in sums.items()
        if own.any()
    }
