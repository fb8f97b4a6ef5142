"""Drawn rules are put in familiar words, and keep their meaning."""

import pytest

import solver_ai
from solver_ai.masters.generator import reworded
from solver_ai.prior.grammar import forms_of


def plainly(rule):
    conditions = forms_of(rule.deck, solver_ai.Grammar().weights).conditions
    return solver_ai.parse_rule(reworded(rule.node, conditions).text, rule.deck)


@pytest.mark.parametrize(
    ("drawn", "said"),
    [
        ("card.rank % 13 == 0", "card.rank == king"),
        ("3 * card.rank not in 9..30 or prev.face", "card.rank not in 3..10 or prev.face"),
        ("if prev.face then card.color != red", "if prev.face then card.color == black"),
        ("if position % 2 <= 0 then card.face", "if position % 2 == 0 then card.face"),
        ("if prev2.face then not card.face else card.face", "card.face != prev2.face"),
        ("card.rank == card.high_rank and card.color == red", "card.rank != ace and card.color == red"),
    ],
)
def test_a_roundabout_condition_gets_its_familiar_wording(drawn, said):
    assert plainly(solver_ai.parse_rule(drawn)).text == said


@pytest.mark.parametrize(
    "text", ["card.rank not in 6..9", "card.rank in 2..9", "count(it.rank % 13 == 0) < 2"]
)
def test_what_is_plain_or_unfamiliar_stays_as_it_is(text):
    assert plainly(solver_ai.parse_rule(text)).text == text


@pytest.mark.parametrize("deck", ["standard", "shapes"])
def test_a_reworded_drawing_behaves_as_it_did(deck):
    drawn = [solver_ai.Grammar().sample(seed, deck, most_bits=26) for seed in range(200)]
    changed = [(rule, plain) for rule in drawn if (plain := plainly(rule)).text != rule.text]
    assert len(changed) > 5
    assert all(rule.fingerprint == plain.fingerprint for rule, plain in changed)
