"""Seeded rounds and the search's work on them are pinned, so that no change to either goes unnoticed.

After a change that is meant to alter them, `python -m tests.test_seeded_rounds` prints the new values.
"""

import hashlib
from pathlib import Path

import numpy as np
import pytest

import solver_ai
from solver_agents.bayes import Bayes
from solver_ai.game.batch import Batch
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import make_setup

RULES = Path(__file__).parents[1] / "experiments" / "speed-rules.txt"
DIGESTS = {
    ("bayes", "casual"): "25b2a3eef381",
    ("bayes", "competitive"): "40a45e4367d7",
    ("bayes", "cooperative"): "c175da479d90",
    ("bayes", "solo"): "2ac1e93bfae5",
    ("human", "casual"): "084f200dafc9",
    ("human", "competitive"): "ac10a9deaec1",
    ("human", "cooperative"): "c90fb1627742",
    ("human", "solo"): "396e0baed317",
    ("tree", "casual"): "3339f607950b",
    ("tree", "competitive"): "9c28a71382ef",
    ("tree", "cooperative"): "1268c209af17",
    ("tree", "solo"): "b4f8bb2d4511",
}
WORK = {"competitive": (179, 609039), "cooperative": (399, 71496126), "solo": (317, 15738363)}


def digest(agent, mode):
    results = solver_ai.run(rules=RULES, agents=agent, mode=mode, rounds=40, seed=5)
    # A confidence may differ in its last digit from one processor to another.
    tables = results.rounds.to_csv(), results.turns.drop(columns="confidence").to_csv()
    return hashlib.sha256("".join(tables).encode()).hexdigest()[:12]


def work(mode):
    setup, rounds = make_setup(mode, None, None, None), np.arange(60)
    batch = Batch(setup, [rule for _, rule in solver_ai.load_rules(RULES)], rounds, rounds, seed=5)
    play_out(batch, [Agent("bayes", Bayes)] * setup.seats)
    [belief] = batch.view(rounds, 0).table.shared.values()
    counts = belief.posterior.held.rounds
    return int(counts["searches"].sum()), int(counts["work"].sum())


@pytest.mark.parametrize(("agent", "mode"), DIGESTS)
def test_seeded_rounds_are_played_as_before(agent, mode):
    assert digest(agent, mode) == DIGESTS[agent, mode]


@pytest.mark.parametrize("mode", WORK)
def test_the_search_does_as_much_work_as_before(mode):
    assert work(mode) == WORK[mode]


if __name__ == "__main__":
    modes = ("casual", "competitive", "cooperative", "solo")
    tables = [(agent, mode) for agent in ("bayes", "human", "tree") for mode in modes]
    print("DIGESTS =", {table: digest(*table) for table in tables})
    print("WORK =", {mode: work(mode) for mode in modes[1:]})
