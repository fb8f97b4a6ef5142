"""All of a rule's warnings: the search's, which takes copies to be endless, and one from the real deck."""

import numpy as np

from ..cards.deck import Deck
from .bytecode import compiled
from .lint import TOO_STRICT, lint, lint_explored
from .machine import values_after
from .nodes import Node
from .rule import Rule
from .search import explore

RUNS_OUT = "runs_out"
TRAILS, HALF_A_ROUND = 16, 12
EARLY, STRANDED = 0.2, 0.4  # shares of the deck
_SAYS_AS_MUCH = {"dead_end", "lock_in", "too_strict"}


def warnings_of(rule: Rule) -> tuple[str, ...]:
    """The catalogue words each as `rules.warning_CODE`."""
    found = lint(rule).warnings
    if _SAYS_AS_MUCH.isdisjoint(found) and _runs_out(rule.node, rule.deck):
        return (*found, RUNS_OUT)
    return found


def is_plainly_playable(rule: Rule, cells: int) -> bool:
    """Whether a search of so many cells is enough to show that a rule has no warning."""
    explored = explore([rule.node], rule.deck, cells=cells)
    return (
        explored.complete
        and not lint_explored(rule, explored).warnings
        and not _runs_out(rule.node, rule.deck)
    )


def _runs_out(node: Node, deck: Deck) -> bool:
    """Whether most main trails, laid from the deck's own copies, soon leave next to nothing that fits.

    That is: so few copies fit that all could be on the table by then, and a hand will seldom hold one.
    """
    longest = min(HALF_A_ROUND, deck.size // 2)
    code, copies, rng = compiled(node), np.array(deck.copies), np.random.default_rng(0)
    trails, left = np.zeros((TRAILS, longest + 1), np.uint8), np.tile(copies, (TRAILS, 1))
    stuck, rows = np.zeros(TRAILS, bool), np.arange(TRAILS)
    ever_fitted = np.zeros(len(copies), bool)
    for length in range(longest + 1):
        fits = values_after(code, deck.table, trails, np.full(TRAILS, length)) != 0  # [trail, card]
        playable = np.cumsum(fits * left, axis=1)
        stuck |= playable[:, -1] == 0
        scarce = (fits @ copies <= length) & (playable[:, -1] < TOO_STRICT * (deck.size - length))
        ever_fitted |= fits.any(axis=0)
        # Any rule uses up its part of a small deck. That is a fault if it comes early, or strands cards.
        at_fault = (length <= EARLY * deck.size) | ((left * ~fits) @ ever_fitted > STRANDED * deck.size)
        if ((stuck | scarce) & at_fault).mean() > 0.5:
            return True
        trails[:, length] = (playable > rng.random((TRAILS, 1)) * playable[:, -1:]).argmax(axis=1)
        left[rows, trails[:, length]] -= ~stuck
    return False
