"""The code that fits the shipped profile, on tiny studies whose answers the model itself gave."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import solver_ai
from experiments.laboratory import testing
from experiments.laboratory.lessons import Lesson
from experiments.laboratory.likelihood import FITTED, Fit, predicted, values_at
from solver_ai.people.prices import PLACES


def lesson(values):
    """Eight objects sorted by a rule with `or`, among thirty rules that have it or lack it."""
    rng, features = np.random.default_rng(0), np.zeros((30, 1 + len(PLACES)))
    says, features[:, 0], features[::2, PLACES["or"]] = rng.random((8, 30)) < 0.5, rng.uniform(3, 8, 30), 1
    labels, each, ages = says[:, 0], np.arange(8)[:, None], np.subtract.outer(np.arange(8), np.arange(8)) - 1
    evidence = features, 1.0 * (says == labels[:, None]), labels, 8, ages, 1.0 * says, each, each
    blank = Lesson("boolean", "a", "a", *evidence, np.zeros(8), np.full(8, 50), labels, np.arange(8))
    return replace(blank, shares=predicted(blank, values))


@pytest.mark.parametrize("shift", [-2, 2])
def test_the_fit_moves_a_price_towards_the_answers(shift):
    start = values_at(np.array([one.free(one.start) for one in FITTED.values()]))
    found = values_at(Fit([lesson(start | {"or": shift})]).best)
    assert found["or"] == pytest.approx(shift, abs=0.6)
    assert found["prime"] == pytest.approx(start["prime"], abs=0.01)


def test_the_fit_finds_the_habits_behind_some_figures(tmp_path):
    rules, habits = (
        [rule for _, rule in solver_ai.load_rules("eleusis-llm")],
        {"confirming": -0.5, "overlooking": 0.3},
    )
    found = testing.play_task(rules, habits, 20, seed=5)
    rows = [(fact, *found[name][:3]) for name, fact in testing.FACTS.items()]
    pd.DataFrame(rows, columns=["fact", "value", "low", "high"]).to_csv(tmp_path / "testing.csv")
    fitted = testing.fit_habits(tmp_path, rules, {}, 8)
    assert fitted["confirming"].mean == pytest.approx(-0.5, abs=0.4)
    assert fitted["overlooking"].mean == pytest.approx(0.3, abs=0.12)
