"""Decorators that compile functions with numba, and the bit operations that numba lacks."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

from .cache import cache_folder
from .numba_patches import patched_njit

Function = TypeVar("Function", bound=Callable[..., Any])
_digests: dict[str, str] = {}
# Kernels index arrays with values read from arrays, which numpy's stubs can't follow.
Array = np.ndarray[Any, Any]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate arrays."""
    return _compile(function, allocates=True, entry=True)


def lean_kernel(function: Function) -> Function:
    """Compile a function that Python calls and that allocates nothing, so it needs no reference counting."""
    return _compile(function, entry=True)


def inline(function: Function) -> Function:
    """Compile a small function that allocates nothing and that only kernels call, inlined into each."""
    return _compile(function, inlined=True)


def helper(function: Function) -> Function:
    """Compile a function that allocates nothing and that only kernels call."""
    return _compile(function)


def is_cold(package: str) -> bool:
    """Whether the cache has none of the kernels that have been imported from a package."""
    own = (digest for module, digest in _digests.items() if module.startswith(f"{package}."))
    return not any(any(_folder(digest).rglob("*.nbc")) for digest in own)


def _compile(
    function: Function, *, allocates: bool = False, entry: bool = False, inlined: bool = False
) -> Function:
    folder = _folder(_digest(function))
    return cast(Function, patched_njit(function, folder, allocates=allocates, entry=entry, inlined=inlined))


def _folder(digest: str) -> Path:
    return cache_folder() / "kernels" / digest


def _digest(function: Callable[..., Any]) -> str:
    """A kernel's cache key. Numba notices only changes to its own file, so this covers its imports too."""
    module = function.__module__
    if module not in _digests:
        digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
        digest.update(repr(numba.config.BOUNDSCHECK).encode())
        for shared in ("jit.py", "numba_patches.py", "simd.py"):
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


# Bit sets are int64 throughout: numba turns a mix of signed and unsigned into floats.
popcount: Callable[[Any], int] = intrinsic(_popcount)
lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)


@inline
def unsigned(index: int) -> int:
    """Tell the compiler that an index isn't negative. Allowing for that is a tenth of the engine's time."""
    return index & 0x7FFF_FFFF
