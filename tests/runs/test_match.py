"""Whole competitive matches."""

import numpy as np
import pytest

import solver_ai
from solver_ai import Draw, Investigator, Swap
from solver_ai.runs.match import DECIDERS, winners


@pytest.fixture(scope="module")
def played():
    return solver_ai.match(40, agents=["bayes", "random"], rule_count=10)


def test_everyone_is_master_once_and_totals_add_up(played):
    rounds = played.rounds
    assert rounds.groupby("match").master.agg(list).tolist() == [[0, 1, 2, 3]] * 40
    for player in range(4):
        solved = ((rounds.master + 1 + rounds.winner) % 4 == player).fillna(False)
        points = (rounds.master == player) * rounds.master_points + solved * rounds.winner_points
        assert points.groupby(rounds.match).sum().tolist() == played.matches[f"points_{player}"].tolist()


def test_the_highest_total_wins_and_every_master_meets_every_rule(played):
    points = played.matches.filter(like="points_").to_numpy()
    assert (points[np.arange(40), played.matches.winner] == points.max(axis=1)).all()
    assert played.standings.agent.tolist() == ["bayes", "bayes", "random", "random"]
    assert (played.rounds.groupby("master").rule.nunique() == 10).all()


def test_a_tie_goes_to_the_best_rule_and_then_to_a_lot():
    points = np.array([[9, 5, 5], [7, 7, 3], [7, 7, 3]])
    best_rule = np.array([[0, 20, 9], [9, 12, 25], [12, 12, 25]])
    winner, decider = winners(
        points, best_rule, np.array([[0.1, 0.5, 0.9], [0.9, 0.1, 0.5], [0.6, 0.2, 0.9]])
    )
    assert winner.tolist() == [0, 1, 0]
    assert [DECIDERS[place] for place in decider] == ["points", "vote", "lot"]


@pytest.mark.parametrize(("limit", "swaps_each"), [("match", 1), ("round", 3)])
def test_a_swap_lasts_the_match_unless_the_house_says_otherwise(limit, swaps_each):
    swaps = []

    class Keen(Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            swaps.append(view.can_swap)
            return Swap() if view.can_swap else Draw()

    solver_ai.match(2, agents=Keen, rule="card.face", house_rules={"swap_limit": limit, "judge": "solved"})
    assert sum(swaps) == 2 * 4 * swaps_each


def test_match_on_the_command_line(solver):
    found = solver("match", "--matches", 10, "--players", 3, "--rule-count", 5, "--json").json
    assert (found["matches"], len(found["standings"])) == (10, 3)
    assert sum(player["win_rate"] for player in found["standings"]) == pytest.approx(1)
    assert "matches won" in solver("match", "--matches", 2, "--rule", "card.face").out
    assert solver("match", "--master", "sly").code == 2
