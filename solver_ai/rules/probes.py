"""A deck's probes: fixed random situations, each a card after a main trail.

Conditions that differ on a probe surely differ. Those that agree on all of them have the same *signature*,
and nearly always mean the same; `meanings.py` settles it.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from .bytecode import compiled
from .machine import UNKNOWN
from .nodes import Node
from .trails import values_at

PROBES, LONGEST = 1280, 22  # situations, and cards on their trails


class Probes(NamedTuple):
    """Cards about to be played, each after a main trail of its own."""

    trails: Array  # [probe, place]
    lengths: Array  # [probe]
    cards: Array  # [probe]


@cache
def probes_of(deck: Deck) -> Probes:
    """A sixth of the probes have trails of few distinct cards, where streaks and counts run high."""
    rng, cards = np.random.default_rng(0), len(deck.cards)
    trails = rng.integers(cards, size=(PROBES, LONGEST))
    few = np.arange(0, PROBES, 6)
    trails[few] = np.take_along_axis(trails[few], rng.integers(3, size=(len(few), LONGEST)), axis=1)
    lengths = np.minimum(rng.integers(LONGEST, size=PROBES), rng.integers(2 * LONGEST, size=PROBES))
    played = np.resize(rng.permutation(cards), PROBES)
    played[few[::2]] = trails[few[::2], -1]
    return Probes(trails.astype(np.uint8), np.minimum(lengths, deck.size), played)


def truths(code: Array, deck: Deck) -> Array:
    """[probe] a compiled condition's `graded` values."""
    return graded(values_at(code, deck.table, *probes_of(deck)))


def graded(values: Array) -> Array:
    """The machine's values of a condition as 0 where it is false, 1 where unknown, and 2 where true."""
    return np.where(values == UNKNOWN, 1, 2 * values).astype(np.uint8)


def signature(condition: Node, deck: Deck) -> int:
    """A number shared by conditions that agree on every probe. Their opposite's differs in the last bit."""
    return _signature(compiled(condition).tobytes(), deck)


@lru_cache(maxsize=4096)
def _signature(code: bytes, deck: Deck) -> int:
    return signature_of(truths(np.frombuffer(code, np.int64).copy(), deck))


def signature_of(truths: Array) -> int:
    """The signature of a condition with these `truths`."""
    salts, middle = _salts()
    signed = int(truths @ salts) - middle  # true counts for, false against
    return 2 * abs(signed) + (signed < 0)


@cache
def _salts() -> tuple[Array, int]:
    """Floats, since numpy multiplies them fastest, and small enough that their sums stay exact."""
    salts = np.random.default_rng(1).integers(2**41, size=PROBES).astype(float)
    return salts, int(salts.sum())
