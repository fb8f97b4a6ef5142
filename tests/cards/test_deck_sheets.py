"""Decks from spreadsheets."""

import pytest

from solver_ai import InputError, check, load_deck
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
