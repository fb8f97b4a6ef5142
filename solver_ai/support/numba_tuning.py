"""The only file that touches numba's private parts. Each use is optional, and none changes a result.

Where a release of numba lacks one, kernels are plain `numba.njit` functions in that respect: slower to
compile or to run, or less forgiving of a damaged cache.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock

from .cache import cache_folder
from .messages import say

_DAMAGE = (OSError, EOFError, pickle.UnpicklingError)


def tuned(function: Callable[..., Any], folder: Path, *, allocates: bool, entry: bool, inlined: bool) -> Any:
    """`numba.njit(function)`. An `entry` is called from Python, and is cached in `folder`."""
    wishes = {
        "_nrt": allocates,  # without it, arrays need no reference counts
        "forceinline": inlined,
        "no_cpython_wrapper": not entry,
        "no_cfunc_wrapper": True,
    }
    known = _find("numba.core.cpu", "CPUTargetOptions")
    options = {name: wish for name, wish in wishes.items() if hasattr(known, name)}
    dispatcher = _dispatcher(function, folder if entry else None, options)
    for tune in (_ignore_literals, _take_turns, _forgive_damage) if entry else (_ignore_literals,):
        with suppress(AttributeError):  # each looks up all that it needs before it changes anything
            tune(dispatcher)
    return dispatcher


def _find(module: str, name: str) -> Any:
    """A part of numba, or None."""
    try:
        return getattr(import_module(module), name, None)
    except ImportError:
        return None


def _dispatcher(function: Callable[..., Any], folder: Path | None, options: dict[str, bool]) -> Any:
    settings = {"nogil": True, "error_model": "numpy", **options}
    config = _find("numba", "config")
    if folder is None or not hasattr(config, "CACHE_DIR"):  # a cache in numba's own folder could go stale
        return numba.njit(**settings)(function)
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return numba.njit(cache=True, **settings)(function)
    finally:
        config.CACHE_DIR = users_folder


def _ignore_literals(dispatcher: Any) -> None:
    """Numba would compile a callee again for each literal argument, which doubles the time to compile."""
    template, unliteral = dispatcher.get_call_template, _find("numba", "types").unliteral
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)


def _forgive_damage(dispatcher: Any) -> None:
    """A cache file that a crash cut short, or that a full disk refuses, costs only a compilation."""
    stored = dispatcher._cache
    load, save, forget = stored.load_overload, stored.save_overload, stored.flush

    def load_or_forget(*arguments: Any) -> Any:
        try:
            return load(*arguments)
        except _DAMAGE:
            with suppress(OSError):
                forget()
            return None

    def save_if_possible(*arguments: Any) -> None:
        with suppress(*_DAMAGE):
            save(*arguments)

    stored.load_overload, stored.save_overload = load_or_forget, save_if_possible


def _take_turns(dispatcher: Any) -> None:
    """Workers that start on a cold cache take turns, so that one compiles and the others load."""
    compile_or_load = dispatcher.compile
    threads_lock = _find("numba.core.compiler_lock", "global_compiler_lock")
    if threads_lock is None:  # taking the file's lock before numba's own could deadlock two threads
        return

    def locked(signature: Any) -> Any:
        with threads_lock, _cache_lock():
            return compile_or_load(signature)

    dispatcher.compile = locked


@cache
def _cache_lock() -> FileLock:
    lock = FileLock(cache_folder() / "kernels.lock")
    with suppress(AttributeError):
        _announce_compiling(_find("numba.core", "event"), lock)
    return lock


def _announce_compiling(event: Any, lock: FileLock) -> None:
    """Tell a person at a terminal why the first run is slow."""

    class Notice(event.Listener):
        told = False

        def on_start(self, compiling: Any) -> None:
            if not self.told and lock.is_locked and sys.stderr and sys.stderr.isatty():
                print(say("kernels.compiling", "en"), file=sys.stderr)
                self.told = True

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Notice())
