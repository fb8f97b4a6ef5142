"""Playing a shard: consecutive rounds of one cell, played as one batch and encoded as Parquet.

Start with `play_shard`. `with_chosen_secrets` asks the cell's Master which rules to play.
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
# In a `rounds` file's metadata: the shard's cell, start and stop, the CRC-32 of each of its other files,
# and its run. The checksums prefix the other files to that run too.
BOUNDS, CHECKSUMS, RUN = "solver.shard", "solver.checksums", "solver.run"
CHECKSUM_PREFIX = b"crc32:"  # then the file's own CRC-32, computed with zeros in its place
RUN_PREFIX = b"run-id:"  # then the 16 digits of the run's id
Files = dict[str, bytes]  # table name to Parquet
FIRST_PRACTICE_ROUND = 2**50  # far past any real round, so practice never sees a deal that will count
History = Callable[[], list[pa.Table]]  # the table `rounds` so far, in pieces


@dataclass(frozen=True)
class Cell:
    """One combination of a sweep's values, with its table resolved. A run without a sweep has one cell."""

    number: int
    swept: dict[str, Any]  # as they appear in the results' columns
    setup: Setup
    seed: int
    rules: Sequence[NamedRule]  # round i plays rule i mod n, unless the Master chooses in stages from these
    seats: tuple[Spec, ...]
    judge: Plugin | None
    master: Spec = PLAIN
    stage: int | None = None  # after how many rounds the Master chooses again, if ever

    @property
    def costly(self) -> bool:
        """Whether an agent or the Master spends money or a person's time."""
        return any(spec.plugin.load().costly for spec in (*self.seats, self.master))

    @property
    def batch_size(self) -> int:
        """How many rounds it is best to play at once."""
        wanted = min(int(seat.plugin.load().batch_size) for seat in self.seats)
        return max(1, min(wanted, TURNS_PER_BATCH // self.setup.most_turns))


class Shard(NamedTuple):
    """Consecutive rounds of one cell, which are played and stored together."""

    cell: int
    start: int
    stop: int

    @property
    def file_name(self) -> str:
        """The shard's file in each table's folder. Names sort by cell and then by round."""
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
    shard, cell = job.shard, job.cell
    secrets = [parse_rule(text, cell.setup.deck) for _, text in job.rules]
    rounds = np.arange(shard.start, shard.stop)
    batch = dealt(cell, secrets, np.arange(len(rounds)) % len(secrets), rounds)
    names, agents = [name for name, _ in job.rules], [seat.name for seat in cell.seats]
    table = rounds_table(batch, finish(batch, cell), names, agents, cell.number)
    for key, value in cell.swept.items():
        if key not in table.column_names:
            table = table.append_column(key, pa.repeat(value, len(table)))
    turns = {"turns": turns_table(batch, cell.number)} if job.log == "turns" else {}
    notes = note_tables(batch.notes, batch.rounds, cell.number)
    return shard, encoded_shard(shard, {"rounds": table, **turns, **notes})


def play_rounds(cell: Cell, rule_of: Array, rounds: Array) -> tuple[Batch, Outcome]:
    """Play one batch without storing it; round `rounds[i]` has the secret `cell.rules[rule_of[i]]`."""
    batch = dealt(cell, [rule for _, rule in cell.rules], rule_of, rounds)
    return batch, finish(batch, cell)


def dealt(
    cell: Cell, secrets: Sequence[Rule], secret_of: Array, rounds: Array, may_swap: Array | None = None
) -> Batch:
    """Deal some of a cell's rounds as a batch. Round `rounds[i]` has the secret `secrets[secret_of[i]]`."""
    judges = cell.master.plugin.load().judge is not Master.judge
    master = JudgingMaster(cell.master.name, cell.master.instance) if judges else None
    return Batch(cell.setup, secrets, secret_of, rounds, cell.seed, may_swap=may_swap, master=master)


def finish(batch: Batch, cell: Cell) -> Outcome:
    """Let a cell's agents play a batch out, and its judge score it."""
    play_out(batch, agents := [seat.load() for seat in cell.seats])
    batch.drop_conclusions()
    judge = cell.setup.house_rules.judge if cell.setup.traits.points else "solved"
    return score(batch, load_judge(judge, cell.judge, agents))


def with_master(cell: Cell, master: Spec) -> Cell:
    """The cell with this Master. A Master without stages chooses its secrets now."""
    with _blaming(master, 0):
        stage = master.instance().stage
    if stage is not None and not (isinstance(stage, int | np.integer) and stage > 0):
        raise InputError.of("runs.bad_stage", name=master.name, stage=stage)
    cell = replace(cell, master=master, stage=int(stage) if stage else None)
    return (
        cell if stage or master.plugin.load().choose is Master.choose else with_chosen_secrets(cell, 0, list)
    )


def with_chosen_secrets(cell: Cell, round: int, history: History) -> Cell:
    """The cell with the secrets that its Master chooses for the rounds from `round` on."""
    rng = np.random.default_rng([cell.seed, round, RULE_CHOICE])
    view = MasterView(cell.setup, cell.rules, round, rng, lambda: _frame(history()), partial(_practise, cell))
    with _blaming(cell.master, round):
        secrets = cell.master.instance().choose(view)
        if secrets is cell.rules:  # a long list stays unread
            return cell
        is_one = isinstance(secrets, str | Rule | None)  # text is a rule here, never a file's name
        listed: Any = [secrets] if is_one else secrets
        try:
            return replace(cell, rules=load_rules(listed, cell.setup.deck))
        except InputError as error:
            raise AgentError.of("runs.bad_secrets", name=cell.master.name, round=round, error=error) from None


@contextmanager
def _blaming(master: Spec, round: int) -> Iterator[None]:
    """Report whatever a Master raises as an `AgentError` that names it and the round."""
    try:
        yield
    except SolverError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError.of(
            "game.master_failed", name=master.name, round=round, fault=raised(error)
        ) from error


def _practise(cell: Cell, secrets: Secrets, deals: range) -> "pd.DataFrame":
    """`MasterView.practise`: play each secret on each of the practice deals."""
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


def encoded_shard(shard: Shard, tables: Mapping[str, pa.Table]) -> Files:
    """A shard's tables as files, with the checksums of the others in `rounds`."""
    files = {name: _as_parquet(table) for name, table in tables.items() if name != "rounds"}
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    metadata = {
        BOUNDS: json.dumps(shard),
        CHECKSUMS: json.dumps(checksums),
        RUN: RUN_PREFIX.decode() + "0" * 16,
    }
    return files | {"rounds": _as_parquet(tables["rounds"], metadata)}


def _as_parquet(table: pa.Table, metadata: dict[str, str] | None = None) -> bytes:
    sink = pa.BufferOutputStream()
    words = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    numbers = {field.name: "DELTA_BINARY_PACKED" for field in table.schema if pa.types.is_integer(field.type)}
    # Without the Arrow schema, dictionary columns open as plain text, whatever each shard's dictionary.
    with pq.ParquetWriter(
        sink, table.schema, store_schema=False, write_statistics=False,
        use_dictionary=words, column_encoding=numbers,
    ) as writer:  # fmt: skip
        writer.write_table(table)
        writer.add_key_value_metadata((metadata or {}) | {"solver.seal": CHECKSUM_PREFIX + b"0" * 8})
    return with_checksum(sink.getvalue().to_pybytes())


def with_run_id(rounds: bytes, run: str) -> bytes:
    """A `rounds` file stamped with its run's id."""
    before, prefix, after = rounds.rpartition(RUN_PREFIX)
    return with_checksum(before + prefix + run.encode() + after[len(run) :])


def with_checksum(data: bytes) -> bytes:
    """A file with its own CRC-32 written into its metadata. An intact file comes back unchanged."""
    before, prefix, after = data.rpartition(CHECKSUM_PREFIX)
    checksum = zlib.crc32(prefix + b"0" * 8 + after[8:], zlib.crc32(before))
    return b"%b%b%08x%b" % (before, prefix, checksum, after[8:])
