"""Confidence intervals and Kaplan–Meier curves."""

import numpy as np
import pytest
from scipy import stats

from solver_ai import estimate
from solver_ai.studies.statistics import solve_curve


def test_without_clusters_the_intervals_are_students_and_wilsons():
    values = np.random.default_rng(0).normal(size=12)
    assert estimate(values).interval == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    wilson = stats.binomtest(150, 5000).proportion_ci(method="wilson")  # enough rounds for t to be normal
    assert estimate(np.arange(5000) < 150).interval == pytest.approx(wilson, rel=1e-4)


def test_intervals_cover_the_truth_when_rounds_cluster_by_rule():
    rng, rules, covered = np.random.default_rng(0), np.repeat(np.arange(30), 40), []
    for _ in range(300):
        solved = rng.random(len(rules)) < rng.beta(2, 2, 30)[rules]
        covered.append(
            [found.low <= 0.5 <= found.high for found in (estimate(solved, rules), estimate(solved))]
        )
    clustered, naive = np.mean(covered, axis=0)
    assert naive < 0.7 < 0.92 < clustered < 0.99


def test_a_perfect_record_still_has_an_interval():
    found = estimate([True] * 20)
    assert 0.7 < found.low < 0.9
    assert found.high == 1


def test_an_unsolved_round_is_censored_not_counted_as_a_failure():
    endings = np.zeros((2, 1, 6), int)
    endings[1, 0, 2], endings[0, 0, 3], endings[1, 0, 4], endings[0, 0, 5] = 10, 20, 5, 5
    curve = solve_curve(endings)
    assert curve.chance == pytest.approx([0, 0, 0.25, 0.25, 0.625, 0.625])
    assert np.all((curve.low <= curve.chance + 1e-12) & (curve.chance < curve.high))
