"""A results folder for rounds that people played, at any tables, in the order they were added."""

import json
import os
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from .manifest import Manifest, empty_logbook, write_manifest
from .recorded import PERSON, RecordedRound
from .results import Results
from .runner import manifest_in
from .shards import Shard, encoded_shard
from .store import FolderStore, Store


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
