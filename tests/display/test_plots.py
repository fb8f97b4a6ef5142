"""Plots: the numbers that they draw, and what they leave alone."""

import io
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text

import solver_ai
from solver_ai import InputError

NAMES = ["$\\nonsense{$", "_hidden", "from $1 to $2"]
RULES = ["card.color == red", "card.suit != prev.suit", "card.rank > prev.rank or card.face"]


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.csv"
    path.write_text("name,rule\n" + "".join(f"{n},{r}\n" for n, r in zip(NAMES, RULES, strict=True)))
    return path


@pytest.fixture(scope="module")
def sweep(named):
    return solver_ai.run(
        rules=named, rounds=60, sweep={"card_limit": [5, 25], "players": [3, 4]}, batch_size=25
    )


def words(figure):
    """All the text of a figure, once it has been drawn."""
    figure.draw_without_rendering()
    return [t.get_text().replace("\\$", "$").replace("\n", " ").strip() for t in figure.findobj(Text)]


def test_without_censoring_the_band_ends_at_the_summarys_interval():
    results = solver_ai.run(rules="eleusis-llm", rounds=104, house_rules={"card_limit": 5})
    ax, (summary,) = solver_ai.plot_solve_curves(results).axes[0], solver_ai.summarize(results)
    band = ax.collections[0].get_paths()[0].vertices
    assert 0 < summary.solve_rate.mean < 1
    assert ax.lines[-1].get_ydata()[-1] == pytest.approx(summary.solve_rate.mean)
    assert np.unique(band[band[:, 0] == 5.5, 1]) == pytest.approx(summary.solve_rate.interval, abs=0.002)


def test_brackets_are_marked_only_when_all_curves_share_them():
    results = solver_ai.run(rule=RULES[0], rounds=4, sweep={"opening_counts": [True, False]})
    for cell, edges in enumerate([[8.5, 16.5], [9.5, 17.5]]):
        ax = solver_ai.plot_solve_curves(results, cells=[cell]).axes[0]
        assert [line.get_xdata()[0] for line in ax.lines[:-1]] == edges
    assert len(solver_ai.plot_solve_curves(results).axes[0].lines) == 2


def test_sweeps_points_and_heat_maps_draw_the_runs_own_means(sweep):
    rounds = sweep.rounds
    ax = solver_ai.plot_sweep(sweep, "cards", x="card_limit").axes[0]
    means = rounds.groupby(["players", "card_limit"]).cards.mean().to_numpy()
    assert np.concatenate([bars[0].get_ydata() for bars in ax.containers]).tolist() == pytest.approx(means)

    last = rounds[rounds.cell == 3]
    points = [last.master_points.mean(), *(3 * (last.winner == seat).sum() / 60 for seat in range(3))]
    drawn = solver_ai.plot_points(sweep, cells=[3]).axes[0].containers[0][0].get_ydata()
    assert list(drawn) == pytest.approx(points)

    squares = rounds.pivot_table("solved", "rule", "cell")
    drawn = solver_ai.plot_heat_map(sweep, "solved").axes[0].collections[0].get_array()
    assert np.allclose(drawn, squares.loc[squares.mean(axis=1).sort_values().index])


def test_differences_pair_the_rounds(sweep):
    cells = sweep.rounds.pivot(index=["round", "rule"], columns="cell", values="master_points").astype(float)
    expected = solver_ai.estimate(cells[0] - cells[2], cells.index.get_level_values("rule"))
    found = solver_ai.differences(sweep, "master_points", baseline=2)
    assert found.index.tolist() == [0, 1, 3]
    assert found.loc[0].tolist() == pytest.approx([5, 3, *expected])
    assert solver_ai.differences(sweep, "score").rounds.tolist() == [0, 0, 0]
    alike = solver_ai.differences(sweep, "master_points", baseline={"card_limit": 25})
    assert alike.master_points.tolist() == pytest.approx(
        (cells.mean()[:2] - cells.mean()[2:].to_numpy()).tolist()
    )
    with pytest.raises(InputError, match="no cell with card_limit=9"):
        solver_ai.differences(sweep, baseline={"card_limit": 9})
    with pytest.raises(InputError, match="different rules"):
        solver_ai.differences(solver_ai.run(rounds=1, sweep={"rule": RULES[:2]}))


