"""Sorting conditions by meaning, with one search for each however many look alike.

Every difference found is kept as a question that later conditions answer cheaply, so they form a tree.
"""

from dataclasses import dataclass, field

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from .bytecode import compiled
from .nodes import Node
from .search import MAX_STEPS, explore, step_cost
from .trails import value_of_last, values_along

STEPS_PER_WORD = 250_000  # of a condition's code: a rule's hundreds of elements share one search's work
LONGEST_SAMPLE = 200


@dataclass
class _Branch:
    condition: Node
    number: int
    question: Array | None = None  # a trail, and last a card
    answers: dict[int, "_Branch"] = field(default_factory=dict)


class Meanings:
    """Numbers the distinct meanings among the conditions shown to it, from 0."""

    def __init__(self, deck: Deck) -> None:
        self.deck, self.count = deck, 0
        self.root: _Branch | None = None

    def number(self, condition: Node) -> int:
        """The same for conditions that have the same value for every card after every trail."""
        if self.root is None:
            self.root = self._new(condition)
            return self.root.number
        branch, code, table = self.root, compiled(condition), self.deck.table
        while branch.condition.text != condition.text:
            if branch.question is None:
                steps = min(MAX_STEPS, STEPS_PER_WORD * len(code))
                question = situation_apart(branch.condition, condition, self.deck, steps)
                if question is None:
                    break
                known = value_of_last(compiled(branch.condition), table, question)
                branch.question, branch.answers = question, {known: _Branch(branch.condition, branch.number)}
            answer = value_of_last(code, table, branch.question)
            branch = branch.answers.get(answer) or branch.answers.setdefault(answer, self._new(condition))
        return branch.number

    def _new(self, condition: Node) -> _Branch:
        self.count += 1
        return _Branch(condition, self.count - 1)


def situation_apart(known: Node, new: Node, deck: Deck, steps: int, by_answer: bool = False) -> Array | None:
    """Any trail, and last a card, for which two conditions differ. With `by_answer`, unknown is true."""
    explored = explore([known, new], deck, any_trail=True, by_answer=by_answer, steps=steps)
    if explored.complete:
        return explored.difference
    # A search that runs out is still among short trails, so try long ones, most of them of few cards.
    rng, length = np.random.default_rng(0), min(deck.size + 1, LONGEST_SAMPLE)
    codes, laid = (compiled(known), compiled(new)), np.ones(length, bool)
    for number in range(min(200, steps // (step_cost([known, new], deck, length // 2) * length) + 1)):
        few = rng.choice(len(deck.cards), (1, 2, 3, length)[number % 4])
        cards = rng.choice(few, length).astype(np.uint8)
        one, other = (values_along(code, deck.table, cards, laid, False) for code in codes)
        if by_answer:
            one, other = one != 0, other != 0
        if (one != other).any():
            return cards[: np.argmax(one != other) + 1]
    return None
