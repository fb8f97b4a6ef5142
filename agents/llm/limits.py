"""Limits on total calls, concurrent calls and rejected prompts, kept in files to hold across processes."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from solver_ai import RunError

POLL_SECONDS = 0.02
# How many prompts in a row may be rejected. Before any reply, a setting is the likely cause. After one, there
# is room for all the moves of a round whose prompt has gone bad.
REJECTIONS_AT_FIRST, REJECTIONS_LATER = 7, 100


class Limits:
    """The limits of one command. All the processes that are given the same folder share them."""

    def __init__(
        self, folder: Path, max_calls: int | None, concurrency: int, max_rejections: int | None
    ) -> None:
        self.folder, self.max_calls, self.concurrency = folder, max_calls, concurrency
        self.max_rejections = max_rejections

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Hold one of the places for a call. The system frees it if the process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for number in cycle(range(self.concurrency)):
            self._raise_if_stopped()
            lock = self._slot(number)
            with suppress(Timeout):
                lock.acquire(timeout=0)
                break
            if number == self.concurrency - 1:
                time.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            lock.release()

    def spend(self) -> None:
        """Count a call that is about to be sent, or refuse it."""
        self._raise_if_stopped()
        if self.max_calls is None:
            return
        with FileLock(self.folder / "calls.lock"), (self.folder / "calls").open("ab") as tally:
            if tally.tell() >= self.max_calls:
                raise RunError.of("agents.cap_reached", cap=self.max_calls)
            tally.write(b".")

    def answered(self) -> None:
        """Note a reply, fresh or cached, which ends any streak of rejections."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "answered").touch()
        if (self.folder / "rejections").exists():
            with FileLock(self.folder / "rejections.lock"):
                (self.folder / "rejections").unlink(missing_ok=True)

    def rejected(self, failure: RunError) -> None:
        """Count a prompt that the server rejected, and raise if that keeps happening."""
        with FileLock(self.folder / "rejections.lock"), (self.folder / "rejections").open("ab") as tally:
            tally.write(b".")
            count = tally.tell()
        most = REJECTIONS_LATER if (self.folder / "answered").exists() else REJECTIONS_AT_FIRST
        if count > (most if self.max_rejections is None else self.max_rejections):
            raise RunError.of("agents.keeps_rejecting", count=count, failure=failure)

    def pause(self, seconds: float) -> None:
        """Wait, unless the launch stops meanwhile."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._raise_if_stopped()
            time.sleep(min(left, 10 * POLL_SECONDS))

    def stop(self, reason: RunError) -> None:
        """Let nobody start another call. The first reason given stands."""
        with suppress(OSError), FileLock(self.folder / "stopped.lock"):
            if not (self.folder / "stopped").exists():
                (self.folder / "stopping").write_text(json.dumps(_as_data(reason), default=str), "utf-8")
                (self.folder / "stopping").replace(self.folder / "stopped")

    def drain(self) -> None:
        """Wait for the calls under way in every process: a failed run ends its workers, and they are paid."""
        for number in range(self.concurrency):
            with suppress(OSError), self._slot(number):
                pass

    def _slot(self, number: int) -> FileLock:
        return FileLock(self.folder / f"slot-{number}.lock")

    def _raise_if_stopped(self) -> None:
        with suppress(FileNotFoundError):
            raise json.loads((self.folder / "stopped").read_text("utf-8"), object_hook=_as_error)


def _as_data(reason: Any) -> Any:
    """An error's code and facts, for another process. A fact may be an error's message in turn."""
    if not hasattr(reason, "code"):
        return reason
    return {"code": reason.code} | {name: _as_data(fact) for name, fact in reason.facts.items()}


def _as_error(data: dict[str, Any]) -> RunError:
    return RunError.of(data.pop("code"), **data)
