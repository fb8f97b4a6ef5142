"""Where a server keeps its journals and the host's key: with the user, since results folders get shared."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from ..runs.store import LIVE
from ..support.errors import InputError, RunError
from ..support.outputs import write_atomically
from ..support.text import system_reason
from .guard import digest

LOCK, TAG = "lock", "tag"


@contextmanager
def private_folder(out: Path) -> Iterator[Path]:
    """The one that goes with a results folder, for this server alone."""
    home = Path(os.environ.get("SOLVER_STATE") or user_state_path("solver-ai", appauthor=False))
    with ExitStack() as locks:
        try:
            locks.enter_context(_alone_in(out / LIVE))
            # By a tag and not by its path, so that the tables follow a results folder that is moved.
            folder = home / "tables" / digest(kept_token(out / LIVE / TAG))[:16]
            locks.enter_context(_alone_in(folder))  # a copy of the results has the same tag
            _take_over(out / LIVE, folder)
        except Timeout:
            raise InputError.of("web.already_served", folder=out) from None
        except OSError as error:
            place = error.filename or out
            raise InputError.of("runs.cannot_write_to", folder=place, reason=system_reason(error)) from None
        yield folder


def kept_token(file: Path) -> str:
    """A random text that outlasts a restart."""
    if not file.exists() or not file.read_bytes().strip():
        write_atomically({file: secrets.token_urlsafe(24).encode()}, RunError, durable=True)
    return file.read_text("ascii", "replace").strip()


def _alone_in(folder: Path) -> FileLock:
    """Two servers would write over each other's journals."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder / LOCK, timeout=0)


def _take_over(shared: Path, folder: Path) -> None:
    """Move what earlier releases kept among the results. A file goes only once its copy is whole."""
    for file in sorted(shared.iterdir()):
        if file.name not in (LOCK, TAG):
            data, copy = file.read_bytes(), folder / file.name
            # Journals only grow, so one that comes back from a backup must not undo later moves.
            if not copy.exists() or copy.stat().st_size < len(data):
                write_atomically({copy: data}, RunError, durable=True)
            file.unlink()
