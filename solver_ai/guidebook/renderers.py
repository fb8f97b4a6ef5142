"""Rendering a guide as HTML, Markdown, CSV or XLSX. In each, users' text stays text."""

from functools import partial
from itertools import zip_longest
from pathlib import Path
from xml.sax.saxutils import escape

import jinja2

from ..cards.layout import columns
from ..studies.ratings import Rating, shown_difficulty
from ..studies.statistics import Estimate, columns_of
from ..support.errors import InputError
from ..support.messages import Message, say, worded
from ..support.outputs import PathLike, SheetCell, sheet_bytes, suffix_of
from ..support.text import plain_line
from .card_faces import face
from .edits import BOX_COLUMNS, STUDY_COLUMNS
from .entries import ESTIMATES, LEVEL_INKS, Contents, Entry

FORMATS = {"box": ("pdf", "html", "csv", "xlsx"), "study": ("html", "md", "csv")}
# Besides HTML's own signs. The backslash must come first; `@` and the last two would start a link.
_MARKDOWN_ESCAPES = {sign: "\\" + sign for sign in "\\`*_[]#|~$@"} | {"://": r"\://", "www.": r"www\."}


def format_of(path: PathLike, edition: str) -> str:
    """The format that a file's suffix asks for, which must be one of the edition's."""
    suffix = suffix_of(path)[1:]
    if (format := {"htm": "html", "markdown": "md"}.get(suffix, suffix)) in FORMATS[edition]:
        return format
    tip = Message("guidebook.print_for_pdf") if format == "pdf" else ""
    raise InputError.of(f"guidebook.unknown_{edition}_format", name=Path(path).name, hint=tip)


def file_content(guide: Contents, format: str) -> bytes:
    """The guide as a file in one of its edition's formats."""
    if format == "pdf":
        from .pdf import as_pdf

        return as_pdf(guide)
    return _sheet(guide, format) if format in ("csv", "xlsx") else _page(guide, format).encode()


def _page(guide: Contents, format: str) -> str:
    """Fill the template of the guide's edition, escaping all that is put into it."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=format == "html",
        finalize=_markdown_text if format == "md" else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawn = sorted({card.index for entry in guide.entries for card in entry.example.cards})
    return templates.get_template(f"{guide.edition}.{format}.jinja").render(
        guide=guide,
        t=guide.say,
        inks=LEVEL_INKS,
        faces={index: face(guide.words, guide.setup.deck.cards[index]) for index in drawn},
        columns=columns,
        rows=lambda layout: list(zip_longest(*columns(layout))),
        feedback=lambda card: say(f"terms.feedback_{card}", guide.lang),
        figure=partial(_figure, guide),
        figures=partial(_figures, guide),
        own_name=lambda entry: "" if guide.generated or entry.name == entry.rule.text else entry.name,
        code=_Code,
    )


class _Code(str):
    """A rule's text, to be set as Markdown code. It holds no backtick, so it needs no escaping."""


def _markdown_text(value: object) -> str:
    return f"`{value}`" if isinstance(value, _Code) else escape(plain_line(str(value)), _MARKDOWN_ESCAPES)


def _figure(guide: Contents, found: Estimate, places: int = 0, percent: bool = False) -> str:
    """An estimate with its interval, as in `12.5 (11.9–13.1)`, with a decimal comma in Portuguese."""
    scale = 100 if percent else 1
    mean, low, high = (worded(x * scale, guide.lang, f"z.{places}f").replace("-", "−") for x in found[:3])
    # A dash beside a minus sign is hard to read.
    interval = guide.say("from_negative", low=low, high=high) if "−" in low else f"{low}–{high}"
    return f"{mean}{'%' * percent} ({interval})"


def _figures(guide: Contents, rating: Rating) -> list[tuple[str, str]]:
    """The figures that the study edition shows for a rule, each with its label."""
    return [
        (guide.say("difficulty"), _figure(guide, shown_difficulty(rating))),
        (guide.say("solved"), _figure(guide, rating.solve_rate, percent=True)),
        (guide.say("cards_played"), _figure(guide, rating.mean_cards, 1)),
        (guide.say("master_points"), _figure(guide, rating.master_points, 1)),
        (guide.say("accepts"), f"{rating.acceptance_rate:.0%}"),
        (guide.say("rounds"), str(rating.rounds)),
    ]


def _sheet(guide: Contents, format: str) -> bytes:
    """A row for each entry, ending in the designer's own columns. `edits.py` reads it back."""
    is_box = guide.edition == "box"
    headings = [guide.say(f"column_{name}") for name in BOX_COLUMNS] if is_box else STUDY_COLUMNS
    rows: list[list[SheetCell]] = [[*headings, *(title for title, _ in guide.entries[0].edits.notes)]]
    for entry in guide.entries:
        cells = box_row(guide, entry) if is_box else _study_row(guide, entry)
        rows.append([*cells, *(note for _, note in entry.edits.notes)])
    # The study edition's sheet is for programs too, so it has commas and decimal points in any language.
    return sheet_bytes(format, rows, guide.lang if is_box else "en")


def box_row(guide: Contents, entry: Entry) -> list[SheetCell]:
    return [
        entry.name,
        guide.say(f"level_{entry.edits.level or entry.level}"),  # a flaw doesn't erase the designer's
        entry.sentence,
        *entry.hints,
        entry.rule.in_language(guide.lang),
        entry.rating.median_cards,
        entry.example.text(entry.rule.deck.label),
        " | ".join(entry.elements),
        guide.say(f"level_{entry.flaw or entry.rating.tier}"),
    ]


def _study_row(guide: Contents, entry: Entry) -> list[SheetCell]:
    guesses = []
    for rule, share, card in entry.wrong_guesses:
        answer, often = say(f"terms.feedback_{card}", guide.lang), _figure(guide, share, percent=True)
        guesses.append(f"{rule.describe(guide.lang)} [{answer}; {often}]")
    cells = entry.as_dict()
    cells.update(rule=entry.rule.in_language(guide.lang), players=guide.setup.players, wrong_guesses=guesses)
    cells["hint_1"], cells["hint_2"] = entry.hints
    cells |= columns_of("difficulty", shown_difficulty(entry.rating, 3))
    for name in ESTIMATES:
        cells |= columns_of(name, getattr(entry.rating, name))
    ordered = (cells[name] for name in STUDY_COLUMNS)
    row = (" | ".join(cell) if isinstance(cell, list) else cell for cell in ordered)
    return [round(cell, 3) if isinstance(cell, float) else cell for cell in row]
