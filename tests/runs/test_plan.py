"""Swept numbers are numbers: in new runs, and in those that stored decimals as text."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import solver_ai

RATES = [0, 0.05, 0.4]
RUN = {"rule": "card.face", "agents": "random", "mode": "casual", "rounds": 2, "log": "rounds"}
RELEASED = Path(__file__).parents[1] / "format-2" / "swept"  # that run over `RATES`, by release ef6228f


@pytest.mark.parametrize(
    ("key", "typed", "column"),
    [
        ("slip_rate", RATES, [0.0, 0.05, 0.4]),
        ("slip_rate", np.array([0.25, 1e-5]), [0.25, 1e-5]),
        ("slip_rate", ["0,05", 1], [0.05, 1.0]),
        ("seed", [1, 1e6], [1, 1_000_000]),
        ("players", [3, 4], [3, 4]),
        ("public_guesses", [True, False], [True, False]),
        ("hand_size", [None, 5], ["None", "5"]),
    ],
)
def test_a_column_holds_the_numbers_that_were_played(tmp_path, key, typed, column):
    results = solver_ai.run(**RUN, sweep={key: typed}, out=tmp_path)
    stored = pd.read_parquet(tmp_path / "rounds")[key].unique().tolist()
    assert repr(stored) == repr([cell[key] for cell in results.cells]) == repr(column)


@pytest.mark.filterwarnings("error")
def test_decimals_that_format_2_stored_as_text_load_as_numbers():
    results = solver_ai.load(RELEASED)
    assert results.rounds.query("slip_rate == 0.05").cell.tolist() == [1, 1]
    assert results.table("rounds", ["slip_rate"]).slip_rate.unique().tolist() == RATES
    assert solver_ai.summarize(results).frame.slip_rate.tolist() == RATES
    assert solver_ai.differences(results, baseline={"slip_rate": 0.05}).slip_rate.tolist() == [0, 0.4]


def test_a_sweep_of_decimals_resumes_however_they_are_typed(tmp_path):
    solver_ai.run(**RUN, sweep={"slip_rate": RATES}, out=tmp_path)
    solver_ai.run(**RUN | {"rounds": 3}, sweep={"slip_rate": [0.0, "0,05", 0.4]}, out=tmp_path)
    assert pd.read_parquet(tmp_path / "rounds").slip_rate.tolist() == sorted(RATES * 3)


def test_the_plot_spaces_them_by_value():
    ax = solver_ai.plot_sweep(RELEASED, "cards", lang="pt").axes[0]
    assert ax.containers[0][0].get_xdata().tolist() == RATES
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0", "0,05", "0,4"]
