"""Grouping hypotheses by behaviour: confidence and refutation belong to a behaviour, not a phrasing."""

from functools import cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..game.table import Table
from ..support.kernels import Array, inline
from ..support.randomness import mix
from .evidence import Facts
from .space.space import Space
from .space.tables import KIND, LIKE_COUNT, LITERALS, Tables, behaviour
from .survivors import Survivors, main_length

KNOWN_BEHAVIOURS = 1 << 18


class Desk(NamedTuple):
    """Working space, and the behaviours worked out so far."""

    sight: Array
    trail: Array
    grouped: Array  # [hypothesis] whether it has been put in a class
    opened: Array  # [opening card and its trail] a round that has been worked out for it, or -1
    known: Array  # [slot, record as two words | its behaviour]


def new_desk(space: Space, table: Table, room: int) -> Desk:
    """Working space for judging hypotheses at a table."""
    lenses = space.tables.lenses
    assembled = lenses[lenses[:, KIND] >= LIKE_COUNT, LITERALS].sum() * space.tables.words
    sight, trail = np.zeros(72 + assembled, np.int64), np.zeros(table.cards.shape[1] + 64, np.uint8)
    opened = np.zeros(4 * len(space.deck.cards), np.int64)
    return Desk(sight, trail, np.zeros(room, bool), opened, _known_behaviours(space, get_ident()))


@cache
def _known_behaviours(space: Space, thread: int) -> Array:
    return np.zeros((KNOWN_BEHAVIOURS, 3), np.int64)


@inline
def behaviour_from(tables: Tables, facts: Facts, desk: Desk, record: Array, row: int, turns: int) -> int:
    """A hypothesis's behaviour, as a guess after so many turns would be tested."""
    if facts.guess_from_trail:
        length = main_length(facts, row, turns)
        for place in range(length):
            desk.trail[place] = facts.main_trail[row, place]
        return behaviour(tables, record, desk.trail, length, desk.sight)
    low = high = 0
    for field in range(4):
        low, high = low ^ int(record[field]) << 16 * field, high ^ int(record[4 + field]) << 16 * field
    known = desk.known[mix(mix(0, low), high) & len(desk.known) - 1]
    if known[0] != low or known[1] != high:
        known[0], known[1], known[2] = low, high, behaviour(tables, record, desk.trail, 0, desk.sight)
    return known[2]


@inline
def is_refuted(
    tables: Tables, facts: Facts, desk: Desk, record: Array, row: int, since: int, own: int
) -> bool:
    """Whether a hypothesis behaves as a guess that was wrong on turn `since` or later.

    `own` is its behaviour, or 0 if that isn't known yet.
    """
    for turn in range(since, facts.turns[row]):
        if facts.refuted[row, turn]:
            if facts.guess_from_trail or not own:
                own = behaviour_from(tables, facts, desk, record, row, turn + 1)
            if own == facts.refuted[row, turn]:
                return True
    return False


@inline
def _classify(tables: Tables, facts: Facts, held: Survivors, desk: Desk, row: int, i: int) -> int:
    if held.behaviour[row, i] == 0:
        record = held.records[row, i]
        held.behaviour[row, i] = behaviour_from(tables, facts, desk, record, row, facts.cards_played[row])
        if is_refuted(tables, facts, desk, record, row, 0, held.behaviour[row, i]):
            held.weight[row, i] = 0
    return held.behaviour[row, i]


@inline
def rank(
    tables: Tables, facts: Facts, held: Survivors, desk: Desk,
    row: int, negligible: float, best: Array, masses: Array,
) -> bool:  # fmt: skip
    """Fill `best` with the heaviest classes' simplest members. Returns whether any was refuted."""
    count, wanted, grouped, left, refuted = held.size[row], len(best), desk.grouped, 0.0, False
    negligible *= wanted == 1  # in a list, a member left out would come back as a class of its own
    for i in range(count):
        grouped[i], left = False, left + held.weight[row, i]
    for place in range(wanted):
        best[place], masses[place] = -1, 0.0
    classes = 0
    while classes < 2 * wanted and left > masses[wanted - 1]:
        head, heaviest = -1, 0.0
        for i in range(count):
            if not grouped[i] and held.weight[row, i] > heaviest:
                head, heaviest = i, held.weight[row, i]
        if head < 0:
            break
        own, mass, simplest = _classify(tables, facts, held, desk, row, head), 0.0, head
        wrong = held.weight[row, head] == 0
        grouped[head], left, mass = True, left - heaviest, held.weight[row, head]
        for i in range(count):
            # Accepting the same cards now is a cheap first test.
            weight = held.weight[row, i]
            if (
                grouped[i]
                or held.accepts[row, i, 0] != held.accepts[row, head, 0]
                or weight < heaviest * negligible
            ):
                continue
            if _classify(tables, facts, held, desk, row, i) == own:
                grouped[i], left, mass = True, left - weight, mass + held.weight[row, i]
                wrong |= held.weight[row, i] == 0
                simplest = i if held.bits[row, i] < held.bits[row, simplest] else simplest
        refuted |= wrong
        classes += held.weight[row, head] > 0
        simplest = simplest if held.weight[row, simplest] > 0 else head
        for place in range(wanted if held.weight[row, head] > 0 else 0):
            if mass > masses[place]:
                best[place], simplest = simplest, best[place]
                masses[place], mass = mass, masses[place]
    return refuted
