"""The workbench's addresses: read a rule, study it, and print a list. The list is kept in the browser."""

import asyncio
from typing import Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ..game.setup import Setup
from ..guidebook.examples import example_layout
from ..guidebook.guide import box_pdf
from ..rules.rule import Rule, parse_rule
from ..studies.ratings import rate
from ..support.errors import InputError
from ..support.messages import Lang
from ..words.describe.explanations import explain_warning
from .pages import parts, render
from .site import Site, client_of


class Typed(BaseModel):
    """A sentence or a formula."""

    text: str


class Listed(BaseModel):
    """The browser's list, as formulas."""

    rules: list[str]


async def page(site: Site, request: Request) -> Response:
    """The workbench's frame."""
    return HTMLResponse(render("workbench", site.language(request), deck=site.usual.deck))


async def read(site: Site, request: Request) -> Response:
    """How a sentence was read. The browser goes on to `study` the one reading, or the one picked."""
    readings = await site.readings(request, (await site.form(request, Typed)).text, site.usual.deck)
    shown = parts("workbench_parts", site.language(request), "reading", readings=readings)
    return JSONResponse({"parts": shown | {"study": ""}, "focus": "reading"})


async def study(site: Site, request: Request) -> Response:
    """A rule's example, warnings, rating and likely mistakes."""
    site.reading_rate.spend(client_of(request))
    text, lang = site.checked_length((await site.form(request, Typed)).text), site.language(request)
    found = await site.workbench.run(_studied, text, site.usual, lang)
    return JSONResponse({"parts": parts("workbench_parts", lang, "study", **found)})


async def listing(site: Site, request: Request) -> Response:
    """The list, in words."""
    rules = await _listed(site, request)
    shown = await asyncio.to_thread(parts, "workbench_parts", site.language(request), "list", rules=rules)
    return JSONResponse({"parts": shown})


async def box_guide(site: Site, request: Request) -> Response:
    """The list as the guide for the box."""
    site.reading_rate.spend(client_of(request))
    if not (rules := await _listed(site, request)):
        raise InputError.of("web.list_empty")
    pdf = await site.workbench.run(_printed, rules, site.usual, site.language(request))
    return Response(pdf, media_type="application/pdf")


async def _listed(site: Site, request: Request) -> list[Rule]:
    texts = (await site.form(request, Listed)).rules
    if len(texts) > site.limits.listed_rules:
        raise InputError.of("web.list_full", most=site.limits.listed_rules)
    return await asyncio.to_thread(
        lambda: [parse_rule(site.checked_length(text), site.usual.deck) for text in texts]
    )


def _studied(text: str, usual: Setup, lang: Lang) -> dict[str, Any]:
    rule = parse_rule(text, usual.deck)
    (rating,) = rate(rule, deck=usual.deck, house_rules=usual.house_rules.model_dump())
    return {
        "rating": rating,
        "example": example_layout(rule, [mistake for mistake, _ in rating.mistaken_for]),
        "warnings": [explain_warning(code, lang) for code in rating.warnings],
    }


def _printed(rules: list[Rule], usual: Setup, lang: Lang) -> bytes:
    return box_pdf(rules, lang=lang, deck=usual.deck, house_rules=usual.house_rules.model_dump())
