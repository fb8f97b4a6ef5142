"""Means with 95% intervals that respect the clustering of rounds by rule."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..game.house_rules import Setup
from ..support.kernels import Array

FEWEST_CLUSTERS = 5  # fewer rules are no sample of anything, so the interval is for those very rules


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the number of rounds behind it."""

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        """As in `96.1% (94.0% to 97.5%)`."""
        if not self.n:
            return "-"
        mean, low, high = (format(value, spec or ".3g") for value in self[:3])
        return mean if math.isnan(self.low) else f"{mean} ({low} to {high})"

    def times(self, factor: float) -> "Estimate":
        """The estimate of a fixed multiple."""
        low, high = sorted([self.low * factor, self.high * factor])
        return Estimate(self.mean * factor, low, high, self.n)

    @property
    def interval(self) -> list[float]:
        """`[low, high]`."""
        return [self.low, self.high]


def possible(found: Estimate, column: str, setup: Setup) -> Estimate:
    """The estimate of a column of `rounds`, its interval cut to the values that the column can take."""
    most = setup.most_turns - setup.seats
    ranges = {"cards": (1, most), "wrong_guesses": (0, setup.most_turns), "score": (0, setup.last_card)}
    low, high = np.clip(found.interval, *ranges.get(column, (-math.inf, math.inf))).tolist()
    return found._replace(low=low, high=high)


def from_sums(counts: Array, sums: Array, squares: Array, share: bool = False) -> Estimate:
    """The mean from each cluster's count, sum and sum of squares. A `share` gets Wilson's interval.

    Rounds of one rule are alike, so the variance is the larger of the cluster-robust and the plain one:
    the interval is for new rules of the same kind, not just for more rounds of these.
    """
    n, used = int(counts.sum()), counts > 0
    if n == 0:
        return Estimate(math.nan, math.nan, math.nan, 0)
    mean, clusters = float(sums.sum() / n), int(used.sum())
    plain = max(float(squares.sum()) - n * mean**2, 0.0) / max(n - 1, 1) / n
    between = (
        float(((sums - mean * counts) ** 2).sum()) / n**2 * clusters / (clusters - 1)
        if clusters >= FEWEST_CLUSTERS
        else 0.0
    )
    t = float(
        stdtrit(max((clusters if clusters >= FEWEST_CLUSTERS and between > plain else n) - 1, 1), 0.975)
    )
    if not share:
        half = t * math.sqrt(max(plain, between)) if n > 1 else math.nan
        return Estimate(mean, mean - half, mean + half, n)
    effective = n / max(between / plain, 1.0) if plain else n
    centre = (mean + t * t / (2 * effective)) / (1 + t * t / effective)
    half = t * math.sqrt(mean * (1 - mean) / effective + (t / 2 / effective) ** 2) / (1 + t * t / effective)
    return Estimate(mean, max(min(centre - half, mean), 0.0), min(max(centre + half, mean), 1.0), n)


def estimate(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The mean of `values` with a 95% interval; `clusters` is usually each round's rule.

    True-or-false values get an interval that stays within 0 and 1.
    """
    share = np.asarray(values).dtype == bool
    numbers = np.asarray(values, float)
    labels = np.zeros(len(numbers), int)
    if clusters is not None:
        places: dict[object, int] = {}
        labels = np.array(
            [places.setdefault(label, len(places)) for label in np.asarray(clusters).tolist()], int
        )
    return from_sums(
        np.bincount(labels), np.bincount(labels, numbers), np.bincount(labels, numbers**2), share
    )
