"""A sitting at the terminal: rounds one after another, each stored as it ends."""

import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from typing import Any

from ...cards.deck_file import DeckLike
from ...game.master import NamedRule
from ...masters.rule_lists import RulesLike, load_rules
from ...rules.rule import Rule
from ...runs.cell import Cell
from ...runs.experiment import load_experiment
from ...runs.manifest import read_manifest
from ...runs.plan import make_plan
from ...runs.playtests import Playtest
from ...runs.plugins import AgentLike, Plugin, Spec
from ...runs.results import Results
from ...runs.store import FolderStore
from ...studies.checking import check
from ...support.errors import InputError
from ...support.messages import Lang
from ...support.text import check_language, plain_line
from ...words.explaining import explain_warning
from .person import Person, Quit
from .rounds import Round
from .screen import Screen

NEW_FOLDER = Path("results", "runs", "play")  # as `out`, this very object asks for a folder beside it


def play(
    *,
    mode: str | None = None,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] | None = None,
    as_master: bool = False,
    seat: int = 0,
    name: str | None = None,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    shuffle: bool = False,
    rounds: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    lang: Lang = "en",
) -> Results:
    """Play at the keyboard, as `solver play` does, and return the finished rounds, however the person left.

    They stay in memory unless `out` names a folder. `rounds=None` asks after each whether to go on.
    """
    check_language(lang)
    stored = None if out is None or out is NEW_FOLDER else read_manifest(FolderStore(Path(out)))
    if seed is None:
        seed = stored["seed"] if stored else random.SystemRandom().randrange(10**9)
    alone = not as_master and agents is None and players in (None, 2)
    typed = as_master and rule is None and rules is None and rule_count is None
    options = {
        **{"mode": mode or ("cooperative" if alone or players == 2 else "competitive"), "players": players},
        **{"agents": agents, "rule": "true" if typed else rule, "rules": rules, "rule_count": rule_count},
        **{"deck": deck, "house_rules": house_rules, "seed": seed, "rounds": rounds},
    }
    experiment, _ = load_experiment(None, options)
    plan = make_plan(experiment)
    cell = plan.cells[0]
    if not as_master:
        cell = _with_person(cell, seat, name, 0 if agents is None else len(experiment.agents))
    if typed:
        earlier = (
            [(one["name"], one["rule"]) for one in stored["configuration"]["rule_lists"][0]] if stored else []
        )
        cell = replace(cell, rules=load_rules(earlier, cell.setup.deck) if earlier else [])
    elif shuffle:
        cell = replace(cell, rules=random.Random(seed).sample(list(cell.rules), len(cell.rules)))
    plan = replace(plan, cells=(cell,))
    if out is NEW_FOLDER:
        out = NEW_FOLDER.with_name(f"play-{plan.default_folder.name}")
        if typed:  # the rules to come are part of what the run is, so it can't share a folder
            out = next(free for n in count(1) if not (free := Path(f"{out}-{n}")).exists())
    playtest, screen = Playtest(plan, None if out is None else Path(out)), Screen(cell.setup.deck, lang)
    with playtest.opened():
        try:
            _sit(playtest, Person(screen), None if as_master else seat, typed, rounds)
        except Quit:
            pass
        except KeyboardInterrupt:
            screen.say()
    if out is not None and playtest.manifest["rounds"]:
        screen.say(screen.phrase("stored", playtest.manifest["rounds"], out))
    screen.say(screen.phrase("bye"))
    return playtest.results()


def _with_person(cell: Cell, seat: int, name: str | None, agents: int) -> Cell:
    """The cell with a person in one seat, and the agents going round the others."""
    seats = cell.setup.seats
    if not isinstance(seat, int) or not 0 <= seat < seats:
        raise InputError(f"there is no seat {seat}; this table has {seats}, numbered from 0")
    if agents >= seats:
        raise InputError(f"there are {agents} agents for the {seats - 1} seats beside yours")
    person = Spec(f"person:{plain_line(name)}" if name else "person", Plugin("person", ""))
    others = cycle(cell.seats[: agents or 1])
    return replace(cell, seats=tuple(person if place == seat else next(others) for place in range(seats)))


def _sit(playtest: Playtest, person: Person, seat: int | None, typed: bool, rounds: int | None) -> None:
    screen, cell = person.screen, playtest.plan.cells[0]
    screen.say(screen.phrase("welcome_master" if seat is None else "welcome"))
    for played in count(1):
        number = playtest.next_round()
        screen.say()
        screen.say(screen.phrase("round", number, screen.phrase(cell.setup.mode)), style="bold reverse")
        if typed:
            known = playtest.rules
            earlier = [known[place % len(known)] for place in range(number)]
            playtest.use_rules([*earlier, _masters_rule(person), *known[number + 1 :]])
        round = Round(playtest.deal(number), cell.seats, seat, person)
        try:
            round.play()
            with screen.thinking():
                outcome = playtest.keep(round.game)
        except KeyboardInterrupt:
            if round.game.over:  # a person's round can't be played again
                playtest.keep(round.game)
            raise
        round.reveal(outcome)
        screen.say()
        if played == rounds or (rounds is None and not person.goes_on()):
            return


def _masters_rule(person: Person) -> NamedRule:
    screen, secret = person.screen, person.secret()
    screen.say(secret.describe(screen.lang))
    with screen.thinking():
        warnings = check(secret).warnings
    for code in warnings:
        screen.say(screen.phrase("warning", explain_warning(code, screen.lang)), style="yellow")
    return NamedRule(secret.text, secret)
