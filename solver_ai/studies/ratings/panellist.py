"""The panel's player: `human`, who may also think of a secret that is too dear for the repertoire."""

from collections.abc import Sequence

import numpy as np

from ...game.views import BatchView
from ...people.mind import Candidates
from ...people.person import Person, ideas_at
from ...people.profile import Profile
from ...rules.rule import Rule
from ...support.kernels import Array


class Panellist(Person):
    """The repertoire is only the cheap end of the grammar, and cutting it off would put a cliff in the scale.

    So an unlisted secret joins it, at its own price: it comes to mind no more readily than any rule as dear.
    `secrets` and `skills` are [round].
    """

    def __init__(self, secrets: Sequence[Rule], skills: Array, profile: Profile) -> None:
        super().__init__(profile=profile)
        self._secrets, self._counts = secrets, np.array([ideas_at(profile, skill) for skill in skills])
        self._unlisted: Array | None = None

    def _ideas(self, view: BatchView) -> Array:
        return self._counts[view.rows]

    def _candidates(self, view: BatchView) -> Candidates:
        mind = self._mind(view)
        if self._unlisted is None:
            place, price = mind.repertoire.place, mind.repertoire.price
            priors = {
                rule: (place(rule) < 0) * 2 ** -price(rule, self.profile) for rule in set(self._secrets)
            }
            self._unlisted = np.array([priors[rule] for rule in self._secrets])
        return mind.candidates(view.rows, self._unlisted[view.rows])

    def _worded(self, view: BatchView, i: int, place: int) -> Rule:
        return self._secrets[view.rows[i]] if place < 0 else super()._worded(view, i, place)
