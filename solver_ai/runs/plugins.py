"""Finding users' agents and judges by name, file, module or object, in a form that travels to workers."""

import atexit
import gc
import inspect
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import numpy as np

from ..game.investigator import BatchInvestigator, Investigator
from ..game.scoring import Judge, deducible_if_solved
from ..game.seats import Agent, raised
from ..game.table import Table
from ..rules.rule import Rule
from ..support.errors import AgentError, InputError, RunError, SolverError
from ..support.kernels import Array
from ..support.messages import quoted
from ..support.text import suggestion
from .sources import Source, code_digest, digest_of, imported, module_like, source_of

AgentLike = str | type[Investigator] | type[BatchInvestigator] | tuple[Any, dict[str, Any]]
JUDGES = ("plausible", "solved")
_OPTION_START = re.compile(r",(?=\s*\w+\s*=)")


@dataclass(frozen=True)
class Plugin:
    """A class or function, with what a worker on another machine needs in order to load it."""

    member: str
    digest: str  # of its source, so that a stored run can refuse a changed one
    module: str = ""
    source: Source | None = None
    given: Any = None  # the object itself; one defined in a notebook or script travels by value

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"given": None} if self.module or self.source else {})

    def load(self) -> Any:
        """The class or function itself."""
        if not self.module.startswith("solver_agents."):
            atexit.unregister(gc.freeze)  # a hurried exit would leave the user's open files unflushed
        if self.given is not None:
            return self.given
        if self.source is None:
            return getattr(imported(self.module), self.member)
        return getattr(
            module_like(self.module, self.source) if self.module else self.source.module(), self.member
        )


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
    kind, options = _split(agent)
    if not isinstance(kind, str | type):
        raise InputError(
            f"an agent is a name or a class, not {quoted(kind)}; each seat needs its own instance"
        )
    if isinstance(kind, str):
        target, *settings = (part.strip() for part in _OPTION_START.split(kind))
        plugin, options = _agent_plugin(target, folder), dict(map(parse_setting, settings)) | options
    else:
        plugin = _class_plugin(kind)
    spec = AgentSpec(_agent_name(agent), plugin, options)
    target, *settings = _OPTION_START.split(spec.name)
    _check_agent(replace(spec, name=target))  # a refused option may hold a secret, so none is repeated
    kind = plugin.load()
    recorded = (setting for setting in settings if parse_setting(setting)[0] not in kind.unrecorded)
    return AgentSpec(",".join([target, *recorded]), plugin, _prepared(target, kind, options))


def _prepared(name: str, kind: type[Investigator], options: dict[str, Any]) -> dict[str, Any]:
    try:
        prepared = kind.prepare(dict(options))
    except SolverError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"agent {name}: prepare {raised(error)}") from error
    if not isinstance(prepared, dict):
        raise AgentError(f"agent {name}: prepare returned {quoted(prepared)}, not a dict of options")
    return prepared


def is_with_options(agent: Any) -> bool:
    """Whether this is one agent given as `(agent, options)`."""
    return isinstance(agent, tuple) and len(agent) == 2 and isinstance(agent[1], dict)


def _agent_name(agent: Any) -> str:
    kind, options = _split(agent)
    name = kind.strip() if isinstance(kind, str) else kind.__name__
    return ",".join([name, *(f"{key}={value}" for key, value in options.items())])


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


def _split(agent: Any) -> tuple[Any, dict[str, Any]]:
    return agent if is_with_options(agent) else (agent, {})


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
    source: Source | None
    try:
        if place.endswith(".py"):
            name, source = "", Source.read((folder / Path(place).expanduser()).absolute(), f"{what} file")
            module = source.module()
        else:
            name, source = place, source_of(module := imported(place))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"can't load the {what} {target}: {type(error).__name__}: {error}") from error
    if not hasattr(module, member):
        raise InputError(f"{place} has no {quoted(member)}{suggestion(member, vars(module))}")
    return Plugin(member, source.digest if source else "", name, source, getattr(module, member))


def _class_plugin(kind: type) -> Plugin:
    digest = code_digest(
        [base for base in kind.__mro__ if base not in (*Investigator.__mro__, BatchInvestigator)]
    )
    module = sys.modules.get(kind.__module__)
    importable = kind.__module__ != "__main__" and getattr(module, kind.__name__, None) is kind
    if importable and (source := source_of(module)):
        return Plugin(kind.__name__, digest_of(digest + source.digest), kind.__module__, source, kind)
    return Plugin(kind.__name__, digest, given=kind)


def _check_agent(spec: AgentSpec) -> None:
    kind = spec.plugin.load()
    if not isinstance(kind, type) or not issubclass(kind, Investigator | BatchInvestigator):
        raise InputError(f"the agent {spec.name} is not a subclass of Investigator or BatchInvestigator")
    if not isinstance(kind.batch_size, int) or kind.batch_size < 1:
        raise InputError(f"the agent {spec.name}: batch_size must be a whole number above 0")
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
