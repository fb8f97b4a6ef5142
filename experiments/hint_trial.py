"""Measuring the cards that hints save tables of `human`. `build_guide` prints the figures."""

import re
from collections.abc import Sequence

import numpy as np

from solver_ai import Person, Profile, Rule
from solver_ai.game.scoring import deducible_if_solved, score
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import Setup
from solver_ai.guidebook.hint_check import HintCheck
from solver_ai.people.ideas import SIZES, Ideas, parts_of
from solver_ai.people.revision import Leanings, leanings_of, usual_leanings
from solver_ai.studies.deducibility import same_deals
from solver_ai.studies.statistics import factorize
from solver_ai.support.jit import Array

ROUNDS = 60
DOUBT = 10.0  # bits added to a form, or a kind of condition, that no idea with these hints has


class Hinted(Person):
    """`human`, who hardly thinks of what goes against the hints."""

    def __init__(self, given: Leanings) -> None:
        super().__init__()
        self._given = given

    def leanings(self, ideas: Ideas) -> Leanings:
        return self._given


def hinted(check: HintCheck, left: Array) -> Leanings:
    """People's leanings, given the [idea] common ideas that the hints have `left`.

    Conditions are of one kind if they look at the same attributes of the same cards.
    """
    ideas, usual = check.ideas, usual_leanings(check.ideas, Profile())
    if not left.any():  # the hints describe nothing that comes readily to mind
        return usual
    texts = (ideas.library.texts[literal] for literal in ideas.conditions["literal"].tolist())
    looks = (
        frozenset(re.findall(r"\b(?:card|prev\d?|first|position|repeats|follows|it)\b", text))
        for text in texts
    )
    kinds = factorize(zip(ideas.conditions["attributes"].tolist(), looks, strict=True))
    leanings = leanings_of(ideas, Profile(), DOUBT * ~np.isin(kinds, kinds[parts_of(ideas.common[left])]))
    sizes = SIZES[ideas.common[left] & 255]
    leanings.forms[:, 0] += DOUBT * ~np.isin(SIZES > 1, sizes > 1) + np.log2(check.weights @ left)
    return leanings


def cards_played(rules: Sequence[Rule], setup: Setup, seed: int) -> tuple[Array, Array]:
    """[rule, hints heard at the start] mean cards played, and the share of rounds solved within three."""
    (cards, at_once), check = np.zeros((2, len(rules), 3)), HintCheck(setup.deck)
    for place, rule in enumerate(rules):
        for heard, left in enumerate(check.left(rule)):
            game = same_deals([rule], setup, ROUNDS, seed)
            play_out(game, [Agent("human", Hinted, {"given": hinted(check, left)})] * setup.seats)
            played = game.trails.cards_played
            cards[place, heard] = played.mean()
            at_once[place, heard] = (score(game, deducible_if_solved).solved & (played <= 3)).mean()
    return cards, at_once
