"""Rules in words, in both languages and on any deck."""

import re

import pytest
from hypothesis import given, settings

from solver_ai import InputError, check, generate, load_deck, load_rules, parse_rule
from tests.rules.rule_strategies import rules, tiny_deck

ANIMALS = load_deck(
    {
        "attributes": {
            "animal": ["cat", "owl", "fox"],
            "mood": ["calm", "very wild"],
            "shiny": [True, False],
        },
    }
)
SENTENCES = [
    ("if prev.color == black then card.face", "After a black card, play a face card.",
     "Depois de uma carta preta, só vale figura."),
    ("card.color == red and card.rank <= 7", "Play only red cards of rank 7 or lower.",
     "Só vale carta vermelha de valor até 7."),
    ("card.rank == ace and card.color == red", "Play only red aces.", "Só vale ás vermelho."),
    ("card.suit == clubs or card.face", "Play only clubs or face cards.", "Só vale figura ou carta de paus."),
    ("streak(it.suit == card.suit) < 3", "The trail may hold at most 3 cards of the same suit in a row.",
     "A trilha pode ter no máximo 3 cartas seguidas do mesmo naipe."),
    ("card.suit != spades", "Play anything but a spade.", "Só não vale carta de espadas."),
    ("card.parity != prev.parity", "Alternate between odd cards and even cards.",
     "Alterne entre cartas ímpares e cartas pares."),
    ("card.suit == prev.suit or card.rank == prev.rank",
     "Play a card of the same suit or of the same rank as the previous one.",
     "Só vale carta do mesmo naipe ou do mesmo valor que a anterior."),
    ("prev.rank < card.rank", "Play a card higher than the previous one.",
     "Só vale carta maior que a anterior."),
    ("card.rank == prev.rank - 2", "Play a card exactly 2 ranks below the previous one.",
     "Só vale carta exatamente 2 números abaixo da anterior."),
    ("prev.rank - card.rank <= 5", "Play anything but a card at least 6 ranks below the previous one.",
     "Só não vale carta pelo menos 6 números abaixo da anterior."),
    ("not (card.face and prev.face)", "After a face card, play anything but a face card.",
     "Depois de uma figura, não vale figura."),
    ("if position % 2 != 0 then card.suit == clubs else card.rank == 7",
     "In odd positions, play a club; in even positions, play a 7.",
     "Nas posições ímpares, só vale carta de paus; nas posições pares, só vale carta 7."),
    ("card.color repeats [red, red, black]", "The trail repeats this pattern: 2 red cards, 1 black card.",
     "A trilha repete este padrão: 2 cartas vermelhas, 1 carta preta."),
    ("if card.face then card.color == red else card.color == black",
     "A face card must be red; any other card must be black.",
     "Figura só vale se for vermelha; qualquer outra carta só vale se for preta."),
    ("not (card.color == red and prev.color == red and prev2.color == red)",
     "The trail may hold at most 2 red cards in a row.",
     "A trilha pode ter no máximo 2 cartas vermelhas seguidas."),
    ("card.face or prev.face or prev2.rank == 3",
     "At least one of these must hold: (1) the card is a face card; (2) the previous card is a face card; "
     "(3) the second-to-last card is a 3.",
     "Pelo menos uma destas condições tem que valer: (1) a carta é figura; (2) a carta anterior é figura; "
     "(3) a penúltima carta é um 3."),
    ("-card.rank < abs(position)",
     "The negative of the card's rank must be lower than "
     "the absolute value of the card's position on the trail.",
     "O oposto do valor da carta tem que ser menor que o módulo da posição da carta na trilha."),
]  # fmt: skip


@pytest.mark.parametrize(("text", "english", "portuguese"), SENTENCES)
def test_common_shapes_read_as_players_say_them(text, english, portuguese):
    rule = parse_rule(text)
    assert (rule.describe(), rule.describe("pt")) == (english, portuguese)


