"""A first run's compilation is shared out, and only when the run needs the search."""

from concurrent.futures import Future
from contextlib import contextmanager

import pytest

import solver_ai
from solver_ai.inference.posterior import update
from solver_ai.runs import precompile
from solver_ai.runs.experiment import Experiment


@pytest.fixture
def sent(monkeypatch):
    """The calls given to other processes, which here are played at once."""
    given = []

    def submit(call):
        given.append(future := Future())
        future.set_result(call())
        return future

    @contextmanager
    def pool_of(count):
        yield submit

    monkeypatch.setattr(precompile, "pool_of", pool_of)
    return given


@pytest.mark.parametrize(
    ("options", "workers", "cold", "processes"),
    [
        ({}, 2, True, 1),
        ({"mode": "solo"}, 8, True, 2),
        ({"agents": "random"}, 2, True, 1),  # the table's judge searches
        ({"agents": "random", "mode": "casual"}, 2, True, 0),
        ({}, 1, True, 0),
        ({}, 2, False, 0),
    ],
)
def test_processes_start_only_for_a_search_that_is_not_compiled(
    monkeypatch, sent, options, workers, cold, processes
):
    monkeypatch.setattr(precompile, "is_cold", lambda package: cold)
    shown = []
    with precompile.precompiling(Experiment(**options), workers) as own_share:
        assert len(sent) == processes
        own_share(lambda *step: shown.append(step))
    assert shown == [[], [(1, 4), (2, 4), (3, 4)], [(1, 3), (2, 3)]][processes]


def test_precompiling_compiles_the_very_search_that_a_run_calls():
    precompile._compile_search()
    assert not precompile._search_is_cold()
    solver_ai.run(rule="card.face", rounds=3)
    assert len(update.signatures) == 1
