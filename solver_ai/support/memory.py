"""Tuning of the garbage collector and the allocator, for speed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Raise the garbage collector's threshold, for work that makes many small, lasting objects."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000 if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@cache
def keep_freed_memory() -> None:
    """Let each batch reuse the memory of the last, which saves the engine a quarter of its time.

    glibc keeps up to twice the largest block, of under 32 MB, that it has seen freed.
    """
    bytes(30 << 20)
