"""The example rule, and the advice on a typed rule that wasn't understood."""

import pytest

import solver_ai
from solver_ai.hosting.advice import example_rule, with_advice
from solver_ai.words.read.reader import understand

FLAGS = {"copies": 20, "attributes": {"voa": [True, False], "patas": [-2, 0, 4]}}


@pytest.mark.parametrize("deck", ["standard", "shapes", FLAGS])
def test_the_example_is_a_plain_rule_that_reads_back_whichever_attribute_was_typed(deck):
    deck = solver_ai.load_deck(deck)
    for name in deck.attributes:
        rule = example_rule(deck, f"something about the {name}")
        assert (rule.node.reads, [one.attributes for one in rule.elements]) == ({"card"}, [{name}])
        assert solver_ai.check(rule).warnings == ()
        for lang in ("en", "pt"):
            assert solver_ai.compare(rule, understand(rule.describe(lang), deck, lang)).equivalent


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("só vale carta bonita", "Use as palavras do baralho, como em “Só vale carta preta.”"),
        ("valor depois se", "Diga quais cartas valem, como em “Só vale carta de valor "),
        ("a carta que o jogador tem na mão", "Fale das cartas"),
        ("card.x == 1", "atributo desconhecido"),
    ],
)
def test_the_advice_fits_what_was_typed(typed, advice):
    deck = solver_ai.load_deck()
    with pytest.raises(solver_ai.InputError) as caught:
        understand(typed, deck)
    assert advice in with_advice(caught.value, typed, deck).in_language("pt")
