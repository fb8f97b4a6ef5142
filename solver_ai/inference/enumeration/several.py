"""Rules on how many of three plain conditions hold, which are too many for a library to list."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from ...cards.deck import Deck
from ...cards.layout import Layout
from ...hypotheses.grammar import forms_of
from ...hypotheses.predicates import predicates_of
from ...hypotheses.situations import Situations, sample_of
from ...hypotheses.templates import Several, Symbol
from ...hypotheses.weights import Weights
from ...rules.bytecode import words_of
from ...rules.nodes import Node, negated
from ...rules.probes import PROBES
from ...rules.trails import verdicts_along
from ...support.kernels import Array, kernel
from ..library.building import packed

MOST_PLAIN, MOST_FOUND = 48, 2
SAYING_BITS = 8.0  # that a count of three conditions costs, beyond theirs
Found = Iterator[tuple[Node, float]]  # conditions, with roughly their bits


class Threes(NamedTuple):
    """A deck's plain conditions, and the ways to take three of them."""

    plain: list[Node]
    opposites: tuple[Array, Array]  # their codes end to end, and where each ends
    places: Array  # [three, first | second | third] in `plain`, likeliest three first
    bits: Array  # [three] of its conditions


def fitting_threes(layout: Layout, table: Situations, weights: Weights, most: int) -> Found:
    """The likeliest few that judge the layout as the Master did, among the `most` likeliest threes."""
    (plain, opposites, places, bits), verdicts = _threes(layout.deck, weights), np.array(layout.accepted)
    if not places.size or not most:
        return
    rejected = ~verdicts_along(*opposites, layout.deck.table, table.cards.astype(np.uint8), verdicts)
    holds = packed(rejected)[:, 0]  # surely, as its opposite would reject the card
    # The first card may have nothing to be held against.
    yes, asked = packed(verdicts)[0], packed(table.lengths > 0)[0]
    for three in _counting_fits(holds, places[:most], yes, asked).tolist():
        _, options = predicates_of(
            Several(tuple(plain[place] for place in places[three])), sample_of(table.deck)
        )
        for said in options.values():
            for tree, _ in said():
                if ((table.truths(tree) > 0) == verdicts).all():
                    yield tree, SAYING_BITS + bits[three]


@kernel
def _counting_fits(holds: Array, threes: Array, yes: int, asked: int) -> Array:
    """The first few `threes` of which most, few, just one or just two hold on the accepted turns alone."""
    found, count = np.empty(MOST_FOUND, np.int64), 0
    for three in range(len(threes)):
        a, b, c = holds[threes[three, 0]], holds[threes[three, 1]], holds[threes[three, 2]]
        most, odd = a & b | a & c | b & c, a ^ b ^ c
        for way in (most, ~most, odd & ~most, most & ~odd):
            if (way ^ yes) & asked == 0 and count < MOST_FOUND:
                found[count], count = three, count + 1
                break
    return found[:count]


@lru_cache(maxsize=4)
def _threes(deck: Deck, weights: Weights) -> Threes:
    plain = forms_of(deck, weights).conditions.likeliest(Symbol("plain"), MOST_PLAIN, 12)
    threes = np.array(list(combinations(range(len(plain)), 3)), int).reshape(-1, 3)
    # Where one condition settles another, counting them says no more than an `and` or an `or` would.
    truths = np.array([sample_of(deck).truths(tree) for tree in plain]).reshape(len(plain), PROBES)
    sides = (truths == 0).astype(int), (truths == 2).astype(int)
    apart = np.all([one @ other.T for one, other in product(sides, sides)], axis=0)
    threes = threes[apart[threes, np.roll(threes, 1, axis=1)].all(axis=1)]
    bits = np.array(list(plain.values()))[threes].sum(axis=1)
    codes = [words_of(negated(tree)) for tree in plain]
    opposites = np.array([*chain(*codes)], np.int64), np.cumsum([*map(len, codes)], dtype=np.int64)
    return Threes(list(plain), opposites, threes[np.argsort(bits, kind="stable")], np.sort(bits))
