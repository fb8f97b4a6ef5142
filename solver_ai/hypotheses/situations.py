"""A tree's values in many situations at once. Equal values on a deck's sample stand for equal meaning."""

import operator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..cards.deck import Deck
from ..cards.layout import Layout
from ..rules.bytecode import compiled
from ..rules.machine import UNKNOWN
from ..rules.primes import is_prime
from ..rules.probes import probes_of
from ..rules.trails import values_at
from ..rules.typecheck import checked_part
from ..support.kernels import Array, kernel
from .conversion import text_of
from .trees import FALSE, TRUE, Tree, head

REMEMBERED = 1_000  # trees' values
_COMPARE = dict(
    zip(
        ["==", "!=", "<", "<=", ">", ">="],
        [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal],
        strict=True,
    )
)
_ARITHMETIC: dict[str, Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
}


class Situations:
    """Cards about to be played, each after a main trail of its own."""

    def __init__(self, deck: Deck, trails: Array, lengths: Array, cards: Array) -> None:
        self.deck, self.trails, self.lengths, self.cards = deck, trails, lengths, cards
        self.values = lru_cache(REMEMBERED)(self._values)
        self._known = lru_cache(REMEMBERED)(self._knownness)
        self._parts = lru_cache(REMEMBERED)(self.truths)

    def signature(self, condition: Tree) -> bytes:
        """The same for conditions that agree in every situation."""
        return self.truths(condition).tobytes()

    def truths(self, condition: Tree) -> Array:
        """[situation] 0 where it is false, 1 where unknown, 2 where true.

        So `and` is the least of its parts, `or` the greatest, and `not` takes it from 2.
        """
        match condition:
            case (".", *_) | ("prime", _):
                return self._graded(self.values(condition) == 1, condition)
            case ("not", inner):
                return 2 - self._parts(inner)
            case ("and" | "or" as word, left, right):
                return (np.minimum if word == "and" else np.maximum)(self._parts(left), self._parts(right))
            case (sign, left, right) if sign in _COMPARE:
                return self._graded(_COMPARE[sign](self.values(left), self.values(right)), left, right)
            case ("in", subject, (_, *items)):
                values, holds = self.values(subject), np.zeros(len(self.cards), bool)
                for low, high in (item[1:] if head(item) == ".." else (item, item) for item in items):
                    holds |= (values >= self._constant(low)) & (values <= self._constant(high))
                return self._graded(holds, subject)
            case ("repeats", subject, (_, *items)):
                wanted = np.array([*map(self._constant, items)])[self.lengths % len(items)]
                return self._graded(self.values(subject) == wanted, subject)
        return np.nan_to_num(2 * self._by_machine(condition), nan=1).astype(np.uint8)

    def _constant(self, tree: Tree) -> float:
        return float(tree == TRUE) if tree in (TRUE, FALSE) else float(self.deck.number(tree))

    def _graded(self, holds: Array, *operands: Tree) -> Array:
        graded = self._known(operands[0]) * holds  # 2 where it holds
        for operand in operands:
            graded = np.where(self._known(operand), graded, np.uint8(1)) if head(operand) else graded
        return graded

    def _knownness(self, tree: Tree) -> Array:
        """[situation] 2 where it has a value, else 0."""
        return np.uint8(2) * ~np.isnan(self.values(tree))

    def _values(self, tree: Tree) -> Array:
        """[situation] numbers, with NaN where unknown."""
        match tree:
            case int() | str():
                return np.full(len(self.cards), self._constant(tree))
            case (sign, *operands) if sign in _ARITHMETIC:
                return _ARITHMETIC[sign](*map(self.values, operands))
            case ("%", left, right):
                divisors = np.where(self.values(right) == 0, np.nan, self.values(right))
                return self.values(left) - np.floor(self.values(left) / divisors) * divisors
            case ("prime", number):
                return _primality(self.values(number))
            case ("gcd", left, right):
                sides = np.array([self.values(left), self.values(right)])
                return np.gcd(*np.nan_to_num(sides).clip(-(2**62), 2**62).astype(np.int64)) + 0 * sides.sum(
                    axis=0
                )
            case (sign, *_) if sign in _COMPARE or sign in ("not", "and", "or", "in", "repeats"):
                return np.array([0, np.nan, 1])[self._parts(tree)]
        return self._by_machine(tree)

    def _by_machine(self, tree: Tree) -> Array:
        code = _code(tree, self.deck)
        values = values_at(code, self.deck.table, self.trails, self.lengths, self.cards)
        return np.where(values == UNKNOWN, np.nan, values)


@lru_cache(REMEMBERED)
def _code(tree: Tree, deck: Deck) -> Array:
    return compiled(checked_part(text_of(tree, deck), deck))


@kernel
def _primality(numbers: Array) -> Array:
    primes = np.full(len(numbers), np.nan)
    for i in range(len(numbers)):
        if abs(numbers[i]) < 2.0**62:
            primes[i] = is_prime(int(numbers[i]))
    return primes


@cache
def sample_of(deck: Deck) -> Situations:
    """The deck's probes."""
    return Situations(deck, *probes_of(deck))


def situations_of(layout: Layout) -> Situations:
    """Each card of a layout as it was played."""
    trail = np.zeros(len(layout), np.uint8)
    trail[: len(layout.main_trail)] = [card.index for card in layout.main_trail]
    lengths, cards = (
        np.cumsum([0, *layout.accepted])[:-1],
        np.array([card.index for card in layout.cards], int),
    )
    return Situations(layout.deck, np.tile(trail, (len(layout), 1)), lengths, cards)
