"""The single Gymnasium environment."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from solver_ai import InputError
from solver_ai.game.setup import MODES
from solver_ai.pettingzoo import env, gym_env


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("parts", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_gymnasiums_checks_pass(mode, parts):
    check_env(gym_env(mode, rules="published", parts=parts), skip_render_check=True)


def test_it_plays_the_pettingzoo_environments_episodes():
    settings, rng = {"rules": "eleusis-llm", "catalogue": "eleusis-llm"}, np.random.default_rng(0)
    ours, theirs, rewards = gym_env("solo", **settings), env("solo", **settings), []
    for seed in (4, None, None):
        (seen, _), over = ours.reset(seed=seed), theirs.reset(seed=seed)
        while not over:
            assert seen["observation"].tolist() == theirs.last()[0]["observation"].tolist()
            assert ours.action_masks().tolist() == theirs.last()[0]["action_mask"].tolist()
            theirs.step(action := rng.choice(np.flatnonzero(ours.action_masks())))
            seen, reward, over, _, info = ours.step(action)
            assert (reward, over, info.pop("forfeit")) == (*theirs.last()[1:3], False)
        assert info == theirs.last()[-1] | {"winner": 0 if info["solved"] else -1}
        rewards.append(reward)
    assert any(rewards)
    with pytest.raises(InputError, match="reset before step"):
        ours.step(0)


def test_a_masked_action_forfeits_the_move_and_one_outside_the_space_is_refused():
    game = gym_env("solo", rule="card.face", catalogue=["card.face"])
    game.reset(seed=0)
    for action in (-1, 55, 1.5, "card.face", None):
        with pytest.raises(InputError, match="outside the action space"):
            game.step(action)
    for action, phase in ((game.encoding.first_guess, 1), (0, 0)):
        seen, reward, over, _, info = game.step(action)
        assert (seen["observation"][0], reward, over, info) == (phase, 0, False, {"forfeit": True})


def test_with_parts_the_masks_cover_every_choice():
    game = gym_env("solo", parts=["card.face", "card.color == red"], rule="card.face and card.color == red")
    game.reset(seed=1)
    assert len(game.action_masks()) == game.action_space.nvec.sum()
    game.step([game.action_masks().argmax(), 0, 0, 0, 0])
    assert game.step([game.build, 1, 0, 1, 0])[1:3] == (30, True)
