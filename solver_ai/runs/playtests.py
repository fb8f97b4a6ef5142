"""A run that grows by one round at a time, as a person finishes them.

A results folder for rounds that people played, at any tables, in the order they were added.
"""

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ..game.game import Game
from ..game.master import NamedRule
from ..game.scoring import Outcome
from ..game.views import note_tables
from ..support.errors import InputError
from .manifest import Manifest, empty_logbook, new_manifest, write_manifest
from .plan import Plan
from .recorded_rounds import PERSON, Player, RecordedRound, hosted_round
from .results import Results
from .runner import manifest_in, stored_manifest
from .shards import Shard, encoded_shard, finish
from .store import LOCK, Damaged, FolderStore, Store


class Logbook:
    """Recorded rounds, in a folder or in memory. Threads and processes may add to one folder.

    Rounds are numbered through the whole folder, and each is a shard. Those with the same mode, deck and
    house rules share a cell, however many played.
    """

    def __init__(self, out: str | os.PathLike[str] | None = None) -> None:
        self._store = Store() if out is None else FolderStore(Path(out))
        self._writing = threading.Lock()
        self._store.manifest = empty_logbook()
        self._read()  # a folder that holds anything else is refused before anyone plays

    def add(self, key: str, round: RecordedRound) -> int:
        """Store a round, and give its number. Adding under the same `key` again replaces it.

        So a restart stores nothing twice, and a vote can follow its round. The key is stored: use no secret.
        """
        return self.add_all({key: round})[0]

    def add_all(self, rounds: Mapping[str, RecordedRound]) -> list[int]:
        """The same for many rounds, by key."""
        store = self._store
        with self._writing, store.locked() if isinstance(store, FolderStore) else nullcontext():
            manifest = self._read()
            numbers = {entry["key"]: number for number, entry in enumerate(manifest["logbook"])}
            shards = [_entered(manifest, numbers, key, round) for key, round in rounds.items()]
            write_manifest(store, manifest)
            for shard, round in zip(shards, rounds.values(), strict=True):
                store.rewrite(shard, encoded_shard(shard, round.tables(shard.cell, shard.start)))
        return [shard.start for shard in shards]

    def keys(self) -> list[str]:
        """[round] the keys that are stored."""
        return [entry["key"] for entry in self._read()["logbook"]]

    def results(self) -> Results:
        """The rounds so far."""
        return Results(self._store, self._read())

    def _read(self) -> Manifest:
        manifest = manifest_in(self._store) if self._store.folder else self._store.manifest
        if manifest is not None and "logbook" not in manifest:
            raise InputError.of("recorded.not_a_logbook", folder=self._store.folder)
        return manifest or empty_logbook()


def _entered(manifest: Manifest, numbers: dict[str, int], key: str, round: RecordedRound) -> Shard:
    """Make room for a round in a manifest."""
    entries, cell = manifest["logbook"], _cell_for(manifest["configuration"], round)
    if key not in numbers:
        numbers[key] = len(entries)
        entries.append({"key": key, "cell": cell})
        manifest["rounds"] = len(entries)
    elif entries[numbers[key]]["cell"] != cell:
        raise InputError.of("recorded.other_setup", key=key)
    return Shard(cell, numbers[key], numbers[key] + 1)


def _cell_for(configuration: dict[str, Any], round: RecordedRound) -> int:
    setup, cells, lists = round.setup, configuration["cells"], configuration["rule_lists"]
    game = {
        "mode": setup.mode,
        "house_rules": setup.house_rules.model_dump(mode="json"),
        "deck": _place(configuration["decks"], setup.deck.definition),
    }
    number = next((n for n, cell in enumerate(cells) if game.items() <= cell.items()), len(cells))
    if number == len(cells):
        cells.append(game | {"swept": {}, "players": 0, "seed": 0, "rules": number})
        lists.append([])
    cell = cells[number]
    cell["players"] = max(cell["players"], setup.players)
    cell["agents"] = [{"name": PERSON}] * (cell["players"] - 1)
    _place(lists[number], {"name": round.outcome["rule_name"], "rule": round.outcome["rule"]})
    return number


def _place(items: list[Any], item: Any) -> int:
    item = json.loads(json.dumps(item))  # as the manifest gives it back
    if item not in items:
        items.append(item)
    return items.index(item)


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
