"""The table's routes: start one, follow it, and send it commands."""

import asyncio
import io
import json
import secrets
import time
from typing import Annotated, Literal

import segno
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ..game.scoring import VERDICTS
from ..game.setup import MODES, Setup, mode_named
from ..hosting.room import Command, MasterKind, RoomSettings
from ..rules.warnings import warnings_of
from ..runs.recorded_rounds import Player
from ..support.errors import InputError
from ..support.messages import Message
from .guard import HttpError, digest, is_loopback
from .pages import parts, render
from .site import COOKIE, SEAT_COOKIE, Site
from .table_view import may_begin, may_replace, view
from .tables import LiveTable

WAIT_SECONDS = 20  # the longest that a long poll is held, after which the browser asks again
MOST_PLAYERS = max(mode.players[-1] for mode in MODES.values())
Count = Annotated[int, Field(ge=0, le=MOST_PLAYERS)]


class TableForm(BaseModel):
    """The form that starts a table."""

    nickname: str
    mode: str
    master: MasterKind = "program"
    guests: Count = 0
    agents: Annotated[list[Count], Field(max_length=100)] = []  # how many of each agent on offer


class CommandForm(BaseModel):
    """What a browser asks to do. `at` is the room's `moment` that its page was showing."""

    do: Literal["sit", "replace", "return", "begin", "deal", "play", "draw", "swap", "guess", "vote", "read"]
    at: str = ""
    text: str = ""
    chair: Count = MOST_PLAYERS  # no table has this chair


async def home(site: Site, request: Request) -> Response:
    """The form that starts a table."""
    facts = {"allowed": site.may_open_tables(request), "modes": MODES, "agents": site.tables.resources.agents}
    return HTMLResponse(render("home", site.language(request), most=MOST_PLAYERS - 1, **facts))


async def start(site: Site, request: Request) -> Response:
    """Start a table, and seat whoever asked for it."""
    if not site.may_open_tables(request):
        raise HttpError.of_status(403, "web.host_only")
    form = await site.form(request, TableForm)
    mode, offered = mode_named(form.mode), site.tables.resources.agents
    agents = [Player(name) for name, count in zip(offered, form.agents, strict=False) for _ in range(count)]
    players = 1 + form.guests + len(agents) + (form.master == "program")
    if form.master == "rotating" and not mode.points:
        raise InputError.of("web.match_needs_points")
    if players not in mode.players:
        code = "web.players_between" if len(mode.players) > 1 else "web.players_exactly"
        named = Message(f"terms.mode_{mode.name}")
        raise InputError.of(code, mode=named, fewest=mode.players[0], most=mode.players[-1], players=players)
    setup = Setup(mode.name, players, site.setup.deck, site.setup.house_rules)
    chairs, token = [Player()] * (1 + form.guests) + agents, secrets.token_urlsafe(32)
    settings = RoomSettings(setup, form.master, chairs, secrets.randbits(63))
    table = await site.tables.open(settings, Command("sit", text=form.nickname, key=digest(token)))
    return _seated(table, token)


async def page(site: Site, request: Request) -> Response:
    """The table's empty page, which the browser fills by asking for `news`."""
    table = await site.tables.find(request.path_params["table"])
    facts = {"table": table.name, "link": _link(site, request), "setup": table.room.setup}
    return HTMLResponse(render("table", site.language(request), **facts))


async def qr_code(site: Site, request: Request) -> Response:
    """The table's link as a QR code."""
    await site.tables.find(request.path_params["table"])
    segno.make(_link(site, request), micro=False).save(image := io.BytesIO(), "svg", scale=6, light="#fff")
    return Response(image.getvalue(), media_type="image/svg+xml")


async def news(site: Site, request: Request) -> Response:
    """A long poll: the table, once it differs from the version that the browser has."""
    table = await site.tables.find(request.path_params["table"])
    chair = _chair(table, request)
    await table.changed_from(request.query_params.get("after", ""), WAIT_SECONDS)
    if site.tables.closing:
        raise HttpError.of_status(503, "web.offline")
    return await _table_response(site, request, table, chair)


