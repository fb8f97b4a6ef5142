"""What agents and Masters are called in the tables."""

import os
from collections.abc import Hashable
from typing import Any

MOST_CHARACTERS = 80


def option_text(value: Any) -> str:
    """An option's value, or just its kind where its text is abridged or differs from process to process."""
    if _is_plain(value):
        return str(value)
    if isinstance(name := getattr(value, "__name__", None), str):
        return name
    text = str(value)
    unfit = len(text) > MOST_CHARACTERS or any(sign in text for sign in ("0x", "...", "{", "\n"))
    return type(value).__name__ if unfit else text


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | os.PathLike | None)


class Roster:
    """Tells apart plug-ins that share a name, as `Mine` and `Mine#2`."""

    def __init__(self) -> None:
        self._namesakes: dict[str, dict[Hashable, int]] = {}

    def name(self, name: str, identity: Hashable) -> str:
        """The name for this one; the first keeps its own."""
        known = self._namesakes.setdefault(name, {})
        number = known.setdefault(identity, len(known) + 1)
        return name if number == 1 else f"{name}#{number}"
