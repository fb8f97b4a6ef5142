"""What commands print beside their results: JSON, complaints and progress, on any console."""

import codecs
import json
import math
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import cache
from typing import Any

from ..support.console import console, harmless
from ..support.messages import Lang, Message, say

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


def complain(text: str) -> None:
    """Print to standard error."""
    print(harmless(text), file=sys.stderr)


def sayer(lang: Lang) -> Callable[[Message], None]:
    """Says a message on standard error, once however often it is given."""
    return cache(lambda message: complain(message.worded(lang)))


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
