"""Kernels give the same results whatever numba is set to, and from a damaged cache."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import solver_ai
from solver_ai.support import numba_patches
from tests.support import sample_kernels


def printed_with(switches, *arguments):
    """What Python prints with some of numba's switches set."""
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    environment = os.environ | switches | {"PYTHONPATH": paths}
    command = [sys.executable, "-W", "error::RuntimeWarning", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


switched_off = partial(printed_with, {"NUMBA_DISABLE_JIT": "1"})


def test_kernels_still_wrap_around_with_numba_switched_off():
    assert switched_off("-m", "tests.support.sample_kernels") == sample_kernels.results()


@pytest.mark.parametrize(
    "command",
    [
        ["check", "card.face"],
        ["check", "card.color != prev.color", "--layout", "2H [3D] 4S"],
        ["compare", "card.face or card.suit == clubs", "card.rank > 10"],
    ],
)
def test_commands_answer_alike_with_numba_switched_off(solver, command):
    assert switched_off("-m", "solver_ai", *command, "--json") == solver(*command, "--json").json


def test_a_run_plays_alike_with_numba_switched_off(solver, tmp_path):
    command = ["run", "--rule", "card.face", "--agent", "random", "--mode", "casual", "--rounds", 3]
    command += ["--workers", 1, "--json", "--out"]
    plain, compiled = switched_off("-m", "solver_ai", *command, tmp_path / "a"), solver(*command, "b").json
    assert plain["rounds"] == compiled["rounds"] == 3
    assert solver("replay", "a", 2).out == solver("replay", "b", 2).out != ""


def test_the_users_own_functions_obey_the_switch():
    code = (
        "import numba, solver_ai; solver_ai.check('card.face'); print(int(numba.njit(f := lambda: 0) is f))"
    )
    assert switched_off("-c", code) == 1


def test_no_kernel_of_a_round_uses_an_index_that_is_out_of_range(solver, tmp_path):
    (tmp_path / "all.toml").write_text(
        'rules = "novel-practice"\nrounds = 12\n'
        '[sweep]\nmode = ["competitive", "solo"]\nslip_rate = [0, 0.1]\n'
    )
    command = ["run", tmp_path / "all.toml", "--workers", 1, "--json", "--out"]
    checking = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}  # optimising the checks would take minutes
    printed_with(checking, "-m", "solver_ai", *command, tmp_path / "checked")
    solver(*command, tmp_path / "usual")
    checked, usual = (solver_ai.load(tmp_path / name).turns for name in ("checked", "usual"))
    assert checked.equals(usual)


def total(numbers):
    result = 0
    for number in numbers:
        result += number
    return result


def test_a_terminal_is_told_once_why_it_waits_and_only_when_something_is_compiled(
    monkeypatch, capsys, tmp_path
):
    def told(*kinds):
        numba_patches._announce_compiling.cache_clear()
        kernel = numba_patches.patched_njit(total, tmp_path, allocates=False, entry=True, inlined=False)
        assert all(kernel(np.arange(5, dtype=kind)) == 10 for kind in kinds)
        return capsys.readouterr().err.count("Compiling")

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(numba_patches.multiprocessing, "parent_process", lambda: None)
    assert told(np.int32, np.int64) == 1
    assert told(np.int32, np.int64) == 0


def test_a_damaged_cache_costs_only_a_compilation(tmp_path):
    def kernel():
        return numba_patches.patched_njit(total, tmp_path, allocates=False, entry=True, inlined=False)

    assert kernel()(np.arange(5)) == 10
    stored = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert stored
    for file in stored:
        file.write_bytes(file.read_bytes()[:20])
    assert kernel()(np.arange(5)) == 10
