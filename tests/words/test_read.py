"""Sentences read as rules: rightly, or not at all."""

import csv
import gc
import pickle
from collections import Counter
from pathlib import Path

import pytest

from experiments.sentences import outcome, readings_of
from solver_ai import InputError, compare, generate, load_deck, load_rules, parse_rule, read_rule
from solver_ai.rules import equivalence
from solver_ai.rules.automaton import MAX_STEPS, explore
from solver_ai.support.errors import ParseError
from solver_ai.words.read import reader
from solver_ai.words.read.formulas import SEARCH_STEPS
from solver_ai.words.read.reader import understand

SENTENCES = Path(__file__).parent / "sentences"
FORMAS = load_deck(
    {
        "attributes": {
            "forma": ["círculo", "estrela", "lebre", "pão"],
            "cor": ["amarelo", "azul", "rosa"],
            "número": [1, 2, 3, 4, 5],
        },
        "genders": {"lebre": "feminine"},
        "plurals": {"lebre": "lebrões"},
    }
)


def means(sentence, formula, deck=None, lang=None):
    readings = read_rule(sentence, lang, deck)
    return len(readings) == 1 and compare(parse_rule(formula, deck), readings[0]).equivalent


def may_mean(sentence, formulas):
    """Whether its readings are just these, in any order."""
    readings = read_rule(sentence)
    found = [any(compare(parse_rule(text), rule).equivalent for rule in readings) for text in formulas]
    return len(readings) == len(formulas) and all(found)


def refusal(sentence, lang=None):
    with pytest.raises(InputError) as caught:
        understand(sentence, None, lang)
    return caught.value


@pytest.mark.parametrize(
    ("name", "every", "least"),
    [("sample", 1, 0.95), ("tuning", 2, 0.9), ("more", 1, 0.95), ("voices", 8, 0.9)],
)
def test_labelled_sentences_are_read_rightly_or_refused(name, every, least):
    """`python -m experiments.sentences` runs a file whole."""
    with (SENTENCES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[::every]
    results = {row["sentence"]: outcome(row, readings_of(row)) for row in rows}
    assert [sentence for sentence, result in results.items() if result == "misread"] == []
    assert Counter(results.values())["right"] >= least * sum(row["kind"] == "clear" for row in rows)


def test_table_talk_is_seldom_misread():
    """Many of its sentences were written to mislead, and a few still do."""
    with (SENTENCES / "table_talk.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    results = Counter(outcome(row, readings_of(row)) for row in rows)
    assert results["misread"] <= 32
    assert results["right"] >= 0.94 * sum(row["kind"] == "clear" for row in rows)


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(
    "source", ["published", "eleusis-llm", "guide", "standard", "shapes", "iberian", FORMAS], ids=str
)
def test_our_own_sentences_read_back(source, lang):
    named = (
        load_rules(source) if source in ("published", "eleusis-llm", "guide") else generate(100, deck=source)
    )
    rules = [rule for _, rule in named]
    assert [rule.text for rule in rules if not means(rule.describe(lang), rule.text, rule.deck, lang)] == []


@pytest.mark.parametrize(
    ("deck", "sentence", "formula"),
    [
        ("shapes", "blue circles and green stars",
         "card.color == blue and card.shape == circle or card.color == green and card.shape == star"),
        ("shapes", "alterna par e ímpar", "card.number % 2 != prev.number % 2"),
        ("iberian", "só sota ou cavalo", "card.rank in {10, 11}"),
        (FORMAS, "só as amarelas", "card.cor == amarelo"),
        (FORMAS, "depois de azul não pode pães", "if prev.cor == azul then card.forma != pão"),
        (FORMAS, "só lebrões", "card.forma == lebre"),
    ],
)  # fmt: skip
def test_a_deck_is_spoken_of_in_its_own_words(deck, sentence, formula):
    assert means(sentence, formula, deck)


@pytest.mark.parametrize(
    ("deck", "formula", "said"),
    [
        (FORMAS, "card.cor == amarelo", "Só vale carta amarela."),
        (FORMAS, "card.cor == rosa and card.forma == círculo", "Só vale círculo rosa."),
        (FORMAS, "card.cor == amarelo and card.forma == lebre", "Só vale lebre amarela."),
        (None, "count(it.rank == card.rank) == 0", "Não pode repetir valor que já está na trilha."),
    ],
)
def test_sentences_are_as_a_player_would_say_them(deck, formula, said):
    assert parse_rule(formula, deck).describe("pt") == said


@pytest.mark.parametrize("lang", [None, "en", "pt"])
@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("no hearts", "card.suit != hearts"),
        ("no reds", "card.color == black"),
        ("no 7", "card.rank != 7"),
        ("nao pode as", "card.rank != ace"),
        ("so as vermelhas", "card.color == red"),
    ],
)
def test_a_small_word_is_never_lost_to_another_sense(sentence, formula, lang):
    assert means(sentence, formula, lang=lang)


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("face cards are fine, except after a red", "if prev.color == red then not card.face"),
        ("it can be any suit but the number has to be from three to ten", "card.rank in 3..10"),
        ("a que não for preta não entra", "card.color == black"),
        ("só as pretas precisam descer", "if card.color == black then card.rank < prev.rank"),
        ("the rank must differ from all previous ranks", "count(it.rank == card.rank) == 0"),
        ("you can't go lower, but a tie is fine", "card.rank >= prev.rank"),
    ],
)
def test_a_small_word_keeps_its_scope(sentence, formula):
    assert means(sentence, formula)


