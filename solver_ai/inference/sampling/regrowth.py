"""The proposer of last resort, which can reach any rule of the language given evidence and edits."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...hypotheses.conversion import text_of, tree_of
from ...hypotheses.editing import edited
from ...hypotheses.grammar import forms_of
from ...hypotheses.situations import situations_of
from ...hypotheses.subjects import Dice, TooLong
from ...hypotheses.trees import TRUE, Tree, parts
from ...hypotheses.weights import Weights
from ...rules.rule import Rule, parse_rule
from ...support.errors import InputError
from ...support.kernels import Array
from ..proposer import Proposer, Standing

MISFIT_BITS, BITS_PER_PART = 3.0, 1.2  # the chain's own rough prices; a `Belief` weighs what it finds anew
MOST_PROPOSED, MOST_PARTS = 3, 60
FEWEST_CARDS = 24  # it is asked from so many cards on
HOPELESS_BITS = 36.0  # and only when the survivors cost more than this


class Regrowth(Proposer):
    """Anneals one rule by regrowing its subtrees (Goodman et al., 2008), from the likeliest so far."""

    every = 3

    def __init__(self, weights: Weights, edits: int) -> None:
        self.weights, self.edits = weights, edits

    def wanted(self, cards: Array, cost: Array) -> Array:
        return (cost > HOPELESS_BITS) & (cards >= FEWEST_CARDS) & (self.edits > 0)

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterator[Rule]:
        layout, held = standing.layout, standing.likeliest
        forms, table = forms_of(layout.deck, self.weights), situations_of(layout)
        tree, cost, fitting = tree_of(held[0].rule.node) if held else TRUE, math.inf, dict[Tree, float]()
        dice = Dice(int(rng.integers(2**63)))
        for _ in range(self.edits):
            # A drawing whose types don't agree is simply dropped.
            with suppress(TooLong, InputError, KeyError, TypeError), np.errstate(all="ignore"):
                draft = edited(tree, forms, dice.afresh())
                misfits, size = np.count_nonzero((table.truths(draft) > 0) != layout.accepted), _size(draft)
                price = MISFIT_BITS * misfits + BITS_PER_PART * size
                if size <= MOST_PARTS and price < cost - 2 * math.log2(1 - rng.random()):
                    tree, cost = draft, price
                    fitting |= {} if misfits else {draft: price}
        for tree in sorted(fitting, key=fitting.__getitem__)[:MOST_PROPOSED]:
            with suppress(InputError):
                yield parse_rule(text_of(tree, layout.deck), layout.deck)


def _size(tree: Tree) -> int:
    return 1 + sum(map(_size, parts(tree)))
