"""The text environment, alone and behind OpenEnv. `test_llm.py` holds it against runs of `llm`."""

import asyncio
import copy
import math
import re
import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest

import solver_ai
from solver_ai import InputError, Investigator, Reply, TextProtocol, text_env
from solver_ai.game.setup import MODES
from tests.agents.chat_server import SECRET, erratic
from tests.processes import PATIENCE


def played(env, policy, **reset):
    """Every text and reward of an episode, and its last `info`."""
    text, info = env.reset(**reset)
    seen, over = [(text, None)], False
    while not over:
        text, reward, over, truncated, info = env.step(policy(info))
        assert not truncated
        seen.append((text, reward))
    return seen, info


def first_card_then(action):
    return lambda info: f"I will try this.\nPLAY: {info['hand'][0]}" if info["phase"] == "play" else action


def erratically(info):
    return erratic(info["messages"])


@pytest.mark.parametrize(
    ("mode", "worth"), [("solo", 30), ("cooperative", 1), ("casual", 1), ("competitive", 3)]
)
def test_a_guess_in_words_wins_in_every_mode(mode, worth):
    seen, info = played(text_env(mode, rule=SECRET), first_card_then("GUESS: only red cards"), seed=1)
    assert [reward for _, reward in seen] == [None, 0, worth]
    assert (info["solved"], info["winner"], info["rule"]) == (True, 0, SECRET)
    assert seen[0][0].startswith("You are an investigator")


@pytest.mark.parametrize("running_chat", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_two_secrets_that_judge_the_cards_alike_give_the_same_prompts(mode, running_chat):
    def texts(rule):
        agents = [] if mode in ("solo", "cooperative") else ["random"]
        env = text_env(mode, rule=rule, agents=agents, protocol=protocol, house_rules={"card_limit": 8})
        seen, info = played(env, first_card_then("GUESS: card.face"), seed=2)
        return seen, info["messages"]

    protocol = TextProtocol(running_chat=running_chat)
    assert texts(SECRET) == texts(f"{SECRET} or position > 20") != texts("card.color == black")


@pytest.mark.parametrize("reply", ["Hello!", Reply(f"GUESS: {SECRET}", "length")])
def test_bad_replies_earn_nothing_and_the_round_ends(reply):
    env = text_env("solo", rule=SECRET, information_reward=1, house_rules={"card_limit": 5})
    seen, info = played(env, lambda info: reply, seed=0)
    assert [reward for _, reward in seen[1:]] == [0] * 16
    assert (info["end"], info["forfeit"]) == ("card_limit", True)
    with pytest.raises(InputError, match="reset before step"):
        env.step("DRAW")


def test_information_is_rewarded_only_if_asked_for_and_runs_out():
    def rewards(weight, **house):
        env = text_env("solo", rule=SECRET, information_reward=weight, house_rules=house)
        return [reward for _, reward in played(env, first_card_then("DRAW"), seed=3)[0][1:]]

    bits = rewards(1)
    assert set(rewards(0)) == set(bits[1::2]) == {0}
    assert 1 >= max(bits[:10]) > 0.5 > 0.1 > max(bits[-10:])
    assert rewards(0.5) == [bit / 2 for bit in bits]
    assert max(rewards(1, slip_rate=0.5, card_limit=4)) < 1e-6  # a Master who tosses a coin tells nothing


def test_a_copy_plays_on_alike():
    env = text_env("solo", rule=SECRET, information_reward=1)
    policy, (_, info) = first_card_then("DRAW"), env.reset(seed=1)
    for _ in range(8):
        twin, reply = copy.deepcopy(env), policy(info)
        stepped = env.step(reply)
        assert twin.step(reply) == stepped
        info = stepped[-1]


def test_a_round_that_is_solved_before_the_first_move_is_one_step():
    class Knowing(Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            return solver_ai.Guess(SECRET)

    seen, info = played(text_env(seat=1, agents=Knowing, rule=SECRET), lambda info: "", seed=0)
    assert (len(seen), seen[1][1], info["winner"], info["messages"]) == (2, 0, 0, [])


def test_a_seed_draws_its_secret_and_only_those_played_are_parsed():
    env = text_env("solo", rules="published")
    secrets = {(env.reset(seed=seed), env.game.rule.text)[1] for seed in range(6)}
    assert 3 < len(secrets) == len(env._secrets._read)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: text_env(information_reward=math.nan), "information_reward"),
        (lambda: text_env(protocol=2), "TextProtocol"),
        (lambda: text_env(seat=3), "seat"),
        (lambda: text_env(rules="published", deck="shapes"), "published"),
        (lambda: text_env().step("DRAW"), "reset before step"),
        (lambda: text_env().reset(options={"round": -1}), "round"),
        (lambda: text_env().reset(options={"rond": 1}), "takes rule, round"),
        (lambda: (env := text_env(), env.reset(), env.step(None)), "text or a Reply"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_it_needs_no_extra_and_openenv_names_its_own():
    script = (
        "import sys, solver_ai\n"
        "sys.modules |= dict.fromkeys(['gymnasium', 'pettingzoo', 'openai', 'openenv'])\n"
        "print(solver_ai.text_env('solo').reset(seed=0)[0])\n"
        "solver_ai.serve_openenv()"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=PATIENCE)
    assert "PLAY: <card>" in ran.stdout
    assert "solver-investigator[openenv]" in ran.stderr


@pytest.fixture
def served(monkeypatch):
    """The address of an OpenEnv server of eight sessions, in a process of its own."""
    if not find_spec("openenv"):
        pytest.skip("the extra `openenv` is not installed")
    monkeypatch.setenv("ENABLE_WEB_INTERFACE", "true")
    script = "import solver_ai; solver_ai.serve_openenv(port=0, sessions=8, mode='casual', rules='published')"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(filter(None, (re.search(r"127\.0\.0\.1:\d+", line) for line in server.stderr)))[0]
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE) == 0
        finally:
            server.kill()


def test_openenvs_client_plays_eight_sessions_at_once_and_a_seed_gives_its_episode(served):
    import httpx
    from openenv import GenericEnvClient

    async def session(seed, together):
        async with GenericEnvClient(base_url=f"http://{served}") as client:
            result = await client.reset(seed=seed, round=seed)
            seen = [(result.observation["prompt"], result.reward)]
            await together.wait()
            while not result.done:
                result = await client.step({"reply": erratically(result.observation)})
                seen.append((result.observation["prompt"], result.reward))
            return seen

    async def sessions():
        together = asyncio.Barrier(8)
        return await asyncio.wait_for(asyncio.gather(*(session(i % 4, together) for i in range(8))), PATIENCE)

    env = text_env("casual", rules="published")
    expected = [played(env, erratically, seed=seed, options={"round": seed})[0] for seed in range(4)]
    assert asyncio.run(sessions()) == expected * 2

    with httpx.Client(base_url=f"http://{served}", trust_env=False) as web:
        assert [web.get(path).status_code for path in ("/health", "/web", "/docs")] == [200, 404, 404]
        assert "no option 'rond'" in web.post("/reset", json={"rond": 1}).json()["detail"]
        assert web.post("/reset", json={}, headers={"Origin": "null"}).status_code == 403

    from websockets.sync.client import connect

    with pytest.raises(Exception, match="403"):
        connect(f"ws://{served}/ws", origin="null", proxy=None)
