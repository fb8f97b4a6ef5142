"""Testing rules on random samples, where a search would be too slow.

A deck's *probes* are fixed random situations, each a card after a main trail. A condition's *signature*
hashes its values on them. A rule's *fingerprint* hashes the cards that it accepts along a few seeded random
walks. Different hashes prove a difference, the leniency aside. Equal ones only make sameness very likely:
`elements.py` and `equivalence.py` settle it.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.jit import Array, helper, kernel
from ..support.randomness import below, mix
from . import machine as m
from .automaton import MAX_STEPS, NO_CARDS, step_cost
from .bytecode import bytecode_of, compiled
from .machine import UNKNOWN, values_at
from .nodes import Node, Tally

PROBES, LONGEST = 1280, 22  # situations, and cards on their trails


class Probes(NamedTuple):
    """Cards about to be played, each after a main trail of its own."""

    trails: Array  # [probe, place]
    lengths: Array  # [probe]
    cards: Array  # [probe]


@cache
def probes_of(deck: Deck) -> Probes:
    """The deck's probes. A sixth have trails of few distinct cards, where streaks and counts run high."""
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
    return signature_of(truths(compiled(condition), deck))


def signature_of(truths: Array) -> int:
    """The signature of a condition with these `truths`."""
    salts, middle = _salts()
    signed = int(truths @ salts) - middle  # true counts for, false against
    return 2 * abs(signed) + (signed < 0)


@cache
def _salts() -> tuple[Array, int]:
    """[probe] a signature's random weights, and their sum. Floats are fastest, and these sum exactly."""
    salts = np.random.default_rng(1).integers(2**41, size=PROBES).astype(float)
    return salts, int(salts.sum())


SAMPLED_WALKS, LONGEST_WALK = 200, 200
NO_GOAL = np.zeros(0, np.int64)


def sampled_walks(
    rules: list[Node], deck: Deck, start: Array = NO_CARDS, work: int = MAX_STEPS
) -> Iterator[tuple[Array, Array]]:
    """Seeded random walks of the first rule, as `walk` returns them; as many as `work` allows.

    Chance seldom takes a count or a streak as far as the constant that it is held against, so two walks in
    three drive the rules' tallies: at first each by itself, and then several, up or down.
    """
    code, steps = compiled(rules[0]), min(max(deck.size - len(start), 0) + 1, LONGEST_WALK)
    affordable = work // 4 // (step_cost(rules, deck, len(start) + steps // 2) * len(deck.cards))
    tallies = list(dict.fromkeys(part for rule in rules for part in rule.walk() if isinstance(part, Tally)))
    rng = np.random.default_rng(0)
    goals = (_goal(tallies, weights) for weights in _weights(len(tallies), rng))
    for number in range(min(SAMPLED_WALKS, affordable // steps + 1)):
        goal, variety = (next(goals), 0) if tallies and number % 3 else (NO_GOAL, (0, 1, 2, 5)[number % 4])
        yield walk(code, deck.table, start, max(1, min(steps, affordable)), number, variety, goal)


def _weights(count: int, rng: np.random.Generator) -> Iterator[Array]:
    yield from np.eye(count, dtype=int)
    while True:
        yield rng.choice([-1, 0, 1, 1, 3], count)


def _goal(tallies: list[Tally], weights: Array) -> Array:
    """The bytecode of a weighted sum of tallies."""
    words = [m.CONSTANT, 0]
    for tally, weight in zip(tallies, weights.tolist(), strict=True):
        words += [*bytecode_of(tally), m.CONSTANT, weight, m.MULTIPLY, m.ADD] if weight else []
    return np.array(words, np.int64)


@kernel
def walk(
    code: Array, table: Array, start: Array, steps: int, key: int, variety: int, goal: Array
) -> tuple[Array, Array]:
    """A random walk: extend `start` with accepted cards, for `steps` or to a dead end.

    Returns the trail and the [step, card] values met. A small `variety` keeps repeating a few picks. With the
    code of a `goal`, it picks among the cards that raise that most.
    """
    stack = np.empty(m.stack_size(code) + len(goal), np.int64)
    trail = np.zeros(len(start) + steps, np.uint8)
    for place in range(len(start)):
        trail[place] = start[place]
    values = np.empty((steps, table.shape[1]), np.int64)
    accepted, focus = np.empty(table.shape[1], np.uint8), -1
    for step in range(steps):
        length, count = len(start) + step, 0
        for card in range(table.shape[1]):
            values[step, card] = m.evaluate(code, table, trail, length, card, stack)
            if values[step, card] != 0:
                accepted[count] = card
                count += 1
        if count == 0:
            return trail[:length], values[: step + 1]
        pick = mix(key, below(mix(~key, step), variety) if variety else step)
        if len(goal):
            focus = accepted[below(mix(pick, 0), count)] if focus < 0 else focus
            count = _keep_best(goal, table, trail, length, focus, accepted[:count], stack)
        trail[length] = accepted[below(pick, count)]
    return trail, values


@helper
def _keep_best(
    goal: Array, table: Array, trail: Array, length: int, focus: int, cards: Array, stack: Array
) -> int:
    """Move forward, and count, the `cards` after which the goal is highest, with `focus` as its `card`."""
    best, count = m.UNKNOWN, 0
    for place in range(len(cards)):
        trail[length] = cards[place]
        value = m.evaluate(goal, table, trail, length + 1, focus, stack)
        if value >= best:
            best, count = value, count * (value == best)
            cards[count] = trail[length]
            count += 1
    return count


WALKS = (3, 3, 3, 7, 16, 32)  # their lengths


@kernel
def fingerprint(code: Array, table: Array, start: Array) -> int:
    """A hash of the cards that `code` accepts along seeded continuations of `start`. Never 0."""
    digest, no_goal = 0, np.zeros(0, np.int64)
    for number in range(len(WALKS)):
        _, values = walk(code, table, start, WALKS[number], mix(0, number), 0, no_goal)
        for step in range(len(values)):
            for first in range(0, table.shape[1], 64):
                accepted = 0
                for card in range(first, min(first + 64, table.shape[1])):
                    accepted |= int(values[step, card] != 0) << (card - first)
                digest = mix(digest, accepted)
    return digest | 1
