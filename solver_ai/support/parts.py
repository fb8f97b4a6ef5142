"""What a result shows, as data in no language. `terminal.py` and `markup.py` draw it.

A cell is a `Message`, users' text, a whole number that names something (a seat, a turn), None for a blank,
a list of cells, or one of the classes here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .messages import Lang, Message, worded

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
