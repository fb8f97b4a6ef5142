"""Measuring the cards that hints save tables of `human`. `build_guide` prints the figures."""

from collections.abc import Sequence

import numpy as np

from solver_ai import Person, Rule
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import Setup
from solver_ai.guidebook.hint_check import HintCheck
from solver_ai.people.ideas import Ideas, parts_of
from solver_ai.people.revision import Leanings, leanings_of
from solver_ai.studies.deducibility import same_deals
from solver_ai.support.jit import Array

ROUNDS = 60
DOUBT = 2**-8  # what is left of the weight of a condition that no idea with these hints has


class Hinted(Person):
    """`human`, to whom a condition comes as readily as it figures in the ideas that the hints leave."""

    def __init__(self, hinted: Leanings) -> None:
        super().__init__()
        self._hinted = hinted

    def leanings(self, ideas: Ideas) -> Leanings:
        return self._hinted


def surcharges(check: HintCheck, left: Array) -> Array:
    """[condition] bits, given the [idea] common ideas that are `left`."""
    parts, size = parts_of(check.ideas.common).ravel(), len(check.ideas.conditions)
    after, before = (np.bincount(parts, np.tile(check.weights * kept, 3), size) for kept in (left, 1))
    unlisted = (check.weights @ left) * 1e-9  # the hints say nothing of a condition that no common idea has
    shares = np.maximum((after + unlisted) / (before + 1e-9), DOUBT * (check.weights @ left))
    return -np.log2(shares / shares[before > 0].max())


def cards_played(rules: Sequence[Rule], setup: Setup, seed: int) -> tuple[Array, Array]:
    """[rule, hints heard at the start] mean cards played, and the share of rounds solved within three."""
    (cards, at_once), check = np.zeros((2, len(rules), 3)), HintCheck(setup.deck)
    for place, rule in enumerate(rules):
        for heard, left in enumerate(check.left(rule)):
            game = same_deals([rule], setup, ROUNDS, seed)
            hinted = leanings_of(check.ideas, Person().profile, surcharges(check, left))
            play_out(game, [Agent("human", Hinted, {"hinted": hinted})] * setup.seats)
            played = game.trails.cards_played
            cards[place, heard] = played.mean()
            at_once[place, heard] = (score(game, deducible_if_solved).solved & (played <= 3)).mean()
    return cards, at_once
