"""The cache folder, which keeps compiled kernels and libraries of conditions between runs."""

import os
import re
import tempfile
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs.unix import Unix
from platformdirs.windows import Windows

from .errors import InputError
from .messages import Message
from .text import system_reason

DEFAULT_MEGABYTES = 1000
_PLATFORM = Windows if os.name == "nt" else Unix  # macOS too: its users' cached replies are in ~/.cache


@cache
def cache_folder() -> Path:
    """The folder that `SOLVER_CACHE` names, or else `solver-ai` in the user's cache folder."""
    folder = Path(
        os.environ.get("SOLVER_CACHE") or _PLATFORM("solver-ai", False, opinion=False).user_cache_dir
    )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError.of("support.unwritable_cache", folder=folder, reason=system_reason(error)) from None
    return folder


def used(path: Path, *, written: bool = True) -> None:
    """Mark a library of conditions as just used. After a write, evict the least recently used others."""
    with suppress(OSError):  # another process may be evicting too
        os.utime(path)
        if written:
            _evict(kept=path)


def _evict(kept: Path) -> None:
    """Only libraries may go. Language models' replies were paid for, and any other file may be the user's."""
    ours = (path for path in cache_folder().iterdir() if re.fullmatch(r"space-[\w-]+\.npz", path.name))
    libraries = {path: path.stat() for path in ours if not path.is_symlink()}
    excess = sum(status.st_size for status in libraries.values()) - _limit()
    for path in sorted(libraries.keys() - {kept}, key=lambda path: libraries[path].st_mtime):
        if excess > 0:
            path.unlink()
            excess -= libraries[path].st_size


def _limit() -> float:
    given = os.environ.get("SOLVER_CACHE_MB") or str(DEFAULT_MEGABYTES)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e6
    warnings.warn(Message("support.bad_cache_limit", given=given, usual=DEFAULT_MEGABYTES), stacklevel=1)
    return DEFAULT_MEGABYTES * 1e6
