"""Printing a result's parts (see `document.py`) on a terminal. Users' text is never read as markup."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .document import Cell, Drawing, Heading, Line, Note, Part, Table, cell_text
from .messages import Lang

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {Heading: "bold", Note: "dim"}


def harmless(text: object) -> str:
    """The text with its control characters escaped, so that it can't command the terminal."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], str(text))


def console(stderr: bool = False) -> "Console":
    """A rich console with markup off. Output to a pipe isn't wrapped."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 100_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def show(parts: Iterable[Part], lang: Lang) -> None:
    """Print a result's parts in a language."""
    screen, before = console(), None
    for part in parts:
        if before and _needs_blank_line(before, part):
            print()
        if isinstance(part, Table):
            _show_table(screen, part, lang)
        else:
            screen.print(_text(part.text, lang), style=_STYLES.get(type(part)), soft_wrap=True)
        before = part


def _needs_blank_line(before: Part, part: Part) -> bool:
    if isinstance(part, Note):
        return not isinstance(before, Note)
    if isinstance(part, Line):
        return isinstance(before, Table | Note)
    return isinstance(part, Heading | Drawing)


def _text(cell: Cell, lang: Lang) -> str:
    return harmless(cell_text(cell, lang))


def _show_table(screen: "Console", table: Table, lang: Lang) -> None:
    from rich.table import Table as Grid

    if not table.rows:
        return
    header = [_text(cell, lang) for cell in table.header]
    rows = [[_text(cell, lang) for cell in row] for row in table.rows]
    if header and not _fits([header, *rows], screen.width):  # a line for each row beats broken words
        for row in rows:
            named = (f"{title}: {cell}" for title, cell in zip(header, row, strict=True) if cell)
            screen.print("; ".join(named), soft_wrap=True)
        return
    grid = Grid(box=None, show_header=bool(header), header_style="dim", padding=(0, 0, 0, 2))
    for place, title in enumerate(header or [""] * len(rows[0])):
        grid.add_column(title, overflow="fold", justify="right" if table.holds_numbers(place) else "left")
    for row in rows:
        grid.add_row(*row)
    with screen.capture() as drawn:
        screen.print(grid)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _fits(rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether the width has room for every column's longest word."""
    words = (" ".join(column).split() for column in zip(*rows, strict=True))
    return sum(2 + max(map(len, column), default=0) for column in words) <= width
