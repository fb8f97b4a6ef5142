"""The interface for Masters: choosing the secrets, and judging cards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..rules.rule import Rule
from .house_rules import Setup
from .investigator import Pluggable

if TYPE_CHECKING:
    import pandas as pd


class NamedRule(NamedTuple):
    """A rule and what it is called in results."""

    name: str
    rule: Rule


Secrets = Iterable[Rule | str | tuple[str, Rule | str]]


@dataclass(frozen=True, eq=False)
class MasterView:
    """What a Master knows when choosing secrets."""

    setup: Setup
    rules: Sequence[NamedRule]  # the run's own: from `rule`, `rules` or the generator
    round: int  # the first round that the choice is for
    rng: np.random.Generator  # seeded by the run's seed and that round
    _history: Callable[[], "pd.DataFrame"] = field(repr=False)
    _practise: Callable[[Secrets, range], "pd.DataFrame"] = field(repr=False)

    @cached_property
    def history(self) -> "pd.DataFrame":
        """The table `rounds` for all of this Master's earlier rounds."""
        return self._history()

    def practise(self, rules: Secrets, deals: range) -> "pd.DataFrame":
        """The table `rounds` for each rule in turn, played by the real investigators on each of `deals`.

        Practice has deals of its own, and is not stored.
        """
        return self._practise(rules, deals)


class Master(Pluggable):
    """Chooses the secrets, and may judge cards. As it stands, it plays the run's rules in turn, faultlessly.

    Each choice, and each round's judging, is given a fresh instance, so that nothing depends on workers or
    interruptions. Options given as `NAME,option=value` arrive as keyword arguments of the constructor.
    """

    stage: int | None = None  # it chooses anew after so many rounds; None chooses once

    def choose(self, view: MasterView) -> Secrets:
        """The secrets for the rounds from `view.round` on. Round i plays the one at i mod their number."""
        return view.rules

    def judge(self, secret: Rule, card: Card, layout: Layout, rng: np.random.Generator) -> bool:
        """Whether a card played onto `layout` goes on the main trail."""
        return secret.accepts(card, layout.main_trail)
