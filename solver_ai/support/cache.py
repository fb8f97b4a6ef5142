"""The folder that keeps compiled kernels and hypothesis spaces between runs."""

import getpass
import os
import re
import shutil
import tempfile
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

from .messages import Message

USUAL_MEGABYTES = 1000
# What can be made again. Language models' replies were paid for, and any other file is not ours.
_OURS = re.compile(r"space-[\w-]+\.npz|kernels/[0-9a-f]{16}")
_kernels_in_use: set[Path] = set()  # numba loads them as they are first called


@cache
def cache_folder() -> Path:
    """`SOLVER_CACHE`, else the user's cache folder, else a temporary one: the first that is writable."""
    home = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    )
    preferred = Path(os.environ.get("SOLVER_CACHE") or Path(home, "solver-ai"))
    for folder in (preferred, Path(tempfile.gettempdir(), f"solver-ai-{_user()}")):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        # Cached kernels are code, so a shared temporary folder must be our own.
        if folder == preferred or not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid():
            return folder
    return Path(tempfile.mkdtemp(prefix="solver-ai-"))


def used(path: Path, *, written: bool = True) -> None:
    """Call this after writing a file or folder in the cache, and with `written=False` after reading one.

    Writing makes room: the least recently used go, until the cache is within its limit.
    """
    if path.parent.name == "kernels":
        if path in _kernels_in_use:
            return
        _kernels_in_use.add(path)
        with suppress(OSError):  # even if it stays empty, or every run would take it for new and trim
            path.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        os.utime(path)
    if written:
        _trim(cache_folder(), {path, *_kernels_in_use})


def _trim(folder: Path, kept: set[Path]) -> None:
    entries = []
    for path in (*folder.glob("space-*"), *folder.glob("kernels/*")):
        if _OURS.fullmatch(path.relative_to(folder).as_posix()) and not path.is_symlink():
            with suppress(OSError):  # another process may be trimming too
                size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
                entries.append((path.stat().st_mtime, size, path))
    excess = sum(size for _, size, _ in entries) - _limit()
    for _, size, path in sorted(entries):
        if excess > 0 and path not in kept:
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
                excess -= size


def _limit() -> float:
    given = os.environ.get("SOLVER_CACHE_MB") or str(USUAL_MEGABYTES)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e6
    warnings.warn(Message("store.bad_cache_limit", given=given, usual=USUAL_MEGABYTES), stacklevel=1)
    return USUAL_MEGABYTES * 1e6


def _user() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
