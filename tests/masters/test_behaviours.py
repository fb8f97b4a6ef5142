"""Finding equivalent rules among many, and generating rules that avoid them."""

from itertools import permutations

import pytest

import solver_ai
from solver_ai import compare, parse_rule
from solver_ai.masters.behaviours import Behaviours

RULES = [
    "card.color == red",
    "card.suit in {hearts, diamonds}",
    "card.color == red and card.color == prev.color",
    "card.color == prev.color",
    "card.rank > prev.rank",
    "card.rank > prev.rank and card.rank != ace",
    "card.rank > prev2.rank",
    "card.rank > prev2.rank and card.rank != ace",
    "card.rank >= prev.rank",
    "card.rank == king",
    "card.rank < prev.rank and card.color == red",
    "card.rank < prev.rank and card.suit in {hearts, diamonds} and card.rank < 13",
    "card.color == red or position == 40",  # no walk is long enough to tell it from the first
    "false",
    "card.rank > prev.rank + 12",
]


def test_a_rule_is_found_exactly_when_the_search_calls_it_equivalent_either_way():
    lenient = 0
    for one, other in permutations(map(parse_rule, RULES), 2):
        equivalent = compare(one, other).equivalent or compare(other, one).equivalent
        assert (other in Behaviours([one])) == equivalent, (one, other)
        lenient += equivalent and one.fingerprint != other.fingerprint
    assert lenient >= 6  # the pairs that fingerprints alone would miss


def test_a_rule_of_another_deck_is_another_behaviour():
    assert parse_rule("true", "shapes") not in Behaviours([parse_rule("true"), parse_rule(RULES[4])])


def test_generating_leaves_out_what_behaves_as_an_excluded_rule_and_keeps_the_rest():
    usual = solver_ai.generate(8)
    reworded = [f"not (not ({rule})) and card.rank >= 1" for _, rule in usual[:3]]
    assert solver_ai.generate(5, exclude=reworded) == usual[3:]


def test_a_tier_and_several_lists_can_be_excluded(solver, tmp_path):
    def generated(*options):
        found = solver("generate", "--count", 4, "--tier", "easy", "--json", *options).json
        return [row["rule"] for row in found["rules"]]

    usual = generated()
    (tmp_path / "mine.txt").write_text(usual[0])
    others = generated("--exclude", "mine.txt", "--exclude", "eleusis-llm")
    assert len(others) == 4
    for avoided in (usual[0], *(rule for _, rule in solver_ai.load_rules("eleusis-llm"))):
        assert not any(compare(avoided, rule).equivalent for rule in others)


def test_a_missing_list_to_exclude_is_refused():
    with pytest.raises(solver_ai.InputError, match="eleusis-llm"):
        solver_ai.generate(exclude="eleusis-lm")
