"""Grouping hypotheses by behaviour: confidence and refutation belong to a behaviour, not a phrasing."""

from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..game.table import Table
from ..support.kernels import Array, helper, inline
from ..support.randomness import mix
from .evidence import Facts, lay_trail
from .library.allowing import look_after
from .library.circuit import new_bench
from .library.library import Library
from .records import DEPTH, WRITTEN, Lookout, Written, accepted, behaviour, predicted
from .survivors import Survivors

KNOWN_BEHAVIOURS = 1 << 18
KNOWN = np.dtype([("low", np.int64), ("high", np.int64), ("behaviour", np.int64)])  # a record as two words


class Sorter(NamedTuple):
    """What it takes to tell behaviours apart."""

    lookout: Lookout
    known: Array  # [slot] KNOWN: the behaviours worked out so far
    sample: Array  # as in `Costs`
    grouped: Array  # [hypothesis] whether it has been put in a class


def new_sorter(library: Library, table: Table, room: int, written: Written) -> Sorter:
    """A sorter for the rounds of a table, which hold up to `room` hypotheses."""
    bench = new_bench(library.judging.circuit, table.cards.shape[1])
    lookout = Lookout(library.judging, bench, written, np.zeros(library.words, np.int64))
    return Sorter(
        lookout, _known_behaviours(library, get_ident()), library.costs.sample, np.zeros(room, bool)
    )


@lru_cache(maxsize=8)
def _known_behaviours(library: Library, thread: int) -> Array:
    return np.zeros(KNOWN_BEHAVIOURS, KNOWN)


@inline
def _behaviour_at(facts: Facts, sorter: Sorter, record: Array, row: int, turns: int) -> int:
    """A record's behaviour, as a guess after so many turns would be tested."""
    low = high = start = 0
    for field in range(4):
        low, high = low ^ int(record[field]) << 16 * field, high ^ int(record[4 + field]) << 16 * field
    known = sorter.known[mix(mix(0, low), high) & len(sorter.known) - 1]
    lasting = not facts.guess_from_trail and record[DEPTH] != WRITTEN
    if lasting and known["low"] == low and known["high"] == high:
        return known["behaviour"]
    if facts.guess_from_trail:
        start = lay_trail(facts, row, turns, sorter.lookout.bench.trail)
    own = behaviour(sorter.lookout, record, start)
    if lasting:
        known["low"], known["high"], known["behaviour"] = low, high, own
    return own


@helper
def unrefuted_behaviour(facts: Facts, sorter: Sorter, record: Array, row: int) -> int:
    """A record's behaviour now; 0 if it behaves as a guess that was wrong."""
    lookout, own = sorter.lookout, _behaviour_at(facts, sorter, record, row, facts.cards_played[row])
    for turn in range(facts.turns[row]):
        wrong, then = facts.refuted[row, turn], own
        if wrong and facts.guess_from_trail:
            look_after(lookout.bench, lay_trail(facts, row, turn + 1, lookout.bench.trail))
            alike = accepted(lookout, record, 0) == facts.refuted_next[row, turn]  # a cheap first test
            then = _behaviour_at(facts, sorter, record, row, turn + 1) if alike else 0
        if wrong and wrong == then:
            return 0
    return own


@inline
def classify(facts: Facts, sorter: Sorter, held: Survivors, row: int, i: int) -> int:
    """A survivor's behaviour. One that turns out to be refuted loses its weight, and has none."""
    one = held.each[row, i]
    if one["behaviour"] == 0 and one["weight"] > 0:
        one["behaviour"] = unrefuted_behaviour(facts, sorter, held.records[row, i], row)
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
def rank(facts: Facts, sorter: Sorter, held: Survivors, row: int, negligible: float, classes: Array) -> bool:
    """Fill [rank] `classes` with the heaviest classes. Returns whether any hypothesis turned out refuted."""
    each, count, wanted, grouped = held.each[row], held.rounds[row]["size"], len(classes), sorter.grouped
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
        own, mass, simplest = classify(facts, sorter, held, row, head), 0.0, head
        if own == 0:
            grouped[head], left, refuted = True, left - heaviest, True
            continue
        for i in range(count):
            weight = each[i]["weight"]
            # Accepting the same cards now is a cheap first test.
            if grouped[i] or held.accepts[row, i, 0] != held.accepts[row, head, 0]:
                continue
            if i == head or weight > heaviest * negligible:
                joins = classify(facts, sorter, held, row, i) == own
            else:
                joins = _agree(sorter.sample, held.records[row, i], held.records[row, head])
            if joins:
                grouped[i], left, mass = True, left - weight, mass + weight
                simplest = i if each[i]["bits"] < each[simplest]["bits"] else simplest
        formed += 1
        for place in range(wanted):
            if mass > classes[place]["mass"]:
                classes[place]["simplest"], simplest = simplest, classes[place]["simplest"]
                classes[place]["mass"], mass = mass, classes[place]["mass"]
    return refuted
