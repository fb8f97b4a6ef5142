"""The only file that touches numba's private parts. Each use is optional, and none changes a result.

Where a release of numba lacks one, kernels are plain `numba.njit` functions in that respect: slower to
compile or to run, or less forgiving of a damaged cache.
"""

import gc
import multiprocessing
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from filelock import FileLock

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
    options: dict[str, Any] = {name: wish for name, wish in wishes.items() if hasattr(known, name)}
    if not entry and "no_cpython_wrapper" in options and (pipeline := _linking_pipeline()):
        options["pipeline_class"] = pipeline
    dispatcher = _dispatcher(function, folder if entry else None, options)
    take_turns = partial(_take_turns, lock=FileLock(folder / f"{function.__name__}.lock"))
    for tune in (_ignore_literals, take_turns, _forgive_damage) if entry else (_ignore_literals,):
        with suppress(AttributeError):  # each looks up all that it needs before it changes anything
            tune(dispatcher)
    return dispatcher


def _find(module: str, name: str) -> Any:
    """A part of numba, or None."""
    try:
        return getattr(import_module(module), name, None)
    except ImportError:
        return None


def _dispatcher(function: Callable[..., Any], folder: Path | None, options: dict[str, Any]) -> Any:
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


def _take_turns(dispatcher: Any, lock: FileLock) -> None:
    """Of processes that need the same kernel, one compiles and the others load. Other kernels needn't wait.

    Kernels never call each other in a circle, so neither do the processes wait in one.
    """
    compile_or_load = dispatcher.compile
    threads_lock = _find("numba.core.compiler_lock", "global_compiler_lock")
    if threads_lock is None:  # taking the file's lock before numba's own could deadlock two threads
        return

    def locked(signature: Any) -> Any:
        with threads_lock, lock, _at_work():
            return compile_or_load(signature)

    dispatcher.compile = locked


@contextmanager
def _at_work() -> Iterator[None]:
    """While one of our kernels is compiled or loaded. Numba is left as it was for other people's."""
    flags = _find("numba.core.targetconfig", "TargetConfig")
    with ExitStack() as stack:
        if gc.isenabled():
            stack.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(200_000)
        with suppress(AttributeError):
            stack.enter_context(_find("numba.core", "event").install_listener("numba:compile", _notice()))
        if hasattr(flags, "values") and hasattr(flags(), "_values"):
            stack.callback(setattr, flags, "values", flags.values)
            flags.values = _flag_values
        with suppress(AttributeError):
            arrays = _find("numba.np", "arrayobj")
            stack.callback(setattr, arrays, "fix_integer_index", arrays.fix_integer_index)
            arrays.fix_integer_index = partial(_index_from_start, arrays.fix_integer_index)
        yield


def _index_from_start(usual: Callable[..., Any], context: Any, builder: Any, kind: Any, *rest: Any) -> Any:
    """Lean kernels use no negative index, and allowing for one would be a quarter of their instructions."""
    if getattr(context, "enable_nrt", True) or not builder.function.name.startswith("_ZN9solver_ai"):
        return usual(context, builder, kind, *rest)
    return context.cast(builder, rest[0], kind, numba.intp)


def _flag_values(flags: Any) -> dict[str, Any]:
    """As numba's own, which reads each flag through a property and takes a seventh of the time to compile."""
    return _default_flags(flags.__class__) | flags._values


@cache
def _default_flags(kind: Any) -> dict[str, Any]:
    return {name: option.default for name, option in kind.options.items()}


@cache
def _linking_pipeline() -> type | None:
    """A compiler for functions that only kernels call, which leaves them to be finished with their caller.

    Numba would optimise each one with all that it calls, and make machine code that never runs.
    """
    compiler = _find("numba.core.compiler", "Compiler")
    library = _find("numba.core.codegen", "JITCodeLibrary")
    replaced = ("_optimize_final_module", "_finalize_final_module", "_finalize_dynamic_globals", "codegen")
    if compiler is None or not all(hasattr(library, name) for name in replaced):
        return None

    class ForLinking(library):  # type: ignore[misc, valid-type]
        codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no code to give it to

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalize_dynamic_globals()
            self._finalized = True

    class Linking(compiler):  # type: ignore[misc, valid-type]
        def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
            super().__init__(typing, target, library or ForLinking(target.codegen(), "helper"), *others)

    return Linking


@cache
def _notice() -> Any:
    """A listener that tells a person at a terminal why the first run is slow."""

    class Notice(_find("numba.core", "event").Listener):  # type: ignore[misc]
        told = multiprocessing.parent_process() is not None  # workers leave it to the command

        def on_start(self, compiling: Any) -> None:
            if not self.told and sys.stderr and sys.stderr.isatty():
                print(say("kernels.compiling", "en"), file=sys.stderr)
                self.told = True

        def on_end(self, compiling: Any) -> None:
            pass

    return Notice()
