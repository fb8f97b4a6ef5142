"""Where shards are kept: a folder that survives any interruption, or memory."""

import json
import os
import uuid
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ..support.errors import InputError, RunError, SolverError
from ..support.messages import Message
from ..support.text import suggestion, system_reason
from .shards import BOUNDS, CHECKSUMS, Files, Shard, sealed

LOCK = ".lock"
PARTIAL = ".partial-"  # Parquet readers skip names that start with a dot


class Damaged(SolverError):
    """A shard's file is there, but is not what was written."""


class Store:
    """Shards in memory."""

    folder: Path | None = None

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def get(self, name: str) -> bytes | None:
        """A file's content; None if there is none."""
        return self._files.get(name)

    def put(self, name: str, data: bytes, durable: bool = False) -> None:
        """Write a file whole, or not at all. Only a `durable` one is sure to outlast a power cut."""
        self._files[name] = data

    def write(self, shard: Shard, files: Files) -> None:
        """Store a shard. Its `rounds` file comes last, and is what says that the shard is there."""
        for table in sorted(files, key=lambda table: table == "rounds"):
            self.put(f"{table}/{shard.file_name}", files[table])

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
        data = self.get(f"rounds/{shard.file_name}")
        if data is None:
            return None, {}
        if sealed(data) != data:
            raise self._damaged("rounds", shard)
        metadata = (file := _parquet(data)).metadata.metadata
        if json.loads(metadata[BOUNDS.encode()]) != list(shard):
            raise self._damaged("rounds", shard)
        return file, json.loads(metadata[CHECKSUMS.encode()])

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


class FolderStore(Store):
    """Shards as files, each written atomically."""

    folder: Path

    def __init__(self, folder: Path) -> None:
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
        write_atomically(self.folder / name, data, durable)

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


def write_atomically(path: Path, data: bytes, durable: bool = False) -> None:
    """Replace `path` with `data`, so that a crash or a full disk leaves the old file or the new."""
    partial = path.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise RunError.of("runs.cannot_write", path=path, reason=system_reason(error)) from None
    finally:
        with suppress(OSError):
            partial.unlink()
