"""A guide's sheet, edited and given back; and symbols that the font lacks."""

import csv
import io
import warnings
from pathlib import Path

import pandas as pd
import pytest

import solver_ai
from solver_ai import InputError, load_deck, load_rules, parse_rule
from solver_ai.guidebook.card_faces import spelt_out
from solver_ai.guidebook.edits import Edits, read_edits
from solver_ai.guidebook.hints import hints, without_stale
from solver_ai.support.messages import LANGUAGES
from solver_ai.words.lexicon import Words

from .test_box import pages, save_rows, sheet_rows

OLD, NEW = "card.suit in {spades, diamonds}", "card.rank > prev.rank or card.color != prev2.color"


@pytest.fixture(scope="module")
def book():
    return solver_ai.guide({"Minha": OLD}, edition="box", lang="pt")


@pytest.fixture
def row(book):
    return sheet_rows(book)[0]


def edits_of(row, folder):
    path = save_rows(folder / "edited.csv", [row], "utf-8")
    return read_edits(path, load_rules(path), levels=True)[0][0]


@pytest.mark.parametrize("rule", [NEW, "card.suit in {spades, hearts}", f"{OLD} or card.face"])
@pytest.mark.parametrize("edition", ["box", "study"])
def test_a_changed_rule_gets_the_entry_that_it_would_have_had(edition, rule, tmp_path):
    text = solver_ai.guide({"Mine": OLD}, edition=edition).data("csv").decode("utf-8-sig")
    rows = [row | {"rule": rule} for row in csv.DictReader(io.StringIO(text))]
    again = solver_ai.guide(save_rows(tmp_path / "g.csv", rows, "utf-8"), edition=edition)
    assert again.data("csv") == solver_ai.guide({"Mine": rule}, edition=edition).data("csv")


def test_what_the_designer_wrote_outlives_a_change_of_rule(row, tmp_path):
    row |= {
        "regra": NEW,
        "nível": "Extremo",
        "frase": "Dance conforme a música.",
        "dica 2": "Observe as cores.",
    }
    row["dica 1"] += " Boa sorte!"
    assert edits_of(row, tmp_path) == Edits(
        "impossible", "Dance conforme a música.", "Boa sorte!", "Observe as cores."
    )


def test_our_words_are_the_designers_where_the_rule_is_unchanged(book, row, tmp_path):
    assert edits_of(row | {"dica 2": "Pense em divisores."}, tmp_path) == Edits(
        book.entries[0].rating.tier, hint_2="Pense em divisores."
    )


def test_old_wording_goes_from_a_sheet_without_computed_columns(row, tmp_path):
    row = {name: row[name] for name in ("frase", "dica 1", "dica 2")} | {"regra": NEW}
    assert edits_of(row, tmp_path) == Edits(outdated=row["frase"])


def test_a_designers_sentence_for_the_old_rule_is_left_out_and_named(row, tmp_path):
    edits = edits_of(row | {"regra": NEW, "frase": "só espadas ou ouros"}, tmp_path)
    assert edits.sentence == ""
    assert "“só espadas ou ouros”, is of another rule" in edits.remarks(parse_rule(NEW), "en")[0]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_hint_of_ours_is_known_for_one(lang):
    ours = {
        hint
        for suite in ("published", "novel")
        for _, rule in load_rules(suite)
        for hint in hints(rule, lang)
    }
    assert {without_stale(hint, parse_rule("true")) for hint in ours} == {""}


@pytest.mark.parametrize(("edition", "name"), [("box", "g.xlsx"), ("box", "g.csv"), ("study", "g.csv")])
def test_columns_of_notes_stay_with_their_rules(edition, name, tmp_path):
    (tmp_path / "mine.csv").write_text(
        f"rule,number,Notas,solver-876187c1\n{NEW},7a,testar com a Ana,\ncard.rank in {{1,2,3}},8b,,\n"
    )
    solver_ai.guide(tmp_path / "mine.csv", edition=edition, out=tmp_path / name)
    table = (
        pd.read_csv(tmp_path / name) if "csv" in name else pd.read_excel(tmp_path / name, engine="calamine")
    )
    found = {
        rule: list(notes)
        for rule, notes in zip(table.rule, table.astype(object).fillna("").values[:, -2:], strict=True)
    }
    assert (table.columns[-1], found.pop(NEW), *found.values()) == (
        "Notas",
        ["7a", "testar com a Ana"],
        ["8b", ""],
    )


def test_computed_columns_are_no_notes(solver):
    solver("rate", OLD, "--lang", "pt", "--workers", 1, "--out", "ratings.csv")
    solver_ai.guide([OLD], out="study.csv")
    for name in ("ratings.csv", "study.csv"):
        assert solver_ai.guide(name, edition="box").entries[0].edits.notes == ()


def test_a_sheet_made_from_an_edited_guide_is_replaced_only_from_that_guide(book, row, solver):
    def remake(source):
        return solver("guide", "--rules", source, "--out", "g.xlsx", "--out", "g.pdf", "--workers", 1)

    book.save("plain.csv")
    assert remake("plain.csv").code == 0
    for hint in ("Primeira.", "Segunda."):
        assert remake(save_rows(Path("edited.csv"), [row | {"dica 1": hint}], "utf-8")).code == 0
    kept = Path("g.xlsx").read_bytes()
    Path("edited.csv").unlink()
    for source in ("plain.csv", book.save("edited.csv")):
        assert "holds what was edited in edited.csv" in remake(source).err
    assert Path("g.xlsx").read_bytes() == kept
    solver_ai.guide("g.xlsx", edition="box").save("copy.csv")
    with pytest.raises(InputError, match="holds what was edited"):
        book.save("copy.csv")
    book.save("g.pdf")


@pytest.fixture
def animals(tmp_path):
    (path := tmp_path / "animals.toml").write_text(
        'copies = 3\n[attributes]\nanimal = ["owl", "fox", "star"]\nnumber = [1, 2, 3, 4, 5, 6]\n'
        '[symbols]\nowl = "🦉"\nfox = "🦊"\nstar = "★"\n'
        '[letters.en]\nowl = "O"\nfox = "F"\nstar = "S"\n',
        "utf-8",
    )
    return load_deck(path)


def test_a_pdf_has_words_for_the_symbols_that_its_font_lacks(animals):
    book = solver_ai.guide({"No 🦊": "card.number > 3"}, deck=animals, edition="box")
    cover, _, entry, *_ = pages(book.data("pdf"))
    assert all(shown in cover for shown in ("owl", "fox", "★"))
    assert ("1. No fox" in entry, "owl" in entry) == (True, True)
    assert "🦉" in book.data("html").decode()
    assert spelt_out(Words(animals, "en"), "🦉3 ★4") == "owl 3 ★4"


def test_plots_lack_no_glyph(animals):
    run = solver_ai.run(rule="card.number > 3", deck=animals, agents=["random"], rounds=1, log="turns")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        for figure in (solver_ai.plot_layout("O1 [F2] S3", deck=animals), solver_ai.plot_story(run, 0)):
            figure.savefig(io.BytesIO(), format="png")
