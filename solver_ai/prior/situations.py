"""Evaluating a tree in many situations at once, each a card after a main trail.

The grammar takes conditions that agree on all of a deck's probes to mean the same.
"""

from functools import cache, lru_cache

import numpy as np

from ..cards.deck import Deck
from ..cards.layout import Layout
from ..rules.bytecode import bytecode_of, compiled
from ..rules.machine import CARD, FEATURE, UNKNOWN, values_at
from ..rules.nodes import Comparison, Constant, Member, Node
from ..rules.probes import graded, probes_of
from ..support.jit import Array

REMEMBERED = 1_000  # subjects' values


class Situations:
    """Cards about to be played, each after a main trail of its own."""

    def __init__(self, deck: Deck, trails: Array, lengths: Array, cards: Array) -> None:
        """`trails` is [situation, place]; `lengths` and `cards` are [situation]."""
        self.deck, self.trails, self.lengths, self.cards = deck, trails, lengths, cards
        self._distinct = lru_cache(REMEMBERED)(self._distinct_values)

    def signature(self, condition: Node) -> bytes:
        """A key shared by conditions that agree in every situation."""
        return self.truths(condition).tobytes()

    def truths(self, condition: Node) -> Array:
        """[situation] 0 where the condition is false, 1 where unknown, 2 where true."""
        match condition:
            case Comparison((subject, Constant())) | Member((subject,)):
                return self._truths_by_value(condition, subject)
        return graded(self._run(condition))

    def values(self, tree: Node) -> Array:
        """[situation] the tree's values, with NaN where unknown."""
        values = self._run(tree)
        return np.where(values == UNKNOWN, np.nan, values)

    def _truths_by_value(self, condition: Node, subject: Node) -> Array:
        """`truths`, from running a condition only on its subject's distinct values, which hundreds share.

        Those stand in for a deck with one attribute, and a look-up replaces the subject's own code.
        """
        distinct, places = self._distinct(subject)
        code = np.array([FEATURE, CARD, 0, *bytecode_of(condition)[len(bytecode_of(subject)) :]])
        cards = np.arange(len(distinct))
        return graded(values_at(code, distinct[None], self.trails, self.lengths, cards)).take(places)

    def _distinct_values(self, tree: Node) -> tuple[Array, Array]:
        """The tree's distinct values, and for each [situation] its place among them."""
        return np.unique(self._run(tree), return_inverse=True)

    def _run(self, tree: Node) -> Array:
        return values_at(compiled(tree), self.deck.table, self.trails, self.lengths, self.cards)


@cache
def sample_of(deck: Deck) -> Situations:
    """The deck's probes, as `Situations`."""
    return Situations(deck, *probes_of(deck))


def situations_of(layout: Layout) -> Situations:
    """The situation in which each card of a layout was played."""
    trail = np.zeros(len(layout), np.uint8)
    trail[: len(layout.main_trail)] = [card.index for card in layout.main_trail]
    lengths = np.cumsum([0, *layout.accepted])[:-1]
    cards = np.array([card.index for card in layout.cards], int)
    return Situations(layout.deck, np.tile(trail, (len(layout), 1)), lengths, cards)
