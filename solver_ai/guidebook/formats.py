"""The guide as HTML, Markdown and CSV. In each, users' text stays text."""

import csv
import html
import io
import re
from functools import partial
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

import jinja2

from ..cards.deck_files import load_deck
from ..cards.layout import columns
from ..studies.ratings import shown_difficulty
from ..studies.statistics import columns_of
from ..support.errors import InputError
from ..support.messages import Message, say
from ..support.outputs import PathLike, suffix_of
from ..support.text import plain_line, spreadsheet_text
from ..words.lexicon import Words
from . import wording
from .edits import STUDY_COLUMNS
from .entries import Contents, Entry
from .faces import face

FORMATS = {"box": ("pdf", "html", "csv", "xlsx"), "study": ("html", "md", "csv")}


def format_of(path: PathLike, edition: str) -> str:
    """The format that a file's suffix asks for."""
    suffix = suffix_of(path)[1:]
    if (format := {"htm": "html", "markdown": "md"}.get(suffix, suffix)) in FORMATS[edition]:
        return format
    tip = Message("guidebook.print_for_pdf") if format == "pdf" else ""
    code = "box.unknown_format" if edition == "box" else "guidebook.unknown_format"
    raise InputError.of(code, name=Path(path).name, hint=tip)


def template(name: str) -> jinja2.Template:
    """A page of either edition, in which users' text is escaped."""
    is_markdown = name.endswith(".md.jinja")
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=not is_markdown,
        finalize=_markdown_text if is_markdown else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)


def render(guide: Contents, format: str) -> str:
    """The whole guide."""
    w = Words(guide.setup.deck, guide.lang)
    if format == "csv":
        return _csv(w, guide)
    drawn = sorted({card.index for entry in guide.entries for card in entry.example.cards})
    out_of_reach = say("guidebook.out_of_reach", w.lang)
    tiers = groupby(guide.entries, lambda entry: entry.rating.tier)
    return template(f"guide.{format}.jinja").render(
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


def _csv(w: Words, guide: Contents) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, [*STUDY_COLUMNS, *(title for title, _ in guide.entries[0].edits.notes)]))
    for entry in guide.entries:
        row, notes = _row(w, entry, guide.setup.players), [note for _, note in entry.edits.notes]
        writer.writerow(map(_cell, [*(row[name] for name in STUDY_COLUMNS), *notes]))
    return file.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 3)
    return spreadsheet_text(value) if isinstance(value, str) else value
