"""Grouping hypotheses by behaviour: confidence and refutation belong to a behaviour, not a phrasing."""

from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..game.table import Table
from ..support.kernels import Array, helper, inline
from ..support.randomness import mix
from .evidence import Facts, is_refuted
from .library.circuit import new_bench
from .library.library import Library
from .records import DEPTH, WRITTEN, Lookout, Written, behaviour, predicted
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


@helper
def _behaviour_of(sorter: Sorter, record: Array) -> int:
    if record[DEPTH] == WRITTEN:  # its number holds for one belief only
        return behaviour(sorter.lookout, record)
    low = high = 0
    for field in range(4):
        low, high = low ^ int(record[field]) << 16 * field, high ^ int(record[4 + field]) << 16 * field
    known = sorter.known[mix(mix(0, low), high) & len(sorter.known) - 1]
    if known["low"] != low or known["high"] != high:
        known["low"], known["high"], known["behaviour"] = low, high, behaviour(sorter.lookout, record)
    return known["behaviour"]


@inline
def classify(facts: Facts, sorter: Sorter, held: Survivors, row: int, i: int) -> int:
    """A survivor's behaviour. One that turns out to be refuted loses its weight, and has none."""
    one = held.each[row, i]
    if one["behaviour"] == 0 and one["weight"] > 0:
        own = _behaviour_of(sorter, held.records[row, i])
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
            light = i != head and weight <= heaviest * negligible
            simpler = each[i]["bits"] < each[simplest]["bits"]
            if light and not _agree(sorter.sample, held.records[row, i], held.records[row, head]):
                continue
            # The simplest member is the one that is guessed, so its behaviour must be known.
            if (light and not simpler) or classify(facts, sorter, held, row, i) == own:
                grouped[i], left, mass = True, left - weight, mass + weight
                simplest = i if simpler else simplest
        formed += 1
        for place in range(wanted):
            if mass > classes[place]["mass"]:
                classes[place]["simplest"], simplest = simplest, classes[place]["simplest"]
                classes[place]["mass"], mass = mass, classes[place]["mass"]
    return refuted
