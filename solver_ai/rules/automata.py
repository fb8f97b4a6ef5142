"""Rules as tables of states, in which a card's verdict is looked up instead of computed."""

from collections.abc import Sequence

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from .caches import per_node
from .nodes import Node
from .search import UNEXPLORED, explore

LOST = 0  # the state of a trail that has left the table, from which every card is `UNEXPLORED`
MOST_CELLS, MOST_STEPS = 8192, 1_000_000  # for one rule: it should stay in the processor's cache


def automata(rules: Sequence[Node], deck: Deck) -> tuple[Array, Array]:
    """One table for some rules, and the [rule] state of an empty trail.

    The table is [state, card]: the next state, `REJECTED`, or `UNEXPLORED` where the rule's code must tell.
    """
    tables = [
        np.full((1, len(deck.cards)), UNEXPLORED, np.int32),
        *(_following(rule, deck) for rule in rules),
    ]
    sizes = np.array([len(table) for table in tables], np.int32)
    starts, following = sizes.cumsum(dtype=np.int32) - sizes, np.concatenate(tables)
    return following + (following >= 0) * starts.repeat(sizes)[:, None], starts[1:]


@per_node
def _following(rule: Node, deck: Deck) -> Array:
    explored = explore([rule], deck, cells=MOST_CELLS, steps=MOST_STEPS)
    following = explored.following[: MOST_CELLS // len(deck.cards)].take(explored.kind_of, axis=1)
    following[following >= len(following)] = UNEXPLORED
    return following
