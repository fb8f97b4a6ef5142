"""Kernels as plain Python, for a debugger under `NUMBA_DISABLE_JIT=1`.

A compiled kernel computes in 64 bits and wraps around. Python's numbers never wrap and numpy's small ones
wrap too soon, so here every whole number that a kernel reads, counts or is given is a `numpy.int64`.
"""

import builtins
from collections.abc import Callable, Iterator
from functools import cached_property, partial, update_wrapper
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np


class Interpreted:
    """A kernel that gives the same results as if it were compiled, some thousand times more slowly."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            named = {name: _widened(value) for name, value in named.items()}
            return _ordinary(self._body(*map(_widened, arguments), **named))

    def from_kernel(self, *arguments: Any, **named: Any) -> Any:
        """The call as another kernel makes it, whose arrays are widened already."""
        return _wide(self._body(*map(_wide, arguments), **named))

    @cached_property
    def _body(self) -> Callable[..., Any]:
        """The function among stand-ins for its globals, which are complete by the first call."""
        plain = self.function
        names = {name: _stand_in(value) for name, value in plain.__globals__.items()}
        names["__builtins__"] = vars(builtins) | {"range": _range, "int": np.int64, "len": _len}
        return FunctionType(plain.__code__, names, plain.__name__, plain.__defaults__, plain.__closure__)


class _WideArray(np.ndarray):
    """Its numbers are read as 64 bits, and cut to size when written."""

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
    """One record of an array, whose fields a kernel reaches by name or as attributes."""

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
