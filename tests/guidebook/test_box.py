"""The box edition, as a family reads it and a designer edits it."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pypdfium2
import pytest

import solver_ai
from experiments.hint_trial import cards_played
from solver_ai import InputError, load_deck, load_rules, parse_rule
from solver_ai.game.master import NamedRule
from solver_ai.game.setup import make_setup
from solver_ai.guidebook.edits import means, stock_sentence
from solver_ai.guidebook.families import (
    family_of,
    gist_of,
    names_for,
    needs_arithmetic,
    outline_of,
    translated,
)
from solver_ai.guidebook.guide import box_pdf
from solver_ai.guidebook.hint_check import HintCheck
from solver_ai.support.messages import LANGUAGES, templates

from .test_guide import Page

RESULTS = Path(__file__).parents[2] / "results"
MARKUP = '<b>x</b> & <img src="none.png"/>'
OWN = {
    MARKUP: "if prev.color == black then card.face",
    "=1+1": "card.color == red",
    "third": "card.color != prev2.color",
}


@pytest.fixture(scope="module")
def own():
    return solver_ai.guide(OWN, edition="box", lang="pt")


@pytest.fixture(scope="module")
def hint_check():
    return HintCheck(load_deck())


def pages(data):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(data)]


def sheet_rows(book):
    return list(csv.DictReader(io.StringIO(book.data("csv").decode("utf-8-sig")), delimiter=";"))


def save_rows(path, rows, encoding="cp1252"):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_the_booklet_is_a5_folds_and_shows_each_entry_whole_on_the_page_that_the_index_names(own):
    data = own.data("pdf")
    text = pages(data)
    assert pypdfium2.PdfDocument(data)[0].get_size() == pytest.approx((419.5, 595.3), abs=0.1)
    assert len(text) % 4 == 0
    assert "Guia de sugestões" in text[0]
    assert "Como ser o Mestre" in text[1]
    index = next(page for page in text if page.startswith("Índice"))
    for entry in own.entries:
        page = text[int(re.search(re.escape(entry.name) + r" [●○]+ (\d+)", index)[1]) - 1]
        assert all(said in page for said in (entry.name, entry.sentence, *entry.hints, *entry.elements))
    assert not re.search(r"==|%|carta\.cor", " ".join(text))
    assert data == own.data("pdf")


def test_cards_to_cut_out_hold_the_same_entries(own):
    (sheet,) = pages(replace(own, cut_out=True).data("pdf"))
    assert all(entry.sentence in sheet for entry in own.entries)


def test_users_text_stays_text_and_a_long_one_stays_on_its_page(own):
    first = own.entries[0]
    wordy = replace(first, edits=first.edits._replace(sentence=MARKUP, hint_1="muito " * 400 + "longa"))
    book = replace(own, entries=(wordy,))
    assert all(said in pages(book.data("pdf"))[2] for said in (MARKUP, "muito longa", "Elemento"))
    page = Page(book.data("html").decode())
    assert (MARKUP in page.text, page.tags["img"], page.tags["script"]) == (True, 0, 0)
    assert "'=1+1" in [row["nome"] for row in sheet_rows(own)]


def test_no_case_is_left_open(own):
    entries = {entry.name: entry for entry in own.entries}
    assert entries[MARKUP].sentence.endswith("depois de uma carta vermelha, vale qualquer carta.")
    assert entries[MARKUP].opening == "Qualquer carta pode abrir a trilha."
    assert entries["third"].opening.startswith("As duas primeiras")
    assert entries["=1+1"].opening == ""
    picky = replace(own.entries[0].rating, rule=parse_rule("card.face and card.color != prev.color"))
    assert "recuse só" in replace(own.entries[0], rating=picky).opening


def test_a_designers_edits_are_kept_and_a_changed_meaning_is_pointed_out(own, solver, tmp_path):
    rows = {row["nome"]: row for row in sheet_rows(own)}
    rows["third"] |= {"nome": "Eco; eco", "nível": "difícil", "dica 2": "Olhe para trás!"}
    rows["'=1+1"] |= {"nível": "Fácil", "frase": "Só vale carta preta."}
    rows[MARKUP] |= {"nível": "Fácil", "frase": "Depois de preta, só figura."}
    save_rows(tmp_path / "meu.csv", [rows["third"], rows[MARKUP], rows["'=1+1"]])
    ran = solver("guide", "--rules", "meu.csv", "--lang", "pt", "--out", "g.pdf", "--workers", 1)
    assert ran.code == 0, ran.err
    text = " ".join(pages((tmp_path / "g.pdf").read_bytes()))
    kept = [f"1. {MARKUP}", "Depois de preta, só figura.", "2. =1+1", "Só vale carta preta."]
    places = [text.index(said) for said in [*kept, "3. Eco; eco ●●● Difícil", "Olhe para trás!"]]
    assert places == sorted(places)
    remarks = re.findall(r"Regra (\d) \(.*?\): (\w+ \w+ \w+)", " ".join(ran.err.split()))
    assert [number for number, start in remarks if start != "fica com o"] == ["2"]
    assert [number for number, start in remarks if start == "fica com o"] == ["1", "3"]  # their levels
    assert "já não corresponde" in " ".join(ran.err.split())
    study = solver("guide", "--rules", "meu.csv", "--out", "g.md", "--workers", 1)
    assert "no longer means its rule" in " ".join(study.err.split())
    assert all(said in (tmp_path / "g.md").read_text("utf-8") for said in (kept[1], "Olhe para trás!"))


def test_a_sentence_that_cant_be_read_is_kept_with_a_remark(own):
    entry = own.entries[0]
    poetic = replace(entry, edits=entry.edits._replace(sentence="Dance conforme a música."))
    assert (entry.remarks, poetic.sentence) == ([], "Dance conforme a música.")
    assert "não foi possível conferi-la" in poetic.remarks[0]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_unedited_sheet_gives_the_same_booklet_in_another_language(own, suffix, tmp_path):
    again = solver_ai.guide(own.save(tmp_path / f"g.{suffix}"), edition="box")
    assert again.data("csv") == own.in_language("en").data("csv")


def test_only_a_file_that_nobody_has_edited_is_replaced(own, tmp_path):
    for suffix in ("pdf", "html", "xlsx", "csv"):
        path = own.save(own.save(tmp_path / f"g.{suffix}"))
    path.write_bytes(edited := path.read_bytes().replace(b"third", b"Eco"))
    with pytest.raises(InputError):
        own.save(path)
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("cells", "cause"), [({"nível": "tenso"}, "'tenso'"), ({"dica 1": "#NOME?"}, "#NOME")]
)
def test_a_bad_cell_is_refused_with_its_line(own, tmp_path, cells, cause):
    rows = sheet_rows(own)
    rows[1] |= cells
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        box_pdf(save_rows(tmp_path / "g.csv", rows))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "g.md", "--edition", "box"], ".pdf, .html"),
        (["--out", "g.html", "--edition", "deluxe"], "box or study"),
        (["--out", "g.html", "--edition", "study", "--cards"], "only the box"),
    ],
)
def test_bad_requests_are_refused(solver, arguments, cause):
    ran = solver("guide", *arguments)
    assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_another_deck_gets_a_sound_booklet():
    deck = "shapes"
    book = solver_ai.guide(edition="box", count=6, deck=deck, lang="pt")
    assert len({entry.name for entry in book.entries}) == 6
    for entry in book.entries:
        assert means(entry.sentence, entry.rule, "pt")
        assert not entry.remarks
        assert not entry.rule.misjudged(entry.example)
        assert entry.rating.solve_rate.mean >= 0.5
    assert deck in pages(book.data("pdf"))[0]


def test_a_hint_that_leaves_few_rivals_gives_the_rule_away(hint_check):
    assert hint_check.is_sound(parse_rule("card.color == red and card.parity == even"))
    assert not hint_check.is_sound(parse_rule("card.color != prev3.color and card.suit != first.suit"))


@pytest.mark.parametrize(
    ("rule", "needs"),
    [
        ("card.rank % 2 == 0", False),
        ("abs(card.rank - prev.rank) <= 2", False),
        ("card.rank % 3 == 0", True),
        ("card.rank + prev.rank <= 14", True),
        ("prime(card.rank)", True),
    ],
)
def test_what_counts_as_arithmetic(rule, needs):
    assert needs_arithmetic(parse_rule(rule)) == needs


@pytest.mark.parametrize(
    ("other", "twin", "same_gist"),
    [
        ("if prev.color == black then card.rank >= prev.rank", True, True),
        ("if prev.face then card.rank <= prev.rank", False, True),
        ("if prev.color == red then card.rank == prev.rank", False, False),
        ("card.color == red or card.rank <= prev.rank", False, False),
    ],
)
def test_which_rules_are_too_alike_for_one_box(other, twin, same_gist):
    one, other = parse_rule("if prev.color == red then card.rank <= prev.rank"), parse_rule(other)
    assert (outline_of(one) == outline_of(other), gist_of(one) == gist_of(other)) == (twin, same_gist)


def test_a_hint_saves_simulated_tables_cards():
    cards, _ = cards_played(
        [parse_rule("card.color != prev2.color")], make_setup("competitive", None, None, None), seed=0
    )
    assert cards[0, 0] > cards[0, 1] > cards[0, 2]


def test_names_never_repeat_and_have_twins():
    lists = [texts for code, texts in templates("guidebook").items() if code.startswith("names_")]
    assert all(texts["en"].count("|") == texts["pt"].count("|") for texts in lists)
    for lang in LANGUAGES:
        assert max(Counter(name for texts in lists for name in texts[lang].split(" | ")).values()) == 1
    rule = parse_rule("card.face")
    names = names_for(
        [*[NamedRule(rule.text, rule)] * 99, NamedRule("Clube Fechado", rule)], "pt", generated=True
    )
    assert (len(set(names)), names[0], names[-1]) == (100, "Peneira", "Clube Fechado")
    assert (translated("Carrossel", "en"), translated("Minha", "en")) == ("Carousel", "Minha")


def test_an_invented_name_stays_with_its_rule_however_the_list_changes():
    rules = [NamedRule(rule.text, rule) for _, rule in load_rules("box")]
    names = names_for(rules, "pt")
    assert len(set(names)) == 60
    assert names_for(rules[::-2], "pt") == names[::-2]
    assert [translated(name, "en") for name in names] == names_for(rules, "en")


@pytest.fixture(scope="module")
def flawed():
    rules = {"Tudo": "true", "Carousel": "card.color == red", "De novo": "card.suit in {hearts, diamonds}"}
    return solver_ai.guide(rules | {"Beco": "card.rank > prev.rank"}, edition="box", lang="pt")


def test_a_designers_name_is_kept_though_it_is_one_of_ours(flawed):
    assert flawed.entries[0].name == "Carousel"


def test_an_unplayable_or_repeated_rule_has_its_warning_for_a_level_in_every_format(flawed):
    assert [entry.as_dict()["tier"] for entry in flawed.entries[1:]] == ["unplayable"] * 2 + ["repeated"]
    cards, study = replace(flawed, cut_out=True), replace(flawed, edition="study")
    printed = [" ".join(pages(book.data("pdf"))) for book in (flawed, cards)]
    printed += [Page(book.text("html")).text for book in (flawed, cards)]
    assert all((text.count("Não dá para jogar"), text.count("Repetida")) == (2, 1) for text in printed)
    for text in (*printed, study.text("md"), study.text("html")):
        assert all(said in text for said in ("nenhuma carta vale", "mais de 85%", "é igual à regra 1"))
    assert "1 Regra Secreta pronta para jogar 3 para rever" in printed[0]
    assert [row["nível"] for row in sheet_rows(flawed)[1:]] == ["Não dá para jogar"] * 2 + ["Repetida"]


def test_a_flawed_rule_gets_a_level_once_it_is_mended_in_the_sheet(flawed, solver, tmp_path):
    rows = sheet_rows(flawed)
    save_rows(tmp_path / "meu.csv", [rows[1] | {"regra": "só figura"}, rows[2] | {"nível": "Fácil"}])
    ran = solver("guide", "--rules", "meu.csv", "--out", "g.pdf", "--bleed", "--workers", 1)
    assert "1 to revise" in " ".join(ran.out.split())
    text = " ".join(pages((tmp_path / "g.pdf").read_bytes()))
    assert ("1. Tudo ●" in text, "2. Beco ⚠ Unplayable" in text) == (True, True)


def test_a_page_holds_as_many_entries_as_fit(own):
    short = next(entry for entry in own.entries if entry.name == "=1+1")
    wordy = replace(short, edits=short.edits._replace(hint_1="muito " * 150))
    for entry, counts in ((short, [3, 1]), (wordy, [1, 1, 1, 1])):
        text = pages(replace(own, entries=(entry,) * 4).data("pdf"))
        assert [count for page in text if (count := page.count("Dica 2:"))] == counts


def test_with_bleed_the_trimmed_page_is_a5_and_the_cover_runs_past_it(own):
    edge = 3 * 72 / 25.4
    book = pypdfium2.PdfDocument(replace(own, bleed=True).data("pdf"))
    for page in book:
        assert page.get_trimbox() == pytest.approx((edge, edge, 419.5 + edge, 595.3 + edge), abs=0.1)
        assert page.get_bleedbox() == pytest.approx((0, 0, 419.5 + 2 * edge, 595.3 + 2 * edge), abs=0.1)
    cover = book[0].render().to_numpy()
    assert cover[1, 1].tolist() == cover[-2, -2].tolist() == cover[30, 30].tolist() != [255] * 3


def test_the_booklet_says_what_parity_is(own):
    assert "Paridade: ímpar (ás, 3, 5, 7, 9, valete, rei) ou par (2, 4," in pages(own.data("pdf"))[1]


def test_the_suite_is_fit_for_the_box(hint_check):
    rules = [rule for _, rule in load_rules("box")]
    assert len({rule.fingerprint for rule in rules}) == len(set(map(outline_of, rules))) == 60
    assert sum(map(needs_arithmetic, rules)) <= 6
    assert sum(family_of(a) == family_of(b) for a, b in pairwise(rules)) <= 6
    for rule in rules:
        checked = solver_ai.check(rule)
        assert 0.2 <= checked.acceptance_rate <= 0.65
        assert not checked.warnings
        assert hint_check.is_sound(rule)
        assert all(means(stock_sentence(rule, lang), rule, lang) for lang in LANGUAGES)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_committed_booklets_hold_the_suite(lang):
    rules = [rule for _, rule in load_rules("box")]
    assert [rule for _, rule in load_rules(RESULTS / f"guide-box-{lang}.csv")] == rules
    text = pages((RESULTS / f"guide-box-{lang}.pdf").read_bytes())
    assert all(stock_sentence(rule, lang) in " ".join(text) for rule in rules)
    easy = " ".join(page for page in text if page.startswith(("Easy rules", "Regras fáceis")))
    assert easy
    assert not [rule for rule in rules if needs_arithmetic(rule) and stock_sentence(rule, lang) in easy]
