"""Programs written for a release keep working, and the runs that it stored open whole."""

import html
import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import solver_ai
from tests.public_api import broken, surface

TESTS = Path(__file__).parent
FORMAT_1 = TESTS / "format-1"


@pytest.mark.parametrize("pinned", sorted(TESTS.glob("releases/*.json")), ids=lambda file: file.stem)
def test_every_public_name_parameter_and_flag_of_a_release_is_kept(pinned):
    assert broken(json.loads(pinned.read_text("utf-8")), surface()) == []


@pytest.mark.parametrize(
    ("now", "serves"),
    [
        ("a b=1 * c=2", True),
        ("a b=1 new=0 * newer=0 c=2", True),
        ("a * c=2", False),
        ("a b=1", False),
        ("a b=5 * c=2", False),
        ("a new=0 b=1 * c=2", False),
        ("a * b=1 c=2", False),
        ("a b=1 c=2", False),
        ("a b=1 * c=2 needed", False),
        ("renamed b=1 * c=2", False),
    ],
)
def test_additions_pass_and_changes_fail(now, serves):
    old = {"f": ["a", "b=1", "*", "c=2"]}
    assert (broken(old, {"f": now.split(), "g": "value"}) == []) == serves
    assert broken(old, {"g": now.split()})


def stored(table, cell=None, round=None):
    """The rows of format 1, read with none of our code."""
    rows = [row for file in sorted(FORMAT_1.glob(f"{table}/*")) for row in pq.read_table(file).to_pylist()]
    return [row for row in rows if cell is None or (row["cell"], row["round"]) == (cell, round)]


def plain(rows, columns):
    return [{name: None if pd.isna(row[name]) is True else row[name] for name in columns} for row in rows]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", ["rounds", "turns"])
def test_format_1_loads_every_row_and_column(table):
    rows, loaded = stored(table), getattr(solver_ai.load(FORMAT_1), table).to_dict("records")
    assert plain(loaded, rows[0]) == plain(rows, rows[0])


@pytest.mark.parametrize("outcome", stored("rounds"), ids=lambda row: f"{row['cell']}-{row['round']}")
def test_format_1_replays_and_tells_every_round(outcome):
    cell, round = outcome["cell"], outcome["round"]
    turns, replayed = stored("turns", cell, round), solver_ai.replay(FORMAT_1, round, cell)
    assert plain([replayed.outcome], outcome) == plain([outcome], outcome)
    assert plain(replayed.turns, turns[0]) == plain(turns, turns[0])
    played = [turn for turn in turns if turn["card"] is not None]
    told = solver_ai.story(FORMAT_1, round, cell).to_dict("records")
    assert plain(told, ["card", "accepted"]) == plain(played, ["card", "accepted"])


def test_format_1_is_summarized_and_reported(tmp_path):
    solved = pd.DataFrame(stored("rounds")).groupby("cell").solved
    summaries = solver_ai.summarize(solver_ai.load(FORMAT_1))
    assert [summary.rounds for summary in summaries] == solved.size().tolist()
    assert [summary.solve_rate.mean for summary in summaries] == solved.mean().tolist()
    page = html.unescape(solver_ai.report(FORMAT_1, tmp_path / "report.html").read_text("utf-8"))
    assert [row["rule"] for row in stored("rounds") if row["rule"] not in page] == []


def test_format_1_has_no_slips():
    results = solver_ai.load(FORMAT_1)
    turns = results.turns
    assert turns.slip.isna().tolist() == turns.card.isna().tolist()
    assert not turns.slip.any()
    assert results.table("turns", ["slip"]).slip.equals(turns.slip)
