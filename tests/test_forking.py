"""A forked `multiprocessing.Pool` works after any use of the package."""

import multiprocessing
import sys

import pytest

from .processes import finished, start

pytestmark = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")

POOL = """
import multiprocessing, solver_ai
{before}

def work(number):
    return {work}

with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(work, range(4)) == list(map(work, range(4)))
"""
IMPORTS = """
import gc, importlib, pkgutil, threading, filelock, solver_ai
for found in pkgutil.walk_packages(solver_ai.__path__, "solver_ai."):
    if not found.name.endswith(("__main__", "openenv_app", "inspect_task")):  # the last two need extras
        module = importlib.import_module(found.name)
        locks = type(threading.Lock()), type(threading.RLock())
        assert not any(isinstance(value, locks) for value in vars(module).values()), found.name
assert not any(issubclass(type(thing), filelock.BaseFileLock) for thing in gc.get_objects())
assert threading.active_count() == 1
"""


def test_importing_makes_no_lock_and_no_thread(tmp_path):
    finished(start([sys.executable, "-c", IMPORTS], tmp_path))


def test_children_compile_kernels_on_an_empty_cache(tmp_path):
    script = POOL.format(
        before="import numpy; from solver_ai.support.randomness import round_keys",
        work="round_keys(number, numpy.arange(2), 0).tolist()",
    )
    finished(start([sys.executable, "-c", script], tmp_path, SOLVER_CACHE=str(tmp_path)))


@pytest.mark.parametrize(
    "before",
    [
        "solver_ai.parse_rule('card.face')",
        "solver_ai.run(rule='card.face', rounds=2, batch_size=1, workers=2).rounds",
    ],
)
def test_children_load_kernels_and_build_a_library(tmp_path, before):
    # No cache has the library of a deck with a new name.
    deck = {"name": f"d{abs(hash(tmp_path))}", "copies": 20, "attributes": {"color": ["red", "black"]}}
    run = f"solver_ai.run(rule='card.color == red', deck={deck}, rounds=3, seed=number, workers=None)"
    script = POOL.format(before=before, work=f"{run}.rounds.cards.tolist()")
    finished(start([sys.executable, "-c", script], tmp_path))
