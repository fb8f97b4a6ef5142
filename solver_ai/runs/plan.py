"""An experiment made definite: every cell's deck, rules and agents resolved and checked before any play."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from numbers import Number
from pathlib import Path
from typing import Any

from .. import __version__
from ..cards.deck import Deck
from ..game.master import NamedRule
from ..game.setup import make_setup
from ..masters.generator import GeneratedList
from ..masters.rule_files import LongList, rules_for_rounds, texts_of
from ..prior.grammar import prior_version
from ..rules.rule import Rule
from ..support.errors import InputError
from ..words.parse_input import take_rule
from .experiment import Experiment
from .judges import judge_plugin
from .plugins import Roster, Spec, agent_spec, master_spec, option_text
from .shards import Cell, with_master

MAX_BATCH = 20_000


@dataclass(frozen=True)
class Plan:
    """All that decides a run's tables."""

    cells: tuple[Cell, ...]
    rounds: int
    seed: int
    log: str

    @cached_property
    def configuration(self) -> dict[str, Any]:
        """The plan as JSON, but for its number of rounds. Of generated rules it has those that they reach.

        Two runs are the same run when this is equal, as far as both have generated.
        """
        lists = {id(cell.rules): self._reached(cell.rules) for cell in self.cells}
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
            "rule_lists": [
                [{"name": name, "rule": text} for name, text in texts_of(rules)] for rules in lists.values()
            ],
            "solver_ai": __version__,
            "prior": prior_version(),
        }
        return json.loads(json.dumps(whole))

    def _reached(self, rules: Sequence[NamedRule]) -> Sequence[NamedRule]:
        return rules[: self.rounds] if isinstance(rules, GeneratedList) else rules

    @property
    def identity(self) -> str:
        """A text that only this run has, whatever its number of rounds."""
        return json.dumps(abridged(self.configuration, 1))

    @property
    def costly(self) -> bool:
        """Whether an agent spends money or a person's time."""
        return any(seat.plugin.load().costly for cell in self.cells for seat in cell.seats)

    @property
    def default_folder(self) -> Path:
        """A folder that only this run would choose."""
        digest = hashlib.sha256(self.identity.encode()).hexdigest()[:8]
        return Path(
            "results", "runs", f"{'sweep' if len(self.cells) > 1 else self.cells[0].setup.mode}-{digest}"
        )


def abridged(configuration: dict[str, Any], rounds: int) -> dict[str, Any]:
    """A configuration with only the generated rules that so many rounds reach."""
    generated = {cell["rules"] for cell in configuration["cells"] if cell.get("rule_count")}
    lists = enumerate(configuration["rule_lists"])
    return configuration | {
        "rule_lists": [one[:rounds] if place in generated else one for place, one in lists]
    }


def make_plan(experiment: Experiment, folder: Path = Path()) -> Plan:
    """Resolve an experiment. Whatever is wrong with it is raised here, before anything is written."""
    variants = list(experiment.cells())
    # Cheap checks for every cell come before the slower work of any.
    setups = [make_setup(one.mode, one.players, one.deck, one.house_rules) for _, one in variants]
    specs, lists, cells = dict[str, Spec](), dict[Any, Sequence[NamedRule]](), []
    agents, masters, chosen_by, judges = Roster(), Roster(), dict[str, Spec](), cache(judge_plugin)
    for number, ((swept, one), setup) in enumerate(zip(variants, setups, strict=True)):
        if len(one.agents) > setup.seats:
            raise InputError.of("runs.too_many_agents", agents=len(one.agents), seats=setup.seats)
        for agent in one.agents:
            if _key(agent) not in specs:
                specs[_key(agent)] = agent_spec(agent, _folder_of(agent, folder)).among(agents)
        seats = tuple(specs[_key(one.agents[seat % len(one.agents)])] for seat in range(setup.seats))
        key = _key(one.rule), _key(one.rules), one.rule_count, one.seed, setup.deck
        if key not in lists:
            lists[key] = _rules(one, setup.deck)
        shown = {name: _label(value) for name, value in swept.items()}
        if "agents" in shown:
            shown["agents"] = " + ".join(specs[_key(agent)].name for agent in one.agents)  # as recorded
        judge = judges(setup.house_rules.judge, _folder_of(setup.house_rules.judge, folder))
        if _key(one.master) not in chosen_by:
            chosen_by[_key(one.master)] = master_spec(one.master, _folder_of(one.master, folder)).among(
                masters
            )
        master = chosen_by[_key(one.master)]
        if "master" in shown:
            shown["master"] = master.name
        cells.append(with_master(Cell(number, shown, setup, one.seed, lists[key], seats, judge), master))
    played = [
        vars(one) | {"swept": cell.swept, "house_rules": vars(cell.setup.house_rules)}
        for (_, one), cell in zip(variants, cells, strict=True)
    ]
    cells = [replace(cell, swept=swept) for cell, swept in zip(cells, swept_values(played), strict=True)]
    return Plan(tuple(cells), experiment.rounds, experiment.seed, experiment.log)


def swept_values(cells: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """[cell of a configuration] its swept values: the numbers or truths that were played, if all are.

    So it makes no difference how they were typed, or that earlier releases stored decimals as text.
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
    return (
        value.text
        if isinstance(value, Rule)
        else getattr(value, "__name__", getattr(value, "name", option_text(value)))
    )