HIGHER, ACE_HIGH = "card.rank > prev.rank", "card.high_rank > prev.high_rank"
ONE_UP, ONE_DOWN = "card.rank == prev.rank + 1", "card.rank == prev.rank - 1"


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("Do 8 ao ás", ["card.high_rank >= 8"]),
        ("Do valete ao ás", ["card.high_rank >= 11"]),
        ("De 10 a ás", ["card.high_rank >= 10"]),
        ("do 8 pro ás", ["card.high_rank >= 8"]),
        ("between jack and ace", ["card.high_rank >= 11"]),
        ("J-A", ["card.high_rank >= 11"]),
        ("do 8 ao ás de copas", ["card.high_rank >= 8 and card.suit == hearts"]),
        ("do rei ao valete", ["card.face"]),
        ("from 5 down to ace", ["card.rank <= 5"]),
        ("do 5 ao ás", ["card.rank <= 5", "card.high_rank >= 5"]),
        ("do 2 ao ás", []),
        ("do rei ao ás", []),
        ("2-A", []),
        ("from 3 down to 9", []),
        ("sobe um, dando a volta do rei pro ás", ["(card.rank - prev.rank) % 13 == 1"]),
    ],
)
def test_a_range_is_never_read_as_its_two_ends(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("Maior que a anterior, o ás é a maior", [ACE_HIGH]),
        ("Maior que a anterior; o ás é a maior carta", [ACE_HIGH]),
        ("Maior que a anterior, a carta mais alta é o ás", [ACE_HIGH]),
        ("Maior que a anterior, o ás é maior que o rei", [ACE_HIGH]),
        ("higher than the last; the ace is the highest card", [ACE_HIGH]),
        ("higher than the last, aces are higher", [ACE_HIGH]),
        ("Maior que a anterior, o ás é o menor", [HIGHER]),
        ("higher than the last, king is highest", [HIGHER]),
        ("Maior que a anterior, o 2 é o menor", []),
        ("ace higher than the last", []),
    ],
)
def test_a_remark_may_say_which_card_is_highest(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("Uma a mais que a anterior", [ONE_UP]),
        ("Uma carta a menos que a anterior", [ONE_DOWN]),
        ("same suit and one more than the last", [f"card.suit == prev.suit and {ONE_UP}"]),
        ("exatamente uma acima da anterior", [ONE_UP]),
        ("Uma acima ou uma abaixo da anterior", [f"{ONE_UP} or {ONE_DOWN}"]),
        ("Uma acima da anterior", [ONE_UP, HIGHER]),
        ("Uma abaixo da anterior", [ONE_DOWN, "card.rank < prev.rank"]),
        ("one card above the last", [ONE_UP, HIGHER]),
        ("Uma maior que a anterior", [HIGHER]),
        ("each one bigger than the last", [HIGHER]),
        ("uma acima de 7", ["card.rank > 7"]),
    ],
)
def test_one_may_be_a_step_or_an_article(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("Só 2, 3 ou 4 de paus", ["card.rank in 2..4 and card.suit == clubs"]),
        ("Só valete, dama ou rei de copas", ["card.face and card.suit == hearts"]),
        ("Só vale valete, dama ou rei de copas", ["card.face and card.suit == hearts"]),
        ("Não vale 7 nem 8 de copas", ["not (card.rank in 7..8 and card.suit == hearts)"]),
        ("neither 7 nor 8 of hearts", ["not (card.rank in 7..8 and card.suit == hearts)"]),
        ("Play only red jacks or queens", ["card.rank in 11..12 and card.color == red"]),
        ("Só vale valete, ou dama de copas", ["card.rank == 11 or card.rank == 12 and card.suit == hearts"]),
        ("only kings or the queen of hearts",
         ["card.rank >= 12 and card.suit == hearts",
          "card.rank == 13 or card.rank == 12 and card.suit == hearts"]),
        ("ás ou figura de copas",
         ["card.high_rank >= 11 and card.suit == hearts",
          "card.rank == 1 or card.face and card.suit == hearts"]),
    ],
)  # fmt: skip
def test_a_suit_after_a_list_is_not_left_to_its_last_value(sentence, formulas):
    assert may_mean(sentence, formulas)


