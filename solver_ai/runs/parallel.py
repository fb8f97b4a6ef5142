"""Calling a function on many items, on spawned local processes."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..support.errors import InputError
from .workers import all_cores, pool_of

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[tuple[int, Result]]:
    """Yield each item's place and result."""
    if workers is not None and workers < 1:
        raise InputError.of("runs.too_few_workers", workers=workers)
    workers = min(workers or all_cores(), len(items))
    if workers <= 1:
        yield from enumerate(map(function, items))
        return
    with pool_of(workers) as submit:
        futures = deque(submit(function, item) for item in items)
        for place in range(len(items)):
            yield place, futures.popleft().result()
