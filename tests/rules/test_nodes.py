"""Nodes are values: equal by their shape and text, however they were made."""

import pytest

from solver_ai import load_deck, parse_rule
from solver_ai.rules.editing import apply, equals, feature, inverted, moved


def test_a_built_node_equals_a_parsed_one():
    deck = load_deck()
    rank = feature("card", "rank", deck)
    built = apply("or", equals(rank, 1, deck), apply("<", apply("%", rank, 3), moved(rank, {"card": "prev"})))
    assert {built} == {parse_rule("card.rank == ace or card.rank % 3 < prev.rank").node}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("card.rank == ace", "card.rank == 1"),
        ("card.rank in {3, 4}", "card.rank in {3, 5}"),
        ("(card.face or prev.face) or prev2.face", "card.face or (prev.face or prev2.face)"),
    ],
)
def test_another_word_or_grouping_makes_another_node(one, other):
    assert parse_rule(one).node != parse_rule(other).node


def test_inverting_goes_through_and_and_or():
    rule = parse_rule("card.face and (card.rank < 5 or prev.rank in 2..4)")
    assert inverted(rule.node).text == "not card.face or card.rank >= 5 and prev.rank not in 2..4"