RED, EVEN = "card.color == red", "card.parity == even"
TURNS = "card.color != prev.color"


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("preto e depois vermelho", [TURNS, "if prev.color == black then card.color == red"]),
        ("odd, then even", ["card.parity != prev.parity", f"if prev.parity == odd then {EVEN}"]),
        ("red then even", [f"if prev.color == red then {EVEN}", f"if {RED} then {EVEN}"]),
        ("vermelha depois preta depois vermelha", [TURNS]),
        ("red, black, red, repeat", [TURNS, "card.color repeats [red, black, red]"]),
        ("figura manda descer", ["if prev.face then card.rank < prev.rank"]),
        ("uma sim uma não preta",
         [TURNS, *(f"if position % 2 == {odd} then card.color == black" for odd in (0, 1))]),
        ("never the same number twice", ["card.rank != prev.rank", "count(it.rank == card.rank) == 0"]),
    ],
)  # fmt: skip
def test_a_sequence_is_read_in_the_order_of_play(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("carta ímpar, tipo 3 5 7", ["card.parity == odd"]),
        ("descending, e.g. K 9 4", ["card.rank < prev.rank"]),
        ("no faces, like kings or queens", ["not card.face"]),
        ("evens (2, 4, 6 etc)", [EVEN]),
        ("carta ímpar, tipo 2 4 6", []),
        ("going down, like 2 5 9", []),
        ("drops by two each time, so 10, 8, 6", ["card.rank == prev.rank - 2"]),
        ("goes up by three, i.e. 3, 6, 9", ["card.rank == prev.rank + 3"]),
        ("same suit, so 2 of hearts, 5 of hearts", ["card.suit == prev.suit"]),
        ("sobe 1, então 4, 5, 6", [ONE_UP]),
        ("sobe um, assim: valete, dama, rei", [ONE_UP]),
        ("múltiplo de 3, ou seja 3, 6, 9, 12", ["card.rank % 3 == 0"]),
        ("goes up by two, so 3, 6, 9", []),
        ("sobe dois: 3, 6, 9", []),
    ],
)
def test_an_example_adds_nothing_but_must_fit(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize("sentence", ["depois de vermelha, então 2, 4 ou 6", "if the last is red: 2, 4, 6"])
def test_numbers_that_complete_a_case_are_no_example(sentence):
    assert means(sentence, "if prev.color == red then card.rank in {2, 4, 6}")


BLACK_ODD, KING = "card.color == black and card.parity == odd", "card.rank == king"


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("black and odd or a king", [BLACK_ODD, f"{BLACK_ODD} or {KING}"]),
        ("preta e ímpar ou rei", [BLACK_ODD, f"{BLACK_ODD} or {KING}"]),
        ("vermelha ou rei e ímpar", [f"{RED} or {KING}", f"({RED} or {KING}) and card.parity == odd"]),
        ("a king or black and odd", [f"{BLACK_ODD} or {KING}"]),  # either way
        ("preta e ímpar, ou rei", [f"{BLACK_ODD} or {KING}"]),
        ("either black and odd or a king", [f"{BLACK_ODD} or {KING}"]),
        ("red and even or black and odd", [f"{RED} and {EVEN} or {BLACK_ODD}"]),
    ],
)
def test_a_bare_and_beside_an_or_is_grouped_both_ways(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("only black cards? no clue", ["card.color == black"]),
        ("sobe um, sem dar a volta", [ONE_UP]),
        ("no numbers, just faces", ["card.face"]),
        ("reds only, no faces", [f"{RED} and not card.face"]),
        ("par não é?", [EVEN]),
        ("!figura", ["not card.face"]),
        ("par (nada está certo)", []),
        ("vermelha? acho que não", []),
        ("not always black", []),
    ],
)
def test_a_negation_stays_in_its_clause(sentence, formulas):
    assert may_mean(sentence, formulas)


