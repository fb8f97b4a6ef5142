"""The code that fits the calibrators, on a tiny input."""

import numpy as np
import pandas as pd
import pytest

from experiments.fit_prior import fitted, observe_layouts, observe_play
from solver_ai import load_rules
from solver_ai.inference.calibration import FEATURES, Calibrator
from solver_ai.inference.effort import CAREFUL


def test_a_fitted_calibrator_gives_the_leader_the_share_of_times_that_it_was_the_secret():
    secrets = [rule for _, rule in load_rules("eleusis-llm")] * 3
    seen = pd.concat([observe_play("solo", secrets, 0), observe_layouts(secrets, CAREFUL, 0.0, 0)])
    seen = seen[seen.leader > 0]
    masses, signs = seen[["leader"]].to_numpy(), seen[list(FEATURES)].to_numpy()
    chances = Calibrator(fitted(seen), 0.0).shares(masses, signs, np.zeros(len(seen)))[0][:, 0]
    stated, right = (np.average(values, weights=seen.weight) for values in (chances, seen.outcome == 0))
    assert stated == pytest.approx(right, abs=0.02)
    assert chances[seen.outcome == 0].mean() > chances[seen.outcome > 0].mean() + 0.2


def test_the_fit_recovers_the_rates_of_outcomes_whatever_the_search_made_of_them():
    seen = pd.DataFrame(0.0, range(3), list(FEATURES)).assign(constant=1.0, leader=0.5, slipped=0.0)
    seen = seen.assign(outcome=[0, 1, 2], weight=[60_000.0, 15_000.0, 25_000.0])
    calibrator, signs = Calibrator(fitted(seen), 0.0), seen[list(FEATURES)].to_numpy()[:1]
    chances, unknown = calibrator.shares(np.array([[0.5, 0.5]]), signs, np.zeros(1))
    assert [*chances[0], *unknown] == pytest.approx([0.6, 0.15, 0.25], abs=0.001)
