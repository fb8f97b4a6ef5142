"""The vector environment, held against the PettingZoo one and against runs."""

import pickle

import gymnasium
import numpy as np
import pytest

import solver_ai
from solver_ai import Draw, Guess, InputError, Investigator, parse_rule
from solver_ai.environments.encoding import PARTS_USED, basic_parts, built_rule
from solver_ai.pettingzoo import env, investigator, vector_env

FEW = ["card.color == red", "card.face", "card.suit != prev.suit", "card.rank > 4", "card.rank >= 5"]
PRIVATE = {"hand_size": 2, "last_card_guess": False, "public_guesses": False, "slip_rate": 0.2}


class Hasty(Investigator):
    def play(self, view):
        return view.hand[0]

    def act(self, view):
        return Guess(FEW[view.cards_played % 3] + " or false" * view.seat) if view.hand else Draw()


def at_random(mask, rng):
    """[env] an open action; guessing is as likely as all the rest, however long the catalogue."""
    weights = np.where(np.arange(mask.shape[1]) < 54, 1, 1 / (mask.shape[1] - 54))
    return (mask * weights / rng.exponential(size=mask.shape)).argmax(axis=1)


def let_hasty_move(single, seat):
    game = single.unwrapped._game
    while not game.over and game.seat != seat:
        view = game.view()
        move = Hasty().play(view).index if game.phase == "play" else Hasty().act(view)
        single.step(move.rule if isinstance(move, Guess) else 52 if move == Draw() else move)


@pytest.mark.parametrize(
    ("mode", "seat", "catalogue", "house"),
    [
        ("solo", 0, None, {}),
        ("solo", 0, FEW, {"card_limit": 4}),
        ("cooperative", 0, FEW, {"lives": 2}),
        ("competitive", 2, FEW, {"card_limit": 7}),
        ("casual", 1, FEW, PRIVATE),
    ],
)
def test_it_plays_the_pettingzoo_environments_episodes(mode, seat, catalogue, house):
    settings, rng, name = (
        {"catalogue": catalogue, "house_rules": house},
        np.random.default_rng(0),
        f"investigator_{seat}",
    )
    many = vector_env(4, mode, seat=seat, agents=[Hasty] if seat else None, **settings)
    singles, episodes = [env(mode, **settings) for _ in range(4)], 0
    seen, _ = many.reset(seed=7)
    rewards, ended, info = np.zeros(4), np.zeros(4, bool), {}
    for i, single in enumerate(singles):
        single.reset(seed=7 + i)
    for _ in range(200):
        assert seen in many.observation_space
        actions = at_random(seen["action_mask"], rng)
        for i, single in enumerate(singles):
            let_hasty_move(single, seat)
            expected = single.observe(name)
            assert seen["observation"][i].tolist() == expected["observation"].tolist()
            if ended[i]:
                assert rewards[i] == single.rewards[name]
                told = {key: info[key][i] for key in single.infos[name]}
                assert told | {"winner": told["winner"] if told["solved"] else None} == single.infos[name]
                single.reset()
                episodes += 1
            elif single.terminations[name]:  # solved before the learner's first move
                assert np.flatnonzero(seen["action_mask"][i]).tolist() == [many.encoding.draw]
            else:
                assert seen["action_mask"][i].tolist() == expected["action_mask"].tolist()
                assert rewards[i] == 0
                single.step(actions[i])
        seen, rewards, ended, _, info = many.step(actions)
    assert episodes >= (8 if catalogue is None else 40)  # past the first deals


def test_the_shipped_agents_play_as_in_a_run():
    def first_open(observation, rng):
        return observation["action_mask"].argmax()

    agents = ["bayes", investigator(first_open, catalogue=FEW), "bayes"]
    rule = "card.suit != prev.suit"
    expected = solver_ai.run(rule=rule, agents=agents, rounds=11, seed=3, mode="casual").rounds
    many, outcomes = vector_env(2, "casual", seat=1, catalogue=FEW, rule=rule), []
    seen, _ = many.reset(seed=3)
    while len(outcomes) < 11:
        seen, _, ended, _, info = many.step(seen["action_mask"].argmax(axis=1))
        if ended[0]:
            outcomes.append([info["cards"][0], info["winner"][0]])
    assert outcomes == expected[["cards", "winner"]].fillna(-1).to_numpy().tolist()


