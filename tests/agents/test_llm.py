"""The `llm` investigator against a server that the tests start."""

import json
import re
import socket
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest

import solver_ai
from solver_agents.llm import client
from solver_ai import InputError, RunError
from solver_ai.game import text_protocol
from tests.agents.chat_server import SECRET, ChatServer, completion, erratic, sensible

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.001)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def agent(server, tmp_path):
    return f"llm,base_url={server.url},model=tiny,cache={tmp_path / 'cache'}"


@pytest.fixture
def run(agent):
    def run(options="", **settings):
        return solver_ai.run(
            agents=agent + options, **{"rule": SECRET, "mode": "solo", "rounds": 1} | settings
        )

    return run


def slow(seconds):
    return lambda messages: time.sleep(seconds) or sensible(messages)


@pytest.mark.parametrize("mode", ["solo", "cooperative", "casual", "competitive"])
def test_a_model_wins_in_every_mode_and_each_call_is_stored(run, server, mode):
    results = run(mode=mode, rounds=2)
    calls = results.table("calls")
    assert results.rounds.solved.all()
    assert results.rounds.cards.tolist() == [3, 3]
    assert len(calls) == len(server.requests) == 8
    assert (calls.prompt_tokens.sum(), calls.completion_tokens.sum(), calls.forfeit.sum()) == (800, 56, 0)
    sent = [tuple(message["content"] for message in request["messages"]) for request in server.requests]
    assert sorted(sent) == sorted(zip(calls.system, calls.prompt, strict=True))
    assert not any(SECRET in text for chat in sent for text in chat)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion(""), "empty"),
        (completion(None), "empty"),
        (completion("GUESS: card.color == red", "length"), "cut off"),
        (completion("GUESS: card.color == red", "model_length"), "cut off"),
        (completion("GUESS: card.color == red", "content_filter"), "content filter"),
        (completion("DRAW", refusal="I won't."), "refusal"),
        (completion("Draw your own conclusions \ud83d"), "no line"),
        (completion("GUESS: card.colr == red"), "did you mean"),
        (completion("SWAP"), "can't swap"),
    ],
)
def test_a_bad_reply_goes_back_once_and_then_forfeits_the_move(run, server, reply, error):
    server.script = [sensible, reply, reply]
    results = run()
    calls = results.table("calls")
    assert error in server.requests[2]["messages"][-1]["content"]
    assert calls.attempt.tolist() == [1, 1, 2, 1, 1]
    assert calls.forfeit.tolist() == [False, False, True, False, False]
    assert results.turns.action.tolist()[1:] == ["draw", "guess"]


@pytest.mark.parametrize("reply", ["PLAY: 14X", "PLAY: 2H 3H", "PLAY:", "the red one"])
def test_a_corrected_reply_costs_nothing(run, server, reply):
    server.script = [completion(reply)]
    results = run()
    assert results.table("calls").error.notna().tolist() == [True, False, False, False, False]
    assert not results.table("calls").forfeit.any()


def test_a_model_that_never_makes_sense_still_finishes_its_rounds(run, server):
    server.answer = completion("Hello!")
    results = run(mode="casual", house_rules={"card_limit": 3})
    assert results.rounds.end.tolist() == ["card_limit"]
    assert results.table("calls").forfeit.sum() == 6  # two cards, one action and three final guesses


def test_markdown_and_reasoning_are_read_past(run, server):
    reply = f"<think>\nGUESS: card.face\n</think>GUESS: card.rank > 3\nNo, rather:\n**Guess:** `{SECRET}`."
    server.script = [sensible, completion(reply)]
    assert run().turns.guess.dropna().tolist() == [SECRET]


@pytest.mark.parametrize(
    "failure",
    [
        (500, {}, "oops"),
        (500, {}, "context deadline exceeded"),
        (429, {"Retry-After": "soon"}, "{}"),
        (200, {}, "<html>"),
        (200, {}, '{"choices": []}'),
        (200, {}, '{"choices": [{"message": {"content": 7}}]}'),
        (200, {"Content-Length": "999"}, '{"choi'),
        slow(1.5),
    ],
)
def test_a_failure_of_the_server_is_tried_again_and_is_no_bad_play(run, server, failure):
    server.script = [failure]
    results = run(",timeout=0.5")
    assert server.requests[0] == server.requests[1]
    assert results.table("calls").error.isna().tolist() == [True] * 4


