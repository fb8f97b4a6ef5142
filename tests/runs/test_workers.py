"""Real processes: workers, interruptions, two runs on one folder, and unusual machines."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest

import solver_ai
from solver_ai.runs.workers import wait_for_end

from ..processes import ROOT, SOLVER, finished, marked, start, wait_for, write_agent
from .plugins import RULES, RedFan
from .test_results import assert_same_tables

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
RUN = {"mode": "casual", "rules": "eleusis-llm", "rounds": 200, "batch_size": 10}
COMMAND = [
    *SOLVER,
    "run",
    "--out",
    "run",
    *(f"--{key.replace('_', '-')}={value}" for key, value in RUN.items()),
]


@pytest.fixture
def gated(tmp_path):
    """Starts `solver run` with the gated agent, and ends whatever is left of it after the test."""
    agent, started = write_agent(tmp_path), []

    def run(*arguments, gate=None):
        for mark in tmp_path.glob("stalled-*"):
            mark.unlink()
        (tmp_path / "gate").write_text(str(gate))
        started.append(start([*COMMAND, "--agent", agent, *arguments], tmp_path))
        return started[-1]

    run.expected = solver_ai.run(**RUN, agents=agent)
    yield run
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def test_the_default_table_is_the_same_on_two_workers_and_under_any_hash_seed(tmp_path):
    expected = solver_ai.run(rounds=40, rule_count=20)
    for hash_seed, workers in (("1", 1), ("2", 2)):
        options = (
            "--rounds",
            40,
            "--rule-count",
            20,
            "--batch-size",
            10,
            "--workers",
            workers,
            "--out",
            hash_seed,
        )
        finished(start([*SOLVER, "run", *options], tmp_path, PYTHONHASHSEED=hash_seed))
        assert_same_tables(solver_ai.load(tmp_path / hash_seed), expected)


def test_a_run_that_is_killed_twice_and_interrupted_resumes_to_the_same_tables(gated, tmp_path):
    for workers, gate, stop in ((1, 2, signal.SIGKILL), (2, 6, signal.SIGKILL), (2, 11, signal.SIGINT)):
        process = gated("--workers", workers, gate=gate)
        wait_for(lambda: marked(tmp_path, "stalled"), process)
        family = psutil.Process(process.pid).children()
        if stop == signal.SIGINT:
            os.killpg(process.pid, stop)  # as a terminal does
            _, err = finished(process, 130)
            assert "interrupted" in err
            assert "Traceback" not in err
        else:
            process.kill()
            finished(process, -stop)  # ends only when the workers, which share its pipes, have left too
        wait_for(lambda family=family: not any(map(is_alive, family)))
        with pytest.warns(UserWarning, match="partial run"):
            assert len(solver_ai.load(tmp_path / "run").rounds) >= 10 * gate
    out, _ = finished(gated("--workers", 2, "--json"))
    assert json.loads(out)["rounds"] == 200  # though the agent prints
    assert_same_tables(solver_ai.load(tmp_path / "run"), gated.expected)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_worker_that_dies_stops_the_run_in_a_line(gated, tmp_path):
    process = gated("--workers", 2, gate=0)
    os.kill(wait_for(lambda: marked(tmp_path, "stalled"), process)[0], signal.SIGKILL)
    _, err = finished(process, 1)
    assert err.startswith("error: a worker process died")
    assert len(err.splitlines()) == 1


def test_a_second_process_on_a_folder_waits_for_the_first(gated, tmp_path):
    first = gated("--workers", 1, gate=3)
    wait_for(lambda: marked(tmp_path, "stalled"), first)
    second = gated("--workers", 1, gate=3)
    assert "another run is writing" in second.stderr.readline()
    (tmp_path / "gate").unlink()
    assert finished(first)[0] == finished(second)[0]
    assert marked(tmp_path, "worker") == [first.pid]
    assert_same_tables(solver_ai.load(tmp_path / "run"), gated.expected)


MINE = f"""
import solver_ai

FAVOURITE = "card.color == red"

class RedFan(solver_ai.Investigator):
    def play(self, view):
        return view.hand[view.rng.integers(len(view.hand))]

    def act(self, view):
        return solver_ai.Guess(FAVOURITE) if view.final or view.cards_played == 6 else solver_ai.Draw()

