"""Plug-ins' source code: telling when it has changed, and loading it where its file doesn't exist."""

import ast
import hashlib
import importlib
import importlib.util
import linecache
import os
import sys
import types
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from ..support.errors import RunError
from ..support.messages import Message
from ..support.text import read_text


@dataclass(frozen=True)
class Source:
    """A Python file, with the files beside it that it imports."""

    path: str
    text: str
    beside: tuple[tuple[str, str], ...] = ()  # each one's module name and text

    @classmethod
    def read(cls, path: Path, what: str) -> "Source":
        """The file as it is now."""
        text, beside = read_text(path, what), dict[str, str]()
        unread = [(path.name, text)]
        while unread:
            for name in sorted(_imports(*unread.pop()) - {path.stem, *beside}):
                if _is_beside(name, file := path.with_name(f"{name}.py")):
                    beside[name] = read_text(file, what)
                    unread.append((file.name, beside[name]))
        return cls(str(path), text, tuple(beside.items()))

    @cached_property
    def digest(self) -> str:
        """The same wherever the files lie."""
        return digest_of("\0".join([self.text, *(text for _, text in self.beside)]))

    def module(self) -> types.ModuleType:
        """The file, run once in each process, under a name made from its digest."""
        folder, name = os.path.dirname(self.path), f"solver_plugin_{self.digest}"
        for helper, text in self.beside:
            _SENT.offer(helper, os.path.join(folder, f"{helper}.py"), text)
        if folder not in sys.path:  # for packages beside it, which aren't sent
            sys.path.append(folder)
        if name not in sys.modules:
            _SENT.offer(name, self.path, self.text)
        return importlib.import_module(name)


class _Sent:
    """An importer of modules whose text is at hand."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[str, str]] = {}

    def offer(self, name: str, path: str, text: str) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        if name in self.files and self.files[name][1] != text:
            # A notebook or a Dask worker outlives the edit, and any of these may hold on to the old one.
            for stale in self.files:
                sys.modules.pop(stale, None)
        self.files[name] = path, text

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        return importlib.util.spec_from_file_location(name, self.files[name][0], loader=self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        path, text = self.files[module.__name__]
        linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
        exec(compile(text, path, "exec"), vars(module))


_SENT = _Sent()


def imported(name: str) -> types.ModuleType:
    """A module, as `python -m` would find it."""
    if "" not in sys.path and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return importlib.import_module(name)


@cache
def module_like(name: str, source: Source) -> types.ModuleType:
    """The module that has this source, on a machine that may lack it or hold another version."""
    try:
        module = imported(name)
    except ModuleNotFoundError:
        return source.module()
    if (own := source_of(module)) is None or own.digest == source.digest:
        return module
    if module.__package__:
        raise RunError.of("runs.module_version", name=name)
    return source.module()


def source_of(module: types.ModuleType | None) -> Source | None:
    """A module's source, if it has a Python file."""
    path = getattr(module, "__file__", None) or ""
    if not (path.endswith(".py") and os.path.isfile(path)):
        return None
    return Source.read(Path(path), Message("runs.module"))


def digest_of(text: str) -> str:
    """A short name for a text."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _imports(name: str, text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text, name)))
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level}


def _is_beside(name: str, file: Path) -> bool:
    """Whether importing `name` means `file`, rather than a library of the same name."""
    if "." in name or name == "__main__" or not file.is_file():
        return False
    spec = None if name in _SENT.files else importlib.util.find_spec(name)
    return spec is None or os.path.realpath(spec.origin or "") == os.path.realpath(file)
