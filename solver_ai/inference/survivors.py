"""The hypotheses that each round still holds: weighing them card by card, and grouping them by behaviour.

Confidence and refutation belong to a behaviour, and not to one wording of it.
"""

from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..game.views import Table
from ..support.jit import Array, helper, inline, lean_kernel
from ..support.randomness import mix
from .circuit import new_circuit_state
from .evidence import WINDOW, Facts, is_refuted, lay_trail, main_length
from .library import Library
from .records import (
    DEPTH,
    FIELD,
    RECORD,
    WRITTEN,
    Evaluator,
    Written,
    behaviour,
    copy_record,
    predict,
    predicted,
)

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
def weigh_cards(facts: Facts, evaluator: Evaluator, held: Survivors, row: int, since: int) -> None:
    """Weigh the survivors by the cards from turn `since` on, when `accepts` was last right."""
    lay_trail(facts, row, facts.cards_played[row], evaluator.scratch.trail)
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
            predict(evaluator, held.records[row, : held.rounds[row]["size"]], length, held.accepts[row])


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


KNOWN_BEHAVIOURS = 1 << 18
KNOWN = np.dtype([("low", np.int64), ("high", np.int64), ("behaviour", np.int64)])  # a record as two words


class FingerprintCache(NamedTuple):
    """Arrays for computing the fingerprints of hypotheses, and those already computed."""

    evaluator: Evaluator
    known: Array  # [slot] KNOWN: the behaviours worked out so far
    sample: Array  # as in `Costs`
    grouped: Array  # [hypothesis] whether it has been put in a class


def new_fingerprint_cache(library: Library, table: Table, room: int, written: Written) -> FingerprintCache:
    """A fingerprint cache for the rounds of a table, which hold up to `room` hypotheses."""
    scratch = new_circuit_state(library.judging.circuit, table.cards.shape[1])
    evaluator = Evaluator(library.judging, scratch, written, np.zeros(library.words, np.int64))
    return FingerprintCache(
        evaluator, _known_behaviours(library, get_ident()), library.costs.sample, np.zeros(room, bool)
    )


@lru_cache(maxsize=8)
def _known_behaviours(library: Library, thread: int) -> Array:
    return np.zeros(KNOWN_BEHAVIOURS, KNOWN)


@helper
def behaviour_of(fingerprints: FingerprintCache, record: Array) -> int:
    if record[DEPTH] == WRITTEN:  # its number holds for one belief only
        return behaviour(fingerprints.evaluator, record)
    low = high = 0
    for field in range(4):
        low, high = low ^ int(record[field]) << 16 * field, high ^ int(record[4 + field]) << 16 * field
    known = fingerprints.known[mix(mix(0, low), high) & len(fingerprints.known) - 1]
    if known["low"] != low or known["high"] != high or not known["behaviour"]:  # an empty slot is `false`
        known["low"], known["high"], known["behaviour"] = low, high, behaviour(fingerprints.evaluator, record)
    return known["behaviour"]


@inline
def classify(facts: Facts, fingerprints: FingerprintCache, held: Survivors, row: int, i: int) -> int:
    """A survivor's behaviour. One that turns out to be refuted loses its weight, and has none."""
    one = held.each[row, i]
    if one["behaviour"] == 0 and one["weight"] > 0:
        own = behaviour_of(fingerprints, held.records[row, i])
        one["behaviour"] = 0 if is_refuted(facts, row, 0, own) else own
        one["weight"] *= one["behaviour"] != 0
    return one["behaviour"]


@inline
def _agree(sample: Array, one: Array, other: Array) -> bool:
    """Whether two records answer the sampled probes alike, which is far quicker to tell than a behaviour."""
    if one[DEPTH] == WRITTEN or other[DEPTH] == WRITTEN:
        return False
    for word in range(sample.shape[1]):
        if predicted(sample[:, word], one) != predicted(sample[:, word], other):
            return False
    return True


@inline
def rank(
    facts: Facts, fingerprints: FingerprintCache, held: Survivors, row: int, negligible: float, classes: Array
) -> bool:
    """Fill [rank] `classes` with the heaviest classes. Returns whether any hypothesis turned out refuted."""
    each, count, wanted, grouped = (
        held.each[row],
        held.rounds[row]["size"],
        len(classes),
        fingerprints.grouped,
    )
    negligible *= wanted == 1  # in a list, a member left out would come back as a class of its own
    left, refuted, formed = 0.0, False, 0
    for i in range(count):
        grouped[i], left = False, left + each[i]["weight"]
    for place in range(wanted):
        classes[place]["simplest"], classes[place]["mass"] = -1, 0.0
    while formed < 2 * wanted and left > classes[wanted - 1]["mass"]:
        head, heaviest = -1, 0.0
        for i in range(count):
            if not grouped[i] and each[i]["weight"] > heaviest:
                head, heaviest = i, each[i]["weight"]
        if head < 0:
            break
        own, mass, simplest = classify(facts, fingerprints, held, row, head), 0.0, head
        if own == 0:
            grouped[head], left, refuted = True, left - heaviest, True
            continue
        for i in range(count):
            weight = each[i]["weight"]
            # Accepting the same cards now is a cheap first test.
            if grouped[i] or held.accepts[row, i, 0] != held.accepts[row, head, 0]:
                continue
            light = i != head and weight <= heaviest * negligible
            simpler = each[i]["bits"] < each[simplest]["bits"]
            if light and not _agree(fingerprints.sample, held.records[row, i], held.records[row, head]):
                continue
            # The simplest member is the one that is guessed, so its behaviour must be known.
            if (light and not simpler) or classify(facts, fingerprints, held, row, i) == own:
                grouped[i], left, mass = True, left - weight, mass + weight
                simplest = i if simpler else simplest
        formed += 1
        for place in range(wanted):
            if mass > classes[place]["mass"]:
                classes[place]["simplest"], simplest = simplest, classes[place]["simplest"]
                classes[place]["mass"], mass = mass, classes[place]["mass"]
    return refuted
