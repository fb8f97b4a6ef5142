"""Measuring the cards that hints save tables of simulated people. `build_guide` prints the figures."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from solver_ai import BatchView, Deck, Profile, Rule
from solver_ai.game.batch import Batch
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import Setup
from solver_ai.guidebook.hints import hints
from solver_ai.people.mind import Mind
from solver_ai.people.repertoire import repertoire_of
from solver_ai.studies.panel import SKILLS, Panellist
from solver_ai.support.jit import Array

ROUNDS = 60


class Hinted(Panellist):
    """The rating panel's player, to whom no rule comes to mind that goes against the hints."""

    def __init__(self, ruled_out: Array, **options: Any) -> None:
        super().__init__(**options)
        self._ruled_out = ruled_out

    def _mind(self, view: BatchView) -> Mind:
        mind = super()._mind(view)
        mind.rule_out(self._ruled_out)
        return mind


def cards_played(rules: Sequence[Rule], setup: Setup, seed: int) -> tuple[Array, Array]:
    """[rule, hints heard at the start] mean cards played, and the share of rounds solved within three."""
    cards, at_once = np.zeros((2, len(rules), 3))
    for place, rule in enumerate(rules):
        against = _hints_of_ideas(setup.deck) != hints(rule, "en")  # [idea, hint]
        if (listed := repertoire_of(setup.deck).place(rule)) >= 0:
            against[listed] = False  # it may be listed in other words
        options = {"secrets": [rule] * ROUNDS, "skills": np.resize(SKILLS, ROUNDS), "profile": Profile()}
        for heard in range(3):
            game = Batch(setup, [rule], np.zeros(ROUNDS, int), np.arange(ROUNDS), seed)
            player = Agent("human", Hinted, options | {"ruled_out": against[:, :heard].any(axis=1)})
            play_out(game, [player] * setup.seats)
            played = game.trails.cards_played
            cards[place, heard] = played.mean()
            at_once[place, heard] = (score(game, deducible_if_solved).solved & (played <= 3)).mean()
    return cards, at_once


@cache
def _hints_of_ideas(deck: Deck) -> Array:
    repertoire = repertoire_of(deck)
    return np.array([hints(repertoire.rule(place), "en") for place in range(len(repertoire))])
