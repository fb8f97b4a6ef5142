"""Replies kept on disk, so that none is paid for twice."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock


class Reply(NamedTuple):
    """What the model said. The counts are None where the server gave none."""

    text: str
    finish_reason: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    refusal: str | None = None  # the model's reason for declining
    rejection: str | None = None  # the server's reason for not asking the model at all


class ReplyCache:
    """One file per reply, named by the hash of its request."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def stored(self, request: Any) -> Reply | None:
        """The stored reply to a request, if there is one."""
        return _read(self._path(request))

    def reply(self, request: Any, fetch: Callable[[], Reply]) -> Reply:
        """The stored reply to a request; failing that, what `fetch` gets, stored before it is used."""
        path = self._path(request)
        if stored := _read(path):
            return stored
        path.parent.mkdir(parents=True, exist_ok=True)
        # Cells of a sweep meet the same deals, so two workers may want the same reply at once.
        with FileLock(path.with_suffix(".lock")):
            if stored := _read(path):
                return stored
            reply, partial = fetch(), path.with_suffix(".partial")
            if reply.rejection is None:  # that cost nothing, and its cause may be mended
                partial.write_text(json.dumps(reply._asdict()), "utf-8")
                os.replace(partial, path)
        return reply

    def _path(self, request: Any) -> Path:
        name = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self.folder / "replies" / name[:2] / f"{name[2:]}.json"


def _read(path: Path) -> Reply | None:
    try:
        reply = Reply(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # a damaged file is asked for again
        return None
    return reply if isinstance(reply.text, str) else None
