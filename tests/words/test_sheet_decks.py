"""A deck from a spreadsheet, read and spoken of as its designer would. The sentences are model-labelled."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from experiments.sentences import outcome
from solver_ai import generate, load_deck, parse_layout, parse_rule, read_rule
from solver_ai.guidebook.hints import hints

from .test_read import SENTENCES, means

DECKS = Path(__file__).parent / "decks"
BICHOS, PRATOS = (load_deck(DECKS / f"{name}.csv") for name in ("bichos", "pratos"))


def sheet(folder, *rows):
    (folder / "deck.csv").write_text("\n".join(rows), "utf-8")
    return load_deck(folder / "deck.csv")


@pytest.mark.parametrize(("name", "least"), [("bichos", 15), ("pratos", 16), ("criaturas", 16)])
def test_a_designers_sentences_are_read_rightly_or_refused(name, least):
    deck = load_deck(DECKS / f"{name}.csv")
    with (SENTENCES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        results = Counter(outcome(row, read_rule(row["sentence"], deck=deck)) for row in csv.DictReader(file))
    assert results["misread"] == 0
    assert results["right"] >= least


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("bicho do mesmo bioma", "card.bioma == prev.bioma"),
        ("mesmo bioma e bicho diferente", "card.bioma == prev.bioma and card.bicho != prev.bicho"),
        ("mesmo bioma do primeiro bicho", "card.bioma == first.bioma"),
        ("nunca dois bichos iguais seguidos", "card.bicho != prev.bicho"),
        ("depois de um bicho noturno, outro bicho noturno", "if prev.noturno then card.noturno"),
        ("depois de uma onça, qualquer outro bicho", "if prev.bicho == onça then card.bicho != onça"),
        ("mais força que o bicho anterior", "card.força > prev.força"),
        ("só onças noturnas", "card.bicho == onça and card.noturno"),
        ("Só vale carta de bicho onça.", "card.bicho == onça"),
    ],
)
def test_the_first_columns_name_may_mean_a_card_or_the_attribute(sentence, formula):
    assert means(sentence, formula, BICHOS)


def test_one_of_several_numbers_is_compared_by_its_name_or_its_adjective(tmp_path):
    rows = (f"{name},{a},{b}" for name in ("bus", "tram") for a in (1, 2, 3) for b in (1, 2, 3))
    deck = sheet(tmp_path, "Vehicle,Speed,Weight", *rows)
    assert means("higher weight than the previous vehicle", "card.weight > prev.weight", deck)
    assert means("the vehicle must be slower than the last one", "card.speed < prev.speed", deck)
    assert read_rule("bigger than the last one", deck=deck) == []


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("card.bicho == onça and card.noturno", "Só vale onça noturna."),
        ("card.bioma == mata_atlântica", "Só vale carta do bioma Mata Atlântica."),
        ("if prev.bicho == jacaré then card.noturno", "Depois de um jacaré, só vale carta noturna."),
        ("card.força % 3 == 0", "Só vale carta de força múltipla de 3."),
    ],
)
def test_rules_are_described_in_the_designers_words(formula, said):
    assert parse_rule(formula, BICHOS).describe("pt") == said


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize("deck", [BICHOS, PRATOS], ids=["bichos", "pratos"])
def test_our_own_sentences_read_back(deck, lang):
    rules = [rule for _, rule in generate(60, deck=deck)]
    assert [rule.text for rule in rules if not means(rule.describe(lang), rule.text, deck, lang)] == []


def test_a_gender_goes_by_the_ending_unless_the_sheet_gives_it(tmp_path):
    assert hints(parse_rule("card.bioma == cerrado", BICHOS), "pt")[1] == "Observe o bioma da carta jogada."
    rows = "lebre (a);Norte;sim", "Lebre;Sul;não", "Capivara (O);Sul;não"
    deck = sheet(tmp_path, "Bicho;Grade (a);Legado (o)?", *rows)
    assert [card.code for card in deck.cards] == ["lebre-norte-true", "lebre-sul-false", "capivara-sul-false"]
    said = parse_rule("if prev.bicho == lebre then card.grade == sul", deck).describe("pt")
    assert said == "Depois de uma lebre, só vale carta da grade Sul."
    said = parse_rule("if prev.bicho == capivara then card.legado", deck).describe("pt")
    assert said == "Depois de um Capivara, só vale carta do tipo legado."


def test_a_card_is_shown_in_the_sheets_words_and_stored_by_its_code():
    layout = parse_layout("tucano mata atlantica 2 [onça do Cerrado 2 noturno]", BICHOS)
    assert layout.text(BICHOS.label) == "tucano-Mata Atlântica-2, [onça-Cerrado-2-noturno]"
    assert str(layout) == "tucano-mata_atlântica-2-false [onça-cerrado-2-true]"


@pytest.mark.parametrize(
    "rows",
    [
        (DECKS / "pratos.csv").read_text("utf-8").splitlines(),
        ["Voa,Bicho,Tem asas,Raro", "sim,pato,sim,não", "não,pato,não,sim", "não,gato,não,não"],
        ["Peça,Valor,Coringa", "rei,-1,não", "coringa,2,não", "rei,2,sim"],
        ["Voa,Nada", "sim,não", "não,não"],
    ],
)
def test_every_card_as_shown_is_read_back(tmp_path, rows):
    deck = sheet(tmp_path, *rows)
    cards = deck.cards + deck.cards[::-1]
    for spell in (deck.label, str):
        assert parse_layout(" ".join(map(spell, cards)), deck).cards == cards
