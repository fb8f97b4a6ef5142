"""A hash of a condition's values on sample trails, which tells most conditions apart without a search."""

from functools import cache

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array, kernel
from ..support.randomness import mix
from .bytecode import compiled
from .machine import UNKNOWN, evaluate, stack_size
from .meanings import STEPS_PER_WORD
from .nodes import Node
from .search import MAX_STEPS, step_cost

TYPICAL_LENGTH = 18  # of a sample trail


def signature(condition: Node, deck: Deck) -> int:
    """The same for conditions that mean the same. That of its opposite differs in the last bit."""
    if "signature" not in condition.memo:
        trails, lengths = _sample_trails(deck)
        count, reads = len(trails) if _is_affordable(condition, deck) else 1, condition.reads
        condition.memo["signature"] = _hashed(
            compiled(condition), deck.table, trails[:count], lengths, "card" in reads, reads != {"card"}
        )
    return condition.memo["signature"]


def is_sampled_whole(condition: Node, deck: Deck) -> bool:
    """Whether the sample holds every case that a condition can tell apart."""
    return condition.reads <= {"card", "prev"} and _is_affordable(condition, deck)


def _is_affordable(condition: Node, deck: Deck) -> bool:
    """Only primes of huge numbers take too long for the whole sample."""
    steps = step_cost([condition], TYPICAL_LENGTH) * len(deck.cards) * len(_sample_trails(deck)[0])
    return steps <= MAX_STEPS // 20 or steps <= 4 * STEPS_PER_WORD * len(compiled(condition))


@cache
def _sample_trails(deck: Deck) -> tuple[Array, Array]:
    """Trails on which every card comes last once, some that keep to a few cards, and the empty one."""
    rng, cards = np.random.default_rng(0), len(deck.cards)
    every_card = np.array_split(rng.permutation(cards), 1 if cards <= 64 else cards // 8)
    whole = [*every_card, *(rng.choice(rng.choice(cards, 3), 8) for _ in range(6))]
    trails = [trail[:length] for trail in whole for length in range(1, len(trail) + 1)] + [whole[0][:0]]
    padded = np.array([np.pad(trail, (0, cards + 8 - len(trail))) for trail in trails], np.uint8)
    return padded, np.array([len(trail) for trail in trails])


@kernel
def _hashed(code: Array, table: Array, trails: Array, lengths: Array, by_card: bool, by_trail: bool) -> int:
    """The hash is the same whether or not it is told that the values don't vary by card, or by trail."""
    stack, signs = np.empty(stack_size(code), np.int64), np.zeros(table.shape[1], np.int64)
    salts = np.empty(len(signs), np.int64)
    for card in range(len(signs)):
        salts[card] = mix(0, card)
    own = opposite = 0
    for i in range(len(trails)):
        for card in range(len(signs) if by_trail or i == 0 else 0):
            if by_card or card == 0:
                value = evaluate(code, table, trails[i], lengths[i], card, stack)
            signs[card] = 0 if value == UNKNOWN else 2 * value - 1
        row = 0
        for card in range(len(signs)):
            row += signs[card] * salts[card]
        own, opposite = mix(own, row), mix(opposite, -row)
    own, opposite = own & 2**61 - 2, opposite & 2**61 - 2
    return min(own, opposite) + (own > opposite)
