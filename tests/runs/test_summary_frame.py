"""A summary as data, and numpy's numbers as options."""

import json

import numpy as np
import pandas as pd

import solver_ai


def test_the_frame_has_each_cells_figures_and_numpy_numbers_serve(tmp_path):
    n = np.int64
    results = solver_ai.run(
        rule="card.face", agents=("bayes", {"threshold": n(1)}), rounds=n(6), players=n(3),
        seed=np.uint8(1), workers=n(1),
        batch_size=n(4), house_rules={"hand_size": n(3), "judge": "solved"},
        sweep={"card_limit": [n(4), n(6)]}, out=tmp_path,
    )  # fmt: skip
    frame = solver_ai.summarize(results).frame
    assert frame.card_limit.tolist() == [4, 6]
    assert frame.mean_cards.tolist() == results.rounds.groupby("cell").cards.mean().tolist()
    assert (frame.solve_rate_low < frame.solve_rate_high).all()


def test_the_csv_keeps_text_as_text_and_spares_other_files(solver, tmp_path):
    (tmp_path / "=mine.py").write_text("from tests.runs.plugins import RedFan")
    command = "run", "--agent", "=mine.py:RedFan", "--rule", "true", "--mode", "casual", "--rounds", 3
    for _ in range(2):
        printed = json.loads(solver(*command, "--json", "--csv", "summary.csv").out)
    row = pd.read_csv("summary.csv").iloc[0]
    assert (row.agents[:6], row.rounds, row.solve_rate) == ("'=mine", 3, printed["solve_rate"])
    assert solver(*command, "--csv", "=mine.py").code == 2


def test_the_csv_follows_the_language_and_replaces_one_in_the_other(solver):
    command = "run", "--agent", "random", "--rule", "card.face", "--rounds", 4, "--csv", "summary.csv"
    solver(*command)
    english = pd.read_csv("summary.csv")
    solver(*command, "--lang", "pt")
    portuguese = pd.read_csv("summary.csv", sep=";", decimal=",")
    assert [name for name in portuguese if "_" in name or name in english] == []
    assert (
        portuguese.select_dtypes("number").to_numpy().tolist()
        == english.select_dtypes("number").to_numpy().tolist()
    )
    assert portuguese.modo[0] == "competitivo"
    assert solver(*command).code == 0
