"""The page on which simulated people play two versions of the game, A and B: other house rules or decks."""

import re
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ..cards.deck import Deck
from ..cards.deck_files import load_deck
from ..game.setup import MODES, HouseRules
from ..runs.experiment import load_experiment, terms_of
from ..runs.plan import make_plan
from ..runs.runner import execute
from ..studies.summary import summarize
from ..support.errors import InputError
from .pages import parts, render
from .site import Site, client_of

# The other two matter only in solo mode and in matches.
SETTINGS = [k for k in terms_of("key") if k in HouseRules.model_fields.keys() - {"guess_test", "swap_limit"}]
Values = Annotated[list[str], Field(min_length=len(SETTINGS), max_length=len(SETTINGS))]


class CompareForm(BaseModel):
    """The tables to play, and each version's values of `SETTINGS` and its deck's sheet, if it has one."""

    mode: Literal["competitive", "casual", "cooperative"]
    players: set[int] = set()
    rounds: Annotated[int, Field(ge=1, le=1000)]
    A: Values
    B: Values
    files: tuple[str, str]  # the names of the sheets
    sheets: tuple[Base64Bytes, Base64Bytes]


async def page(site: Site, request: Request) -> Response:
    """The form, with the server's house rules in both versions."""
    facts = {"settings": SETTINGS, "setup": site.setup, "terms_of": terms_of}
    return HTMLResponse(render("compare", site.language(request), findings=[], **facts))


async def play(site: Site, request: Request) -> Response:
    """What B changes from A at each table size."""
    site.reading_rate.spend(client_of(request))
    form = await site.form(request, CompareForm, site.limits.list_bytes)
    findings = await site.workbench.run(_findings, form, site.setup.deck)
    shown = parts("compare", site.language(request), "findings", findings=findings, rounds=form.rounds)
    return JSONResponse({"parts": shown, "focus": "findings"})


ROUTES = [("GET", "/compare", page), ("POST", "/compare", play)]


def _findings(form: CompareForm, deck: Deck) -> Sequence[tuple[str, Sequence[str]]]:
    if not (sizes := sorted(form.players if MODES[form.mode].race else MODES[form.mode].players)):
        raise InputError.of("compare.no_players")
    plans, options = [], {"mode": form.mode, "agents": "human", "rounds": form.rounds, "log": "rounds"}
    for version, typed, name, sheet in zip("AB", (form.A, form.B), form.files, form.sheets, strict=True):
        sweep = {key: [one.strip() or None] for key, one in zip(SETTINGS, typed, strict=True)}
        if sweep["judge"][0] not in terms_of("judge"):  # any other names code to run
            raise InputError.of("web.bad_request")
        if name:  # it is read by a bare name, so that no error shows the server's folders
            with TemporaryDirectory() as folder, chdir(folder):
                (path := Path(re.sub(r"[^\w .-]", "", f"{version}-{Path(name).name[-50:]}"))).write_bytes(
                    sheet
                )
                deck = load_deck(path)
        swept = {"sweep": {**sweep, "players": sizes, "deck": [deck]}}
        plans.append(make_plan(*load_experiment(None, options | swept)))
    cells = tuple(replace(cell, number=n) for n, cell in enumerate(plans[0].cells + plans[1].cells))
    if cells[0].setup == cells[len(sizes)].setup:
        raise InputError.of("compare.alike")
    return summarize(execute(replace(plans[0], cells=cells))).findings
