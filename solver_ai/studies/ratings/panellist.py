"""The panel's player: `human`, who may also think of a secret that is too dear for the repertoire."""

from collections.abc import Sequence

import numpy as np

from ...game.views import BatchView
from ...people.mind import Candidates
from ...people.person import Person
from ...people.profile import Profile
from ...people.repertoire import repertoire_of
from ...rules.machine import values_after
from ...rules.rule import Rule
from ...support.kernels import Array


class Panellist(Person):
    """The repertoire is only the cheap end of the grammar, and cutting it off would put a cliff in the scale.

    So an unlisted secret joins it, at its own price: it comes to mind no more readily than any rule as dear.
    `secrets` and `skills` are [round].
    """

    def __init__(self, secrets: Sequence[Rule], skills: Array, profile: Profile) -> None:
        super().__init__(profile=profile)
        self._secrets, self._skill_of = secrets, skills
        repertoire = repertoire_of(secrets[0].deck)
        self._unlisted = [rule for rule in dict.fromkeys(secrets) if repertoire.place(rule) < 0]
        places = {rule: place for place, rule in enumerate(self._unlisted)}
        self._which = np.array([places.get(rule, -1) for rule in secrets])
        self._priors = np.array([*(2 ** -repertoire.price(rule, profile) for rule in places), 0])[self._which]

    def _skills(self, view: BatchView) -> Array:
        return self._skill_of[view.rows]

    def _candidates(self, view: BatchView) -> Candidates:
        return self._mind(view).candidates(view.rows, self._priors[view.rows])

    def _expected(self, view: BatchView) -> Array:
        outlook = self._mind(view).outlook(view.rows, view.hand, self._priors[view.rows])
        outlook.accepts[np.nonzero(outlook.candidates.places < 0)] = self._unlisted_accepts(view)
        return outlook.expected(self.profile["ideas"])

    def _unlisted_accepts(self, view: BatchView) -> Array:
        """[i, place] whether each round's unlisted rule, if it has one, accepts the cards in hand."""
        accepts, table = np.zeros(view.hand.shape, bool), view.table
        for place, rule in enumerate(self._unlisted):
            own = np.flatnonzero(self._which[view.rows] == place)
            trails, lengths = table.main_trail[view.rows[own]], table.main_length[view.rows[own]]
            values = values_after(rule.code, rule.deck.table, trails, lengths.astype(np.int64))
            accepts[own] = np.take_along_axis(values != 0, view.hand[own].clip(0), axis=1)
        return accepts

    def _worded(self, view: BatchView, i: int, place: int) -> Rule:
        return self._secrets[view.rows[i]] if place < 0 else super()._worded(view, i, place)
