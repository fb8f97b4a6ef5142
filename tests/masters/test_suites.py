"""Published rules, and layouts judged by an engine that isn't ours."""

import csv
from pathlib import Path

import pytest

import solver_ai
from tests.rules.plain_rules import accepts, read

LAYOUTS = Path(__file__).parents[3] / "shared" / "data" / "eleusis-llm-layouts.csv"


@pytest.mark.skipif(not LAYOUTS.exists(), reason="the benchmark's layouts are not part of the project")
def test_every_card_of_the_benchmark_is_judged_as_recorded():
    rules, cards = dict(solver_ai.load_rules("eleusis-llm")), 0
    for row in csv.DictReader(LAYOUTS.read_text("utf-8").splitlines()):
        layout = solver_ai.parse_layout(row["layout"])
        assert rules[row["rule"]].judge(layout.cards) == layout
        cards += len(layout)
    assert cards == 15_113


@pytest.mark.parametrize(("suite", "count"), [("eleusis-llm", 26), ("published", 58)])
def test_every_rule_of_a_suite_plays_and_is_judged_as_by_the_plain_evaluator(suite, count):
    deck = solver_ai.load_deck()
    results = solver_ai.run(rules=suite, rounds=count, mode="casual", agents=["random"], workers=1)
    assert results.rounds.rule_name.nunique() == count
    for number, text in zip(results.rounds["round"], results.rounds.rule, strict=True):
        turns, trail = results.turns[results.turns["round"] == number], ()
        cards = solver_ai.parse_layout(" ".join(turns.card)).cards
        assert len(cards) == 25
        for card, accepted in zip(cards, turns.accepted, strict=True):
            assert accepts(read(text, deck), card, trail) == accepted, text
            trail += (card,) * int(accepted)
