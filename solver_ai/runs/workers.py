"""Local worker processes: playing a run's shards on them, or mapping any function over them."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeVar

import cloudpickle
import psutil

from ..support.errors import InputError, RunError
from .shards import Files, Job, Shard, play_shard

FinishedShards = Generator[tuple[Shard, Files], None, None]
MAX_WORKERS, MAX_BATCH = 1024, 20_000
START_SECONDS = 4.0  # about what a process takes to load the library and the kernels, and fill its caches
WORTH_SHARING = 2.5 * START_SECONDS  # seconds of play left from which workers pay
# Each worker is one core's worth; libraries' own thread pools would only fight over it.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
Item = TypeVar("Item")
Result = TypeVar("Result")


def check_limits(workers: int | None, batch_size: int | None = None) -> None:
    """Refuse a number of workers or a batch size that is out of range."""
    for name, value, most in (("workers", workers, MAX_WORKERS), ("batch", batch_size, MAX_BATCH)):
        if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
            raise InputError.of(f"runs.{name}_out_of_range", most=most, given=repr(value))


def all_cores() -> int:
    """The cores that this process may use."""
    import loky

    # The workers of a `multiprocessing.Pool` may start none of their own.
    return 1 if multiprocessing.current_process().daemon else loky.cpu_count()


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[tuple[int, Result]]:
    """Call `function` on each item, on up to `workers` processes. Yield the indices and results in order."""
    check_limits(workers)
    workers = min(workers or all_cores(), len(items))
    if workers <= 1:
        yield from enumerate(map(function, items))
        return
    with pool_of(workers) as submit:
        futures = deque(submit(function, item) for item in items)
        for place in range(len(items)):
            yield place, futures.popleft().result()


@contextmanager
def local_workers(workers: int | None, shards: int) -> Iterator[Callable[[Iterable[Job]], FinishedShards]]:
    """Yield a function that plays jobs and yields their shards as they finish, for a run of so many.

    With `workers` None it plays in this process, until enough play is left to pay for starting workers.
    """
    with ExitStack() as stack:
        if not workers:
            yield _AdaptivePool(stack, all_cores(), shards).play
        elif (most := min(workers, shards)) > 1:
            yield partial(_play_on, stack.enter_context(pool_of(most)), 2 * most)
        else:
            yield lambda jobs: (play_shard(job) for job in jobs)


class _AdaptivePool:
    """Plays and times shards in this process, and starts workers once the rest would take long enough."""

    def __init__(self, stack: ExitStack, cores: int, shards: int) -> None:
        self.stack, self.cores, self.left = stack, cores, shards
        self.submit: Callable[..., Future[Any]] | None = None
        self.start_up = START_SECONDS  # the first shard's time includes this process's own start

    def play(self, jobs: Iterable[Job]) -> FinishedShards:
        jobs = iter(jobs)
        for job in jobs:
            if self.submit and (second := next(jobs, None)):  # a lone job is played soonest here
                yield from _play_on(self.submit, 2 * self.cores, chain([job, second], jobs))
            else:
                yield self._timed(job)

    def _timed(self, job: Job) -> tuple[Shard, Files]:
        began = time.perf_counter()
        played = play_shard(job)
        seconds = time.perf_counter() - began - self.start_up
        self.left, self.start_up = self.left - 1, 0.0
        workers = min(self.cores, self.left)
        if not self.submit and workers > 1 and self.left * seconds > WORTH_SHARING:
            self.submit = self.stack.enter_context(pool_of(workers))
        return played


def _play_on(submit: Callable[..., Future[Any]], ahead: int, jobs: Iterable[Job]) -> FinishedShards:
    jobs, running = iter(jobs), set[Future[tuple[Shard, Files]]]()
    while True:
        running |= {submit(_play_packed, packed(job)) for job in islice(jobs, ahead - len(running))}
        if not running:
            return
        done, running = wait(running, return_when=FIRST_COMPLETED)
        # Failures last, so that what was finished is kept.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            yield future.result()


def packed(job: Job) -> bytes:
    """A job pickled for a worker, with any classes of a notebook or script by value."""
    try:
        return cloudpickle.dumps(job)
    except Exception as error:
        raise RunError.of("runs.unsendable", error=error) from error


def _play_packed(job: bytes) -> tuple[Shard, Files]:
    return play_shard(cloudpickle.loads(job))


@contextmanager
def pool_of(workers: int) -> Iterator[Callable[..., Future[Any]]]:
    """Yield a `submit` function for a pool of spawned processes, which end with the block."""
    # Unlike multiprocessing, loky doesn't run the user's script again, and can send a notebook's classes.
    import loky

    def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with _sigint_blocked():
            return pool.submit(function, *arguments)

    pool = loky.ProcessPoolExecutor(
        int(workers), initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    finished = False
    try:
        yield submit
        finished = True
    except loky.BrokenProcessPool as error:
        raise RunError.of("runs.worker_died") from error
    finally:
        pool.shutdown(wait=True, kill_workers=not finished)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block Ctrl-C. A worker started meanwhile inherits that, until it has set itself to ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(2, 1)  # what agents print mustn't end up in the parent's JSON
    atexit.register(gc.freeze)  # the collections at exit would take seconds
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    wait_for_end(parent)
    os._exit(1)


def wait_for_end(pid: int) -> None:
    """Return once a process has died. `os.getppid` can't tell: on Windows it never changes."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)  # which also notices when its number is given to another
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
