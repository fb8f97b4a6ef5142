"""Measuring calibration: how often guesses were right, by the confidence that they were made with."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..runs.results import Results
from .accumulator import Accumulator
from .statistics import columns_of

BINS = 10


def reliability(results: Results, cell: int) -> Iterator[dict[str, Any]]:
    """A table's row for each tenth of confidence in which a cell has guesses."""
    measures = [(name, tenth) for name in ("right", "confidence") for tenth in range(BINS)]
    totals = Accumulator(results, cell, measures)
    for _, _, turns in results.scan("turns", ["round", "confidence", "feedback"], cells=[cell]):
        guesses = turns.drop_null()
        confidence, right = guesses["confidence"].to_numpy(), pc.equal(guesses["feedback"], "correct")
        in_bin = (confidence * BINS).clip(0, BINS - 1).astype(int) == np.arange(BINS)[:, None]
        values = [np.where(in_bin, own.astype(float), np.nan) for own in (right.to_numpy(), confidence)]
        totals.add(results.rule_places(cell, guesses["round"].to_numpy()), np.concatenate(values))
    for tenth in range(BINS):
        if (right := totals.mean(("right", tenth))).n:
            confidence = totals.mean(("confidence", tenth)).mean
            edges = {"from": tenth / BINS, "to": (tenth + 1) / BINS}
            yield {**edges, "confidence": confidence, **columns_of("right", right), "guesses": right.n}
