"""How far `bayes`'s confidence is from the share of its guesses that are right."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

import solver_ai
from solver_ai import Estimate, Rule

from ..fit_prior import random_layout
from .common import row, write

SEED, RESAMPLES = 7, 200
LAYOUTS, SURE = 4000, 0.9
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
    write("advice", list(advice_figures([rule for _, rule in _secrets("generated")], LAYOUTS)))


def advice_figures(familiar: Sequence[Rule], layouts: int) -> Iterator[Row]:
    """How `advise` does on honest layouts, of which one in four has a secret of a new kind."""
    rng, novel, seen = np.random.default_rng(SEED), [rule for _, rule in solver_ai.load_rules("novel")], []
    for number in range(layouts):
        pool = familiar if number % 4 else novel
        secret = pool[int(rng.integers(len(pool)))]
        advice = solver_ai.advise(random_layout(secret, rng), count=1)
        slip = advice.misjudged.probability if advice.misjudged else 0.0
        sure = [best.rule for best in advice.hypotheses if best.probability >= SURE]
        right = float(solver_ai.compare(secret, sure[0]).equivalent) if sure else np.nan
        seen.append({"rule": secret.text, "right": right, "slip": slip})
    frame = pd.DataFrame(seen)
    answered = frame.dropna()
    yield row(
        solver_ai.estimate(answered.right, answered.rule), measure=f"right, of answers at {SURE:.0%} or more"
    )
    yield row(solver_ai.estimate(frame.slip > 0, frame.rule), measure="a slip is suggested")
    yield row(Estimate(frame.slip.max(), np.nan, np.nan, layouts), measure="most given to a slip")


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
    """The expected calibration error over tenths of confidence, with a bootstrap interval over rules."""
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
