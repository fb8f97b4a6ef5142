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

from ..errors import RunError
from .shards import CHECKSUMS, Files, Shard

LOCK = ".lock"
PARTIAL = ".partial-"  # Parquet readers skip names that start with a dot


class Damaged(Exception):
    """A shard's file is there, but is not what was written."""


class Store:
    """Shards in memory."""

    folder: Path | None = None

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def get(self, name: str) -> bytes | None:
        """A file's content; None if there is none."""
        return self._files.get(name)

    def put(self, name: str, data: bytes) -> None:
        """Write a file whole, or not at all."""
        self._files[name] = data

    def write(self, shard: Shard, files: Files) -> None:
        """Store a shard. Its `rounds` file comes last, and is what says that the shard is there."""
        for table in sorted(files, key=lambda table: table == "rounds"):
            self.put(f"{table}/{shard.file_name}", files[table])

    def read(
        self, shard: Shard, table: str = "rounds", columns: Sequence[str] | None = None
    ) -> pa.Table | None:
        """One table of a shard, checked; None if the shard wasn't played or has no such table."""
        rounds = self._open("rounds", shard)
        if rounds is None:
            return None
        with self._naming("rounds", shard):
            checksums = json.loads(rounds.metadata.metadata[CHECKSUMS.encode()])
        if table != "rounds" and table not in checksums:
            return None
        file = rounds if table == "rounds" else self._open(table, shard, checksums[table])
        with self._naming(table, shard):
            assert file is not None
            return file.read(columns, use_threads=False)

    def rounds_in(self, shard: Shard) -> int:
        """How many of a shard's rounds are stored, after checking all its files."""
        rounds = self._open("rounds", shard)
        if rounds is None:
            return 0
        with self._naming("rounds", shard):
            checksums = json.loads(rounds.metadata.metadata[CHECKSUMS.encode()])
            table = rounds.read(use_threads=False)
            if (table["cell"][0].as_py(), table["round"][0].as_py()) != (shard.cell, shard.start):
                raise ValueError
        for name, checksum in checksums.items():
            self._open(name, shard, checksum)
        return len(table)

    def _open(self, table: str, shard: Shard, checksum: int | None = None) -> pq.ParquetFile | None:
        data = self.get(f"{table}/{shard.file_name}")
        if data is None and checksum is None:
            return None
        with self._naming(table, shard):
            if data is None or checksum not in (None, zlib.crc32(data)):
                raise ValueError
            return pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)

    @contextmanager
    def _naming(self, table: str, shard: Shard) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
            raise Damaged(f"the shard {Path(self.folder or '', table, shard.file_name)} is damaged") from None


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
            raise RunError(f"can't read {self.folder / name}: {error.strerror}") from None

    def put(self, name: str, data: bytes) -> None:
        write_atomically(self.folder / name, data)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock if the process dies."""
        lock = FileLock(self.folder / LOCK)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            warnings.warn(f"another run is writing to {self.folder}; waiting for it", stacklevel=1)
            lock.acquire()
        except OSError as error:
            raise RunError(f"can't write to {self.folder}: {error.strerror}") from None
        try:
            for partial in (*self.folder.glob(f"{PARTIAL}*"), *self.folder.glob(f"*/{PARTIAL}*")):
                partial.unlink()
            yield
        finally:
            lock.release()


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, so that a crash or a full disk leaves the old file or the new."""
    partial = path.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        os.replace(partial, path)
    except OSError as error:
        raise RunError(f"can't write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