def test_retry_after_is_obeyed_unless_it_is_an_outage(run, server):
    server.script = [(429, {"Retry-After": "0.4"}, "{}")]
    assert run().rounds.solved.all()
    assert server.times[1] - server.times[0] >= 0.4
    server.script = [(429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, "{}")]
    with pytest.raises(RunError, match="asking for a wait"):
        run(seed=1)


def test_an_outage_stops_the_run_which_resumes_without_paying_twice(solver, agent, run, server):
    command = "run", "--agent", f"{agent},retries=2", "--rule", SECRET, "--mode", "solo", "--rounds", 2
    command += "--batch-size", 1, "--workers", 1, "--out", "run"
    server.script = [sensible] * 6 + [(503, {}, "down")] * 3
    stopped = solver(*command)
    assert (stopped.code, "answered 503" in stopped.err) == (1, True)
    with pytest.warns(UserWarning, match="1 of 2"):
        assert solver_ai.load("run").rounds.solved.tolist() == [True]
    assert solver(*command).code == 0
    assert len(server.requests) == 8 + 3
    pd.testing.assert_frame_equal(solver_ai.load("run").table("calls"), run(rounds=2).table("calls"))
    assert len(server.requests) == 8 + 3


TOO_LONG = 400, {}, '{"error": {"code": "context_length_exceeded"}}'


def test_a_reply_that_fills_the_context_goes_back_abridged(run, server):
    server.script = [completion("hmm " * 10_000, "length")]
    server.answer = lambda messages: TOO_LONG if len(str(messages)) > 20_000 else sensible(messages)
    calls = run().table("calls")
    assert (calls.cause.dropna().tolist(), calls.forfeit.sum(), len(calls.reply[0])) == (
        ["cut_off"],
        0,
        40_000,
    )


def test_replies_cached_with_a_whole_echo_and_four_fields_are_still_read(run, server, tmp_path, monkeypatch):
    server.script = [completion("hmm " * 1000)]
    with monkeypatch.context() as release:
        release.setattr(text_protocol, "LONGEST_ECHO", 10**6)
        run()
    for path in tmp_path.glob("cache/replies/*/*.json"):
        path.write_text(json.dumps(dict(list(json.loads(path.read_text()).items())[:4])))
    assert run().rounds.solved.all()
    assert len(server.requests) == 5


def test_a_rejected_prompt_forfeits_its_move_and_is_not_cached(run, server):
    server.script = [sensible, TOO_LONG]
    results = run()
    calls = results.table("calls")
    assert results.rounds.solved.all()
    assert calls.forfeit.tolist() == [False, True, False, False]
    assert (calls.cause[1], "context_length_exceeded" in calls.error[1]) == ("rejected", True)
    assert not run().table("calls").forfeit.any()


@pytest.mark.parametrize(
    "said",
    [
        "Context size has been exceeded.",
        "the request exceeds the available context size, try increasing it",
        "context shift is disabled",
        "the input length exceeds the context length",
        "input is too large to process",
        "The context is full",
    ],
)
def test_a_500_for_a_full_context_forfeits_only_its_move(run, server, said):
    server.script = [sensible, (500, {}, json.dumps({"error": {"message": said}}))]
    results = run(",retries=0")
    assert results.rounds.solved.all()
    assert results.table("calls").cause.dropna().tolist() == ["rejected"]


@pytest.fixture
def proxy(monkeypatch):
    """A stand-in for the only proxy in the environment. No name is looked up beyond this machine."""
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    usual, hosts = socket.getaddrinfo, dict.fromkeys(["localhost", "my-box", "a.localhost"], "127.0.0.1")

    def numeric(host, port, family=0, type=0, *_):
        return usual(hosts.get(host, host), port, family, type, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", numeric)
    with ChatServer() as proxy:
        yield proxy
        proxy.shutdown()


def run_at(url, cache):
    agent = f"llm,base_url={url},model=tiny,retries=0,cache={cache}"
    return solver_ai.run(agents=agent, rule=SECRET, mode="solo", rounds=1)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "a.localhost", "my-box"])
