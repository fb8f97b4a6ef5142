"""The grammar's three uses against each other: pricing, drawing and fitting."""

import math
import re
from collections import Counter

import numpy as np
import pytest

import solver_ai
from solver_ai import Grammar, parse_rule

ODD_RULES = [
    "card.rank * card.rank % 7 < prev.rank % 5 + 2",
    "case card.suit {hearts: card.rank < 8, diamonds: card.rank in 1..7, else: false}",
    "(if card.color == red then card.rank else 99) * 2 < 15",
    "total(if it.color == black then it.rank else 0 - it.rank) + card.rank in 0..20",
    "card.suit follows [clubs, hearts] or -card.rank < -1000",
]


@pytest.mark.parametrize("suite", ["published", "more-published", "eleusis-llm", "novel-practice"])
def test_every_rule_of_a_suite_has_a_chance(suite):
    assert all(0 < Grammar().bits(rule) < math.inf for _, rule in solver_ai.load_rules(suite))


@pytest.mark.parametrize("rule", ODD_RULES)
def test_an_odd_rule_has_a_smaller_chance_than_a_plain_one(rule):
    assert Grammar().bits("card.color != prev.color") < Grammar().bits(rule) < math.inf


@pytest.mark.parametrize("deck", ["standard", "shapes", "iberian"])
def test_what_it_draws_or_mutates_has_a_chance_and_parses(deck):
    grammar, rng = Grammar(), np.random.default_rng(0)
    for _ in range(30):
        drawn = grammar.sample(rng, deck)
        for rule in (drawn, grammar.mutate(drawn, rng)):
            assert parse_rule(rule.text, deck) == rule
            assert grammar.bits(rule) < math.inf


@pytest.mark.parametrize("deck", ["standard", "shapes", "iberian"])
def test_a_drawing_is_what_its_text_parses_to(deck):
    for seed in range(400):
        drawn = Grammar().sample(seed, deck)
        parsed = parse_rule(drawn.text, deck)
        assert (parsed.text, parsed.fingerprint) == (drawn.text, drawn.fingerprint)


@pytest.mark.parametrize(
    ("rule", "changed"),
    [
        ("card.face and prev.face", r"card\.face and (?!prev\.face$).+"),
        (
            "if card.face then prev.face else card.face",
            r"if card\.face then prev\.face else (?!card\.face$).+",
        ),
    ],
)
def test_a_mutation_can_redraw_one_condition_and_keep_the_rest(rule, changed):
    assert any(re.fullmatch(changed, Grammar().mutate(rule, seed).text) for seed in range(200))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("card.rank > jack", "card.rank > 11"),
        ("not card.rank in 3..5", "card.rank not in 3..5"),
        ("card.rank + prev.rank + prev2.rank < 20", "(card.rank + prev.rank) + prev2.rank < 20"),
        ("card.rank > max(prev.rank, prev2.rank, 3)", "card.rank > max(max(prev.rank, prev2.rank), 3)"),
        ("card.face or prev.face or prev2.face", "card.face or (prev.face or prev2.face)"),
    ],
)
def test_spellings_of_one_rule_cost_the_same(one, other):
    assert Grammar().bits(one) == Grammar().bits(other) < math.inf


def test_rules_are_drawn_as_often_as_their_bits_say():
    grammar, rng, draws = Grammar(), np.random.default_rng(1), 1500
    counts = Counter(grammar.sample(rng, most_bits=16) for _ in range(draws))
    plain = ["card.color != prev.color", "card.color == prev.color", "card.suit != prev.suit", "card.face"]
    seen = [
        sum(count for rule, count in counts.items() if rule.fingerprint == parse_rule(text).fingerprint)
        for text in plain
    ]
    chances = np.exp2([-grammar.bits(text) for text in plain])
    expected = sum(seen) * chances / chances.sum()
    assert sum(seen) > 60
    assert (np.abs(seen - expected) < 4 * np.sqrt(expected) + 1).all()


def test_the_order_of_operands_does_not_matter():
    bits = Grammar().bits
    assert bits("card.face or card.color == red") == pytest.approx(bits("card.color == red or card.face"))


@pytest.mark.parametrize(
    "counted",
    [
        "(not a or not b) and (not a or not c) and (not b or not c)",
        "(a or b or c) and (not a or not b) and (not a or not c) and (not b or not c)",
        "(a and b or a and c or b and c) and (not a or not b or not c)",
    ],
)
def test_each_way_to_count_three_conditions_costs_about_the_same(counted):
    def bits(form):
        parts = {"a": "card.face", "b": "prev.face", "c": "card.color == red"}
        return Grammar().bits(re.sub(r"\b[abc]\b", lambda found: parts[found[0]], form))

    assert bits(counted) == pytest.approx(bits("a and b or a and c or b and c"), abs=1.5)


def test_a_fit_favours_the_rules_that_it_saw_and_survives_a_file(tmp_path):
    sums = [f"(card.rank + prev.rank) % {k} == 0" for k in (2, 3, 4, 5)] * 5
    fitted, unseen = Grammar.fit(sums), "(card.rank + prev.rank) % 3 == 1"
    assert fitted.bits(unseen) < Grammar().bits(unseen) - 2
    fitted.save(tmp_path / "weights.json")
    assert Grammar(tmp_path / "weights.json").bits(unseen) == fitted.bits(unseen)


def test_a_damaged_file_of_weights_is_named(tmp_path):
    (tmp_path / "weights.json").write_text('{"counts": 3}')
    with pytest.raises(solver_ai.InputError, match=r"weights\.json"):
        Grammar(tmp_path / "weights.json")


def test_a_fit_reads_texts_for_a_deck_and_refuses_a_name():
    rule = parse_rule("card.shape == star", "shapes")
    assert Grammar.fit([rule.text], deck="shapes").weights == Grammar.fit([rule]).weights
    with pytest.raises(solver_ai.InputError, match="load_rules"):
        Grammar.fit("published")
