"""Patches to numba's private parts, which are why pyproject.toml has an upper bound on numba.

No patch changes a result. Each says how much time it saves, of a first `solver run --rounds 200` or of
the default table's rounds.
"""

import multiprocessing
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from .memory import seldom_collecting
from .messages import say

_CACHE_ERRORS = (OSError, EOFError, pickle.UnpicklingError)


@contextmanager
def _configured(setting: str, value: object) -> Iterator[None]:
    """Change one of numba's settings for our kernels alone. The user's own functions keep theirs."""
    users = getattr(numba.config, setting)
    setattr(numba.config, setting, value)
    try:
        yield
    finally:
        setattr(numba.config, setting, users)


@_configured("DISABLE_JIT", False)  # as Python, a kernel wouldn't compute in 64 bits
def patched_njit(
    function: Callable[..., Any], folder: Path, *, allocates: bool, entry: bool, inlined: bool
) -> Any:
    """`numba.njit(function)` with the patches. An `entry` is called from Python, and cached in `folder`."""
    dispatcher = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        _nrt=allocates,  # counting references to arrays would make rounds over ten times as slow
        forceinline=inlined,  # saves a third of the rounds' time
        no_cpython_wrapper=not entry,  # wrappers that nothing calls would add a quarter to a first run
        no_cfunc_wrapper=True,
        pipeline_class=Compiler if entry else _LinkingCompiler,
    )
    _ignore_literals(dispatcher)
    if entry:
        dispatcher._cache = _Cache(function, folder)
        _compile_under_lock(dispatcher, folder / f"{function.__name__}.lock")
    return dispatcher


def _ignore_literals(dispatcher: Any) -> None:
    """Numba would compile a callee again for each literal argument, which adds a sixth to a first run."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(numba.types.unliteral, args)), kws)


def _compile_under_lock(dispatcher: Any, lock_file: Path) -> None:
    """Of the processes that need a kernel, let one compile it and the others load it. See `precompile.py`.

    Kernels never call each other in a cycle, so the locks can't deadlock.
    """
    compile_or_load = dispatcher.compile

    def locked(signature: Any) -> Any:
        # Numba's own lock comes first, or two threads could deadlock.
        with (
            global_compiler_lock,
            _configured("DISABLE_JIT", False),
            seldom_collecting(),
            ExitStack() as stack,
        ):
            with suppress(OSError):  # a full disk may refuse even an empty file
                stack.enter_context(FileLock(lock_file))  # a new one, since a lock can't cross a fork
            return compile_or_load(signature)

    dispatcher.compile = locked


class _Cache(FunctionCache):
    """Numba's cache of a kernel, in our folder. A truncated file or a full disk costs only a compilation."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        with _configured("CACHE_DIR", str(folder)):
            super().__init__(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which is a fifth of `solver check`'s time.
        rtsys.initialize(context)
        try:
            if loaded := self._load_overload(signature, context):
                return loaded
        except _CACHE_ERRORS:
            with suppress(OSError):
                self.flush()
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(*_CACHE_ERRORS):
            super().save_overload(signature, compiled)


@cache
def _announce_compiling() -> None:
    """Tell a person at a terminal, once, why the first run is slow. Workers leave that to the command."""
    if multiprocessing.parent_process() is None and sys.stderr and sys.stderr.isatty():
        print(say("support.compiling", "en"), file=sys.stderr)


class _LinkingCompiler(Compiler):
    """A compiler for functions that only kernels call, which leaves them to be optimised with their caller.

    Numba would optimise each with all that it calls, and make machine code that never runs. That adds a
    third to a first run.
    """

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, library or _Unfinished(target.codegen(), "helper"), *others)


class _Unfinished(JITCodeLibrary):
    """LLVM code that can be linked into a kernel, but not run."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no code to give it to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