def test_users_text_stays_text_and_the_sample_is_stated(sweep, named):
    ratings = solver_ai.rate(named, precision=100)
    for figure, size in [
        (solver_ai.plot_heat_map(sweep), "20 rounds per square"),
        (solver_ai.plot_solve_curves(ratings), f"{ratings[0].rounds} rounds per rule"),
        (solver_ai.plot_difficulty(ratings), f"{ratings[0].rounds} rounds each"),
    ]:
        text = words(figure)
        assert set(NAMES) <= set(text)
        assert any(size in line and "95%" in line for line in text)


def test_a_plot_goes_on_the_callers_axes_and_changes_no_setting(sweep):
    before, figure = dict(matplotlib.rcParams), Figure()
    left, right = figure.subplots(1, 2)
    assert solver_ai.plot_solve_curves(sweep, by="rule", cells=[0], ax=left) is figure
    assert solver_ai.plot_layout("2H [3S]", ax=right) is figure
    figure.savefig(io.BytesIO())
    assert len(left.get_legend().get_texts()) == 3
    assert dict(matplotlib.rcParams) == before


def test_plotting_never_loads_pyplot():
    script = "import sys, solver_ai; assert solver_ai.plot_layout('2H')._repr_png_()[1:4] == b'PNG'; "
    subprocess.run(
        [sys.executable, "-c", script + "assert 'matplotlib.pyplot' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    ("deck", "layout"),
    [
        (None, "[2D] 9C [5H 2S] JH"),
        ("shapes", "[star-red-1] star-red-2 [star-blue-3 circle-red-4] square-green-5"),
    ],
)
def test_errors_hang_below_the_card_that_they_failed_to_follow(deck, layout):
    cards = solver_ai.plot_layout(layout, deck=deck).axes[0].findobj(FancyBboxPatch)
    xs, ys = sorted({card.get_x() for card in cards}), sorted({-card.get_y() for card in cards})
    places = [(xs.index(card.get_x()), ys.index(-card.get_y())) for card in cards]
    assert places == [(0, 1), (1, 0), (1, 1), (1, 2), (2, 0)]


@pytest.mark.parametrize(
    ("plot", "options", "cause"),
    [
        ("plot_sweep", {"measure": "card"}, "did you mean 'cards'"),
        ("plot_sweep", {"measure": "score"}, "no stored round with a value for score"),
        ("plot_sweep", {"x": "lives"}, "it sweeps card_limit, players"),
        ("plot_points", {"cells": [4]}, "no cell 4"),
        ("plot_solve_curves", {"by": "seat"}, "cell or rule"),
        ("plot_heat_map", {"most": 0}, "2 rules or more"),
        ("plot_story", {"round": 60}, "no round 60"),
        ("plot_difficulty", {}, "expected one rating"),
        ("plot_bench", {}, "expected what bench returns"),
        ("plot_layout", {}, "a Layout or text, not Results"),
    ],
)
def test_bad_input_is_named(sweep, plot, options, cause):
    with pytest.raises(InputError, match=cause):
        getattr(solver_ai, plot)(sweep, **options)


def test_bench_writes_its_plot(solver, tmp_path):
    command = "bench", "--agent", "random", "--rule", RULES[0], "--rounds", 4, "--workers", 1, "--out", "run"
    assert solver(*command, "--plot", "bench.txt").code == 2
    assert not (tmp_path / "run").exists()
    assert solver(*command).code == 0
    assert (tmp_path / "run/bench.png").read_bytes()[1:4] == b"PNG"
    assert solver(*command, "--plot", "new/b.svg", "--json").json["plot"] == "new/b.svg"
    assert "<svg" in (tmp_path / "new/b.svg").read_text("utf-8")


def test_published_scores_appear_only_on_their_own_benchmark():
    found = solver_ai.bench(
        ["random"], mode="solo", rules="eleusis-llm", rounds=26, house_rules={"guess_test": "from_trail"}
    )
    assert len(found.language_models)
    assert set(found.language_models.model) < set(words(solver_ai.plot_bench(found)))
    assert not set(found.language_models.model) & set(words(solver_ai.plot_bench(found, "solved")))


@pytest.mark.parametrize("plot", ["plot_points", "plot_sweep", "plot_heat_map", "plot_reliability"])
def test_an_unknown_language_is_refused(sweep, plot):
    with pytest.raises(InputError, match="klingon"):
        getattr(solver_ai, plot)(sweep, lang="klingon")
