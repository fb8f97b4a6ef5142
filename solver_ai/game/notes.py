"""Rows that agents add to tables of their own, which are stored beside `rounds` and `turns`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..support.errors import AgentError
from ..support.kernels import Array
from ..support.messages import Message

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")  # it becomes a folder's name
_PLACE = {"cell": pa.int32(), "round": pa.int64(), "turn": pa.int32(), "seat": pa.int32()}


class Note(NamedTuple):
    """One row of a table that an agent keeps."""

    table: str
    row: int
    turn: int
    values: dict[str, Any]


def checked_values(table: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """A row of an agent's table, as plain values that can be stored."""
    if not _NAME.fullmatch(table) or table in ("rounds", "turns"):
        raise ValueError(Message("game.bad_table_name", table=table))
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()}
    for name, value in plain.items():
        if name in _PLACE:
            raise ValueError(Message("game.column_is_ours", column=name))
        if not isinstance(value, int | float | str | None):
            raise TypeError(Message("game.bad_cell", column=name, value=str(value)))
    return plain


def note_tables(notes: Sequence[Sequence[Note]], rounds: Array, cell: int) -> dict[str, pa.Table]:
    """[seat] notes as tables, each in the order of play."""
    rows: dict[str, list[dict[str, Any]]] = {}
    written = ((note, seat) for seat, own in enumerate(notes) for note in own)
    for note, seat in sorted(written, key=lambda pair: (pair[0].row, pair[0].turn)):
        place = {"cell": cell, "round": int(rounds[note.row]), "turn": note.turn, "seat": seat}
        rows.setdefault(note.table, []).append(place | note.values)
    return {name: _table(name, its_rows) for name, its_rows in rows.items()}


def _table(name: str, rows: list[dict[str, Any]]) -> pa.Table:
    columns = {}
    for column in dict.fromkeys(column for row in rows for column in row):
        try:
            columns[column] = pa.array([row.get(column) for row in rows], _PLACE.get(column))
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise AgentError.of("game.cannot_store", column=column, table=name, error=error) from None
    return pa.table(columns)
