"""How a table of people judges a rule that nobody solved, once it is told."""

from collections.abc import Sequence

import numpy as np

from ..game.views import Table
from ..rules.rule import Rule
from ..support.jit import Array
from .mind import Mind
from .profile import Profile

PLAUSIBLE = 0.2  # its least share among the rules that fit every card


def standing(mind: Mind, rows: Array, secrets: Sequence[Rule]) -> Array:
    """[2, i] the chance that one idea is the secret, and its share of the rules that fit the cards."""
    repertoire, distinct = mind.repertoire, dict.fromkeys(secrets)
    priors = {secret: 2 ** -repertoire.price(secret, mind.profile) for secret in distinct}
    weights = np.array([priors[secret] for secret in secrets])
    unlisted = np.array([repertoire.place(secret) < 0 for secret in secrets])
    return weights / np.maximum(mind.totals(rows) + weights * unlisted, weights)


def deducible_if_plausible(
    table: Table, rows: Array, secrets: Sequence[Rule], solved: Array, profile: Profile | None = None
) -> Array:
    """The judge named `plausible`: solved, or likely to come to mind on that layout, with few rivals."""
    deducible, unsolved = solved.copy(), np.flatnonzero(~solved)
    if len(unsolved):
        profile = profile or Profile()
        mind = Mind(table.only(rows[unsolved]), profile, feedback=False)
        idea, share = standing(mind, np.arange(len(unsolved)), [secrets[i] for i in unsolved.tolist()])
        ideas = table.setup.seats * profile["ideas"]  # each investigator has one more look
        deducible[unsolved] = ((1 - idea) ** (ideas) < 0.5) & (share >= PLAUSIBLE)
    return deducible
