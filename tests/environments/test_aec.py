"""The PettingZoo environment, and policies seated at a run."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import solver_ai
from experiments import learner
from solver_ai import InputError
from solver_ai.pettingzoo import env, investigator

MODES = ["casual", "competitive", "cooperative", "solo"]
FEW = ["card.color == red", "card.face", "card.suit != prev.suit"]
HARD = "card.rank > 4"  # not among `FEW`, so that rounds run to their ends
HOUSES = [{}, {"hand_size": 2, "last_card_guess": False, "public_guesses": False, "card_limit": 7}]


def random_action(game, rng):
    observation, _, over, *_ = game.last()
    return None if over else learner.at_random(observation, rng)


def played_out(game, seed):
    rng, seen = np.random.default_rng(seed), []
    for agent in game.agent_iter():
        observation, *rest = game.last()
        seen.append((agent, observation["observation"].tolist(), observation["action_mask"].tolist(), rest))
        game.step(random_action(game, rng))
    return seen


def dealt(*arguments, seed=0, **settings):
    game = env(*arguments, **{"catalogue": FEW} | settings)
    game.reset(seed=seed)
    return game


def parts(game, agent):
    return game.encoding.parts(game.observe(agent)["observation"])


# Its advice against dictionary observations exempts only PettingZoo's own masked games.
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("mode", MODES)
def test_pettingzoos_own_checks_pass(mode):
    api_test(env(mode), num_cycles=200)
    seed_test(lambda: env(mode))


@pytest.mark.parametrize("house", HOUSES)
@pytest.mark.parametrize("mode", MODES)
def test_the_mask_agrees_with_step_at_every_state(mode, house):
    for seed in range(3):
        game, rng = dealt(mode, rule=HARD, house_rules=house, seed=seed), np.random.default_rng(seed)
        while not game.terminations[game.agent_selection]:
            before, frozen = game.last()[0], pickle.dumps(game)
            assert game.observation_space(game.agent_selection).contains(before)
            for action, legal in enumerate(before["action_mask"]):
                if legal:
                    pickle.loads(frozen).step(action)
                else:
                    with pytest.raises(InputError, match="masked"):
                        game.step(action)
            assert game.last()[0]["observation"].tolist() == before["observation"].tolist()
            waiting = set(game.agents) - {game.agent_selection}
            assert not any(game.observe(agent)["action_mask"].any() for agent in waiting)
            game.step(random_action(game, rng))


@pytest.mark.parametrize("house", HOUSES)
@pytest.mark.parametrize("mode", MODES)
def test_a_pickled_game_continues_identically_into_the_next_round(mode, house):
    game, rng = dealt(mode, rule=HARD, house_rules=house), np.random.default_rng(0)
    for _ in range(3):
        game.step(random_action(game, rng))
    copy = pickle.loads(pickle.dumps(game))
    for _ in range(2):
        assert played_out(copy, 1) == played_out(game, 1)
        copy.reset()
        game.reset()


def test_settings_survive_a_reset_and_a_seed_fixes_whole_rounds():
    house = {"hand_size": 3, "card_limit": 6}
    game = dealt("casual", players=5, deck="shapes", catalogue=["card.number > 2"], house_rules=house, seed=5)
    first = played_out(game, 0)
    game.reset(seed=6)
    assert parts(game, "investigator_3")["hand_sizes"].tolist() == [3, 3, 3, 3]
    assert game.action_space("investigator_0").n == 60 + 2 + 1
    assert played_out(game, 0) != first
    game.reset(seed=5)
    assert played_out(game, 0) == first


@pytest.mark.parametrize(("mode", "reward"), list(zip(MODES, [1, 3, 1, 30], strict=True)))
def test_a_guess_by_text_is_judged_by_behaviour_and_a_typo_costs_nothing(mode, reward):
    game = dealt(mode, rule=HARD)
    with pytest.raises(InputError, match="must play a card"):
        game.step(HARD)
    game.step(random_action(game, np.random.default_rng(0)))
    with pytest.raises(InputError, match="column 6"):
        game.step("card.rnak > 4")
    game.step("carta.valor >= 5")
    _, earned, over, _, info = game.last()
    assert (earned, over, info["winner"], info["rule"]) == (reward, True, 0, HARD)
    assert sum(game.rewards.values()) == reward


def test_a_rule_given_at_reset_is_the_secret_of_that_episode_alone():
    game, fixed, usual = dealt(), dealt(rule=HARD, seed=3), dealt(seed=3)
    game.reset(seed=3, options={"rule": HARD})
    assert played_out(game, 0) == played_out(fixed, 0)
    game.reset()
    usual.reset()
    assert played_out(game, 0) == played_out(usual, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"rules": FEW}, "no option 'rules'"), ({"rule": "card.rnak"}, "column 6"), (HARD, "a dictionary")],
)
def test_bad_options_are_refused_and_change_nothing(options, cause):
    game, untouched = dealt(), dealt()
    with pytest.raises(InputError, match=cause):
        game.reset(seed=9, options=options)
    game.reset()
    untouched.reset()
    assert played_out(game, 0) == played_out(untouched, 0)


@pytest.mark.parametrize("action", [-1, 57, 1.5, None, [3]])
def test_what_is_no_action_is_refused(action):
    with pytest.raises(InputError, match="from 0 to 56"):
        dealt().step(action)


@pytest.mark.parametrize("public", [True, False])
def test_a_guess_is_observed_by_those_who_hear_it(public):
    game = dealt(rule=HARD, house_rules={"public_guesses": public})
    game.step(random_action(game, np.random.default_rng(0)))
    game.step(game.encoding.first_guess + 1)
    own, other = parts(game, "investigator_0"), parts(game, "investigator_1")
    assert [own[name][1] for name in ("guesses", "guessers", "feedback")] == [2, 1, 1]
    assert [other[name][1] for name in ("guesses", "guessers", "feedback")] == [
        2 * public,
        3 * public,
        public,
    ]


def test_secrets_that_judge_the_table_alike_are_observed_alike():
    one, other = (dealt(rule=rule) for rule in ("card.rank > prev.rank", "card.suit == prev.suit"))
    assert one.last()[0]["observation"].tolist() == other.last()[0]["observation"].tolist()
    assert one.last()[4] == {}


def test_a_policy_observes_in_a_run_what_it_does_in_the_environment():
    seen = []

    def policy(observation, rng):
        seen.append(observation["observation"].tolist())
        return np.flatnonzero(observation["action_mask"])[-1]

    results = solver_ai.run(agents=[investigator(policy, catalogue=FEW)], rule=HARD, rounds=1, seed=4)
    in_run, game = seen.copy(), dealt(rule=HARD, seed=4)
    seen.clear()
    while not game.last()[2]:
        game.step(policy(game.last()[0], None))
    assert seen == in_run
    assert game.last()[4]["cards"] == results.rounds.cards[0]


def test_a_stored_run_refuses_a_policy_with_other_weights(tmp_path):
    policy, run = learner.train(0), {"mode": "solo", "rule": HARD, "rounds": 1, "out": tmp_path}
    solver_ai.run(agents=[investigator(policy, catalogue=learner.CATALOGUE)], **run)
    policy.counts[0, 0, 0] += 1
    with pytest.raises(InputError, match="different run"):
        solver_ai.run(agents=[investigator(policy, catalogue=learner.CATALOGUE)], **run)


def test_the_example_learner_beats_random_play():
    assert learner.compare(episodes=300, rounds=52)["learner - random"].low > 0


def test_without_the_extras_the_environment_names_its_own_and_the_rest_works():
    script = """
import sys
sys.modules.update(pettingzoo=None, gymnasium=None, openai=None)
import solver_ai
from solver_ai import *
assert len(run(agents="random", mode="solo", rule="card.face", rounds=2).rounds) == 2
solver_ai.pettingzoo.env()
"""
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'solver-investigator[pettingzoo]'" in failed.stderr.splitlines()[-1]
