"""Playing shards in this process or on spawned local ones."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from ..errors import RunError
from .shards import Files, Job, Shard, play_shard

Played = Generator[tuple[Shard, Files], None, None]
# Each worker is one core's worth; libraries' own thread pools would only fight over it.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def all_cores() -> int:
    """The cores that this process may use."""
    import loky

    return loky.cpu_count()


def play_locally(jobs: Iterable[Job], workers: int) -> Played:
    """Yield shards as they finish."""
    if workers <= 1:
        yield from map(play_shard, jobs)
        return
    # Unlike multiprocessing, loky doesn't run the user's script again, and can send a notebook's classes.
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    jobs, running = iter(jobs), set[Future[tuple[Shard, Files]]]()
    try:
        while running := running | {
            pool.submit(play_shard, job) for job in islice(jobs, 2 * workers - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: future.exception() is not None):
                yield future.result()
    except loky.BrokenProcessPool as error:
        raise RunError("a worker process died, perhaps for lack of memory; run again to resume") from error
    finally:
        pool.shutdown(wait=True, kill_workers=bool(running))


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
