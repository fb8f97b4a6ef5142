"""The report, and what objects show in Jupyter."""

import base64
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import solver_ai
from solver_ai import InputError

NAME = "<script>x()</script> $a^$ & 规则"


class Page(HTMLParser):
    """A page as a browser would read it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    @property
    def pictures(self):
        """The text in each."""
        images = (link.partition(",")[2] for link in self.links if link.startswith("data:image/svg"))
        return ["".join(ElementTree.fromstring(base64.b64decode(image)).itertext()) for image in images]


def page_of(path):
    return Page(Path(path).read_text("utf-8"))


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "rules.csv"
    path.write_text(f"name,rule\n{NAME},card.rank<prev.rank or card.face\nred,card.color == red\n", "utf-8")
    return path


def test_a_report_stands_alone_and_keeps_users_text_as_text(solver, rules, tmp_path):
    results = solver_ai.run(rules=rules, rounds=20, house_rules={"hand_size": 7}, out="<b>run")
    finished = solver("report", "<b>run", "--out", "pages/r.html", "--json")
    assert (finished.json, finished.err) == ({"out": "pages/r.html"}, "")
    page = page_of("pages/r.html")
    assert "script" not in page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert all(text in page.text for text in (NAME, "<b>run", "hand_size7", "One round", "bayes: no flaw"))
    assert f"{solver_ai.summarize(results)[0].solve_rate:.1%}" in page.text
    assert len(page.pictures) == 5
    assert NAME in page.pictures[2]
    assert str(tmp_path) not in page.text


@pytest.mark.parametrize("mode", ["casual", "cooperative", "solo"])
def test_every_mode_has_a_report_even_without_turns(mode, tmp_path):
    results = solver_ai.run(rule="card.face", mode=mode, agents=["random"], rounds=1, log="rounds")
    page = page_of(solver_ai.report(results, tmp_path / "r.html"))
    assert f"1 {mode}" in page.text
    assert "One round" not in page.text
    assert len(page.pictures) == 1 + (mode == "casual")


def test_a_partial_sweep_says_so_and_reports_what_it_has(solver, tmp_path):
    sweep = {"mode": ["competitive", "solo", "casual"]}
    solver_ai.run(rule="card.face", rounds=8, sweep=sweep, batch_size=4, out="run")
    shards = sorted((tmp_path / "run/rounds").iterdir())
    for shard in [shards[0], *shards[4:]]:
        shard.unlink()
    assert solver("report", "run").code == 0
    page = page_of("run/report.html")
    assert "holds 12 of 24 rounds" in page.text
    assert "Rounds solved, by mode" in page.pictures[0]
    shutil.rmtree(tmp_path / "run/rounds")
    assert solver("report", "run").code == 0
    assert "holds 0 of 24 rounds" in page_of("run/report.html").text


def test_a_run_in_the_first_format_has_a_report(tmp_path):
    path = solver_ai.report(Path(__file__).parents[1] / "format-1", tmp_path / "r.html")
    assert "in 2 cells" in page_of(path).text


def test_bad_input_is_refused_and_nothing_is_overwritten(solver, tmp_path):
    results = solver_ai.run(rule="card.face", mode="solo", agents=["random"], rounds=1, out="run")
    (tmp_path / "folder.html").mkdir()
    for arguments, cause in [
        (["nowhere"], "holds no Solver run"),
        (["run", "--out", "run/manifest.json"], "must end in .html"),
        (["run", "--out", "folder.html"], "can't write"),
    ]:
        finished = solver("report", *arguments)
        assert (finished.code, cause in finished.err) == (2, True)
    assert solver_ai.load("run").manifest == results.manifest
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder.html", "run"]
    with pytest.raises(InputError, match="in memory"):
        solver_ai.report(solver_ai.run(rule="card.face", rounds=1))


def test_objects_show_their_content_in_jupyter_with_text_escaped(rules):
    class Odd(solver_ai.Investigator):
        def play(self, view):
            return view.hand[0]

        def act(self, view):
            return solver_ai.Draw()

    Odd.__name__ = "<script>"
    bench = solver_ai.bench([Odd, "bayes"], rules=rules, rounds=2, mixed=True)
    summaries, ratings = solver_ai.summarize(bench.results), solver_ai.rate(rules, precision=100)
    for shown, expected in [
        (solver_ai.parse_rule("card.rank<prev.rank"), "card.rank < prev.rank"),
        (solver_ai.parse_layout("[2D] 9C"), "2♦9♣"),
        (solver_ai.advise("2H [3S]", "4D"), "Play 4♦"),
        (solver_ai.replay(bench.results, 0), "Unsolved after 25 cards"),
        (bench, "<script> - bayes"),
        (bench.results, "<script> + bayes"),
        (summaries, "<script>"),
        (summaries[0], "Seat 0 (<script>)"),
        (ratings, NAME),
        (ratings[0], NAME),
    ]:
        page = Page(shown._repr_html_())
        assert expected in page.text
        assert "script" not in page.tags


def test_a_report_in_portuguese_has_its_tables_and_plots_in_portuguese(rules, tmp_path):
    results = solver_ai.run(rules=rules, rounds=6, agents=["random"])
    page = page_of(solver_ai.report(results, tmp_path / "r.html", lang="pt"))
    assert solver_ai.summarize(results)[0].solve_rate.worded("pt", ".1%") in page.text
    assert "carta.cor == " in page.text
    assert "Cartas na mesa" in page.pictures[0]
    assert not re.search(
        r"(?i)\b(solved|cards|intervals|seat|master)\b", " ".join([page.text, *page.pictures])
    )
