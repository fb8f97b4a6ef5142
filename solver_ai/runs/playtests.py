"""A run that grows by one round at a time, as a person finishes them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..game.game import Game
from ..game.master import NamedRule
from ..game.notes import note_tables
from ..game.scoring import Outcome
from ..support.errors import InputError
from .manifest import Manifest, new_manifest, write_manifest
from .plan import Plan
from .recorded import Player, hosted_round
from .results import Results
from .runner import stored_manifest
from .shards import Shard, encoded_shard, finish
from .store import LOCK, Damaged, FolderStore, Store


class Playtest:
    """The rounds of a plan with one cell. Each is a shard, so that none is ever written twice."""

    manifest: Manifest

    def __init__(self, plan: Plan, out: Path | None) -> None:
        self.plan, self.store = plan, Store() if out is None else FolderStore(out)
        self._read()  # whatever can be refused is, before the lock makes a file

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Be the folder's only writer. A new folder in which no round was finished is not left behind."""
        if not isinstance(self.store, FolderStore):
            yield
            return
        folder, new = self.store.folder, not self.store.folder.exists()
        try:
            with self.store.locked():
                self._read()
                yield
        finally:
            if new and not self.manifest["rounds"]:
                with suppress(OSError):
                    (folder / LOCK).unlink(missing_ok=True)
                    folder.rmdir()

    @property
    def rules(self) -> Sequence[NamedRule]:
        """Round i plays rule i mod n."""
        return self.plan.cells[0].rules

    def use_rules(self, rules: Sequence[NamedRule]) -> None:
        """Replace the list of rules, when the Master makes them up one by one."""
        self.plan = replace(self.plan, cells=(replace(self.plan.cells[0], rules=rules),))

    def next_round(self) -> int:
        """The first round that is not stored."""
        return next(number for number in count() if not self._holds(number))

    def deal(self, number: int) -> Game:
        """A round, dealt as any run with this seed would deal it."""
        cell, (_, secret) = self.plan.cells[0], self.rules[number % len(self.rules)]
        return Game.dealt(cell.setup, secret, cell.seed, number)

    def keep(self, game: Game) -> Outcome:
        """Score a finished round and store it. Doing so twice is harmless."""
        cell, number = self.plan.cells[0], int(game.batch.rounds[0])
        shard, outcome = Shard(0, number, number + 1), finish(game.batch, replace(cell, seats=()))
        players, name = (
            [Player.named(seat.name) for seat in cell.seats],
            cell.rules[number % len(cell.rules)][0],
        )
        tables = hosted_round(game, outcome, players, rule_name=name).tables(0, number)
        files = encoded_shard(shard, tables | note_tables(game.batch.notes, game.batch.rounds, 0))
        rounds = max(self.manifest["rounds"], number + 1)
        self.manifest = self.manifest | {"rounds": rounds, "configuration": self.plan.configuration}
        write_manifest(self.store, self.manifest)
        self.store.write(shard, files)
        return outcome

    def results(self) -> Results:
        """The rounds so far."""
        return Results(self.store, self.manifest)

    def _read(self) -> None:
        stored = stored_manifest(self.store, self.plan)
        self.manifest = stored or new_manifest(self.plan, 1, with_people=True) | {"rounds": 0}
        if self.manifest["shard_size"] != 1:
            raise InputError.of("hosting.simulated_run", folder=self.store.folder)

    def _holds(self, number: int) -> bool:
        # A damaged round still counts: its secret has been shown, so it can't be played again.
        with suppress(Damaged):
            return number < self.manifest["rounds"] and self.store.holds(Shard(0, number, number + 1))
        return True
