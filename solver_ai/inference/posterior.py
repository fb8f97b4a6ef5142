"""Keeping each round's posterior up to date: cards eliminate, feedback reweighs, and searches refill.

The survivors are the hypotheses that fit the table and cost at most the round's budget of bits. When they
grow few and unconvincing, the budget rises and the search runs again.
"""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array, helper, inline, lean_kernel, popcount
from .classes import Desk, is_refuted, rank
from .enumeration.cases import find_cases
from .enumeration.chains import find_chains
from .enumeration.lists import find_lists
from .enumeration.search import ALL, FOUND, HEARD, KNOWN, YES, Search, tighten
from .evidence import WINDOW, Facts, Scratch, take_up
from .feedback import listen, note_mentions, record_hits, stop_listening, surprise_bits, surprises
from .space.costs import Prior
from .space.tables import RECORD, Tables
from .survivors import Survivors, copy_survivors, drop_weightless, eliminate, main_length, predict

# What lies past the budget is estimated from the mass just inside it.
EDGE_BITS, UNSEEN = 3.0, 4.0
FIRST_BUDGET = 12.0
MOST_REFILLS = 12  # in one update, after refuted leaders


class Effort(NamedTuple):
    """How hard to look for rivals to the leading hypothesis."""

    enough: int  # survivors; with fewer, search on until the budget is `margin` bits past their mass
    margin: float
    step: float  # bits added to the budget at a time
    most_bits: float
    doubt: float = 1.0  # the factor by which rivals are undercounted, fitted on generated rules
    long_rules: float = 0.0  # rules of two steps or more, which are dear to search, get so many bits less
    negligible: float = 0.0  # wordings under this share of the leader's weight aren't added to its class


@inline
def _hear(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch,
    held: Survivors, desk: Desk, row: int,
) -> None:  # fmt: skip
    since, until = held.read[row, 1], held.read[row, 1]
    for turn in range(since, facts.turns[row]):
        until = turn + 1 if facts.guess[row, turn] >= 0 else until
    if until == since:
        return
    held.read[row, 1] = until
    guesses = listen(facts, scratch, row, since)
    lightest = np.exp2(-held.budget[row] - 1)  # a later search finds the lighter ones again
    for i in range(held.size[row]):
        record = held.records[row, i]
        hits = record_hits(prior.elements, tables.opposite, scratch.slots, record)
        more = surprises(scratch, guesses, hits)
        if more:
            before = int(held.surprised[row, i])
            held.surprised[row, i] = min(before + more, 100)
            weight = held.weight[row, i] * np.exp2(surprise_bits(before) - surprise_bits(before + more))
            held.weight[row, i] = weight if weight >= lightest else 0
        own = held.behaviour[row, i]  # the others are checked if they ever come to matter
        if held.weight[row, i] and own and is_refuted(tables, facts, desk, record, row, since, own):
            held.weight[row, i] = 0
    stop_listening(facts, scratch, guesses)
    drop_weightless(held, row)


@helper
def _search(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, search: Search,
    held: Survivors, desk: Desk, row: int,
) -> None:  # fmt: skip
    """Replace a round's survivors with all that fit within its budget."""
    played, trail = facts.cards_played[row], facts.main_trail[row]
    window = min(played, WINDOW)
    search.counts[ALL], search.counts[YES] = take_up(tables, prior, facts, scratch, row)
    search.counts[FOUND], search.counts[HEARD] = 0, listen(facts, scratch, row, 0)
    note_mentions(prior, facts, scratch, search.counts[HEARD])
    later = search.counts[YES] & search.counts[YES] - 1  # without the first accepted card
    search.counts[KNOWN], search.budget[0] = later ^ -later, held.budget[row]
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
    if facts.opening_follows_rule and facts.accepted[row, 0]:
        # The opening card was drawn from those that follow the rule, which favours a rule with few.
        predict(tables, held, desk.sight, row, trail, 0)
        for i in range(held.size[row]):
            openers = 0
            for word in range(tables.words):
                openers += popcount(held.accepts[row, i, word])
            held.weight[row, i] *= tables.classes.shape[1] / openers
    predict(tables, held, desk.sight, row, trail, main_length(facts, row, window))
    eliminate(tables, facts, held, desk.sight, row, window)


@inline
def _thin(held: Survivors, row: int, effort: Effort) -> bool:
    mass, strong, floor = 0.0, 0, np.exp2(-held.budget[row])
    for i in range(held.size[row]):
        mass += held.weight[row, i]
        strong += held.weight[row, i] >= floor
    return strong < effort.enough and mass < floor * np.exp2(effort.margin)


@inline
def _refill(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, search: Search,
    held: Survivors, desk: Desk, row: int, effort: Effort,
) -> bool:  # fmt: skip
    """Search further while the survivors are thin. Returns whether it searched."""
    searched = False
    while _thin(held, row, effort):
        before = held.budget[row]
        # At the limit, new cards can still make a step worth trying that settled nothing before.
        if before >= effort.most_bits and facts.cards_played[row] < held.read[row, 2] + 4:
            break
        held.budget[row] = wanted = min(max(before + effort.step, FIRST_BUDGET), effort.most_bits)
        search.budget[1] = effort.long_rules
        _search(tables, prior, facts, scratch, search, held, desk, row)
        searched = True
        if held.budget[row] < wanted:
            break
    return searched


@inline
def _mass(held: Survivors, row: int) -> float:
    """The survivors' weight, and an estimate for the hypotheses past the budget."""
    mass, floor = 0.0, np.exp2(-held.budget[row])
    for i in range(held.size[row]):
        weight = held.weight[row, i]
        mass += weight * (1 + (weight < floor * 2.0**EDGE_BITS))
    return mass + UNSEEN * floor


@lean_kernel
def update(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, search: Search, held: Survivors, desk: Desk,
    effort: Effort, rows: Array, best: Array, chances: Array,
) -> None:  # fmt: skip
    """Take in what is new in `rows`. Fill [i, rank] `best` and `chances` for the leading classes."""
    for opening in range(len(desk.opened)):
        desk.opened[opening] = -1
    for i in range(len(rows)):
        row = rows[i]
        if facts.turns[row] == 1 and facts.guess[row, 0] < 0 and held.budget[row] == 0 and best.shape[1] == 0:
            # Rounds that have only their opening card have all their evidence in common.
            opening = 4 * int(facts.cards[row, 0]) + 2 * facts.accepted[row, 0] + facts.verdicts[row, 0]
            if desk.opened[opening] >= 0:
                copy_survivors(held, desk.opened[opening], row)
                continue
            desk.opened[opening] = row
        if held.size[row]:
            eliminate(tables, facts, held, desk.sight, row, held.read[row, 0])
        held.read[row, 0] = facts.cards_played[row]
        _hear(tables, prior, facts, scratch, held, desk, row)
        # The leaders may all turn out to be refuted, and leave the survivors thin again.
        for refill in range(MOST_REFILLS + 1):
            searched = _refill(tables, prior, facts, scratch, search, held, desk, row, effort)
            if best.shape[1] == 0 or (refill and not searched):
                break
            if not rank(tables, facts, held, desk, row, effort.negligible, best[i], chances[i]):
                break
        if best.shape[1]:
            mass = chances[i, 0] + effort.doubt * (_mass(held, row) - chances[i, 0])
            for place in range(best.shape[1]):
                chances[i, place] /= mass
