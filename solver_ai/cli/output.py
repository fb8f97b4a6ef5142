"""What commands print beside their tables: JSON, errors and progress bars, on any console."""

import codecs
import json
import math
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any

from ..support.console import console, harmless, show
from ..support.document import Line, Part
from ..support.messages import Lang, Message, say

_SUIT_LETTERS = {"en": "SHDC", "pt": "ECOP"}  # to a Brazilian, C is hearts
_ASCII = dict(zip("█–—─·×…→≥≤“”", [*"#---.x", "...", "->", ">=", "<=", '"', '"'], strict=True))


def make_streams_forgiving(lang: Lang) -> None:
    """On a console that can't encode a character, print the nearest ASCII rather than fail."""
    known = _ASCII | dict(zip("♠♥♦♣", _SUIT_LETTERS[lang], strict=True))

    def plainly(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        lacking = error.object[error.start : error.end]
        nearest = (known.get(char) or unicodedata.normalize("NFKD", char)[0] for char in lacking)
        return "".join(text if text.isascii() else "?" for text in nearest), error.end

    codecs.register_error("solver-plain", plainly)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="solver-plain")


def complain(text: str) -> None:
    """Print to standard error."""
    print(harmless(text), file=sys.stderr)


def show_result(as_json: bool, data: dict[str, Any], parts: Iterable[Part | Message], lang: Lang) -> None:
    """Print a command's result: `data` with `--json`, else `parts`, in which a message is a line."""
    if as_json:
        show_json(data)
    else:
        show((Line(part) if isinstance(part, Message) else part for part in parts), lang)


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
def progress_bar(code: str, lang: Lang) -> Iterator[Callable[[int, int], None]]:
    """A callback that draws a bar on a terminal. Meanwhile, whatever agents print goes to standard error."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    label = say(code, lang)
    columns = label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    # Older versions of rich print a blank line when even a disabled bar stops.
    with redirect_stdout(sys.stderr), nullcontext() if bar.disable else bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
