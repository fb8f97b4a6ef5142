"""The guide as HTML, Markdown and CSV. In each, users' text stays text."""

import csv
import html
import io
import os
import re
from functools import partial
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

import jinja2

from ..cards.deck_file import load_deck
from ..cards.faces import columns
from ..studies.ratings.rated import shown_difficulty
from ..studies.statistics import columns_of
from ..support.errors import InputError
from ..support.messages import Message, say
from ..support.text import plain_line, spreadsheet_text
from ..words.lexicon import Words
from . import wording
from .entries import Contents, Entry
from .faces import face

FORMATS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md", ".csv": "csv"}


def format_of(path: str | os.PathLike[str]) -> str:
    """The format that a file's suffix asks for."""
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        tip = Message("guidebook.print_for_pdf") if suffix == ".pdf" else ""
        raise InputError.of("guidebook.unknown_format", name=Path(path).name, hint=tip)
    return FORMATS[suffix]


def render(guide: Contents, format: str) -> str:
    """The whole guide."""
    w = Words(guide.setup.deck, guide.lang)
    if format == "csv":
        return _csv([_row(w, entry, guide.setup.players) for entry in guide.entries])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=format == "html",
        finalize=_markdown_text if format == "md" else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawn = sorted({card.index for entry in guide.entries for card in entry.example.cards})
    out_of_reach = say("guidebook.out_of_reach", w.lang)
    tiers = groupby(guide.entries, lambda entry: entry.rating.tier)
    return environment.get_template(f"guide.{format}.jinja").render(
        guide=guide,
        t=lambda name: say(f"guidebook.{name}", w.lang),
        deck_name=say("guidebook.standard_deck", w.lang) if w.deck is load_deck() else w.deck.name,
        preface=wording.preface(w, guide.setup),
        tiers=[(say(f"guidebook.tier_{tier}", w.lang), list(entries)) for tier, entries in tiers],
        feedback=lambda card: say(f"terms.feedback_{card}", w.lang),
        faces={index: face(w, w.deck.cards[index]) for index in drawn},
        columns=columns,
        rows=lambda layout: list(zip_longest(*columns(layout))),
        figure=partial(wording.figure, w),
        figures=partial(wording.figures, w),
        name=lambda entry: (
            "" if guide.generated or entry.rating.name == entry.rule.text else entry.rating.name
        ),
        cautions=lambda entry: entry.warnings + [out_of_reach] * (not entry.rating.in_reach),
        code=_Code,
    )


class _Code(str):
    """A rule's text, which holds no backtick and so is safe inside a pair of them."""


def _markdown_text(value: object) -> str:
    if isinstance(value, _Code):
        return f"`{value}`"
    # The last three would start a link.
    escaped = re.sub(r"[\\`*_\[\]#|~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", plain_line(str(value)))
    return html.escape(escaped, quote=False)


def _row(w: Words, entry: Entry, players: int) -> dict[str, Any]:
    row: dict[str, Any] = {}
    guesses = []
    for rule, share, card in entry.wrong_guesses:
        answer, often = say(f"terms.feedback_{card}", w.lang), wording.figure(w, share, percent=True)
        guesses.append(f"{rule.describe(w.lang)} [{answer}; {often}]")
    for key, value in (
        entry.as_dict() | {"rule": entry.rule.in_language(w.lang), "wrong_guesses": guesses}
    ).items():
        if key.endswith("_ci"):
            row[f"{key[:-3]}_low"], row[f"{key[:-3]}_high"] = value
        elif key == "hints":
            row["hint_1"], row["hint_2"] = value
        else:
            row[key] = " | ".join(value) if isinstance(value, list) else value
    return row | columns_of("difficulty", shown_difficulty(entry.rating, 3)) | {"players": players}


def _csv(rows: list[dict[str, Any]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([rows[0], *(map(_cell, row.values()) for row in rows)])
    return file.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 3)
    return spreadsheet_text(value) if isinstance(value, str) else value
