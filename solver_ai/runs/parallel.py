"""Calling a function on many items, on spawned local processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..errors import InputError
from .workers import _ONE_THREAD, _start_worker, all_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[tuple[int, Result]]:
    """Yield each item's place and result."""
    if workers is not None and workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}")
    workers = min(workers or all_cores(), len(items))
    if workers <= 1:
        yield from enumerate(map(function, items))
        return
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield from enumerate(pool.map(function, items))
    finally:
        pool.shutdown(kill_workers=True)