@pytest.mark.parametrize(
    ("deck", "text", "lang", "expected"),
    [
        ("shapes", "card.shape == star and card.color == red", "pt", "Só vale estrela vermelha."),
        ("shapes", "card.shape == circle and card.color == red", "pt", "Só vale círculo vermelho."),
        ("shapes", "card.shape == prev.shape", "pt", "Só vale carta da mesma forma que a anterior."),
        ("shapes", "card.color repeats [blue, blue, red]", "pt", "2 cartas azuis, 1 carta vermelha"),
        ("iberian", "if prev.rank == knave then card.suit == cups", "pt", "uma sota, só vale carta de copas"),
        (ANIMALS, "card.animal == fox", "en", "Play only foxes."),
        (ANIMALS, "if prev.animal == owl then card.mood == very_wild", "en", "an owl, play a card of mood"),
        (ANIMALS, "card.shiny and card.mood == calm", "pt", "carta do tipo shiny e de mood calm"),
    ],
)  # fmt: skip
def test_another_deck_brings_its_own_words(deck, text, lang, expected):
    assert expected in parse_rule(text, deck).describe(lang)


@pytest.mark.parametrize("deck", ["standard", "shapes", "iberian", ANIMALS], ids=str)
def test_rules_that_differ_never_share_a_sentence(deck):
    found = [rule for _, rule in generate(400 if deck == "standard" else 100, deck=deck)]
    for lang in ("en", "pt"):
        assert len({rule.describe(lang) for rule in found}) == len(found)
    assert all(parse_rule(rule.in_language("pt"), deck) == rule for rule in found)


def test_portuguese_holds_no_english_and_no_missed_contraction():
    for _, rule in load_rules("published") + load_rules("eleusis-llm"):
        said = f"{rule.describe('pt')} {rule.in_language('pt')}"
        assert not re.search(r"\b(card|prev|the|of|red|rank|suit|and|if|(de|por|em|a) [oa])\b", said), said


@settings(max_examples=200)
@given(rules())
def test_any_rule_has_a_sentence_and_a_portuguese_text(text):
    rule = parse_rule(text, tiny_deck([2, 1, 1]))
    assert parse_rule(rule.in_language("pt"), rule.deck) == rule
    for said in (rule.describe("en"), rule.describe("pt")):
        assert said.endswith(".")
        assert said.count("(") == said.count(")")
        assert not re.search(r"\b(de|em|por|a) ([oa]s?|essa) ", said)
        assert not re.search(r"None|  |\b(card|prev)\.\w", said)


def test_a_deeply_nested_rule_is_described_at_a_length_in_proportion():
    text = "card.face"
    for _ in range(14):
        text = f"(if {text} then 1 else 2) < card.rank or prev.face"
    assert len(parse_rule(text).describe("pt")) < 10 * len(text)


def test_a_word_stays_english_where_its_twin_is_one_of_the_deck():
    deck = load_deck({"attributes": {"vowel": ["a", "e", "ou"], "n": [1, 2]}})
    rule = parse_rule("card.vowel == e and card.n == 1 or card.vowel == ou", deck)
    assert parse_rule(rule.in_language("pt"), deck) == rule
    assert parse_rule("if prev.color == black then card.face").in_language("pt") == (
        "se anterior.cor == preto então carta.figura"
    )


def test_an_unknown_language_is_refused():
    for method in (parse_rule("card.face").describe, parse_rule("card.face").in_language):
        with pytest.raises(InputError, match="en or pt"):
            method("fr")


def test_check_and_compare_speak_portuguese(solver):
    assert check("card.face", lang="pt").description == "Só vale figura."
    shown = solver("check", "card.rank > prev.rank", "--layout", "9♥ 2♠", "--lang", "pt").out
    for words in ("carta.valor > anterior.valor", "nenhuma carta vale", "deveria estar na Trilha de Erros"):
        assert words in shown
    shown = solver("compare", "card.face", "card.rank == king", "--lang", "pt").out
    assert "Errou: nada está correto." in shown
    assert "a Regra Secreta aceita" in shown
