"""What earlier releases stored opens whole. The samples were made by those releases, so never edit them."""

import html
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import solver_ai

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{number}") for number in (1, 2))
RUN, IMPORTED, PLAYED, SERVED = (FORMAT_2 / name for name in ("run", "imported", "played", "served"))
PROFILE = FORMAT_2 / "profile.json"  # fitted to `PLAYED`
FOLDERS = [FORMAT_1, RUN, IMPORTED, PLAYED, SERVED]
each_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
# The second round of `SERVED` is only in its journal; `tests/web/test_journal.py` has a server store it.
pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore:.*served is a partial run. it holds 1 of 2"
)


def stored(folder, table, **wanted):
    """A table's rows, read with none of our code."""
    rows = plain(pd.read_parquet(folder / table).to_dict("records"))
    return [row for row in rows if wanted.items() <= row.items()]


def plain(rows, columns=None):
    """Rows with lists for arrays, and None for every kind of null."""
    return [{name: plain_value(row[name]) for name in columns or row} for row in rows]


def plain_value(value):
    if isinstance(value, np.ndarray | list):
        return list(map(plain_value, value))
    return None if pd.isna(value) else value


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@each_folder
def test_every_row_column_and_setting_loads(folder):
    results = solver_ai.load(folder)
    for table in ("rounds", "turns"):
        rows = stored(folder, table)
        assert plain(getattr(results, table).to_dict("records"), rows[0]) == rows
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert manifest["format_version"] == (1 if folder == FORMAT_1 else 2)
    for number, cell in enumerate(manifest["configuration"]["cells"]):
        setup = results.setup(number)
        assert (setup.mode, setup.players, results.seed(number)) == (
            cell["mode"],
            cell["players"],
            cell["seed"],
        )
        assert cell["house_rules"].items() <= setup.house_rules.model_dump(mode="json").items()
        assert results.agents(number) == [agent["name"] for agent in cell["agents"]]
    assert results.recorded == (folder in (IMPORTED, PLAYED, SERVED))


@each_folder
def test_every_round_replays(folder, solver):
    for outcome in stored(folder, "rounds"):
        cell, round = outcome["cell"], outcome["round"]
        turns, replayed = (
            stored(folder, "turns", cell=cell, round=round),
            solver_ai.replay(folder, round, cell),
        )
        assert plain([replayed.outcome], outcome) == [outcome]
        assert plain(replayed.turns, turns[0]) == turns
        assert outcome["rule"] in " ".join(solver("replay", folder, round, "--cell", cell).out.split())


@pytest.mark.parametrize("folder", [FORMAT_1, RUN, PLAYED], ids=lambda folder: folder.name)
def test_rounds_that_were_dealt_from_the_seed_are_dealt_again_alike(folder):
    for outcome in stored(folder, "rounds"):
        turns = stored(folder, "turns", cell=outcome["cell"], round=outcome["round"])
        told = solver_ai.story(folder, outcome["round"], outcome["cell"]).to_dict("records")
        played = [turn for turn in turns if turn["card"] is not None]
        assert plain(told, ["card", "accepted"]) == plain(played, ["card", "accepted"])


@each_folder
def test_every_round_is_summarized(folder):
    rounds = pd.read_parquet(folder / "rounds")
    solved = rounds.solved.astype(float).groupby(rounds.cell)
    summaries = solver_ai.summarize(solver_ai.load(folder))
    assert [summary.rounds for summary in summaries] == solved.size().tolist()
    np.testing.assert_allclose([summary.solve_rate.mean for summary in summaries], solved.mean())


def test_format_1_is_reported(tmp_path):
    page = html.unescape(solver_ai.report(FORMAT_1, tmp_path / "report.html").read_text("utf-8"))
    assert [row["rule"] for row in stored(FORMAT_1, "rounds") if row["rule"] not in page] == []


def test_format_1_has_no_slips():
    results = solver_ai.load(FORMAT_1)
    turns = results.turns
    assert turns.slip.isna().tolist() == turns.card.isna().tolist()
    assert not turns.slip.any()
    assert results.table("turns", ["slip"]).slip.equals(turns.slip)


def test_a_sheet_that_has_grown_adds_only_its_new_game(tmp_path):
    folder, sheet = shutil.copytree(IMPORTED, tmp_path / "imported"), tmp_path / "games.csv"
    sheet.write_bytes((FORMAT_2 / "games.csv").read_bytes() + b"d;carta.figura;2;KE;;;\n")
    solver_ai.import_playtests(sheet, folder)
    assert solver_ai.load(folder).rounds.label.tolist() == ["a", "b", "c", "d"]
    assert stored(folder, "rounds")[:3] == [row | {"minutes": None} for row in stored(IMPORTED, "rounds")]


def test_play_says_why_it_cannot_go_on_in_an_old_folder(solver, tmp_path, monkeypatch):
    before = files_in(folder := shutil.copytree(PLAYED, tmp_path / "played"))
    monkeypatch.setattr("sys.stdin", io.StringIO("a\ncard.color == red\n"))
    table = "--name", "Ana", "--agent", "random", "--players", 3, "--seat", 1
    ended = solver("play", "--rule", "card.color == red", *table, "--out", folder)
    assert (ended.code, files_in(folder)) == (2, before)
    assert "earlier release, which opens but can't be continued" in ended.err


def test_a_fitted_profile_keeps_every_value_and_is_used():
    entries = json.loads(PROFILE.read_text("utf-8"))["parameters"]
    stored = {name: entry["value"] for name, entry in entries.items()}
    assert dict(solver_ai.Profile(PROFILE)) == dict(solver_ai.Profile()) | stored
    assert solver_ai.log_likelihood(PLAYED, PROFILE).sum() > solver_ai.log_likelihood(PLAYED).sum()
