"""Users' agents and judges: how they are found, and what happens when they go wrong."""

import re
import shutil

import pytest

import solver_ai
from solver_ai import AgentError, InputError
from solver_ai.runs.plugins import installed

from . import plugins
from .plugins import RED, Faulty, FaultyBatch, RedFan

OPTIONS = {"rule": RED, "mode": "casual", "rounds": 20}


@pytest.fixture(scope="module")
def queen_round():
    turns = solver_ai.run(**OPTIONS | {"rounds": 400}, agents="random").turns
    first = turns.query("turn == 0 and card == 'QS'")["round"].min()
    assert first > 4
    return first


@pytest.fixture
def third_party(tmp_path, monkeypatch):
    """A package that registers the agent `fan`."""
    (record := tmp_path / "fans-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: fans\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[solver_ai.agents]\nfan = fans:RedFan\n")
    shutil.copy(plugins.__file__, tmp_path / "fans.py")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    installed.cache_clear()
    yield
    installed.cache_clear()


@pytest.mark.usefixtures("third_party")
@pytest.mark.parametrize(
    "agent", ["fans.py:RedFan,at=4", "tests.runs.plugins:RedFan, at=4", "fan,at=4", (RedFan, {"at": 4})]
)
def test_an_agent_by_file_module_entry_point_or_class(agent):
    assert set(solver_ai.run(**OPTIONS, agents=[agent]).rounds.cards) == {4}


def test_seats_go_round_the_list():
    results = solver_ai.run(**OPTIONS, agents=["random", RedFan], players=6)
    assert results.agents() == ["random", "RedFan", "random", "RedFan", "random"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("class Mine(:", "SyntaxError"),
        ("import absent_library", "absent_library"),
        ("raise SystemExit", "SystemExit"),
        ("class Mind: pass", "did you mean 'Mind'"),
        ("class Mine: pass", "not a subclass"),
    ],
)
def test_a_file_that_holds_no_agent_is_bad_input(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        solver_ai.run(**OPTIONS, agents=f"{tmp_path}/mine.py:Mine")


def test_an_instance_is_refused():
    with pytest.raises(InputError, match="a name or a class"):
        solver_ai.run(**OPTIONS, agents=[RedFan()])


@pytest.mark.parametrize(
    ("kind", "fault", "cause"),
    [
        (Faulty, "raises", r"raised KeyError: 'oops' \(plugins.py, line \d+\)$"),
        (Faulty, "exits", "raised SystemExit"),
        (Faulty, "cheats", "which it doesn't hold"),
        (Faulty, "no card", "'17', which is not a card"),
        (Faulty, "no action", "'draw', not Draw"),
        (Faulty, "no rule", "not a rule.*colr"),
        (Faulty, "swaps", "swapped twice"),
        (Faulty, "boasts", "confidence 7"),
        (FaultyBatch, "raises", r"raised KeyError: 'oops' \(plugins.py, line \d+\)$"),
        (FaultyBatch, "cheats", "card number 200, which it doesn't hold"),
    ],
)
def test_a_fault_stops_the_run_with_the_agent_the_round_and_the_cause(queen_round, kind, fault, cause):
    place = f"agent {kind.__name__},fault={fault} in round {queen_round}, seat 0: "
    with pytest.raises(AgentError, match=f"{re.escape(place)}.*{cause}"):
        solver_ai.run(**OPTIONS | {"rounds": queen_round + 3}, agents=[(kind, {"fault": fault})])


@pytest.mark.parametrize(
    ("fault", "cause"), [("crowded", "this and 9 more"), ("no card", "for each of 20 rounds")]
)
def test_a_fault_of_the_whole_batch_blames_no_single_round(fault, cause):
    with pytest.raises(AgentError, match=cause):
        solver_ai.run(**OPTIONS, agents=[(FaultyBatch, {"fault": fault})])


@pytest.mark.parametrize("key", [(0, 1), "0", 0.0, -1, 20, None], ids=str)
def test_a_guess_must_be_for_a_round_of_the_view(key):
    class Astray(plugins.Dabbler):
        def act(self, view):
            return solver_ai.Actions({1: RED, key: RED})

    with pytest.raises(AgentError, match="not among the view's 20"):
        solver_ai.run(**OPTIONS, agents=[Astray])


@pytest.mark.parametrize(("prepare", "cause"), [(lambda _: 1 / 0, "raised ZeroDiv"), (len, "returned '0'")])
def test_a_fault_in_prepare_is_named(prepare, cause):
    with pytest.raises(AgentError, match=f"agent Unready: prepare {cause}"):
        solver_ai.run(**OPTIONS, agents=[type("Unready", (RedFan,), {"prepare": staticmethod(prepare)})])


def test_the_command_exits_with_1_and_finished_shards_stay(solver, queen_round):
    options = "--rule", RED, "--mode", "casual", "--batch-size", 2, "--workers", 1, "--out", "run"
    ran = solver("run", "--agent", "tests.runs.plugins:Faulty,fault=raises", *options, "--json")
    assert (ran.code, ran.out, len(ran.err.splitlines())) == (1, "", 1)
    assert f"round {queen_round}," in ran.err
    with pytest.warns(UserWarning, match="partial run"):
        assert len(solver_ai.load("run").rounds) == queen_round // 2 * 2


def test_a_judge_from_a_file(tmp_path):
    (tmp_path / "judges.py").write_text(
        "def face(secret, layout, guesses, solved): return layout.cards[0].face\n"
        "def broken(secret, layout, guesses, solved): return 1 / 0\n"
    )
    options = OPTIONS | {"mode": "competitive", "agents": "random"}
    results = solver_ai.run(**options, house_rules={"judge": f"{tmp_path}/judges.py:face"})
    faces = results.turns.query("turn == 0").card.str.match("[JQK]")
    assert (results.rounds.verdict == "deducible").tolist() == faces.tolist()
    with pytest.raises(solver_ai.RunError, match="broken raised ZeroDivisionError"):
        solver_ai.run(**options, house_rules={"judge": f"{tmp_path}/judges.py:broken"})
