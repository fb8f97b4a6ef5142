"""Finding users' agents and judges by name, file, module or object, in a form that travels to workers."""

import hashlib
import importlib
import inspect
import json
import linecache
import os
import re
import sys
import types
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, RunError
from ..game.investigator import BatchInvestigator, Investigator
from ..game.scoring import Judge, deducible_if_solved
from ..game.seats import Agent
from ..game.table import Table
from ..kernels import Array
from ..rules.rule import Rule
from ..text import quoted, read_text, suggestion

AgentLike = str | type[Investigator] | type[BatchInvestigator] | tuple[Any, dict[str, Any]]
JUDGES = ("plausible", "solved")
_OPTION_START = re.compile(r",(?=\s*\w+\s*=)")


@dataclass(frozen=True)
class Plugin:
    """A class or function, with what a worker on another machine needs in order to load it."""

    member: str
    digest: str  # of its source, so that a stored run can refuse a changed one
    module: str = ""
    path: str = ""
    source: str = ""
    given: Any = None  # an object defined in a notebook or script, which travels by value

    def load(self) -> Any:
        """The class or function itself."""
        if self.given is not None:
            return self.given
        try:
            module = _imported(self.module) if self.module else _from_source(self.source, self.path)
        except ModuleNotFoundError:
            if not (self.module and self.source):
                raise
            module = _from_source(self.source, self.path)
        if not hasattr(module, self.member):
            near = suggestion(self.member, vars(module))
            raise InputError(f"{self.module or Path(self.path).name} has no {quoted(self.member)}{near}")
        return getattr(module, self.member)


@dataclass(frozen=True)
class AgentSpec:
    """An agent as the user named it."""

    name: str
    plugin: Plugin
    options: dict[str, Any] = field(default_factory=dict)

    def load(self) -> Agent:
        """The agent, ready to be seated."""
        return Agent(self.name, self.plugin.load(), self.options)


def agent_spec(agent: AgentLike, folder: Path = Path()) -> AgentSpec:
    """Resolve an agent given as on the command line, as a class, or as `(class, options)`."""
    if isinstance(agent, str):
        target, *settings = (part.strip() for part in _OPTION_START.split(agent))
        spec = AgentSpec(agent.strip(), _agent_plugin(target, folder), dict(map(parse_setting, settings)))
    else:
        kind, options = agent if isinstance(agent, tuple) else (agent, {})
        if not isinstance(kind, type):
            raise InputError(
                f"an agent is a name or a class, not {quoted(kind)}; each seat needs its own instance"
            )
        name = ",".join([kind.__name__, *(f"{key}={value}" for key, value in options.items())])
        spec = AgentSpec(name, Plugin(kind.__name__, _code_digest(kind), given=kind), options)
    target, *settings = _OPTION_START.split(spec.name)
    _check_agent(replace(spec, name=target))  # a refused option may hold a secret, so none is repeated
    kind = spec.plugin.load()
    recorded = (setting for setting in settings if parse_setting(setting)[0] not in kind.unrecorded)
    return AgentSpec(",".join([target, *recorded]), spec.plugin, kind.prepare(dict(spec.options)))


def parse_setting(setting: str) -> tuple[str, Any]:
    """`key=value`, where the value is JSON if it can be, and otherwise text."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError(f"{quoted(setting)} should be KEY=VALUE")
    try:
        return key, json.loads(text.lower() if text in ("True", "False") else text)
    except (ValueError, RecursionError):
        return key, text


def judge_plugin(name: str, folder: Path = Path()) -> Plugin | None:
    """A user's judge, given as `FILE.py:function` or `module:function`; None for a built-in one."""
    if name in JUDGES:
        return None
    if ":" not in name:
        near = suggestion(name, JUDGES) or f"; use {', '.join(JUDGES)} or FILE.py:function"
        raise InputError(f"unknown judge {quoted(name)}{near}")
    return _find(name, folder, "judge")


