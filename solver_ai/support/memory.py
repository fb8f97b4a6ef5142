"""Keeping down what it costs to take memory and to give it back."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

Item = TypeVar("Item")


@lru_cache(maxsize=4096)
def shared(items: frozenset[Item]) -> frozenset[Item]:
    """One copy for all equal sets. Each takes over 200 bytes, and most nodes keep one of the same few."""
    return items


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work that makes many small, lasting objects. The collector would add a fifth to compiling."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000 if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
