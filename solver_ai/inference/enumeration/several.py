"""Rules on how many of three plain conditions hold, which are too many for a library to list."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.grammar import forms_of
from ...hypotheses.predicates import predicates_of
from ...hypotheses.productions import Symbol
from ...hypotheses.situations import Situations, sample_of
from ...hypotheses.trees import Tree
from ...hypotheses.weights import Weights
from ...support.kernels import Array
from ..library.building import packed

MOST_PLAIN, MOST_FOUND = 48, 2


def fitting_threes(table: Situations, verdicts: Array, weights: Weights, most: int) -> Iterator[Tree]:
    """The likeliest few that judge the table as the Master did, among the `most` likeliest threes."""
    plain, threes = _threes(table.deck, weights)
    if not len(threes):
        return
    holds = np.array([packed(table.truths(tree) == 2)[0] for tree in plain])
    a, b, c = holds[threes[:most].T]
    # The first card may have nothing to be held against.
    yes, asked = packed(verdicts)[0], packed(table.lengths > 0)[0]
    majority, odd = a & b | a & c | b & c, a ^ b ^ c
    ways = majority, ~majority, odd & ~majority, majority & ~odd
    fitting = np.flatnonzero(np.any([(way ^ yes) & asked == 0 for way in ways], axis=0))
    for three in threes[fitting[:MOST_FOUND]].tolist():
        _, options = predicates_of(("several", *(plain[place] for place in three)), sample_of(table.deck))
        for said in options.values():
            yield from (tree for tree, _ in said() if ((table.truths(tree) > 0) == verdicts).all())


@lru_cache(maxsize=4)
def _threes(deck: Deck, weights: Weights) -> tuple[list[Tree], Array]:
    """The plain conditions, and their [three, place] combinations, likeliest first."""
    plain = forms_of(deck, weights).conditions.likeliest(Symbol("plain"), MOST_PLAIN, 12)
    threes = np.array(list(combinations(range(len(plain)), 3)), int).reshape(-1, 3)
    bits = np.array(list(plain.values()))[threes].sum(axis=1)
    return list(plain), threes[np.argsort(bits, kind="stable")]
