"""Ratings by play, and the model that predicts them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import solver_ai
from solver_ai.studies import panel
from solver_ai.studies.difficulty_model import RATED_RULES, features_of
from solver_ai.studies.ratings import reason_for
from solver_ai.studies.statistics import kaplan_meier

RISING = [
    "card.color == red",
    "card.color == red and card.parity != prev.parity or card.face",
    "card.rank * card.rank % 7 < prev.rank % 5 + 2",
]


@pytest.fixture(scope="module")
def ratings():
    return solver_ai.rate(RISING)


def test_a_harder_rule_rates_higher(ratings):
    easy, hard, _ = ratings
    assert easy.difficulty_ci[1] < hard.difficulty_ci[0]
    assert (easy.tier, easy.in_reach, hard.in_reach) == ("easy", True, True)
    assert easy.solve_rate.mean > hard.solve_rate.mean
    assert sum(share.mean for share in hard.brackets.values()) == pytest.approx(hard.solve_rate.mean)


def test_a_table_of_the_panel_plays_the_rounds_of_a_run():
    [rating] = solver_ai.rate(RISING[1], precision=100)
    for table, agent in enumerate(panel.PANEL):
        rounds = solver_ai.run(rule=RISING[1], agents=agent, rounds=60, workers=1).rounds
        assert rating.tables[agent].mean == rounds.solved[20 * table :][:20].mean()
    assert 0 < rating.solve_rate.mean < 1


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("if position % 2 == 1 then card.color == red else card.face", "looks_back"),
        ("card.rank % 2 == 1 or card.color == red", "several_parts"),
        ("card.rank % 5 == 0 or card.color == red", "arithmetic"),
        ("card.rank % 3 == 1", "arithmetic"),
    ],
)
def test_only_a_remainder_beyond_odd_and_even_is_arithmetic(rule, reason):
    assert reason_for(solver_ai.parse_rule(rule), 0.3, 0.5, []) == (reason, None)


def test_reasons_tell_rules_apart():
    reasons = {
        "(card.rank + prev.rank) % 3 == 0": "arithmetic",
        "card.suit != prev3.suit": "looks_back",
        "if prev.color == red then card.rank <= 7 else card.parity == odd": "branches",
        "card.suit != prev.suit and card.parity == prev.parity": "several_parts",
    }
    assert {rating.rule.text: rating.reason for rating in solver_ai.rate(list(reasons))} == reasons


def test_a_rating_does_not_depend_on_its_company(ratings):
    assert solver_ai.rate(RISING[1])[0] == ratings[1]


def test_it_plays_until_the_interval_is_tight_enough():
    loose, tight = (solver_ai.rate("card.rank in 5..9", precision=points)[0] for points in (10, 0.5))
    assert loose.rounds < tight.rounds
    assert tight.difficulty_ci[1] - tight.difficulty_ci[0] <= 1


def test_a_rule_that_no_agent_can_think_of_is_on_the_same_scale(ratings, solver):
    assert not ratings[2].in_reach
    assert ratings[1].difficulty < ratings[2].difficulty < 100
    assert "can't think of this rule" in solver("rate", RISING[2]).out


def test_a_rating_says_why_and_what_ideal_investigators_do(ratings):
    easy, hard, unthinkable = ratings
    assert (easy.reason, unthinkable.reason) == ("easy", "arithmetic")
    assert "takes arithmetic" in unthinkable.why()
    assert "exige contas" in unthinkable.why("pt")
    assert easy.ideal_difficulty.mean < hard.ideal_difficulty.mean < hard.difficulty


def test_a_roundabout_wording_rates_as_what_it_comes_to():
    plain, roundabout = solver_ai.rate(["card.rank % 4 == 0", "(total(it.rank) + card.rank) % 4 == 0"])
    assert roundabout.difficulty == pytest.approx(plain.difficulty, abs=2)


def test_a_profile_moves_a_rating(ratings):
    assert solver_ai.rate(RISING[0], profile={"caution": 0.99})[0].difficulty > ratings[0].difficulty + 5


def test_the_rules_taken_for_it_are_wrong(ratings):
    assert len(ratings[1].mistaken_for) == 3
    assert not any(solver_ai.compare(RISING[1], rule).equivalent for rule, _ in ratings[1].mistaken_for)


def test_a_mistake_counts_once_in_a_round_however_it_is_worded():
    guesses, trial = [solver_ai.parse_rule(text) for text in ("card.face", "card.rank > 10")], panel.Trial()
    log = SimpleNamespace(guess=np.array([[0, 1, 0], [1, -1, -1]]), feedback=np.zeros((2, 3), int))
    panel._count_mistakes(SimpleNamespace(log=log, secret_of=np.zeros(2, int), guesses=guesses), [trial])
    assert trial.mistakes == {guesses[0].fingerprint: 2}


def test_an_unsolved_round_is_censored_and_not_a_failure_for_ever():
    chances = kaplan_meier(np.array([2, 3, 4, 4]), np.array([True, False, True, False]))
    assert chances == pytest.approx({2: 0.25, 3: 0.25, 4: 0.625})


def test_rate_on_the_command_line(solver):
    (found,) = solver("rate", "card.shape == star", "--deck", "shapes", "--players", 3, "--json").json[
        "rules"
    ]
    keys = "name rule difficulty difficulty_ci tier solve_rate mean_cards master_points in_reach warnings"
    assert set(keys.split()) <= found.keys()
    assert [solver("rate", *bad).code for bad in ([], ["card.fase"], ["card.face", "--seed", -1])] == [
        2,
        2,
        2,
    ]


def test_the_shipped_table_holds_todays_features():
    for _, stored in pd.read_csv(RATED_RULES).iloc[::40].iterrows():
        features = features_of(solver_ai.parse_rule(stored.rule, stored.deck))
        assert features == pytest.approx(stored[list(features)].to_dict(), abs=0.002)
