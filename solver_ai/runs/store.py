"""Where shards are kept: a folder that survives any interruption, or memory.

Whether a shard belongs to a run.

One set of columns for an agent's own table, whose shards each have only what their rows showed.
"""

import json
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
from .shards import BOUNDS, CHECKSUMS, RUN, TIE, Files, Shard, sealed, tied

# It has no rows and sorts before the shards: Parquet readers take a folder's columns from its first file.
COLUMNS_FILE = "columns.parquet"


def widest(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """The columns of all, each of a type that holds all its values."""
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
    """A shard's table with all those columns."""
    columns = [
        table[field.name] if field.name in table.column_names else pa.nulls(len(table)) for field in schema
    ]
    return pa.table(columns, schema.names).cast(schema, safe=False)


def columns_file(schema: pa.Schema) -> bytes:
    """The content of `COLUMNS_FILE`."""
    sink = pa.BufferOutputStream()
    pq.write_table(schema.empty_table(), sink, store_schema=False)
    return sink.getvalue().to_pybytes()


def is_own(rounds: pq.ParquetFile, shard: Shard, manifest: dict[str, Any]) -> bool:
    """Whether a `rounds` file was written by the manifest's run, as far as can be told."""
    tie = rounds.metadata.metadata.get(RUN.encode())
    if tie or "run" in manifest:
        return tie == TIE + manifest.get("run", "").encode()
    return _fits(rounds, shard, manifest["configuration"])


def _fits(rounds: pq.ParquetFile, shard: Shard, configuration: dict[str, Any]) -> bool:
    """A shard of format 1 names no run, so its rows are held against the manifest. They show no seed."""
    if shard.cell >= len(configuration["cells"]):
        return False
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


LOCK = ".lock"
LIVE = ".live"  # a server's lock, and the tag by which it finds its tables; no part of the results
SET_ASIDE = "set-aside"  # no table's name has a hyphen


class Damaged(SolverError):
    """A shard's file is there, but is not what this run wrote for those rounds."""


class Store:
    """Shards in memory."""

    folder: Path | None = None
    manifest: dict[str, Any]  # the one last read or written: shards are tied to its run

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._columns: dict[str, pa.Schema] = {}

    def get(self, name: str) -> bytes | None:
        """A file's content; None if there is none."""
        return self._files.get(name)

    def put(self, name: str, data: bytes, durable: bool = False) -> None:
        """Write a file whole, or not at all. Only a `durable` one is sure to outlast a power cut."""
        self._files[name] = data

    def write(self, shard: Shard, files: Files) -> None:
        """Store a shard. Its `rounds` file comes last, and is what says that the shard is there."""
        if "run" in self.manifest:
            files = files | {"rounds": tied(files["rounds"], self.manifest["run"])}
        for table in sorted(files, key=lambda table: table == "rounds"):
            if table not in SCHEMAS:
                self._widen(table, _parquet(files[table]).schema_arrow)
            if self.get(name := f"{table}/{shard.file_name}") not in (None, files[table]):
                self._set_aside(name)
            self.put(name, files[table])

    def rewrite(self, shard: Shard, files: Files) -> None:
        """Store a shard that can't be played again, in place of any earlier account of it."""
        files = files | {"rounds": tied(files["rounds"], self.manifest["run"])}
        for table in sorted(files, key=lambda table: table == "rounds"):
            if self.get(name := f"{table}/{shard.file_name}") != files[table]:
                self.put(name, files[table], durable=True)

    def _widen(self, table: str, schema: pa.Schema) -> None:
        """Keep the file of an agent's table's columns wide enough for every shard."""
        known = self._columns.get(table)
        wide = widest([*(self._schemas(table) if known is None else [known]), schema])
        if known is None or wide != known:
            self.put(f"{table}/{COLUMNS_FILE}", columns_file(wide))
            self._columns[table] = wide

    def _schemas(self, table: str) -> Iterator[pa.Schema]:
        """Those of the shards that an earlier command stored."""
        return iter(())

    def _set_aside(self, name: str) -> None:
        """Keep a file that is in a shard's way."""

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

    def is_foreign(self, name: str) -> bool:
        """Whether a file is an intact `rounds` file of another run."""
        file, shard = _opened(self.get(name) or b"")
        return file is not None and not is_own(file, shard, self.manifest)

    def _rounds_file(self, shard: Shard) -> tuple[pq.ParquetFile | None, dict[str, int]]:
        data = self.get(f"rounds/{shard.file_name}")
        if data is None:
            return None, {}
        (file, found), path = _opened(data), Path(self.folder or "", "rounds", shard.file_name)
        if file is None or found[:2] != shard[:2]:
            raise self._damaged("rounds", shard)
        if not is_own(file, shard, self.manifest):
            raise Damaged.of("store.foreign_shard", path=path)
        if found != shard:
            raise Damaged.of("store.other_rounds", path=path, last=found.stop - 1, expected=shard.stop - 1)
        return file, json.loads(file.metadata.metadata[CHECKSUMS.encode()])

    def _checked(self, table: str, shard: Shard, checksum: int) -> bytes:
        data = self.get(f"{table}/{shard.file_name}")
        if data is None or zlib.crc32(data) != checksum:
            raise self._damaged(table, shard)
        return data

    def _damaged(self, table: str, shard: Shard) -> Damaged:
        return Damaged.of("runs.damaged_shard", path=Path(self.folder or "", table, shard.file_name))


def check_columns(table: str, wanted: Sequence[str] | None, names: Sequence[str]) -> None:
    """Refuse a column that a table doesn't have."""
    for column in set(wanted or ()) - set(names):
        raise InputError.of("runs.unknown_column", table=table, column=column, hint=suggestion(column, names))


def _parquet(data: bytes) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(data))


def _opened(data: bytes) -> tuple[pq.ParquetFile | None, Shard]:
    """An intact `rounds` file and the shard that it says it is; None for anything else."""
    if sealed(data) == data and (bounds := (file := _parquet(data)).metadata.metadata.get(BOUNDS.encode())):
        return file, Shard(*json.loads(bounds))
    return None, Shard(0, 0, 0)


class FolderStore(Store):
    """Shards as files, each written atomically."""

    folder: Path

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def get(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise RunError.of(
                "runs.cannot_read", path=self.folder / name, reason=system_reason(error)
            ) from None

    def put(self, name: str, data: bytes, durable: bool = False) -> None:
        write_atomically({self.folder / name: data}, RunError, durable)

    def _schemas(self, table: str) -> Iterator[pa.Schema]:
        for path in sorted(self.folder.glob(f"{table}/part-*.parquet")):
            with suppress(OSError, pa.ArrowException):  # a damaged shard is played again
                yield pq.read_schema(path)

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
        """Be the only writer. The system frees the lock if the process dies."""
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
