"""Keeping down what it costs to take memory and to give it back."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from time import process_time
from typing import TypeVar

LARGEST_KEPT = 30 << 20  # bytes; glibc adapts to blocks of under 32 MB
SECONDS_PER_SWEEP = 15  # of CPU time; a sweep takes a few tenths of one
Item = TypeVar("Item")


@lru_cache(maxsize=4096)
def shared(items: frozenset[Item]) -> frozenset[Item]:
    """One copy for all equal sets. Each takes over 200 bytes, and most nodes keep one of the same few."""
    return items


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Guesses and imports are many small, long-lived objects, on which the collector wastes time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000 if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def collecting_afterwards() -> Iterator[None]:
    """An agent's objects may refer to each other, and then only the collector can free their arrays.

    The young objects take a moment. The old, such as the nodes that a cache has let go, are looked at seldom.
    """
    period = process_time() // SECONDS_PER_SWEEP
    yield
    gc.collect(2 if process_time() // SECONDS_PER_SWEEP > period else 1)


@cache
def keep_freed_memory() -> None:
    """Let each batch reuse the memory of the last, which is far quicker than having new pages mapped.

    glibc keeps up to twice the largest block that it has seen freed. Elsewhere this does nothing.
    """
    bytes(LARGEST_KEPT)