def load_judge(name: str, plugin: Plugin | None) -> Judge:
    """The judge for a batch. A user's is called per round: `judge(secret, layout, guesses, solved)`."""
    if name == "solved":
        return deducible_if_solved
    if plugin is None:
        from ..inference.judge import deducible_if_plausible

        return deducible_if_plausible
    function = plugin.load()

    def judge(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
        rounds = zip(secrets, rows, solved.tolist(), strict=True)
        try:
            return np.array(
                [function(s, table.layout(row), table.heard(row), won) for s, row, won in rounds], bool
            )
        except Exception as error:
            raise RunError(f"the judge {name} raised {type(error).__name__}: {error}") from error

    return judge


@cache
def installed_agents() -> dict[str, EntryPoint]:
    """The agents that installed packages register, ours included."""
    return {point.name: point for point in entry_points(group="solver_ai.agents")}


def _agent_plugin(target: str, folder: Path) -> Plugin:
    if target in installed_agents():
        return _find(installed_agents()[target].value, folder, "agent")
    if ":" not in target:
        names = sorted(installed_agents())
        near = suggestion(target, names) or f"; use {', '.join(names)}, FILE.py:Class or module:Class"
        raise InputError(f"unknown agent {quoted(target)}{near}")
    return _find(target, folder, "agent")


def _find(target: str, folder: Path, what: str) -> Plugin:
    place, _, member = target.rpartition(":")
    try:
        if place.endswith(".py"):
            module, path = "", str((folder / Path(place).expanduser()).absolute())
        else:
            module, path = place, getattr(_imported(place), "__file__", None) or ""
        source = read_text(Path(path), f"{what} file") if path.endswith(".py") else ""
        plugin = Plugin(member, hashlib.sha256(source.encode()).hexdigest()[:16], module, path, source)
        plugin.load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"can't load the {what} {target}: {type(error).__name__}: {error}") from error
    return plugin


def _check_agent(spec: AgentSpec) -> None:
    kind = spec.plugin.load()
    if not isinstance(kind, type) or not issubclass(kind, Investigator | BatchInvestigator):
        raise InputError(f"the agent {spec.name} is not a subclass of Investigator or BatchInvestigator")
    signature = inspect.signature(kind)
    try:
        signature.bind(**spec.options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise InputError(f"the agent {spec.name}: {error}; its options are: {known}") from None
    for key, value in spec.options.items():
        default = signature.parameters[key].default if key in signature.parameters else None
        if isinstance(default, bool) and value not in (True, False):
            raise InputError(f"the agent {spec.name}: {key} must be true or false")
    try:
        kind(**spec.options)
    except InputError as error:
        raise InputError(f"the agent {spec.name}: {error}") from None
    except Exception:  # not the options' fault; the run will stop on it and name the round
        return


def _imported(name: str) -> types.ModuleType:
    if "" not in sys.path and os.getcwd() not in sys.path:  # as `python -m` would find it
        sys.path.append(os.getcwd())
    return importlib.import_module(name)


def _from_source(source: str, path: str) -> types.ModuleType:
    name = "solver_plugin_" + hashlib.sha256(source.encode()).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = path
        linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
        if os.path.dirname(path) not in sys.path:  # for the files beside it
            sys.path.append(os.path.dirname(path))
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _code_digest(kind: type) -> str:
    """A notebook's class has no file, so its compiled methods and plain constants stand for its source."""
    own = [base for base in kind.__mro__ if base not in (*Investigator.__mro__, BatchInvestigator)]
    members = [(key, value) for base in own for key, value in vars(base).items()]
    facts = [
        (key, *_facts(value, set())) for key, value in members if callable(value) or not key.startswith("__")
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _facts(value: Any, met: set[int]) -> Iterator[Any]:
    value = getattr(value, "__func__", value)
    if isinstance(value, int | float | str | bytes | None):
        yield value
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, tuple):
        yield [list(_facts(item, met)) for item in value]
    elif isinstance(value, types.CodeType):
        yield value.co_code, value.co_names, list(_facts(value.co_consts, met))
    elif isinstance(value, types.FunctionType) and id(value) not in met:
        met.add(id(value))
        used = [value.__globals__.get(name) for name in value.__code__.co_names]
        local = [one for one in used if getattr(one, "__module__", value.__module__) == value.__module__]
        yield from _facts(
            (value.__code__, value.__defaults__, *local, *inspect.getclosurevars(value).nonlocals.values()),
            met,
        )
