"""Plots of a run's means: points by role and seat, and sweeps."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...studies.measures import (
    MEASURES,
    SHARES,
    RunLike,
    cells_of,
    checked_measure,
    mean_of,
    sums_by_rule,
    swept_name,
)
from ...studies.statistics import Estimate, possible
from ...studies.summary import Summary, summarize
from ...support.errors import InputError
from ...support.messages import Lang, say, worded
from ...support.text import check_language
from .style import (
    GREY,
    MOST_SERIES,
    SIZE,
    as_numbers,
    as_percent,
    canvas,
    first_of,
    headline,
    legend_below,
    legend_height,
    look,
    name_columns,
    plain,
    styled,
)
from .wording import sample_note


def whiskers(estimates: Sequence[Estimate]) -> Any:
    """[below | above, i] the lengths of error bars."""
    return np.nan_to_num([[e.mean - e.low for e in estimates], [e.high - e.mean for e in estimates]]).clip(0)


def plot_points(
    run: RunLike, *, cells: Sequence[int] | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """Points per round for the Master and each seat; in a mode without points, the rounds each seat wins."""
    check_language(lang)
    results, names = cells_of(run, cells)
    return plot_summary_points([s for s in summarize(results) if s.cell in names], names, lang, ax=ax)


@styled
def plot_summary_points(
    summaries: list[Summary], names: dict[int, str], lang: Lang, *, ax: Axes | None = None
) -> Figure:
    """`plot_points`, for summaries that are already at hand."""
    if not (summaries := [summary for summary in summaries if summary.rounds]):
        raise InputError.of("plots.empty_cells")
    count, summaries = len(summaries), summaries[:MOST_SERIES]
    paid, alone = all(summary.master_points for summary in summaries), len(summaries) == 1
    labels = [plain(names[summary.cell]) for summary in summaries]
    figure, ax = canvas(ax, (SIZE[0], 3.6 + legend_height(labels) * (not alone)))
    marks = []
    for series, s in enumerate(summaries):
        found = [s.master_points, *s.seat_points] if paid and s.master_points else s.wins
        places = np.arange(len(found)) + 0.6 * ((series + 0.5) / len(summaries) - 0.5)
        drawn = look(series, linestyle="none")
        marks.append(ax.errorbar(places, [e.mean for e in found], whiskers(found), capsize=3, **drawn))
        for place, e in zip(places, found if alone else (), strict=False):
            words = worded(e.mean, lang, ".2f" if paid else ".1%")
            ax.annotate(words, (place, e.mean), (8, 0), textcoords="offset points", va="center")
    seats = [
        say("plots.seat", lang, seat=seat) + (f"\n{plain(summaries[0].agents[seat], 18)}" if alone else "")
        for seat in range(max(summary.setup.seats for summary in summaries))
    ]
    roles = [say("studies.master", lang)] * paid + seats
    ax.set_xticks(range(len(roles)), roles)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlim=(-0.5, len(roles) - 0.5), ylabel=say("studies.points" if paid else "plots.rounds_won", lang))
    ax.set_xlabel(say("plots.role", lang))
    ax.grid(False, axis="x")
    (as_numbers if paid else as_percent)(ax.yaxis, lang)
    note = sample_note((np.array([rule.solve_rate.n for rule in s.rules]) for s in summaries), "series", lang)
    headline(ax, say("plots.points_title" if paid else "plots.wins_title", lang), first_of(count, note, lang))
    if not alone:
        legend_below(ax, marks, labels)
    return figure


@styled
def plot_sweep(
    run: RunLike, measure: str = "solved", *, x: str | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """A measure against the swept key `x`, with a series for each combination of the other keys.

    By default `x` is the key with the most values, a numeric one if there is any.
    """
    check_language(lang)
    (results, names), measure = cells_of(run), checked_measure(measure)
    swept = results.cells
    values = {key: list(dict.fromkeys(cell[key] for cell in swept[: len(names)])) for key in swept[0]}
    if not values:
        raise InputError.of("plots.no_sweep")
    numeric = {key: type(found[0]) in (int, float) for key, found in values.items()}
    x = x or max(values, key=lambda key: (len(values[key]) > 1, numeric[key], len(values[key])))
    if x not in values:
        raise InputError.of("plots.not_swept", key=x, keys=list(values))
    sums, series = sums_by_rule(results, names, measure), defaultdict[str, dict[float, Estimate]](dict)
    for cell, part in sums.items():
        place = swept[cell][x] if numeric[x] else values[x].index(swept[cell][x])
        rest = swept_name({key: value for key, value in swept[cell].items() if key != x})
        series[rest][place] = possible(mean_of(part, measure), measure, results.setup(cell))
    labels = [plain(name) for name in series][:MOST_SERIES]
    figure, ax = canvas(ax, (SIZE[0], 3.6 + legend_height(labels) * any(labels)))
    ticks = sorted(values[x]) if numeric[x] else list(range(len(values[x])))
    gap, marks = min(np.diff(ticks), default=1), []
    room = gap * (0.12 if numeric[x] else 0.5)
    for number, points in enumerate(list(series.values())[:MOST_SERIES]):
        places, found = zip(*sorted(points.items()), strict=True)
        drawn = look(number) if numeric[x] else look(number, linestyle="none")
        shifted = np.array(places) + room * ((number + 0.5) / len(labels) - 0.5)
        marks.append(ax.errorbar(shifted, [e.mean for e in found], whiskers(found), capsize=3, **drawn))
    if not numeric[x]:
        ax.set_xlim(-0.5, len(ticks) - 0.5)
        name_columns(ax, values[x])
    else:
        as_numbers(ax.xaxis, lang)
        if ticks[-1] - ticks[0] < 15 * gap:  # or their labels would run into each other
            ax.set_xticks(ticks)
        elif type(ticks[0]) is int:
            ax.locator_params("x", integer=True)
    ax.set(xlabel=plain(x), ylabel=MEASURES[measure].worded(lang))
    (as_percent if measure in SHARES else as_numbers)(ax.yaxis, lang)
    note = first_of(len(series), sample_note((part[0] for part in sums.values()), "point", lang), lang)
    headline(ax, say("plots.sweep_title", lang, measure=MEASURES[measure], key=plain(x)), note)
    if any(labels):
        legend_below(ax, marks, labels)
    return figure
