"""Pruning the idle parts of a guess, which change none of its answers, so that padding earns no feedback."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..cards.deck import Deck
from ..support.jit import Array, inline, kernel, lean_kernel
from . import machine as m
from . import nodes as n
from .automaton import MAX_STEPS, step_cost
from .bytecode import compiled
from .elements import situation_apart
from .probes import PROBES, Probes, probes_of

STEPS_PER_GUESS = 8 * MAX_STEPS  # shared among the searches for all its parts
TYPICAL_LENGTH = 10  # of a probe's trail
Surroundings = Callable[[n.Node], n.Node]  # the whole guess, with a given node in one place


def pruned(guess: n.Node, deck: Deck) -> n.Node:
    """The guess with `true` or `false` for each part that does nothing; the same node if all of them work.

    Parts are tried from left to right, each before those inside it, until none can go.
    """
    pruner, table = _Pruner(guess, deck), deck.table
    while "case " in guess.text or not shows_every_part_at_work(compiled(guess), table, pruner.probes):
        before, guess = guess, pruner.part(guess, lambda whole: whole)
        if guess is before:
            break
    return guess


@kernel
def shows_every_part_at_work(code: Array, table: Array, probes: Probes) -> bool:
    """Whether the probes prove that no part could be `true` or `false` instead. If not, a search may.

    It doesn't try the labels of a `case`, which have no code of their own.
    """
    forced, stack = np.empty(len(code) + 3, np.int64), np.empty(m.stack_size(code) + 1, np.int64)
    at = 0
    while at < len(code):
        end = m.past_instruction(code, at)
        for value in range(2 if _may_be_a_condition(code, at, table) else 0):
            # The part becomes `part and false`, or `part or true`.
            for word in range(len(code)):
                forced[word + 3 * (word >= end)] = code[word]
            forced[end], forced[end + 1], forced[end + 2] = m.CONSTANT, value, m.OR if value else m.AND
            if not _answers_differ(code, forced, table, probes, stack):
                return False
        at = end
    return True


@inline
def _may_be_a_condition(code: Array, at: int, table: Array) -> bool:
    op = code[at]
    if op == m.FEATURE:
        highest = 0
        for value in table[code[at + m.ATTRIBUTE]]:
            highest = max(highest, value)
        return highest <= 1
    return op == m.NOT or m.PRIME <= op <= m.CASE or m.EQUAL <= op <= m.AT_LEAST or op == m.FOLLOWS


@lean_kernel
def _answers_differ(one: Array, other: Array, table: Array, probes: Probes, stack: Array) -> bool:
    for i in range(len(probes.cards)):
        trail, length, card = probes.trails[i], probes.lengths[i], probes.cards[i]
        rejects = m.evaluate(one, table, trail, length, card, stack) == 0
        if rejects != (m.evaluate(other, table, trail, length, card, stack) == 0):
            return True
    return False


class _Pruner:
    """Tries changes to one guess, and keeps those that leave all its answers as they were."""

    def __init__(self, guess: n.Node, deck: Deck) -> None:
        self.guess, self.deck = guess, deck
        self.steps = min(MAX_STEPS, STEPS_PER_GUESS // sum(2 * part.is_condition for part in guess.walk()))
        affordable = min(PROBES, self.steps // step_cost([guess], deck, TYPICAL_LENGTH))
        self.probes = Probes(*(array[:affordable] for array in probes_of(deck)))

    def part(self, node: n.Node, around: Surroundings) -> n.Node:
        """What is left of one part of the guess, after one pass."""
        if isinstance(node, n.Constant | n.Tally):
            return node
        for constant in (n.TRUE, n.FALSE) if node.is_condition else ():
            if self._changes_nothing(around(constant)):
                return constant
        if isinstance(node, n.Case) and not node.operands[0].is_condition:
            node = self._labels(node, around)
        if isinstance(node, n.Compound) and not isinstance(node, n.Follows | n.Tally):
            for place in range(len(node.operands)):
                node = self._operand(node, place, around)
        return node

    def _operand(self, node: n.Compound, place: int, around: Surroundings) -> n.Compound:
        def holding(operand: n.Node) -> n.Compound:
            return replace(node, operands=(*node.operands[:place], operand, *node.operands[place + 1 :]))

        left = self.part(node.operands[place], lambda operand: around(holding(operand)))
        return node if left is node.operands[place] else holding(left)

    def _labels(self, case: n.Case, around: Surroundings) -> n.Node:
        """Drop a `case`'s idle labels. The last stands or falls with the others, so it isn't tried."""
        place = 0
        while place < len(case.operands) - 2:
            arms = range(len(case.operands) - 1)
            # With `true` for its label an arm is the last; with `false` it is gone.
            for kept in (list(arms[: place + 1]), [arm for arm in arms if arm != place]):
                shorter = _with_arms(case, kept)
                if self._changes_nothing(around(shorter)):
                    if len(kept) == 1:
                        return shorter
                    assert isinstance(shorter, n.Case)
                    case = shorter
                    break
            else:
                place += 1
        return case if len(case.operands) > 2 else case.operands[1]

    def _changes_nothing(self, changed: n.Node) -> bool:
        one, other = compiled(self.guess), compiled(changed)
        stack = np.empty(len(one) + len(other) + 2, np.int64)
        if _answers_differ(one, other, self.deck.table, self.probes, stack):
            return False
        return situation_apart(self.guess, changed, self.deck, self.steps, by_answer=True) is None


def _with_arms(case: n.Case, kept: list[int]) -> n.Node:
    """The case with some of its arms, the last of which becomes its `else`."""
    subject, *arms = case.operands
    if len(kept) == 1:
        return arms[kept[0]]
    return n.Case((subject, *(arms[arm] for arm in kept)), tuple(case.labels[arm] for arm in kept[:-1]))
