"""The likelihood of recorded moves under the model of people.

Nobody records the idea that a player held. So simulated people follow each seat through the round, and a
move's chance is the mean of theirs, among those who wouldn't have won already.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..game.setup import Setup
from ..game.views import HeardGuess, typed_table
from ..inference.posterior import unpacked
from ..rules.rule import Rule
from ..support.jit import Array
from ..support.randomness import round_keys
from .person import appeal, daring
from .profile import Profile
from .revision import MIND, Thinking, usual_leanings

STRAY = 0.02  # the chance of an action that ignores the table, so that none is impossible
# Each follower's `ideas`, as the logarithm of a multiple of the profile's, and how far people differ in that.
FOLLOWERS, WIDTH = np.linspace(-2.5, 2.5, 32), 0.5
NO_GUESS, WRONG, RIGHT = range(3)


class Move(NamedTuple):
    """A card played, or a chance to guess, and what its player had seen."""

    seat: object
    layout: Layout
    heard: tuple[HeardGuess, ...]
    card: Card | None = None  # None for a chance to guess
    hand: tuple[Card, ...] | None = None  # None if it isn't known
    needed: float = 0.0  # the confidence that the mode's costs ask of a guess
    action: int = NO_GUESS


class Moves:
    """One round's moves, with what the followers had in mind at each under `profile`."""

    def __init__(self, setup: Setup, secret: Rule, moves: Sequence[Move], profile: Profile) -> None:
        thinking = Thinking(typed_table(setup, [m.layout for m in moves], [m.heard for m in moves]), True)
        leanings, count = usual_leanings(thinking.ideas, profile), len(setup.deck.cards)
        self._ideas = profile["ideas"] * np.exp(FOLLOWERS)
        seats = {move.seat: np.zeros(len(FOLLOWERS), MIND) for move in moves}
        for number, minds in enumerate(seats.values()):
            minds["key"] = round_keys(secret.fingerprint + len(moves), np.arange(len(minds)), number)
        self._plays = np.array([move.card is not None for move in moves])
        self._confidence, self._right = np.zeros((2, len(moves), len(FOLLOWERS)))
        accepts = []
        for row, move in enumerate(moves):
            minds, rows = seats[move.seat], np.full(len(FOLLOWERS), row)
            thinking.think(leanings, rows, minds, self._ideas, eager=move.card is None)
            if move.card is None:
                self._confidence[row] = minds["confidence"]
                self._right[row] = thinking.fingerprints(minds["idea"]) == secret.fingerprint
            else:
                accepts.append(unpacked(thinking.accepts(rows, minds), count))
        # Cards are of four kinds to a follower, by what the idea and the rival say: [play, follower, kind].
        kinds = (np.array(accepts) * [[2], [1]]).sum(axis=2)[..., None] == np.arange(4)
        played = [move for move in moves if move.card]
        self._held = np.einsum("pc,pfck->pfk", np.array([_held(move, setup) for move in played]), kinds)
        self._played = kinds[np.arange(len(played)), :, [move.card.index for move in moves if move.card]]
        self._needed, self._actions = np.array([m.needed for m in moves]), np.array([m.action for m in moves])
        self._earlier = np.tril([[one.seat == other.seat for other in moves] for one in moves], -1)

    def log_likelihoods(self, profile: Profile) -> Array:
        """[move] only `ideas`, `confirming`, `curiosity` and `caution` may differ from the first profile."""
        dared = daring(self._confidence, np.maximum(self._needed, profile["caution"])[:, None])
        actions = (1 - STRAY) * np.array(
            [1 - dared, dared * (1 - self._right), dared * self._right]
        ) + STRAY / 3
        chances = actions[self._actions, np.arange(len(dared))]
        pulls = appeal(profile, np.array([[0, 0, 1, 1], [0, 1, 0, 1]]))
        chances[self._plays] = self._played @ pulls / (self._held @ pulls)
        unlike = np.log(self._ideas / profile["ideas"]) / WIDTH
        weights = self._earlier @ np.log(1 - actions[RIGHT]) - unlike**2 / 2
        weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        return np.log((weights * chances).sum(axis=1) / weights.sum(axis=1))


def _held(move: Move, setup: Setup) -> Array:
    """[card] how many of each were in the hand. The deck stands for the rest of an unknown one."""
    count, known = len(setup.deck.cards), move.hand or [move.card]
    held = np.bincount([card.index for card in known if card], minlength=count)
    return held + (0.0 if move.hand else (setup.hand_size - 1) / count)
