"""The chance of each move that a person might make, and an investigator who moves by those chances."""

from typing import NamedTuple

import numpy as np

from ..game.investigator import Actions, BatchInvestigator
from ..game.views import BatchView
from ..inference.decisions import guess_threshold
from ..rules.rule import Rule
from ..support.jit import Array
from .mind import Candidates, Mind
from .profile import Profile, ProfileLike

MIDDLING = 0.5  # the skill that a profile describes
STRONGEST_PULL = 300  # past which `exp` would overflow
STEEPNESS = 2  # the odds of daring a guess go by this power of the odds that it is right


class Options(NamedTuple):
    """What a person may do once the card is judged. Whatever chance is left is that of a draw, or a pass."""

    candidates: Candidates
    guesses: Array  # [i, candidate] the chance of guessing each
    swap: Array  # [i]


def appeal(profile: Profile, expected: Array, skill: Array | float = MIDDLING) -> Array:
    """How much a card draws a person, given the chance that it is `expected` to pass."""
    curiosity = profile["curiosity"] * profile["probing"] ** (skill - MIDDLING)
    pull = profile["confirming"] * expected + curiosity * 4 * expected * (1 - expected)
    return np.exp(np.clip(pull, -STRONGEST_PULL, STRONGEST_PULL))


def daring(confidence: Array, needed: Array) -> Array:
    """The chance of voicing an idea: a half where its confidence is just what is `needed`."""
    keen, wary = (confidence * (1 - needed)) ** STEEPNESS, ((1 - confidence) * needed) ** STEEPNESS
    return np.where(needed > 0, keen / (keen + wary + 1e-300), 1.0)


class Person(BatchInvestigator):
    """Has a few ideas each turn, checks them against the table, and guesses the best when sure enough.

    `skill` is a place in the spread of people, from 0 to 1. `threshold` fixes the confidence needed to guess.
    """

    batch_size = 1000

    def __init__(
        self,
        skill: float = 0.5,
        feedback: bool = True,
        swap: bool = True,
        threshold: float | None = None,
        profile: ProfileLike = None,
    ) -> None:
        self.skill, self.feedback, self.swap, self.threshold = skill, feedback, swap, threshold
        self.profile = Profile(profile)

    def play_chances(self, view: BatchView) -> Array:
        """[i, place] the chance of playing each card of the hand."""
        weights = appeal(self.profile, self._expected(view), self._skills(view)[:, None]) * (view.hand >= 0)
        return weights / np.cumsum(weights, axis=1)[:, -1:]

    def options(self, view: BatchView) -> Options:
        """The chance of each guess, and of a swap."""
        found = self._candidates(view)
        if self.threshold is None:
            needed = np.maximum(guess_threshold(view), 0 if view.final else self.profile["caution"])
            dared = daring(found.confidence, needed[:, None])
        else:
            dared = found.confidence >= guess_threshold(view, self.threshold)[:, None]
        guesses, swap = found.chances(ideas_at(self.profile, self._skills(view))) * dared, np.zeros(len(view))
        if self.swap and view.can_swap.any():
            stuck = 1 - (self._expected(view) * (view.hand >= 0)).max(axis=1)
            swap = view.can_swap * self.profile["swapping"] * stuck**2 * (1 - guesses.sum(axis=1))
        return Options(found, guesses, swap)

    def play(self, view: BatchView) -> Array:
        reached = np.cumsum(self.play_chances(view), axis=1)
        return view.held((reached <= view.random()[:, None] * reached[:, -1:]).sum(axis=1))

    def act(self, view: BatchView) -> Actions:
        found, chances, swap = self.options(view)
        chosen = (np.cumsum(np.c_[chances, swap], axis=1) <= view.random()[:, None]).sum(axis=1)
        guessing, confidence = np.flatnonzero(chosen < chances.shape[1]), np.full(len(view), np.nan)
        confidence[guessing] = found.confidence[guessing, chosen[guessing]]
        places = zip(guessing.tolist(), found.places[guessing, chosen[guessing]].tolist(), strict=True)
        guesses = {i: self._worded(view, i, place) for i, place in places}
        return Actions(guesses, chosen == chances.shape[1], confidence)

    def _mind(self, view: BatchView) -> Mind:
        return Mind.of(view.table, self.profile, self.feedback)

    def _skills(self, view: BatchView) -> Array:
        return np.full(len(view), self.skill)

    def _expected(self, view: BatchView) -> Array:
        # The same at any skill: the best of very many ideas would leave no doubt to be curious about.
        return self._mind(view).outlook(view.rows, view.hand).expected(self.profile["ideas"])

    def _candidates(self, view: BatchView) -> Candidates:
        return self._mind(view).candidates(view.rows)

    def _worded(self, view: BatchView, i: int, place: int) -> Rule:
        return self._mind(view).repertoire.rule(place)


def ideas_at(profile: Profile, skill: Array) -> Array:
    """How many rules come to mind in a turn."""
    return np.asarray(profile["ideas"] * profile["spread"] ** (skill - MIDDLING))
