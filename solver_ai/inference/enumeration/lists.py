"""Searching the hypotheses that list values freely: sets, sets that take turns, and patterns."""

from ...support.kernels import helper, inline, lowest_bit, popcount
from ..evidence import Facts, Scratch
from ..feedback import surprise_bits, surprises
from ..space.costs import Prior
from ..space.tables import DEPTH, PATTERN, RECORD, SET, SET_TURNS, Tables
from .search import HEARD, Search, keep

SET_BITS, SET_TURNS_BITS, PATTERN_BITS = 5.5, 6.5, 5.0  # the cost of each form
MOST_COMPLETIONS = 16  # of a pattern; while more fit, the evidence says too little to list them


@helper
def find_lists(
    tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, search: Search, row: int
) -> None:
    """Find the sets and patterns that fit a round."""
    surprised = surprises(scratch, search.counts[HEARD], 0)
    for attribute in range(len(prior.value_counts)):
        _find_sets(tables, prior, facts, search, row, attribute, surprised)
        for period in range(2, prior.pattern_bits.shape[1]):
            bits = PATTERN_BITS + prior.pattern_bits[attribute, period]
            if bits + surprise_bits(surprised) > search.budget[0]:
                break
            _find_patterns(tables, prior, facts, search, row, attribute, period, bits, surprised)


@inline
def _start_record(search: Search, kind: int, attribute: int, detail: int) -> None:
    for field in range(RECORD):
        search.record[field] = 0
    search.record[DEPTH], search.record[1], search.record[2] = kind, attribute, detail


@inline
def _find_sets(
    tables: Tables, prior: Prior, facts: Facts, search: Search, row: int, attribute: int, surprised: int
) -> None:
    count, room = prior.value_counts[attribute], search.budget[0] - surprise_bits(surprised)
    if SET_BITS + prior.set_bits[attribute, 2] > room:
        return
    for kind in (SET, SET_TURNS):
        # Values whose sides are tied together form a group; `side` is a value's side within its group.
        # For a plain set everything seen is tied to a value past the last, which lies outside.
        group, side = search.chain_turns, 0
        for value in range(count + 1):
            group[value] = 1 << value
        before, fits = count if kind == SET else -1, True
        for turn in range(facts.cards_played[row]):
            value, accepted = tables.value_of[attribute, facts.cards[row, turn]], facts.verdicts[row, turn]
            if before >= 0 and (side >> value ^ side >> before) & 1 != accepted:
                fits &= group[value] != group[before]
                side ^= group[value]
            fits &= before >= 0 or accepted
            if before >= 0 and fits:
                joined = rest = group[value] | group[before]
                while rest:
                    group[lowest_bit(rest)], rest = joined, rest & rest - 1
            before = value if facts.accepted[row, turn] and kind == SET_TURNS else before
        fixed, free = count if kind == SET else 0, 0  # a set takes turns with its complement just the same
        side ^= group[fixed] if side >> fixed & 1 else 0
        for value in range(count):
            free |= int(lowest_bit(group[value]) == value and group[value] != group[fixed]) << value
        flips = free
        while fits and popcount(free) <= 8:
            values, rest = side, flips
            while rest:
                values, rest = values ^ group[lowest_bit(rest)], rest & rest - 1
            bits = (SET_BITS if kind == SET else SET_TURNS_BITS) + prior.set_bits[attribute, popcount(values)]
            if bits + surprise_bits(surprised) <= search.budget[0]:
                _start_record(search, kind, attribute, values)
                keep(search, bits, surprised)
            if flips == 0:
                break
            flips = flips - 1 & free


@inline
def _find_patterns(
    tables: Tables, prior: Prior, facts: Facts, search: Search, row: int,
    attribute: int, period: int, bits: float, surprised: int,
) -> None:  # fmt: skip
    possible, place = search.chain_turns, 0  # [place] the values that it may ask for
    for i in range(period):
        possible[i] = (1 << prior.value_counts[attribute]) - 1
    for turn in range(facts.cards_played[row]):
        value = 1 << tables.value_of[attribute, facts.cards[row, turn]]
        possible[place] &= value if facts.verdicts[row, turn] else ~value
        if possible[place] == 0:
            return
        place += facts.accepted[row, turn]
        place = 0 if place == period else place
    completions = 1
    for i in range(period):
        completions = min(completions * popcount(possible[i]), MOST_COMPLETIONS + 1)
    for completion in range(completions if completions <= MOST_COMPLETIONS else 0):
        _start_record(search, PATTERN, attribute, period)
        rest = completion
        for i in range(period):
            values = possible[i]
            for _ in range(rest % popcount(possible[i])):
                values &= values - 1
            rest //= popcount(possible[i])
            search.record[3 + (i >> 2)] |= lowest_bit(values) << 4 * (i & 3)
        if bits + surprise_bits(surprised) <= search.budget[0]:
            keep(search, bits, surprised)
