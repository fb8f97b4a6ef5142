"""Slow work, in a process of its own, so that no game waits for it. The process starts when first needed."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from ..runs.workers import pool_of
from ..support.errors import RunError
from .guard import Refusal

Result = TypeVar("Result")
NICENESS = 5


class Background:
    """One job at a time, with at most `queued` waiting and `seconds` for each."""

    def __init__(self, queued: int, seconds: float) -> None:
        self._queued, self._seconds = queued, seconds
        self._waiting, self._turn = 0, asyncio.Lock()
        self._pool = ExitStack()
        self._submit: Callable[..., Future[Any]] | None = None

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function there. After a job that takes too long, or kills it, the process is replaced."""
        if self._waiting > self._queued:
            raise Refusal.http(503, "web.busy")
        self._waiting += 1
        try:
            async with self._turn, asyncio.timeout(self._seconds):
                if self._submit is None:
                    self._submit = self._pool.enter_context(pool_of(1))
                    self._submit(_give_way)
                job = asyncio.wrap_future(self._submit(function, *arguments))
                job.add_done_callback(asyncio.Future.exception)  # one that `stop` ends is no news
                return await asyncio.shield(job)  # the pool can't kill a job that was cancelled
        except (TimeoutError, BrokenExecutor):
            self.stop()
            raise RunError.of("web.job_failed") from None
        finally:
            self._waiting -= 1

    def stop(self) -> None:
        """End the process, whatever it is doing."""
        self._submit = None
        with suppress(InterruptedError), self._pool:
            raise InterruptedError  # a pool that is left by an exception doesn't wait for its job


def _give_way() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
