"""Plug-ins: finding users' agents, Masters and judges by name, file, module or object.

Start with `agent_spec`. A plug-in carries its source code, so that a worker on another machine can load it,
and a digest (see `plugin_digests.py`), so that a stored run can refuse a changed one.
"""

import ast
import atexit
import gc
import importlib
import importlib.abc
import importlib.util
import inspect
import json
import linecache
import os
import re
import sys
import types
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..game.investigator import BatchInvestigator, Investigator
from ..game.master import Master
from ..game.seats import Agent
from ..support.errors import AgentError, InputError, RunError, SolverError, raised
from ..support.messages import Message
from ..support.text import fold, read_text, suggestion
from .plugin_digests import content_digest, digest_of, options_digest

MOST_CHARACTERS = 80
AgentLike = str | type[Investigator] | type[BatchInvestigator] | tuple[Any, dict[str, Any]]
MasterLike = str | type[Master] | tuple[Any, dict[str, Any]]
_SHIPPED = ("solver_agents.", "solver_ai.")
_OPTION_START = re.compile(r",(?=\s*\w+\s*=)")


@dataclass(frozen=True)
class Source:
    """A Python file, with the files beside it that it imports."""

    path: str
    text: str
    beside: tuple[tuple[str, str], ...] = ()  # each one's module name and text

    @classmethod
    def read(cls, path: Path, what: str) -> "Source":
        """Read a file, and the files beside it that it imports."""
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
        """A digest of the files' text, wherever they lie."""
        return digest_of("\0".join([self.text, *(text for _, text in self.beside)]))

    def module(self) -> types.ModuleType:
        """Import the file, once in each process, under a name made from its digest."""
        folder, name = os.path.dirname(self.path), f"solver_plugin_{self.digest}"
        for helper, text in self.beside:
            _IMPORTER.offer(helper, os.path.join(folder, f"{helper}.py"), text)
        if folder not in sys.path:  # for packages beside it, which aren't sent
            sys.path.append(folder)
        if name not in sys.modules:
            _IMPORTER.offer(name, self.path, self.text)
        return importlib.import_module(name)


class _SourceImporter(importlib.abc.Loader):
    """An import hook for modules whose text is in memory, since their files may be on another machine."""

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
        return importlib.util.spec_from_file_location(name, self.files[name][0], loader=self)

    def exec_module(self, module: types.ModuleType) -> None:
        path, text = self.files[module.__name__]
        linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
        exec(compile(text, path, "exec"), vars(module))


_IMPORTER = _SourceImporter()


def imported(name: str) -> types.ModuleType:
    """Import a module, also from the working folder, as `python -m` would."""
    if "" not in sys.path and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return importlib.import_module(name)


@cache
def module_like(name: str, source: Source) -> types.ModuleType:
    """The module `name` with this source, on a machine that may lack it or hold another version."""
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


def _imports(name: str, text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text, name)))
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level}


def _is_beside(name: str, file: Path) -> bool:
    """Whether importing `name` means `file`, rather than a library of the same name."""
    if "." in name or name == "__main__" or not file.is_file():
        return False
    spec = None if name in _IMPORTER.files else importlib.util.find_spec(name)
    return spec is None or os.path.realpath(spec.origin or "") == os.path.realpath(file)


@dataclass(frozen=True)
class Role:
    """A kind of class that users can plug in."""

    noun: str  # its code in the catalogue
    bases: tuple[type, ...]
    entry_points: str
    built_in: tuple[tuple[str, str], ...] = ()


AGENT = Role("runs.agent", (Investigator, BatchInvestigator), "solver_ai.agents")
MASTER = Role(
    "runs.master",
    (Master,),
    "solver_ai.masters",
    (("plain", "solver_ai.masters.masters:Plain"), ("strategic", "solver_ai.masters.masters:Strategic")),
)


@dataclass(frozen=True)
class Plugin:
    """A class or function, with what a worker on another machine needs in order to load it."""

    member: str
    digest: str  # of its source and globals, so that a stored run can refuse a changed one
    module: str = ""
    source: Source | None = None
    given: Any = None  # the object itself; one defined in a notebook or script travels by value

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"given": None} if self.module or self.source else {})

    @property
    def is_shipped(self) -> bool:
        """Whether the plug-in comes with this library."""
        return self.module.startswith(_SHIPPED)

    def load(self) -> Any:
        """The plug-in's class or function."""
        if not self.is_shipped:
            atexit.unregister(gc.freeze)  # a hurried exit would leave the user's open files unflushed
        if self.given is not None:
            return self.given
        if self.source is None:
            return getattr(imported(self.module), self.member)
        module = module_like(self.module, self.source) if self.module else self.source.module()
        return getattr(module, self.member)


