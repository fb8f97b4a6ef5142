"""Plots that rank: agents on a benchmark, and rules by difficulty.

The reliability diagram: how often guesses were right, against how sure their makers were.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..studies.bench import MODELS_CREDIT, Bench
from ..studies.measures import MEASURES, SHARES, RunLike, cells_of, checked_measure, mean_of, sums_by_rule
from ..studies.panel import TIERS
from ..studies.ratings import Rating, Ratings
from ..studies.reliability import Bin, calibration_of
from ..studies.statistics import Estimate, possible
from ..support.errors import InputError
from ..support.messages import Lang, Message, say, worded
from ..support.text import check_language
from .run_plots import whiskers
from .style import (
    BLUE,
    GREY,
    MOST_SERIES,
    SIZE,
    VERMILION,
    as_numbers,
    as_percent,
    canvas,
    counted,
    first_of,
    headline,
    legend_below,
    legend_height,
    look,
    plain,
    sample_note,
    styled,
)

FEWEST_JOINED = 10  # guesses; a line through fewer would draw mere chance


def plot_reliability(
    run: RunLike, *, cells: Sequence[int] | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The share of guesses that were right in each tenth of confidence, for each cell or benchmarked agent.

    It needs the turn log, and agents that give their guesses a `confidence`.
    """
    check_language(lang)
    results, names = cells_of(run, cells)
    if not (bins := calibration_of(results, names)):
        raise InputError.of("reliability.no_confidence")
    return plot_bins(bins, names, lang, ax=ax)


@styled
def plot_bins(
    bins: dict[int, list[Bin]], names: dict[int, str], lang: Lang, *, ax: Axes | None = None
) -> Figure:
    """The same from bins that are already counted."""
    shown = list(bins.items())[:MOST_SERIES]
    labels = [
        say("reliability.series", lang, name=plain(names[cell], 60), guesses=sum(one.right.n for one in own))
        for cell, own in shown
    ]
    figure, ax = canvas(ax, (SIZE[0], SIZE[1] + legend_height(labels)))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=(0, (2, 3)))
    lines = []
    for series, (_, own) in enumerate(shown):
        confidence, drawn = np.array([one.confidence for one in own]), look(series)
        right, low, high, guesses = np.array([one.right for one in own]).T
        many = guesses >= FEWEST_JOINED
        ax.vlines(confidence[many], low[many], high[many], color=drawn["color"], linewidth=1, alpha=0.6)
        lines += ax.plot(confidence[many], right[many], **drawn)
        ax.plot(confidence[~many], right[~many], **look(series, linestyle="", fillstyle="none", alpha=0.6))
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
    ax.set(xlabel=say("reliability.confidence", lang), ylabel=say("reliability.right", lang))
    as_percent(ax.xaxis, lang)
    as_percent(ax.yaxis, lang)
    note = say("reliability.note", lang, fewest=FEWEST_JOINED)
    headline(ax, say("reliability.title", lang), first_of(len(bins), note, lang))
    legend_below(ax, lines, labels)
    return figure


MOST_NAMED = 12
_NEEDED = ["name", "difficulty", "low", "high", "acceptance_rate", "in_reach", "rounds"]


