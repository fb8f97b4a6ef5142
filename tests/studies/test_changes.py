import numpy as np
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


def test_a_mixed_bench_pairs_its_agents_and_draws_their_reliability():
    found = solver_ai.bench(["bayes", "random"], mixed=True, rules=RULES, rounds=30)
    (gap,) = found.mixed_differences.itertuples()
    assert (gap.agent, gap.minus, gap.rounds) == ("bayes", "random", 30)
    assert gap.win_rate == pytest.approx(found.mixed.win_rate[0] - found.mixed.win_rate[1])
    assert gap.win_rate_low > 0
    guesses = found.results.turns.query("cell == 0").dropna(subset="confidence")
    tenths = (guesses.feedback == "correct").groupby((guesses.confidence * 10).clip(0, 9) // 1)
    drawn = solver_ai.plot_reliability(found).axes[0].lines[1]
    assert len(drawn.get_ydata())
    assert np.allclose(drawn.get_ydata(), tenths.mean()[tenths.size() >= 10].tolist())


def test_stored_matches_hold_what_was_played(tmp_path):
    options = {"players": 3, "rules": RULES, "house_rules": {"judge": "solved"}}
    played = solver_ai.match(5, out=tmp_path, **options)
    assert played.rounds.equals(solver_ai.match(5, out=tmp_path, **options).rounds)
    results = solver_ai.load(tmp_path)
    stored = results.rounds.sort_values(["round", "master_player"], ignore_index=True)
    assert stored[["rule", "cards"]].equals(played.rounds[["rule", "cards"]])
    assert stored.match_winner[::3].tolist() == played.matches.winner.tolist()
    assert [results.rules(row.cell)[row.round % 3][1] for row in stored.itertuples()] == stored.rule.tolist()
    assert len(solver_ai.story(results, 4, cell=2)) == stored.cards.iloc[-1]
    with pytest.raises(solver_ai.InputError):
        solver_ai.match(6, out=tmp_path, **options)
