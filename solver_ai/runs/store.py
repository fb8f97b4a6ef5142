"""The store: a run's shards as checksummed Parquet files, in memory or in a folder.

A shard's `rounds` file is written last and holds the checksums of its other files, so an interrupted run
leaves each shard whole or absent.
"""

import io
import json
import os
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ..game.log import SCHEMAS
from ..support.errors import InputError, RunError, SolverError
from ..support.messages import Message
from ..support.outputs import PARTIAL, write_atomically
from ..support.text import suggestion, system_reason
from .shards import BOUNDS, CHECKSUMS, RUN, RUN_PREFIX, Files, Shard, with_checksum, with_run_id

# An agent's own table has this empty file with all its shards' columns. It sorts first, and Parquet readers
# take a folder's columns from its first file.
COLUMNS_FILE = "columns.parquet"
LOCK = ".lock"
LIVE = ".live"  # a server's lock, and the tag by which it finds its tables; no part of the results
SET_ASIDE = "set-aside"  # no table's name has a hyphen


class Damaged(SolverError):
    """A shard's file exists, but is not what this run wrote for those rounds."""


class Store:
    """A store in memory, and the base of `FolderStore`."""

    folder: Path | None = None
    manifest: dict[str, Any]  # the one last read or written: each shard is stamped with its run's id

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def get(self, name: str) -> bytes | None:
        """A file's content; None if there is none."""
        return self._files.get(name)

    def put(self, name: str, data: bytes, durable: bool = False) -> None:
        """Write a file whole, or not at all. Only a `durable` one is sure to outlast a power cut."""
        self._files[name] = data

    def locked(self) -> AbstractContextManager[None]:
        """Be the only writer within the block."""
        return nullcontext()

    def write(self, shard: Shard, files: Files, replace: bool = False) -> None:
        """Store a shard. A different file in its way is set aside, or with `replace` durably replaced."""
        files = files | {"rounds": with_run_id(files["rounds"], self.manifest["run"])}
        for table in sorted(files, key=lambda table: table == "rounds"):
            if table not in SCHEMAS:
                self._widen(table, _parquet(files[table]).schema_arrow)
            if (old := self.get(name := f"{table}/{shard.file_name}")) != files[table]:
                if old is not None and not replace:
                    self._set_aside(name)
                self.put(name, files[table], durable=replace)

    def _widen(self, table: str, schema: pa.Schema) -> None:
        """Keep the `COLUMNS_FILE` of an agent's table wide enough for a new shard too."""
        name, known, file = f"{table}/{COLUMNS_FILE}", [], io.BytesIO()
        with suppress(OSError, pa.ArrowException):  # there is none yet
            known.append(_parquet(self.get(name) or b"").schema_arrow)
        if (wide := widest([*known, schema])) not in known:
            pq.write_table(wide.empty_table(), file, store_schema=False)
            self.put(name, file.getvalue(), durable=True)

    def _set_aside(self, name: str) -> None:
        """Move away a different file that is where a shard's file must go."""

    def read(
        self, shard: Shard, table: str = "rounds", columns: Sequence[str] | None = None
    ) -> pa.Table | None:
        """One table of a shard, checked; None if the shard wasn't played or has no such table."""
        rounds, checksums = self._rounds_file(shard)
        if rounds is None or table not in ("rounds", *checksums):
            return None
        file = rounds if table == "rounds" else _parquet(self._checked(table, shard, checksums[table]))
        check_columns(table, columns, file.schema.names)
        return file.read(columns, use_threads=False)

    def tables(self, shard: Shard) -> list[str]:
        """The names of a shard's tables other than `rounds`."""
        return list(self._rounds_file(shard)[1])

    def holds(self, shard: Shard) -> bool:
        """Whether a shard is stored, after checking all its files."""
        rounds, checksums = self._rounds_file(shard)
        for table, checksum in checksums.items():
            self._checked(table, shard, checksum)
        return rounds is not None

    def _rounds_file(self, shard: Shard) -> tuple[pq.ParquetFile | None, dict[str, int]]:
        data, path = self.get(f"rounds/{shard.file_name}"), self._path("rounds", shard)
        if data is None:
            return None, {}
        file = _parquet(data) if with_checksum(data) == data else None
        bounds = file and file.metadata.metadata.get(BOUNDS.encode())
        if not file or not bounds or (found := Shard(*json.loads(bounds)))[:2] != shard[:2]:
            raise Damaged.of("runs.damaged_shard", path=path)
        if not is_own(file, shard, self.manifest):
            raise Damaged.of("store.foreign_shard", path=path)
        if found != shard:
            raise Damaged.of("store.other_rounds", path=path, last=found.stop - 1, expected=shard.stop - 1)
        return file, json.loads(file.metadata.metadata[CHECKSUMS.encode()])

    def _checked(self, table: str, shard: Shard, checksum: int) -> bytes:
        data = self.get(f"{table}/{shard.file_name}")
        if data is None or zlib.crc32(data) != checksum:
            raise Damaged.of("runs.damaged_shard", path=self._path(table, shard))
        return data

    def _path(self, table: str, shard: Shard) -> Path:
        return Path(self.folder or "", table, shard.file_name)


