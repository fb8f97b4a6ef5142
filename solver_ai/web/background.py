"""A low-priority process for ratings, guides and hindsight, so that no game waits for them."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from ..runs.workers import pool_of
from ..support.errors import RunError
from .guard import HttpError

Result = TypeVar("Result")
NICENESS = 5


class BackgroundProcess:
    """Runs one job at a time, with at most `queued` waiting and `seconds` for each. It starts on demand."""

    def __init__(self, queued: int, seconds: float) -> None:
        self._queued, self._seconds = queued, seconds
        self._waiting, self._turn = 0, asyncio.Lock()
        self._pool = ExitStack()
        self._submit: Callable[..., Future[Any]] | None = None

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function in the process, which is replaced after a job that takes too long or kills it."""
        if self._waiting > self._queued:
            raise HttpError.of_status(503, "web.busy")
        self._waiting += 1
        try:
            async with self._turn, asyncio.timeout(self._seconds):
                if self._submit is None:
                    self._submit = self._pool.enter_context(pool_of(1))
                    if hasattr(os, "nice"):
                        self._submit(os.nice, NICENESS)
                job = asyncio.wrap_future(self._submit(function, *arguments))
                job.add_done_callback(asyncio.Future.exception)  # so that `stop` logs no error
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