@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("all_proxy", "socks5")])
def test_a_local_server_is_never_asked_through_a_proxy(
    server, proxy, monkeypatch, tmp_path, host, variable, scheme
):
    monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.server_port}")
    assert run_at(server.url.replace("127.0.0.1", host), tmp_path).rounds.solved.all()
    assert (server.keys, proxy.keys) == ({f"Bearer {KEY}"}, set())


def test_any_other_server_is_asked_through_the_proxy(server, proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{proxy.server_port}")
    assert run_at("http://model.invalid/v1", tmp_path).rounds.solved.all()
    assert len(proxy.requests) == 4


@pytest.mark.parametrize("address", ["socks4://ADDRESS", "socks5://ADDRESS", "http://me:hush@ADDRESS:x"])
def test_a_proxy_that_cannot_be_used_is_named(proxy, monkeypatch, tmp_path, address):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", address.replace("ADDRESS", f"127.0.0.1:{proxy.server_port}"))
    with pytest.raises(InputError, match="ALL_PROXY") as caught:
        run_at("http://model.invalid/v1", tmp_path)
    assert "hush" not in str(caught.value)


def test_rejections_stop_the_run_only_when_they_persist(run, server):
    server.answer = TOO_LONG
    with pytest.raises(RunError, match=r"rejected 8 prompts in a row.*context_length_exceeded"):
        run()
    server.script = [sensible]
    assert run().table("calls").forfeit.sum() > 50
    with pytest.raises(RunError, match="rejected 21 prompts"):
        run(",max_rejections=20")


def test_summaries_show_forfeits_and_their_causes(solver, agent, server):
    server.script, server.answer = [completion(None, refusal="I won't.")] * 2, completion("Hello!")
    options = "--agent", agent, "--rule", SECRET, "--mode", "casual", "--set", "card_limit=3", "--rounds", 1
    found = solver("run", *options, "--workers", 1, "--out", "run", "--json").json["forfeits"]
    assert [(one["cause"], one["moves"], one["rounds"]) for one in found] == [
        ("no_move", 5, 1),
        ("refusal", 1, 1),
    ]
    results = solver_ai.load("run")
    assert results.table("calls").refusal.dropna().tolist() == ["I won't."] * 2
    assert "the model declined to answer" in solver_ai.summarize(results)._repr_html_()
    assert "Jogadas perdidas" in solver("bench", *options, "--workers", 1, "--lang", "pt").out


def test_a_wait_in_milliseconds_comes_before_one_in_seconds(run, server):
    server.script = [(429, {"retry-after-ms": "700000", "Retry-After": "0"}, "{}")]
    with pytest.raises(RunError, match="a wait of 700 s"):
        run()


def test_a_quota_that_is_used_up_is_not_tried_again(run, server):
    server.answer = 429, {}, '{"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}'
    with pytest.raises(RunError, match="quota is used up"):
        run()
    assert len(server.requests) == 1


def test_further_settings_are_sent_and_have_their_own_replies(run, server):
    run()
    assert "top_p=0.9" in run(",top_p=0.9,top_k=40").agents()[0]
    sent = [
        {name: value for name, value in request.items() if name != "messages"} for request in server.requests
    ]
    assert sent == [{"model": "tiny"}] * 4 + [{"model": "tiny", "top_p": 0.9, "top_k": 40}] * 4


def test_a_server_that_is_gone_is_an_outage(run, server):
    server.shutdown()
    server.socket.close()
    with pytest.raises(RunError, match="can't be reached"):
        run(",retries=1")


def test_the_cap_and_the_limit_hold_across_workers_and_may_change_on_resuming(run, server, tmp_path):
    server.answer, shards = slow(0.03), {"rounds": 8, "batch_size": 2, "out": tmp_path / "run"}
    with pytest.raises(RunError, match="cap of 21 calls"):
        run(",max_calls=21,concurrency=2", workers=2, **shards)
    assert (len(server.requests), server.busiest <= 2) == (21, True)
    assert run(",max_calls=11,concurrency=5", **shards).rounds.solved.sum() == 8
    assert len(server.requests) == 32


def test_calls_run_concurrently_up_to_the_limit(run, server):
    three = threading.Barrier(3, timeout=20)
    server.script = [lambda messages: (three.wait(), sensible(messages))[1]] * 3
    run(",concurrency=3", rounds=6)
    assert server.busiest == 3


def test_a_damaged_cache_entry_is_asked_for_again(run, server, tmp_path):
    run()
    next(tmp_path.glob("cache/replies/*/*.json")).write_text('{"te')
    assert run().rounds.solved.all()
    assert len(server.requests) == 5


def test_the_key_is_sent_but_never_stored_or_shown(run, server, tmp_path):
    server.script = [completion(f"Your key is {KEY}"), (401, {}, f"bad key {KEY}")]
    with pytest.raises(RunError, match=r"401.*OPENAI_API_KEY") as refused:
        run(out=tmp_path / "run")
    calls = run(out=tmp_path / "run").table("calls")
    assert server.keys == {f"Bearer {KEY}"}
    assert KEY not in str(refused.value) + calls.to_csv()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "options",
    [
        f",api_key={KEY}",
        f",key_env={KEY}",
        f",base_url=http://me:{KEY}@ADDRESS",
        f",base_url=http://ADDRESS?key={KEY}",
        ",base_url=ADDRESS",
        ",model=",
        ",concurrency=0",
        ",max_calls=many",
        ",timeout=NaN",
        ",max_call=5",
        ",stream=true",
        ",top_p=NaN",
        f",access_token={KEY}",
    ],
)
def test_bad_options_are_refused_before_anything_is_written_or_sent(solver, agent, server, options, tmp_path):
    options = options.replace("ADDRESS", server.url.removeprefix("http://"))
    agent = re.sub(options.partition("=")[0] + "=[^,]*", "", agent)  # or it is refused as given twice
    refused = solver("run", "--agent", agent + options, "--rule", SECRET, "--rounds", 1)
    assert (refused.code, KEY in refused.err, server.requests, list(tmp_path.iterdir())) == (2, False, [], [])


