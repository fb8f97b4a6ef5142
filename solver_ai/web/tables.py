"""Opening tables, finding them again, and keeping their number within the limit.

A room in play: each deed is done, written down and then announced, and the agents move by themselves.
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

from ..hosting.commands import MOVES, Command
from ..hosting.members import Charter, Supplies
from ..hosting.room import Room
from ..inference.hindsight import Moment, moments
from ..runs.playtests import Logbook
from ..support.errors import SolverError
from ..support.messages import Message
from ..support.text import system_reason
from .background import Background
from .guard import Refusal, ServerLimits
from .journal import Journal

RETRY_SECONDS = 5
log = logging.getLogger("solver.serve")


class Services:
    """What the tables of a server share."""

    def __init__(self, logbook: Logbook, supplies: Supplies, limits: ServerLimits, pause: float) -> None:
        self.logbook, self.supplies, self.limits, self.pause = logbook, supplies, limits, pause
        self.thinker = ThreadPoolExecutor(1)  # agents expect to think one at a time
        self.thinking = asyncio.Lock()  # taken before a table's own, so that a table in the queue stays open
        self.looking_back = Background(limits.tables, limits.job_seconds)
        self.closing, self._tasks = False, set[asyncio.Task[None]]()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run something beside the requests, until the server closes."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def close(self) -> None:
        """Stop the agents. They go on at the next start."""
        self.closing = True
        for task in self._tasks:
            task.cancel()
        self.looking_back.stop()


class LiveTable:
    """A room and its journal. Hold `lock` to look at the room, since deeds are done on other threads."""

    def __init__(self, services: Services, name: str, room: Room, journal: Journal) -> None:
        self.services, self.name, self.room, self._journal = services, name, room, journal
        self.lock, self._changed = asyncio.Lock(), asyncio.Event()
        self._life, self._changes = secrets.token_hex(4), 0  # the count starts again with the server
        self.visited = time.monotonic()
        self.seen = dict.fromkeys(range(len(room.members)), self.visited)  # by chair
        self.beliefs: dict[int, list[Moment] | None] = {}  # by round; None while they are worked out
        self.shown: dict[object, str] = {}  # the answers given since the last change, by who was looking
        self._asked_at: float | None = None  # when the present move fell due; unknown across a restart
        self.troubles: dict[str, Message] = {}  # what keeps failing, by its code
        self._stored: dict[int, bool] = {}  # by round, whether with its verdict
        self._unwritten = False
        self._driver = services.start(self._drive())

    @property
    def version(self) -> str:
        """Differs after every change."""
        return f"{self._life}.{self._changes}"

    @property
    def is_at_rest(self) -> bool:
        """Whether nothing is left to do until a person comes."""
        return self._driver.done() and not self.lock.locked()

    @property
    def is_used_up(self) -> bool:
        """Whether its journal has reached the limit."""
        return self._journal.deeds >= self.services.limits.deeds

    def is_absent(self, chair: int) -> bool:
        """Whether a chair's browser has been silent for a while."""
        return time.monotonic() - self.seen[chair] > self.services.limits.absent_seconds

    async def do(self, deed_for: Callable[[], Command]) -> None:
        """Do a person's deed. `deed_for` looks at the room and makes it, with nothing done in between."""
        arrived = time.monotonic()
        async with self.lock:
            if self._unwritten:
                await asyncio.to_thread(self._go_back)
            deed = deed_for()
            if deed.kind in MOVES and self._asked_at is not None:
                deed = deed._replace(seconds=round(max(arrived - self._asked_at, 0), 2))
            await asyncio.to_thread(self._written, deed)
        self.announce()
        if self._driver.done():
            self._driver = self.services.start(self._drive())

    async def changed_from(self, version: str, seconds: float) -> None:
        """Wait until there is something new to show, or for so long."""
        if version == self.version and not self.services.closing:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), seconds)

    def look_back(self) -> None:
        """Start on the beliefs of a round that has ended, now that someone is there to see them."""
        if self.room.stage == "ended" and (round := self.room.round).number not in self.beliefs:
            self.beliefs, game = {round.number: None}, round.host.game
            evidence = game.setup, game.rule, game.layout, round.host.heard_by(None)
            self.services.start(self._look_back(round.number, evidence))

    def announce(self) -> None:
        """Wake the browsers that wait."""
        self.shown.clear()
        self._changed.set()
        self._changes, self._changed = self._changes + 1, asyncio.Event()

    def _written(self, deed: Command | None) -> None:
        """Do a deed, or else the room's own next step, and write it down."""
        moment = self.room.moment
        if deed is None:
            deed = self.room.step()
        else:
            self.room.do(deed)
        try:
            self._journal.add(deed)
        except SolverError:
            self._unwritten = True
            self._go_back()
            raise
        if self.room.moment != moment:
            self._asked_at = time.monotonic()

    def _go_back(self) -> None:
        """What isn't on the disk didn't happen."""
        self.room, self._unwritten = self._journal.room(self.services.supplies), False

    async def _drive(self) -> None:
        """Store what is finished and make the moves that need no person, until neither is left."""
        while True:
            version = self.version
            await self._attempt(self._store, "web.not_stored")  # the journal has it, so play needn't wait
            await self._attempt(self._step, "web.cannot_go_on")
            async with self.lock:  # or a deed that is written but not yet announced would count as settled
                if version == self.version and not self.troubles:
                    return self._journal.settle()
            await self.changed_from(version, RETRY_SECONDS)

    async def _attempt(self, work: Callable[[], Awaitable[None]], code: str) -> None:
        """While the work keeps failing, the table is told so. The terminal is told once."""
        try:
            await work()
        except Exception as error:
            if code not in self.troubles:
                log.error("%s", error, exc_info=not isinstance(error, SolverError))
                self.troubles[code] = Message(code, reason=_fit_to_show(error))
                self.announce()
        else:
            if self.troubles.pop(code, None):
                self.announce()

    async def _store(self) -> None:
        """A round is stored as it ends, and again with its verdict."""
        async with self.lock:
            over = {one.number: one.outcome is not None for one in self.room.rounds if one.host.ended}
            due = sorted(number for number, _ in over.items() - self._stored.items())
            # Its name opens the table to onlookers, so the results get only a part of it.
            label = f"table-{self.name[:8]}"
            rounds = {f"{label}-{number}": self.room.rounds[number].recorded(label) for number in due}
        if rounds:
            await asyncio.to_thread(self.services.logbook.add_all, rounds)
            self._stored = over

    async def _step(self) -> None:
        async with self.lock:
            if not self.room.can_step:
                return
            plays_card = self.room.stage == "playing" and self.room.round.host.game.phase == "play"
        await asyncio.sleep(self.services.pause * plays_card)  # so that people can follow
        async with self.services.thinking, self.lock:
            if self._unwritten:
                await asyncio.to_thread(self._go_back)
            if self.room.can_step:
                await asyncio.get_running_loop().run_in_executor(self.services.thinker, self._written, None)
        self.announce()

    async def _look_back(self, number: int, evidence: tuple[Any, ...]) -> None:
        try:
            found = await self.services.looking_back.run(_beliefs, *evidence)
        except SolverError as error:
            log.error("%s", error)
            found = []
        if number in self.beliefs:
            self.beliefs[number] = found
            self.announce()


