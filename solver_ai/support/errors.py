"""The errors that users see: bad input (exit 2) and a failed run (exit 1)."""

import importlib
import traceback
from collections.abc import Mapping
from types import ModuleType
from typing import Any, Self

from .messages import Lang, Message, worded


class SolverError(Exception):
    """Base of the errors whose message is written for the user.

    The library's own have the `code` and `facts` of their `Message`. One made from plain text has neither.
    """

    @classmethod
    def of(cls, code: str, /, **facts: Any) -> Self:
        """The error whose message is the catalogue's entry `code`."""
        return cls(Message(code, **facts))

    @property
    def message(self) -> str:
        """What went wrong, without a `ParseError`'s excerpt."""
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else str(self)

    @property
    def code(self) -> str | None:
        """The error's entry in the catalogue, such as `rules.empty`."""
        return getattr(self.args and self.args[0], "code", None)

    @property
    def facts(self) -> Mapping[str, Any]:
        """The values that fill the message's template."""
        return getattr(self.args and self.args[0], "facts", {})

    def in_language(self, lang: Lang) -> str:
        """The whole error in English (`en`) or Brazilian Portuguese (`pt`)."""
        return worded(self.message, lang)


class InputError(SolverError, ValueError):
    """A rule, card, file or option can't be used. Nothing has been written."""


class ParseError(InputError):
    """An error at one place in a rule or a layout."""

    def __init__(self, reason: str, text: str, offset: int) -> None:
        super().__init__(reason, text, offset)
        self.reason, self.text, self.offset = reason, text, offset

    def __str__(self) -> str:
        return self.in_language("en")

    @property
    def message(self) -> str:
        return Message("support.at_column", column=self.offset + 1, reason=self.reason)

    @property
    def excerpt(self) -> str:
        """Two lines: the text around the error, and a caret under its place."""
        start = max(0, self.offset - 45)
        around = "".join(c if c.isprintable() else " " for c in self.text[start : start + 76])
        return f"  {around}\n  {' ' * (self.offset - start)}^"

    def in_language(self, lang: Lang) -> str:
        return f"{super().in_language(lang)}\n{self.excerpt}"


class RunError(SolverError, RuntimeError):
    """A run stopped. Its finished shards stay."""


class AgentError(RunError):
    """An agent or a Master raised, or made an illegal move."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which of our extras installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError.of("support.missing_library", module=module, reason=error, extra=extra) from error


def raised(error: BaseException) -> Message:
    """A message that says which exception a plug-in raised, and at which line."""
    file, line = place_of(error)
    return Message("game.raised", kind=type(error).__name__, said=str(error)[:300], file=file, line=line)


def place_of(error: BaseException) -> tuple[str, int | None]:
    """The file's name and the line at which an error was raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return frame.filename.replace("\\", "/").rpartition("/")[2], frame.lineno
