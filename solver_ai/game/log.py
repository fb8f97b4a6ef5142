"""A finished batch as the Arrow tables `rounds` and `turns`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..rules.equivalence import FEEDBACK
from ..support.jit import Array
from .batch import Batch
from .scoring import VERDICTS, Outcome
from .state import ACTIONS, ENDS, NONE

if TYPE_CHECKING:
    import pandas as pd

_TYPES = {"i": pa.int32(), "l": pa.int64(), "s": pa.string(), "b": pa.bool_(), "f": pa.float32()}
_COLUMNS = {
    "rounds": "cell:i round:l rule_name:s rule:s mode:s players:i end:s solved:b final_guess:b winner:i "
    "winner_agent:s cards:i accepted_cards:i wrong_guesses:i bracket:i verdict:s master_points:i "
    "winner_points:i score:i",
    "turns": "cell:i round:l turn:i seat:i card:s accepted:b action:s guess:s feedback:s "
    "confidence:f hand_size:i slip:b",
}
# The tables as they are read back, for a run that has no rows yet.
SCHEMAS = {
    name: pa.schema((c[:-2], _TYPES[c[-1]]) for c in columns.split()) for name, columns in _COLUMNS.items()
}
# Columns that can be null get pandas' nullable types, whether or not this run has a null in them.
_NULLABLE = {
    **dict.fromkeys(["winner", "bracket", "master_points", "winner_points", "score", "seat"], "Int64"),
    "accepted": "boolean",
}
_UNKNOWABLE = {pa.int32(): "Int64", pa.bool_(): "boolean"}


def as_frame(table: pa.Table, name: str) -> "pd.DataFrame":
    """A stored table as a pandas frame, with the types that users get."""
    frame = table.to_pandas()
    wide = {field.name: "int64" for field in table.schema if field.type == pa.int32()}
    nullable = _NULLABLE | ({"hand_size": "Int64", "slip": "boolean"} if name == "turns" else {})
    # In recorded rounds, anything may be unknown.
    for field in table.schema if name in SCHEMAS else ():
        if field.type in _UNKNOWABLE and table[field.name].null_count:
            nullable[field.name] = _UNKNOWABLE[field.type]
    return frame.astype(wide | {column: kind for column, kind in nullable.items() if column in frame})


def rounds_table(
    batch: Batch, outcome: Outcome, names: Sequence[str], agents: Sequence[str], cell: int
) -> pa.Table:
    """One row per round. `names` are those of `batch.secrets`, and `agents` those in the seats."""
    setup, progress, everywhere = batch.setup, batch.progress, np.ones(len(batch.rounds), bool)
    paid = everywhere & setup.traits.points
    winner = np.where(outcome.solved, progress.seat, NONE)
    return pa.table(
        {
            "cell": _numbers(everywhere * cell),
            "round": _column(pa.int64(), batch.rounds),
            "rule_name": _words(batch.secret_of, names),
            "rule": _words(batch.secret_of, [secret.text for secret in batch.secrets]),
            "mode": _words(everywhere * 0, [setup.mode]),
            "players": _numbers(everywhere * setup.players),
            "end": _words(progress.end, ENDS),
            "solved": _truths(outcome.solved),
            "final_guess": _truths(outcome.final_guess),
            "winner": _numbers(winner, outcome.solved),
            "winner_agent": _words(winner, agents),
            "cards": _numbers(batch.trails.cards_played),
            "accepted_cards": _numbers(batch.trails.main_length),
            "wrong_guesses": _numbers(progress.wrong_guesses),
            "bracket": _numbers(outcome.bracket, outcome.solved & setup.traits.race),
            "verdict": _words(outcome.verdict, VERDICTS),
            "master_points": _numbers(outcome.master_points, paid),
            "winner_points": _numbers(outcome.winner_points, paid),
            "score": _numbers(outcome.score, everywhere & setup.traits.score),
        }
    )


def turns_table(batch: Batch, cell: int) -> pa.Table:
    """One row per turn, the opening card and the final guesses included."""
    log, trails = batch.log, batch.trails
    logged = np.arange(log.seat.shape[1]) < log.turns[:, None]
    turn = np.broadcast_to(np.arange(log.seat.shape[1], dtype=np.int32), logged.shape)[logged]
    has_card = (np.arange(log.seat.shape[1]) < trails.cards_played[:, None])[logged]
    seat, confidence = log.seat[logged], log.confidence[logged]
    return pa.table(
        {
            "cell": _numbers(np.full(len(turn), cell, np.int32)),
            "round": _column(pa.int64(), np.repeat(batch.rounds, log.turns)),
            "turn": _numbers(turn),
            "seat": _numbers(seat, seat != NONE),
            "card": _words(trails.cards[logged], [card.code for card in batch.setup.deck.cards], has_card),
            "accepted": _truths(trails.accepted[logged], has_card),
            "action": _words(log.action[logged], ACTIONS),
            "guess": _words(log.guess[logged], [guess.text for guess in batch.guesses]),
            "feedback": _words(log.feedback[logged], FEEDBACK),
            "confidence": _column(pa.float32(), confidence, ~np.isnan(confidence)),
            "hand_size": _numbers(log.hand_size[logged], seat != NONE),
            "slip": _truths(log.slip[logged], has_card),
        }
    )


def with_slips(turns: pa.Table) -> pa.Table:
    """Add the column `slip` to a `turns` table of results format 1, whose Masters never slipped."""
    has_card = turns["card"].is_valid().to_numpy()
    return turns.append_column("slip", _truths(np.zeros(len(turns), bool), has_card))


def _bits(truths: Array) -> pa.Buffer:
    return pa.py_buffer(np.packbits(truths, bitorder="little"))


def _column(kind: pa.DataType, values: Array, present: Array | None = None) -> pa.Array:
    # From buffers, because `pa.array` takes a slow path for masks.
    data = _bits(values) if kind == pa.bool_() else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(kind, len(values), [None if present is None else _bits(present), data])


def _truths(values: Array, present: Array | None = None) -> pa.Array:
    return _column(pa.bool_(), values, present)


def _numbers(values: Array, present: Array | None = None) -> pa.Array:
    return _column(pa.int32(), values.astype(np.int32, copy=False), present)


def _words(places: Array, words: Sequence[str], present: Array | None = None) -> pa.Array:
    """A dictionary-encoded column of the `words` at [row] `places`."""
    distinct = {word: place for place, word in enumerate(dict.fromkeys(words))} or {"": 0}
    present = places != NONE if present is None else present
    if len(distinct) < len(words):  # Parquet wants each word once
        places = np.array([distinct[word] for word in words])[places]
    indices = _numbers(np.maximum(places, 0), present)
    return pa.DictionaryArray.from_arrays(indices, _texts(list(distinct)), safe=False)


def _texts(words: list[str]) -> pa.Array:
    # From buffers, because `pa.array` imports pandas, which a worker has no use for.
    encoded = [word.encode() for word in words]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(words), [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    )
