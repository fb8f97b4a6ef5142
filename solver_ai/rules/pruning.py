"""Dropping the parts of a guess that do nothing, so that padding earns no feedback."""

from collections.abc import Callable
from dataclasses import replace

from ..cards.deck import Deck
from . import nodes as n
from .caches import per_node
from .elements import Element, elements
from .meanings import situation_apart
from .search import MAX_STEPS
from .signatures import is_affordable, is_sampled_whole
from .situations import shows_every_part_at_work, values

STEPS_PER_GUESS = 8 * MAX_STEPS  # shared among the searches for all its parts
Surroundings = Callable[[n.Node], n.Node]  # the whole guess, with a given node in one place


@per_node
def working_elements(guess: n.Node, deck: Deck) -> tuple[Element, ...]:
    """The distinct elements that are left of a guess when its idle parts are dropped."""
    return elements(pruned(guess, deck), deck)


def pruned(guess: n.Node, deck: Deck) -> n.Node:
    """The guess with `true` or `false` for each part that does nothing; the same node if all of them work.

    Parts are tried from left to right, each before those inside it, until none can go.
    """
    sampled = "prime(" not in guess.text or is_affordable(guess, deck)
    pruner = None
    while not (sampled and shows_every_part_at_work(guess, deck)):
        pruner = pruner or _Pruner(guess, deck, sampled)
        before, guess = guess, pruner.part(guess, lambda whole: whole)
        if guess is before:
            break
    return guess


class _Pruner:
    """Tries changes to one guess, and keeps those that leave all its answers as they were."""

    def __init__(self, guess: n.Node, deck: Deck, sampled: bool) -> None:
        self.guess, self.deck, self.sampled = guess, deck, sampled
        self.rejected = values(guess, deck)[1] if sampled else 0
        self.steps = min(MAX_STEPS, STEPS_PER_GUESS // sum(2 * part.is_condition for part in guess.walk()))

    def part(self, node: n.Node, around: Surroundings) -> n.Node:
        """What is left of one part, after one pass."""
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
        """The label of the last arm is not tried: it stands or falls with the others, whose rest it names."""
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
        if self.sampled and values(changed, self.deck)[1] != self.rejected:
            return False
        if self.sampled and is_sampled_whole(self.guess, self.deck):
            return True
        return situation_apart(self.guess, changed, self.deck, self.steps, by_answer=True) is None


def _with_arms(case: n.Case, kept: list[int]) -> n.Node:
    """The case with some of its arms, the last of which becomes its `else`."""
    subject, *arms = case.operands
    if len(kept) == 1:
        return arms[kept[0]]
    return n.Case((subject, *(arms[arm] for arm in kept)), tuple(case.labels[arm] for arm in kept[:-1]))
