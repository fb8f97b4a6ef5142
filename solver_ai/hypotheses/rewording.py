"""Saying a drawn rule as a person would: `card.rank == king`, where the drawing has `card.rank % 13 == 0`."""

from functools import lru_cache
from itertools import islice

from ..cards.deck import Deck
from .conditions import Conditions
from .productions import BODY, TEST
from .trees import Tree, head, is_condition, parts

SUBJECTS, WORDINGS, MOST_BITS = 40, 1_000, 18.0  # of each role, that count as familiar
_JOINING = ("and", "or", "if", "case", "list", "arm")


def reworded(tree: Tree, conditions: Conditions) -> Tree:
    """The tree with each condition in a familiar wording, where one says the same in no more steps.

    Sameness is judged on the deck's sample of situations, so the result is no proven equivalent.
    """
    if head(tree) in _JOINING:
        tree = tree[0], *(reworded(part, conditions) for part in parts(tree))
    if not head(tree) or not is_condition(tree, deck := conditions.deck):
        return tree
    familiar = _familiar(conditions).get(conditions.sample.signature(tree), tree)
    return familiar if _steps(familiar, deck) <= _steps(tree, deck) else tree


@lru_cache(maxsize=4)
def _familiar(conditions: Conditions) -> dict[bytes, Tree]:
    """By signature, the likeliest of the wordings with fewest steps."""
    found: dict[bytes, Tree] = {}
    for role in (BODY, TEST):
        subjects = conditions.likeliest(role, SUBJECTS, MOST_BITS)
        for tree, *_ in islice(conditions.in_order(subjects), WORDINGS):
            known = found.setdefault(signature := conditions.sample.signature(tree), tree)
            if _steps(tree, conditions.deck) < _steps(known, conditions.deck):
                found[signature] = tree
    return found


def _steps(tree: Tree, deck: Deck) -> int:
    """How many things a reader has to look up or work out. A number that isn't printed takes two."""
    if head(tree) == ".":
        attribute = deck.attributes[tree[2]]
        return 2 if attribute.kind == "number" and attribute.source else 1
    own = head(tree) not in ("", "list", "..", "not")
    return own + sum(_steps(part, deck) for part in parts(tree))
