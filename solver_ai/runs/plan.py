"""An experiment made definite: every cell's deck, rules and agents resolved and checked before any play."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import __version__
from ..cards.deck import Deck
from ..cards.deck_file import load_deck
from ..game.house_rules import HouseRules, Setup
from ..game.modes import mode_named
from ..hypotheses.families import PRIOR_VERSION
from ..masters.generator import generate_rules
from ..masters.rule_lists import NamedRule, load_rules
from ..masters.strategic import best_paying
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.messages import quoted
from ..support.toml_files import validated
from .experiment import Experiment
from .plugins import AgentSpec, Plugin, agent_spec, judge_plugin, load_judge

MAX_BATCH = 20_000
TURNS_PER_BATCH = 150_000  # keeps a batch's memory level when rounds can be very long


@dataclass(frozen=True)
class Cell:
    """One combination of a sweep's values; a run without a sweep has one."""

    number: int
    swept: dict[str, Any]  # as they appear in the results' columns
    setup: Setup
    seed: int
    rules: Sequence[NamedRule]  # round i plays rule i mod n
    seats: tuple[AgentSpec, ...]
    judge: Plugin | None

    @property
    def batch_size(self) -> int:
        """How many rounds it is best to play at once."""
        wanted = min(seat.plugin.load().batch_size for seat in self.seats)
        return max(1, min(wanted, TURNS_PER_BATCH // self.setup.most_turns))


@dataclass(frozen=True)
class Plan:
    """All that decides a run's tables."""

    cells: tuple[Cell, ...]
    rounds: int
    seed: int
    log: str

    @cached_property
    def configuration(self) -> dict[str, Any]:
        """The plan as JSON, but for its number of rounds. Two runs are the same run when this is equal."""
        lists = {id(cell.rules): cell.rules for cell in self.cells}
        decks = list(dict.fromkeys(cell.setup.deck for cell in self.cells))
        places = {key: place for place, key in enumerate(lists)}
        cells = [
            {
                "swept": cell.swept,
                "mode": cell.setup.mode,
                "players": cell.setup.players,
                "seed": cell.seed,
                "agents": [{"name": seat.name, "source": seat.plugin.digest} for seat in cell.seats],
                "house_rules": cell.setup.house_rules.model_dump(),
                "judge_source": cell.judge and cell.judge.digest,
                "deck": decks.index(cell.setup.deck),
                "rules": places[id(cell.rules)],
            }
            for cell in self.cells
        ]
        whole = {
            "log": self.log,
            "cells": cells,
            "decks": [deck.definition for deck in decks],
            "rule_lists": [
                [{"name": name, "rule": rule.text} for name, rule in rules] for rules in lists.values()
            ],
            "solver_ai": __version__,
            "prior": PRIOR_VERSION,
        }
        return json.loads(json.dumps(whole))

    @property
    def default_folder(self) -> Path:
        """A folder that only this run would choose."""
        digest = hashlib.sha256(json.dumps(self.configuration).encode()).hexdigest()[:8]
        return Path(
            "results", "runs", f"{'sweep' if len(self.cells) > 1 else self.cells[0].setup.mode}-{digest}"
        )


def make_plan(experiment: Experiment, folder: Path = Path()) -> Plan:
    """Resolve an experiment. Whatever is wrong with it is raised here, before anything is written."""
    variants = list(experiment.cells())
    columns = {key: _column(values) for key, values in experiment.sweep.items()}
    # Cheap checks for every cell come before the slower work of any.
    setups = [make_setup(one.mode, one.players, one.deck, one.house_rules) for _, one in variants]
    specs, lists, cells = dict[str, AgentSpec](), dict[Any, Sequence[NamedRule]](), []
    for number, ((swept, one), setup) in enumerate(zip(variants, setups, strict=True)):
        if len(one.agents) > setup.seats:
            raise InputError(f"there are {len(one.agents)} agents for {setup.seats} seats; raise the players")
        for agent in one.agents:
            if _key(agent) not in specs:
                specs[_key(agent)] = agent_spec(agent, _folder_of(agent, folder))
        seats = tuple(specs[_key(one.agents[seat % len(one.agents)])] for seat in range(setup.seats))
        key = _key(one.rule), _key(one.rules), one.rule_count, one.seed, setup.deck
        if key not in lists:
            lists[key] = _rules(one, setup.deck)
        shown = {name: columns[name][_key(value)] for name, value in swept.items()}
        if "agents" in shown:
            shown["agents"] = " + ".join(specs[_key(agent)].name for agent in one.agents)  # as recorded
        judge = judge_plugin(setup.house_rules.judge, _folder_of(setup.house_rules.judge, folder))
        cell = Cell(number, shown, setup, one.seed, lists[key], seats, judge)
        cells.append(strategically(cell) if one.master == "strategic" else cell)
    return Plan(tuple(cells), experiment.rounds, experiment.seed, experiment.log)


def strategically(cell: Cell) -> Cell:
    """The cell with only the rules that pay its Master best against its table."""
    table, judge = [seat.load() for seat in cell.seats], load_judge(cell.setup.house_rules.judge, cell.judge)
    return replace(cell, rules=best_paying(cell.rules, cell.setup, table, judge, cell.seed))


def make_setup(mode: Any, players: int | None, deck: Any, house_rules: Any) -> Setup:
    """A setup from options as users give them."""
    if not isinstance(deck, Deck | str | os.PathLike | dict | None):
        raise InputError(f"deck must be a file or a built-in name, not {quoted(deck)}")
    if isinstance(house_rules, dict) and "deck" in house_rules:
        deck, house_rules = (
            house_rules["deck"],
            {key: value for key, value in house_rules.items() if key != "deck"},
        )
    house = validated(HouseRules, house_rules or {}, "house rules")
    return Setup(mode, mode_named(mode).usual_players if players is None else players, load_deck(deck), house)


def _rules(experiment: Experiment, deck: Deck) -> Sequence[NamedRule]:
    if experiment.rule is not None:
        rule = parse_rule(experiment.rule, deck)
        return [NamedRule(rule.text, rule)]
    if experiment.rules is not None:
        return load_rules(experiment.rules, deck)
    return generate_rules(experiment.rule_count, experiment.seed, deck)


def _folder_of(spec: Any, folder: Path) -> Path:
    file = spec.split(",")[0].rpartition(":")[0] if isinstance(spec, str) else ""
    return folder if os.path.isfile(folder / file) else Path()


def _key(value: Any) -> str:
    return repr(value) if isinstance(value, str | int | float | None) else f"object {id(value)}"


def _column(values: list[Any]) -> dict[str, Any]:
    """Swept values as one column holds them: numbers or truths if all are, else text."""
    plain = len({type(value) for value in values}) == 1 and isinstance(values[0], int)
    return {_key(value): value if plain else _label(value) for value in values}


def _label(value: Any) -> str:
    if isinstance(value, list | tuple):
        numbers = all(isinstance(item, int) for item in value)
        return str(list(value)) if numbers else " + ".join(map(_label, value))
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):
        return Path(value).name
    return (
        value.text
        if isinstance(value, Rule)
        else getattr(value, "__name__", getattr(value, "name", str(value)))
    )
