"""Playing shards on a Dask cluster, which shares no disk with the caller and may lose workers."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

import cloudpickle

from .. import __version__
from ..support.errors import InputError, RunError, SolverError, require
from ..support.messages import Message
from .shards import Files, Job, Shard, play_shard
from .workers import FinishedShards, packed

ANSWER_SECONDS = 10.0  # for the scheduler to answer
WORKER_SECONDS = 20.0  # for an empty cluster to find a worker, as when a dead one is restarted
_locks: dict[int, threading.Lock] = {}  # by process, so that a forked one has its own


@contextmanager
def connected(address: str) -> Iterator[Callable[[Iterable[Job]], FinishedShards]]:
    """Yield a function that plays jobs on the cluster whose scheduler is at `address`."""
    distributed = require("distributed", "dask")
    log = logging.getLogger("distributed")
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # whatever goes wrong is raised, in a line
        client = _client(distributed, address)
        try:
            yield partial(_play, distributed, client, address)
        finally:
            with suppress(OSError):
                client.close(timeout=ANSWER_SECONDS)


def _client(distributed: Any, address: str) -> Any:
    try:
        host, port = distributed.comm.get_address_host_port(address)
        if not host or not 0 < port < 2**16:
            raise ValueError
    except (ValueError, TypeError, NotImplementedError):
        raise InputError.of("runs.bad_address", address=address) from None

    async def greet() -> None:  # a client would wait for ever on a port that accepts and stays silent
        security = distributed.Security().get_connection_args("client")
        greeting = distributed.comm.connect(address, ANSWER_SECONDS, **security)
        (await asyncio.wait_for(greeting, 1.5 * ANSWER_SECONDS)).abort()

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already has an event loop
            thread.submit(asyncio.run, greet()).result()
        return distributed.Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError, MemoryError) as error:
        cause = str(error.__cause__ or error).rpartition(">: ")[2][:200] or Message("runs.no_answer")
        raise RunError.of("runs.no_scheduler", address=address, cause=cause) from None


def _play(distributed: Any, client: Any, address: str, jobs: Iterable[Job]) -> FinishedShards:
    jobs, running, task = iter(jobs), set[Any](), _task(__version__)
    try:
        while True:
            # A few jobs ahead, so that workers never idle and results never pile up.
            wanted = max(0, 2 * _threads(client, address) - len(running))
            running |= {client.submit(task, packed(job), pure=False) for job in islice(jobs, wanted)}
            if not running:
                return
            next_check = time.monotonic() + 1
            while time.monotonic() < next_check and not any(future.done() for future in running):
                time.sleep(0.005)
            for future in [future for future in running if future.done()]:
                try:
                    outcome = future.result(timeout=ANSWER_SECONDS)
                except TimeoutError:  # its worker died holding it; the scheduler plays it again
                    continue
                running.remove(future)
                if isinstance(outcome, str):
                    code = "runs.worker_version" if outcome else "runs.worker_without_library"
                    raise RunError.of(code, found=outcome, version=__version__)
                if isinstance(outcome, SolverError):
                    raise outcome
                yield outcome
    except distributed.KilledWorker:
        raise RunError.of("runs.killed_workers") from None
    except (OSError, distributed.CancelledError, distributed.client.ClosedClientError):
        raise RunError.of("runs.lost_scheduler", address=address) from None


def _threads(client: Any, address: str) -> int:
    """How many tasks the cluster can run at once. With no workers, a task would wait for ever."""
    deadline = time.monotonic() + WORKER_SECONDS
    while True:
        if client.status != "running":
            raise ConnectionError
        if threads := sum(client.nthreads(callback_timeout=ANSWER_SECONDS).values()):
            return threads
        if time.monotonic() > deadline:
            raise RunError.of("runs.empty_cluster", address=address, seconds=WORKER_SECONDS)
        time.sleep(0.2)


def _task(version: str) -> Callable[[bytes], Any]:
    """The Dask task. It is nested to be pickled by value, and so runs where the library is missing."""

    def solver_shard(job: bytes) -> Any:
        from importlib import import_module

        try:
            found = import_module("solver_ai").__version__
        except ImportError:
            found = ""
        if found != version:
            return str(found)  # for the caller to word, since this worker may have no catalogue
        return import_module("solver_ai.runs.cluster").play_packed(job)

    return solver_shard


def play_packed(job: bytes) -> tuple[Shard, Files] | SolverError:
    """Play a pickled job on a Dask worker. An error is returned, since Dask would wrap a raised one."""
    try:
        # Agents and caches expect a process to themselves.
        with _locks.setdefault(os.getpid(), threading.Lock()):
            return play_shard(cloudpickle.loads(job))
    except SolverError as error:
        return error
    except Exception as error:
        return RunError.of("runs.worker_failed", kind=type(error).__name__, error=error)
