"""The interface for Masters, who choose the secrets and judge the cards, and a Master's random slips."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..rules.rule import Rule
from ..support.errors import AgentError, RunError, raised
from ..support.jit import Array, kernel
from ..support.randomness import mix, uniform
from .investigator import Pluggable
from .setup import Setup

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


@dataclass
class JudgingMaster:
    """A Master who judges cards in a way of their own, with an instance for each round of a batch."""

    name: str
    make: Callable[[], Master]
    instances: dict[int, Master] = field(default_factory=dict)

    def verdict(self, round: int, key: int, secret: Rule, card: Card, layout: Layout) -> bool:
        """Whether the plug-in Master accepts a card. Its faults are raised as `AgentError`."""
        try:
            if round not in self.instances:
                self.instances[round] = self.make()
            rng = np.random.default_rng([key % 2**64, len(layout)])
            said = self.instances[round].judge(secret, card, layout, rng)
        except RunError:
            raise
        except (Exception, SystemExit) as error:
            raise AgentError.of(
                "game.master_failed", name=self.name, round=round, fault=raised(error)
            ) from error
        if not isinstance(said, bool | np.bool_):
            raise AgentError.of("game.not_a_verdict", name=self.name, round=round, said=said)
        return bool(said)


@kernel
def slips(keys: Array, turns: Array, rate: float) -> Array:
    """[i] whether the Master misjudges the card of that turn, in the round with that key."""
    slipped = np.empty(len(keys), np.bool_)
    for i in range(len(keys)):
        slipped[i] = uniform(mix(keys[i], turns[i])) < rate
    return slipped
