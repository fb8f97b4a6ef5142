"""The summary of a sweep: what each cell changes from the first."""

import pytest

import solver_ai

RULES = ["card.face", "card.color != prev.color", "card.rank > 7"]


def test_each_cell_is_held_against_the_first():
    results = solver_ai.run(
        rules=RULES, rounds=30, sweep={"players": [3, 6]}, house_rules={"judge": "solved"}
    )
    rounds, summaries = results.rounds, solver_ai.summarize(results)
    seats = rounds.players - 1
    by_hand = {
        "turns_per_player": (rounds.cards - 1) / seats,
        "investigator_points": rounds.winner_points / seats,
        "master_points": rounds.master_points,
    }
    row = summaries.frame.iloc[1]
    for name, values in by_hand.items():
        first, second = values.to_numpy(float).reshape(2, -1)
        gap = solver_ai.estimate(second - first)
        assert row[name] == pytest.approx(second.mean())
        assert [row[f"{name}_change{end}"] for end in ("", "_low", "_high")] == pytest.approx(gap[:3])
    assert "minus the first" in summaries._repr_html_()
    assert "solve_rate_change_low" in summaries.csv()


def test_cells_of_other_rules_get_no_difference():
    summaries = solver_ai.summarize(solver_ai.run(rounds=4, agents="random", sweep={"rule": RULES[:2]}))
    assert summaries[1].changes == {}
    assert "no paired difference" in summaries._repr_html_()
