"""Each round's surviving hypotheses: eliminating, reweighing, searching further, and grouping by behaviour.

The survivors are the hypotheses that fit the table and cost at most the round's budget of bits. When they
grow few and unconvincing, the budget rises and the search runs again.
"""

from typing import NamedTuple

import numpy as np

from ..kernels import Array, helper, inline, lean_kernel, popcount
from ..randomness import mix
from .evidence import (
    WINDOW,
    Facts,
    Scratch,
    listen,
    record_hits,
    stop_listening,
    surprise_bits,
    surprises,
    take_up,
)
from .lists import find_lists
from .prior import Prior
from .search import ALL, FOUND, HEARD, YES, Search, find_cases, find_chains, tighten
from .tables import RECORD, Tables, accepted, behaviour, lenses_needed, look

FIRST_BUDGET, BUDGET_STEP, MOST_BITS = 13.0, 3.0, 36.0
ENOUGH = 24  # survivors, or else so many bits between their mass and the budget:
MARGIN = 10.0
# What lies past the budget is estimated from the mass just inside it.
EDGE_BITS, EDGE_SHARE, UNSEEN = 3.0, 1.0, 4.0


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


class Desk(NamedTuple):
    """Working space, and the behaviours worked out so far."""

    sight: Array
    trail: Array
    grouped: Array  # [hypothesis] the class that it has been put in, or -1
    known: Array  # [slot, record as two words | its behaviour]


def new_survivors(rounds: int, room: int, tables: Tables) -> Survivors:
    """No hypotheses yet, and `room` for so many in each round."""
    return Survivors(
        size=np.zeros(rounds, np.int64),
        budget=np.full(rounds, FIRST_BUDGET - BUDGET_STEP),
        read=np.zeros((rounds, 3), np.int64),
        records=np.empty((rounds, room, RECORD), np.int16),
        bits=np.empty((rounds, room), np.float32),
        surprised=np.empty((rounds, room), np.uint8),
        weight=np.empty((rounds, room), np.float32),
        behaviour=np.empty((rounds, room), np.int64),
        accepts=np.empty((rounds, room, tables.words), np.int64),
    )


@inline
def _main_length(facts: Facts, row: int, turns: int) -> int:
    length = 0
    for turn in range(turns):
        length += facts.accepted[row, turn]
    return length


@inline
def _drop_weightless(held: Survivors, row: int) -> None:
    kept = 0
    for i in range(held.size[row]):
        if held.weight[row, i] > 0:
            for field in range(RECORD):
                held.records[row, kept, field] = held.records[row, i, field]
            for word in range(held.accepts.shape[2]):
                held.accepts[row, kept, word] = held.accepts[row, i, word]
            held.bits[row, kept], held.weight[row, kept] = held.bits[row, i], held.weight[row, i]
            held.surprised[row, kept], held.behaviour[row, kept] = (
                held.surprised[row, i],
                held.behaviour[row, i],
            )
            kept += 1
    held.size[row] = kept


@helper
def _predict(tables: Tables, held: Survivors, sight: Array, row: int, trail: Array, length: int) -> None:
    needed = 0
    for i in range(held.size[row]):
        needed |= lenses_needed(tables, held.records[row, i])
    look(tables, needed, trail, length, sight)
    for i in range(held.size[row]):
        for word in range(tables.words):
            held.accepts[row, i, word] = accepted(tables, sight, held.records[row, i], word)


@helper
def _eliminate(tables: Tables, facts: Facts, held: Survivors, sight: Array, row: int, since: int) -> None:
    """Drop the hypotheses that misjudge a card from turn `since` on, when `accepts` was last right."""
    length = _main_length(facts, row, since)
    for turn in range(since, facts.cards_played[row]):
        card, verdict = int(facts.cards[row, turn]), facts.accepted[row, turn]
        for i in range(held.size[row]):
            held.weight[row, i] *= (held.accepts[row, i, card >> 6] >> (card & 63) & 1) == verdict
            held.behaviour[row, i] *= not (facts.solo and verdict)  # there it depends on the trail
        _drop_weightless(held, row)
        if verdict:
            length += 1
            _predict(tables, held, sight, row, facts.main_trail[row], length)