async def do(site: Site, request: Request) -> Response:
    """Do what a browser asks, and show the table after it."""
    table, form = await site.tables.find(request.path_params["table"]), await site.form(request, CommandForm)
    chair = _chair(table, request)
    if form.do == "sit" and chair is None:
        token = secrets.token_urlsafe(32)
        await table.do(lambda: Command("sit", text=form.text, key=digest(token)))
        return _seated(table, token)
    if chair is None:
        raise HttpError.of_status(403, "web.no_seat")
    if form.do == "read":
        readings = await site.readings(request, form.text, table.room.setup.deck)
        dealing = table.room.stage == "secret"
        warnings = await asyncio.to_thread(lambda: [warnings_of(one) if dealing else () for one in readings])
        facts = {"readings": readings, "warnings": warnings, "dealing": dealing, "setup": table.room.setup}
        shown = parts("reading", site.language(request), table=table.name, moment=form.at, **facts)
        return JSONResponse({"parts": shown, "focus": "reading"})
    site.checked_length(form.text)
    await table.do(lambda: _command(table, chair, form))
    return await _table_response(site, request, table, chair)


def _command(table: LiveTable, chair: int, form: CommandForm) -> Command:
    """A form's command, if this person may give it. Whether the game allows it is for the room to say."""
    room, offered = table.room, table.tables.resources.agents
    if form.do in ("sit", "read") or (form.do not in ("replace", "return") and form.at != room.moment):
        raise HttpError.of_status(409, "web.moved_on")
    if table.journal.commands >= table.tables.limits.commands and form.do in ("begin", "return"):
        raise HttpError.of_status(409, "web.used_up")
    if form.do in ("replace", "begin"):
        if (agent := form.text or next(iter(offered))) not in offered:
            raise HttpError.of_status(400, "web.bad_request")
        if form.do == "begin" and may_begin(table, chair):
            return Command("begin", text=agent)
        if form.do == "replace" and form.chair < len(room.members) and may_replace(table, chair, form.chair):
            return Command("replace", form.chair, agent)
        raise HttpError.of_status(403, "web.not_allowed")
    if form.do == "return" and not room.members[chair].stand_in:
        raise HttpError.of_status(409, "web.moved_on")
    if form.do == "vote":
        if form.text not in VERDICTS:
            raise HttpError.of_status(400, "web.bad_request")
        return Command("vote", chair, deducible=form.text == "deducible")
    return Command(form.do, chair, form.text if form.do in ("deal", "play", "guess") else "")


async def _table_response(site: Site, request: Request, table: LiveTable, chair: int | None) -> Response:
    """The table's parts for a chair. They are cached, since whoever moves also gets them by long poll."""
    lang = site.language(request)
    async with table.lock:
        table.start_hindsight()
        looking = chair, lang, tuple(filter(table.is_absent, table.last_seen))
        if looking not in table.responses:
            drawn = parts("table_parts", lang, **view(table, chair, lang))
            table.responses[looking] = json.dumps(
                {"version": table.version, "parts": drawn}, ensure_ascii=False
            )
        return Response(table.responses[looking], media_type="application/json")


def _chair(table: LiveTable, request: Request) -> int | None:
    """The chair that a request's token holds. Its person has now been seen."""
    key = digest(request.cookies.get(SEAT_COOKIE, ""))
    for chair, member in enumerate(table.room.members):
        if member.key and secrets.compare_digest(member.key, key):
            table.last_seen[chair] = time.monotonic()
            return chair
    return None


def _seated(table: LiveTable, token: str) -> Response:
    """Send a browser to a table, with the cookie that holds its chair."""
    response = JSONResponse({"go": f"/t/{table.name}"})
    response.set_cookie(SEAT_COOKIE, token, path=f"/t/{table.name}", **COOKIE)
    return response


def _link(site: Site, request: Request) -> str:
    """A table's link. It must work on a phone even if the host's own browser is at `localhost`."""
    url = request.url
    if site.address and is_loopback(url.hostname or ""):
        url = url.replace(hostname=site.address)
    origin = site.public_origin or f"{url.scheme}://{url.netloc}"
    return f"{origin}/t/{request.path_params['table']}"