class FolderStore(Store):
    """A store in a folder. Each file is written atomically."""

    folder: Path

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def get(self, name: str) -> bytes | None:
        try:
            return (path := self.folder / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise RunError.of("runs.cannot_read", path=path, reason=system_reason(error)) from None

    def put(self, name: str, data: bytes, durable: bool = False) -> None:
        write_atomically({self.folder / name: data}, RunError, durable)

    def _set_aside(self, name: str) -> None:
        path, places = self.folder / name, (self.folder / SET_ASIDE / str(n) / name for n in count(1))
        place = next(place for place in places if not place.exists())
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            path.rename(place)
        except OSError as error:
            raise RunError.of("outputs.cannot_write", path=place, reason=system_reason(error)) from None
        warnings.warn(Message("store.set_aside", path=path, place=place), stacklevel=1)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, waiting for it if need be. The system frees it if the process dies."""
        lock = FileLock(self.folder / LOCK)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            warnings.warn(Message("runs.waiting_for_lock", folder=self.folder), stacklevel=1)
            lock.acquire()
        except OSError as error:
            raise RunError.of(
                "runs.cannot_write_to", folder=self.folder, reason=system_reason(error)
            ) from None
        try:
            for partial in (*self.folder.glob(f"{PARTIAL}*"), *self.folder.glob(f"*/{PARTIAL}*")):
                partial.unlink()
            yield
        finally:
            lock.release()


def open_store(out: str | os.PathLike[str] | None) -> Store:
    """The store in the folder `out`, or with None a new one in memory."""
    return Store() if out is None else FolderStore(Path(out))


def check_columns(table: str, wanted: Sequence[str] | None, names: Sequence[str]) -> None:
    """Refuse a column that a table doesn't have."""
    for column in set(wanted or ()) - set(names):
        raise InputError.of("runs.unknown_column", table=table, column=column, hint=suggestion(column, names))


def _parquet(data: bytes) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(data))


def is_own(rounds: pq.ParquetFile, shard: Shard, manifest: dict[str, Any]) -> bool:
    """Whether a `rounds` file was written by the manifest's run."""
    run_id = rounds.metadata.metadata.get(RUN.encode())
    if run_id or "run" in manifest:
        return run_id == RUN_PREFIX + manifest.get("run", "").encode()
    return _fits(rounds, shard, manifest["configuration"])


def _fits(rounds: pq.ParquetFile, shard: Shard, configuration: dict[str, Any]) -> bool:
    """Whether a format 1 shard, which names no run, has the cell, rules and agents that its manifest says."""
    cell = configuration["cells"][shard.cell]
    fixed = cell["swept"] | {"cell": shard.cell, "mode": cell["mode"], "players": cell["players"]}
    fixed.pop("rule", None)  # this column holds the canonical text, not what was swept
    if not fixed.keys() <= set(rounds.schema.names):
        return False
    table = rounds.read(use_threads=False)
    if any(table[key].unique().to_pylist() != [value] for key, value in fixed.items()):
        return False
    rules, agents = configuration["rule_lists"][cell["rules"]], [agent["name"] for agent in cell["agents"]]
    columns = (table[name].to_pylist() for name in ("round", "rule_name", "rule", "winner", "winner_agent"))
    return all(
        rules[round % len(rules)] == {"name": name, "rule": rule}
        and (winner is None or agents[winner : winner + 1] == [agent])
        for round, name, rule, winner, agent in zip(*columns, strict=True)
    )


def widest(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """The union of these schemas, with each column of a type that holds all its values."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field in schema:
            types[field.name] = _wider(types.get(field.name, pa.null()), field.type)
    return pa.schema(types)


def _wider(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    kinds = {one, other} - {pa.null()} or {pa.null()}
    if len(kinds) == 1:
        return kinds.pop()
    return pa.float64() if kinds == {pa.int64(), pa.float64()} else pa.string()


def widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A table cast to a wider schema, with nulls in the columns that it lacks."""
    columns = [
        table[field.name] if field.name in table.column_names else pa.nulls(len(table)) for field in schema
    ]
    return pa.table(columns, schema.names).cast(schema, safe=False)
