"""What a result shows (headings, lines, tables), as data in no language, and its rendering as HTML.

`console.py` renders the same parts on a terminal. A cell is a `Message`, users' text, a whole number that
names something (a seat, a turn), None for a blank, a list of cells, or an `Amount`, `Text` or `Stack`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup as Html

from .messages import Lang, Message, worded
from .text import plain_line

Cell = Any
MOST_ROWS = 60  # of a table that may be cut


@dataclass(frozen=True)
class Amount:
    """A number or an `Estimate` with a format spec, shown with the language's decimal mark."""

    value: Any
    spec: str = ","

    def worded(self, lang: Lang, spec: str = "") -> str:
        return "" if self.value is None else worded(self.value, lang, self.spec)


@dataclass(frozen=True)
class Text:
    """Text that is made once the language is known, as in `Text(rule.describe)`."""

    make: Callable[[Lang], str]

    def worded(self, lang: Lang, spec: str = "") -> str:
        return self.make(lang)


class Code(Text):
    """A rule's formula, shown as code: `Code(rule.in_language)`."""


class Stack:
    """Several cells, one below the other, in a single table cell."""

    def __init__(self, *cells: Cell) -> None:
        self.cells = [cell for cell in cells if cell is not None]

    def worded(self, lang: Lang, spec: str = "") -> str:
        return "\n  ".join(worded(cell, lang) for cell in self.cells)


@dataclass(frozen=True)
class Heading:
    """A section's title."""

    text: Cell


@dataclass(frozen=True)
class Line:
    """A paragraph of a sentence or two."""

    text: Cell


@dataclass(frozen=True)
class Note:
    """A footnote, in small print."""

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
class Drawing:
    """A part that renders itself, such as a layout: as one line of text, and as escaped HTML."""

    text: str
    html: str


Part = Heading | Line | Note | Table | Drawing


class Shown:
    """Base of the results that Jupyter, the report and the commands can all display."""

    def parts(self) -> Iterable[Part]:
        """The result's headings, lines, tables and notes."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return str(as_html(self.parts(), "en"))


def cell_text(cell: Cell, lang: Lang) -> str:
    """A cell as plain text in a language."""
    return "" if cell is None else worded(cell, lang)


def titles(*names: str) -> list[Message]:
    """Column titles, by their names in the catalogue's topic `columns`."""
    return [Message(f"columns.{name}") for name in names]


def as_html(parts: Iterable[Part], lang: Lang, most_rows: int = MOST_ROWS) -> Html:
    """Render a result's parts as HTML in a language."""
    return Html(shown(*(_part(part, lang, most_rows) for part in parts)))


def tag(name: str, *parts: object, style: str = "") -> Html:
    """An HTML element around `parts`. Each is escaped unless it is `Html`, and None is left out."""
    inner = (part if isinstance(part, Html) else plain_line(str(part)) for part in parts if part is not None)
    styled = Html(' style="{}"').format(style) if style else ""
    return Html("<{0}{1}>{2}</{0}>").format(name, styled, Html().join(inner))


def code(text: object) -> Html:
    """A rule's formula as HTML."""
    return tag("code", text, style="white-space:normal")


def note(text: str) -> Html:
    """A footnote as HTML."""
    return tag("p", text, style="font-size:0.85em;opacity:0.75")


def shown(*parts: object) -> str:
    """Wrap an object's HTML so that Jupyter doesn't typeset text between dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{tag("div", *parts)}</div>'


def _part(part: Part, lang: Lang, most_rows: int) -> Html:
    if isinstance(part, Drawing):
        return Html(part.html)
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
    styles = [f"text-align:{side};vertical-align:top" for side in sides]

    def row(cells: Iterable[Cell], headings: int) -> Html:
        kinds = ["th"] * headings + ["td"] * (width - headings)
        return tag("tr", *(tag(kinds[i], _cell(cell, lang), style=styles[i]) for i, cell in enumerate(cells)))

    head = tag("thead", row(table.header, width)) if table.header else None
    body = tag("tbody", *(row(cells, 0 if table.header else 1) for cells in table.rows))
    return tag("table", head, body, style="margin-left:0;table-layout:auto")


def _cell(cell: Cell, lang: Lang) -> str:
    if isinstance(cell, Html):
        return cell
    if isinstance(cell, Stack):
        return tag("div", *(tag("div", _cell(one, lang)) for one in cell.cells))
    return code(cell.worded(lang)) if isinstance(cell, Code) else cell_text(cell, lang)
