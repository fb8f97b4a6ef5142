"""Stored runs: resuming, extending, refusing, and surviving damage."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

import solver_ai
from solver_ai import InputError, RunError

from ..processes import write_agent
from .plugins import RULES, Dabbler, RedFan
from .test_results import assert_same_tables

RUN = {"rules": RULES, "agents": Dabbler, "mode": "casual", "rounds": 50, "batch_size": 20}
FORMAT_1 = Path(__file__).parents[1] / "format-1"
CARDS = [2, 4, 10, 2, 4, 10, 2, 4, 14, 2, 4, 14]  # of its rounds
SECOND = "part-00000-00000000020.parquet"


@pytest.fixture
def out(tmp_path):
    return solver_ai.run(**RUN, out=tmp_path / "run").out


def files(folder):
    """Each shard's identity on disk, which changes if it is written again."""
    return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in folder.glob("*/*")}


def test_the_same_run_plays_only_what_is_missing(out):
    (out / "rounds" / SECOND).unlink()
    with pytest.warns(UserWarning, match="holds 30 of 50 rounds"):
        assert solver_ai.summarize(solver_ai.load(out))[0].rounds == 30
    reports = []
    resumed = solver_ai.run(
        **RUN | {"batch_size": 7}, out=out, progress=lambda *report: reports.append(report)
    )
    assert reports == [(30, 50), (50, 50)]
    assert_same_tables(resumed, solver_ai.run(**RUN))


def test_more_rounds_extend_and_rewrite_nothing(out):
    before = files(out)
    for rounds in (55, 90):
        solver_ai.run(**RUN | {"rounds": rounds}, out=out)
    assert before.items() < files(out).items()
    assert_same_tables(solver_ai.load(out), solver_ai.run(**RUN | {"rounds": 90}))
    assert [solver_ai.replay(out, n).outcome["round"] for n in (49, 50, 55, 89)] == [49, 50, 55, 89]


def test_fewer_rounds_give_the_first_ones_and_lose_nothing(out):
    before, fewer = files(out), RUN | {"rounds": 25}
    assert_same_tables(solver_ai.run(**fewer, out=out), solver_ai.run(**fewer))
    assert files(out) == before
    assert len(solver_ai.load(out).rounds) == 50


@pytest.mark.parametrize("writes", range(6))
def test_a_disk_that_fills_at_any_write_loses_nothing_finished(out, monkeypatch, writes):
    replace, left = os.replace, iter(range(writes))

    def filling(partial, path):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(partial, path)

    before, more = files(out), RUN | {"rounds": 100}
    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", filling)
        with pytest.raises(RunError, match="No space left"):
            solver_ai.run(**more, out=out)
    assert before.items() <= files(out).items()
    assert not list(out.rglob(".partial*"))
    assert_same_tables(solver_ai.run(**more, out=out), solver_ai.run(**more))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "seed was '0' and is now '1'"),
        ({"agents": RedFan}, "an agent was 'Dabbler' and is now 'RedFan'"),
        ({"house_rules": {"card_limit": 20}}, "card_limit"),
        ({"rules": RULES[::-1]}, "a rule was"),
        ({"log": "rounds"}, "log"),
        ({"sweep": {"players": [4, 5]}}, "cells changed"),
    ],
)
def test_a_different_run_is_refused(out, change, cause):
    before, manifest = files(out), (out / "manifest.json").read_bytes()
    with pytest.raises(InputError, match=f"different run: {cause}"):
        solver_ai.run(**RUN | change | {"rounds": 80}, out=out)
    assert (files(out), (out / "manifest.json").read_bytes()) == (before, manifest)


@pytest.mark.parametrize("file", ["gated.py", "tastes.py"])
def test_a_changed_agent_file_is_refused_and_then_takes_effect_elsewhere(tmp_path, file):
    options = RUN | {"agents": write_agent(tmp_path)}
    solver_ai.run(**options, out=tmp_path / "run")
    with (tmp_path / file).open("a") as source:
        source.write("\nFAVOURITES = ['card.rank == 2'] * 2")
    with pytest.raises(InputError, match="an agent's source changed"):
        solver_ai.run(**options, out=tmp_path / "run")
    assert set(solver_ai.run(**options).turns.guess.dropna()) == {"card.rank == 2"}