class Roster:
    """Tells apart plug-ins that share a name, as `Mine` and `Mine#2`."""

    def __init__(self) -> None:
        self._namesakes: dict[str, dict[Hashable, int]] = {}

    def name(self, name: str, identity: Hashable) -> str:
        """A name that no plug-in with another identity has. The first to ask keeps its own."""
        known = self._namesakes.setdefault(name, {})
        number = known.setdefault(identity, len(known) + 1)
        return name if number == 1 else f"{name}#{number}"


@dataclass(frozen=True)
class Spec:
    """An agent or a Master with its options, and its name in the tables."""

    name: str
    plugin: Plugin
    options: dict[str, Any] = field(default_factory=dict)
    options_digest: str = ""  # of those that are recorded, as they were given

    def among(self, roster: Roster) -> "Spec":
        """This spec, renamed if a different plug-in of the roster has its name."""
        return replace(self, name=roster.name(self.name, (self.plugin.digest, self.options_digest)))

    def load(self) -> Agent:
        """The agent, ready to be seated."""
        return Agent(self.name, self.plugin.load(), self.options)

    def instance(self) -> Any:
        """A fresh instance of the class, with its options."""
        return self.plugin.load()(**self.options)


PLAIN = Spec("plain", Plugin("Plain", "", "solver_ai.masters.masters"))


@dataclass(frozen=True)
class Part:
    """A replaceable part of an agent, such as its prior. It is sent to workers with its source."""

    _given: Any

    @classmethod
    def of(cls, given: Any, base: type) -> "Part":
        """A part given as an instance of `base`, a subclass, `FILE.py:Class` or `module:Class`."""
        if isinstance(given, Part):
            return given
        if isinstance(given, str) and ":" in given:
            given = find(given, Path(), Message("runs.part"))
        found = given.load() if isinstance(given, Plugin) else given
        if not (issubclass(found, base) if isinstance(found, type) else isinstance(found, base)):
            name = getattr(found, "__name__", found)
            raise InputError.of("runs.not_a_part", given=name, base=base.__name__)
        return cls(given)

    @classmethod
    def prior(cls, given: Any) -> "Part | None":
        """A prior given in any of those ways, or as the file of a grammar's weights."""
        from ..prior.grammar import Grammar, Prior

        if isinstance(given, os.PathLike) or (
            isinstance(given, str) and (":" not in given or os.path.isfile(given))
        ):
            given = Grammar(given)
        return None if given is None else cls.of(given, Prior)

    def __getstate__(self) -> dict[str, Any]:
        return {"_given": self._given}

    @cached_property
    def instance(self) -> Any:
        """The object itself, made once in each process that is sent it."""
        found = self._given.load() if isinstance(self._given, Plugin) else self._given
        return found() if isinstance(found, type) else found


def agent_spec(agent: AgentLike, folder: Path = Path()) -> Spec:
    """Resolve an agent given as on the command line, as a class, or as `(class, options)`."""
    spec = _spec(AGENT, agent, folder)
    if not isinstance(size := spec.plugin.load().batch_size, Integral) or int(size) < 1:
        raise InputError.of("runs.bad_batch_size", name=spec.name)
    return spec


def master_spec(master: MasterLike, folder: Path = Path()) -> Spec:
    """Resolve a Master given as on the command line, as a class, or as `(class, options)`."""
    if isinstance(master, str) and (word := fold(master).strip(" .")) in dict(MASTER.built_in):
        master = word
    return _spec(MASTER, master, folder)


def _spec(role: Role, given: Any, folder: Path) -> Spec:
    kind, options = given if is_with_options(given) else (given, {})
    options = {key: int(one) if isinstance(one, np.integer) else one for key, one in options.items()}
    if not isinstance(kind, str | type):
        raise InputError.of("runs.not_a_class", role=Message(role.noun), given=kind)
    named = kind.strip() if isinstance(kind, str) else kind.__name__
    target, *typed = _OPTION_START.split(named)
    settings = [*typed, *(f"{key}={option_text(value)}" for key, value in options.items())]
    if isinstance(kind, str):
        plugin = _named_plugin(role, target.strip(), folder)
    else:
        plugin = _class_plugin(role, kind)
    options, kind = each_once([*map(parse_setting, typed), *options.items()]), plugin.load()
    counted = {key: value for key, value in options.items() if key not in getattr(kind, "unrecorded", ())}
    digest = options_digest(counted) if counted else ""
    _check(role, target, kind, options)  # a refused option may hold a secret, so none is repeated
    hidden = (*kind.unrecorded, *kind.unlabelled)
    recorded = (setting for setting in settings if parse_setting(setting)[0] not in hidden)
    return Spec(",".join([target, *recorded]), plugin, _prepared(role, target, kind, options), digest)


