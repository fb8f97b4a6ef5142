"""Matches as an ordinary results folder: a cell for each player's turn as Master, and a round per match."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from .cell import Cell
from .manifest import new_manifest, write_manifest
from .match import MASTER_PLAYER, Played, first_rule, play_all, stage_starts
from .plan import Plan
from .runner import stored_manifest
from .store import FolderStore


def play_and_store(tables: Sequence[Cell], matches: int, workers: int | None, out: Path) -> Iterator[Played]:
    """As `play_all`. The same matches may be played into a folder again; anything else there is refused."""
    cells = tuple(_as_stored(master, tables) for master in range(len(tables)))
    plan, store = Plan(cells, matches, tables[0].seed, "turns"), FolderStore(out)
    plan.configuration["matches"] = matches
    stored_manifest(store, plan)  # whatever can be refused is, before the lock makes a file
    with store.locked():
        # Every cell is cut into shards wherever any Master's stage starts.
        fresh = new_manifest(plan) | {"extended_from": stage_starts(tables, matches)[1:]}
        write_manifest(store, stored_manifest(store, plan) or fresh)
        for played in play_all(tables, matches, workers, stored=True):
            for shard, files in played.shards:
                store.write(shard, files)
            yield played._replace(shards=[])


def _as_stored(master: int, tables: Sequence[Cell]) -> Cell:
    """With its rules in the order played, so that round i plays rule i mod n."""
    rules = list(tables[master].rules)
    first = first_rule(master, tables) % len(rules)
    swept = {MASTER_PLAYER: master}
    return replace(tables[master], number=master, swept=swept, rules=rules[first:] + rules[:first])
