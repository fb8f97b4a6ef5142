"""Without a number of workers, they start only when enough play is left. The clock here is a fake."""

from concurrent.futures import Future
from contextlib import contextmanager
from itertools import accumulate, chain
from threading import Event, get_ident
from types import SimpleNamespace

import pytest

import solver_ai
from solver_ai.inference import posterior
from solver_ai.runs import workers
from solver_ai.support.cores import lending, side_by_side

from .test_results import assert_same_tables

RUN = {"mode": "casual", "rules": "eleusis-llm", "agents": "random", "rounds": 100, "batch_size": 10}


def shards_take(monkeypatch, first, later):
    ticks = accumulate(chain([0, first], [0, later] * 10))
    monkeypatch.setattr(workers, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(workers, "all_cores", lambda: 3)


@pytest.mark.parametrize(("first", "later", "started"), [(4.5, 1, []), (4.5, 2, [2]), (30, 0, [2])])
def test_workers_join_when_they_will_pay(monkeypatch, first, later, started):
    pools, sent = [], []

    def submit(function, job):
        sent.append(future := Future())
        future.set_result(function(job))
        return future

    @contextmanager
    def pool_of(count):
        pools.append(count)
        yield submit

    shards_take(monkeypatch, first, later)
    monkeypatch.setattr(workers, "pool_of", pool_of)
    assert_same_tables(solver_ai.run(**RUN, workers=None), solver_ai.run(**RUN))
    assert pools == started
    assert bool(sent) == bool(started)


@pytest.mark.parametrize("mode", ["competitive", "solo"])
def test_a_short_run_spreads_the_search_over_idle_cores_and_gives_the_same_tables(monkeypatch, mode):
    threads, update = set(), posterior.update
    monkeypatch.setattr(posterior, "update", lambda *given: threads.add(get_ident()) or update(*given))
    monkeypatch.setattr(posterior, "ROUNDS_PER_CORE", 2)
    monkeypatch.setattr(workers, "all_cores", lambda: 3)
    run = {"mode": mode, "rules": "novel-practice", "rounds": 12}  # hard enough for the proposers
    alone = solver_ai.run(**run, workers=1)
    assert len(threads) == 1
    assert_same_tables(solver_ai.run(**run, workers=None), alone)
    assert len(threads) > 1


def test_the_search_is_compiled_on_the_thread_that_ctrl_c_reaches(monkeypatch):
    compiled, compiling, update = Event(), [], posterior.update

    def slow_at_first(*given):
        if not compiled.is_set():
            compiling.append(get_ident())
            compiled.wait(0.2)  # time for another thread to come in
            compiled.set()
        update(*given)

    monkeypatch.setattr(posterior, "update", slow_at_first)
    monkeypatch.setattr(workers, "all_cores", lambda: 3)
    solver_ai.run(rule="card.face", rounds=40, workers=None)
    assert compiling == [get_ident()]


def test_a_failure_on_a_lent_core_reaches_the_caller():
    with lending(2), pytest.raises(ZeroDivisionError):
        side_by_side(lambda part: 1 / (1 - part), 2)


def test_real_workers_that_join_late_give_the_same_tables(monkeypatch):
    shards_take(monkeypatch, 30, 30)
    assert_same_tables(solver_ai.run(**RUN, workers=None), solver_ai.run(**RUN))
