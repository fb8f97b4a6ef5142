"""The plan: an experiment with every cell's deck, rules and plug-ins resolved and checked before play."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from numbers import Number
from pathlib import Path
from typing import Any

from .. import __version__
from ..cards.deck import Deck
from ..game.master import NamedRule
from ..masters.generator import GeneratedList
from ..masters.rule_files import LongList, rules_for_rounds, texts_of
from ..prior.grammar import prior_version
from ..rules.rule import Rule
from ..support.errors import InputError
from ..words.parse_input import take_rule
from .experiment import Experiment
from .judges import judge_plugin
from .plugin_digests import digest_of
from .plugins import Roster, Spec, agent_spec, master_spec, option_text
from .shards import Cell, with_master


@dataclass(frozen=True)
class Plan:
    """All that decides a run's tables."""

    cells: tuple[Cell, ...]
    rounds: int
    seed: int
    log: str

    @cached_property
    def configuration(self) -> dict[str, Any]:
        """The plan as the manifest stores it: all but the number of rounds, and the generated rules reached.

        Two runs are the same run when this is equal, as far as both have generated rules.
        """
        lists = {id(cell.rules): cell.rules for cell in self.cells}
        reached = [one[: self.rounds] if isinstance(one, GeneratedList) else one for one in lists.values()]
        decks = list(dict.fromkeys(cell.setup.deck for cell in self.cells))
        places = {key: place for place, key in enumerate(lists)}
        cells = [
            {
                "swept": cell.swept,
                "mode": cell.setup.mode,
                "players": cell.setup.players,
                "seed": cell.seed,
                "agents": [_recorded(seat) for seat in cell.seats],
                "master": _recorded(cell.master) | {"stage": cell.stage},
                "house_rules": cell.setup.house_rules.model_dump(),
                "judge_source": cell.judge and cell.judge.digest,
                "deck": decks.index(cell.setup.deck),
                "rules": places[id(cell.rules)],
                "rules_as_written": isinstance(cell.rules, LongList),
                "rule_count": len(cell.rules) if isinstance(cell.rules, GeneratedList) else None,
            }
            for cell in self.cells
        ]
        whole = {
            "log": self.log,
            "cells": cells,
            "decks": [deck.definition for deck in decks],
            "rule_lists": [[{"name": name, "rule": text} for name, text in texts_of(one)] for one in reached],
            "solver_ai": __version__,
            "prior": prior_version(),
        }
        return json.loads(json.dumps(whole))

    @property
    def identity(self) -> str:
        """A text that identifies the run, whatever its number of rounds."""
        return json.dumps(with_rules_reached(self.configuration, 1))

    @property
    def default_folder(self) -> Path:
        """Where the run is stored without `--out`: a folder named after its configuration."""
        kind = "sweep" if len(self.cells) > 1 else self.cells[0].setup.mode
        return Path("results", "runs", f"{kind}-{digest_of(self.identity)[:8]}")


def with_rules_reached(configuration: dict[str, Any], rounds: int) -> dict[str, Any]:
    """A configuration with only the generated rules that so many rounds reach."""
    generated = {cell["rules"] for cell in configuration["cells"] if cell.get("rule_count")}
    lists = [one[:rounds] if i in generated else one for i, one in enumerate(configuration["rule_lists"])]
    return configuration | {"rule_lists": lists}


def make_plan(experiment: Experiment, folder: Path = Path()) -> Plan:
    """Resolve an experiment. Whatever is wrong with it is raised here, before anything is written."""
    variants = list(experiment.cells())
    # Cheap checks for every cell come before the slower work of any.
    setups = [one.setup() for _, one in variants]
    lists, cells, judges = dict[Any, Sequence[NamedRule]](), [], cache(judge_plugin)
    agent_of, master_of = _resolver(agent_spec, folder), _resolver(master_spec, folder)
    for number, ((swept, one), setup) in enumerate(zip(variants, setups, strict=True)):
        if len(one.agents) > setup.seats:
            raise InputError.of("runs.too_many_agents", agents=len(one.agents), seats=setup.seats)
        agents, master = list(map(agent_of, one.agents)), master_of(one.master)
        seats = tuple(agents[seat % len(agents)] for seat in range(setup.seats))
        key = _key(one.rule), _key(one.rules), one.rule_count, one.seed, setup.deck
        if key not in lists:
            lists[key] = _rules(one, setup.deck)
        names = {"agents": " + ".join(agent.name for agent in agents), "master": master.name}
        labels = {name: names.get(name) or _label(value) for name, value in swept.items()}
        judge = judges(setup.house_rules.judge, _folder_of(setup.house_rules.judge, folder))
        cells.append(with_master(Cell(number, labels, setup, one.seed, lists[key], seats, judge), master))
    played = [
        vars(one) | {"swept": cell.swept, "house_rules": vars(cell.setup.house_rules)}
        for (_, one), cell in zip(variants, cells, strict=True)
    ]
    cells = [replace(cell, swept=swept) for cell, swept in zip(cells, swept_values(played), strict=True)]
    return Plan(tuple(cells), experiment.rounds, experiment.seed, experiment.log)


def swept_values(cells: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each cell's swept values: the numbers or booleans that were played, if a key has only those.

    So it makes no difference how a number was typed, or that format 2 stored decimals as text.
    """
    played = [
        cell["house_rules"] | {key: cell.get(key) for key in ("players", "seed", "rule_count")}
        for cell in cells
    ]
    keys = {key for cell in cells for key in cell["swept"]}
    numeric = {key for key in keys if all(isinstance(one.get(key), Number) for one in played)}
    return [
        {key: one[key] if key in numeric else label for key, label in cell["swept"].items()}
        for cell, one in zip(cells, played, strict=True)
    ]


def _resolver(make_spec: Callable[[Any, Path], Spec], folder: Path) -> Callable[[Any], Spec]:
    """A function that resolves each distinct plug-in once, and gives it a name of its own."""
    specs, roster = dict[str, Spec](), Roster()

    def resolve(given: Any) -> Spec:
        if (key := _key(given)) not in specs:
            specs[key] = make_spec(given, _folder_of(given, folder)).among(roster)
        return specs[key]

    return resolve


def _recorded(spec: Spec) -> dict[str, Any]:
    return {"name": spec.name, "source": spec.plugin.digest, "options": spec.options_digest}


def _rules(experiment: Experiment, deck: Deck) -> Sequence[NamedRule]:
    if experiment.rule is not None:
        rule = take_rule(experiment.rule, deck)
        return [NamedRule(rule.text, rule)]
    if experiment.rules is not None:
        return rules_for_rounds(experiment.rules, deck, experiment.rounds)
    return GeneratedList(experiment.rule_count, experiment.seed, deck, first=experiment.rounds)


def _folder_of(spec: Any, folder: Path) -> Path:
    file = spec.split(",")[0].rpartition(":")[0] if isinstance(spec, str) else ""
    return folder if os.path.isfile(folder / file) else Path()


def _key(value: Any) -> str:
    return repr(value) if isinstance(value, str | int | float | None) else f"object {id(value)}"


def _label(value: Any) -> str:
    if isinstance(value, list | tuple):
        numbers = all(isinstance(item, int) for item in value)
        return str(list(value)) if numbers else " + ".join(map(_label, value))
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):
        return Path(value).name
    if isinstance(value, Rule):
        return value.text
    return getattr(value, "__name__", getattr(value, "name", option_text(value)))
