"""Shards: a run of consecutive rounds of one cell, played as one batch and encoded as Parquet."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..game.batch import Batch
from ..game.judging import JudgingMaster
from ..game.master import Master
from ..game.notes import note_tables
from ..game.records import rounds_table, turns_table
from ..game.scoring import Outcome, score
from ..game.seats import play_out
from ..rules.rule import Rule, parse_rule
from ..support.kernels import Array
from ..support.memory import keep_freed_memory
from .cell import Cell
from .judges import load_judge

# In a `rounds` file's metadata: the shard's cell, start and stop, the CRC-32 of each of its other files,
# and its run. The checksums tie the other files to that run too.
BOUNDS, CHECKSUMS, RUN = "solver.shard", "solver.checksums", "solver.run"
SEAL = b"crc32:"  # in every file's metadata, before the file's own CRC-32, taken with zeros in its place
TIE = b"run-id:"  # before the 16 digits that name its run
Files = dict[str, bytes]  # table name to Parquet


class Shard(NamedTuple):
    """Consecutive rounds of one cell, which are played and stored together."""

    cell: int
    start: int
    stop: int

    @property
    def file_name(self) -> str:
        """Names sort in the order of cells and rounds."""
        return f"part-{self.cell:05d}-{self.start:011d}.parquet"


@dataclass(frozen=True)
class Job:
    """All that a worker needs in order to play one shard."""

    shard: Shard
    cell: Cell  # without its rules, which travel as text, and only those that the shard plays
    rules: list[tuple[str, str]]
    log: str

    @classmethod
    def of(cls, shard: Shard, cell: Cell, log: str) -> "Job":
        """The job for a shard. Its first round plays its first rule."""
        count = len(cell.rules)
        played = (
            cell.rules[number % count] for number in range(shard.start, min(shard.stop, shard.start + count))
        )
        return cls(shard, replace(cell, rules=()), [(name, rule.text) for name, rule in played], log)


def play_shard(job: Job) -> tuple[Shard, Files]:
    """Play a shard and encode its tables."""
    keep_freed_memory()
    secrets = [parse_rule(text, job.cell.setup.deck) for _, text in job.rules]
    rounds = np.arange(job.shard.start, job.shard.stop)
    batch = dealt(job.cell, secrets, np.arange(len(rounds)) % len(secrets), rounds)
    return job.shard, shard_files(job, batch, finish(batch, job.cell))


def shard_files(job: Job, batch: Batch, outcome: Outcome) -> Files:
    """The tables of a job's finished batch."""
    shard, cell, rounds = job.shard, job.cell, batch.rounds
    table = rounds_table(
        batch, outcome, [name for name, _ in job.rules], [s.name for s in cell.seats], cell.number
    )
    for key, value in cell.swept.items():
        if key not in table.column_names:
            table = table.append_column(key, pa.repeat(value, len(table)))
    turns = {"turns": turns_table(batch, cell.number)} if job.log == "turns" else {}
    return encoded_shard(shard, {"rounds": table, **turns, **note_tables(batch.notes, rounds, cell.number)})


def encoded_shard(shard: Shard, tables: Mapping[str, pa.Table]) -> Files:
    """A shard's tables as files, with the checksums of the others in `rounds`."""
    files = {name: _encoded(table) for name, table in tables.items() if name != "rounds"}
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    metadata = {BOUNDS: json.dumps(shard), CHECKSUMS: json.dumps(checksums), RUN: TIE.decode() + "0" * 16}
    return files | {"rounds": _encoded(tables["rounds"], metadata)}


def dealt(
    cell: Cell, secrets: Sequence[Rule], secret_of: Array, rounds: Array, may_swap: Array | None = None
) -> Batch:
    """Some of a cell's rounds, with its Master at the table."""
    judges = cell.master.plugin.load().judge is not Master.judge
    master = JudgingMaster(cell.master.name, cell.master.instance) if judges else None
    return Batch(cell.setup, secrets, secret_of, rounds, cell.seed, may_swap=may_swap, master=master)


def finish(batch: Batch, cell: Cell) -> Outcome:
    """Let a cell's agents play a batch out, and its judge score it."""
    play_out(batch, agents := [seat.load() for seat in cell.seats])
    batch.drop_conclusions()
    judge = cell.setup.house_rules.judge if cell.setup.traits.points else "solved"
    return score(batch, load_judge(judge, cell.judge, agents))


def play_rounds(cell: Cell, rule_of: Array, rounds: Array) -> tuple[Batch, Outcome]:
    """Play one batch without storing it; round `rounds[i]` has the secret `cell.rules[rule_of[i]]`."""
    batch = dealt(cell, [rule for _, rule in cell.rules], rule_of, rounds)
    return batch, finish(batch, cell)


def _encoded(table: pa.Table, metadata: dict[str, str] | None = None) -> bytes:
    sink = pa.BufferOutputStream()
    words = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    numbers = {field.name: "DELTA_BINARY_PACKED" for field in table.schema if pa.types.is_integer(field.type)}
    # Without the Arrow schema, dictionary columns open as plain text, whatever each shard's dictionary.
    with pq.ParquetWriter(
        sink, table.schema, store_schema=False, write_statistics=False,
        use_dictionary=words, column_encoding=numbers,
    ) as writer:  # fmt: skip
        writer.write_table(table)
        writer.add_key_value_metadata((metadata or {}) | {"solver.seal": SEAL + b"0" * 8})
    return sealed(sink.getvalue().to_pybytes())


def tied(rounds: bytes, run: str) -> bytes:
    """A `rounds` file as one run's own."""
    before, tie, after = rounds.rpartition(TIE)
    return sealed(before + tie + run.encode() + after[len(run) :])


def sealed(data: bytes) -> bytes:
    """A file with its own checksum in it, so it is intact if sealing it again changes nothing."""
    before, seal, after = data.rpartition(SEAL)
    checksum = zlib.crc32(seal + b"0" * 8 + after[8:], zlib.crc32(before))
    return b"%b%b%08x%b" % (before, seal, checksum, after[8:])
