"""The Inspect task, held against `llm` on the same scripted model."""

import json
import sys

import pytest

import solver_ai
from solver_ai.studies.diagnosis import FORMATS
from tests.agents.chat_server import ChatServer, completion, erratic
from tests.processes import finished, start

logs = pytest.importorskip("inspect_ai.log")
ROUNDS = 3


def said(text, finish_reason="stop"):
    """A completion with the fields that Inspect requires and `llm` doesn't."""
    status, headers, body = completion(text, finish_reason)
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    return status, headers, json.dumps(json.loads(body) | {"model": "scripted", "usage": usage})


@pytest.fixture
def server():
    def answer(messages):
        """Often wrong or unreadable, but it knows the first secrets."""
        table = messages[1]["content"]
        if "GUESS:" in table and (guess := next((r for n, r in known if f"\n{n}. " in table), None)):
            return said(f"GUESS: {guess}\nCONFIDENCE: 0.6")
        text = erratic(messages)
        return said(text, "length" if text == "SWAP" else "stop")

    known = list(zip((8, 7, 6), solver_ai.benchmark_rounds().rule, strict=False))
    with ChatServer() as server:
        server.answer = answer
        yield server
        server.shutdown()


def evaluated(server, folder, *options):
    command = [sys.executable, "-m", "inspect_ai._cli.main", "eval", "solver_ai/solver_1", "-T", "size=small"]
    model = ["--model", "openai-api/mock/scripted", "--model-base-url", server.url]
    own = {"MOCK_API_KEY": "none", "XDG_DATA_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    finished(start([*command, *model, "--display", "none", "--log-dir", "logs", *options], folder, **own))
    log = logs.read_eval_log(str(next((folder / "logs").glob("*.eval"))))
    assert log.status == "success"
    return log.samples, {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def test_inspect_plays_the_rounds_of_llm_and_gives_its_figures(server, tmp_path):
    samples, metrics = evaluated(server, tmp_path, "--limit", ROUNDS)
    agent = ("llm", {"base_url": server.url, "model": "scripted", "cache": str(tmp_path / "replies")})
    rules = list(solver_ai.benchmark_rounds().rule[:ROUNDS])
    results = solver_ai.run(agents=[agent], mode="solo", rules=rules, rounds=ROUNDS, seed=0, workers=1)
    assert [one.metadata["turns"] for one in samples] == [
        solver_ai.replay(results, i).turns for i in range(ROUNDS)
    ]
    assert results.table("calls").forfeit.any()
    score, diagnosis = solver_ai.benchmark_score(results), solver_ai.diagnose(results).agents.iloc[0]
    assert score.score.mean > 0
    expected = {"benchmark_score": score.score.mean, "benchmark_score_low": score.score.interval[0]}
    expected |= {f"level_{level}": one.mean for level, one in score.levels.items()}
    expected |= {name: diagnosis[name] for name in FORMATS} | {"rounds": ROUNDS, "cut_short": 0}
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_a_round_cut_short_has_no_points_and_its_run_no_score(server, tmp_path):
    [sample], metrics = evaluated(server, tmp_path, "--limit", 1, "--message-limit", 7)
    assert (sample.limit.type, sample.scores["points"].value) == ("message", {"points": None})
    assert metrics == {"rounds": 0, "cut_short": 1}
