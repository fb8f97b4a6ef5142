"""The table's addresses: start one, look at it, and do things there."""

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
from ..hosting.commands import Command
from ..hosting.members import Charter, Mastering
from ..support.errors import InputError
from ..support.messages import Message
from .guard import Refusal, digest, is_loopback
from .pages import parts, render
from .site import COOKIE, SEAT_COOKIE, Site
from .table_view import may_begin, may_replace, view
from .tables import LiveTable

WAIT_SECONDS = 20  # that a browser is kept waiting for news, before it is answered and asks again
MOST_PLAYERS = max(mode.players[-1] for mode in MODES.values())
Count = Annotated[int, Field(ge=0, le=MOST_PLAYERS)]


class NewTable(BaseModel):
    """The form that starts a table."""

    nickname: str
    mode: str
    master: Mastering = "program"
    guests: Count = 0
    agents: Annotated[list[Count], Field(max_length=100)] = []  # how many of each agent on offer


class Asked(BaseModel):
    """What a browser asks to do. `at` is the moment that it was looking at."""

    do: Literal["sit", "replace", "return", "begin", "deal", "play", "draw", "swap", "guess", "vote", "read"]
    at: str = ""
    text: str = ""
    chair: Count = 0


async def home(site: Site, request: Request) -> Response:
    """The form that starts a table."""
    facts = {"allowed": site.may_open_tables(request), "modes": MODES, "agents": site.hall.supplies.agents}
    return HTMLResponse(render("home", site.language(request), most=MOST_PLAYERS - 1, **facts))


async def start(site: Site, request: Request) -> Response:
    """Start a table, and seat whoever asked."""
    if not site.may_open_tables(request):
        raise Refusal.http(403, "web.host_only")
    form = await site.form(request, NewTable)
    mode, offered = mode_named(form.mode), site.hall.supplies.agents
    agents = tuple(name for name, count in zip(offered, form.agents, strict=False) for _ in range(count))
    players = 1 + form.guests + len(agents) + (form.master == "program")
    if form.master == "rotating" and not mode.points:
        raise InputError.of("web.match_needs_points")
    if players not in mode.players:
        code = "web.players_between" if len(mode.players) > 1 else "web.players_exactly"
        named = Message(f"terms.mode_{mode.name}")
        raise InputError.of(code, mode=named, fewest=mode.players[0], most=mode.players[-1], players=players)
    setup = Setup(mode.name, players, site.usual.deck, site.usual.house_rules)
    charter, token = Charter(setup, form.master, 1 + form.guests, agents, secrets.randbits(63)), _token()
    table = await site.hall.open(charter, Command("sit", text=form.nickname, key=digest(token)))
    return _seated(JSONResponse({"go": f"/t/{table.name}"}), table, token)


async def page(site: Site, request: Request) -> Response:
    """The table's frame, which the browser fills by asking for `news`."""
    table = await site.hall.find(request.path_params["table"])
    return HTMLResponse(render("table", site.language(request), table=table.name, link=_link(site, request)))


async def code(site: Site, request: Request) -> Response:
    """The table's link as a QR code."""
    await site.hall.find(request.path_params["table"])
    segno.make(_link(site, request), micro=False).save(image := io.BytesIO(), "svg", scale=6, light="#fff")
    return Response(image.getvalue(), media_type="image/svg+xml")


async def news(site: Site, request: Request) -> Response:
    """The table, once it differs from the version that the browser has."""
    table = await site.hall.find(request.path_params["table"])
    chair = _chair(table, request)
    await table.changed_from(request.query_params.get("after", ""), WAIT_SECONDS)
    if table.services.closing:
        raise Refusal.http(503, "web.offline")
    return await _shown(site, request, table, chair)


async def do(site: Site, request: Request) -> Response:
    """Do what a browser asks, and show the table after it."""
    table, asked = await site.hall.find(request.path_params["table"]), await site.form(request, Asked)
    chair = _chair(table, request)
    if asked.do == "sit" and chair is None:
        token = _token()
        await table.do(lambda: Command("sit", text=asked.text, key=digest(token)))
        return _seated(JSONResponse({"go": f"/t/{table.name}"}), table, token)
    if chair is None:
        raise Refusal.http(403, "web.no_seat")
    if asked.do == "read":
        readings = await site.readings(request, asked.text, table.room.setup.deck)
        facts = {"readings": readings, "table": table.name, "moment": asked.at}
        shown = parts("reading", site.language(request), dealing=table.room.stage == "secret", **facts)
        return JSONResponse({"parts": shown, "focus": "reading"})
    site.checked_length(asked.text)
    await table.do(lambda: _deed(table, chair, asked))
    return await _shown(site, request, table, chair)


def _deed(table: LiveTable, chair: int, asked: Asked) -> Command:
    """The deed, if this person may ask for it. Whether the game allows it is for the room to say."""
    room, offered = table.room, table.services.supplies.agents
    if asked.do in ("sit", "read") or (asked.do not in ("replace", "return") and asked.at != room.moment):
        raise Refusal.http(409, "web.moved_on")
    if table.is_used_up and asked.do in ("begin", "return"):
        raise Refusal.http(409, "web.used_up")
    if asked.do in ("replace", "begin"):
        if (agent := asked.text or next(iter(offered))) not in offered:
            raise Refusal.http(400, "web.bad_request")
        if asked.do == "begin" and may_begin(room, chair):
            return Command("begin", text=agent)
        if (
            asked.do == "replace"
            and asked.chair < len(room.members)
            and may_replace(table, chair, asked.chair)
        ):
            return Command("replace", asked.chair, agent)
        raise Refusal.http(403, "web.not_allowed")
    if asked.do == "return" and not room.members[chair].stand_in:
        raise Refusal.http(409, "web.moved_on")
    if asked.do == "vote":
        if asked.text not in VERDICTS:
            raise Refusal.http(400, "web.bad_request")
        return Command("vote", chair, deducible=asked.text == "deducible")
    return Command(asked.do, chair, asked.text if asked.do in ("deal", "play", "guess") else "")


async def _shown(site: Site, request: Request, table: LiveTable, chair: int | None) -> Response:
    """Whoever moves gets the new table twice, as an answer and as news, so it is drawn once and kept."""
    lang = site.language(request)
    async with table.lock:
        table.look_back()
        looking = chair, lang, tuple(filter(table.is_absent, table.seen))
        if looking not in table.shown:
            drawn = parts("table_parts", lang, **view(table, chair, lang))
            table.shown[looking] = json.dumps({"version": table.version, "parts": drawn}, ensure_ascii=False)
        return Response(table.shown[looking], media_type="application/json")


def _chair(table: LiveTable, request: Request) -> int | None:
    """The chair that a request's token holds. Its person has now been seen."""
    key = digest(request.cookies.get(SEAT_COOKIE, ""))
    for chair, member in enumerate(table.room.members):
        if member.key and secrets.compare_digest(member.key, key):
            table.seen[chair] = time.monotonic()
            return chair
    return None


def _token() -> str:
    return secrets.token_urlsafe(32)


def _seated(response: Response, table: LiveTable, token: str) -> Response:
    response.set_cookie(SEAT_COOKIE, token, path=f"/t/{table.name}", **COOKIE)
    return response


def _link(site: Site, request: Request) -> str:
    """A host who looks at `localhost` must still hand out a link that works on a phone."""
    url = request.url
    if site.address and is_loopback(url.hostname or ""):
        url = url.replace(hostname=site.address)
    return f"{url.scheme}://{url.netloc}/t/{request.path_params['table']}"
