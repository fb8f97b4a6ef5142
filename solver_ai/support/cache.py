"""The folder that keeps compiled kernels and hypothesis spaces between runs."""

import getpass
import os
import tempfile
from functools import cache
from pathlib import Path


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


def _user() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
