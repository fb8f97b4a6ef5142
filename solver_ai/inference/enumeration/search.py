"""Listing every hypothesis that fits the evidence and costs no more than a budget of bits.

A rule is a chain of steps that each settle some of the cards played and leave the rest to what follows.
The literals that fit a set of cards are one AND per card, so whole branches are found at once and most of
the space is never touched.
"""

from typing import NamedTuple

import numpy as np

from ...support.blocks import BLOCK, both, filled, load, store, toggled
from ...support.kernels import Array, helper, inline, lowest_bit
from ..evidence import Scratch, predicted
from ..feedback import feedback_bits, surprise_bits, surprises
from ..space.costs import Prior
from ..space.tables import DEPTH, FREE, LAST, RECORD

# The cost in bits of each form of rule.
SINGLE, AND, OR, IF_THEN, IF_ELSE, CASE = 1.2, 1.9, 2.6, 4.6, 2.4, 5.0
DEEPER, DEEPER_TEST = 2.0, 5.0  # more for an `and` or `or`, and for an `if`, that is not the first step
# A later branch tends to be the first one's opposite, or about the same thing.
OPPOSITE_BRANCH, SAME_TOPIC, OTHER_TOPIC, FREE_BRANCH = 1.6, 1.8, 1.0, 3.0

MOST_FOUND, MOST_PENDING = 2048, 1 << 15


class Search(NamedTuple):
    """One search's inputs, results and working space."""

    budget: Array  # [in bits; it falls if too many are found | how much less rules of several steps get]
    counts: Array  # [found | pending | guesses heard | all turns | accepted turns | turns after two cards]
    found: Array  # [hypothesis, field]
    found_bits: Array  # [hypothesis] under the prior
    found_surprises: Array  # [hypothesis]
    chains: Array  # [pending chain, field]; LAST holds the literal that the next `and` or `or` must pass
    chain_bits: Array  # [pending chain]
    chain_turns: Array  # [pending chain] the turns that it leaves unsettled; later searches borrow both
    record: Array  # [field] the hypothesis being put together
    sets: Array  # [set, word] of literals


FOUND, PENDING, HEARD, ALL, YES, KNOWN = range(6)


def new_search(prior: Prior) -> Search:
    """Room for searches under a prior."""
    return Search(
        budget=np.zeros(2),
        counts=np.zeros(6, np.int64),
        found=np.empty((MOST_FOUND, RECORD), np.int16),
        found_bits=np.empty(MOST_FOUND),
        found_surprises=np.empty(MOST_FOUND, np.int64),
        chains=np.empty((MOST_PENDING, RECORD), np.int16),
        chain_bits=np.empty(MOST_PENDING),
        chain_turns=np.empty(MOST_PENDING, np.int64),
        record=np.zeros(RECORD, np.int16),
        sets=np.empty((8, prior.rows.shape[1]), np.int64),
    )


@helper
def tighten(search: Search, room: int) -> None:
    """Lower the budget until no more than `room` hypotheses remain."""
    while search.counts[FOUND] > room:
        search.budget[0] -= 0.25
        kept = 0
        for i in range(search.counts[FOUND]):
            if search.found_bits[i] + surprise_bits(search.found_surprises[i]) <= search.budget[0]:
                for field in range(RECORD):
                    search.found[kept, field] = search.found[i, field]
                search.found_bits[kept], search.found_surprises[kept] = (
                    search.found_bits[i],
                    search.found_surprises[i],
                )
                kept += 1
        search.counts[FOUND] = kept


@inline
def keep(search: Search, bits: float, surprised: int) -> None:
    """Add `search.record` to the hypotheses found."""
    place = search.counts[FOUND]
    for field in range(RECORD):
        search.found[place, field] = search.record[field]
    search.found_bits[place], search.found_surprises[place] = bits, surprised
    search.counts[FOUND] = place + 1
    if place + 1 == MOST_FOUND:
        tighten(search, MOST_FOUND // 2)


@inline
def offer(opposite: Array, agree: Array, scratch: Scratch, search: Search, bits: float, hits: int) -> None:
    """Keep `search.record` if it is within the budget, feedback included, and fits every card."""
    # A test that was unknown on a short trail settled nothing above, so the whole is checked here.
    if room_left(scratch, search, bits, hits, False) >= 0:  # noqa: SIM102 - the cheaper check first
        if predicted(opposite, agree, scratch, search.record) == search.counts[YES]:
            keep(search, bits, surprises(scratch, search.counts[HEARD], hits))


@inline
def end_within(prior: Prior, bits: float) -> int:
    """The end of the bodies that cost about so many bits or fewer."""
    return prior.within[int(min(max(4 * bits, 0.0), len(prior.within) - 1))]


@inline
def fitting(agree: Array, turns: int, flip: int, literals: Array, end: int) -> None:
    """Set `literals` to the bodies before `end` that judge the cards of `turns` as the Master did.

    With a `flip` of -1, to those that misjudge them all.
    """
    for word in range(0, (end + 63) >> 6, BLOCK):
        block, rest = filled(-1), turns
        while rest:
            judged = load(agree, lowest_bit(rest) * agree.shape[1] + word)
            block, rest = both(block, toggled(judged, filled(flip))), rest & rest - 1
        store(literals, word, block)
    literals[0] &= -1 << FREE + 1


@inline
def next_literal(literals: Array, after: int, end: int) -> int:
    """The first of `literals` past `after`; `end` or more if there is none before `end`."""
    place = after + 1
    while place < end:
        bits = literals[place >> 6] >> (place & 63)
        if bits:
            return place + lowest_bit(bits)
        place = (place | 63) + 1
    return end


@inline
def next_likely(literals: Array, mentioned: Array, after: int, plain_end: int, end: int) -> int:
    """As `next_literal`, but from `plain_end` on only among the `mentioned` literals."""
    place = after + 1
    while place < end:
        word, plain = place >> 6, plain_end - (place & ~63)
        allowed = -1 if plain >= 64 else mentioned[word] | (1 << max(plain, 0)) - 1
        bits = (literals[word] & allowed) >> (place & 63)
        if bits:
            return place + lowest_bit(bits)
        place = (place | 63) + 1
    return end


@inline
def room_left(scratch: Scratch, search: Search, bits: float, hits: int, partial: bool) -> float:
    """What is left of the budget after `bits`, and the surprise of a rule with these `hits`."""
    return search.budget[0] - bits - feedback_bits(scratch, search.counts[HEARD], hits, partial)


@inline
def end_unmentioned(prior: Prior, scratch: Scratch, search: Search, bits: float, hits: int) -> int:
    """The end of the last literals that are affordable even if no guess mentioned them."""
    return end_within(prior, room_left(scratch, search, bits, hits, False))


@inline
def branch_bits(prior: Prior, earlier: int, body: int) -> float:
    """The cost of a body in the branch after that of `earlier`."""
    if prior.topic[earlier] == prior.topic[body]:
        return prior.body_bits[body] - SAME_TOPIC
    return prior.body_bits[body] + OTHER_TOPIC


@inline
def push(search: Search, test: int, arm: int, bits: float, turns: int, passed: int) -> None:
    """Queue `search.record` with one more step, which leaves `turns` unsettled."""
    place, depth = search.counts[PENDING], search.record[DEPTH]
    if place < MOST_PENDING:
        chain = search.chains[place]
        for field in range(RECORD):
            chain[field] = search.record[field]
        chain[DEPTH], chain[2 * depth + 1], chain[2 * depth + 2], chain[LAST] = depth + 1, test, arm, passed
        search.chain_bits[place], search.chain_turns[place] = bits, turns
        search.counts[PENDING] += 1
