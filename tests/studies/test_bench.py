"""Comparing agents on the same deals."""

import numpy as np
import pytest

import solver_ai
from solver_ai import estimate


@pytest.fixture(scope="module")
def found():
    return solver_ai.bench(["bayes", "human,skill=0"], mixed=True, rounds=60, rule_count=12)


def test_every_agent_meets_the_same_deals_and_rules(found):
    openings = found.results.turns.query("turn == 0").pivot(index="round", columns="cell", values="card")
    assert (openings.nunique(axis=1) == 1).all()
    assert (found.results.rounds.groupby("round").rule.nunique() == 1).all()


def test_results_come_by_agent_by_rule_and_paired(found):
    assert found.agents.agent.tolist() == ["bayes", "human,skill=0"]
    assert (len(found.rules), set(found.rules.rounds)) == (24, {5})
    one, other = (found.results.rounds.query(f"cell == {cell}") for cell in (0, 1))
    by_hand = estimate(one.cards.to_numpy() - other.cards.to_numpy(), one.rule)
    gap = found.differences.iloc[0]
    assert [gap.mean_cards, gap.mean_cards_low, gap.mean_cards_high, gap.rounds] == pytest.approx(by_hand)
    assert gap.mean_cards_high < 0


def test_a_rule_that_is_listed_twice_is_one_cluster():
    rules = [f"card.rank > {rank}" for rank in (3, 4, 5, 6, 7, 8, 3, 3)]
    found = solver_ai.bench(["bayes"], rules=rules, rounds=64, mode="solo")
    rounds, row = found.results.rounds, found.agents.iloc[0]
    by_hand = estimate(rounds.cards, rounds.rule)
    assert [row.mean_cards_low, row.mean_cards_high] == pytest.approx(by_hand.interval)
    assert found.rules.rounds.tolist() == [24, 8, 8, 8, 8, 8]


def test_mixed_tables_give_each_agent_every_seat(found):
    seats = [found.results.agents(cell) for cell in (2, 3)]
    assert all(len(set(seat)) == 2 for seat in zip(*seats, strict=True))
    assert found.mixed.win_rate[0] > found.mixed.win_rate[1]


def test_calibration_is_for_agents_that_report_confidence(found):
    assert set(found.calibration.agent) == {"bayes", "human,skill=0"}
    assert found.calibration.guesses.sum() == found.results.turns.query("cell < 2").guess.count()


def test_bayes_is_calibrated_on_generated_rules():
    bins = solver_ai.bench(["bayes"], rounds=2000, mode="casual", seed=11).calibration.query("guesses >= 200")
    assert len(bins) >= 3

    def error(confidence):
        return (abs(bins.right - confidence) * bins.guesses).sum() / bins.guesses.sum()

    assert error(bins.confidence) < 0.035 < min(error(0.6 * bins.confidence), error(1.4 * bins.confidence))


def test_language_models_stand_beside_their_own_benchmark_only(solver):
    exact = ("bench", "--mode", "solo", "--rounds", 52, "--rules", "eleusis-llm")
    assert solver(*exact, "--json").json["language_models"] == []
    options = (*exact, "--set", "guess_test=from_trail")
    found = solver(*options, "--json").json
    assert {"agent", "solve_rate", "solve_rate_ci", "mean_cards", "mean_score"} <= found["agents"][0].keys()
    assert found["agents"][0]["mean_score"] > max(model["mean_score"] for model in found["language_models"])
    assert "Claude Opus 4.5" in solver(*options).out
    assert solver(*options, "--set", "hand_size=5", "--json").json["language_models"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent", "bayes", "--agent", "bayes"], "twice"),
        (["--mixed"], "two agents"),
        (["--agent", "bays"], "bayes"),
    ],
)
def test_a_benchmark_that_makes_no_sense_is_refused(solver, tmp_path, arguments, cause):
    refused = solver("bench", *arguments)
    assert (refused.code, cause in refused.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_mixed_bench_pairs_its_agents_and_draws_their_reliability():
    found = solver_ai.bench(
        ["bayes", "random"],
        mixed=True,
        rules=["card.face", "card.color != prev.color", "card.rank > 7"],
        rounds=30,
    )
    (gap,) = found.mixed_differences.itertuples()
    assert (gap.agent, gap.minus, gap.rounds) == ("bayes", "random", 30)
    assert gap.win_rate == pytest.approx(found.mixed.win_rate[0] - found.mixed.win_rate[1])
    assert gap.win_rate_low > 0
    guesses = found.results.turns.query("cell == 0").dropna(subset="confidence")
    tenths = (guesses.feedback == "correct").groupby((guesses.confidence * 10).clip(0, 9) // 1)
    drawn = solver_ai.plot_reliability(found).axes[0].lines[1]
    assert len(drawn.get_ydata())
    assert np.allclose(drawn.get_ydata(), tenths.mean()[tenths.size() >= 10].tolist())
