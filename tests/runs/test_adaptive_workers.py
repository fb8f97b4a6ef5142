"""Without a number of workers, they start only once a run has lasted a while. The clock here is a fake."""

from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import pytest

import solver_ai
from solver_ai.runs import workers

from .test_results import assert_same_tables

RUN = {"mode": "casual", "rules": "eleusis-llm", "agents": "random", "rounds": 100, "batch_size": 10}


def shards_take(monkeypatch, seconds):
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=count(0, seconds).__next__))
    monkeypatch.setattr(workers, "all_cores", lambda: 3)


@pytest.mark.parametrize(("seconds", "started"), [(0.5, []), (2, [3]), (30, [3])])
def test_workers_join_only_a_long_run(monkeypatch, seconds, started):
    pools, sent = [], []

    def submit(function, job):
        sent.append(future := Future())
        future.set_result(function(job))
        return future

    @contextmanager
    def pool_of(size):
        pools.append(size)
        yield submit

    shards_take(monkeypatch, seconds)
    monkeypatch.setattr(workers, "pool_of", pool_of)
    assert_same_tables(solver_ai.run(**RUN, workers=None), solver_ai.run(**RUN))
    assert pools == started
    assert bool(sent) == bool(started)


def test_real_workers_that_join_late_give_the_same_tables(monkeypatch):
    shards_take(monkeypatch, 2)
    assert_same_tables(solver_ai.run(**RUN, workers=None), solver_ai.run(**RUN))
