"""The hypotheses that each round still holds, and weighing them card by card."""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array, helper, inline, lean_kernel
from .evidence import Facts, lay_trail, main_length
from .readings import WINDOW
from .records import DEPTH, FIELD, RECORD, WRITTEN, Lookout, copy_record, predict

ROUND = np.dtype(
    [
        ("size", np.int64),
        ("budget", np.float64),  # it holds all that the search can find within so many bits
        ("cards", np.int64),  # taken in so far
        ("turns", np.int64),  # whose guesses have been taken in
        ("searched_at", np.int64),  # the cards at the last search
        ("searches", np.int64),
        ("work", np.int64),  # of all its searches, as `Effort.work` counts it
    ]
)
SURVIVOR = np.dtype(
    [
        ("behaviour", np.int64),  # 0 until needed
        ("weight", np.float32),  # prior times likelihood
        ("bits", np.float32),  # under the prior
        ("surprises", np.int32),  # feedback cards that it doesn't explain
        ("slipped", np.bool_),  # it takes some card to be misjudged
    ],
    align=True,
)


class Survivors(NamedTuple):
    """The hypotheses that each round holds."""

    rounds: Array  # [round] ROUND
    each: Array  # [round, hypothesis] SURVIVOR
    records: Array  # [round, hypothesis, field]
    accepts: Array  # [round, hypothesis, word] the cards that it accepts next


def new_survivors(rounds: int, room: int, words: int) -> Survivors:
    """No hypotheses yet, and `room` for so many in each round."""
    return Survivors(
        np.zeros(rounds, ROUND),
        np.empty((rounds, room), SURVIVOR),
        np.empty((rounds, room, RECORD), FIELD),
        np.empty((rounds, room, words), np.int64),
    )


@inline
def _move(held: Survivors, source: int, i: int, row: int, to: int) -> None:
    held.each[row, to] = held.each[source, i]
    copy_record(held.records[source, i], held.records[row, to])
    for word in range(held.accepts.shape[2]):
        held.accepts[row, to, word] = held.accepts[source, i, word]


@helper
def drop_light(held: Survivors, row: int) -> None:
    """Drop what is refuted, or so far past the budget that only a deeper search should bring it back."""
    kept, lightest = 0, np.exp2(-held.rounds[row]["budget"] - 1)
    outgrown = held.rounds[row]["cards"] > WINDOW  # no search reads the later cards
    for i in range(held.rounds[row]["size"]):
        weight = held.each[row, i]["weight"]
        if weight >= lightest or (weight > 0 and (outgrown or held.records[row, i, DEPTH] == WRITTEN)):
            _move(held, row, i, row, kept)
            kept += 1
    held.rounds[row]["size"] = kept


@inline
def copy_survivors(held: Survivors, source: int, row: int) -> None:
    """Give a round all that another holds."""
    held.rounds[row] = held.rounds[source]
    for i in range(held.rounds[row]["size"]):
        _move(held, source, i, row, i)


@helper
def weigh_cards(facts: Facts, lookout: Lookout, held: Survivors, row: int, since: int) -> None:
    """Weigh the survivors by the cards from turn `since` on, when `accepts` was last right."""
    lay_trail(facts, row, facts.cards_played[row], lookout.bench.trail)
    length, slip = main_length(facts, row, since), np.exp2(-facts.slip_bits)
    for turn in range(since, facts.cards_played[row]):
        card, verdict = int(facts.cards[row, turn]), facts.accepted[row, turn]
        for i in range(held.rounds[row]["size"]):
            one = held.each[row, i]
            if (held.accepts[row, i, card >> 6] >> (card & 63) & 1) != verdict:
                one["weight"], one["slipped"] = one["weight"] * slip, True
        drop_light(held, row)
        if facts.accepted[row, turn]:
            length += 1
            predict(lookout, held.records[row, : held.rounds[row]["size"]], length, held.accepts[row])


@lean_kernel
def accept_chances(held: Survivors, rows: Array, sums: Array, chances: Array) -> None:
    """Fill [i, card] `chances` with the share of the survivors' weight that accepts each card."""
    for i in range(len(rows)):
        row = rows[i]
        for word in range(held.accepts.shape[2]):
            total = np.float32(0)
            for card in range(64):
                sums[card] = 0
            for j in range(held.rounds[row]["size"]):
                weight, cards = held.each[row, j]["weight"], held.accepts[row, j, word]
                total += weight
                for card in range(64):
                    sums[card] += weight if cards >> card & 1 else np.float32(0)
            for card in range(min(64, chances.shape[1] - 64 * word)):
                chances[i, 64 * word + card] = sums[card] / total if total else 0.5
