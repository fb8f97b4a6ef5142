"""The hypotheses that each round still holds, and eliminating them card by card."""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array, helper, inline, lean_kernel
from .evidence import Facts
from .space.tables import RECORD, Tables, accepted, lenses_needed, look


class Survivors(NamedTuple):
    """The hypotheses that each round holds."""

    size: Array  # [round]
    budget: Array  # [round]
    read: Array  # [round, cards taken in | turns whose guess was taken in | cards at the last search]
    records: Array  # [round, hypothesis, field]
    bits: Array  # [round, hypothesis] under the prior
    surprised: Array  # [round, hypothesis] feedback cards that it doesn't explain
    weight: Array  # [round, hypothesis]
    behaviour: Array  # [round, hypothesis] 0 until needed
    accepts: Array  # [round, hypothesis, word] the cards that it accepts next


def new_survivors(rounds: int, room: int, tables: Tables) -> Survivors:
    """No hypotheses yet, and `room` for so many in each round."""
    return Survivors(
        size=np.zeros(rounds, np.int64),
        budget=np.zeros(rounds),
        read=np.zeros((rounds, 3), np.int64),
        records=np.empty((rounds, room, RECORD), np.int16),
        bits=np.empty((rounds, room), np.float32),
        surprised=np.empty((rounds, room), np.uint8),
        weight=np.empty((rounds, room), np.float32),
        behaviour=np.empty((rounds, room), np.int64),
        accepts=np.empty((rounds, room, tables.words), np.int64),
    )


@inline
def main_length(facts: Facts, row: int, turns: int) -> int:
    """The length of a round's main trail after so many turns."""
    length = 0
    for turn in range(turns):
        length += facts.accepted[row, turn]
    return length


@inline
def _move(held: Survivors, source: int, i: int, row: int, to: int) -> None:
    for field in range(RECORD):
        held.records[row, to, field] = held.records[source, i, field]
    for word in range(held.accepts.shape[2]):
        held.accepts[row, to, word] = held.accepts[source, i, word]
    held.bits[row, to], held.weight[row, to] = held.bits[source, i], held.weight[source, i]
    held.surprised[row, to], held.behaviour[row, to] = held.surprised[source, i], held.behaviour[source, i]


@inline
def drop_weightless(held: Survivors, row: int) -> None:
    """Close the gaps left by hypotheses whose weight fell to 0."""
    kept = 0
    for i in range(held.size[row]):
        if held.weight[row, i] > 0:
            _move(held, row, i, row, kept)
            kept += 1
    held.size[row] = kept


@inline
def copy_survivors(held: Survivors, source: int, row: int) -> None:
    """Give a round all that another holds."""
    held.size[row], held.budget[row] = held.size[source], held.budget[source]
    for field in range(held.read.shape[1]):
        held.read[row, field] = held.read[source, field]
    for i in range(held.size[row]):
        _move(held, source, i, row, i)


@helper
def predict(tables: Tables, held: Survivors, sight: Array, row: int, trail: Array, length: int) -> None:
    """Set the cards that each survivor accepts after `trail[:length]`."""
    needed = 0
    for i in range(held.size[row]):
        needed |= lenses_needed(tables, held.records[row, i])
    look(tables, needed, trail, length, sight)
    for i in range(held.size[row]):
        for word in range(tables.words):
            held.accepts[row, i, word] = accepted(tables, sight, held.records[row, i], word)


@inline
def eliminate(tables: Tables, facts: Facts, held: Survivors, sight: Array, row: int, since: int) -> None:
    """Drop the hypotheses that misjudge a card from turn `since` on, when `accepts` was last right."""
    length = main_length(facts, row, since)
    for turn in range(since, facts.cards_played[row]):
        card, verdict = int(facts.cards[row, turn]), facts.verdicts[row, turn]
        for i in range(held.size[row]):
            held.weight[row, i] *= (held.accepts[row, i, card >> 6] >> (card & 63) & 1) == verdict
            held.behaviour[row, i] *= not (
                facts.guess_from_trail and facts.accepted[row, turn]
            )  # there it depends on the trail
        drop_weightless(held, row)
        if facts.accepted[row, turn]:
            length += 1
            predict(tables, held, sight, row, facts.main_trail[row], length)


@lean_kernel
def accept_chances(held: Survivors, rows: Array, sums: Array, chances: Array) -> None:
    """Fill [i, card] `chances` with the share of the survivors' weight that accepts each card."""
    for i in range(len(rows)):
        row = rows[i]
        for word in range(held.accepts.shape[2]):
            total = np.float32(0)
            for card in range(64):
                sums[card] = 0
            for j in range(held.size[row]):
                weight, cards = held.weight[row, j], held.accepts[row, j, word]
                total += weight
                for card in range(64):
                    sums[card] += weight if cards >> card & 1 else np.float32(0)
            for card in range(min(64, chances.shape[1] - 64 * word)):
                chances[i, 64 * word + card] = sums[card] / total if total else 0.5
