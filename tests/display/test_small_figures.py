"""Figures in print: small sizes, fonts, possible intervals, tiers, and files that are left alone."""

from dataclasses import replace
from itertools import pairwise

import pytest
from matplotlib.figure import Figure

import solver_ai
from solver_ai import InputError
from solver_ai.display.style import save
from solver_ai.guidebook.renderers import file_content

COLUMN = (3.3, 2.5)
RULES = ["card.color == red", "card.suit != prev.suit or card.rank > prev.rank or card.face"]
PLOTS = ("bench", "heat_map", "solve_curves", "sweep", "points", "difficulty")


@pytest.fixture(scope="module")
def bench():
    return solver_ai.bench(["bayes", "random"], mode="solo", rules="eleusis-llm", rounds=26)


@pytest.fixture(scope="module")
def sweep():
    return solver_ai.run(rules=RULES, rounds=2, sweep={"card_limit": [4, 25], "players": [3, 4]})


@pytest.fixture(scope="module")
def guide():
    return solver_ai.guide(RULES[:1])


@pytest.fixture
def plot(request, bench, sweep, guide):
    sources = {"bench": bench, "heat_map": bench, "difficulty": [guide.entries[0].rating]}
    function = getattr(solver_ai, f"plot_{request.param}")
    return lambda **options: function(sources.get(request.param, sweep), **options)


def assert_holds_up(figure):
    figure.draw_without_rendering()
    whole = figure.get_tightbbox(bbox_extra_artists=[*figure.axes, *figure.axes[0].texts])
    assert min(whole.x0, whole.y0, COLUMN[0] - whole.x1, COLUMN[1] - whole.y1) > -0.02
    for ax in figure.axes:
        rows = [label.get_window_extent() for label in ax.get_yticklabels() if label.get_text()]
        assert all(abs(one.y0 - other.y0) > 0.6 * one.height for one, other in pairwise(rows))


@pytest.mark.filterwarnings("error:constrained_layout")
@pytest.mark.parametrize("plot", PLOTS, indirect=True)
def test_a_plot_holds_up_in_a_papers_column(plot):
    resized, own = plot(), Figure(figsize=COLUMN)
    resized.set_size_inches(COLUMN)
    plot(ax=own.add_subplot(), lang="pt")
    for figure in (resized, own):
        assert_holds_up(figure)
        assert min(figure.axes[0].get_position().size) > 0.33


@pytest.mark.filterwarnings("error:constrained_layout")
def test_a_story_holds_up_in_a_papers_column(sweep):
    figure = solver_ai.plot_story(sweep, 1, 3)
    figure.set_size_inches(COLUMN)
    assert_holds_up(figure)


def test_pdfs_embed_no_type_3_fonts(bench, tmp_path):
    solver_ai.plot_bench(bench).savefig(tmp_path / "direct.pdf")
    save(solver_ai.plot_bench(bench), tmp_path / "saved.pdf")
    for path in (tmp_path / "direct.pdf", tmp_path / "saved.pdf"):
        assert (b"/Type3" in path.read_bytes(), b"/FontFile2" in path.read_bytes()) == (False, True)


@pytest.mark.parametrize(
    ("measure", "least", "most"),
    [("cards", 1, 25), ("accepted_cards", 0, 25), ("master_points", -3, 8), ("winner_points", 0, 3)],
)
def test_intervals_of_two_rounds_stay_in_the_possible_range(sweep, measure, least, most):
    bars = solver_ai.plot_sweep(sweep, measure).axes[0].collections
    ends = [y for bar in bars for segment in bar.get_segments() for _, y in segment]
    assert least - 1e-9 <= min(ends) <= max(ends) <= most + 1e-9


@pytest.mark.parametrize(("difficulty", "shown", "tier"), [(29.5, 29, "easy"), (54.9999, 54, "medium")])
def test_a_difficulty_is_shown_within_its_tier(guide, difficulty, shown, tier):
    rating = replace(guide.entries[0].rating, difficulty=difficulty, difficulty_ci=(20.0, 60.0))
    changed = replace(guide, entries=(replace(guide.entries[0], rating=rating),))
    assert rating.tier == tier
    assert f"{shown} (20 to 60)" in rating._repr_html_()
    assert f"{shown} (20–60)" in file_content(changed, "md").decode()
    assert f",{tier},{shown}." in file_content(changed, "csv").decode()


@pytest.mark.parametrize("name", ["report.html", "g.html", "g.md", "g.csv", "p.png", "p.svg", "p.pdf"])
@pytest.mark.parametrize("lang", ["en", "pt"])
def test_only_our_own_files_are_overwritten(name, lang, sweep, guide, tmp_path):
    path, figure = tmp_path / name, solver_ai.plot_layout("2H")
    write = {
        "r": lambda: solver_ai.report(sweep, path, lang=lang),
        "g": lambda: guide.in_language(lang).save(path),
        "p": lambda: save(figure, path),
    }[name[0]]
    write()
    write()
    if name[0] == "p":
        figure.savefig(path)  # as a user's own script would
    else:
        path.write_text("<!doctype html><title>Solver report: my notes</title>")
    theirs = path.read_bytes()
    with pytest.raises(InputError, match="was edited"):
        write()
    assert path.read_bytes() == theirs
