"""From `solver serve`'s options to a running site. Only this file is imported without the `web` extra."""

import ipaddress
import os
import socket
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import psutil

from ..cards.deck_files import DeckLike
from ..game.game import Game
from ..game.investigator import Guess
from ..game.setup import Setup, make_setup
from ..hosting.commands import Command
from ..hosting.members import Charter, Supplies
from ..hosting.room import LAST_RESORT, Room
from ..masters.generator import generate_rules
from ..masters.rule_files import RulesLike, deck_of, load_rules
from ..runs.judges import judge_plugin
from ..runs.playtests import Logbook
from ..runs.plugins import AgentLike, Roster, agent_spec
from ..support.errors import InputError, require
from ..support.messages import Lang, say, saying_back
from ..support.text import check_language, system_reason
from ..words.read.reader import read_rule

OUT = Path("results", "runs", "serve")
AGENTS = ("human", "bayes", "confirmer", "random")  # the first stands in for absent people, unless they pick
LONGEST_PAUSE = 60
LONGEST_WARM_UP = 200  # turns


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    out: str | os.PathLike[str] = OUT,
    agents: Sequence[AgentLike] | None = None,
    rules: RulesLike | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    pause: float = 1.0,
    lang: Lang | None = None,
) -> None:
    """Serve the table and the workbench, as `solver serve` does, until interrupted.

    `port=0` takes any free one. With no `lang`, each browser gets its own language.
    """
    for module in ("starlette", "uvicorn", "segno", "platformdirs"):
        require(module, "web")
    from .app import Server
    from .guard import ServerLimits, is_loopback
    from .journal import kept_token, private_folder
    from .site import Site
    from .tables import OpenTables, Services

    check_language(told := lang or "en")
    if not 0 <= pause <= LONGEST_PAUSE:
        raise InputError.of("web.bad_pause", most=LONGEST_PAUSE)
    usual = make_setup("competitive", 3, deck or deck_of(rules), house_rules)
    judge_plugin(usual.house_rules.judge)
    roster = Roster()
    specs = [
        agent_spec(agent).among(roster)
        for agent in ([agents] if isinstance(agents, str) else agents or AGENTS)
    ]
    with saying_back(None):  # the host may be playing too
        secrets = load_rules(rules, usual.deck) if rules else ()
    supplies, logbook = Supplies({spec.name: spec for spec in specs}, secrets), Logbook(out)
    with _listening(host, port) as listener, private_folder(Path(out)) as live, saying_back(None):
        hall, port = (
            OpenTables(Services(logbook, supplies, ServerLimits(), pause), live),
            listener.getsockname()[1],
        )
        address = _outward(host)
        link = f"http://{address}:{port}/"
        if is_loopback(host):
            site, code = Site(hall, usual, lang), "web.serving"
        else:
            machine, key = socket.gethostname().lower(), kept_token(live / "host-key")
            site = Site(hall, usual, lang, key, {host.lower(), machine, f"{machine}.local"}, address)
            link, code = f"{link}host/{site.host_key}", "web.serving_a_network"
        print(say("web.warming_up", told), flush=True)
        _warm_up(usual, supplies)
        print(say(code, told, link=link, folder=out), flush=True)
        Server(site).run_on(listener)


def _listening(host: str, port: int) -> socket.socket:
    if not isinstance(port, Integral) or not 0 <= port < 2**16:
        raise InputError.of("web.bad_port", port=port)
    if not host.strip():
        raise InputError.of("web.no_host")
    try:
        made = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        reason = system_reason(error) if isinstance(error, OSError) else str(error)
        raise InputError.of("web.cannot_listen", host=host, port=port, reason=reason) from None
    # Connections inherit this. Without it an answer's body waits some 40 ms behind its headers.
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


def _outward(host: str) -> str:
    """The host as a link names it. For every interface, that is this machine's first address on a network."""
    if host in ("0.0.0.0", "::"):
        up = (name for name, state in psutil.net_if_stats().items() if state.isup)
        found = (one for name in up for one in psutil.net_if_addrs().get(name, ()))
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        addresses = (ipaddress.ip_address(one.address) for one in found if one.family == family)
        host = next(
            (str(one) for one in addresses if not (one.is_loopback or one.is_link_local)), "localhost"
        )
    return f"[{host}]" if ":" in host else host


def _warm_up(usual: Setup, supplies: Supplies) -> None:
    """Compile and load before anyone waits: a few turns of the shipped agents, a stored round, a sentence."""
    for name, spec in supplies.agents.items():
        if spec.plugin.is_shipped and not spec.plugin.load().costly:
            room = Room(Charter(usual, "program", 0, (name, name), 0), supplies)
            room.do(Command("begin"))
            while room.can_step and (not room.rounds or room.round.turn < 4):
                room.step()
    game = Game.dealt(usual, generate_rules(1, 0, usual.deck)[0].rule)
    game.play(game.view().hand[0])
    if game.can_guess:
        for guess in ("true", game.rule):
            game.clone().act(Guess(guess))
    room = Room(Charter(usual, "program", 0, (LAST_RESORT,) * 2, 0), supplies)
    room.do(Command("begin"))
    while room.can_step and (not room.rounds or room.round.turn < LONGEST_WARM_UP):
        room.step()
    if room.round.host.ended:
        Logbook().add("", room.round.recorded(""))
    read_rule("?", deck=usual.deck)
