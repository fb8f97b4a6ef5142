"""How far `bayes`'s confidence is from the share of its guesses that are right."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

import solver_ai
from solver_ai import Estimate, Rule

from .common import row, write

SEED, RESAMPLES = 7, 200
LISTS = 5  # of generated rules: the error on one list is mostly the luck of which rules it has
ROUNDS_PER_RULE = {"novel": 4, "published": 20, "generated": 3}
Row = dict[str, Any]


def study(workers: int | None) -> None:
    rows = list[Row]()
    for suite, each in ROUNDS_PER_RULE.items():
        rules = _secrets(suite)
        for mode in ("competitive", "solo", "cooperative"):
            results = solver_ai.run(
                rules=rules, mode=mode, rounds=each * len(rules), seed=SEED, workers=workers
            )
            rows += _calibration(results, rules=suite, mode=mode)
    write("calibration", rows)


def _secrets(suite: str) -> Sequence[tuple[str, Rule]]:
    if suite != "generated":
        return solver_ai.load_rules(suite)
    lists = {seed: solver_ai.generate(200, seed=seed) for seed in range(SEED, SEED + LISTS)}
    return [(f"{seed} {name}", rule) for seed, rules in lists.items() for name, rule in rules]


def _calibration(results: solver_ai.Results, **names: str) -> Iterator[Row]:
    """The error over whole rounds, and in each third of the cards that a round may take."""
    guesses = results.turns.dropna(subset="confidence").merge(results.rounds[["round", "rule"]], on="round")
    third = 3 * guesses.turn // (results.turns.turn.max() + 1)
    for part, some in [("all", guesses), *((f"third {n + 1}", own) for n, own in guesses.groupby(third))]:
        yield row(calibration_error(some), **names, guesses=part)


def calibration_error(guesses: pd.DataFrame) -> Estimate:
    """The mean gap between confidence and truth over tenths of confidence, with rules resampled."""
    tenth = (10 * guesses.confidence).clip(0, 9).astype(int)
    gaps = ((guesses.feedback == "correct") - guesses.confidence).groupby(
        [guesses.rule, tenth], observed=True
    )
    sums, counts = gaps.sum().unstack(fill_value=0).to_numpy(), gaps.size().unstack(fill_value=0).to_numpy()
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    errors = np.abs(sums[drawn].sum(axis=1)).sum(axis=1) / counts[drawn].sum(axis=(1, 2))
    error = np.abs(sums.sum(axis=0)).sum() / len(guesses)
    # Resampling adds to an absolute gap, so the spread is taken about the figure itself.
    low, high = error + np.quantile(errors, [0.025, 0.975]) - np.median(errors)
    return Estimate(float(error), max(float(low), 0.0), float(high), len(guesses))
