"""The workbench's routes: read a rule, study it, and print a list. The list is kept in the browser."""

import asyncio
from functools import partial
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


class RuleForm(BaseModel):
    """A sentence or a formula."""

    text: str


class ListForm(BaseModel):
    """The browser's list, as formulas."""

    rules: list[str]


async def page(site: Site, request: Request) -> Response:
    """The workbench's page, with its parts still empty."""
    return HTMLResponse(render("workbench", site.language(request), deck=site.setup.deck))


async def read(site: Site, request: Request) -> Response:
    """How a sentence was read. The browser goes on to `study` the one reading, or the one picked."""
    readings = await site.readings(request, (await site.form(request, RuleForm)).text, site.setup.deck)
    shown = parts("workbench_parts", site.language(request), "reading", readings=readings)
    return JSONResponse({"parts": shown | {"study": ""}, "focus": "reading"})


async def study(site: Site, request: Request) -> Response:
    """A rule's example, warnings, rating and likely mistakes."""
    site.reading_rate.spend(client_of(request))
    text, lang = site.checked_length((await site.form(request, RuleForm)).text), site.language(request)
    found = await site.workbench.run(_study, text, site.setup, lang)
    return JSONResponse({"parts": parts("workbench_parts", lang, "study", **found)})


async def listing(site: Site, request: Request) -> Response:
    """The browser's list of rules, as sentences."""
    rules = await _listed_rules(site, request)
    shown = await asyncio.to_thread(parts, "workbench_parts", site.language(request), "list", rules=rules)
    return JSONResponse({"parts": shown})


async def box_guide(site: Site, request: Request) -> Response:
    """The browser's list of rules as the box guide, a PDF."""
    site.reading_rate.spend(client_of(request))
    if not (rules := await _listed_rules(site, request)):
        raise InputError.of("web.list_empty")
    options = {"deck": site.setup.deck, "house_rules": site.setup.house_rules.model_dump()}
    pdf = await site.workbench.run(partial(box_pdf, rules, lang=site.language(request), **options))
    return Response(pdf, media_type="application/pdf")


async def _listed_rules(site: Site, request: Request) -> list[Rule]:
    texts = (await site.form(request, ListForm)).rules
    if len(texts) > site.limits.listed_rules:
        raise InputError.of("web.list_full", most=site.limits.listed_rules)
    return await asyncio.to_thread(
        lambda: [parse_rule(site.checked_length(text), site.setup.deck) for text in texts]
    )


def _study(text: str, setup: Setup, lang: Lang) -> dict[str, Any]:
    rule = parse_rule(text, setup.deck)
    (rating,) = rate(rule, deck=setup.deck, house_rules=setup.house_rules.model_dump())
    return {
        "rating": rating,
        "example": example_layout(rule, [mistake for mistake, _ in rating.mistaken_for]),
        "warnings": [explain_warning(code, lang) for code in rating.warnings],
    }
