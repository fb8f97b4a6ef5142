"""Content hashes of plug-ins, by which a stored run tells whether its agents, Master and judge have changed.

A hash is the same in every process. It covers the user's code and the globals that the code reads, but
not the logs and caches that the code writes, which are found in its bytecode.
"""

import dis
import hashlib
import os
import sys
import sysconfig
import types
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from ..cards.deck import Deck
from ..game.investigator import Pluggable
from ..rules.rule import Rule

_LIBRARIES = tuple({sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib")})
_FILLING = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault"}
_EMPTYING = {"pop", "popleft", "popitem", "remove", "discard", "clear"}
_VARIABLE, _ATTRIBUTE = "variable", "attribute"
Name = tuple[str, str]  # one of those two, and the name itself


def digest_of(text: str) -> str:
    """A hash of a text, in 16 hexadecimal digits."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def content_digest(value: Any) -> str:
    """A hash of a value, with all the user's code and globals that it refers to."""
    first = _Hasher(frozenset())
    digest = first.digest(value)
    return (_Hasher(frozenset(first.written)).digest(value) if first.written else digest).hex()[:16]


def options_digest(options: Mapping[str, Any]) -> str:
    """A hash of a plug-in's options, in any order, with the content of the files that they name."""
    return content_digest([(key, value, list(_files(value))) for key, value in sorted(options.items())])


def _files(value: Any) -> Iterator[bytes]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _files(item)
    elif isinstance(value, str) and (code := value.rpartition(":")[0]).endswith(".py"):
        yield from _files(code)
    elif isinstance(value, str | os.PathLike):
        with suppress(OSError, ValueError):  # the plug-in will say that it can't read it
            if os.path.isfile(path := os.path.expanduser(value)):
                with open(path, "rb") as file:
                    yield hashlib.file_digest(file, "sha256").digest()


class _Hasher:
    """Hashes a value recursively, without the `ignored` names, and collects the names that code writes to."""

    def __init__(self, ignored: frozenset[Name]) -> None:
        self.ignored, self.written = ignored, set[Name]()
        self.known: dict[int, tuple[Any, bytes]] = {}  # holds each value, so that its id isn't used again

    def digest(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            data = value if isinstance(value, bytes) else repr(value).encode()
            return hashlib.sha256(type(value).__name__.encode() + data).digest()
        if id(value) not in self.known:
            self.known[id(value)] = value, b"a cycle"
            digest = hashlib.sha256(type(value).__name__.encode())
            for part in self._parts(value):
                digest.update(self.digest(part))
            self.known[id(value)] = value, digest.digest()
        return self.known[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, np.ndarray) and type(value) in (np.ndarray, np.memmap):
            yield from (str(value.dtype), value.shape)
            yield value.tolist() if value.dtype.hasobject else value.tobytes()
        elif isinstance(value, list | tuple | deque):
            yield from value
        elif isinstance(value, dict | types.MappingProxyType):
            yield from value.items()
        elif isinstance(value, set | frozenset):
            yield from sorted(_Hasher(self.ignored).digest(item) for item in value)
        elif isinstance(value, Rule | Deck):  # they keep caches
            yield (value.text, value.deck) if isinstance(value, Rule) else value.digest
        elif isinstance(value, types.CodeType):
            yield from (value.co_code, value.co_names, value.co_consts)
        elif isinstance(value, types.ModuleType):
            yield value.__name__
        elif isinstance(value, type):
            yield from self._class(value)
        elif isinstance(value, types.FunctionType):
            yield from self._function(value)
        else:
            yield from _state(value)

    def _class(self, kind: type) -> Iterator[Any]:
        yield kind.__name__
        # A library may make a plug-in around the user's data, as `pettingzoo.investigator` does.
        if _is_library(kind.__module__) and not issubclass(kind, Pluggable):
            return
        yield kind.__bases__
        for name, part in list(vars(kind).items()):
            is_own = callable(part) or not name.startswith(("__", "_abc_"))
            if is_own and self._counts(_ATTRIBUTE, name, part):
                yield name, part

    def _function(self, function: types.FunctionType) -> Iterator[Any]:
        code, used = function.__code__, dict[str, Any]()
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not set yet
                used[name] = cell.cell_contents
        if _is_library(function.__globals__.get("__name__")):  # but it may wrap the user's function or data
            yield function.__qualname__
            yield [one for one in used.values() if isinstance(one, types.FunctionType | np.ndarray | float)]
            return
        variables, written = _uses(code)
        self.written |= written
        yield from (code, function.__defaults__, function.__kwdefaults__)
        used |= {name: function.__globals__[name] for name in variables if name in function.__globals__}
        for name, value in used.items():
            if not name.startswith("__") and self._counts(_VARIABLE, name, value):
                yield name, value
            if isinstance(value, types.ModuleType) and not _is_library(value.__name__):
                members = ((key, vars(value)[key]) for key in _names(code) if key in vars(value))
                yield [(key, one) for key, one in members if self._counts(_ATTRIBUTE, key, one)]

    def _counts(self, space: str, name: str, value: Any) -> bool:
        if (space, f"={name}") in self.ignored:
            return False
        return not (isinstance(value, list | dict | set | deque) and (space, name) in self.ignored)


def _state(value: Any) -> Iterator[Any]:
    """What a pickle would keep of an object. A lock or a connection has only its class."""
    if isinstance(value, property):
        yield value.fget
    elif isinstance(value, cached_property):
        yield value.func
    elif isinstance(value, types.MethodType):
        yield value.__func__, value.__self__
    elif isinstance(value, staticmethod | classmethod):
        yield value.__func__
    elif callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):  # cached, or compiled by numba
        yield value.__wrapped__
    else:
        yield type(value)
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            reduced = getattr(value, "__name__", "")
        if isinstance(reduced, tuple):
            yield from (list(part) if isinstance(part, Iterator) else part for part in reduced)
        else:
            yield reduced


def _is_library(module: str | None) -> bool:
    """Whether a module is installed or ours. Its code is then hashed by name alone."""
    if (module or "").partition(".")[0] in ("solver_ai", "solver_agents", *sys.builtin_module_names):
        return True
    return _is_installed(getattr(sys.modules.get(module or ""), "__file__", None) or "")


@cache
def _is_installed(path: str) -> bool:
    return path.startswith(_LIBRARIES) or "site-packages" in path or "dist-packages" in path


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _codes(inner)


def _names(code: types.CodeType) -> list[str]:
    return [name for one in _codes(code) for name in one.co_names if not name.startswith("__")]


@lru_cache(maxsize=4096)
def _uses(code: types.CodeType) -> tuple[list[str], set[Name]]:
    """The globals that code reads, and the names whose contents it changes; `=name` if it sets them anew."""
    variables, written = [], set[Name]()
    for one in _codes(code):
        last: Name | None = None
        chains: dict[Any, Name | None] = {}  # by where an expression starts: all of `a.b[c]` starts at `a`
        for step in dis.get_instructions(one):
            start = step.positions and (step.positions.lineno, step.positions.col_offset)
            before, last = last, None
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
                chains[start] = last = _VARIABLE, step.argval
                variables += [step.argval] * (step.opname != "LOAD_DEREF")
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                if step.argval in _FILLING | _EMPTYING and (target := before or chains.get(start)):
                    written.add(target)
                chains[start] = last = _ATTRIBUTE, step.argval
            elif step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR") and (target := chains.get(start)):
                written.add(target)
            elif step.opname == "STORE_GLOBAL" or (
                step.opname == "STORE_DEREF" and step.argval in code.co_freevars
            ):
                written.add((_VARIABLE, f"={step.argval}"))
    return list(dict.fromkeys(variables)), written
