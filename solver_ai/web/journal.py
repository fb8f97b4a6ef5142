"""A room on disk: its charter on the first line, and a deed on each of the others."""

import json
import os
from contextlib import suppress
from pathlib import Path

from ..game.setup import add_guess_test, make_setup
from ..hosting.deeds import Deed
from ..hosting.members import Charter, Supplies
from ..hosting.room import Room
from ..support.errors import RunError
from ..support.outputs import write_atomically
from ..support.text import system_reason

FORMAT = 1


class Journal:
    """A deed is answered only once it is here, so whatever a player saw done survives a crash."""

    def __init__(self, path: Path) -> None:
        self.path, self.deeds = path, 0
        self._mark = path.with_suffix(".settled")

    @property
    def is_settled(self) -> bool:
        """Whether nothing was written since `settle`. If so, a new server can leave the room on disk."""
        with suppress(OSError):
            return self._mark.read_bytes() == self._length()
        return False

    def settle(self) -> None:
        """Note that every finished round is stored, and that the room waits for a person."""
        with suppress(OSError):  # then the next server looks for itself
            self._mark.write_bytes(self._length())

    def start(self, charter: Charter, first: Deed) -> None:
        """Write a new room, with the deed of the person who opened it."""
        setup = charter.setup
        game = {"mode": setup.mode, "players": setup.players, "deck": setup.deck.definition}
        game["house_rules"] = setup.house_rules.model_dump(mode="json")
        head = json.dumps(charter._asdict() | {"setup": game, "format": FORMAT}).encode()
        write_atomically({self.path: head + b"\n" + _line(first)}, RunError, durable=True)
        self.deeds = 1

    def add(self, deed: Deed) -> None:
        """Write one deed through to the disk."""
        try:
            with self.path.open("ab") as file:
                file.write(_line(deed))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RunError.of("outputs.cannot_write", path=self.path, reason=system_reason(error)) from None
        self.deeds += 1

    def room(self, supplies: Supplies) -> Room:
        """The room as it stood after its last whole line. A line that a crash cut short is dropped."""
        try:
            data = self.path.read_bytes()
            *lines, torn = data.split(b"\n")
            head, *deeds = map(json.loads, lines)
            if head.pop("format") != FORMAT:
                raise ValueError
            add_guess_test(head["setup"])
            head |= {"setup": make_setup(**head["setup"]), "agents": tuple(head["agents"])}
            room = Room(Charter(**head), supplies)
            for deed in deeds:
                room.do(Deed(**deed))
            if torn:
                os.truncate(self.path, len(data) - len(torn))
        except OSError as error:
            raise RunError.of("runs.cannot_read", path=self.path, reason=system_reason(error)) from None
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise RunError.of("web.damaged_journal", path=self.path) from error
        self.deeds = len(deeds)
        return room

    def _length(self) -> bytes:
        return b"%d" % self.path.stat().st_size


def _line(deed: Deed) -> bytes:
    usual = Deed._field_defaults
    stated = {name: value for name, value in deed._asdict().items() if value != usual.get(name, "")}
    return json.dumps(stated).encode() + b"\n"
