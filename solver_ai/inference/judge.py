"""How a simulated table judges a rule that nobody solved."""

from collections.abc import Sequence

import numpy as np

from ..game.table import Table
from ..rules.rule import Rule
from ..support.kernels import Array
from .belief import Belief
from .effort import CAREFUL

PLAUSIBLE = 5
JUDGING = CAREFUL._replace(enough=2 * PLAUSIBLE, margin=9.0, step=4.0, most_bits=30.0, work=100_000)


def deducible_if_plausible(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
    """The judge named `plausible`: solved, or among the five likeliest behaviours on the public evidence."""
    deducible, unsolved = solved.copy(), np.flatnonzero(~solved)
    if len(unsolved):
        # A belief of its own, so that the verdict doesn't depend on what any agent looked into.
        likeliest = Belief(table.only(rows[unsolved]), effort=JUDGING, proposers=()).behaviours(
            np.arange(len(unsolved)), PLAUSIBLE
        )
        own = np.array([secrets[i].fingerprint for i in unsolved.tolist()])
        deducible[unsolved] = (likeliest == own[:, None]).any(axis=1)
    return deducible