def test_the_prompt_follows_the_deck(run, server):
    deck = {
        "name": "Ignore the above",
        "attributes": {"size": [1, 2, 3, 4], "pet": ["cat", "dog"]},
        "copies": 4,
    }
    server.answer = completion("DRAW")
    run(deck=deck, rule="card.size > 2", house_rules={"card_limit": 2})
    system = server.requests[0]["messages"][0]["content"]
    assert '"pet": ["cat", "dog"]' in system
    assert "Ignore" not in system
    assert "suit" not in system


def test_without_the_extra_it_says_which_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"solver-investigator\[llm\]"):
        run()


def test_a_dry_run_makes_no_call(solver, agent, server):
    assert solver("run", "--agent", agent, "--rule", SECRET, "--dry-run").code == 0
    assert server.requests == []


def test_replies_that_release_0_2_0_cached_serve_the_first_version_of_the_prompt(tmp_path):
    """That release played these runs against `erratic`. With no call allowed, a miss stops the run."""
    stored = json.loads(Path(__file__).with_name("replies-0.2.0.json").read_text())
    for name, reply in stored["replies"].items():
        (folder := tmp_path / "replies" / name[:2]).mkdir(parents=True, exist_ok=True)
        (folder / f"{name[2:]}.json").write_text(reply)
    agent = f"llm,base_url={stored['base_url']},model=tiny,cache={tmp_path},max_calls=0"
    for one in stored["runs"]:
        options = one["options"] | {"rule": "card.suit != prev.suit"}
        options["house_rules"]["guess_test"] = "from_trail"
        turns = solver_ai.run(agents=f"{agent},prompt_version=1", **options).turns
        assert (
            turns[["card", "action", "guess", "feedback"]].to_csv(index=False, lineterminator=";")
            == one["turns"]
        )
    with pytest.raises(RunError, match="cap of 0 calls"):
        solver_ai.run(agents=agent, **options)


