"""Plots of a run's means: points by role and seat, sweeps, and the heat map of tables against rules."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...errors import InputError
from ...text import quoted
from ..statistics import Estimate, from_sums
from ..summary import Summary, summarize
from .measures import (
    MEASURES,
    SHARES,
    RunLike,
    cells_of,
    checked_measure,
    counted,
    sample_note,
    sums_by_rule,
    swept_name,
)
from .style import GREY, SIZE, canvas, headline, legend_below, legend_height, look, plain, style


def whiskers(estimates: Sequence[Estimate]) -> Any:
    """[below | above, i] the lengths of error bars."""
    return np.nan_to_num([[e.mean - e.low for e in estimates], [e.high - e.mean for e in estimates]]).clip(0)


@style()
def plot_points(run: RunLike, *, cells: Sequence[int] | None = None, ax: Axes | None = None) -> Figure:
    """Points per round for the Master and each seat; in a mode without points, the rounds each seat wins."""
    results, names = cells_of(run)
    return plot_summary_points([s for s in summarize(results) if s.cell in (cells or names)], names, ax)


@style()
def plot_summary_points(summaries: list[Summary], names: dict[int, str], ax: Axes | None = None) -> Figure:
    """`plot_points`, for summaries that are already at hand."""
    if not (summaries := [summary for summary in summaries if summary.rounds]):
        raise InputError("the run has no stored round in those cells")
    paid, alone = all(summary.master_points for summary in summaries), len(summaries) == 1
    labels = [plain(names[summary.cell]) for summary in summaries]
    figure, ax = canvas(ax, (SIZE[0], 3.6 + legend_height(labels) * (not alone)))
    marks = []
    for series, s in enumerate(summaries):
        found = [s.master_points, *s.seat_points] if paid and s.master_points else s.wins
        places = np.arange(len(found)) + 0.6 * ((series + 0.5) / len(summaries) - 0.5)
        drawn = look(series) | {"linestyle": "none"}
        marks.append(ax.errorbar(places, [e.mean for e in found], whiskers(found), capsize=3, **drawn))
        for place, e in zip(places, found if alone else (), strict=False):
            words = format(e.mean, ".2f" if paid else ".1%")
            ax.annotate(words, (place, e.mean), (8, 0), textcoords="offset points", va="center")
    seats = [
        f"Seat {seat}" + (f"\n{plain(summaries[0].agents[seat], 18)}" if alone else "")
        for seat in range(max(summary.setup.seats for summary in summaries))
    ]
    roles = ["Master"] * paid + seats
    ax.set_xticks(range(len(roles)), roles)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlim=(-0.5, len(roles) - 0.5), ylabel="Points per round" if paid else "Rounds won")
    ax.set_xlabel("Role; seat 0 plays first")
    ax.grid(False, axis="x")
    if not paid:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    note = sample_note((np.array([rule.solve_rate.n for rule in s.rules]) for s in summaries), "series")
    headline(ax, "Points by role and seat" if paid else "Wins by seat", note)
    if not alone:
        legend_below(ax, marks, labels)
    return figure


@style()
def plot_sweep(
    run: RunLike, measure: str = "solved", *, x: str | None = None, ax: Axes | None = None
) -> Figure:
    """A measure against the swept key `x`, with a series for each combination of the other keys.

    By default `x` is the key with the most values, a numeric one if there is any.
    """
    (results, names), measure = cells_of(run), checked_measure(measure)
    swept = results.cells
    values = {key: list(dict.fromkeys(cell[key] for cell in swept[: len(names)])) for key in swept[0]}
    if not values:
        raise InputError("the run is not a sweep: it has one cell")
    numeric = {key: type(found[0]) is int for key, found in values.items()}
    x = x or max(values, key=lambda key: (len(values[key]) > 1, numeric[key], len(values[key])))
    if x not in values:
        raise InputError(f"the run doesn't sweep {quoted(x)}; it sweeps {', '.join(values)}")
    sums, series = sums_by_rule(results, names, measure), defaultdict[str, dict[int, Estimate]](dict)
    for cell, (counts, totals, squares) in sums.items():
        place = swept[cell][x] if numeric[x] else values[x].index(swept[cell][x])
        rest = swept_name({key: value for key, value in swept[cell].items() if key != x})
        series[rest][place] = from_sums(counts, totals, squares, measure in SHARES)
    labels = [plain(name) for name in series]
    figure, ax = canvas(ax, (SIZE[0], 3.6 + legend_height(labels) * any(labels)))
    ticks = sorted(values[x]) if numeric[x] else list(range(len(values[x])))
    room, marks = min(np.diff(ticks), default=1) * (0.12 if numeric[x] else 0.5), []
    for number, points in enumerate(series.values()):
        places, found = zip(*sorted(points.items()), strict=True)
        drawn = look(number) | ({} if numeric[x] else {"linestyle": "none"})
        shifted = np.array(places) + room * ((number + 0.5) / len(series) - 0.5)
        marks.append(ax.errorbar(shifted, [e.mean for e in found], whiskers(found), capsize=3, **drawn))
    if not numeric[x]:
        ax.set_xlim(-0.5, len(ticks) - 0.5)
        _name_columns(ax, values[x])
    elif len(ticks) <= 15:
        ax.set_xticks(ticks)
    ax.set(xlabel=plain(x), ylabel=MEASURES[measure])
    if measure in SHARES:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    headline(ax, f"{MEASURES[measure]}, by {plain(x)}", sample_note((s[0] for s in sums.values()), "point"))
    if any(labels):
        legend_below(ax, marks, labels)
    return figure


def _name_columns(ax: Axes, names: Sequence[object], room: int = 80) -> None:
    """Label columns 0, 1, ...: wrapped if `room` characters across are enough, else slanted."""
    if (width := room // len(names)) < 9:
        ax.set_xticks(range(len(names)), [plain(name, 32) for name in names], rotation=40, ha="right")
        return
    wrapped = (textwrap.wrap(str(name), width, max_lines=4, placeholder="…") for name in names)
    ax.set_xticks(range(len(names)), ["\n".join(map(plain, lines)) for lines in wrapped])


@style()
def plot_heat_map(
    run: RunLike, measure: str | None = None, *, most: int = 30, ax: Axes | None = None
) -> Figure:
    """Each rule against each agent of a benchmark, or cell of a run; by default the solo score or the cards.

    Of more than `most` rules it shows an even spread from the lowest mean to the highest.
    """
    if most < 2:
        raise InputError(f"a heat map needs room for 2 rules or more, not {most}")
    results, names = cells_of(run)
    measure = checked_measure(measure or ("score" if all(results.setup(c).solo for c in names) else "cards"))
    sums, share = sums_by_rule(results, names, measure), measure in SHARES
    rows = defaultdict[tuple[str, str], Any](
        lambda: np.zeros((len(sums), 3))
    )  # [column, count | sum | squares]
    for column, (cell, part) in enumerate(sums.items()):
        rules = results.rules(cell)
        for rule in np.flatnonzero(part[0]).tolist():
            rows[rules[rule]][column] += part[:, rule]
    order = sorted(rows, key=lambda rule: rows[rule][:, 1].sum() / rows[rule][:, 0].sum())
    shown = [
        order[place] for place in np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)
    ]
    found = [[from_sums(*cell[:, None], share=share) for cell in rows[rule]] for rule in shown]
    means = np.array([[e.mean for e in row] for row in found])
    figure, ax = canvas(ax, (min(5.6 + 0.9 * len(sums), 12), 2.0 + 0.22 * len(shown)))
    mesh = ax.pcolormesh(
        np.arange(len(sums) + 1) - 0.5, np.arange(len(shown) + 1) - 0.5, np.ma.masked_invalid(means),
        vmin=0 if share else None, vmax=1 if share else None, edgecolors="white", linewidth=0.5,
    )  # fmt: skip
    ax.figure.colorbar(mesh, ax=ax, label=MEASURES[measure], format=PercentFormatter(1) if share else None)
    for row, column in np.argwhere(np.isfinite(means) & (len(sums) <= 8)).tolist():
        ink = "black" if mesh.norm(means[row, column]) > 0.55 else "white"
        ax.text(
            column,
            row,
            _in_a_square(found[row][column], share),
            color=ink,
            size=7.5,
            ha="center",
            va="center",
        )
    # A generated rule's name is only a digest; its text says more.
    ax.set_yticks(range(len(shown)), [plain(_told(*rule), 48) for rule in shown], fontsize=8)
    _name_columns(ax, [names[cell] for cell in sums], min(18 + 9 * len(sums), 80))
    ax.set(ylim=(len(shown) - 0.5, -0.5), ylabel="Rule", xlabel="Table")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    part = f"{len(shown)} of {len(order):,} rules, evenly spread; " * (len(shown) < len(order))
    size = counted((e.n for row in found for e in row if e.n), "round")
    note = f"{part}{size} per square" + "; 95% intervals in brackets" * (len(sums) <= 8)
    headline(ax, "Rule by rule", note, inches=1.6 + 0.8 * min(len(sums), 7))
    return figure


def _told(name: str, rule: str) -> str:
    return rule if re.fullmatch("rule-[0-9a-f]{8}", name) else name


def _in_a_square(e: Estimate, share: bool) -> str:
    if share:
        return f"{e.mean:.0%} ({e.low * 100:.0f}–{e.high * 100:.0f})"
    return f"{e.mean:.1f}" + f" (±{e.high - e.mean:.1f})" * (e.n > 1)
