"""Decks from spreadsheets and TOML files."""

import pickle
import re

import pytest

from solver_ai import InputError, check, compare, load_deck, parse_layout, parse_rule, run
from tests.support.workbooks import Formula, Merged, save_workbook

ROWS = [
    ["Forma", "Cor", "Número", "Cópias"],
    ["círculo", "amarelo", 1, 3],
    ["estrela", "azul", 2, 1],
    ["estrela", "amarelo", 3, 2],
    ["círculo", "azul", 3, 1],
]
TEXT = "".join(";".join(map(str, row)) + "\n" for row in ROWS)
CARDS = {"círculo-amarelo-1": 3, "estrela-azul-2": 1, "estrela-amarelo-3": 2, "círculo-azul-3": 1}


def saved(folder, text):
    (folder / "baralho.csv").write_text(text, "cp1252")
    return load_deck(folder / "baralho.csv")


def cards(deck):
    return {card.code: copies for card, copies in zip(deck.cards, deck.copies, strict=True)}


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "Meu baralho\n\n" + TEXT.replace(";", ","),
        TEXT.replace("círculo;azul", "Circulo ;AZUL"),
        TEXT.replace("estrela;amarelo", "estrela;amarela"),
        TEXT.replace(";2;1", ";2,0;") + "estrela;azul;1;0\n",
        TEXT.replace(";1;3", ";1,00E+00;0.3e1"),
        TEXT.replace("Cópias", "Qtd.;Remarks").replace(";1;3", ";1;3;rever, talvez"),
        "".join(f"{n or ''};{line}\n" for n, line in enumerate(TEXT.splitlines())),
    ],
)
def test_a_row_is_a_card(tmp_path, text):
    assert cards(saved(tmp_path, text)) == CARDS


@pytest.mark.parametrize("name", ["baralho.xlsx", "baralho.ods"])
def test_a_workbook_gives_the_same_deck_as_its_csv(tmp_path, name):
    book = save_workbook(tmp_path / name, [["Nome", "Regra"], ["Azuis", "só azuis"]], [["Baralho"], *ROWS])
    assert load_deck(book) is saved(tmp_path, TEXT)


def test_yes_and_no_make_a_flag(tmp_path):
    assert saved(tmp_path, "Número;Trunfo?\n1;Sim\n2;não\n").attributes["trunfo"].of_card == (True, False)


@pytest.mark.parametrize(
    ("sentence", "formula", "said"),
    [
        ("só cartas amarelas", "card.cor == amarelo", "amarela"),
        ("só valem cartas azuis", "card.cor == azul", "azu"),
        ("não pode estrelas", "card.forma != estrela", "círculo"),
    ],
)
def test_its_words_have_genders_and_plurals(tmp_path, sentence, formula, said):
    found = check(sentence, deck=saved(tmp_path, TEXT), lang="pt")
    assert found.rule.fingerprint == check(formula, deck=found.rule.deck).rule.fingerprint
    assert said in found.description


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.partition("\n")[2], "needs a row of headings"),
        ("sol;azul\nsol;verde\nlua;azul\n", "needs a row of headings"),
        (TEXT + "Total;;;7\n", "line 6: 'Cor' has no value"),
        (TEXT.replace(";1;3", ";1;1.000"), "line 2: the copies must be"),
        (TEXT.replace(";2;1", ";2,5;1"), "line 3: 'Número' is a column of whole numbers"),
        (TEXT.replace(";2;1", ";2;1;x"), "line 3: column 5 holds something"),
        (TEXT.replace("Forma", "cor"), "two columns are headed"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused_with_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        saved(tmp_path, text)


@pytest.mark.parametrize("name", ["baralho.xlsx", "baralho.ods"])
def test_copies_may_be_merged_or_computed_and_remarks_may_fail(tmp_path, name):
    rows = [
        ["Forma", "Cópias", "Obs"],
        ["sol", Merged("3", 2), Formula("#REF!")],
        ["lua", None, Formula()],
        ["mar", Formula(2)],
    ]
    assert cards(load_deck(save_workbook(tmp_path / name, rows))) == {"sol": 3, "lua": 3, "mar": 2}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("a.xlsx", "", "column D has a formula with no saved value"),
        ("a.xlsx", 0, "column D has a formula with no saved value"),  # XlsxWriter's stand-in
        ("a.ods", "", "column D has a formula with no saved value"),
        ("a.xlsx", "#DIV/0!", "the spreadsheet saved the error #DIV/0! in column D"),
        ("a.ods", "#DIV/0!", "the spreadsheet saved the error #DIV/0! in column D"),
        ("a.ods", "Err:502", "the spreadsheet saved the error Err:502 in column D"),
    ],
)
def test_a_formula_without_a_value_is_refused_by_its_place(tmp_path, name, value, message):
    with pytest.raises(InputError, match=f"{name}, line 6: {message}"):
        load_deck(save_workbook(tmp_path / name, [*ROWS, ["sol", "azul", 1, Formula(value)]]))


def test_cards_in_a_second_tab_are_not_lost(tmp_path):
    with pytest.raises(InputError, match=r"several tabs \(Sheet1, Sheet2\)"):
        load_deck(save_workbook(tmp_path / "a.xlsx", ROWS[:3], ROWS[:1] + ROWS[3:]))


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
