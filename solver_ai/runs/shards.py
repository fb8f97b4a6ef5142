"""Asking a cell's Master for secrets, trusting nothing that it returns.

Shards: a run of consecutive rounds of one cell, played as one batch and encoded as Parquet.

One table of a run, with everything about it resolved.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..game.batch import Batch
from ..game.log import SCHEMAS, as_frame, rounds_table, turns_table
from ..game.master import JudgingMaster, Master, MasterView, NamedRule, Secrets
from ..game.scoring import Outcome, score
from ..game.seats import play_out
from ..game.setup import Setup
from ..game.views import note_tables
from ..masters.rule_files import load_rules
from ..rules.rule import Rule, parse_rule
from ..support.errors import AgentError, InputError, SolverError, raised
from ..support.jit import Array
from ..support.memory import keep_freed_memory
from ..support.randomness import RULE_CHOICE
from .judges import load_judge
from .plugins import PLAIN, Plugin, Spec

if TYPE_CHECKING:
    import pandas as pd

TURNS_PER_BATCH = 600_000  # keeps a batch's memory level when rounds can be very long


@dataclass(frozen=True)
class Cell:
    """One combination of a sweep's values; a run without a sweep has one."""

    number: int
    swept: dict[str, Any]  # as they appear in the results' columns
    setup: Setup
    seed: int
    rules: Sequence[NamedRule]  # round i plays rule i mod n, unless the Master chooses in stages from these
    seats: tuple[Spec, ...]
    judge: Plugin | None
    master: Spec = PLAIN
    stage: int | None = None  # the Master's

    @property
    def batch_size(self) -> int:
        """How many rounds it is best to play at once."""
        wanted = min(int(seat.plugin.load().batch_size) for seat in self.seats)
        return max(1, min(wanted, TURNS_PER_BATCH // self.setup.most_turns))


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


FIRST_PRACTICE_ROUND = 2**50  # far past any real round, so practice never sees a deal that will count
History = Callable[[], list[pa.Table]]  # the table `rounds` so far, in pieces


def with_master(cell: Cell, master: Spec) -> Cell:
    """The cell under a Master. One who chooses only once does so now."""
    with _faults_named(master, 0):
        stage = master.instance().stage
    if stage is not None and not (isinstance(stage, int | np.integer) and stage > 0):
        raise InputError.of("runs.bad_stage", name=master.name, stage=stage)
    cell = replace(cell, master=master, stage=int(stage) if stage else None)
    return cell if stage or master.plugin.load().choose is Master.choose else chosen(cell, 0, list)


def chosen(cell: Cell, round: int, history: History) -> Cell:
    """The cell with the secrets that its Master chooses for the rounds from `round` on."""
    rng = np.random.default_rng([cell.seed, round, RULE_CHOICE])
    view = MasterView(cell.setup, cell.rules, round, rng, lambda: _frame(history()), partial(_practise, cell))
    with _faults_named(cell.master, round):
        secrets = cell.master.instance().choose(view)
        if secrets is cell.rules:  # a long list stays unread
            return cell
        listed = (
            [secrets] if isinstance(secrets, str | Rule | None) else secrets
        )  # text is no file's name here
        try:
            return replace(cell, rules=load_rules(listed, cell.setup.deck))  # type: ignore[arg-type]
        except InputError as error:
            raise AgentError.of("runs.bad_secrets", name=cell.master.name, round=round, error=error) from None


@contextmanager
def _faults_named(master: Spec, round: int) -> Iterator[None]:
    try:
        yield
    except SolverError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError.of(
            "game.master_failed", name=master.name, round=round, fault=raised(error)
        ) from error


def _practise(cell: Cell, secrets: Secrets, deals: range) -> "pd.DataFrame":
    cell = replace(cell, rules=load_rules(secrets, cell.setup.deck))
    rule_of = np.repeat(np.arange(len(cell.rules)), len(deals))
    rounds = np.tile(FIRST_PRACTICE_ROUND + np.array(deals, np.int64), len(cell.rules))
    names, agents, tables = [name for name, _ in cell.rules], [seat.name for seat in cell.seats], []
    for start in range(0, len(rounds), size := cell.batch_size):
        played = play_rounds(cell, rule_of[start : start + size], rounds[start : start + size])
        tables.append(rounds_table(*played, names, agents, cell.number))
    return _frame(tables).assign(round=rounds - FIRST_PRACTICE_ROUND)


def _frame(tables: list[pa.Table]) -> "pd.DataFrame":
    schema = SCHEMAS["rounds"]
    alike = [table.select(schema.names).cast(schema) for table in tables]
    return as_frame(pa.concat_tables([schema.empty_table(), *alike]), "rounds")
