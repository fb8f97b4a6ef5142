"""From a front's options to a sitting: the mode, who sits where, the secrets and the folder."""

import os
import random
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, cycle
from numbers import Integral
from pathlib import Path
from typing import Any

from ..masters.rule_files import load_rules
from ..runs.experiment import load_experiment
from ..runs.manifest import read_manifest
from ..runs.plan import Plan, make_plan
from ..runs.plugins import Plugin, Spec
from ..runs.shards import Cell
from ..runs.store import FolderStore
from ..support.errors import InputError
from ..support.text import plain_line
from .session import Sitting

NEW_FOLDER = Path("results", "runs", "play")  # as `out`, this very object asks for a folder beside it
People = Mapping[int, str | None]  # by seat, a nickname or None


def plan_sitting(
    people: People,
    *,
    as_master: bool = False,
    shuffle: bool = False,
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Sitting:
    """A sitting with `people` in their seats and agents in the others. `options` are those of a run.

    With `as_master` and no rules among them, a person gives each secret. Nothing is written yet.
    """
    options = {name: value for name, value in options.items() if value is not None}
    stored = None if out is None or out is NEW_FOLDER else read_manifest(FolderStore(Path(out)))
    seed = options.setdefault("seed", stored["seed"] if stored else random.SystemRandom().randrange(10**9))
    alone = len(people) == 1 and not options.keys() & {"agents", "players"}
    if not options.get("mode"):
        options["mode"] = "cooperative" if alone or options.get("players") == 2 else "competitive"
    asks_secret = as_master and not options.keys() & {"rule", "rules", "rule_count"}
    if asks_secret:
        options["rule"] = "true"  # so that the plan generates none

    experiment, _ = load_experiment(None, options)
    plan = make_plan(experiment)
    cell = replace(plan.cells[0], rules=list(plan.cells[0].rules))  # people may play any number of rounds
    if people:
        cell = _with_people(cell, people, len(experiment.agents) if "agents" in options else 0)
    if asks_secret:
        listed = stored["configuration"]["rule_lists"][0] if stored else []
        earlier = [(one["name"], one["rule"]) for one in listed]
        cell = replace(cell, rules=load_rules(earlier, cell.setup.deck) if earlier else [])
    elif shuffle:
        cell = replace(cell, rules=random.Random(seed).sample(list(cell.rules), len(cell.rules)))
    plan = replace(plan, cells=(cell,))
    if out is NEW_FOLDER:
        out = _new_folder(plan, asks_secret)
    return Sitting(plan, None if out is None else Path(out), people, asks_secret)


def _with_people(cell: Cell, people: People, agents: int) -> Cell:
    """The cell with people in their seats, and the agents going round the others."""
    seats = cell.setup.seats
    for seat in people:
        if not isinstance(seat, Integral) or not 0 <= seat < seats:
            raise InputError.of("game.no_such_seat", seat=seat, seats=seats)
    if agents > seats - len(people):
        raise InputError.of("hosting.too_many_agents", agents=agents, seats=seats - len(people))
    others = cycle(cell.seats[: agents or 1])
    seated = (_person(people[seat]) if seat in people else next(others) for seat in range(seats))
    return replace(cell, seats=tuple(seated))


def _person(name: str | None) -> Spec:
    return Spec(f"person:{plain_line(name)}" if name else "person", Plugin("person", ""))


def _new_folder(plan: Plan, asks_secret: bool) -> Path:
    folder = NEW_FOLDER.with_name(f"play-{plan.default_folder.name}")
    if not asks_secret:
        return folder
    # The rules to come are part of what the run is, so it can't share a folder.
    return next(free for n in count(1) if not (free := Path(f"{folder}-{n}")).exists())
