"""How a table of ideal investigators judges a rule that nobody solved, once it is told."""

from collections.abc import Sequence

import numpy as np

from ..game.table import Table
from ..rules.rule import Rule
from ..support.kernels import Array
from .belief import Belief
from .effort import CAREFUL

LIKELIEST = 5
JUDGING = CAREFUL._replace(
    enough=2 * LIKELIEST, margin=9.0, step=4.0, most_bits=28.0, steps=2, room=64, praise_bits=10.0
)


def deducible_if_likely(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
    """Solved, or among the five likeliest behaviours on the public evidence."""
    deducible, unsolved = solved.copy(), np.flatnonzero(~solved)
    if len(unsolved):
        # A belief of its own, so that the verdict doesn't depend on what any agent looked into.
        belief = Belief(table.only(rows[unsolved]), effort=JUDGING, proposers=[])
        own = np.array([secrets[i].fingerprint for i in unsolved.tolist()])
        likeliest = belief.behaviours(np.arange(len(unsolved)), LIKELIEST)
        deducible[unsolved] = (likeliest == own[:, None]).any(axis=1)
    return deducible