def test_a_guess_built_from_parts_names_a_rule_outside_the_catalogue():
    many = vector_env(3, "solo", catalogue=FEW, parts=True, rule="card.face and card.color != black")
    red, face = (many.parts.index(parse_rule(text)) for text in FEW[:2])
    seen, _ = many.reset(seed=0)
    many.step(np.pad(seen["action_mask"].argmax(axis=1)[:, None], ((0, 0), (0, 4))))
    both, either = many.forms.index("and"), many.forms.index("or")
    actions = [[many.build, both, red, face, 9], [many.build, either, red, face, 9], [52, both, red, face, 9]]
    seen, rewards, ended, _, _ = many.step(actions)
    assert (rewards.tolist(), ended.tolist()) == ([30, 0, 0], [True, False, False])
    assert seen in many.observation_space
    assert seen["built"][:, 1].tolist() == [[2, red + 1, face + 1, 0], [3, red + 1, face + 1, 0], [0] * 4]
    assert many.encoding.parts(seen["observation"])["feedback"][:, 1].tolist() == [4, 5, 0]


@pytest.mark.parametrize("deck", ["standard", "iberian", "shapes"])
def test_a_built_rule_means_what_its_form_says(deck):
    parts, rng = basic_parts(solver_ai.load_deck(deck)), np.random.default_rng(0)
    for form in [0, 1, 2, 3] * 15:
        a, b, c = chosen = [parts[place] for place in rng.integers(len(parts), size=3)]
        rule = built_rule(form, *chosen[: PARTS_USED[form]])
        meant = [a.text, f"({a}) and ({b})", f"({a}) or ({b})", f"if ({a}) then ({b}) else ({c})"][form]
        assert rule.fingerprint == parse_rule(meant, deck).fingerprint
        assert parse_rule(rule.text, deck).text == rule.text


def test_a_refused_step_changes_nothing_and_a_pickle_plays_on():
    many = vector_env(2, "solo", catalogue=FEW)
    with pytest.raises(InputError, match="reset before step"):
        many.step([0, 0])
    seen, _ = many.reset(seed=[5, 1])
    good, twin = seen["action_mask"].argmax(axis=1), pickle.loads(pickle.dumps(many))
    for actions, cause in [
        ([good[0], 52], "52 is masked in environment 1"),
        ([good[0], -1], "environment 1 is outside"),
        ([good[0]], "shape"),
        (good * 1.0, "whole numbers"),
    ]:
        with pytest.raises(InputError, match=cause):
            many.step(actions)
    assert (many.step(good)[0]["observation"] == twin.step(good)[0]["observation"]).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"seat": 3}, "seat"),
        ({"mode": "solo", "agents": "random"}, "more agents"),
        ({"agents": []}, "at least one agent"),
        ({"parts": ["card.colour =="]}, "rule 1"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        vector_env(**{"num_envs": 2, "catalogue": FEW} | settings)


def test_a_chosen_rule_lasts_one_episode_under_gymnasiums_wrappers():
    many = vector_env(2, "solo", catalogue=FEW, house_rules={"card_limit": 2})
    wrapped, rules = gymnasium.wrappers.vector.RecordEpisodeStatistics(many), []
    seen, _ = wrapped.reset(seed=0, options={"rule": "card.rank == 7"})
    for _ in range(5):
        seen, _, ended, _, info = wrapped.step(seen["action_mask"].argmax(axis=1))
        if ended.all():
            assert info["episode"]["l"].tolist() == [2, 2]
            rules.append(set(info["rule"]))
    assert rules[0] == {"card.rank == 7"}
    assert rules[1] <= set(FEW)
