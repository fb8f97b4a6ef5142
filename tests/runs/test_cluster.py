"""A Dask cluster of real processes, on loopback."""

import json
import os
import shutil
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import solver_ai
from solver_ai import AgentError, InputError, RunError
from solver_ai.runs import cluster as cluster_module

from ..processes import marked, start, wait_for, write_agent
from .plugins import Faulty
from .test_results import assert_same_tables

pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
RUN = {"mode": "casual", "rules": "eleusis-llm", "rounds": 200, "batch_size": 10}
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments):
        self.processes.append(start([sys.executable, "-m", "dask", *arguments, *LOOPBACK], self.folder))
        return self.processes[-1]

    def start_scheduler(self):
        self.scheduler = self.start(
            "scheduler", "--port", 0, "--scheduler-file", file := self.folder / "dask.json"
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self):
        return self.start(
            "worker", self.address, "--no-nanny", "--nthreads", 1, "--local-directory", self.folder
        )

    def run(self, **options):
        return solver_ai.run(**RUN | options, scheduler=self.address)


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.communicate()


def test_a_cluster_gives_the_same_tables_though_a_worker_is_killed_midway(cluster, tmp_path, monkeypatch):
    workers = [cluster.add_worker(), cluster.add_worker()]
    (laptop := tmp_path / "laptop").mkdir()
    expected = solver_ai.run(**RUN, agents=(agent := write_agent(laptop)))
    (tmp_path / "gate").write_text("3")

    def without_a_shared_disk(done, total):
        shutil.rmtree(laptop, ignore_errors=True)

    with ThreadPoolExecutor() as thread:
        run = thread.submit(cluster.run, agents=agent, out=tmp_path / "run", progress=without_a_shared_disk)
        try:
            victims = wait_for(lambda: marked(tmp_path, "stalled") or (run.done() and run.result()), *workers)
            os.kill(victims[0], signal.SIGKILL)
        finally:
            (tmp_path / "gate").unlink()
        assert_same_tables(run.result(), expected)

    # The workers can't import this class's module.
    with pytest.raises(AgentError, match=r"agent Faulty,fault=raises in round \d+, seat 0: raised KeyError"):
        cluster.run(agents=(Faulty, {"fault": "raises"}))
    monkeypatch.setattr(cluster_module, "__version__", "0.0.0")
    with pytest.raises(
        RunError, match=f"worker has solver-investigator {solver_ai.__version__}; install version 0.0.0"
    ):
        cluster.run(agents="random")


@pytest.mark.parametrize(
    ("lost", "cause"), [("worker", "has had no workers"), ("scheduler", "lost the Dask scheduler")]
)
def test_losing_the_cluster_stops_the_run_and_keeps_its_shards(cluster, tmp_path, monkeypatch, lost, cause):
    victim = {"worker": cluster.add_worker(), "scheduler": cluster.scheduler}[lost]
    options = {"agents": write_agent(tmp_path), "out": tmp_path / "run"}

    def sabotage(done, total):
        if done == 30:
            monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 0.3)
            victim.kill()

    monkeypatch.setattr(cluster_module, "ANSWER_SECONDS", 2)
    with pytest.raises(RunError, match=cause):
        cluster.run(**options, progress=sabotage)
    with pytest.warns(UserWarning, match="partial run"):
        assert len(solver_ai.load(tmp_path / "run").rounds) >= 30
    if lost == "worker":  # the cluster is now empty from the start
        with pytest.raises(RunError, match=f"dask worker {cluster.address}"):
            cluster.run(**options)
    assert_same_tables(solver_ai.run(**RUN, **options), solver_ai.run(**RUN, agents=options["agents"]))


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_an_error_and_nothing_is_written(
    solver, tmp_path, monkeypatch, listening
):
    monkeypatch.setattr(cluster_module, "ANSWER_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        ran = solver("run", "--rule", "card.face", "--scheduler", address)
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
    assert f"can't reach a Dask scheduler at {address}" in ran.err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:many", "pigeon://127.0.0.1:1"])
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(InputError, match="should be like"):
        solver_ai.run(**RUN, scheduler=address)


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"solver-investigator\[dask\]"):
        solver_ai.run(**RUN, scheduler="")
