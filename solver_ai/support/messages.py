"""Messages for the user: a code and its facts, worded in English or Portuguese when shown.

The wording is data, in `words/catalogue/TOPIC.toml`, where the code `TOPIC.NAME` is the table `[NAME]`
with the templates `en` and `pt`. A template is Python's format string, and also knows:

    {word!q}                users' text, quoted and cut short
    {n:round|rounds}        the first form for 1, else the second
    {share:.1%} {n:,}       numbers, with the language's own point and comma
    {names}                 a list, with commas; a message, in the same language
    {names:or}              a list whose last two items are joined by `or`
    {faults:lines}          a list, each item on an indented line of its own
"""

import os
import string
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any, Literal

Lang = Literal["en", "pt"]
LANGUAGES: tuple[Lang, ...] = ("en", "pt")
CATALOGUE = Path(__file__).parents[1] / "words" / "catalogue"
_DECIMAL_COMMA = str.maketrans(",.", ".,")


class Message(str):
    """A string that reads as its English text, and keeps its code and facts to be translated later."""

    code: str
    facts: Mapping[str, Any]

    def __new__(cls, code: str, /, **facts: Any) -> "Message":
        kept = {name: _picklable(fact) for name, fact in facts.items()}
        message = super().__new__(cls, say(code, "en", **kept))
        message.code, message.facts = code, kept
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], Mapping[str, Any]]:
        return (self.code,), self.facts

    def worded(self, lang: Lang, spec: str = "") -> str:
        return format(say(self.code, lang, **self.facts), spec)


def say(code: str, lang: Lang, /, **facts: Any) -> str:
    """The catalogue's template `code` in a language, filled with `facts`."""
    topic, _, name = code.partition(".")
    return _Formatter(lang).vformat(templates(topic)[name][lang], (), facts)


def worded(fact: Any, lang: Lang, spec: str = "") -> str:
    """Format a value as a template would. An object may have its own method `worded(lang, spec)`."""
    if "|" in spec:
        return spec.split("|")[int(fact != 1)]
    if hasattr(fact, "worded"):
        return fact.worded(lang, spec)
    if isinstance(fact, list | tuple):
        return _listed(fact, lang, spec)
    text = format(fact, spec)
    return text.translate(_DECIMAL_COMMA) if lang == "pt" and isinstance(fact, Number) else text


def _listed(items: Sequence[Any], lang: Lang, spec: str) -> str:
    if spec == "lines":
        return "".join(f"\n  {worded(item, lang)}" for item in items)
    if spec == "or" and len(items) > 1:
        return say("support.either", lang, most=items[:-1], last=items[-1])
    return ", ".join(worded(item, lang, "" if spec == "or" else spec) for item in items)


def quoted(text: object) -> str:
    """Quote users' text for a message: cut short, and with control characters escaped."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


@cache
def templates(topic: str) -> dict[str, dict[Lang, str]]:
    """The templates of one catalogue file, by name and language."""
    return tomllib.loads((CATALOGUE / f"{topic}.toml").read_text("utf-8"))


class _Formatter(string.Formatter):
    def __init__(self, lang: Lang) -> None:
        self.lang = lang

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return quoted(value) if conversion == "q" else super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        return worded(value, self.lang, format_spec)


def _picklable(fact: Any) -> Any:
    """Messages are pickled between workers, so a fact that is no plain value is kept as its text."""
    if isinstance(fact, BaseException):
        return getattr(fact, "message", None) or str(fact)
    if isinstance(fact, str | Number | os.PathLike | None) or hasattr(fact, "worded"):
        return fact
    return tuple(map(_picklable, fact)) if isinstance(fact, list | tuple) else str(fact)


# A callback that reports the formula that each sentence was parsed to. Only the command line sets one.
Listener = Callable[[Message], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def saying_back(to: Listener | None) -> Iterator[None]:
    """Within the block, report to `to` the formula that each sentence is parsed to. None reports nothing."""
    token = listener.set(to)
    try:
        yield
    finally:
        listener.reset(token)
