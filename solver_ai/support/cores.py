"""Lending idle cores to kernels. These release the interpreter's lock, so threads can run them together."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar

MOST_THREADS = 8  # what Python does between kernels soon outweighs the gain from more
_lent = ContextVar[tuple[int, ThreadPoolExecutor | None]]("lent", default=(1, None))


@contextmanager
def lending(cores: int) -> Iterator[None]:
    """During the block, this thread's work may be spread over so many cores."""
    with ThreadPoolExecutor(MOST_THREADS - 1) as threads:  # none starts until it is needed
        before = _lent.set((min(cores, MOST_THREADS), threads))
        try:
            yield
        finally:
            _lent.reset(before)


def cores_lent() -> int:
    """How many cores this thread may use, its own included."""
    return _lent.get()[0]


def side_by_side(work: Callable[[int], None], parts: int) -> None:
    """Call `work` at once with the number of each part. They are no more than the cores lent."""
    threads = _lent.get()[1]
    others = [threads.submit(work, part) for part in range(1, parts)] if threads else []
    try:
        work(0)
    finally:
        wait(others)
    for other in others:
        other.result()
