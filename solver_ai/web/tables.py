"""The tables of a server. A table is a room in play, whose agents move by themselves.

Each command is carried out, written to the table's journal, and only then announced to the browsers.
"""

import asyncio
import logging
import math
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..hosting.room import MOVES, Command, Resources, Room, RoomSettings
from ..inference.hindsight import Moment, moments
from ..support.errors import SolverError
from ..support.messages import Message
from ..support.text import system_reason
from .background import BackgroundProcess
from .guard import HttpError, ServerLimits
from .journal import Journal

TABLE_NAME = "[0-9a-f]{16}"
RETRY_SECONDS = 5
log = logging.getLogger("solver.serve")


class Tables:
    """Every table of a server, and what they share. One that isn't in memory is read from its journal."""

    def __init__(self, folder: Path, resources: Resources, limits: ServerLimits, pause: float) -> None:
        self.folder, self.resources, self.limits, self.pause = folder, resources, limits, pause
        self.in_memory: dict[str, LiveTable] = {}
        self.agent_thread = ThreadPoolExecutor(1)  # agents expect to think one at a time
        self.agent_lock = asyncio.Lock()  # taken before a table's own, so that a queued table stays open
        self.hindsight = BackgroundProcess(limits.tables, limits.job_seconds)
        self.closing, self._tasks, self._admitting = False, set[asyncio.Task[None]](), asyncio.Lock()

    async def open(self, settings: RoomSettings, first: Command) -> "LiveTable":
        """A new table, with its first person seated."""
        Room(settings, self.resources).do(first)  # a bad nickname is refused before anything is written
        journal = self._journal(secrets.token_hex(8))
        async with self._admitting:
            self._make_space()
            await asyncio.to_thread(journal.start, settings, first)
            return await self._load(journal)

    async def find(self, name: str) -> "LiveTable":
        """The table with this name."""
        if name not in self.in_memory:
            if not re.fullmatch(TABLE_NAME, name) or not self._journal(name).path.exists():
                raise HttpError.of_status(404, "web.no_table")
            async with self._admitting:
                if name not in self.in_memory:
                    self._make_space()
                    await self._load(self._journal(name))
        self.in_memory[name].visited = time.monotonic()
        return self.in_memory[name]

    async def resume(self) -> None:
        """Load every table that may have a round to store or an agent to move, however many they are."""
        for journal in map(Journal, sorted(self.folder.glob("*.jsonl"))):
            try:
                if re.fullmatch(TABLE_NAME, journal.path.stem) and not journal.is_settled:
                    (await self._load(journal)).visited = -math.inf  # once at rest, it gives up its place
            except SolverError as error:
                log.error("%s", error)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run a task beside the requests, until the server closes."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def close(self) -> None:
        """Stop the agents, which go on at the next start, and answer the waiting browsers."""
        self.closing = True
        for task in self._tasks:
            task.cancel()
        self.hindsight.stop()
        for table in self.in_memory.values():
            table.announce()

    def _journal(self, name: str) -> Journal:
        return Journal(self.folder / f"{name}.jsonl")

    async def _load(self, journal: Journal) -> "LiveTable":
        table = LiveTable(self, await asyncio.to_thread(journal.room, self.resources), journal)
        self.in_memory[table.name] = table
        return table

    def _make_space(self) -> None:
        """Drop idle tables from memory, and refuse one more if that isn't enough."""
        for name, table in list(self.in_memory.items()):
            if time.monotonic() - table.visited > self.limits.idle_seconds and table.is_at_rest:
                del self.in_memory[name]
        if len(self.in_memory) >= self.limits.tables:
            raise HttpError.of_status(503, "web.too_many_tables", most=self.limits.tables)


