"""The cache folder, which keeps compiled kernels and libraries of conditions between runs."""

import os
import re
import shutil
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
# Only these may be evicted. Language models' replies were paid for, and any other file is the user's.
_EVICTABLE = re.compile(r"space-[\w-]+\.npz|kernels/[0-9a-f]{16}")
_PLATFORM = Windows if os.name == "nt" else Unix  # macOS too: its users' cached replies are in ~/.cache
_kernels_in_use: set[Path] = set()  # never evicted, since numba loads a kernel only when it is first called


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
    """Mark a file or folder of the cache as just used. After a write, evict the least recently used."""
    if path.parent.name == "kernels":
        _kernels_in_use.add(path)
    with suppress(OSError):
        os.utime(path)
    if written:
        _evict(cache_folder(), {path, *_kernels_in_use})


def _evict(folder: Path, kept: set[Path]) -> None:
    entries = []
    for path in (*folder.glob("space-*"), *folder.glob("kernels/*")):
        if _EVICTABLE.fullmatch(path.relative_to(folder).as_posix()) and not path.is_symlink():
            with suppress(OSError):  # another process may be evicting too
                size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
                entries.append((path.stat().st_mtime, size, path))
    excess = sum(size for _, size, _ in entries) - _limit()
    for _, size, path in sorted(entries):
        if excess > 0 and path not in kept:
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
                excess -= size


def _limit() -> float:
    given = os.environ.get("SOLVER_CACHE_MB") or str(DEFAULT_MEGABYTES)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e6
    warnings.warn(Message("support.bad_cache_limit", given=given, usual=DEFAULT_MEGABYTES), stacklevel=1)
    return DEFAULT_MEGABYTES * 1e6
