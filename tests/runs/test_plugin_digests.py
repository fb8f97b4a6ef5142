"""Plug-ins are known by their content."""

import os
import subprocess
import sys

import numpy as np
import pytest

import solver_ai
from solver_ai import InputError, Investigator, Master

RUN = {"rule": "card.face", "mode": "casual", "rounds": 2, "house_rules": {"card_limit": 4}}
SCRIPT = """
import functools, numpy as np, pandas as pd, solver_ai
from solver_ai.runs.plugins import agent_spec
w, tastes, log, memo, calls = np.zeros(2000), {"a": {"x", "y", "z"}}, [], {}, 0
frame = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
class Box:
    def __init__(self): self.size = 3
@functools.cache
def pick(n): return int(w.sum()) + len(tastes) + len(frame) + n
class Mine(solver_ai.Investigator):
    seen = set()
    def __init__(self, f=None, box=None): self.f = f
    def play(self, view):
        global calls
        calls += 1; log.append(1); memo[len(log)] = 1; self.seen.add(calls)
        return view.hand[pick(0) % 2]
agent = (Mine, {"f": lambda x: x + 1, "box": Box()})
"""


class Tuned(Investigator):
    def __init__(self, w=None):
        self.w = w

    def play(self, view):
        return view.hand[0]


class TunedMaster(Master):
    def __init__(self, w=None):
        self.w = w


def notebook(text=SCRIPT):
    exec(text, names := {"__name__": "__main__"})
    return names["agent"]


@pytest.mark.parametrize(("role", "kind"), [("agents", Tuned), ("master", TunedMaster)])
def test_an_array_or_a_file_given_as_an_option_counts_whole(tmp_path, role, kind):
    w, file = np.zeros(2000), tmp_path / "prior.toml"
    file.write_text("a = 1")
    for out, value, change in [
        ("a", w, lambda: w.put(500, 3)),
        ("b", str(file), lambda: file.write_text("")),
    ]:
        options = RUN | {"agents": "random", role: (kind, {"w": value}), "out": tmp_path / out}
        solver_ai.run(**options)
        solver_ai.run(**options)
        change()
        with pytest.raises(InputError, match="options, or of a file"):
            solver_ai.run(**options)


@pytest.mark.parametrize(
    "edit",
    [
        ("class Box", "w[500] = 3\nclass Box"),
        ('"z"', '"q"'),
        ("[1, 2]", "[1, 3]"),
        ("x + 1", "x + 2"),
        ("= 3", "= 4"),
    ],
)
def test_globals_functions_and_objects_count_but_logs_and_caches_do_not(tmp_path, edit):
    for agent in [notebook()] * 2 + [notebook()]:
        assert solver_ai.run(**RUN, agents=agent, out=tmp_path).agents()[0] == "Mine,f=<lambda>,box=Box"
    with pytest.raises(InputError, match="different run"):
        solver_ai.run(**RUN, agents=notebook(SCRIPT.replace(*edit)), out=tmp_path)


def test_a_new_process_knows_the_same_agent():
    code = SCRIPT + "spec = agent_spec(agent); print(spec.name, spec.plugin.digest, spec.options_digest)"
    one, other = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert one == other


def test_the_globals_of_a_judges_module_count(tmp_path, monkeypatch):
    options = RUN | {"mode": "competitive", "agents": "random", "house_rules": {"judge": f"{__name__}:judge"}}
    solver_ai.run(**options, out=tmp_path)
    monkeypatch.setitem(globals(), "bar", np.ones(3))
    with pytest.raises(InputError, match="judge"):
        solver_ai.run(**options, out=tmp_path)


bar = np.zeros(3)


def judge(secret, layout, guesses, solved):
    return len(layout) > bar.sum()


def test_different_agents_with_one_name_are_told_apart():
    one, other = notebook(), notebook(SCRIPT.replace("% 2", "% 3"))
    seats = solver_ai.run(**RUN, agents=[one[0], other[0], notebook()[0]]).agents()
    assert seats == ["Mine", "Mine#2", "Mine"]
    swept = solver_ai.run(**RUN, sweep={"agents": [(Tuned, {"w": np.full(2000, n)}) for n in (0, 1)]})
    assert swept.rounds.agents.unique().tolist() == ["Tuned,w=ndarray", "Tuned,w=ndarray#2"]
