"""The guide of suggested rules, as a designer gets it and a Master reads it."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import solver_ai
from solver_ai import InputError, load_deck, load_rules, parse_rule
from solver_ai.cards.layout import columns
from solver_ai.guidebook.card_faces import face
from solver_ai.guidebook.examples import example_layout
from solver_ai.guidebook.hints import hints
from solver_ai.studies.difficulty_model import shape_of
from solver_ai.words.lexicon import Words

RESULTS = Path(__file__).parents[2] / "results"
SCRIPT, FORMULA = "<script>alert(1)</script> [a](http://b.test) *c*", '=HYPERLINK("x")'
OWN = {
    SCRIPT: "if prev.color == black then card.face",
    FORMULA: "card.color == red",
    "climb": "card.rank > prev.rank",
}


@pytest.fixture(scope="module")
def own():
    return solver_ai.guide(OWN, players=3)


@pytest.fixture(scope="module")
def generated():
    return solver_ai.guide(count=6, deck="shapes", seed=1)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = Counter(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_an_entry_holds_all_that_a_master_needs(own):
    entry = next(entry for entry in own.in_language("pt").entries if entry.rating.name == SCRIPT)
    assert entry.sentence == "Depois de uma carta preta, só vale figura."
    assert entry.elements == ["a carta anterior é preta (ou o contrário)", "a carta é figura"]
    assert entry.hints == (
        "A carta anterior importa. A restrição só vale em certos casos.",
        "Observe a cor da carta anterior e o tipo (figura ou não) da carta jogada.",
    )
    page = Page(own.in_language("pt").text("html")).text
    for said in (entry.sentence, *entry.hints, *entry.elements, "jogadores simulados", "mesas de 3"):
        assert said in page
    assert entry.wrong_guesses
    assert all(guess.rule.describe("pt") in page for guess in entry.wrong_guesses)


def test_wrong_guesses_are_printed_with_their_feedback_card_and_share(own):
    entry = next(entry for entry in own.entries if entry.name == SCRIPT)
    mistakes = (parse_rule("card.face"), 0.5), (parse_rule("card.parity == even"), 0.1)
    rating = replace(entry.rating, mistaken_for=mistakes, rounds=100)
    text = replace(own, entries=(replace(entry, rating=rating),)).text("md")
    assert "Play only face cards. *one element*, 50% (40–60)" in text
    assert re.search(r"Play only even cards. \*nothing[ a-z]*\*, 10% \([56]–1[78]\)", text)
    assert "Rounds **100**" in text


def test_a_designers_rules_are_all_laid_out_with_their_warnings(own):
    assert {entry.rating.name for entry in own.entries} == set(OWN)
    for format in ("html", "md"):
        assert "a trail that no card extends" in own.text(format)
    assert "dead_end" in own.text("csv")


def test_the_page_runs_nothing_and_fetches_nothing(own):
    page = Page(own.text("html"))
    assert SCRIPT in page.text
    assert page.tags["script"] == 0
    assert page.tags["use"] == sum(len(entry.example) for entry in own.entries)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not re.search(r"url\(|@import", own.text("html"))


def test_names_stay_text_in_markdown(own):
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; \[a\](http\://b.test) \*c\*" in own.text("md")


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_csv_holds_no_formula_and_reads_back_as_a_rules_file(own, lang, tmp_path):
    guide = own.in_language(lang)
    cells = [cell for row in csv.reader(io.StringIO(guide.text("csv"))) for cell in row]
    assert "'" + FORMULA in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    assert dict(load_rules(guide.save(tmp_path / "guide.csv"))) == dict(load_rules(OWN))


def test_a_generated_guide_is_graded_varied_and_fit_to_play(generated):
    ratings = [entry.rating for entry in generated.entries]
    assert Counter(rating.tier for rating in ratings) == {"easy": 2, "medium": 2, "hard": 2}
    assert [rating.difficulty for rating in ratings] == sorted(rating.difficulty for rating in ratings)
    assert all(rating.in_reach and not rating.warnings for rating in ratings)
    assert len({shape_of(rating.rule) for rating in ratings}) >= 4
    assert [entry.name for entry in generated.entries] == [f"guide-0{number}" for number in range(1, 7)]


def test_a_seed_gives_the_same_guide_in_both_languages(generated):
    portuguese = solver_ai.guide(count=6, deck="shapes", seed=1, lang="pt")
    assert portuguese.text("md") == generated.in_language("pt").text("md") != generated.text("md")


@pytest.mark.parametrize("name", ["guide", "published"])
def test_examples_follow_their_rules_and_show_both_trails(name):
    for _, rule in load_rules(name)[::4]:
        layout = example_layout(rule)
        assert not rule.misjudged(layout)
        assert any(layout.accepted)
        assert not all(layout.accepted), rule.text
        assert max(Counter(card.index for card in layout.cards).values()) <= 2


def test_an_example_refutes_the_nearest_readings():
    rule = parse_rule("if prev.color == black then card.rank <= 7")
    mistake = parse_rule("if prev.suit == spades then card.rank <= 7")
    layout = example_layout(rule, [mistake])
    near = ["card.rank <= 7", *(f"if prev.color == black then card.rank <= {k}" for k in (6, 8))]
    assert all(parse_rule(other).misjudged(layout) for other in [mistake, *near])


def test_errors_hang_below_the_last_accepted_card():
    found = columns(solver_ai.parse_layout("[2S] 9C [5H 6H] JH"))
    assert str(found) == "[[None, 2S], [9C, 5H, 6H], [JH]]"
    assert not any(example_layout(parse_rule("false")).accepted)


@pytest.mark.parametrize("name", ["standard", "shapes", "iberian"])
def test_cards_can_be_told_apart_without_colour(name):
    deck = load_deck(name)
    faces = [face(Words(deck, "pt"), card) for card in deck.cards]
    assert len({one.label for one in faces}) == len(faces)
    if name == "standard":
        assert [one.hollow for one in faces] == [card.color == "red" for card in deck.cards]


def test_a_cards_colour_agrees_with_its_shape():
    w = Words(load_deck("shapes"), "pt")
    red = {card.shape: face(w, card).words for card in w.deck.cards if card.color == "red"}
    assert (red["circle"], red["star"]) == (["vermelho"], ["vermelha"])


def test_hints_grow_stronger_and_keep_the_secret():
    gentle, strong = hints(parse_rule("if prev.color == black then card.suit == hearts"), "en")
    assert "previous card" in gentle
    assert "colour" in strong
    assert "colour" not in gentle
    assert not re.search("black|heart", gentle + strong)


def test_the_command_writes_each_format_and_reports_warnings(solver, tmp_path):
    (tmp_path / "mine.txt").write_text("card.rank > prev.rank\n")
    ran = solver("guide", "--rules", "mine.txt", "--out", "a/g.HTML", "--out", "g.md", "--workers", 1)
    assert (ran.code, "a trail that no card extends" in " ".join(ran.err.split())) == (0, True)
    assert (tmp_path / "a/g.HTML").read_text("utf-8").startswith("<!doctype html>")
    (entry,) = solver("guide", "--rules", "mine.txt", "--lang", "pt", "--json", "--workers", 1).json["rules"]
    assert entry["description"] == "Só vale carta maior que a anterior."
    assert (entry["rule"], entry["warnings"][0]) == ("card.rank > prev.rank", "dead_end")
    assert "### 1. Play a card higher than the previous one." in (tmp_path / "g.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--out"),
        (["--out", "g.pdf", "--edition", "study"], "print the .html"),
        (["--out", "g.md", "--count", 0], "from 1 to 1,000"),
        (["--out", "g.md", "--players", 9], "3 to 6"),
        (["--out", "g.md", "--seed", -1], "seed"),
        (["--out", "g.md", "--rules", "guide", "--count", 3], "not both"),
        (["--out", "mine.csv", "--rules", "mine.csv"], "the rules file itself"),
        (["--out", "mine.csv/g.md"], "not a folder"),
    ],
)
def test_bad_requests_are_refused_before_any_work(solver, tmp_path, arguments, cause):
    (tmp_path / "mine.csv").write_text("rule\ncard.face\n")
    ran = solver("guide", *arguments)
    assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("mine.csv", "rule\ncard.face\n")
    ]


@pytest.mark.parametrize("edition", ["box", "study"])
def test_a_deck_with_too_few_rules_says_so(edition, monkeypatch):
    monkeypatch.setattr("solver_ai.masters.generator.MOST_TRIES", 20)  # the Master gives up sooner
    coins = {"copies": 30, "attributes": {"side": ["heads", "tails"]}}
    with pytest.raises(InputError, match="can't find 1,000 rules"):
        solver_ai.guide(count=1000, deck=coins, edition=edition)


def test_an_empty_list_is_no_request_for_new_rules():
    with pytest.raises(InputError):
        solver_ai.guide([])


def test_an_example_puts_off_a_dead_end():
    layout = example_layout(parse_rule("card.number > prev.number", "shapes"))
    assert [card.number for card in layout.main_trail] == [1, 2, 3, 4, 5]


def test_the_suite_is_the_committed_guide_in_both_languages():
    suite = load_rules("guide")
    assert len({rule.fingerprint for _, rule in suite}) == 60
    # The suite's rules never change, and these five can use up the deck.
    warned = {name: found for name, rule in suite if (found := list(solver_ai.check(rule).warnings))}
    assert warned == {f"guide-{number}": ["runs_out"] for number in (19, 31, 39, 41, 42)}
    for lang in ("en", "pt"):
        path = RESULTS / f"guide-{lang}.csv"
        assert sorted(load_rules(path)) == suite
        assert pd.read_csv(path).difficulty.is_monotonic_increasing
        page = Page((RESULTS / f"guide-{lang}.html").read_text("utf-8")).text
        assert all(rule.describe(lang) in page for _, rule in suite)
