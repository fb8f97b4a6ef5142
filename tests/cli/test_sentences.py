"""Commands take sentences, say back how they read them, and write ratings to a spreadsheet."""

import io
from pathlib import Path

import pytest

import solver_ai
from solver_ai.support.tables import read_table
from tests.support.workbooks import save_workbook

RED = "só valem cartas vermelhas"
GAME = ["--rule", RED, "--agent", "random", "--rounds", 2, "--workers", 1]
IDEAS = [
    ["Nome", "Regra"],
    ["Sem sentido", "=xyzzy"],
    ["=1+1", RED],
    ["Erros", "maior que a última carta errada"],
]
QUICKLY = ["--precision", 50, "--workers", 1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", RED],
        ["compare", RED, "card.face"],
        ["compare", "card.face", RED],
        ["run", *GAME],
        ["match", *GAME],
        ["advise", "2♥ [3♣]", "--guess", f"{RED}: um elemento"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_sentence_is_said_back_once_beside_the_json(solver, arguments):
    done = solver(*arguments, "--lang", "pt", "--json")
    assert done.json
    assert done.err.count("Entendi") == 1
    assert "[carta.cor ==" in done.err


def test_a_formula_is_not_said_back(solver):
    assert not solver("check", "card.face").err


def test_a_sentences_error_names_its_words_in_the_users_language(solver):
    done = solver("check", "não pode xyzzy", "--lang", "pt")
    assert (done.code, done.err) == (2, "erro: não entendi 'xyzzy'\n")


def test_the_library_takes_sentences_too():
    assert solver_ai.compare(RED, "only red cards").equivalent
    assert solver_ai.Game(rule=RED).rule == solver_ai.check(RED).rule


@pytest.mark.parametrize(
    ("card", "stored"),
    [
        ("Nada está correto", "nothing"),
        ("nothing right", "nothing"),
        ("um elemento", "one"),
        ("One element", "one"),
        ("dois ou mais elementos estão corretos", "two_or_more"),
        ("2+", "two_or_more"),
    ],
)
def test_advice_takes_a_feedback_cards_own_name(card, stored):
    def advice(feedback):
        return solver_ai.advise("2♥ [3♣] 4♦", guesses=[("card.color == red and card.face", feedback)])

    assert advice(card).hypotheses == advice(stored).hypotheses


def test_a_guess_in_words_costs_nothing_until_it_is_confirmed(solver, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"a\nsó figuras\n\nn\nxyzzy\n{RED}\ns\n"))
    Path("rules.txt").write_text("só vale copas ou ouros", "utf-8")
    done = solver(
        "play", "--rules", "rules.txt", "--mode", "solo", "--rounds", 1, "--out", "a", "--lang", "pt"
    )
    assert done.out.count("Entendi assim") == 2
    assert "não entendi 'xyzzy'" in done.out
    assert "copas" not in done.err  # the secret is not said back
    assert list(solver_ai.load("a").turns.feedback.dropna()) == ["correct"]


@pytest.mark.parametrize("out", ["notas.csv", "notas.xlsx"])
def test_good_rows_are_rated_and_each_bad_one_gets_its_reason(solver, tmp_path, out):
    save_workbook(tmp_path / "ideias.ods", IDEAS)
    for _ in range(2):  # our own file is written over
        done = solver("rate", "--rules", "ideias.ods", "--lang", "pt", "--out", out, *QUICKLY)
        assert done.code == 2
        assert "2 de 3 regras ficaram sem nota" in done.err
    (table,) = read_table(tmp_path / out, "file", lambda cells: "regra" in cells)
    assert [row.cells[:2] for row in table.rows] == IDEAS[1:]
    tiers, reasons = (
        [row.cells[table.column(title)] for row in table.rows]
        for title in ("nível", "por que ficou sem nota")
    )
    assert list(map(bool, tiers)) == [False, True, False] == [not reason for reason in reasons]
    assert "Trilha de Erros" in reasons[2]


@pytest.mark.parametrize("out", ["ideias.xlsx", "other.xlsx", "notas.pdf"])
def test_ratings_overwrite_no_file_of_the_users(solver, tmp_path, out):
    files = [save_workbook(tmp_path / name, IDEAS) for name in ("ideias.xlsx", "other.xlsx")]
    before = [file.read_bytes() for file in files]
    done = solver("rate", "--rules", "ideias.xlsx", "--out", out)
    assert (done.code, done.out) == (2, "")
    assert [file.read_bytes() for file in files] == before


def test_edited_ratings_are_not_written_over(solver):
    solver("rate", "card.face", "--out", "notas.csv", *QUICKLY)
    Path("notas.csv").write_bytes(
        edited := Path("notas.csv").read_bytes().replace(b"card.face", b"Royals", 1)
    )
    assert solver("rate", "card.face", "--out", "notas.csv", *QUICKLY).code == 2
    assert Path("notas.csv").read_bytes() == edited


def test_a_file_in_place_of_a_rule_is_pointed_out(solver):
    assert "escreva --rules antes" in solver("rate", "ideias.xlsx", "--lang", "pt").err
