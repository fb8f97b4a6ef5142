"""Recorded rounds, each on the spread of its simulated twins.

The heat map of tables against rules.

Solve curves: the chance of a solution by each card.

Plots of a run's means: points by role and seat, and sweeps.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy.special import stdtrit

from ..cards.deck import Deck
from ..game.setup import Setup
from ..rules.rule import parse_rule
from ..studies.measures import (
    MEASURES,
    SHARES,
    RunLike,
    cells_of,
    checked_measure,
    endings_by_rule,
    mean_of,
    sums_by_rule,
    swept_name,
)
from ..studies.ratings import Rating
from ..studies.real_play import RealPlay
from ..studies.statistics import Estimate, kaplan_meier, possible
from ..studies.summary import Summary, summarize
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Lang, say, worded
from ..support.text import check_language
from .style import (
    BLUE,
    GREY,
    MOST_SERIES,
    SIZE,
    SKY,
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
    name_columns,
    plain,
    sample_note,
    styled,
    trimmings,
    width_of,
)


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


class Curve(NamedTuple):
    """Arrays are by the number of cards, from 0."""

    chance: Array
    low: Array
    high: Array


def solve_curve(endings: Array) -> Curve:
    """Kaplan and Meier's curve from [unsolved | solved, rule, cards] counts of rounds.

    As with every interval here, the variance is the larger of the plain one (Greenwood's) and the one
    clustered by rule.
    """
    endings = endings[:, endings.any(axis=(0, 2)), : np.flatnonzero(endings.any(axis=(0, 1)))[-1] + 1]
    playing = np.cumsum(endings.sum(axis=0)[:, ::-1], axis=1)[:, ::-1]  # [rule, cards]
    solved, at_risk, rules = endings[1].sum(axis=0), playing.sum(axis=0), len(playing)
    totals = endings.sum(axis=1)
    chances = kaplan_meier(np.tile(np.arange(len(solved)), 2), np.repeat([0, 1], len(solved)), totals.ravel())
    chance = np.array([chances.get(cards, 0.0) for cards in range(len(solved))])
    left = np.maximum(at_risk - solved, 1)
    plain = np.cumsum(solved / at_risk / left)
    pulls = np.cumsum((endings[1] - playing * solved / at_risk) / left, axis=1)
    between = (pulls**2).sum(axis=0) * rules / max(rules - 1, 1)
    variance = (1 - chance) ** 2 * np.maximum(plain, between)
    rounds = np.full(len(chance), float(at_risk[0]))
    effective = np.divide(chance * (1 - chance), variance, out=rounds, where=variance > 1e-18)
    return _banded(
        chance, effective, stdtrit(np.maximum(np.where(between > plain, rules, at_risk[0]) - 1, 1), 0.975)
    )


def _banded(chance: Array, rounds: Array | int, t: Array | float) -> Curve:
    """Wilson's interval around each chance."""
    pull = t * t / rounds
    half = t * np.sqrt(np.maximum(chance * (1 - chance), 0) / rounds + pull / rounds / 4)
    low, high = (np.clip((chance + pull / 2 + side) / (1 + pull), 0, 1) for side in (-half, half))
    return Curve(chance, low, high)


@styled
def plot_solve_curves(
    source: RunLike | Rating | list[Rating] | tuple[Rating, ...],
    *,
    by: Literal["cell", "rule"] = "cell",
    cells: Sequence[int] | None = None,
    lang: Lang = "en",
    ax: Axes | None = None,
) -> Figure:
    """The chance of a solution by each card, with bands and the scoring brackets.

    There is a curve for each cell of a run (or each of `cells`), agent of a benchmark or rated rule;
    with `by="rule"`, for each rule of a run. A round that ended unsolved is censored.
    """
    check_language(lang)
    if by not in ("cell", "rule"):
        raise InputError.of("plots.bad_by", by=by)
    source = [source] if isinstance(source, Rating) else source
    if isinstance(source, list | tuple):
        curves, note, setups = _of_ratings(source, lang)
    else:
        curves, note, setups = _of_run(source, by, cells, lang)
    note, curves = first_of(len(curves), note, lang), curves[:MOST_SERIES]
    labels = [plain(name, 80) for name, _ in curves]
    figure, ax = canvas(ax, (SIZE[0], SIZE[1] + legend_height(labels)))
    lines, last = [], _mark_brackets(ax, setups, max(len(curve.chance) for _, curve in curves) - 1, lang)
    for series, (_, curve) in enumerate(curves):
        # Each step is centred on its number of cards, so that a bracket's edge falls between two steps.
        edges, drawn = np.arange(len(curve.chance) + 1) - 0.5, look(series, marker="")
        if curve.chance[-1] == 1:  # only a curve with nothing left to solve is known past its last round
            edges[-1] = last + 0.5
        chance, low, high = (np.append(values, values[-1]) for values in curve)
        ax.fill_between(edges, low, high, step="post", color=drawn["color"], alpha=0.15, linewidth=0)
        lines += ax.step(edges, chance, where="post", **drawn)
    ax.set(
        xlim=(0.5, last + 0.5),
        xlabel=say("plots.cards_on_table", lang),
        ylabel=say("plots.chance_by_then", lang),
    )
    ax.set_yticks(np.linspace(0, 1, 6))
    ax.set_ylim(0, 1.1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    as_percent(ax.yaxis, lang)
    ax.grid(False, axis="x")
    headline(ax, say("plots.how_soon", lang), say("plots.censored", lang, note=note))
    legend_below(ax, lines, labels)
    return figure


_Curves = tuple[list[tuple[str, Curve]], str, list[Setup]]


def _of_run(run: RunLike, by: str, cells: Sequence[int] | None, lang: Lang) -> _Curves:
    results, names = cells_of(run, cells)
    endings = endings_by_rule(results, names)
    parts = [(names[cell], part) for cell, part in endings.items()]
    if by == "rule":
        parts = [
            (f"{names[cell]}: " * (len(endings) > 1) + name, part[:, [rule]])
            for cell, part in endings.items()
            for rule, (name, _) in enumerate(results.rules(cell))
            if part[:, rule].any()
        ]
    note = sample_note((part.sum(axis=(0, 2)) for _, part in parts), "curve", lang)
    return [(name, solve_curve(part)) for name, part in parts], note, list(map(results.setup, endings))


def _of_ratings(ratings: Sequence[Rating], lang: Lang) -> _Curves:
    if not ratings or not all(isinstance(rating, Rating) for rating in ratings):
        raise InputError.of("plots.no_curves")
    curves = [(r.name, _banded(np.array([0, 0, *r.solved_by.values()]), r.rounds, 1.96)) for r in ratings]
    note = say("plots.per_rule", lang, rounds=counted((r.rounds for r in ratings), "rounds", lang))
    return curves, note, [rating.setup for rating in ratings]


def _mark_brackets(ax: Axes, setups: list[Setup], last: int, lang: Lang) -> int:
    """Draw the brackets if all curves share them. Returns the last card that the axis must show."""
    kinds = {
        (s.traits.race, s.house_rules.brackets, s.house_rules.bracket_points, s.house_rules.opening_counts)
        for s in setups
    }
    (scored, ends, points, opening_counts), *others = kinds
    if others or not scored:
        return last
    last, paid = max(setup.last_card or 0 for setup in setups), all(s.traits.points for s in setups)
    edges = np.minimum([0, *(end + (not opening_counts) for end in ends), last], last) + 0.5
    for (start, stop), name, worth in zip(pairwise(edges), setups[0].bracket_names(), points, strict=True):
        if stop <= last:
            ax.axvline(stop, color=GREY, linewidth=0.8, linestyle=(0, (2, 3)))
        if stop - start > last / 5:
            words = say("plots.paid_bracket" if paid else "studies.bracket", lang, name=name, worth=worth)
            ax.text((start + stop) / 2, 1.05, words, ha="center", va="center", fontsize=8, color=GREY)
    return last


@styled
def plot_heat_map(
    run: RunLike,
    measure: str | None = None,
    *,
    cells: Sequence[int] | None = None,
    most: int = 30,
    lang: Lang = "en",
    ax: Axes | None = None,
) -> Figure:
    """Each rule against each agent of a benchmark, or cell of a run; by default the solo score or the cards.

    Of more than `most` rules it shows an even spread from the lowest mean to the highest.
    """
    check_language(lang)
    if most < 2:
        raise InputError.of("plots.too_few_rows", most=most)
    results, names = cells_of(run, cells)
    measure = checked_measure(
        measure or ("score" if all(results.setup(c).traits.score for c in names) else "cards")
    )
    sums, share = sums_by_rule(results, names, measure), measure in SHARES
    rows = defaultdict[tuple[str, str], Any](
        lambda: np.zeros((len(sums), 3))
    )  # [column, count | sum | squares]
    decks = {}
    for column, (cell, part) in enumerate(sums.items()):
        rules = results.rules(cell)
        decks.update(dict.fromkeys(rules, results.setup(cell).deck))
        for rule in np.flatnonzero(part[0]).tolist():
            rows[rules[rule]][column] += part[:, rule]
    order = sorted(rows, key=lambda rule: rows[rule][:, 1].sum() / rows[rule][:, 0].sum())
    shown = [
        order[place] for place in np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)
    ]
    setups = [results.setup(cell) for cell in sums]
    found = [
        [
            possible(mean_of(square[:, None], measure), measure, setup)
            for square, setup in zip(rows[rule], setups, strict=True)
        ]
        for rule in shown
    ]
    means = np.array([[e.mean for e in row] for row in found])
    labels, across = (
        [plain(_told(*rule, decks[rule], lang), 64) for rule in shown],
        min(1.5 + 1.0 * len(sums), 9),
    )
    figure, ax = canvas(ax, (width_of(labels, 8) + across + 1.6, max(2.0 + 0.22 * len(shown), 3.4)))
    mesh = ax.pcolormesh(
        np.arange(len(sums) + 1) - 0.5, np.arange(len(shown) + 1) - 0.5, np.ma.masked_invalid(means),
        vmin=0 if share else None, vmax=1 if share else None, edgecolors="white", linewidth=0.5,
    )  # fmt: skip
    scale = ax.figure.colorbar(mesh, ax=ax, label=MEASURES[measure].worded(lang))
    (as_percent if share else as_numbers)(scale.ax.yaxis, lang)
    for row, column in np.argwhere(np.isfinite(means) & (len(sums) <= 8)).tolist():
        ink = "black" if means[row, column] > np.dot(mesh.get_clim(), [0.45, 0.55]) else "white"
        written = ax.text(
            column,
            row,
            _in_a_square(found[row][column], share, lang),
            color=ink,
            size=7.5,
            ha="center",
            va="center",
        )
        trimmings(ax).figures.append(written)
    ax.set_yticks(range(len(shown)), labels, fontsize=8)
    name_columns(ax, [names[cell] for cell in sums], int(across * 11))
    ax.set(ylim=(len(shown) - 0.5, -0.5), ylabel=say("plots.rule", lang), xlabel=say("plots.table", lang))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    size = counted((e.n for row in found for e in row if e.n), "rounds", lang)
    notes = [say(code, lang, rounds=size) for code in ("plots.per_square", "plots.per_square_intervals")]
    if len(shown) < len(order):
        notes = [say("plots.spread", lang, shown=len(shown), rules=len(order), note=note) for note in notes]
    headline(ax, say("plots.rule_by_rule", lang), notes[len(sums) <= 8], inches=across)
    trimmings(ax).bare_note = notes[0]
    return figure


def _told(name: str, rule: str, deck: Deck, lang: Lang) -> str:
    """A generated rule's name is only a digest; its text says more."""
    unnamed = name == rule or re.fullmatch("rule-[0-9a-f]{8}", name)
    return parse_rule(rule, deck).in_language(lang) if unnamed else name


def _in_a_square(e: Estimate, share: bool, lang: Lang) -> str:
    if share:
        return f"{e.mean:.0%} ({e.low * 100:.0f}–{e.high * 100:.0f})"
    mean, low, high = (worded(value, lang, "z.1f").replace("-", "−") for value in e[:3])
    return mean + f" ({low}{'; ' if '−' in low else '–'}{high})" * (e.n > 1)


MOST_ROUNDS = 40
_LOOKS: dict[str, dict] = {
    "key_spread": {"color": SKY, "linewidth": 7, "solid_capstyle": "butt"},
    "key_median": {"color": BLUE, "marker": "|", "markersize": 13, "markeredgewidth": 2, "linestyle": ""},
    "key_people": {"color": VERMILION, "marker": "o", "markersize": 7, "linestyle": ""},
    "key_left_out": {"color": GREY, "marker": "o", "markersize": 7, "fillstyle": "none", "linestyle": ""},
}


@styled
def plot_real_play(real: RealPlay, *, lang: Lang = "en") -> Figure:
    """The cards that each recorded round took, on the middle 80% of the simulated ones."""
    rounds = real.rounds[:MOST_ROUNDS]
    figure, ax = canvas(size=(SIZE[0], 2.1 + 0.3 * len(rounds)))
    seen = np.concatenate([[one.played.outcome["cards"], *one.spread.cards] for one in rounds])
    last = int(seen[np.isfinite(seen)].max())
    unsolved = last * 1.16  # a column of its own, past the last card
    for row, one in enumerate(rounds):
        low, middle, high = np.minimum(one.spread.quantiles, unsolved)
        ax.plot([low - 0.3, high + 0.3], [row, row], **_LOOKS["key_spread"])
        ax.plot(middle, row, **_LOOKS["key_median"])
        cards = unsolved if one.played.outcome["solved"] is False else one.played.outcome["cards"]
        ax.plot(cards, row, **_LOOKS["key_left_out" if one.rank is None else "key_people"])
    names = [plain(f"{one.name}: {one.played.rule.in_language(lang)}", 38) for one in rounds]
    ax.set_yticks(range(len(rounds)), names, fontsize=8)
    ticks = range(0, last + 1, 5 * -(-last // 40))
    ax.set_xticks([*ticks, unsolved], [*map(str, ticks), say("recorded.brief_unsolved", lang)])
    ax.axvline(last * 1.06, color=GREY, linewidth=0.8, linestyle=(0, (2, 3)))
    ax.set(xlim=(0, last * 1.26), ylim=(len(rounds) - 0.5, -0.5), xlabel=say("plots.cards_on_table", lang))
    cut = say("results.first_rows", lang, most=MOST_ROUNDS, count=len(real.rounds))
    headline(ax, say("real_play.plot", lang), cut if len(real.rounds) > MOST_ROUNDS else "")
    keys = list(_LOOKS)[: 3 + any(one.rank is None for one in rounds)]
    legend_below(
        ax, [Line2D([], [], **_LOOKS[key]) for key in keys], [say(f"real_play.{k}", lang) for k in keys]
    )
    return figure
