"""Without a number of workers, they start only when enough play is left. The clock here is a fake."""

from concurrent.futures import Future
from contextlib import contextmanager
from itertools import accumulate, chain
from types import SimpleNamespace

import pytest

import solver_ai
from solver_ai.runs import workers

from .test_results import assert_same_tables

RUN = {"mode": "casual", "rules": "eleusis-llm", "agents": "random", "rounds": 100, "batch_size": 10}


def shards_take(monkeypatch, first, later):
    ticks = accumulate(chain([0, first], [0, later] * 10))
    monkeypatch.setattr(workers, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(workers, "all_cores", lambda: 3)


@pytest.mark.parametrize(("first", "later", "started"), [(4.5, 1, []), (4.5, 2, [3]), (30, 0, [3])])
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


def test_real_workers_that_join_late_give_the_same_tables(monkeypatch):
    shards_take(monkeypatch, 30, 30)
    assert_same_tables(solver_ai.run(**RUN, workers=None), solver_ai.run(**RUN))
