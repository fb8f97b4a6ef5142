"""Files among a run's shards that are none of them. Any Parquet reader would take them for its rows."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..support.messages import Message
from .columns import COLUMNS_FILE
from .manifest import MANIFEST, Manifest, shards_of
from .shards import Shard
from .store import SET_ASIDE, Damaged, Store

MOST_NAMED = 20  # of each kind


def warn_of_strays(store: Store, manifest: Manifest) -> None:
    """Name the foreign, duplicate and surplus files in a run's folder."""
    found: dict[str, list[str]] = {}
    for code, name in _strays(store, manifest):
        found.setdefault(code, []).append(name)
    for code, names in found.items():
        if len(names) > MOST_NAMED:
            names[MOST_NAMED:] = [Message("store.and_more", count=len(names) - MOST_NAMED)]
        warnings.warn(Message(code, folder=store.folder, names=names), stacklevel=3)


def _strays(store: Store, manifest: Manifest) -> Iterator[tuple[str, str]]:
    if store.folder is None:
        return
    shards = {shard.file_name: shard for shard in shards_of(manifest, manifest["rounds"])}
    for path in sorted(store.folder.glob("manifest*")):
        if path.name != MANIFEST:
            yield "store.duplicates", path.name
    for path in sorted(store.folder.glob("*/*.parquet*")):
        table, name = path.parent.name, f"{path.parent.name}/{path.name}"
        is_table = table in ("rounds", "turns") or path.name.startswith("part-")
        if table == SET_ASIDE or not is_table or path.name.startswith(".") or path.name == COLUMNS_FILE:
            continue
        if path.name in shards:
            if table != "rounds" and _lacks_table(store, shards[path.name], table):
                yield "store.surplus", name
        elif table == "rounds" and store.is_foreign(name):
            yield "store.foreign", name
        else:
            yield "store.duplicates" if _original(path) in shards else "store.surplus", name


def _original(copy: Path) -> str:
    """The name that a synced folder or a file manager has added to."""
    stem = Shard(0, 0, 0).file_name.removesuffix(".parquet")
    return copy.name[max(copy.name.find("part-"), 0) :][: len(stem)] + ".parquet"


def _lacks_table(store: Store, shard: Shard, table: str) -> bool:
    with suppress(Damaged):  # which is named in its own right
        return table not in store.tables(shard) and store.holds(shard)
    return False
