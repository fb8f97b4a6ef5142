"""Cards and layouts as people type them, and deck files."""

import pickle
import re

import pytest

from solver_ai import InputError, compare, load_deck, parse_layout, parse_rule, run
from solver_ai.cards.layout import parse_layouts

ANIMALS = """
name = "bichos"
copies = 4
cards = [
    { animal = "Sea lion", legs = 4, flies = false, copies = 8 },
    { animal = "owl", legs = 2, flies = true },
    { animal = "bee", legs = 6, flies = true },
    { animal = "ant", legs = 6, flies = false },
    { animal = "owl", legs = 2, flies = true },
]

[portuguese]
legs = "patas"
flies = "voa"
owl = "coruja"
sea_lion = "leão-marinho"
"""


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("AS", "AS|1S|as|A♠|A♤|ace of spades|Ás de Espadas|AE"),
        ("10H", "10H|TH|th|10♥|10❤️|ten of hearts|dez de copas|10 de copas"),
        ("QD", "qd|Q♦|Q♢|queen of diamonds|dama de ouros|QO|12D"),
        ("QH", "queen of hearts|dama de copas|Q de copas|QUEEN  OF\xa0HEARTS"),
        ("7C", "7C|7♣|7♧|7♣️|7 ♣|7P|sete de paus"),
    ],
)
def test_card_spellings(code, spellings):
    for spelling in spellings.split("|"):
        assert str(parse_layout(spelling)) == code
        assert str(parse_layout(f"{spelling} [{spelling}], {spelling}")) == f"{code} [{code}] {code}"
        assert str(parse_rule("true").judge([spelling])) == code


@pytest.mark.parametrize(
    ("typed", "lang", "meant"),
    [
        *((f"7C 2{letter}", "en", f"7H 2{suit}") for letter, suit in zip("EOP", "SDC", strict=True)),
        *((f"7C 2{letter}", "pt", f"7C 2{letter}") for letter in "HDS"),
        ("7C 2♥", "en", "7C 2H"),
        ("7♣ 2 de copas", "pt", "7C 2H"),
    ],
)
def test_c_is_copas_beside_portuguese_letters_and_else_clubs(typed, lang, meant):
    assert str(parse_layout(typed, lang=lang)) == meant


def test_the_cards_of_one_command_share_their_letters():
    assert [str(cards) for cards in parse_layouts(["7C", "2E"], load_deck(), "pt")] == ["7H", "2S"]
    rule = parse_rule("card.color != prev.color")
    assert rule.accepts("7C", ["2E"])
    assert rule.accepts("7C", "2E [3P]")
    assert rule.accepts("7E", "2C")


