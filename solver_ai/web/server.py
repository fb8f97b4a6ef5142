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
from ..game.investigator import Guess
from ..game.setup import Setup, make_setup
from ..hosting.room import FALLBACK_AGENT, Resources, Room, RoomSettings
from ..masters.rule_files import RulesLike, deck_of, load_rules
from ..rules.warnings import warnings_of
from ..runs.judges import judge_plugin
from ..runs.playtests import Logbook
from ..runs.plugins import AgentLike, Roster, agent_spec
from ..runs.recorded_rounds import Player
from ..support.errors import InputError, require
from ..support.messages import Lang, say, saying_back
from ..support.text import check_language, system_reason
from ..words.read.reader import read_rule

OUT = Path("results", "runs", "serve")
AGENTS = ("human", "bayes", "confirmer", "random")  # the first stands in for absent people, unless they pick
LONGEST_PAUSE = 60
WARM_UP_TURNS, LONGEST_WARM_UP = 4, 200  # turns for each agent, and for one whole round


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    public_url: str | None = None,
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
    `public_url` is the address of a tunnel or proxy that leads here, such as `https://solver.example`.
    """
    for module in ("starlette", "uvicorn", "segno"):
        require(module, "web")
    from .app import Server
    from .guard import ServerLimits, is_loopback, origin_of
    from .journal import lasting_token, private_folder
    from .site import Site
    from .tables import Tables

    check_language(console_lang := lang or "en")
    origin = None if public_url is None else origin_of(public_url)
    if not 0 <= pause <= LONGEST_PAUSE:
        raise InputError.of("web.bad_pause", most=LONGEST_PAUSE)
    setup, roster = make_setup("competitive", 3, deck or deck_of(rules), house_rules), Roster()
    judge_plugin(setup.house_rules.judge)  # a bad one is refused now, and not after a round
    agents = [agents] if isinstance(agents, str) else agents or AGENTS
    specs = [agent_spec(agent).among(roster) for agent in agents]
    with saying_back(None):  # the host may be playing too
        secrets = load_rules(rules, setup.deck) if rules else ()
    resources = Resources(Logbook(out), {spec.name: spec for spec in specs}, secrets)
    with _listening(host, port) as listener, private_folder(Path(out)) as folder, saying_back(None):
        tables, address = Tables(folder, resources, ServerLimits(), pause), _link_address(host)
        local = f"http://{address}:{listener.getsockname()[1]}"
        site, link, code = Site(tables, setup, lang, public_origin=origin), f"{local}/", "web.serving"
        if not is_loopback(host):
            machine = socket.gethostname().lower()
            site.names, site.address = {host.lower(), machine, f"{machine}.local"}, address
        if site.names or origin:
            site.host_key = lasting_token(folder / "host-key")
            link, code = f"{origin or local}/host/{site.host_key}", "web.serving_a_network"
        print(say("web.warming_up", console_lang), flush=True)
        _warm_up(setup, resources)
        if origin:
            print(say("web.point_the_tunnel", console_lang, origin=origin, local=local))
        print(say(code, console_lang, link=link, folder=out), flush=True)
        Server(site).run_on(listener)


def _listening(host: str, port: int) -> socket.socket:
    if not isinstance(port, Integral) or not 0 <= port < 2**16:
        raise InputError.of("web.bad_port", port=port)
    if not host.strip():
        raise InputError.of("web.no_host")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        reason = system_reason(error) if isinstance(error, OSError) else str(error)
        raise InputError.of("web.cannot_listen", host=host, port=port, reason=reason) from None
    # Connections inherit this. Without it an answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _link_address(host: str) -> str:
    """The host as a link names it. For every interface, that is this machine's first address on a network."""
    if host in ("0.0.0.0", "::"):
        up = (name for name, state in psutil.net_if_stats().items() if state.isup)
        found = (one for name in up for one in psutil.net_if_addrs().get(name, ()))
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        addresses = (ipaddress.ip_address(one.address) for one in found if one.family == family)
        reachable = (str(one) for one in addresses if not (one.is_loopback or one.is_link_local))
        host = next(reachable, "localhost")
    return f"[{host}]" if ":" in host else host


def _warm_up(setup: Setup, resources: Resources) -> None:
    """Compile and load before anyone waits: shipped agents, a guess, a stored round, warnings, a sentence."""
    turns = {
        name: WARM_UP_TURNS
        for name, spec in resources.agents.items()
        if spec.plugin.is_shipped and not spec.plugin.load().costly
    }
    for agent, most in (turns | {FALLBACK_AGENT: LONGEST_WARM_UP}).items():
        room = Room(RoomSettings(setup, "program", [Player(agent)] * 2, 0), resources)
        host = room.deal()
        while room.can_step and host.turn < most:
            if host.turn == 1 and host.game.can_guess:
                for guess in ("true", host.game.rule):
                    host.game.clone().act(Guess(guess))
            room.step()
        if host.ended:
            Logbook().add({"": host.recorded()})
    warnings_of(host.game.rule)
    read_rule("?", deck=setup.deck)
