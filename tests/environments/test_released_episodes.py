"""With its default catalogue, the environment has the spaces and plays the episodes that were released."""

import hashlib
import random

import pytest

import solver_ai
from solver_ai.pettingzoo import env

# What `digest` gave in the first release.
RELEASED = {
    ("solo", "standard"): "862f13b4ec2c",
    ("competitive", "standard"): "b64b28d07a09",
    ("cooperative", "iberian"): "ffb810266bda",
    ("solo", "shapes"): "b13ccbb2434b",
}


def digest(mode, deck):
    game, rng = env(mode, deck=deck), random.Random(0)
    seen = [rule.text for rule in game.encoding.catalogue]
    seen += [int(game.action_space("investigator_0").n), game.encoding.highest.tolist()]
    for seed in range(4):
        game.reset(seed=seed)
        for _ in game.agent_iter():
            observation, reward, over, _, info = game.last()
            seen += [observation["observation"].tolist(), reward, info]
            legal = observation["action_mask"].nonzero()[0]
            game.step(None if over else legal[int(rng.random() * len(legal))])
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("mode", "deck"), RELEASED)
def test_the_default_catalogue_and_its_episodes_are_the_released_ones(mode, deck):
    assert digest(mode, deck) == RELEASED[mode, deck]


def test_a_deck_with_the_same_cards_has_the_same_catalogue():
    renamed = dict(solver_ai.load_deck("shapes").definition) | {"name": "mine"}
    ours, theirs = ([rule.text for rule in env(deck=deck).encoding.catalogue] for deck in ("shapes", renamed))
    assert ours == theirs
