"""Drawing a result's parts as HTML, for Jupyter and the report. Whatever is not `Html` is escaped."""

import html
from collections.abc import Iterable

from .messages import Lang, Message
from .parts import Bars, Cell, Code, Drawing, Heading, Note, Part, Stack, Table, cell_text
from .text import plain_line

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