class LiveTable:
    """A room and its journal. Hold `lock` to look at the room, since commands run on other threads."""

    def __init__(self, tables: Tables, room: Room, journal: Journal) -> None:
        self.tables, self.room, self.journal, self.name = tables, room, journal, journal.path.stem
        self.lock, self._changed = asyncio.Lock(), asyncio.Event()
        self._epoch, self._changes = secrets.token_hex(4), 0  # the count starts again at each load
        self.visited = time.monotonic()
        self.last_seen = dict.fromkeys(range(len(room.members)), self.visited)  # by chair
        self.beliefs: dict[int, list[Moment] | None] = {}  # by rounds dealt; None while they are worked out
        self.responses: dict[object, str] = {}  # those drawn since the last change, by who was looking
        self.failures: dict[str, Message] = {}  # work that keeps failing, by its message's code
        self._asked_at: float | None = None  # when the present move fell due; unknown across a restart
        self._stored: dict[int, bool] = {}  # by round, whether it was stored with its verdict
        self._ahead_of_journal = False
        self._driver = tables.start(self._drive())

    @property
    def version(self) -> str:
        """A text that differs after every change."""
        return f"{self._epoch}.{self._changes}"

    @property
    def is_at_rest(self) -> bool:
        """Whether nothing is left to do until a person comes."""
        return self._driver.done() and not self.lock.locked()

    def is_absent(self, chair: int) -> bool:
        """Whether a chair's browser has been silent for a while."""
        return time.monotonic() - self.last_seen[chair] > self.tables.limits.absent_seconds

    async def do(self, make_command: Callable[[], Command]) -> None:
        """Carry out a person's command. `make_command` runs under the lock, so it may look at the room."""
        arrived = time.monotonic()
        async with self.lock:
            if self._ahead_of_journal:
                await asyncio.to_thread(self._roll_back)
            command = make_command()
            if command.kind in MOVES and self._asked_at is not None:
                command = command._replace(seconds=round(max(arrived - self._asked_at, 0), 2))
            await asyncio.to_thread(self._commit, command)
        self.announce()
        if self._driver.done():
            self._driver = self.tables.start(self._drive())

    async def changed_from(self, version: str, seconds: float) -> None:
        """Wait until the table differs from a version, or for so many seconds."""
        if version == self.version and not self.tables.closing:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), seconds)

    def announce(self) -> None:
        """Wake the browsers that wait for a change."""
        self.responses.clear()
        self._changed.set()
        self._changes, self._changed = self._changes + 1, asyncio.Event()

    def start_hindsight(self) -> None:
        """Work out the likeliest rule after each card of an ended round, now that someone is looking."""
        if self.room.stage == "ended" and (dealt := len(self.room.rounds)) not in self.beliefs:
            self.beliefs, game = {dealt: None}, self.room.host.game
            evidence = game.setup, game.rule, game.layout, self.room.host.heard_by(None)
            self.tables.start(self._hindsight(dealt, evidence))

    async def _hindsight(self, dealt: int, evidence: tuple[Any, ...]) -> None:
        try:
            found = await self.tables.hindsight.run(_beliefs, *evidence)
        except SolverError as error:
            log.error("%s", error)
            found = []
        if dealt in self.beliefs:
            self.beliefs[dealt] = found
            self.announce()

    def _commit(self, command: Command | None) -> None:
        """Carry out a command, or with None the room's own next step, and write it to the journal."""
        moment = self.room.moment
        if command is None:
            command = self.room.step()
        else:
            self.room.do(command)
        try:
            self.journal.add(command)
        except SolverError:
            self._ahead_of_journal = True
            self._roll_back()
            raise
        if self.room.moment != moment:
            self._asked_at = time.monotonic()

    def _roll_back(self) -> None:
        """Undo a command that the journal didn't take. If it can't be read either, callers try again."""
        self.room, self._ahead_of_journal = self.journal.room(self.tables.resources), False

    async def _drive(self) -> None:
        """Store finished rounds and make the moves that need no person, until neither is left."""
        while True:
            version = self.version
            await self._attempt(self._store, "web.not_stored")  # the journal has it, so play needn't wait
            await self._attempt(self._step, "web.cannot_go_on")
            async with self.lock:  # or a command that is written but not yet announced would count as settled
                if version == self.version and not self.failures:
                    return self.journal.settle()
            await self.changed_from(version, RETRY_SECONDS)

    async def _attempt(self, work: Callable[[], Awaitable[None]], code: str) -> None:
        """While the work keeps failing, the page shows the message `code`. The terminal is told once."""
        try:
            await work()
        except Exception as error:
            if code not in self.failures:
                log.error("%s", error, exc_info=not isinstance(error, SolverError))
                self.failures[code] = Message(code, reason=_public_reason(error))
                self.announce()
        else:
            if self.failures.pop(code, None):
                self.announce()

    async def _store(self) -> None:
        """Store each round as it ends, and again with its verdict."""
        async with self.lock:
            over = {number: host.settled for number, host in enumerate(self.room.rounds) if host.ended}
            due = sorted(number for number, _ in over.items() - self._stored.items())
            label = f"table-{self.name[:8]}"  # the whole name would open the table to onlookers
            rounds = {f"{label}-{number}": self.room.rounds[number].recorded(label) for number in due}
        if rounds:
            await asyncio.to_thread(self.room.logbook.add, rounds)
            self._stored = over

    async def _step(self) -> None:
        async with self.lock:
            if not self.room.can_step:
                return
            plays_card = self.room.stage == "playing" and self.room.host.game.phase == "play"
        await asyncio.sleep(self.tables.pause * plays_card)  # so that people can follow
        async with self.tables.agent_lock, self.lock:
            if self._ahead_of_journal:
                await asyncio.to_thread(self._roll_back)
            if self.room.can_step:
                await asyncio.wrap_future(self.tables.agent_thread.submit(self._commit, None))
        self.announce()


def _public_reason(error: Exception) -> str:
    """The system's reason for an error, such as a full disk. Any other may name files, or a secret."""
    causes = (system_reason(one) for one in (error, error.__context__) if isinstance(one, OSError))
    return next(causes, Message("web.see_the_terminal"))


def _beliefs(*evidence: Any) -> list[Moment]:
    return list(moments(*evidence))[::-1]
