"""How `bayes` does on rules that its prior never saw and with a Master who slips, and how well it knows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

import solver_ai
from solver_ai import Estimate, Grammar, estimate

from ..fit_prior import peoples_rules
from .common import row, write

ROUNDS_PER_RULE, SEED, RESAMPLES = 10, 7, 200
FOLDS = 4  # of whole sources
MODES = ("competitive", "solo", "cooperative")
Row = dict[str, Any]


def study(workers: int | None) -> None:
    def play(rules: Any, mode: str, each: int = ROUNDS_PER_RULE, **options: Any) -> solver_ai.Results:
        rounds = each * len(rules)
        return solver_ai.run(rules=rules, mode=mode, rounds=rounds, seed=SEED, workers=workers, **options)

    suites = {name: solver_ai.load_rules(name) for name in ("novel", "published", "eleusis-llm")}
    suites["generated"] = solver_ai.generate(200, seed=SEED)
    strength, calibration = list[Row](), list[Row]()
    for suite, each in (("novel", 4), ("published", ROUNDS_PER_RULE), ("generated", 3)):
        for mode in MODES:
            results = play(suites[suite], mode, each)
            strength += _strength(results.rounds, rules=suite, mode=mode)
            calibration += _calibration(results, rules=suite, mode=mode)
    slipping = play(suites["eleusis-llm"], "solo", house_rules={"slip_rate": 0.05}).rounds
    strength += _strength(slipping, rules="eleusis-llm, 5% of cards misjudged", mode="solo")
    write("calibration", calibration)

    people, left_out = peoples_rules(), []
    with tempfile.TemporaryDirectory() as folder:
        for number, (others, fold) in enumerate(GroupKFold(FOLDS).split(people, groups=people.source)):
            own = people.iloc[fold]
            Grammar.fit(people.rule.iloc[others]).save(prior := Path(folder, f"{number}.json"))
            agent, kind = f"bayes,prior={prior}", own.suite.replace("more-published", "published")
            left_out += [
                play(rules.tolist(), "solo", agents=agent).rounds.assign(suite=suite)
                for suite, rules in own.rule.groupby(kind)
            ]
    for suite, rounds in pd.concat(left_out).groupby("suite"):
        strength += _strength(rounds, rules=f"{suite}, its source left out", mode="solo")
    write("imagination", strength)


def _strength(rounds: pd.DataFrame, **names: str) -> Iterator[Row]:
    yield row(estimate(rounds.solved, rounds.rule), **names, measure="solved")
    if rounds.score.notna().all():
        yield row(estimate(rounds.score.astype(float), rounds.rule), **names, measure="score")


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
