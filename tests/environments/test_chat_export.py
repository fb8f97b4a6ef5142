"""`solver export`: the chats are those of the text environment, and tell nothing of the secret."""

import json
from dataclasses import replace

import pytest

import solver_ai
from solver_ai import InputError, TextProtocol, text_env
from solver_ai.environments import chat_export
from solver_ai.game.log import turns_table
from tests.agents.chat_server import SECRET


def chats_in(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def exported(results, file):
    solver_ai.export(results, file)
    return chats_in(file)


def replies(chat):
    return [message["content"] for message in chat["messages"] if message["role"] == "assistant"]


@pytest.mark.parametrize(
    ("mode", "agents", "house_rules"),
    [
        ("solo", ["bayes"], {}),
        ("cooperative", ["random"], {}),
        ("competitive", ["bayes", "random", "tree"], {"card_limit": 7}),
        ("competitive", ["random", "bayes", "random"], {"card_limit": 9, "public_guesses": False}),
    ],
)
def test_chats_fed_back_give_the_stored_rounds(tmp_path, mode, agents, house_rules):
    game = {"mode": mode, "rules": "guide", "house_rules": house_rules}
    results = solver_ai.run(agents=agents, rounds=4, seed=3, workers=1, **game)
    chats = exported(results, tmp_path / "chats.jsonl")
    moved = results.turns.dropna(subset="seat")
    assert [(c["round"], c["seat"]) for c in chats] == sorted({*zip(moved["round"], moved.seat, strict=True)})
    for chat in chats:
        seat, protocol = chat["seat"], TextProtocol(running_chat=True)
        env = text_env(seat=seat, agents=agents[:seat] + agents[seat + 1 :], protocol=protocol, **game)
        env.reset(seed=3, options={"round": chat["round"]})
        for reply in replies(chat):
            *_, over, _, info = env.step(reply)
            assert info["error"] is None
            assert reply.startswith(("The likeliest", "No rule")) == (chat["agent"] == "bayes")
        assert over
        assert info["messages"] == chat["messages"]
        again, stored = (
            turns_table(env.game.batch, 0).to_pylist(),
            solver_ai.replay(results, chat["round"]).turns,
        )
        for turn in (*again, *stored):
            if not turn["guess"]:  # a reply gives a confidence only with a guess
                del turn["confidence"]
        assert again == stored


def test_two_secrets_that_judge_the_cards_alike_give_the_same_chats(tmp_path):
    def chats(rule):
        game = {"mode": "solo", "rule": rule, "house_rules": {"card_limit": 6}}
        return exported(solver_ai.run(agents="bayes", rounds=3, workers=1, **game), tmp_path / "chats.jsonl")

    one = chats(f"{SECRET} or position > 20")
    assert one == chats(f"{SECRET} or position > 21") != chats("card.face or position > 20")
    assert "Chances of acceptance" in replies(one[0])[0]


def test_the_command_replaces_its_own_file_but_not_the_users(solver, tmp_path):
    solver("run", "--agent", "random", "--mode", "solo", "--rule", SECRET, "--rounds", 2, "--out", "run")
    command, file = ("export", "run", "--out", "chats.jsonl"), tmp_path / "chats.jsonl"
    assert solver(*command, "--json").json == {"chats": 2, "left_out": 0, "out": "chats.jsonl"}
    assert "Conversas gravadas em chats.jsonl: 2." in solver(*command, "--lang", "pt").out
    file.write_text("mine")
    assert solver(*command).code == solver("export", "run", "--out", "chats.txt").code == 2
    assert file.read_text() == "mine"


def test_rounds_without_hands_are_counted_and_none_at_all_is_an_error(tmp_path, monkeypatch):
    def misdealt(results):
        for batch in stored_rounds(results):
            yield [replace(one, deal=one.deal._replace(seed=99)) for one in batch[:wrong]] + batch[wrong:]

    results = solver_ai.run(agents="random", mode="solo", rule=SECRET, rounds=3, workers=1)
    stored_rounds, file = chat_export.stored_rounds, tmp_path / "chats.jsonl"
    monkeypatch.setattr(chat_export, "stored_rounds", misdealt)
    wrong = 1
    assert solver_ai.export(results, file) == {"chats": 2, "left_out": 1}
    wrong = 3
    with pytest.raises(InputError, match="needs the hands"):
        solver_ai.export(results, file)
    assert [chat["round"] for chat in chats_in(file)] == [1, 2]
