"""Drawing a result's parts as HTML, for Jupyter and the report. Whatever is not `Html` is escaped.

What a result shows, as data in no language. `terminal.py` and `markup.py` draw it.

A cell is a `Message`, users' text, a whole number that names something (a seat, a turn), None for a blank,
a list of cells, or one of the classes here.
"""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .messages import Lang, Message, worded
from .text import plain_line

Cell = Any


@dataclass(frozen=True)
class Amount:
    """A number or an `Estimate`, and its format."""

    value: Any
    spec: str = ","

    def worded(self, lang: Lang, spec: str = "") -> str:
        """With the language's own point and comma."""
        return "" if self.value is None else worded(self.value, lang, self.spec)


@dataclass(frozen=True)
class Text:
    """Words that are made once the language is known, as in `Text(rule.describe)`."""

    make: Callable[[Lang], str]

    def worded(self, lang: Lang, spec: str = "") -> str:
        """The words in `lang`."""
        return self.make(lang)


class Code(Text):
    """A rule as it is typed: `Code(rule.in_language)`."""


class Stack:
    """Cells one below the other, in the place of one."""

    def __init__(self, *cells: Cell) -> None:
        self.cells = [cell for cell in cells if cell is not None]

    def worded(self, lang: Lang, spec: str = "") -> str:
        """A line for each."""
        return "\n  ".join(worded(cell, lang) for cell in self.cells)


@dataclass(frozen=True)
class Heading:
    """Starts a section."""

    text: Cell


@dataclass(frozen=True)
class Line:
    """A sentence or two."""

    text: Cell


@dataclass(frozen=True)
class Note:
    """Small print."""

    text: Cell


@dataclass(frozen=True)
class Table:
    """Rows of cells. Without a header, each row's first cell names it."""

    rows: Sequence[Sequence[Cell]]
    header: Sequence[Cell] = ()
    may_cut: bool = False  # a page may show only the first rows

    def holds_numbers(self, column: int) -> bool:
        """Whether a column is of plain numbers, which line up on the right."""
        cells = (row[column] for row in self.rows if row[column] is not None)
        values = [cell.value if isinstance(cell, Amount) else cell for cell in cells]
        return bool(values) and all(isinstance(value, int | float) for value in values)


@dataclass(frozen=True)
class Bars:
    """Named shares of a whole, each with a bar."""

    shares: Sequence[tuple[Cell, float]]

    def rows(self) -> list[tuple[Cell, Amount, float]]:
        """Each name, its share, and its bar's length against the longest."""
        most = max(share for _, share in self.shares) or 1
        return [(name, Amount(share, ".1%"), share / most) for name, share in self.shares]


@dataclass(frozen=True)
class Drawing:
    """Something with a look of its own, such as a layout: its line of text, and its safe HTML."""

    text: str
    html: str


Part = Heading | Line | Note | Table | Bars | Drawing


def cell_text(cell: Cell, lang: Lang) -> str:
    """A cell in plain words."""
    return "" if cell is None else worded(cell, lang)


def titles(*names: str) -> list[Message]:
    """Columns' titles, by their names in the catalogue's topic `columns`."""
    return [Message(f"columns.{name}") for name in names]


MOST_ROWS = 60  # of a table that may be cut
_BAR = "height:0.9em;margin-top:0.25em;background:#0072b2"


class Html(str):
    """Text that is safe to put in a page as it is."""

    def __html__(self) -> str:
        return self


def tag(name: str, *parts: object, style: str = "") -> Html:
    """An element around `parts`, of which None is left out. `name` and `style` must be our own."""
    inner = "".join(
        part if isinstance(part, Html) else html.escape(plain_line(str(part)))
        for part in parts
        if part is not None
    )
    styled = f' style="{style}"' if style else ""
    return Html(f"<{name}{styled}>{inner}</{name}>")


def code(text: object) -> Html:
    """A rule's text."""
    return tag("code", text, style="white-space:normal")


def note(text: str) -> Html:
    """Small print."""
    return tag("p", text, style="font-size:0.85em;opacity:0.75")


def shown(*parts: object) -> Html:
    """All that one object shows. The classes keep Jupyter from typesetting text between dollar signs."""
    return Html(f'<div class="tex2jax_ignore mathjax_ignore">{tag("div", *parts)}</div>')


class Shown:
    """A result that says what it shows. Jupyter, the report and the commands all draw its `parts`."""

    def parts(self) -> Iterable[Part]:
        """Its headings, lines, tables and notes, as data in no language."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(self.parts(), "en")


def as_html(parts: Iterable[Part], lang: Lang, most_rows: int = MOST_ROWS) -> Html:
    """The parts in a language."""
    return shown(*(_part(part, lang, most_rows) for part in parts))


def _part(part: Part, lang: Lang, most_rows: int) -> Html:
    if isinstance(part, Drawing):
        return Html(part.html)
    if isinstance(part, Bars):
        bars = [
            (name, share, tag("div", style=f"{_BAR};width:{15 * length:.2f}em"))
            for name, share, length in part.rows()
        ]
        return _table(Table(bars), lang)
    if isinstance(part, Table):
        if not part.may_cut or len(part.rows) <= most_rows:
            return _table(part, lang)
        cut = Message("results.first_rows", most=most_rows, count=len(part.rows))
        return tag("div", _table(Table(part.rows[:most_rows], part.header), lang), note(cut.worded(lang)))
    if isinstance(part, Note):
        return note(cell_text(part.text, lang))
    return tag("h4" if isinstance(part, Heading) else "p", _cell(part.text, lang))


def _table(table: Table, lang: Lang) -> Html:
    width = len(table.header or next(iter(table.rows), ()))
    sides = ["right" if table.holds_numbers(column) else "left" for column in range(width)]

    def row(cells: Iterable[Cell], headings: int) -> Html:
        drawn = (
            tag(
                "th" if i < headings else "td",
                _cell(cell, lang),
                style=f"text-align:{sides[i]};vertical-align:top",
            )
            for i, cell in enumerate(cells)
        )
        return tag("tr", *drawn)

    head = tag("thead", row(table.header, width)) if table.header else None
    body = tag("tbody", *(row(cells, 0 if table.header else 1) for cells in table.rows))
    return tag("table", head, body, style="margin-left:0;table-layout:auto")


def _cell(cell: Cell, lang: Lang) -> str:
    if isinstance(cell, Html):
        return cell
    if isinstance(cell, Stack):
        return tag("div", *(tag("div", _cell(one, lang)) for one in cell.cells))
    return code(cell.worded(lang)) if isinstance(cell, Code) else cell_text(cell, lang)