@pytest.mark.parametrize("edit", [("[0]", "[-1]"), ("card.face", "card.rank == 2"), ("return 6", "return 7")])
def test_so_is_a_changed_class_of_a_notebook(tmp_path, edit):
    cell = (
        "from solver_ai import *\nGUESSES = ['card.face']\nlog = []\ndef when(): return 6\n"
        "class Mine(Investigator):\n"
        "    def play(self, view): log.append(1); return view.hand[0]\n"
        "    def act(self, view): return Guess(*GUESSES) if view.cards_played == when() else Draw()\n"
    )

    def run(notebook):
        return solver_ai.run(**RUN | {"agents": notebook["Mine"], "rounds": 3}, out=tmp_path)

    exec(cell, notebook := {"__name__": "__main__"})
    assert_same_tables(run(notebook), run(notebook))
    exec(cell.replace(*edit), notebook)
    with pytest.raises(InputError, match="an agent's source changed"):
        run(notebook)


def test_a_run_that_stored_nothing_does_not_hold_its_folder(tmp_path):
    with pytest.raises(RunError):
        solver_ai.run(**RUN | {"agents": solver_ai.Investigator}, out=tmp_path)
    assert len(solver_ai.run(**RUN, out=tmp_path).rounds) == 50


def test_other_peoples_files_are_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for out, cause in [(tmp_path, "other files"), (tmp_path / "thesis.txt", "Not a directory")]:
        with pytest.raises(InputError, match=cause):
            solver_ai.run(**RUN, out=out)
    assert os.listdir(tmp_path) == ["thesis.txt"]


DAMAGE = {
    "emptied": lambda data, other: b"",
    "cut short": lambda data, other: data[:-40],
    "a bit of data": lambda data, other: data[:60] + bytes([data[60] ^ 1]) + data[61:],
    "a column's name": lambda data, other: data.replace(b"accepted", b"excepted"),
    "another shard": lambda data, other: other,
}


@pytest.mark.parametrize("table", ["rounds", "turns"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_named_left_out_and_replayed(out, table, damage):
    file = out / table / SECOND
    file.write_bytes(DAMAGE[damage](file.read_bytes(), min(file.parent.iterdir()).read_bytes()))
    with pytest.warns(UserWarning, match="partial run"), pytest.warns(UserWarning, match=f"{table}.{SECOND}"):
        partial = solver_ai.load(out)
    assert len(partial.rounds) == partial.turns["round"].nunique() == 30
    damaged = file.read_bytes()
    with pytest.warns(UserWarning, match=f"{table}.{SECOND} (is damaged|was in a shard's way)"):
        solver_ai.run(**RUN, out=out)
    assert (out / "set-aside" / "1" / table / SECOND).read_bytes() == damaged
    assert_same_tables(solver_ai.load(out), solver_ai.run(**RUN))


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1}', '{"format_version": "one"}'])
def test_a_damaged_manifest_is_named(out, text):
    (out / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        solver_ai.load(out)


def test_an_unknown_column_gets_a_suggestion(out):
    with pytest.raises(InputError, match="did you mean 'solved'"):
        solver_ai.load(out).table("rounds", ["solvd"])


@pytest.mark.filterwarnings("error")
def test_format_version_1_always_loads():
    """The folder is never made again: it stands for the runs that users have kept."""
    results = solver_ai.load(FORMAT_1)
    rounds, turns = results.rounds, results.turns
    assert results.cells == [{"card_limit": 10}, {"card_limit": 25}]
    assert rounds["round"].tolist() == [*range(6)] * 2
    assert rounds.card_limit.tolist() == [10] * 6 + [25] * 6
    assert rounds.cards.tolist() == turns.groupby(["cell", "round"]).card.count().tolist() == CARDS
    assert [s.solve_rate.mean for s in solver_ai.summarize(results)] == rounds.groupby(
        "cell"
    ).solved.mean().tolist()
    replayed = solver_ai.replay(FORMAT_1, 5, cell=1)
    assert len(replayed.layout) == CARDS[-1]
    assert replayed.rule.misjudged(replayed.layout) == []


def test_a_newer_format_is_refused(tmp_path):
    manifest = shutil.copytree(FORMAT_1, tmp_path / "run") / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 99}))
    for attempt in (solver_ai.load, lambda out: solver_ai.run(**RUN, out=out)):
        with pytest.raises(InputError, match=r"format version 99, newer.*upgrade"):
            attempt(manifest.parent)
