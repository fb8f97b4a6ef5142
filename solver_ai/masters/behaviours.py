"""A set of behaviours: finding, among many rules, whether any is equivalent to a given one.

Two rules that part on a seeded walk differ on a card that one of them accepts. If either is ever definitely
true for that card, the leniency can't excuse it. So only the few other pairs need the exact search.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..rules.automaton import NO_CARDS, explore
from ..rules.equivalence import difference
from ..rules.probes import NO_GOAL, walk
from ..rules.rule import Rule

WALKS, STEPS = 4, 20


class Walked(NamedTuple):
    """What a rule does along its seeded walks."""

    rule: Rule
    answers: bytes
    true: set[int]  # cards for which it is known to be definitely true after some trail
    excusable: set[int]  # the other cards that it accepted


def _walked(rule: Rule) -> Walked:
    deck, steps = rule.deck, min(STEPS, rule.deck.size)
    values = np.vstack([walk(rule.code, deck.table, NO_CARDS, steps, n, 0, NO_GOAL)[1] for n in range(WALKS)])
    accepted, true = (values != 0).any(axis=0), (values == 1).any(axis=0)
    if (accepted & ~true).any():
        true |= explore([rule.node], deck, any_trail=True).ever_true
    cards = (set(np.flatnonzero(some).tolist()) for some in (true, accepted & ~true))
    return Walked(rule, np.packbits(values != 0).tobytes(), *cards)


class Behaviours:
    """Contains every rule that is equivalent to one of `rules`, whichever of the two is the secret."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._all, self._alike = [*map(_walked, rules)], dict[bytes, list[Walked]]()
        self._excusable = [one for one in self._all if one.excusable]
        for one in self._all:
            self._alike.setdefault(one.answers, []).append(one)

    def __contains__(self, rule: Any) -> bool:
        own = _walked(rule)
        others = self._all if own.excusable else self._excusable
        excused = [one for one in others if one.excusable - own.true or own.excusable - one.true]
        return any(
            difference(rule, one.rule)[0] is None or difference(one.rule, rule)[0] is None
            for one in self._alike.get(own.answers, []) + excused
            if one.rule.deck is rule.deck
        )
