"""Compiling functions with numba, and the bit operations that it lacks.

With `NUMBA_DISABLE_JIT=1` nothing is compiled, and the same functions run as Python (see `interpreted.py`).
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

from .cache import cache_folder, used
from .interpreted import Interpreted
from .numba_tuning import tuned

Function = TypeVar("Function", bound=Callable[..., Any])
COMPILING = not numba.config.DISABLE_JIT
_digests: dict[str, str] = {}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate arrays."""
    return _compile(function, allocates=True, entry=True)


def lean_kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so is spared counting references to arrays."""
    return _compile(function, entry=True)


def inline(function: Function) -> Function:
    """A small `lean_kernel` that only other kernels call, compiled into each of them."""
    return _compile(function, inlined=True)


def helper(function: Function) -> Function:
    """A `lean_kernel` that only other kernels call."""
    return _compile(function)


def instruction(generate: Callable[..., Any], twin: Function) -> Function:
    """An operation that `generate` writes in LLVM, and that `twin` does where nothing is compiled."""
    return cast(Function, intrinsic(generate)) if COMPILING else twin


def is_cold(package: str) -> bool:
    """Whether the cache has none of the kernels that have been imported from a package."""
    own = (digest for module, digest in _digests.items() if module.startswith(f"{package}."))
    return COMPILING and not any(any((cache_folder() / "kernels" / digest).rglob("*.nbc")) for digest in own)


def _compile(
    function: Function, *, allocates: bool = False, entry: bool = False, inlined: bool = False
) -> Function:
    if not COMPILING:
        return cast(Function, Interpreted(function))
    folder = cache_folder() / "kernels" / _digest(function)
    used(folder, written=not folder.exists())
    return cast(Function, tuned(function, folder, allocates=allocates, entry=entry, inlined=inlined))


def _digest(function: Callable[..., Any]) -> str:
    """Numba's cache only notices changes to a kernel's own file, so key it by what that file imports too."""
    module = function.__module__
    if module not in _digests:
        digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
        digest.update(repr(numba.config.BOUNDSCHECK).encode())
        for shared in ("kernels.py", "numba_tuning.py", "lanes.py"):
            digest.update(Path(__file__).with_name(shared).read_bytes())
        for value in function.__globals__.values():
            if isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif isinstance(value, type):
                digest.update(repr(getattr(value, "_fields", "")).encode())
            elif isinstance(value, ModuleType):
                digest.update(_digests.get(value.__name__, "").encode())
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


def _plain_popcount(word: Any) -> Any:
    return np.int64((int(word) % 2**64).bit_count())


def _plain_lowest_bit(word: Any) -> Any:
    return _plain_popcount(~int(word) & (int(word) - 1))  # the zeros below it: 64 if there is none


# Bit sets are int64 throughout: numba turns a mix of signed and unsigned into floats.
popcount: Callable[[Any], int] = instruction(_popcount, _plain_popcount)
lowest_bit: Callable[[Any], int] = instruction(_lowest_bit, _plain_lowest_bit)

# Kernels index arrays with values read from arrays, which numpy's stubs can't follow.
Array = np.ndarray[Any, Any]


@inline
def unsigned(index: int) -> int:
    """The same index, known not to count from the end. Allowing for that is a tenth of the engine's time."""
    return index & 0x7FFF_FFFF
