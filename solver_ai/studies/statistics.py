"""Means with 95% intervals that respect the clustering of rounds by rule."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..game.setup import Setup
from ..support.document import Note
from ..support.jit import Array
from ..support.messages import Lang, Message, say, worded

FEWEST_CLUSTERS = 5  # fewer rules are no sample of anything, so the interval is for those very rules


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the number of rounds behind it."""

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        return self.worded("en", spec)

    def worded(self, lang: Lang, spec: str = "") -> str:
        """As in `96.1% (94.0% to 97.5%)`, or `96,1% (94,0% a 97,5%)`."""
        if not self.n:
            return "-"
        mean, low, high = (worded(value, lang, spec or ".3g") for value in self[:3])
        return mean if math.isnan(self.low) else say("studies.interval", lang, mean=mean, low=low, high=high)

    def times(self, factor: float) -> "Estimate":
        """The estimate of a fixed multiple."""
        low, high = sorted([self.low * factor, self.high * factor])
        return Estimate(self.mean * factor, low, high, self.n)

    @property
    def interval(self) -> list[float]:
        """`[low, high]`."""
        return [self.low, self.high]


def columns_of(name: str, figure: Estimate) -> dict[str, float]:
    """An estimate as three columns of a table."""
    return {name: figure.mean, f"{name}_low": figure.low, f"{name}_high": figure.high}


def estimate_in(row: Mapping[str, Any], name: str) -> Estimate:
    """Those three columns as an estimate again, to be shown."""
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], 1)


def intervals_note(rules: int) -> Note:
    """What the intervals mean, for rounds of so many rules."""
    return Note(Message("studies.these_rules" if rules < FEWEST_CLUSTERS else "studies.clustered"))


def possible(found: Estimate, column: str, setup: Setup) -> Estimate:
    """The estimate of a column of `rounds`, its interval cut to the values that the column can take."""
    most, house = setup.most_turns - setup.seats, setup.house_rules
    earned, verdict = [0, *house.bracket_points], abs(house.verdict_points)
    # A solved round gets a verdict too only under one ruling.
    both = verdict * (house.verdict_when == "always")
    ranges = {
        "cards": (1, most),
        "accepted_cards": (0, most),
        "wrong_guesses": (0, setup.most_turns),
        "score": (0, setup.last_card),
        "master_points": (min(min(earned) - both, -verdict), max(max(earned) + both, verdict)),
        "winner_points": sorted([0, house.solver_points]),
    }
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


def kaplan_meier(cards: Array, solved: Array, rounds: Array | int = 1) -> dict[int, float]:
    """The chance of a solution within so many cards, where a round that ended unsolved is censored.

    Each entry stands for so many `rounds`.
    """
    weights = np.broadcast_to(rounds, cards.shape)
    still_playing = np.cumsum(np.bincount(cards, weights)[::-1])[::-1]
    chances = 1 - np.cumprod(1 - np.bincount(cards, solved * weights) / still_playing)
    return {count: float(chances[count]) for count in range(2, len(chances))}
