"""Opening tables, finding them again, and keeping their number within the limit."""

import asyncio
import math
import re
import secrets
import time
from pathlib import Path

from ..hosting.deeds import Deed
from ..hosting.members import Charter
from ..hosting.room import Room
from ..support.errors import SolverError
from .guard import Refusal
from .journal import Journal
from .live import LiveTable, Services, log

NAME = "[0-9a-f]{16}"


class Hall:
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

    async def open(self, charter: Charter, first: Deed) -> LiveTable:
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
