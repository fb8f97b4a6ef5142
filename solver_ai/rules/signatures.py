"""A condition's values after sample trails. Their hash tells most conditions apart without a search."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array, kernel
from ..support.memory import shared
from ..support.randomness import mix
from .bytecode import compiled, words_of
from .caches import per_node, per_text
from .machine import UNKNOWN, evaluate, stack_size
from .meanings import STEPS_PER_WORD
from .memory import first_alike
from .nodes import CARDS, Feature, Node
from .search import MAX_STEPS, step_cost

TYPICAL_LENGTH = 18  # of a sample trail
_HASH_BITS = 2**61 - 2  # the last bit is left to tell a condition from its opposite
Rows = frozenset[tuple[str, int]]  # each a card and a row of the deck's table


class Sampled(NamedTuple):
    """A condition in the sample's situations, each of which is a card after a trail."""

    signature: int
    true: int  # a bit for each situation, but none for a trail longer than the deck
    false: int


class _Sample(NamedTuple):
    trails: Array  # [trail, place] cards, padded
    lengths: Array  # [trail]


def signature(condition: Node, deck: Deck) -> int:
    """The same for conditions that mean the same. That of its opposite differs in the last bit."""
    if is_affordable(condition, deck):
        return sampled(condition, deck).signature
    return _sampled(condition, deck, 1).signature


@per_node
@per_text
def sampled(condition: Node, deck: Deck) -> Sampled:
    """A condition in the whole sample."""
    return _sampled(condition, deck, len(sample_trails(deck).trails))


def _sampled(condition: Node, deck: Deck, trails: int) -> Sampled:
    reads, sample = condition.reads, sample_trails(deck)
    alike = _alike(_rows_read(condition), "position" in reads, "trail" in reads, deck)
    digest, bits = _measure(compiled(condition), deck.table, *sample, *alike, trails, deck.size)
    return Sampled(digest, *(int.from_bytes(side.tobytes(), "little") for side in bits))


@per_node
def _rows_read(node: Node) -> Rows:
    """The attributes of cards that it reads."""
    if isinstance(node, Feature):
        return shared(frozenset([(node.card, node.row)]))
    return shared(frozenset().union(*map(_rows_read, node.parts)))


@lru_cache(maxsize=1024)
def _alike(read: Rows, by_length: bool, by_whole_trail: bool, deck: Deck) -> tuple[Array, Array]:
    """For each [trail] of the sample and each [card], the first that looks the same to a condition."""
    trails, lengths = sample_trails(deck)
    numbers = np.arange(len(trails))
    of_trails, of_cards = [lengths * by_length, numbers * by_whole_trail], [0 * deck.table[0]]
    for whose, row in read:
        if whose == "card":
            of_cards.append(deck.table[row])
        elif whose != "it":
            places = 0 * lengths if whose == "first" else lengths - CARDS.index(whose)
            there = (places >= 0) & (places < lengths)
            of_trails.append(np.where(there, deck.table[row, trails[numbers, places]], UNKNOWN))
    return first_alike(of_trails), first_alike(of_cards)


def is_sampled_whole(condition: Node, deck: Deck) -> bool:
    """Whether the sample holds every case that a condition can tell apart."""
    return condition.reads <= {"card", "prev"} and is_affordable(condition, deck)


def is_affordable(condition: Node, deck: Deck) -> bool:
    """Only primes of huge numbers take too long for the whole sample."""
    if "prime(" not in condition.text and "gcd(" not in condition.text:
        return True
    steps = step_cost([condition], deck, TYPICAL_LENGTH) * len(deck.cards) * len(sample_trails(deck).trails)
    return steps <= MAX_STEPS // 20 or steps <= 4 * STEPS_PER_WORD * len(words_of(condition))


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
def _measure(
    code: Array, table: Array, trails: Array, lengths: Array, like_trail: Array, like_card: Array,
    count: int, longest: int,
) -> tuple[int, Array]:  # fmt: skip
    """The hash of the first `count` trails, and [true or false, trail, word] bits for the cards.

    Only the first of the trails and cards that are alike is judged.
    """
    cards, stack = table.shape[1], np.empty(stack_size(code), np.int64)
    bits = np.zeros((2, count, (cards + 63) // 64), np.int64)
    signs = np.zeros(cards, np.int64)  # [card] 1 for true, -1 for false, 0 for unknown
    salted = np.zeros(count, np.int64)  # [trail] the hash of its signs
    own = opposite = 0  # the hashes of the condition and of its opposite
    for trail in range(count):
        like = like_trail[trail]
        for card in range(cards if like == trail else 0):
            if like_card[card] == card:
                value = evaluate(code, table, trails[trail], lengths[trail], card, stack)
                signs[card] = 0 if value == UNKNOWN else 2 * value - 1
            sign = signs[like_card[card]]
            salted[trail] += sign * mix(0, card)
            bits[int(sign < 0), trail, card >> 6] |= (sign & 1) << (card & 63)
        for word in range(bits.shape[2]):
            bits[0, trail, word], bits[1, trail, word] = bits[0, like, word], bits[1, like, word]
        own, opposite = mix(own, salted[like]), mix(opposite, -salted[like])
    for trail in range(count):
        for word in range(bits.shape[2] if lengths[trail] > longest else 0):
            bits[0, trail, word] = bits[1, trail, word] = 0
    own, opposite = own & _HASH_BITS, opposite & _HASH_BITS
    return min(own, opposite) + (own > opposite), bits
