"""Rules on how many of three plain conditions hold, which are too many for a library to list."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ...cards.deck import Deck
from ...cards.layout import Layout
from ...hypotheses.grammar import forms_of
from ...hypotheses.predicates import predicates_of
from ...hypotheses.situations import Situations, sample_of
from ...hypotheses.templates import Several, Symbol
from ...hypotheses.weights import Weights
from ...rules.judging import judge_rules
from ...rules.nodes import Node, negated
from ...rules.probes import PROBES
from ...rules.rule import Rule
from ...support.kernels import Array
from ..library.building import packed

MOST_PLAIN, MOST_FOUND = 48, 2
SAYING_BITS = 8.0  # that a count of three conditions costs, beyond theirs
Found = Iterator[tuple[Node, float]]  # conditions, with roughly their bits


class Threes(NamedTuple):
    """A deck's plain conditions, and the ways to take three of them."""

    plain: list[Node]
    opposites: list[Rule]
    places: Array  # [first | second | third, three] in `plain`, likeliest three first
    bits: Array  # [three] of its conditions


def fitting_threes(layout: Layout, table: Situations, weights: Weights, most: int) -> Found:
    """The likeliest few that judge the layout as the Master did, among the `most` likeliest threes."""
    (plain, opposites, places, bits), verdicts = _threes(layout.deck, weights), np.array(layout.accepted)
    if not places.size or not most:
        return
    holds = packed(~judge_rules(opposites, layout))[:, 0]  # surely, as its opposite would reject the card
    a, b, c = holds[places[:, :most]]
    # The first card may have nothing to be held against.
    yes, asked = packed(verdicts)[0], packed(table.lengths > 0)[0]
    majority, odd = a & b | a & c | b & c, a ^ b ^ c
    ways = majority, ~majority, odd & ~majority, majority & ~odd
    fitting = np.flatnonzero(np.any([(way ^ yes) & asked == 0 for way in ways], axis=0))
    for three in fitting[:MOST_FOUND].tolist():
        _, options = predicates_of(
            Several(tuple(plain[place] for place in places[:, three])), sample_of(table.deck)
        )
        for said in options.values():
            for tree, _ in said():
                if ((table.truths(tree) > 0) == verdicts).all():
                    yield tree, SAYING_BITS + bits[three]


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
    opposites = [Rule(negated(tree), deck) for tree in plain]
    return Threes(list(plain), opposites, threes[np.argsort(bits, kind="stable")].T.copy(), np.sort(bits))