def _fit_to_show(error: Exception) -> str:
    """The system's reason, as a full disk. Any other may name the server's files, or a secret."""
    causes = (system_reason(one) for one in (error, error.__context__) if isinstance(one, OSError))
    return next(causes, Message("web.see_the_terminal"))


def _beliefs(*evidence: Any) -> list[Moment]:
    return list(moments(*evidence))[::-1]


NAME = "[0-9a-f]{16}"


class OpenTables:
    """Every table of a server. One that isn't in memory is read from its journal when someone asks for it."""

    def __init__(self, services: Services, folder: Path) -> None:
        self.services, self.folder, self.limits, self.supplies = (
            services,
            folder,
            services.limits,
            services.supplies,
        )
        self.tables: dict[str, LiveTable] = {}
        self._admitting = asyncio.Lock()

    async def open(self, charter: Charter, first: Command) -> LiveTable:
        """A new table, with its first person seated."""
        room, name = Room(charter, self.supplies), secrets.token_hex(8)
        room.do(first)
        async with self._admitting:
            self._make_room()
            journal = Journal(self.folder / f"{name}.jsonl")
            await asyncio.to_thread(journal.start, charter, first)
            self.tables[name] = LiveTable(self.services, name, room, journal)
        return self.tables[name]

    async def find(self, name: str) -> LiveTable:
        """The table with this name."""
        if name not in self.tables:
            journal = Journal(self.folder / f"{name}.jsonl")
            if not re.fullmatch(NAME, name) or not journal.path.exists():
                raise Refusal.http(404, "web.no_table")
            async with self._admitting:
                if name not in self.tables:
                    self._make_room()
                    await self._take_up(journal)
        table = self.tables[name]
        table.visited = time.monotonic()
        return table

    async def resume(self) -> None:
        """Take up every table that may have a round to store or an agent to move, however many they are."""
        for journal in map(Journal, sorted(self.folder.glob("*.jsonl"))):
            try:
                if re.fullmatch(NAME, journal.path.stem) and not journal.is_settled:
                    (await self._take_up(journal)).visited = -math.inf  # once at rest, it makes room
            except SolverError as error:
                log.error("%s", error)

    def close(self) -> None:
        """Stop play, and send the waiting browsers away."""
        self.services.close()
        for table in self.tables.values():
            table.announce()

    async def _take_up(self, journal: Journal) -> LiveTable:
        name, room = journal.path.stem, await asyncio.to_thread(journal.room, self.supplies)
        self.tables[name] = LiveTable(self.services, name, room, journal)
        return self.tables[name]

    def _make_room(self) -> None:
        for name, table in list(self.tables.items()):
            if time.monotonic() - table.visited > self.limits.idle_seconds and table.is_at_rest:
                del self.tables[name]
        if len(self.tables) >= self.limits.tables:
            raise Refusal.http(503, "web.too_many_tables", most=self.limits.tables)
