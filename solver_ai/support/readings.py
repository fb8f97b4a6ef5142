"""Whoever wants to be told how sentences were read. The command line listens; the library is silent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .messages import Message

Listener = Callable[[Message], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def saying_back(to: Listener | None) -> Iterator[None]:
    """Meanwhile, each reading is said to this listener. None keeps them secret."""
    token = listener.set(to)
    try:
        yield
    finally:
        listener.reset(token)
