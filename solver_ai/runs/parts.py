"""A replaceable part of an agent, such as its prior, given in any of the ways that an agent is."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from ..support.messages import Message
from .plugins import Plugin, find


@dataclass(frozen=True)
class Part:
    """An agent's option that names an object. It travels to workers with its source. See `Part.of`."""

    _given: Any

    @classmethod
    def of(cls, given: Any, base: type) -> "Part":
        """From an instance of `base`, a subclass, `FILE.py:Class` or `module:Class`."""
        if isinstance(given, Part):
            return given
        if isinstance(given, str) and ":" in given:
            given = find(given, Path(), Message("runs.part"))
        found = given.load() if isinstance(given, Plugin) else given
        if not (issubclass(found, base) if isinstance(found, type) else isinstance(found, base)):
            raise InputError.of(
                "runs.not_a_part", given=getattr(found, "__name__", found), base=base.__name__
            )
        return cls(given)

    def __getstate__(self) -> dict[str, Any]:
        return {"_given": self._given}

    @cached_property
    def instance(self) -> Any:
        """The object itself, made once in each process that is sent it."""
        found = self._given.load() if isinstance(self._given, Plugin) else self._given
        return found() if isinstance(found, type) else found