@helper
def _behaviour_from(tables: Tables, facts: Facts, desk: Desk, record: Array, row: int, turns: int) -> int:
    """A hypothesis's behaviour, as a guess after so many turns would be tested."""
    if facts.solo:
        length = _main_length(facts, row, turns)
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


@helper
def is_refuted(tables: Tables, facts: Facts, desk: Desk, record: Array, row: int, since: int) -> bool:
    """Whether a hypothesis behaves as a guess that was wrong on turn `since` or later."""
    own = 0
    for turn in range(since, facts.turns[row]):
        if facts.refuted[row, turn]:
            if facts.solo or not own:
                own = _behaviour_from(tables, facts, desk, record, row, turn + 1)
            if own == facts.refuted[row, turn]:
                return True
    return False


@helper
def _hear(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, held: Survivors, desk: Desk, row: int
) -> None:
    since, until = held.read[row, 1], held.read[row, 1]
    for turn in range(since, facts.turns[row]):
        until = turn + 1 if facts.guess[row, turn] >= 0 else until
    if until == since:
        return
    held.read[row, 1] = until
    guesses = listen(facts, scratch, row, since)
    for i in range(held.size[row]):
        record = held.records[row, i]
        hits = record_hits(prior.elements, tables.opposite, scratch.slots, record)
        more = surprises(scratch.heard, guesses, hits, False)
        if more:
            before = int(held.surprised[row, i])
            held.surprised[row, i] = min(before + more, 100)
            held.weight[row, i] *= np.exp2(surprise_bits(before) - surprise_bits(before + more))
        # The others are checked if they ever come to matter.
        if held.behaviour[row, i] and is_refuted(tables, facts, desk, record, row, since):
            held.weight[row, i] = 0
    stop_listening(facts, scratch, guesses)
    _drop_weightless(held, row)


@helper
def _search(
    tables: Tables,
    prior: Prior,
    facts: Facts,
    scratch: Scratch,
    search: Search,
    held: Survivors,
    desk: Desk,
    row: int,
) -> None:
    """Replace a round's survivors with all that fit within its budget."""
    played, trail = facts.cards_played[row], facts.main_trail[row]
    window = min(played, WINDOW)
    search.counts[ALL], search.counts[YES] = take_up(tables, prior, facts, scratch, row)
    search.counts[FOUND], search.counts[HEARD] = 0, listen(facts, scratch, row, 0)
    search.budget[0] = held.budget[row]
    find_chains(prior, tables.opposite, facts.agree[row, :window], scratch, search)
    find_cases(prior, tables.opposite, facts.agree[row, :window], scratch, search)
    find_lists(tables, prior, facts, scratch, search, row)
    stop_listening(facts, scratch, search.counts[HEARD])
    tighten(search, held.bits.shape[1])
    held.size[row], held.budget[row], held.read[row, 2] = search.counts[FOUND], search.budget[0], played
    for i in range(held.size[row]):
        for field in range(RECORD):
            held.records[row, i, field] = search.found[i, field]
        held.bits[row, i], held.surprised[row, i] = search.found_bits[i], search.found_surprises[i]
        held.weight[row, i] = np.exp2(-search.found_bits[i] - surprise_bits(search.found_surprises[i]))
        held.behaviour[row, i] = 0
    if facts.solo and facts.accepted[row, 0]:
        # The opening card was drawn from those that follow the rule, which favours a rule with few.
        _predict(tables, held, desk.sight, row, trail, 0)
        for i in range(held.size[row]):
            openers = 0
            for word in range(tables.words):
                openers += popcount(held.accepts[row, i, word])
            held.weight[row, i] *= tables.classes.shape[1] / openers
    _predict(tables, held, desk.sight, row, trail, _main_length(facts, row, window))
    _eliminate(tables, facts, held, desk.sight, row, window)


