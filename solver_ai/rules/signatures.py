"""A hash of a condition's values on sample trails, which tells most conditions apart without a search."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array, kernel
from ..support.randomness import mix
from .bytecode import compiled
from .caches import per_node
from .machine import UNKNOWN, evaluate, stack_size
from .meanings import STEPS_PER_WORD
from .nodes import Node
from .search import MAX_STEPS, step_cost

TYPICAL_LENGTH = 18  # of a sample trail
_HASH_BITS = 2**61 - 2  # the last bit is left to tell a condition from its opposite


class _Sample(NamedTuple):
    trails: Array  # [trail, place] cards, padded
    lengths: Array  # [trail]


@per_node
def signature(condition: Node, deck: Deck) -> int:
    """The same for conditions that mean the same. That of its opposite differs in the last bit."""
    sample = sample_trails(deck)
    if not is_affordable(condition, deck):
        sample = _Sample(sample.trails[:1], sample.lengths[:1])
    by_card, by_trail = "card" in condition.reads, condition.reads != {"card"}
    return _hashed(compiled(condition), deck.table, sample, by_card, by_trail)


def is_sampled_whole(condition: Node, deck: Deck) -> bool:
    """Whether the sample holds every case that a condition can tell apart."""
    return condition.reads <= {"card", "prev"} and is_affordable(condition, deck)


def is_affordable(condition: Node, deck: Deck) -> bool:
    """Only primes of huge numbers take too long for the whole sample."""
    steps = step_cost([condition], deck, TYPICAL_LENGTH) * len(deck.cards) * len(sample_trails(deck).trails)
    return steps <= MAX_STEPS // 20 or steps <= 4 * STEPS_PER_WORD * len(compiled(condition))


@cache
def sample_trails(deck: Deck) -> _Sample:
    """Trails on which every card comes last once, some that keep to a few cards, and the empty one."""
    rng, cards = np.random.default_rng(0), len(deck.cards)
    every_card = np.array_split(rng.permutation(cards), 1 if cards <= 64 else cards // 8)
    whole = [*every_card, *(rng.choice(rng.choice(cards, 3), 8) for _ in range(6))]
    trails = [trail[:length] for trail in whole for length in range(1, len(trail) + 1)] + [whole[0][:0]]
    padded = np.array([np.pad(trail, (0, cards + 8 - len(trail))) for trail in trails], np.uint8)
    return _Sample(padded, np.array([len(trail) for trail in trails]))


@kernel
def _hashed(code: Array, table: Array, sample: _Sample, by_card: bool, by_trail: bool) -> int:
    """The hash is the same whether or not it is told that the values don't vary by card, or by trail."""
    cards = table.shape[1]
    stack = np.empty(stack_size(code), np.int64)
    signs = np.zeros(cards, np.int64)  # [card] 1 for true, -1 for false, 0 for unknown
    salts = np.empty(cards, np.int64)  # [card]
    for card in range(cards):
        salts[card] = mix(0, card)
    own = opposite = 0  # the hashes of the condition and of its opposite
    for trail in range(len(sample.trails)):
        for card in range(cards if by_trail or trail == 0 else 0):
            if by_card or card == 0:
                value = evaluate(code, table, sample.trails[trail], sample.lengths[trail], card, stack)
            signs[card] = 0 if value == UNKNOWN else 2 * value - 1
        salted = 0
        for card in range(cards):
            salted += signs[card] * salts[card]
        own, opposite = mix(own, salted), mix(opposite, -salted)
    own, opposite = own & _HASH_BITS, opposite & _HASH_BITS
    return min(own, opposite) + (own > opposite)
