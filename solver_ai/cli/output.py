"""Printing. Users' text is never read as markup or as terminal codes, and any console can show the rest."""

import codecs
import json
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SUIT_LETTERS = {"en": "SHDC", "pt": "ECOP"}
_PLAIN = dict(zip("♠♥♦♣█–—─·×…→≥≤“”", [*"SHDC#---.x", "...", "->", ">=", "<=", '"', '"'], strict=True))


def make_streams_forgiving() -> None:
    """On a console that lacks a character, print its plain twin rather than fail."""

    def plainly(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        twins = (
            _PLAIN.get(c) or unicodedata.normalize("NFKD", c)[0]
            for c in error.object[error.start : error.end]
        )
        return "".join(twin if twin.isascii() else "?" for twin in twins), error.end

    codecs.register_error("solver-plain", plainly)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="solver-plain")


def use_suit_letters(lang: str) -> None:
    """Choose the suits' plain twins: to a Brazilian, C is hearts."""
    _PLAIN.update(zip("♠♥♦♣", _SUIT_LETTERS[lang], strict=True))


def harmless(text: object) -> str:
    """Text with its control characters made visible."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], str(text))


def console(stderr: bool = False) -> "Console":
    """A console that reads nothing as markup. Into a pipe it doesn't wrap."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 100_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: object = "", style: str | None = None) -> None:
    """Print a line."""
    console().print(harmless(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    """Print to standard error."""
    print(harmless(text), file=sys.stderr)


def heading(text: str) -> None:
    """Start a section."""
    say()
    say(text, "bold")


def show_table(
    rows: Iterable[Sequence[object]], headers: Sequence[str] = (), right: Sequence[int] = ()
) -> None:
    """Print aligned columns, which wrap on a narrow terminal. Those in `right` hold numbers."""
    from rich.table import Table

    table = Table(box=None, show_header=bool(headers), header_style="dim", padding=(0, 0, 0, 2))
    cells = [[harmless(cell) for cell in row] for row in rows]
    if headers and not _fits([headers, *cells]):  # a line for each row reads better than broken words
        for row in cells:
            say("; ".join(f"{title}: {cell}" for title, cell in zip(headers, row, strict=False) if cell))
        return
    for place in range(len(headers or next(iter(cells), ()))):
        title = harmless(headers[place]) if headers else ""
        table.add_column(title, overflow="fold", justify="right" if place in right else "left")
    for row in cells:
        table.add_row(*row)
    screen = console()
    with screen.capture() as drawn:
        screen.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _fits(rows: list[Sequence[str]]) -> bool:
    """Whether the console has room for every column's longest word."""
    words = (" ".join(map(str, column)).split() for column in zip_longest(*rows, fillvalue=""))
    return sum(2 + max(map(len, column), default=0) for column in words) <= console().width


def show_json(value: dict[str, Any]) -> None:
    """Print one JSON object; a figure that doesn't exist is null."""
    print(json.dumps(_finite(value), indent=2, default=str, allow_nan=False))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    value = value.item() if type(value).__module__ == "numpy" else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that draws a bar on a terminal. Meanwhile, whatever agents print goes to standard error."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with redirect_stdout(sys.stderr), bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