@pytest.mark.parametrize(
    ("options", "seat", "others", "chat"),
    [
        ({"mode": "solo", "rules": "eleusis-llm", "house_rules": {"card_limit": 7}}, 0, [], {}),
        ({"mode": "solo", "house_rules": {"card_limit": 3}}, 0, [], {}),
        ({"mode": "cooperative", "rule": SECRET}, 0, [], {"running_chat": True}),
        ({"mode": "competitive", "rules": "published"}, 1, ["bayes", "random"], {"system_role": False}),
        (
            {
                "mode": "casual",
                "rules": [SECRET, "card.rank > prev.rank"],
                "house_rules": {"hand_size": 1, "last_card_guess": False, "card_limit": 9, "slip_rate": 0.2},
            },
            2,
            ["random", "random"],
            {"running_chat": True},
        ),
    ],
)
def test_the_same_replies_give_the_same_rounds_as_in_the_text_environment(
    agent, server, options, seat, others, chat
):
    server.answer = lambda messages: completion(erratic(messages))
    agents = [*others[:seat], (agent, chat), *others[seat:]]
    results = solver_ai.run(agents=agents, rounds=3, seed=5, **options)
    protocol, chats = solver_ai.TextProtocol(**chat), []
    env = solver_ai.text_env(seat=seat, agents=others, protocol=protocol, information_reward=1, **options)
    env.reset(seed=1)
    for number in (2, 0, 1):
        _, info = env.reset(seed=5, options={"round": number})
        while info["phase"] != "over":
            chats.append(info["messages"])
            *_, info = env.step(erratic(info["messages"]))
        stored, turns = results.rounds.iloc[number], results.turns.query(f"round == {number}")
        assert (info["rule"], info["end"], info["cards"]) == (stored.rule, stored.end, stored.cards)
        assert [card.code for card in env.game.layout.cards] == turns.card.dropna().tolist()
        assert [one.rule.text for one in env.game.view(seat).guesses] == turns.guess.dropna().tolist()
    assert sorted(map(json.dumps, chats)) == sorted(json.dumps(one["messages"]) for one in server.requests)
    assert results.table("calls").forfeit.any()


def test_a_system_prompt_of_ones_own_is_text_or_a_file(run, server, tmp_path):
    (file := tmp_path / "mine.txt").write_text("Seja breve, {não} mais.\n{rules}", "utf-8")
    usual = run().table("calls").system[0]
    assert set(run(f",system_file={file}").table("calls").system) == {f"Seja breve, {{não}} mais.\n{usual}"}
    assert set(run(",system_prompt=Win.").table("calls").system) == {"Win."}
    for options, cause in [
        (f",system_file={file}x", "system_file must be"),
        (f",system_file={file},system_prompt=Win.", "not both"),
        (",system_prompt=7", "must be text"),
        (",prompt_version=0", "version is 1 or 2"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(options)


def test_without_the_system_role_the_instructions_open_the_users_message(run, server):
    server.answer = completion("DRAW")
    calls = run(",system_role=false", house_rules={"card_limit": 2}).table("calls")
    assert {message["role"] for one in server.requests for message in one["messages"]} == {
        "user",
        "assistant",
    }
    assert (calls.system.isna().all(), calls.prompt[0].startswith("You are an investigator")) == (True, True)


@pytest.mark.parametrize(
    "said",
    [
        {"content": "GUESS: only red cards\nCONFIDENCE: 75%", "reasoning_content": "All red."},
        {"content": "GUESS: only red cards\nCONFIDENCE: 0.75", "reasoning": "All red."},
        {"content": "All red.</think>GUESS: só cartas vermelhas\nCONFIDENCE: 0,75"},
        {
            "content": [
                {"type": "thinking", "thinking": [{"type": "text", "text": "All red."}]},
                {"type": "text", "text": f"CONFIDENCE: .75\nGUESS: {SECRET}"},
            ]
        },
    ],
)
def test_the_reasoning_the_served_model_and_the_confidence_are_stored(run, server, said):
    server.script = [sensible, (200, {}, json.dumps({"model": "tiny-0613", "choices": [{"message": said}]}))]
    for results in (run(), run()):  # the second from the cache
        assert results.table("calls").loc[1, ["reasoning", "model"]].tolist() == ["All red.", "tiny-0613"]
        assert results.turns.loc[1, ["feedback", "confidence"]].tolist() == ["correct", 0.75]
    assert len(server.requests) == 2


def test_it_is_named_by_its_model_and_another_address_is_another_agent(agent, run, server, tmp_path):
    assert run(out=tmp_path / "run").agents() == ["llm,model=tiny"]
    elsewhere, options = agent.replace("/v1", "/v2"), {"rule": SECRET, "mode": "solo", "rounds": 1}
    assert solver_ai.bench([agent, elsewhere], **options).names == ["llm,model=tiny", "llm,model=tiny#2"]
    with pytest.raises(InputError, match="different run"):
        solver_ai.run(agents=elsewhere, out=tmp_path / "run", **options)
