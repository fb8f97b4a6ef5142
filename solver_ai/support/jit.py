"""Decorators that compile functions with numba, and the bit operations that numba lacks.

With `NUMBA_DISABLE_JIT=1`, for a debugger, the same functions run as Python: see `Interpreted`.
"""

import builtins
import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

from .cache import cache_folder, used
from .numba_patches import patched_njit

Function = TypeVar("Function", bound=Callable[..., Any])
COMPILING = not numba.config.DISABLE_JIT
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


def instruction(generate: Callable[..., Any], twin: Function) -> Function:
    """A numba intrinsic that `generate` writes in LLVM. `twin` is its Python version, for `Interpreted`."""
    return cast(Function, intrinsic(generate)) if COMPILING else twin


def is_cold(package: str) -> bool:
    """Whether the cache has none of the kernels that have been imported from a package."""
    own = (digest for module, digest in _digests.items() if module.startswith(f"{package}."))
    return COMPILING and not any(any(_folder(digest).rglob("*.nbc")) for digest in own)


def _compile(
    function: Function, *, allocates: bool = False, entry: bool = False, inlined: bool = False
) -> Function:
    if not COMPILING:
        return cast(Function, Interpreted(function))
    folder = _folder(_digest(function))
    return cast(Function, patched_njit(function, folder, allocates=allocates, entry=entry, inlined=inlined))


@cache
def _folder(digest: str) -> Path:
    folder = cache_folder() / "kernels" / digest
    is_new = not folder.exists()
    with suppress(OSError):  # made even if it stays empty, or every run would take it for new and evict
        folder.mkdir(parents=True, exist_ok=True)
    used(folder, written=is_new)
    return folder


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


class Interpreted:
    """A kernel run as plain Python, with the results that it gives when compiled.

    Compiled code computes in 64 bits and wraps around. Python's integers never wrap and numpy's small ones
    wrap too soon, so here every integer that a kernel reads, counts or is given becomes a `numpy.int64`.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            named = {name: _widened(value) for name, value in named.items()}
            return _ordinary(self._body(*map(_widened, arguments), **named))

    def from_kernel(self, *arguments: Any, **named: Any) -> Any:
        """A call from another kernel, whose arrays are widened already."""
        return _wide(self._body(*map(_wide, arguments), **named))

    @cached_property
    def _body(self) -> Callable[..., Any]:
        """The function with 64-bit stand-ins for its globals, which are all defined by its first call."""
        plain = self.function
        names = {name: _stand_in(value) for name, value in plain.__globals__.items()}
        names["__builtins__"] = vars(builtins) | {"range": _range, "int": np.int64, "len": _len}
        return FunctionType(plain.__code__, names, plain.__name__, plain.__defaults__, plain.__closure__)


class _WideArray(np.ndarray):
    """An array whose numbers are read as 64 bits, and truncated when written."""

    def __getitem__(self, place: Any) -> Any:
        return _wide(super().__getitem__(place))

    def __setitem__(self, place: Any, value: Any) -> None:
        if isinstance(value, _WideRecord):
            value = value._record
        elif isinstance(value, int | np.integer) and self.dtype.kind in "iu":
            value = np.asarray(value).astype(self.dtype)
        super().__setitem__(place, value)

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))


class _WideRecord:
    """One record of a structured array, whose fields are attributes and are read as 64 bits."""

    _record: Any

    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getitem__(self, field: str) -> Any:
        return _widened(self._record[field])

    def __setitem__(self, field: str, value: Any) -> None:
        self._record[field] = np.asarray(value).astype(self._record.dtype[field].base)

    __getattr__, __setattr__ = __getitem__, __setitem__


_WIDER: dict[type, Callable[[Any], Any]] = {
    **dict.fromkeys((int, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32), np.int64),
    np.float32: np.float64,
    np.void: _WideRecord,
    np.ndarray: lambda array: array.view(_WideArray),
}


def _wide(value: Any) -> Any:
    widen = _WIDER.get(type(value))
    return widen(value) if widen else value


def _widened(value: Any) -> Any:
    if type(value) is int and value >= 2**63:
        return np.uint64(value)
    return _each(_widened, value) if isinstance(value, tuple) else _wide(value)


def _ordinary(value: Any) -> Any:
    if isinstance(value, tuple):
        return _each(_ordinary, value)
    if isinstance(value, _WideArray):
        return value.view(np.ndarray)
    return value.item() if isinstance(value, np.generic) else value


def _each(convert: Callable[[Any], Any], values: tuple[Any, ...]) -> tuple[Any, ...]:
    return getattr(values, "_make", tuple)(map(convert, values))


def _range(*limits: int) -> Iterator[np.int64]:
    return map(np.int64, range(*limits))


def _len(values: Any) -> np.int64:
    return np.int64(len(values))


def _allocate(maker: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    return _wide(maker(*arguments, **named))


_MAKERS = {name: partial(_allocate, getattr(np, name)) for name in ("empty", "zeros", "ones", "full")}
_NUMPY = SimpleNamespace(**vars(np) | _MAKERS)


def _stand_in(value: Any) -> Any:
    if isinstance(value, Interpreted):
        return value.from_kernel
    if value is np:
        return _NUMPY
    return _widened(value) if isinstance(value, np.ndarray | tuple) else value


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


@inline
def unsigned(index: int) -> int:
    """Tell the compiler that an index isn't negative. Allowing for that is a tenth of the engine's time."""
    return index & 0x7FFF_FFFF