@pytest.mark.parametrize(
    "sentence",
    [
        "só vale carta menor que o ás",
        "red spades",
        "figura menor que 5",
        "figura, rei",
        "mesma cor e cor diferente",
        "only evens, except kings",
        "lower than the last black card",
        "maior que a anterior, rei vale 10",
    ],
)
def test_a_part_that_is_idle_or_impossible_gives_no_reading(sentence):
    assert read_rule(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "texts"),
    [
        ("só copas, nada de preta", {"card.suit == hearts"}),
        ("cant repeat suit or colour", {TURNS}),
        ("the card must not be a club", {"card.suit != clubs"}),
        ("vermelha ou preta e par", {EVEN, f"{RED} or {EVEN}"}),
    ],
)
def test_what_is_said_twice_is_read_once(sentence, texts):
    assert {rule.text for rule in read_rule(sentence)} == texts


@pytest.mark.parametrize("name", ["força", "soma", "salto"])
def test_a_word_of_the_deck_has_no_other_sense(name):
    deck = load_deck({"attributes": {"bicho": ["gato", "sapo"], name: [1, 2, 3, 4]}})
    assert means(f"não vale sapo com {name} menor que 3", f"card.bicho == gato or card.{name} >= 3", deck)
    assert means(f"só {name} par", f"card.{name} % 2 == 0", deck)