solver_ai.run(agents=RedFan, rules={RULES}, mode="casual", rounds=20, batch_size=5, workers=2, out="run")
"""


@pytest.mark.parametrize("home", ["script", "notebook"])
def test_workers_play_an_agent_that_has_no_module(tmp_path, home):
    expected = solver_ai.run(agents=RedFan, rules=RULES, mode="casual", rounds=20)
    if home == "script":  # with no `if __name__` guard
        (tmp_path / "study.py").write_text(MINE)
        finished(start([sys.executable, "study.py"], tmp_path))
    else:
        from nbclient import execute
        from nbformat.v4 import new_code_cell, new_notebook

        execute(new_notebook(cells=[new_code_cell(MINE)]), cwd=str(tmp_path))
    assert_same_tables(solver_ai.load(tmp_path / "run"), expected)


def test_an_agent_that_cannot_travel_gets_a_clear_error():
    class Locked(RedFan):
        lock = threading.Lock()

    with pytest.raises(solver_ai.RunError, match="can't be sent to workers"):
        solver_ai.run(**RUN, agents=Locked, workers=2)


def test_a_read_only_install_with_no_home_starts_workers_on_a_cold_cache(tmp_path):
    site, nowhere = tmp_path / "site", os.path.join(os.devnull, "home")  # not even root can write there
    for source, name in (("solver_ai", "solver_ai"), ("agents", "solver_agents")):
        shutil.copytree(ROOT / source, site / name, ignore=shutil.ignore_patterns("__pycache__"))
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # a file in the way, since root ignores permissions
    machine = dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "LOCALAPPDATA"], "")
    machine |= {"HOME": nowhere, "SOLVER_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(site)}
    installed = set(site.rglob("*"))
    finished(start([*COMMAND, "--agent", "random", "--workers", 3], tmp_path, **machine))
    assert set(site.rglob("*")) == installed
    assert_same_tables(solver_ai.load(tmp_path / "run"), solver_ai.run(**RUN, agents="random"))

    def compiled():
        return {file: file.stat().st_mtime_ns for file in (tmp_path / "cache").rglob("*.nbc")}

    before = compiled()
    longer = [word.replace("--rounds=200", "--rounds=210") for word in COMMAND]
    finished(start([*longer, "--agent", "random", "--workers", 1], tmp_path, **machine))
    assert len(solver_ai.load(tmp_path / "run").rounds) == 210
    assert before
    assert compiled() == before


def test_output_survives_a_plain_console_and_a_closed_pipe(tmp_path):
    command = [*COMMAND, "--agent", "random", "--workers", 1]
    solver_ai.run(**RUN, agents="random", out=tmp_path / "run")
    piped, plain = (
        start(command, tmp_path),
        start([*SOLVER, "replay", "run", 0], tmp_path, PYTHONIOENCODING="ascii"),
    )
    piped.stdout.close()
    assert (piped.stderr.read(), piped.wait()) == ("", 0)
    piped.stderr.close()
    out, _ = finished(plain)
    assert out.isascii()
    assert solver_ai.replay(tmp_path / "run", 0).turns[1]["card"] in out.splitlines()[4].split()


@pytest.mark.parametrize(("lang", "shown"), [("en", "9C [5S] JH 2D"), ("pt", "9P [5E] JC 2O")])
def test_a_plain_console_gets_the_suit_letters_of_its_language(tmp_path, lang, shown):
    command = [*SOLVER, "advise", "9♣ [5♠] J♥ 2♦", "--lang", lang]
    assert finished(start(command, tmp_path, PYTHONIOENCODING="ascii"))[0].splitlines()[0] == shown


@pytest.mark.parametrize("workers", [1, 2])
def test_an_agents_open_file_is_flushed_at_exit(tmp_path, workers):
    (tmp_path / "diary.py").write_text(
        "import solver_ai\n"
        "DIARY = open('diary.txt', 'a')\n"
        "class Diarist(solver_ai.Investigator):\n"
        "    def play(self, view):\n"
        "        DIARY.write('x')\n"
        "        return view.hand[0]\n"
    )
    options = (
        "--rule",
        "card.face",
        "--mode",
        "casual",
        "--rounds",
        4,
        "--batch-size",
        2,
        "--workers",
        workers,
    )
    finished(start([*SOLVER, "run", "--agent", "diary.py:Diarist", *options], tmp_path))
    assert (tmp_path / "diary.txt").read_text() == "x" * 4 * 24


def test_a_damaged_or_full_compile_cache_costs_only_time(tmp_path):
    script = (
        "import numpy; from solver_ai.support.randomness import round_keys;"
        "print(round_keys(1, numpy.arange(2), 0))"
    )
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "

    def keys(before=""):
        command = [sys.executable, "-B", "-c", before + script]
        return finished(start(command, tmp_path, SOLVER_CACHE=str(tmp_path)))[0]

    expected = keys()
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert keys(full_disk) == expected
    assert keys() == expected
    assert index.stat().st_size > 100


def test_a_dead_parent_is_noticed_where_getppid_never_changes(monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        naps = []
        monkeypatch.setattr(os, "getppid", lambda: parent.pid)
        monkeypatch.setattr(
            "solver_ai.runs.workers.time", SimpleNamespace(sleep=lambda _: naps.append(parent.kill()))
        )
        wait_for_end(parent.pid)
    assert naps
