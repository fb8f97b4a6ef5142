"""Saying a drawn rule as a person would: `card.rank == king`, where the drawing has `card.rank % 13 == 0`."""

from functools import lru_cache
from itertools import islice

from ..cards.deck import Deck
from ..rules import nodes as n
from ..rules.nodes import Node
from .conditions import Conditions
from .productions import BODY, TEST

SUBJECTS, WORDINGS, MOST_BITS = 40, 1_000, 18.0  # of each role, that count as familiar


def reworded(tree: Node, conditions: Conditions) -> Node:
    """The tree with each condition in a familiar wording, where one says the same in no more steps.

    Sameness is judged on the deck's sample of situations, so the result is no proven equivalent.
    """
    if isinstance(tree, n.And | n.Or | n.If | n.Case):
        tree = tree.with_parts([reworded(part, conditions) for part in tree.parts])
    if isinstance(tree, n.Constant) or not tree.is_condition:
        return tree
    familiar = _familiar(conditions).get(conditions.sample.signature(tree), tree)
    return familiar if _steps(familiar, conditions.deck) <= _steps(tree, conditions.deck) else tree


@lru_cache(maxsize=4)
def _familiar(conditions: Conditions) -> dict[bytes, Node]:
    """By signature, the likeliest of the wordings with fewest steps."""
    found: dict[bytes, Node] = {}
    for role in (BODY, TEST):
        subjects = conditions.likeliest(role, SUBJECTS, MOST_BITS)
        for tree, *_ in islice(conditions.in_order(subjects), WORDINGS):
            known = found.setdefault(signature := conditions.sample.signature(tree), tree)
            if _steps(tree, conditions.deck) < _steps(known, conditions.deck):
                found[signature] = tree
    return found


def _steps(tree: Node, deck: Deck) -> int:
    """How many things a reader has to look up or work out. A number that isn't printed takes two."""
    if isinstance(tree, n.Feature):
        attribute = deck.attributes[tree.attribute]
        return 2 if attribute.kind == "number" and attribute.source else 1
    own = len(tree.parts) if isinstance(tree, n.Case) else not isinstance(tree, n.Constant | n.Not)
    return own + sum(_steps(part, deck) for part in tree.written_parts)