@pytest.mark.parametrize(
    "typed",
    [
        "9♣ [5♥] J♥ [2S 3D] 10S",
        "9C,[5H],JH,[2S, 3D],10S",
        "9C -> [5H] → JH => [2S] [3D] ➡️ 10S",
        " 9c[5h]jh[ 2s\n3d ]10s ",
    ],
)
def test_layout_spellings(typed):
    layout = parse_layout(typed)
    assert str(layout) == "9C [5H] JH [2S 3D] 10S"
    assert [card.code for card in layout.main_trail] == ["9C", "JH", "10S"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("7C", "C is ambiguous: copas or clubs"),
        ("7E 2H", "mix English (H) and Portuguese (E)"),
        ("7H 14H", "column 4: unknown card '14H'"),
        ("7H2S", "unknown card '7H2S'"),
        ("7H [2S", "column 4: this [ is never closed"),
        ("7H]", "closes nothing"),
        ("[[7H]]", "can't be nested"),
        pytest.param("7H " * 1001, "the limit is 1,000", id="many cards"),
        pytest.param(" " * 2**20, "the limit is 50,000", id="many characters"),
    ],
)
def test_a_bad_layout_is_refused_with_the_cause(typed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_layout(typed, lang="pt")


@pytest.mark.parametrize(
    ("name", "distinct", "typed", "code", "rule"),
    [
        ("standard", 52, "rei de paus", "KC", "carta.figura e carta.cor = preta"),
        ("shapes", 60, "Estrela-Vermelha-3", "star-red-3", "carta.forma = estrela e carta.número = 3"),
        ("iberian", 40, "cavalo de copas", "11-cups", "carta.valor = cavalo e carta.naipe = copas"),
    ],
)
def test_the_built_in_decks(name, distinct, typed, code, rule):
    deck = load_deck(name)
    assert (len(deck.cards), deck.size) == (distinct, 2 * distinct)
    assert str(parse_layout(typed, deck)) == code
    assert parse_rule(rule, deck).accepts(typed)
    for spell in (str, deck.label):
        assert parse_layout(" ".join(map(spell, deck.cards)), deck).cards == deck.cards
    assert pickle.loads(pickle.dumps(deck)) is deck


def test_a_deck_listed_card_by_card_with_portuguese_names(tmp_path):
    (tmp_path / "deck.toml").write_text(ANIMALS, "cp1252")
    deck = load_deck(tmp_path / "deck.toml")
    assert (deck.cards[0].code, deck.copies) == ("sea_lion-4-false", (8, 8, 4, 4))
    assert compare("carta.voa e carta.patas < 3", "carta.animal = coruja", deck).equivalent
    assert parse_rule("carta.animal = leao_marinho", deck).text == "card.animal == sea_lion"
    played = run(rule="card.flies", deck=deck, mode="solo", rounds=5, agents=["random"], workers=1).turns
    assert (played.accepted == played.card.astype(str).str.endswith("true")).all()


def test_a_deck_may_use_the_rule_languages_words():
    words = ["e", "or", "first", "min", "não", "then", "card"]
    deck = load_deck({"attributes": {"count": words, "position": [1, 2], "if": [True, False]}})
    for word in words:
        text = f"if card.count == {word} or position > card.position then first.count not in {{{word}}}"
        rule = parse_rule(f"{text} else count(it.if) > min(1, 2)", deck)
        assert rule.text.startswith(text)
        assert parse_rule(rule.text, deck) == rule


TWO = {"attributes": {"color": ["red", "blue"]}}


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({}, "needs an [attributes] table"),
        ({"atributes": {}}, "did you mean 'attributes'"),
        ({"attributes": {"color": ["red"]}}, "at least 2 distinct cards"),
        ({"attributes": {"color": ["red", "Red"]}}, "lists a value twice"),
        ({"attributes": {"color": ["a", "b"], "Color": ["c", "d"]}}, "an attribute is given twice"),
        ({"attributes": {"rank": ["A", 2]}}, "give words in [names]"),
        ({"attributes": {"rank": [1.5, 2.5]}}, "whole numbers"),
        ({"attributes": {"color": ["<b>", "red"]}}, "must be a word"),
        ({"attributes": {"side": ["in", "out"]}}, "a word of the rule language"),
        ({"attributes": {"word": ["avó", "avô"]}}, "written the same way"),
        (
            {"attributes": {"x": ["a", "b"], "n": [1, 2]}, "names": {"n": {"a": 1}}},
            "both a value and the name",
        ),
        (TWO | {"portuguese": {"red": "cor", "color": "cor"}}, "would mean both"),
        ({"attributes": {"n": [1, 2]}, "names": {"n": {"-1": 1}}}, "'-1' must be a word"),
        (TWO | {"portuguese": {"green": "verde"}}, "unknown word 'green'"),
        (TWO | {"symbols": {"red": "blue", "blue": "red"}}, "could be read as another"),
        (TWO | {"derived": {"warm": {"from": "color", "values": [True]}}}, "needs 2 values"),
        (TWO | {"cards": [{"color": "red"}, {"color": "pink"}]}, "card 2: 'pink' is not a listed value"),
        ({"cards": [{"a": 1, "b": 1}, {"a": 2}]}, "card 2 must have exactly the attributes a, b"),
        (
            {"attributes": {name: list(range(100)) for name in "abc"}},
            "1,000,000 distinct cards; the limit is 256",
        ),
        (TWO | {"copies": 500_000}, "1,000,000 cards; the limit is 10,000"),
        ({"cards": [{"n": 1}] * 10_001}, "the limit is 10,000"),
        ({"attributes": {f"a{i}": [1, 2] for i in range(20_000)}}, "the limit is 16"),
    ],
)
def test_a_bad_deck_is_refused_with_the_cause(definition, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_deck(definition)
