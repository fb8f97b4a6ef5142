"""The logbook: the store of rounds that people played, in the terminal, in a browser or on paper."""

import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..support.errors import InputError
from .manifest import Manifest, empty_logbook, new_manifest, refuse_if_different, write_manifest
from .plan import Plan
from .recorded_rounds import PERSON, RecordedRound
from .results import Results
from .runner import manifest_in
from .shards import Shard, encoded_shard
from .store import LOCK, Damaged, FolderStore, Store


class Logbook:
    """Recorded rounds, a shard each, in a folder or in memory. Threads and processes may add to one folder.

    Rounds are numbered as they come, and those with the same mode, deck and house rules share a cell.
    With a `plan`, it holds only that plan's rounds under the numbers of their deals, as a run would.
    """

    def __init__(self, out: str | os.PathLike[str] | None = None, plan: Plan | None = None) -> None:
        self._store, self._plan = Store() if out is None else FolderStore(Path(out)), plan
        self._threads, self._is_open = threading.RLock(), False
        self._read_manifest()  # a folder that holds anything else is refused before anyone plays

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Be the only writer; this may be nested. A new folder that stays empty is removed."""
        with self._threads, ExitStack() as cleanup:
            if isinstance(store := self._store, FolderStore) and not self._is_open:
                if not store.folder.exists():
                    cleanup.callback(_remove_if_empty, store.folder)
                cleanup.enter_context(store.locked())
                self._read_manifest()
                cleanup.callback(setattr, self, "_is_open", False)
                self._is_open = True
            yield

    def add(self, rounds: Mapping[str, RecordedRound]) -> list[int]:
        """Store rounds by key, and return their numbers. Keys are stored, so put no secret in one.

        A key that is added again replaces its round: a restart stores nothing twice, and a vote can follow.
        """
        store = self._store
        with self.opened():
            manifest, numbers = store.manifest, {key: number for number, key in enumerate(self.keys())}
            shards = [
                _enter_by_deal(manifest, round)
                if self._plan
                else _enter_by_key(manifest, numbers, key, round)
                for key, round in rounds.items()
            ]
            write_manifest(store, manifest)
            for shard, round in zip(shards, rounds.values(), strict=True):
                files = encoded_shard(shard, round.tables(shard.cell, shard.start))
                store.write(shard, files, replace=not round.agents_tables)
        return [shard.start for shard in shards]

    def keys(self) -> list[str]:
        """[round] the stored keys. A plan's rounds need none."""
        return [entry["key"] for entry in self._store.manifest.get("logbook", ())]

    def first_missing(self) -> int:
        """The number of the first of the plan's rounds that is not stored."""
        for number in range(rounds := self._store.manifest["rounds"]):
            with suppress(Damaged):  # its secret has been shown, so a damaged round can't be played again
                if not self._store.holds(Shard(0, number, number + 1)):
                    return number
        return rounds

    def results(self) -> Results:
        """The rounds so far."""
        return Results(self._store, self._store.manifest)

    def _read_manifest(self) -> None:
        store, plan, stored = self._store, self._plan, manifest_in(self._store)
        if stored is None:
            stored = new_manifest(plan, 1, with_people=True) | {"rounds": 0} if plan else empty_logbook()
        elif plan:
            if not plan.cells[0].rules:  # a person gives them, so any earlier ones will do
                plan.configuration["rule_lists"] = stored["configuration"]["rule_lists"]
            refuse_if_different(stored, plan, store)
            if not stored["recorded"]:
                raise InputError.of("hosting.simulated_run", folder=store.folder)
        elif "logbook" not in stored:
            raise InputError.of("recorded.not_a_logbook", folder=store.folder)
        store.manifest = stored


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        if os.listdir(folder) in ([], [LOCK]):
            (folder / LOCK).unlink(missing_ok=True)
            folder.rmdir()


def _enter_by_deal(manifest: Manifest, round: RecordedRound) -> Shard:
    """Enter a plan's round in the manifest. A rule that a person gave is listed at its round's place."""
    number, rules, rule = round.outcome["round"], manifest["configuration"]["rule_lists"][0], _rule_of(round)
    if not rules or rules[number % len(rules)] != rule:
        rules += [rules[played % len(rules)] for played in range(len(rules), manifest["rounds"])]
        rules[number : number + 1] = [rule]
    manifest["rounds"] = max(manifest["rounds"], number + 1)
    return Shard(0, number, number + 1)


def _enter_by_key(manifest: Manifest, numbers: dict[str, int], key: str, round: RecordedRound) -> Shard:
    """Enter a round in the manifest's `logbook`, and its key in `numbers`, unless it is there."""
    entries, cell = manifest["logbook"], _cell_for(manifest["configuration"], round)
    if key not in numbers:
        numbers[key] = len(entries)
        entries.append({"key": key, "cell": cell})
        manifest["rounds"] = len(entries)
    elif entries[numbers[key]]["cell"] != cell:
        raise InputError.of("recorded.other_setup", key=key)
    return Shard(cell, numbers[key], numbers[key] + 1)


def _cell_for(configuration: dict[str, Any], round: RecordedRound) -> int:
    """The number of the cell with a round's mode, deck and house rules, which is added if it is new."""
    setup, cells, lists = round.setup, configuration["cells"], configuration["rule_lists"]
    # Capitals don't make another deck, and stored folders may lack a sheet's.
    alike = (one for one in configuration["decks"] if str(one).lower() == str(setup.deck.definition).lower())
    game = {
        "mode": setup.mode,
        "house_rules": setup.house_rules.model_dump(mode="json"),
        "deck": _index_adding(configuration["decks"], next(alike, setup.deck.definition)),
    }
    number = next((n for n, cell in enumerate(cells) if game.items() <= cell.items()), len(cells))
    if number == len(cells):
        cells.append(game | {"swept": {}, "players": 0, "seed": 0, "rules": number})
        lists.append([])
    cell = cells[number]
    cell["players"] = max(cell["players"], setup.players)
    cell["agents"] = [{"name": PERSON}] * (cell["players"] - 1)
    _index_adding(lists[number], _rule_of(round))
    return number


def _rule_of(round: RecordedRound) -> dict[str, str]:
    return {"name": round.outcome["rule_name"], "rule": round.outcome["rule"]}


def _index_adding(items: list[Any], item: Any) -> int:
    item = json.loads(json.dumps(item))  # as the manifest gives it back
    if item not in items:
        items.append(item)
    return items.index(item)
