"""Means, shares and Kaplan–Meier curves, with 95% confidence intervals that are clustered by rule."""

import math
from collections.abc import Hashable, Iterable, Mapping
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
    """A mean, its 95% confidence interval, and the number of rounds behind it."""

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        return self.worded("en", spec)

    def worded(self, lang: Lang, spec: str = "") -> str:
        """The estimate as text: `96.1% (94.0% to 97.5%)`, or `96,1% (94,0% a 97,5%)`."""
        if not self.n:
            return "-"
        mean, low, high = (worded(value, lang, spec or ".3g") for value in self[:3])
        return mean if math.isnan(self.low) else say("studies.interval", lang, mean=mean, low=low, high=high)

    def times(self, factor: float) -> "Estimate":
        """The estimate of the same quantity multiplied by a constant."""
        low, high = sorted([self.low * factor, self.high * factor])
        return Estimate(self.mean * factor, low, high, self.n)

    def clipped(self, least: float, most: float) -> "Estimate":
        """The estimate with its interval cut to a range."""
        low, high = (float(min(max(end, least), most)) for end in self.interval)
        return Estimate(self.mean, low, high, self.n)

    @property
    def interval(self) -> list[float]:
        """`[low, high]`."""
        return [self.low, self.high]


NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan, 0)


def estimate(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The mean of `values` with a 95% confidence interval; `clusters` is usually each round's rule.

    True-or-false values get an interval that stays within 0 and 1.
    """
    numbers = np.asarray(values, float)
    labels = np.zeros(len(numbers), int) if clusters is None else factorize(np.asarray(clusters).tolist())
    return from_moments(moments(numbers, labels), share=np.asarray(values).dtype == bool)


def factorize(labels: Iterable[Hashable]) -> Array:
    """Number labels from 0 in order of first appearance; equal labels get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], int)


def moments(values: Array, clusters: Array, size: int = 0) -> Array:
    """[count | sum | sum of squares, cluster] of the values, for at least `size` clusters."""
    return np.array([np.bincount(clusters, weights, size) for weights in (None, values, values**2)])


def from_moments(by_cluster: Array, share: bool = False) -> Estimate:
    """The mean of the values behind `moments`, with Student's t interval, or Wilson's for a `share`.

    Rounds of one rule are alike, so the variance is the larger of the cluster-robust and the plain one:
    the interval is for new rules of the same kind, not just for more rounds of these.
    """
    counts, sums, squares = by_cluster
    n, clusters = int(counts.sum()), int(np.count_nonzero(counts))
    if n == 0:
        return NO_ESTIMATE
    mean, robust = float(sums.sum() / n), 0.0
    plain = max(float(squares.sum()) - n * mean**2, 0.0) / max(n - 1, 1) / n
    if clusters >= FEWEST_CLUSTERS:
        robust = float(((sums - mean * counts) ** 2).sum()) / n**2 * clusters / (clusters - 1)
    t = float(stdtrit(max((clusters if robust > plain else n) - 1, 1), 0.975))
    if not share:
        half = t * math.sqrt(max(plain, robust)) if n > 1 else math.nan
        return Estimate(mean, mean - half, mean + half, n)
    low, high = wilson_interval(mean, n / max(robust / plain, 1.0) if plain else n, t)
    return Estimate(mean, min(low, mean), max(high, mean), n).clipped(0, 1)


def wilson_interval(share: Any, rounds: Any, t: Any) -> tuple[Any, Any]:
    """Wilson's score interval for a share of so many independent rounds. Takes numbers or arrays."""
    centre = (share + t * t / (2 * rounds)) / (1 + t * t / rounds)
    half = t * np.sqrt(share * (1 - share) / rounds + (t / 2 / rounds) ** 2) / (1 + t * t / rounds)
    return centre - half, centre + half


def possible(found: Estimate, column: Hashable, setup: Setup) -> Estimate:
    """The estimate of a column of `rounds`, its interval cut to the values that the column can take."""
    most, house = setup.most_turns - setup.seats, setup.house_rules
    earned, verdict = [0, *house.bracket_points], abs(house.verdict_points)
    both = verdict * (house.verdict_when == "always")  # only then does a solved round get a verdict too
    ranges: dict[Hashable, Any] = {
        "cards": (1, most),
        "accepted_cards": (0, most),
        "wrong_guesses": (0, setup.most_turns),
        "score": (0, setup.last_card),
        "master_points": (min(min(earned) - both, -verdict), max(max(earned) + both, verdict)),
        "winner_points": sorted([0, house.solver_points]),
    }
    return found.clipped(*ranges[column]) if column in ranges and found.n else found


class Curve(NamedTuple):
    """The chance of a solution and its confidence band. Arrays are by the number of cards, from 0."""

    chance: Array
    low: Array
    high: Array


def kaplan_meier(cards: Array, solved: Array) -> dict[int, float]:
    """The chance of a solution within so many cards, where a round that ended unsolved is censored."""
    endings = np.array([[np.bincount(cards, solved == ending)] for ending in (False, True)])
    return dict(enumerate(solve_curve(endings).chance[2:].tolist(), 2))


def solve_curve(endings: Array) -> Curve:
    """The Kaplan–Meier curve of [unsolved | solved, rule, cards] counts of rounds.

    The variance is the larger of the plain one (Greenwood's) and the one clustered by rule.
    """
    endings = endings[:, endings.any(axis=(0, 2)), : np.flatnonzero(endings.any(axis=(0, 1)))[-1] + 1]
    playing = np.cumsum(endings.sum(axis=0)[:, ::-1], axis=1)[:, ::-1]  # [rule, cards]
    solved, at_risk, rules = endings[1].sum(axis=0), playing.sum(axis=0), len(playing)
    chance, left = 1 - np.cumprod(1 - solved / at_risk), np.maximum(at_risk - solved, 1)
    plain = np.cumsum(solved / at_risk / left)
    influence = np.cumsum((endings[1] - playing * solved / at_risk) / left, axis=1)
    robust = (influence**2).sum(axis=0) * rules / max(rules - 1, 1)
    variance = (1 - chance) ** 2 * np.maximum(plain, robust)
    rounds = np.full(len(chance), float(at_risk[0]))
    effective = np.divide(chance * (1 - chance), variance, out=rounds, where=variance > 1e-18)
    t = stdtrit(np.maximum(np.where(robust > plain, rules, at_risk[0]) - 1, 1), 0.975)
    return with_band(chance, effective, t)


def with_band(chance: Array, rounds: Array | int, t: Array | float = 1.96) -> Curve:
    """A curve of chances with Wilson's interval around each."""
    return Curve(chance, *np.clip(wilson_interval(chance, rounds, t), 0, 1))


def columns_of(name: str, figure: Estimate) -> dict[str, float]:
    """An estimate as a table's columns `name`, `name_low` and `name_high`."""
    return {name: figure.mean, f"{name}_low": figure.low, f"{name}_high": figure.high}


def estimate_in(row: Mapping[str, Any], name: str) -> Estimate:
    """The estimate that `columns_of` put in a row. It is only for display: `n` is lost."""
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], 1)


def intervals_note(rules: int) -> Note:
    """The small print that says what the intervals mean, for rounds of so many rules."""
    return Note(Message("studies.these_rules" if rules < FEWEST_CLUSTERS else "studies.clustered"))
