"""The room for `solver play`, from a run's options: the mode, who sits where, the secrets and the folder."""

import os
import random
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, cycle
from numbers import Integral
from pathlib import Path
from typing import Any

from ..runs.experiment import load_experiment
from ..runs.manifest import read_manifest
from ..runs.plan import Plan, make_plan
from ..runs.playtests import Logbook
from ..runs.plugins import Plugin, Spec
from ..runs.recorded_rounds import PERSON, Player
from ..runs.shards import Cell
from ..runs.store import FolderStore
from ..support.errors import InputError
from ..support.text import plain_line
from .room import MasterKind, Resources, Room, RoomSettings, shuffled

NEW_FOLDER = Path("results", "runs", "play")  # given as `out`, it asks for a folder named after the game
People = Mapping[int, str | None]  # by seat, a nickname if there is one


def plan_sitting(
    people: People,
    *,
    as_master: bool = False,
    shuffle: bool = False,
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Room:
    """A room that deals as a run with these `options` would, to `people` and to agents in the other seats.

    With `as_master` and no rules among the options, a person gives each secret. Nothing is written yet.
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
    cell = _with_people(plan.cells[0], people, len(experiment.agents) if "agents" in options else 0)
    rules = [] if asks_secret else list(cell.rules)  # all of them: people may play any number of rounds
    cell = replace(cell, rules=shuffled(rules, seed) if shuffle else rules)
    plan = replace(plan, cells=(cell,))
    logbook = Logbook(_new_folder(plan, asks_secret) if out is NEW_FOLDER else out, plan)
    players = [Player()] * asks_secret + [Player.named(spec.name) for spec in cell.seats]  # [chair]
    master: MasterKind = "person" if asks_secret else "program"
    settings = RoomSettings(cell.setup, master, players, cell.seed, like_a_run=True)
    return Room(settings, Resources(logbook, {spec.name: spec for spec in cell.seats}, cell.rules))


def _with_people(cell: Cell, people: People, agents: int) -> Cell:
    """The cell with people in their seats, and its first `agents` agents repeated over the others."""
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
    return Spec(Player(PERSON, plain_line(name or "")).name, Plugin(PERSON, ""))


def _new_folder(plan: Plan, asks_secret: bool) -> Path:
    folder = NEW_FOLDER.with_name(f"play-{plan.default_folder.name}")
    if not asks_secret:
        return folder
    # The folder's name can't depend on rules that aren't given yet, so each such session gets its own.
    return next(free for n in count(1) if not (free := Path(f"{folder}-{n}")).exists())
