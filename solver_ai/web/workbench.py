"""The workbench's routes: read a rule, study it, and review, save, print or load the browser's list."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ..support.errors import InputError
from ..support.messages import Lang
from . import rule_list
from .pages import parts, render
from .rule_list import KeptRule, Review
from .site import Site, client_of


class RuleForm(BaseModel):
    """A sentence or a formula."""

    text: str


class ListForm(BaseModel):
    """The browser's list, and the format in which to download it."""

    rules: list[KeptRule]
    format: Literal["pdf", "xlsx"] = "pdf"


class FileForm(BaseModel):
    """An uploaded file."""

    name: str
    data: Base64Bytes


async def page(site: Site, request: Request) -> Response:
    """The workbench's page, with its parts still empty."""
    return HTMLResponse(render("workbench", site.language(request), deck=site.setup.deck, limits=site.limits))


async def read(site: Site, request: Request) -> Response:
    """How a sentence was read. The browser goes on to `study` the one reading, or the one picked."""
    readings = await site.readings(request, (await site.form(request, RuleForm)).text, site.setup.deck)
    shown = parts("workbench_parts", site.language(request), "reading", readings=readings)
    return JSONResponse({"parts": shown, "focus": "reading"})


async def study(site: Site, request: Request) -> Response:
    """A rule's level, warnings, example and likely mistakes."""
    text = site.checked_length((await site.form(request, RuleForm)).text)
    entry = await _in_background(site, request, rule_list.entry_of, KeptRule(rule=text))
    return JSONResponse({"parts": parts("workbench_parts", site.language(request), "study", entry=entry)})


async def review(site: Site, request: Request) -> Response:
    """For each rule of the list: its name, its sentence, and its level and warnings as HTML."""
    found = await _in_background(site, request, rule_list.review, (await _list_form(site, request)).rules)
    lang = site.language(request)
    return JSONResponse({"rules": await asyncio.to_thread(lambda: [_shown(one, lang) for one in found])})


async def download(site: Site, request: Request) -> Response:
    """The list as the box guide's PDF or its workbook."""
    form = await _list_form(site, request)
    write = rule_list.as_pdf if form.format == "pdf" else rule_list.as_workbook
    data = await _in_background(site, request, write, form.rules)
    return Response(data, media_type="application/octet-stream")


async def load(site: Site, request: Request) -> Response:
    """The rules of an uploaded file, for the browser to put in its list."""
    file, most = await site.form(request, FileForm, site.limits.list_bytes), site.limits.listed_rules
    rules = await _in_background(site, request, rule_list.from_file, file.name, file.data, most)
    return JSONResponse({"rules": [kept.model_dump() for kept in rules]})


def _shown(found: Review, lang: Lang) -> dict[str, str | None]:
    said = found.entry.rule.describe(lang) if found.entry else None
    return {"name": found.name, "said": said, **parts("workbench_parts", lang, "facts", **found._asdict())}


async def _list_form(site: Site, request: Request) -> ListForm:
    form = await site.form(request, ListForm, site.limits.list_bytes)
    if len(form.rules) > site.limits.listed_rules:
        raise InputError.of("web.list_full", most=site.limits.listed_rules)
    return form


async def _in_background(site: Site, request: Request, work: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function of `rule_list`, whose last arguments are the setup and the language."""
    site.reading_rate.spend(client_of(request))
    return await site.workbench.run(work, *arguments, site.setup, site.language(request))
