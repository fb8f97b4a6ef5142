"""The summary of a sweep: what each cell changes from the first."""

import pytest

import solver_ai
from solver_ai.studies.summary import _sentence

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
    assert "Changing players from 3 to 6" in summaries._repr_html_()
    assert f"turns falls from {summaries[0].turns_per_player.mean:.2f}" in summaries._repr_html_()
    assert "solve_rate_change_low" in summaries.csv()


def test_cells_of_other_rules_get_no_difference():
    summaries = solver_ai.summarize(solver_ai.run(rounds=4, agents="random", sweep={"rule": RULES[:2]}))
    assert summaries[1].changes == {}
    assert "4 rounds are too few to tell" in summaries._repr_html_()


def said(summaries):
    return {str(title): [one.code.removeprefix("sweep.") for one in own] for title, own in summaries.findings}


def test_a_change_is_stated_against_its_own_table_size():
    sweep = {"card_limit": [10, 14], "players": [3, 6]}
    results = solver_ai.run(rule="card.face", mode="casual", agents="random", rounds=30, sweep=sweep)
    summaries = solver_ai.summarize(results)
    assert list(said(summaries)) == [f"With {n} players, changing card limit from 10 to 14" for n in (3, 6)]
    cards = results.rounds.query("players == 6").cards.to_numpy(float).reshape(2, -1)
    gap, sentence = solver_ai.estimate(cards[1] - cards[0]), summaries.findings[1][1][1]
    assert (
        f"rises from {cards[0].mean():.1f} to {cards[1].mean():.1f}. The change, {gap:+.1f} cards" in sentence
    )
    assert "sobe de" in sentence.worded("pt")


def test_what_falls_and_what_stays():
    def codes(**sweep):
        results = solver_ai.run(rules=RULES, mode="casual", rounds=60, sweep=sweep)
        return next(iter(said(solver_ai.summarize(results)).values()))

    assert codes(card_limit=[25, 3]) == ["falls", "falls"]
    assert codes(lives=[8, 3]) == ["same", "same"]


@pytest.mark.parametrize(("mean", "code"), [(14, "sweep.unsure"), (16, "sweep.rises"), (4, "sweep.falls")])
def test_independent_cells_add_their_uncertainties(mean, code):
    old, new = solver_ai.Estimate(10, 7, 13, 100), solver_ai.Estimate(mean, mean - 4, mean + 4, 100)
    sentence = _sentence("mean_cards", old, new, None)
    assert sentence.code == code
    assert f"({mean - 15:+.1f} to {mean - 5:+.1f})" in sentence


def test_a_house_rule_left_to_the_mode_is_said_by_its_value():
    sweep = {"card_limit": [None, 5], "hand_size": [None, 6]}
    results = solver_ai.run(rule="card.face", mode="cooperative", agents="random", rounds=1, sweep=sweep)
    *_, title = said(solver_ai.summarize(results))
    assert title == "With 2 players, changing card limit from no limit to 5, hand size from 12 to 6"