def _named_plugin(role: Role, target: str, folder: Path) -> Plugin:
    known = installed(role)
    if target not in known and ":" not in target:
        hint = suggestion(target, known) or Message("runs.use_a_class", names=sorted(known))
        raise InputError.of("runs.unknown_plugin", role=Message(role.noun), name=target, hint=hint)
    return find(known.get(target, target), folder, Message(role.noun))


def find(target: str, folder: Path, role: Message) -> Plugin:
    """Load the plug-in that `FILE.py:member` or `module:member` names."""
    place, _, member = target.rpartition(":")
    source: Source | None
    try:
        if place.endswith(".py"):
            path = (folder / Path(place).expanduser()).absolute()
            name, source = "", Source.read(path, Message("runs.plugin_file", role=role))
            module = source.module()
        else:
            name, source = place, source_of(module := imported(place))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        kind = type(error).__name__
        raise InputError.of("runs.cannot_load", role=role, target=target, kind=kind, error=error) from error
    if not hasattr(module, member):
        hint = suggestion(member, vars(module))
        raise InputError.of("runs.no_member", place=place, member=member, hint=hint)
    given, digest = getattr(module, member), source.digest if source else ""
    if not name.startswith(_SHIPPED):  # its globals may have come from a data file, or been set since
        digest = digest_of(digest + content_digest(given))
    return Plugin(member, digest, name, source, given)


def _class_plugin(role: Role, kind: type) -> Plugin:
    digest = content_digest(kind)
    module = sys.modules.get(kind.__module__)
    importable = kind.__module__ != "__main__" and getattr(module, kind.__name__, None) is kind
    if importable and (source := source_of(module)):
        return Plugin(kind.__name__, digest_of(digest + source.digest), kind.__module__, source, kind)
    return Plugin(kind.__name__, digest, given=kind)


@cache
def installed(role: Role) -> dict[str, str]:
    """The names that this library and other packages register for a role, each with its `module:Class`."""
    return {point.name: point.value for point in entry_points(group=role.entry_points)} | dict(role.built_in)


def _check(role: Role, name: str, kind: Any, options: dict[str, Any]) -> None:
    who = {"role": Message(role.noun), "name": name}
    if not isinstance(kind, type) or not issubclass(kind, role.bases):
        bases = " / ".join(base.__name__ for base in role.bases)
        raise InputError.of("runs.not_a_subclass", **who, bases=bases)
    signature = inspect.signature(kind)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = list(signature.parameters) or Message("runs.no_options")
        raise InputError.of("runs.bad_options", **who, error=error, known=known) from None
    for key, value in options.items():
        default = signature.parameters[key].default if key in signature.parameters else None
        if isinstance(default, bool) and value not in (True, False):
            raise InputError.of("runs.not_a_truth", **who, option=key)
    try:
        kind(**options)
    except InputError as error:
        raise InputError.of("runs.refused_options", **who, error=error) from None
    except Exception:  # not the options' fault; the run will stop on it and name the round
        return


def _prepared(role: Role, name: str, kind: Any, options: dict[str, Any]) -> dict[str, Any]:
    who = {"role": Message(role.noun), "name": name}
    try:
        prepared = kind.prepare(dict(options))
    except SolverError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError.of("runs.prepare_failed", **who, fault=raised(error)) from error
    if not isinstance(prepared, dict):
        raise AgentError.of("runs.not_prepared", **who, prepared=str(prepared))
    return prepared


def option_text(value: Any) -> str:
    """An option's value for an agent's name in the tables, or its type if it has no short, stable text."""
    if _is_plain(value):
        return str(value)
    if isinstance(name := getattr(value, "__name__", None), str):
        return name
    text = str(value)
    unfit = len(text) > MOST_CHARACTERS or any(sign in text for sign in ("0x", "...", "{", "\n"))
    return type(value).__name__ if unfit else text


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | os.PathLike | None)


def is_with_options(agent: Any) -> bool:
    """Whether this is one plug-in given as `(class, options)`."""
    return isinstance(agent, tuple) and len(agent) == 2 and isinstance(agent[1], dict)


def parse_setting(setting: str) -> tuple[str, Any]:
    """`key=value`, where the value is JSON if it can be, and otherwise text."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError.of("runs.not_a_setting", setting=setting)
    try:
        return key, json.loads(text.lower() if text in ("True", "False") else text)
    except (ValueError, RecursionError):
        return key, text


def each_once(settings: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Settings by key. Nobody can tell which of two values was meant, so a repeated key is refused."""
    found: dict[str, Any] = {}
    for key, value in settings:
        if key in found:
            raise InputError.of("runs.given_twice", name=key)
        found[key] = value
    return found