@pytest.mark.parametrize(
    "sentence", ["vermelha, aliás, preta", "só vermelha, blorp", "só vermelha 🙂", "", "…"]
)
def test_what_is_not_accounted_for_gives_no_reading(sentence):
    assert read_rule(sentence) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "it doesn't have to be red",
        "não precisa ser vermelha",
        "the colour of my shirt",  # not `shift`
        "my red card didn't work",
        "would the seven of hearts work?",
        "damn, it was red",
        "that 8 got in, so even and below 10?",
        "the 4 was accepted, so even?",
        "o 8 foi aceito, então par?",
        "what about the reds?",
        "e as figuras?",
        "que tal as pretas?",
        "I doubt it's red",
        "usually black",
        "higher than the next card",
        "o rei é maior que a dama",
        "a mesma cor da última que foi pro lixo",
    ],
)
def test_talk_that_resembles_a_rule_gives_no_reading(sentence):
    assert read_rule(sentence) == []


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(
    ("deck", "formula"),
    [
        (None, "card.color != (if prev.rank >= prev2.rank then prev.color else prev2.color)"),
        (None, "card.rank != king or prev.rank != king or prev2.rank != king or prev3.rank != king"),
        (None, "card.color == black or prev.color == black or prev2.color == black"),
        (None, "card.face or prev.color == red or prev2.rank == 3"),
        (None, "(if card.color == black then card.rank else -card.rank) <= -8"),
        ("shapes", "if card.number <= 2 then card.number == 1 or prev.number == 1"),
        ("iberian", "if card.rank not in 7..10 then card.parity == odd"),
        ("iberian", "card.rank not in 3..4 or card.suit == swords"),
    ],
)
def test_nested_and_negated_lists_read_back(deck, formula, lang):
    assert means(parse_rule(formula, deck).describe(lang), formula, deck, lang)


def test_an_ambiguous_sentence_gives_its_readings_and_what_tells_them_apart():
    error = pickle.loads(pickle.dumps(refusal("vermelha ou preta e par")))
    assert error.code == "reading.ambiguous"
    assert list(error.facts["readings"]) == [rule.text for rule in read_rule("vermelha ou preta e par")]
    for text, told in zip(error.facts["readings"], error.facts["explained"], strict=True):
        assert parse_rule(text).accepts(told.facts["card"]) == (told.facts["verdict"] == "accepts")
        assert parse_rule(text).describe("pt") in error.in_language("pt")


@pytest.mark.parametrize("word", ["bonita", "esquisita"])  # the second is known, but only as table talk
def test_unknown_words_are_named(word):
    error = refusal(f"só vale carta {word}", "pt")
    assert (error.code, error.in_language("pt")) == ("reading.not_understood", f"não entendi '{word}'")


@pytest.mark.parametrize(
    ("sentence", "topic"),
    [
        ("Não pode o naipe da última carta da Trilha de Erros", "errors"),
        ("maior que a última carta recusada", "errors"),
        ("O nome da carta começa com D", "spelling"),
        ("higher than any card in the player's hand", "players"),
    ],
)
def test_what_rules_cannot_see_is_said(sentence, topic):
    error = refusal(sentence)
    assert (error.code, error.facts["topic"]) == ("reading.beyond", topic)


def test_a_mistyped_formula_keeps_its_own_error():
    assert isinstance(refusal("card.colr == red"), ParseError)


@pytest.mark.parametrize("sentence", ["red or " * 1400 + "odd", "red or even and " * 29 + "odd"], ids=len)
def test_work_is_bounded(sentence):
    assert refusal(sentence).code == "reading.too_intricate"


def test_one_budget_covers_every_parse_of_a_sentence(monkeypatch):
    sentence = "a soma com a anterior passa de 10 ou é figura"
    monkeypatch.setattr(reader, "CHART_STEPS", 100)
    assert refusal(sentence).code == "reading.too_intricate"
    assert gc.isenabled()
    monkeypatch.undo()
    assert read_rule(sentence)


def test_the_searches_between_readings_share_a_budget(monkeypatch):
    allowed = []

    def counted(*arguments, steps, **options):
        allowed.append(steps)
        return explore(*arguments, steps=steps, **options)

    monkeypatch.setattr(equivalence, "explore", counted)
    sentence = "higher than the card three back and lower than the card two back or odd and red"
    assert refusal(sentence).code == "reading.ambiguous"
    assert 0 < sum(allowed) <= 6 * SEARCH_STEPS < MAX_STEPS
