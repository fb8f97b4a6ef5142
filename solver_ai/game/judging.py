"""What the Master says of each card played: the secret's answer, or a plug-in's, and now and then a slip."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..rules.rule import Rule
from ..support.errors import AgentError, RunError
from ..support.kernels import Array, kernel
from ..support.randomness import mix, uniform
from .faults import raised
from .master import Master


@kernel
def slips(keys: Array, turns: Array, rate: float) -> Array:
    """[i] whether the Master misjudges the card of that turn, in the round with that key."""
    slipped = np.empty(len(keys), np.bool_)
    for i in range(len(keys)):
        slipped[i] = uniform(mix(keys[i], turns[i])) < rate
    return slipped


@dataclass
class JudgingMaster:
    """A Master who judges cards in a way of their own, with an instance for each round of a batch."""

    name: str
    make: Callable[[], Master]
    instances: dict[int, Master] = field(default_factory=dict)

    def verdict(self, round: int, key: int, secret: Rule, card: Card, layout: Layout) -> bool:
        """What the Master says of one card."""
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