@inline
def _thin(held: Survivors, row: int) -> bool:
    mass, strong, floor = 0.0, 0, np.exp2(-held.budget[row])
    for i in range(held.size[row]):
        mass += held.weight[row, i]
        strong += held.weight[row, i] >= floor
    return strong < ENOUGH * held.bits.shape[1] // 256 and mass < floor * 2.0**MARGIN


@helper
def _refill(
    tables: Tables,
    prior: Prior,
    facts: Facts,
    scratch: Scratch,
    search: Search,
    held: Survivors,
    desk: Desk,
    row: int,
) -> bool:
    """Search further while the survivors are thin. Returns whether it searched."""
    searched = False
    while _thin(held, row):
        before = held.budget[row]
        # At the limit, new cards can still make a step worth trying that settled nothing before.
        if before >= MOST_BITS and facts.cards_played[row] < held.read[row, 2] + 2:
            break
        held.budget[row] = min(before + BUDGET_STEP, MOST_BITS)
        _search(tables, prior, facts, scratch, search, held, desk, row)
        searched = True
        if held.budget[row] < min(before + BUDGET_STEP, MOST_BITS):
            break
    return searched


@inline
def _mass(held: Survivors, row: int) -> float:
    """The survivors' weight, and an estimate for the hypotheses past the budget."""
    mass, floor = 0.0, np.exp2(-held.budget[row])
    for i in range(held.size[row]):
        weight = held.weight[row, i]
        mass += weight * (1 + EDGE_SHARE * (weight < floor * 2.0**EDGE_BITS))
    return mass + UNSEEN * floor


@inline
def _classify(tables: Tables, facts: Facts, held: Survivors, desk: Desk, row: int, i: int) -> int:
    if held.behaviour[row, i] == 0:
        record = held.records[row, i]
        held.behaviour[row, i] = _behaviour_from(tables, facts, desk, record, row, facts.cards_played[row])
        if is_refuted(tables, facts, desk, record, row, 0):
            held.weight[row, i] = 0
    return held.behaviour[row, i]


@helper
def _rank(
    tables: Tables, facts: Facts, held: Survivors, desk: Desk, row: int, best: Array, masses: Array
) -> bool:
    """Fill `best` with the heaviest classes' simplest members. Returns whether any was refuted."""
    count, wanted, grouped, left, refuted = held.size[row], len(best), desk.grouped, 0.0, False
    for i in range(count):
        grouped[i], left = False, left + held.weight[row, i]
    for place in range(wanted):
        best[place], masses[place] = -1, 0.0
    classes = 0
    while classes < 2 * wanted + 1 and left > masses[wanted - 1]:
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
            # Accepting the same cards now is a cheap first test; the lightest can't sway the sum.
            weight = held.weight[row, i]
            if grouped[i] or held.accepts[row, i, 0] != held.accepts[row, head, 0] or weight < heaviest / 256:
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


@lean_kernel
def update(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, search: Search, held: Survivors, desk: Desk,
    rows: Array, best: Array, chances: Array,
) -> None:  # fmt: skip
    """Take in what is new in `rows`. Fill [i, rank] `best` and `chances` for the leading classes."""
    for i in range(len(rows)):
        row = rows[i]
        if held.size[row]:
            _eliminate(tables, facts, held, desk.sight, row, held.read[row, 0])
        held.read[row, 0] = facts.cards_played[row]
        _hear(tables, prior, facts, scratch, held, desk, row)
        _refill(tables, prior, facts, scratch, search, held, desk, row)
        if best.shape[1]:
            for _ in range(12):  # the leaders may all turn out to be refuted, and leave the survivors thin
                if not _rank(tables, facts, held, desk, row, best[i], chances[i]):
                    break
                if not _refill(tables, prior, facts, scratch, search, held, desk, row):
                    break
            else:
                _rank(tables, facts, held, desk, row, best[i], chances[i])
            mass = _mass(held, row)
            for place in range(best.shape[1]):
                chances[i, place] /= mass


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
