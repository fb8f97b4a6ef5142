"""A room on disk: its charter on the first line, and a deed on each of the others.

Where a server keeps its journals and the host's key: with the user, since results folders get shared.
"""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from ..game.setup import add_guess_test, make_setup
from ..hosting.commands import Command
from ..hosting.members import Charter, Supplies
from ..hosting.room import Room
from ..runs.store import LIVE
from ..support.errors import InputError, RunError
from ..support.outputs import write_atomically
from ..support.text import system_reason
from .guard import digest

LOCK, TAG = "lock", "tag"


@contextmanager
def private_folder(out: Path) -> Iterator[Path]:
    """The one that goes with a results folder, for this server alone."""
    home = Path(os.environ.get("SOLVER_STATE") or user_state_path("solver-ai", appauthor=False))
    with ExitStack() as locks:
        try:
            locks.enter_context(_alone_in(out / LIVE))
            # By a tag and not by its path, so that the tables follow a results folder that is moved.
            folder = home / "tables" / digest(kept_token(out / LIVE / TAG))[:16]
            locks.enter_context(_alone_in(folder))  # a copy of the results has the same tag
            _take_over(out / LIVE, folder)
        except Timeout:
            raise InputError.of("web.already_served", folder=out) from None
        except OSError as error:
            place = error.filename or out
            raise InputError.of("runs.cannot_write_to", folder=place, reason=system_reason(error)) from None
        yield folder


def kept_token(file: Path) -> str:
    """A random text that outlasts a restart."""
    if not file.exists() or not file.read_bytes().strip():
        write_atomically({file: secrets.token_urlsafe(24).encode()}, RunError, durable=True)
    return file.read_text("ascii", "replace").strip()


def _alone_in(folder: Path) -> FileLock:
    """Two servers would write over each other's journals."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder / LOCK, timeout=0)


def _take_over(shared: Path, folder: Path) -> None:
    """Move what earlier releases kept among the results. A file goes only once its copy is whole."""
    for file in sorted(shared.iterdir()):
        if file.name not in (LOCK, TAG):
            data, copy = file.read_bytes(), folder / file.name
            # Journals only grow, so one that comes back from a backup must not undo later moves.
            if not copy.exists() or copy.stat().st_size < len(data):
                write_atomically({copy: data}, RunError, durable=True)
            file.unlink()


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

    def start(self, charter: Charter, first: Command) -> None:
        """Write a new room, with the deed of the person who opened it."""
        setup = charter.setup
        game = {"mode": setup.mode, "players": setup.players, "deck": setup.deck.definition}
        game["house_rules"] = setup.house_rules.model_dump(mode="json")
        head = json.dumps(charter._asdict() | {"setup": game, "format": FORMAT}).encode()
        write_atomically({self.path: head + b"\n" + _line(first)}, RunError, durable=True)
        self.deeds = 1

    def add(self, deed: Command) -> None:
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
                room.do(Command(**deed))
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


def _line(deed: Command) -> bytes:
    usual = Command._field_defaults
    stated = {name: value for name, value in deed._asdict().items() if value != usual.get(name, "")}
    return json.dumps(stated).encode() + b"\n"
