"""Compiling functions with numba, and the bit operations that it lacks."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from .cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
_digests: dict[str, str] = {}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate arrays."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so can skip reference counts on its arrays."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """A small `lean_kernel` that only other kernels call, compiled into each of them."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def helper(function: Function) -> Function:
    """A `lean_kernel` that only other kernels call."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def _compile(function: Function, **options: bool) -> Function:
    folder = cache_folder() / "kernels" / _digest(function)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        cached = not options.get("no_cpython_wrapper")
        settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}
        dispatcher = numba.njit(cache=cached, **settings | options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    # Numba would compile a callee again for each literal argument, which doubles the time to compile.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(numba.types.unliteral, args)), kws)
    if cached:
        dispatcher.compile = _one_process_at_a_time(dispatcher.compile)
        _make_forgiving(dispatcher._cache)
    return cast(Function, dispatcher)


def _make_forgiving(stored: Any) -> None:
    """A cache file that a crash cut short, or that a full disk refuses, costs only a compilation."""
    load, save = stored.load_overload, stored.save_overload

    def load_or_forget(signature: Any, context: Any) -> Any:
        try:
            return load(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                stored.flush()
            return None

    def save_if_possible(signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            save(signature, compiled)

    stored.load_overload, stored.save_overload = load_or_forget, save_if_possible


def _one_process_at_a_time(compile_or_load: Callable[..., Any]) -> Callable[..., Any]:
    """Workers that start on a cold cache take turns, so that one compiles and the others load."""

    def locked(signature: Any) -> Any:
        with global_compiler_lock, _cache_lock():
            return compile_or_load(signature)

    return locked


@cache
def _cache_lock() -> FileLock:
    event.register("numba:compile", _Notice())
    return FileLock(cache_folder() / "kernels.lock")


class _Notice(event.Listener):
    """Tells a person at a terminal why the first run is slow."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and _cache_lock().is_locked and sys.stderr and sys.stderr.isatty():
            print("Compiling for this machine; this happens once and can take a minute.", file=sys.stderr)
            self.told = True

    def on_end(self, compiling: Any) -> None:
        pass


def _digest(function: Callable[..., Any]) -> str:
    """Numba's cache only notices changes to a kernel's own file, so key it by what that file imports too."""
    module = function.__module__
    if module not in _digests:
        digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
        digest.update(Path(__file__).read_bytes() + Path(__file__).with_name("blocks.py").read_bytes())
        for value in function.__globals__.values():
            if isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif isinstance(value, type):
                digest.update(repr(getattr(value, "_fields", "")).encode())
            elif hasattr(value, "py_func"):
                digest.update(_digests.get(value.py_func.__module__, "").encode())
        _digests[module] = digest.hexdigest()[:16]
    return _digests[module]


def _popcount(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _lowest_bit(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.int64), generate


# Bit sets are int64 throughout: numba turns a mix of signed and unsigned into floats.
popcount: Callable[[Any], int] = intrinsic(_popcount)
lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)

# Kernels index arrays with values read from arrays, which numpy's stubs can't follow.
Array = np.ndarray[Any, Any]
