"""Keeping down what it costs to take memory and to give it back."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

LARGEST_KEPT = 30 << 20  # bytes; glibc adapts to blocks of under 32 MB


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Guesses and imports are many small, long-lived objects, on which the collector wastes time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000 if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def free_last_batch() -> None:
    """An agent's objects may refer to each other, and then only the collector can free their arrays."""
    gc.collect(1)  # the young generations only, which takes a moment


@cache
def keep_freed_memory() -> None:
    """Let each batch reuse the memory of the last, which is far quicker than having new pages mapped.

    glibc keeps up to twice the largest block that it has seen freed. Elsewhere this does nothing.
    """
    bytes(LARGEST_KEPT)
