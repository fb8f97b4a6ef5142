"""Adding up a run shard by shard, so that memory stays level: means, and paired differences between cells."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import reduce

import numpy as np

from ..runs.results import Results
from ..support.jit import Array
from .measures import SHARES, Measure, Measured, read_measures
from .statistics import Estimate, factorize, from_moments, moments, possible

Source = tuple[int, Sequence[Measure]]  # a cell, and what to read of it


class Accumulator:
    """The count, sum and sum of squares of some measures, for each rule of one cell."""

    def __init__(self, results: Results, cell: int, measures: Sequence[Measure]) -> None:
        self.setup, self.rules, self.measures = results.setup(cell), results.rules(cell), measures
        self.moments = {measure: np.zeros((3, len(self.rules))) for measure in measures}

    def add(self, rules: Array, values: Array) -> None:
        """Count [measure, round] values, but for NaN. `rules` is each round's place in `self.rules`."""
        for measure, own in zip(self.measures, values, strict=True):
            known = ~np.isnan(own) if np.isnan(own).any() else slice(None)
            self.moments[measure] += moments(own[known], rules[known], len(self.rules))

    def pooled(self, same_name: bool = False) -> "Accumulator":
        """A copy in which a rule that is listed more than once is one cluster, at its first place."""
        labels = factorize(rule if same_name else rule[1] for rule in self.rules)
        first, pooled = np.unique(labels, return_index=True)[1][labels], copy(self)
        pooled.moments = {
            measure: np.array([np.bincount(first, row, len(first)) for row in own])
            for measure, own in self.moments.items()
        }
        return pooled

    @property
    def counts(self) -> Array:
        """[rule] the rounds in which the first measure is known."""
        return self.moments[self.measures[0]][0]

    @property
    def played(self) -> list[int]:
        """The places of the rules that have such rounds."""
        return np.flatnonzero(self.counts).tolist()

    def mean(self, measure: Measure, rule: int | None = None) -> Estimate:
        """A measure's mean over all rules, or for the rule at one place."""
        own = self.moments[measure] if rule is None else self.moments[measure][:, rule, None]
        share = measure in SHARES or isinstance(measure, tuple)
        return possible(from_moments(own, share), measure, self.setup)


def accumulate(results: Results, cell: int, measures: Sequence[Measure]) -> Accumulator:
    """Add up the measures over all of a cell's stored rounds."""
    totals = Accumulator(results, cell, measures)
    for _, rules, values in read_measures(results, cell, measures):
        totals.add(rules, values)
    return totals


def count_endings(results: Results, cell: int) -> Array:
    """[unsolved | solved, rule, cards] how many of a cell's rounds ended so."""
    counts = np.zeros((2, len(results.rules(cell)), results.setup(cell).most_turns + 1), int)
    for _, rules, values in read_measures(results, cell, ["solved", "cards"]):
        known = ~np.isnan(values).any(axis=0)
        solved, cards = values[:, known].astype(int)
        np.add.at(counts, (solved, rules[known], cards), 1)
    return counts


def paired_differences(
    results: Results, ones: Sequence[Source], others: Sequence[Source], pooled: bool = False
) -> list[Estimate] | None:
    """For each measure, the mean of `ones` minus that of `others`, deal by deal over the rounds in them all.

    None if the cells played different rules, since then nothing is paired. `pooled` is as in `Accumulator`.
    """
    sources = [*ones, *others]
    listed = [results.rules(cell) for cell, _ in sources]
    labels = factorize(rule for rules in listed for rule in rules)
    starts = np.cumsum([0, *map(len, listed[:-1])])  # of each source's labels
    totals = Accumulator(results, *sources[0])
    for rules, values in _in_step([read_measures(results, *source) for source in sources]):
        played = labels[rules + starts[:, None]]
        if (played != played[0]).any():
            return None
        totals.add(rules[0], values[: len(ones)].mean(axis=0) - values[len(ones) :].mean(axis=0))
    return [from_moments(own) for own in (totals.pooled() if pooled else totals).moments.values()]


def _in_step(sources: list[Iterator[Measured]]) -> Iterator[tuple[Array, Array]]:
    """The [source, round] rules and [source, measure, round] values of the rounds that all sources have.

    Cells may lack shards, or be cut at different rounds by their Masters' stages.
    """
    heads = [next(source, None) for source in sources]
    while len(shards := [head for head in heads if head]) == len(sources):
        common = reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), (s.rounds for s in shards))
        places = [np.searchsorted(shard.rounds, common) for shard in shards]
        rules = [shard.rules[own] for shard, own in zip(shards, places, strict=True)]
        values = [shard.values.take(own, axis=1) for shard, own in zip(shards, places, strict=True)]
        yield np.array(rules), np.array(values)
        end = min(shard.rounds[-1] for shard in shards)
        heads = [
            s if s.rounds[-1] > end else next(rest, None) for s, rest in zip(shards, sources, strict=True)
        ]