@styled
def plot_bench(
    bench: Bench, measure: str | None = None, *, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The agents from best to worst: by solo score, beside any published ones, or else by rounds solved."""
    check_language(lang)
    if not isinstance(bench, Bench):
        raise InputError.of("plots.not_a_bench", kind=type(bench).__name__)
    measure = checked_measure(measure or ("score" if bench.results.setup().traits.score else "solved"))
    sums, share = sums_by_rule(bench.results, range(len(bench.names)), measure), measure in SHARES
    setup = bench.results.setup()
    rows = [
        (bench.names[cell], possible(mean_of(part, measure), measure, setup), True)
        for cell, part in sums.items()
    ]
    models = bench.language_models if measure == "score" else bench.language_models[:0]
    rows += [
        (m.model, Estimate(m.mean_score, math.nan, math.nan, m.rounds), False) for m in models.itertuples()
    ]
    rows.sort(key=lambda row: row[1].mean, reverse=measure not in ("cards", "wrong_guesses"))
    figure, ax = canvas(ax, (SIZE[0], 1.7 + 0.27 * len(rows) + 0.4 * bool(len(models))))
    bars = {}
    for place, (_, e, ours) in enumerate(rows):
        bars[ours] = ax.barh(place, e.mean, 0.66, color=BLUE if ours else "#BBBBBB")
        if ours:
            ax.errorbar(e.mean, place, xerr=whiskers([e]), color="black", capsize=3, linewidth=1.2)
        end = (max(e.mean if math.isnan(e.high) else e.high, 0), place)
        words = worded(e.mean, lang, ".1%" if share else ".1f")
        ax.annotate(words, end, (5, 0), textcoords="offset points", va="center", fontsize=8.5)
    ax.set_yticks(range(len(rows)), [plain(name, 36) for name, *_ in rows])
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=MEASURES[measure].worded(lang))
    ax.margins(x=0.1)
    ax.grid(False, axis="y")
    if share:
        ax.set(xticks=[0, 0.25, 0.5, 0.75, 1], xlim=(0, 1.12))
        as_percent(ax.xaxis, lang)
    else:
        as_numbers(ax.xaxis, lang)
    note = sample_note((part[0] for part in sums.values()), "agent", lang)
    if len(models):
        note = say("plots.with_models", lang, note=note, credit=MODELS_CREDIT)
        legend_below(ax, [bars[True], bars[False]], [say("plots.programs", lang), say("plots.models", lang)])
    mode = Message(f"terms.mode_{bench.results.setup().mode}")
    headline(ax, say("plots.agents", lang, mode=mode), note, inches=5)
    return figure


@styled
def plot_difficulty(
    ratings: Sequence[Rating] | pd.DataFrame, *, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """Difficulty against the share of cards that a rule accepts, from ratings or their `frame`."""
    check_language(lang)
    if isinstance(ratings, Sequence) and all(isinstance(rating, Rating) for rating in ratings):
        ratings = Ratings(ratings).frame
    if not isinstance(ratings, pd.DataFrame) or ratings.empty or not {*_NEEDED} <= {*ratings}:
        raise InputError.of("plots.no_ratings", columns=_NEEDED)
    rules, few = ratings.sort_values("difficulty", ascending=False), len(ratings) <= MOST_NAMED
    figure, ax = canvas(ax, (SIZE[0], SIZE[1] + 0.19 * len(rules) * few))
    handles, labels = [], []
    kinds = (
        (True, say("plots.played", lang), BLUE, "o"),
        (False, say("plots.estimated", lang), VERMILION, "D"),
    )
    for reachable, label, color, marker in kinds:
        if len(part := rules[rules.in_reach == reachable]):
            spread = [(part.difficulty - part.low).clip(lower=0), (part.high - part.difficulty).clip(lower=0)]
            across, up = part[["acceptance_rate", "difficulty"]].to_numpy(float).T
            handles.append(
                ax.errorbar(
                    across, up, np.array(spread, float), color=color, marker=marker, ls="none",
                    elinewidth=0.8, markersize=5 if len(rules) < 100 else 3, alpha=1 if few else 0.6,
                )
            )  # fmt: skip
            labels.append(label)
    if rules.in_reach.all():
        handles, labels = [], []
    for number, rule in enumerate(rules.itertuples() if few else (), 1):
        side = 1 if number % 2 else -1  # neighbours in difficulty are numbered on opposite sides
        place = rule.acceptance_rate, rule.difficulty
        ax.annotate(str(number), place, (9 * side, 0), textcoords="offset points", ha="center", va="center")
        handles.append(ax.errorbar([], [], linestyle="none", marker=f"${number}$", color=GREY, markersize=7))
        labels.append(plain(rule.name, 80))
    for tier, (start, end) in zip(TIERS, pairwise([0, *TIERS.values()]), strict=True):
        ax.axhline(start, color=GREY, linewidth=0.8, linestyle=(0, (2, 3)))
        ax.text(
            1.03,
            (start + min(end, 100)) / 2,
            say(f"terms.tier_{tier}", lang),
            color=GREY,
            fontsize=8.5,
            va="center",
        )
    ax.set(
        xlim=(-0.02, 1.02),
        ylim=(0, 102),
        xlabel=say("plots.accepted", lang),
        ylabel=say("plots.difficulty", lang),
    )
    as_percent(ax.xaxis, lang)
    ax.grid(False, axis="y")
    note = say(
        "plots.rated",
        lang,
        rules=counted([len(rules)], "rules", lang),
        rounds=counted(rules.rounds, "rounds", lang),
    )
    headline(ax, say("plots.difficulty_title", lang), note)
    if handles:
        legend_below(ax, handles, labels)
    return figure
