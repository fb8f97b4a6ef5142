"""A sitting at the terminal: show the host's events, and bring it the person's moves."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from itertools import count
from typing import Any

from ...cards.deck_files import DeckLike
from ...hosting.events import MASTER, Ended
from ...hosting.host import Host
from ...hosting.planning import plan_sitting
from ...hosting.sitting import Sitting
from ...masters.rule_files import RulesLike
from ...rules.rule import Rule
from ...runs.plugins import AgentLike
from ...runs.results import Results
from ...studies.checking import check
from ...support.messages import Lang, Message, saying_back
from ...support.text import check_language
from ...words.describe.explanations import explain_warning
from .person import Person, Quit
from .screen import Screen
from .telling import Teller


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
    # A file's rules are secret from an investigator until each round ends.
    with saying_back(None) if rules is not None and not as_master else nullcontext():
        sitting = plan_sitting(
            {} if as_master else {seat: name}, as_master=as_master, shuffle=shuffle, out=out,
            mode=mode, players=players, agents=agents, rule=rule, rules=rules, rule_count=rule_count,
            rounds=rounds, deck=deck, house_rules=house_rules, seed=seed,
        )  # fmt: skip
    screen = Screen(sitting.setup.deck, lang)
    try:
        with sitting.opened(), suppress(Quit):
            _sit(sitting, Person(screen), MASTER if as_master else seat, rounds)
    except KeyboardInterrupt:
        screen.show()
    if sitting.out and sitting.stored:
        screen.say("terminal.stored", rounds=sitting.stored, folder=sitting.out)
    screen.say("terminal.bye")
    return sitting.results()


def _sit(sitting: Sitting, person: Person, seat: int, rounds: int | None) -> None:
    screen, mode = person.screen, Message(f"terms.mode_{sitting.setup.mode}")
    teller = Teller(screen, [player.name for player in sitting.seats], seat)
    screen.say("terminal.welcome_master" if seat == MASTER else "terminal.welcome")
    for played in count(1):
        screen.show()
        screen.say("terminal.round", number=sitting.next_round(), mode=mode, style="bold reverse")
        host = sitting.deal(_masters_rule(person) if sitting.asks_secret else None)
        _follow(host, person, teller)
        with screen.thinking():
            found = host.hindsight(seat)
        teller.look_back(found)
        screen.show()
        if played == rounds or (rounds is None and not person.goes_on()):
            return


def _follow(host: Host, person: Person, teller: Teller) -> None:
    """Tell a round as it happens, and ask the person whenever the host waits."""
    game, screen, seat = host.game, person.screen, teller.seat
    teller.tell(*host.seen_by(seat))
    while not host.ended:
        told, mover = len(host.events), game.seat
        if host.waits_for == seat:
            host.move(seat, person.move(game.view(seat), game.phase))
        else:
            with screen.thinking():
                host.step()
        for event in host.seen_by(seat, told):
            if isinstance(event, Ended):
                screen.trails(game.layout)
            teller.tell(event)
        lap_ended = game.phase == "play" and game.seat <= mover
        if seat == MASTER and lap_ended and game.setup.seats > 1:
            screen.trails(game.layout)


def _masters_rule(person: Person) -> Rule:
    screen, secret = person.screen, person.secret()
    screen.show(secret.describe(screen.lang))
    with screen.thinking():
        warnings = check(secret).warnings
    for code in warnings:
        screen.say("terminal.warning", warning=explain_warning(code, screen.lang), style="yellow")
    return secret
