"""Inflection, and the phrases that rules are described with."""

import ast
from pathlib import Path

import pytest

from solver_ai import load_deck
from solver_ai.support.messages import LANGUAGES, templates
from solver_ai.words import describe as describing
from solver_ai.words.lexicon import Noun, Words

SOURCE = [
    node
    for file in Path(describing.__file__).parent.glob("*.py")
    for node in ast.walk(ast.parse(file.read_text("utf-8")))
]


@pytest.mark.parametrize(
    ("lang", "small_word", "phrase", "said"),
    [
        ("en", "a", "ace", "an ace"),
        ("en", "a", "unicorn", "a unicorn"),
        ("en", "a", "8", "an 8"),
        ("pt", "a", "cor", "uma cor"),
        ("pt", "the", "coringa", "o coringa"),
        ("pt", "the", Noun("lebre", feminine=True), "a lebre"),
        ("pt", "of", "essa carta", "dessa carta"),
        ("pt", "of", "ouros", "de ouros"),
        ("pt", "to", "a anterior", "à anterior"),
        ("pt", "by", "o valor", "pelo valor"),
    ],
)
def test_small_words_agree_and_contract(lang, small_word, phrase, said):
    assert Words(load_deck(), lang).after(small_word, phrase) == said


def test_a_blank_inflects_and_a_users_braces_stay_text():
    w = Words(load_deck(), "pt")
    assert w.phrase("next_in_cycle", name="cor", cycle="{x}") == "da cor seguinte no ciclo {x}"
    assert [w.phrase("same", name=name) for name in ("cor", "naipe")] == ["da mesma cor", "do mesmo naipe"]


def test_every_phrase_is_used():
    named = {node.value for node in SOURCE if isinstance(node, ast.Constant)}
    assert set(templates("phrases")) - named == set()


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_phrase_asked_for_can_be_filled(lang):
    calls = [n for n in SOURCE if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "phrase"]
    assert calls
    for call in calls:
        chosen = call.args[0]
        parts = {keyword.arg: "x" for keyword in call.keywords}
        for code in (chosen.body, chosen.orelse) if isinstance(chosen, ast.IfExp) else (chosen,):
            if isinstance(code, ast.Constant):
                assert Words(load_deck(), lang).phrase(code.value, **parts)
