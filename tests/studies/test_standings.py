"""Whole matches, and how they are stored."""

import pytest

import solver_ai

RULES = ["card.face", "card.color != prev.color", "card.rank > 7"]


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


def test_a_matchs_length_is_that_of_its_rounds(solver):
    options = ["--players", 3, "--rule", "card.face", "--set", "judge=solved", "--matches", 4, "--workers", 1]
    printed = solver("match", *options, "--out", "m", "--json").json
    turns = solver_ai.load("m").turns.dropna(subset="card")
    assert printed["mean_cards"] == len(turns) / 4
    assert printed["mean_turns"] == turns.seat.notna().sum() / 4
    assert f"A match takes {len(turns) / 4:.1f} (" in solver("match", *options).out
