"""The likelihood of moves that were made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..game.setup import Setup
from ..game.views import HeardGuess, typed_table
from ..rules.rule import Rule
from ..support.jit import Array
from .mind import Mind
from .person import appeal, daring
from .profile import Profile

STRAY = 0.01  # the chance of a guess that ignores the table, so that no guess is impossible


class Play(NamedTuple):
    """A card played, and what its player had seen."""

    layout: Layout
    heard: tuple[HeardGuess, ...]
    hand: tuple[Card, ...] | None  # None if it isn't known
    card: Card


class Chance(NamedTuple):
    """A chance to guess, and what was made of it."""

    layout: Layout
    heard: tuple[HeardGuess, ...]
    needed: float  # the confidence that the mode's costs ask for
    guess: Rule | None


class Moves:
    """Some moves under one setup, with what was in mind at each under `profile`."""

    def __init__(
        self, setup: Setup, plays: Sequence[Play], chances: Sequence[Chance], profile: Profile
    ) -> None:
        moves: list[Play | Chance] = [*plays, *chances]
        mind = Mind(typed_table(setup, [m.layout for m in moves], [m.heard for m in moves]), profile)
        count, rows = len(setup.deck.cards), np.arange(len(moves))
        # The card played comes first. An unknown hand is stood for by the deck, each card in its share.
        others = [_others(play) for play in plays]
        width = max([len(some) if some is not None else count for some in others], default=0)
        cards, self._held = np.zeros((len(plays), 1 + width), np.int64), np.zeros((len(plays), 1 + width))
        for i, (play, some) in enumerate(zip(plays, others, strict=True)):
            rest, share = (range(count), (setup.hand_size - 1) / count) if some is None else (some, 1)
            cards[i, : 1 + len(rest)] = play.card.index, *rest
            self._held[i, : 1 + len(rest)] = 1, *[share] * len(rest)
        self._outlook = mind.outlook(rows[: len(plays)], cards)
        self._found, repertoire = mind.candidates(rows[len(plays) :]), mind.repertoire
        self._needed = np.array([chance.needed for chance in chances])
        self._guessed = np.array([chance.guess is not None for chance in chances], bool)
        places = np.array([repertoire.place(c.guess) if c.guess else -1 for c in chances], np.int64)
        self._named = self._found.places == places[:, None]
        self._unprompted = np.array(
            [2 ** -repertoire.price(c.guess, profile) if c.guess else 0 for c in chances]
        )

    def log_likelihoods(self, profile: Profile) -> Array:
        """[move] the plays and then the chances, for people of middle skill.

        Only `ideas`, `confirming`, `curiosity` and `caution` may differ from the profile first given.
        """
        weights = appeal(profile, self._outlook.expected(profile["ideas"])) * self._held
        dared = daring(self._found.confidence, np.maximum(self._needed, profile["caution"])[:, None])
        guesses = (1 - STRAY) * self._found.chances(profile["ideas"]) * dared
        made = (guesses * self._named).sum(axis=1) + STRAY * self._unprompted
        chosen = np.where(self._guessed, made, 1 - STRAY - guesses.sum(axis=1))
        return np.log(np.r_[weights[:, 0] / weights.sum(axis=1), np.maximum(chosen, 1e-30)])


def _others(play: Play) -> list[int] | None:
    if play.hand is None:
        return None
    held = [card.index for card in play.hand]
    held.remove(play.card.index)
    return held
