"""A table's journal: its room's settings on the first line, and a command on each of the others.

Journals hold secrets, so they are kept with the host's key in the user's own folder, apart from the results.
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
from ..hosting.room import Command, Resources, Room, RoomSettings
from ..runs.recorded_rounds import PERSON, Player
from ..runs.store import LIVE
from ..support.errors import InputError, RunError
from ..support.outputs import write_atomically
from ..support.text import system_reason
from .guard import digest

FORMAT = 1
LOCK, TAG = "lock", "tag"


class Journal:
    """A room's write-ahead log. A command is answered only once it is here, so no crash loses a move."""

    def __init__(self, path: Path) -> None:
        self.path, self.commands = path, 0
        self._mark = path.with_suffix(".settled")

    @property
    def is_settled(self) -> bool:
        """Whether nothing was written since `settle`. If so, a new server can leave the room on disk."""
        with suppress(OSError):
            return self._mark.read_bytes() == b"%d" % self.path.stat().st_size
        return False

    def settle(self) -> None:
        """Note that every finished round is stored, and that the room waits for a person."""
        with suppress(OSError):  # then the next server looks for itself
            self._mark.write_bytes(b"%d" % self.path.stat().st_size)

    def start(self, settings: RoomSettings, first: Command) -> None:
        """Write a new room, with the command of the person who opened it."""
        setup, agents = settings.setup, [one.agent for one in settings.players if one.agent != PERSON]
        game = {"mode": setup.mode, "players": setup.players, "deck": setup.deck.definition}
        game["house_rules"] = setup.house_rules.model_dump(mode="json")
        chairs = {"people": len(settings.players) - len(agents), "agents": agents}  # people come first
        head = {"setup": game, "master": settings.master, **chairs, "seed": settings.seed, "format": FORMAT}
        write_atomically(
            {self.path: json.dumps(head).encode() + b"\n" + _line(first)}, RunError, durable=True
        )

    def add(self, command: Command) -> None:
        """Write one command through to the disk."""
        try:
            with self.path.open("ab") as file:
                file.write(_line(command))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RunError.of("outputs.cannot_write", path=self.path, reason=system_reason(error)) from None
        self.commands += 1

    def room(self, resources: Resources) -> Room:
        """The room as it stood after its last whole line. A line that a crash cut short is dropped."""
        try:
            data = self.path.read_bytes()
            *lines, torn = data.split(b"\n")
            head, *commands = map(json.loads, lines)
            if head["format"] != FORMAT:
                raise ValueError
            add_guess_test(head["setup"])
            setup, players = make_setup(**head["setup"]), [Player()] * head["people"]
            players += map(Player, head["agents"])
            room = Room(RoomSettings(setup, head["master"], players, head["seed"]), resources)
            for command in commands:
                room.do(Command(**command))
            if torn:
                os.truncate(self.path, len(data) - len(torn))
        except OSError as error:
            raise RunError.of("runs.cannot_read", path=self.path, reason=system_reason(error)) from None
        except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
            raise RunError.of("web.damaged_journal", path=self.path) from error
        self.commands = len(commands)
        return room


def _line(command: Command) -> bytes:
    defaults = Command._field_defaults
    stated = {name: value for name, value in command._asdict().items() if value != defaults.get(name, "")}
    return json.dumps(stated).encode() + b"\n"


@contextmanager
def private_folder(out: Path) -> Iterator[Path]:
    """The folder of journals that goes with a results folder, locked against other servers."""
    home = Path(os.environ.get("SOLVER_STATE") or user_state_path("solver-ai", appauthor=False))
    with ExitStack() as locks:
        try:
            locks.enter_context(_lock_of(out / LIVE))
            # By a tag and not by its path, so that the tables follow a results folder that is moved.
            folder = home / "tables" / digest(lasting_token(out / LIVE / TAG))[:16]
            locks.enter_context(_lock_of(folder))  # a copy of the results has the same tag
            _move_old_journals(out / LIVE, folder)
        except Timeout:
            raise InputError.of("web.already_served", folder=out) from None
        except OSError as error:
            place = error.filename or out
            raise InputError.of("runs.cannot_write_to", folder=place, reason=system_reason(error)) from None
        yield folder


def lasting_token(file: Path) -> str:
    """The random token in a file, which is made if there is none."""
    if not file.exists() or not file.read_bytes().strip():
        write_atomically({file: secrets.token_urlsafe(24).encode()}, RunError, durable=True)
    return file.read_text("ascii", "replace").strip()


def _lock_of(folder: Path) -> FileLock:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder / LOCK, timeout=0)


def _move_old_journals(shared: Path, folder: Path) -> None:
    """Move the journals and key that version 0.2 kept among the results, each once its copy is whole."""
    for file in sorted(shared.iterdir()):
        if file.name not in (LOCK, TAG):
            data, copy = file.read_bytes(), folder / file.name
            # Journals only grow, so one that comes back from a backup must not undo later moves.
            if not copy.exists() or copy.stat().st_size < len(data):
                write_atomically({copy: data}, RunError, durable=True)
            file.unlink()
