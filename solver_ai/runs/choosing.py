"""Asking a cell's Master for secrets, trusting nothing that it returns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..game.faults import raised
from ..game.master import Master, MasterView, Secrets
from ..game.records import SCHEMAS, as_frame, rounds_table
from ..masters.rule_lists import load_rules
from ..rules.rule import Rule
from ..support.errors import AgentError, InputError, SolverError
from ..support.randomness import RULE_CHOICE
from .cell import Cell
from .plugins import Spec
from .shards import play_rounds

if TYPE_CHECKING:
    import pandas as pd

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
