"""The investigator who plays as people do, and the chance of each move that they might make."""

from typing import NamedTuple

import numpy as np

from ..game.investigator import Actions, BatchInvestigator
from ..game.views import BatchView
from ..inference.decisions import guess_threshold
from ..inference.posterior import Leaders, unpacked
from ..support.jit import Array
from .ideas import Ideas
from .profile import Profile, ProfileLike
from .revision import MIND, Leanings, Thinking, usual_leanings

MIDDLING = 0.5  # the skill that a profile describes
STRONGEST_PULL = 300  # past which `exp` would overflow
STEEPNESS = 2  # the odds of daring a guess go by this power of the odds that it is right
USUAL_MEMORY = 0.9


class Options(NamedTuple):
    """What a person may do once the card is judged. Whatever chance is left is that of a draw, or a pass."""

    confidence: Array  # [i] in the idea that they hold
    guesses: Array  # [i] the chance of guessing it
    swap: Array  # [i]


def appeal(profile: Profile, accepts: Array, skill: float = MIDDLING) -> Array:
    """[..., card] how much each card draws a person, from [..., idea | rival, card] what those accept."""
    curiosity = profile["curiosity"] * profile["probing"] ** (skill - MIDDLING)
    idea, rival = accepts[..., 0, :], accepts[..., 1, :]
    return np.exp(
        np.clip(profile["confirming"] * idea + curiosity * (idea != rival), -STRONGEST_PULL, STRONGEST_PULL)
    )


def daring(confidence: Array, needed: Array) -> Array:
    """The chance of voicing an idea: a half where its confidence is just what is `needed`."""
    keen, wary = (confidence * (1 - needed)) ** STEEPNESS, ((1 - confidence) * needed) ** STEEPNESS
    return np.where(needed > 0, keen / (keen + wary + 1e-300), 1.0)


class Person(BatchInvestigator):
    """Holds one idea, revises it by small edits, and guesses it when sure enough.

    `skill` is a place in the spread of people, from 0 to 1. `threshold` fixes the confidence needed to guess.
    """

    def __init__(
        self,
        skill: float = 0.5,
        feedback: bool = True,
        swap: bool = True,
        threshold: float | None = None,
        profile: ProfileLike = None,
    ) -> None:
        self.skill, self.feedback, self.swap, self.threshold = skill, feedback, swap, threshold
        self.profile, self._minds = Profile(profile), np.zeros(0, MIND)

    def leanings(self, ideas: Ideas) -> Leanings:
        """The prices and habits that this person thinks by."""
        return usual_leanings(ideas, self.profile)

    def minds(self, view: BatchView, eager: bool = False) -> Array:
        """[i] as MIND, what this person has in mind once they have taken in the table."""
        thinking = Thinking.of(view.table, self.feedback)
        if len(self._minds) != len(view.table.cards):
            self._minds = np.zeros(len(view.table.cards), MIND)
        ideas = self.profile["ideas"] * self.profile["spread"] ** (self.skill - MIDDLING)
        minds = self._minds[view.rows]
        minds["key"] = np.where(minds["moment"] == 0, view.random_keys(), minds["key"])
        thinking.think(self.leanings(thinking.ideas), view.rows, minds, np.full(len(view), ideas), eager)
        self._minds[view.rows] = minds
        return minds

    def accepts(self, view: BatchView, minds: Array) -> Array:
        """[i, idea | rival, card] whether the idea held, and the next best, would accept each card next."""
        return unpacked(
            Thinking.of(view.table, self.feedback).accepts(view.rows, minds), len(view.deck.cards)
        )

    def play_chances(self, view: BatchView) -> Array:
        """[i, place] the chance of playing each card of the hand."""
        held = np.take_along_axis(self.accepts(view, self.minds(view)), view.hand[:, None], axis=2)
        weights = appeal(self.profile, held, self.skill) * (view.hand >= 0)
        return weights / np.cumsum(weights, axis=1)[:, -1:]

    def options(self, view: BatchView) -> Options:
        """The chance of a guess, and of a swap."""
        minds = self.minds(view, eager=True)
        confidence = minds["confidence"]
        if self.threshold is None:
            needed = np.maximum(guess_threshold(view), 0 if view.final else self.profile["caution"])
            guesses = daring(confidence, needed)
        else:
            guesses = 1.0 * (confidence >= guess_threshold(view, self.threshold))
        # With nothing to lose they voice even an idea that they doubt, unless they heard it refuted.
        doubtful = np.flatnonzero((confidence == 0) & (guesses > 0))
        guesses[doubtful] *= ~Thinking.of(view.table, self.feedback).were_guessed(
            view.rows[doubtful], minds["idea"][doubtful]
        )
        swap = np.zeros(len(view))
        if self.swap and view.can_swap.any():
            stuck = ~view.in_hand(self.accepts(view, minds)[:, 0], 0).any(axis=1)
            swap = view.can_swap * stuck * self.profile["swapping"] * (1 - guesses)
        return Options(confidence, guesses, swap)

    def play(self, view: BatchView) -> Array:
        reached = np.cumsum(self.play_chances(view), axis=1)
        return view.held((reached <= view.random()[:, None] * reached[:, -1:]).sum(axis=1))

    def act(self, view: BatchView) -> Actions:
        (confidence, guesses, swap), chance = self.options(view), view.random()
        guessing = np.flatnonzero(chance < guesses)
        rules = Thinking.of(view.table, self.feedback).guesses(self._minds["idea"][view.rows[guessing]])
        return Actions(dict(zip(guessing.tolist(), rules, strict=True)), chance < guesses + swap, confidence)


class Hunches:
    """A person's ideas, for agents that make their own decisions.

    Each `think` tries `count` times `ideas` ideas. `memory` is 0.9 for the fitted rate of forgetting, and 1
    for none.
    """

    def __init__(
        self, view: BatchView, count: int = 3, ideas: int = 20, memory: float = 0.9, feedback: bool = True
    ) -> None:
        forgetting = max(Profile()["forgetting"] * (1 - memory) / (1 - USUAL_MEMORY), 1e-9)
        self._person = Person(
            feedback=feedback, profile={"forgetting": forgetting, "ideas": count * max(ideas, 1)}
        )
        self._thinking, self._table = Thinking.of(view.table, feedback), view.table
        self._minds, self._cards = np.zeros(len(view.table.cards), MIND), len(view.deck.cards)
        self.think(view)

    def think(self, view: BatchView) -> None:
        """Revise the ideas in the view's rounds."""
        self._minds[view.rows] = self._person.minds(view, eager=True)

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the share of the best two ideas that accept each card."""
        rows = self._table.checked_rows(rows)
        return unpacked(self._thinking.accepts(rows, self._minds[rows]), self._cards).mean(
            axis=1, dtype=np.float32
        )

    def leaders(self, rows: Array) -> Leaders:
        """The best idea in each of `rows`."""
        rows, thinking = self._table.checked_rows(rows), self._thinking
        minds = self._minds[rows]
        confidence = minds["confidence"]
        accepts = thinking.accepts(rows, minds)[:, 0] * (confidence > 0)[:, None]
        return Leaders(confidence, accepts, self._cards, lambda at: thinking.guesses(minds["idea"][at]))
