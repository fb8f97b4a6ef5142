"""The generating Master, the strategic one, and whole matches."""

import re
from itertools import combinations

import numpy as np
import pytest

import solver_ai
from solver_ai import Draw, Investigator, Swap
from solver_ai.masters import generator
from solver_ai.runs.match import DECIDERS, winners
from solver_ai.studies.difficulty_model import shape_of


@pytest.mark.parametrize("deck", ["standard", "shapes"])
def test_generated_rules_are_varied_distinct_and_free_of_warnings(deck):
    rules = [rule for _, rule in solver_ai.generate(60, seed=2, deck=deck)]
    assert len(set(map(shape_of, rules))) > 15
    assert not any(solver_ai.check(rule).warnings for rule in rules)
    assert not any(solver_ai.compare(one, other).equivalent for one, other in combinations(rules, 2))


def test_generated_rules_are_worded_as_a_person_would():
    texts = "\n".join(rule.text for _, rule in solver_ai.generate(200, seed=0))
    assert not re.findall(
        r"<= 0\b|!= (?:odd|even|red|black)|card\.rank % 13|\d \* card\.rank (?:not )?in", texts
    )


def test_a_seed_decides_the_rules_and_more_of_them_extend_the_list():
    assert (
        solver_ai.generate(30, seed=1)[:10]
        == solver_ai.generate(10, seed=1)
        != solver_ai.generate(10, seed=2)
    )


def test_generate_screens_by_tier(solver):
    easy, hard = (
        solver("generate", "--count", 6, "--tier", t, "--json").json["rules"] for t in ("easy", "hard")
    )
    ratings = solver_ai.rate([(r["name"], r["rule"]) for r in easy + hard], precision=100).frame.difficulty
    assert ratings[:6].max() < ratings[6:].min()
    assert "did you mean 'hard'" in solver("generate", "--tier", "hrad").err


def test_the_strategic_master_outscores_the_plain_one():
    results = solver_ai.run(rounds=400, rule_count=40, sweep={"master": ["plain", "strategic"]})
    plain, strategic = (summary.master_points for summary in solver_ai.summarize(results))
    assert strategic.low > plain.high
    assert set(results.rules(1)) < set(results.rules(0))


def test_the_strategic_master_needs_a_mode_with_points(solver):
    refused = solver("run", "--master", "strategic", "--mode", "solo")
    assert (refused.code, "solo play has none" in refused.err) == (2, True)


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


def test_a_deck_with_next_to_no_playable_rules_is_refused_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(generator, "FIRST_TRIES", 100)
    (tmp_path / "words.toml").write_text(f"copies = 4\n[attributes]\nw = {[f'v{n}' for n in range(100)]}")
    with pytest.raises(solver_ai.InputError, match=r"not 20: .* too few or too many cards"):
        solver_ai.generate(20, deck=tmp_path / "words.toml")
