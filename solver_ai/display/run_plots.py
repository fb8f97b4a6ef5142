"""Plots of a run: points, sweeps, solve curves, the heat map of rules, and the reliability diagram."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from ..cards.deck import Deck
from ..game.setup import Setup
from ..rules.rule import parse_rule
from ..runs.results import Results
from ..studies.accumulator import Accumulator, accumulate, count_endings
from ..studies.cells import RunLike, cells_of, swept_name
from ..studies.measures import SHARES, check_measure
from ..studies.ratings import Rating
from ..studies.reliability import reliability
from ..studies.statistics import NO_ESTIMATE, Curve, Estimate, solve_curve, with_band
from ..support.errors import InputError
from ..support.messages import Lang, say, worded
from .labels import counted, first_of, headline, legend, name_columns, numbered, plain, sample_note
from .small_figures import decorations
from .style import DOTTED, GREY, MOST_SERIES, canvas, look, styled

FEWEST_JOINED = 10  # guesses behind a point of the reliability diagram; a line through fewer would be noise
_Curves = tuple[list[tuple[str, Curve]], str, list[Setup]]  # named curves, their note, and their setups


def totals_of(results: Results, cells: Iterable[int], measure: str) -> dict[int, Accumulator]:
    """A measure added up in each of the cells that has it."""
    check_measure(measure)
    totals = {cell: accumulate(results, cell, [measure]) for cell in cells}
    if not (found := {cell: own for cell, own in totals.items() if own.counts.any()}):
        raise InputError.of("studies.no_values", measure=measure)
    return found


def whiskers(estimates: Sequence[Estimate]) -> Any:
    """[below | above, i] the lengths of error bars."""
    return np.nan_to_num([[e.mean - e.low for e in estimates], [e.high - e.mean for e in estimates]]).clip(0)


@styled
def plot_points(
    run: RunLike, *, cells: Sequence[int] | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """Points per round for the Master and each seat; in a mode without points, the rounds each seat wins."""
    results, names = cells_of(run, cells)
    played = [cell for cell in sorted(names) if any(results.scan("rounds", ["round"], cells=[cell]))]
    if not (shown := played[:MOST_SERIES]):
        raise InputError.of("plots.empty_cells")
    paid, alone = all(results.setup(cell).traits.points for cell in shown), len(shown) == 1
    labels = [plain(names[cell]) for cell in shown]
    figure, ax = canvas(ax, 3.6, legend=() if alone else labels)
    marks, counts, agents = [], [], results.agents(shown[0])
    for series, cell in enumerate(shown):
        wins = [("winner", seat) for seat in range(results.setup(cell).seats)]
        totals = accumulate(results, cell, ["cards", "master_points", *wins])
        found = [totals.mean(won) for won in wins]
        if paid:
            worth = totals.setup.house_rules.solver_points
            found = [totals.mean("master_points"), *(share.times(worth) for share in found)]
        places = np.arange(len(found)) + 0.6 * ((series + 0.5) / len(shown) - 0.5)
        drawn = look(series, linestyle="none")
        marks.append(ax.errorbar(places, [e.mean for e in found], whiskers(found), capsize=3, **drawn))
        counts.append(totals.counts)
        for place, e in zip(places, found if alone else (), strict=False):
            words = worded(e.mean, lang, ".2f" if paid else ".1%")
            ax.annotate(words, (place, e.mean), (8, 0), textcoords="offset points", va="center")
    seats = [
        say("plots.seat", lang, seat=seat) + (f"\n{plain(agents[seat], 18)}" if alone else "")
        for seat in range(max(results.setup(cell).seats for cell in shown))
    ]
    roles = [say("studies.master", lang)] * paid + seats
    ax.set_xticks(range(len(roles)), roles)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlim=(-0.5, len(roles) - 0.5), ylabel=say("studies.points" if paid else "plots.rounds_won", lang))
    ax.set_xlabel(say("plots.role", lang))
    ax.grid(False, axis="x")
    numbered(ax.yaxis, lang, percent=not paid)
    note = first_of(len(played), sample_note(counts, "series", lang), lang)
    headline(ax, say("plots.points_title" if paid else "plots.wins_title", lang), note)
    if not alone:
        legend(ax, marks, labels)
    return figure


@styled
def plot_sweep(
    run: RunLike, measure: str = "solved", *, x: str | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """A measure against the swept key `x`, with a series for each combination of the other keys.

    By default `x` is the key with the most values, a numeric one if there is any.
    """
    results, names = cells_of(run)
    swept = results.cells
    values = {key: list(dict.fromkeys(cell[key] for cell in swept[: len(names)])) for key in swept[0]}
    if not values:
        raise InputError.of("plots.no_sweep")
    numeric = {key: type(found[0]) in (int, float) for key, found in values.items()}
    x = x or max(values, key=lambda key: (len(values[key]) > 1, numeric[key], len(values[key])))
    if x not in values:
        raise InputError.of("plots.not_swept", key=x, keys=list(values))
    totals, series = totals_of(results, names, measure), defaultdict[str, dict[float, Estimate]](dict)
    for cell, own in totals.items():
        place = swept[cell][x] if numeric[x] else values[x].index(swept[cell][x])
        rest = swept_name({key: value for key, value in swept[cell].items() if key != x})
        series[rest][place] = own.mean(measure)
    labels = [plain(name) for name in series][:MOST_SERIES]
    figure, ax = canvas(ax, 3.6, legend=labels if any(labels) else ())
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
        numbered(ax.xaxis, lang)
        if ticks[-1] - ticks[0] < 15 * gap:  # or their labels would run into each other
            ax.set_xticks(ticks)
        elif type(ticks[0]) is int:
            ax.locator_params("x", integer=True)
    ax.set(xlabel=plain(x), ylabel=say(f"plots.measure_{measure}", lang))
    numbered(ax.yaxis, lang, percent=measure in SHARES)
    note = first_of(len(series), sample_note((own.counts for own in totals.values()), "point", lang), lang)
    headline(ax, say("plots.sweep_title", lang, measure=ax.get_ylabel(), key=plain(x)), note)
    if any(labels):
        legend(ax, marks, labels)
    return figure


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
    if by not in ("cell", "rule"):
        raise InputError.of("plots.bad_by", by=by)
    source = [source] if isinstance(source, Rating) else source
    if isinstance(source, list | tuple):
        curves, note, setups = _curves_of_ratings(source, lang)
    else:
        curves, note, setups = _curves_of_run(source, by, cells, lang)
    note, curves = first_of(len(curves), note, lang), curves[:MOST_SERIES]
    labels = [plain(name, 80) for name, _ in curves]
    figure, ax = canvas(ax, legend=labels)
    lines, last = [], _mark_brackets(ax, setups, max(len(curve.chance) for _, curve in curves) - 1, lang)
    for series, (_, curve) in enumerate(curves):
        # Each step is centred on its number of cards, so that a bracket's edge falls between two steps.
        edges, drawn = np.arange(len(curve.chance) + 1) - 0.5, look(series, marker="")
        if curve.chance[-1] == 1:  # only a curve with nothing left to solve is known past its last round
            edges[-1] = last + 0.5
        chance, low, high = (np.append(values, values[-1]) for values in curve)
        ax.fill_between(edges, low, high, step="post", color=drawn["color"], alpha=0.15, linewidth=0)
        lines += ax.step(edges, chance, where="post", **drawn)
    ax.set(xlabel=say("plots.cards_on_table", lang), ylabel=say("plots.chance_by_then", lang))
    ax.set(xlim=(0.5, last + 0.5), yticks=np.linspace(0, 1, 6), ylim=(0, 1.1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    numbered(ax.yaxis, lang, percent=True)
    ax.grid(False, axis="x")
    headline(ax, say("plots.how_soon", lang), say("plots.censored", lang, note=note))
    legend(ax, lines, labels)
    return figure


def _curves_of_run(run: RunLike, by: str, cells: Sequence[int] | None, lang: Lang) -> _Curves:
    results, names = cells_of(run, cells)
    if not (endings := {cell: own for cell in names if (own := count_endings(results, cell)).any()}):
        raise InputError.of("studies.no_rounds")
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


def _curves_of_ratings(ratings: Sequence[Rating], lang: Lang) -> _Curves:
    if not ratings or not all(isinstance(rating, Rating) for rating in ratings):
        raise InputError.of("plots.no_curves")
    curves = [(r.name, with_band(np.array([0, 0, *r.solved_by.values()]), r.rounds)) for r in ratings]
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
            ax.axvline(stop, **DOTTED)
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
    if most < 2:
        raise InputError.of("plots.too_few_rows", most=most)
    results, names = cells_of(run, cells)
    solo = all(results.setup(cell).traits.score for cell in names)
    measure = measure or ("score" if solo else "cards")
    totals = {cell: own.pooled(same_name=True) for cell, own in totals_of(results, names, measure).items()}
    rows, share, written = _rules_by_mean(totals, measure), measure in SHARES, len(totals) <= 8
    shown = [rows[place] for place in np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
    found, labels = [], []
    for places in shown:
        squares = {cell: totals[cell].mean(measure, rule) for cell, rule in places.items()}
        found.append([squares.get(cell, NO_ESTIMATE) for cell in totals])
        cell, rule = next(iter(places.items()))
        labels.append(plain(_rule_label(*totals[cell].rules[rule], totals[cell].setup.deck, lang), 64))
    means, across = np.array([[e.mean for e in row] for row in found]), min(1.5 + len(totals), 9)
    font = FontProperties(size=8)
    widest = max(text_to_path.get_text_width_height_descent(label, font, False)[0] for label in labels) / 72
    figure, ax = canvas(ax, max(2.0 + 0.22 * len(shown), 3.4), widest + across + 1.6)
    mesh = ax.pcolormesh(
        np.arange(len(totals) + 1) - 0.5, np.arange(len(shown) + 1) - 0.5, np.ma.masked_invalid(means),
        vmin=0 if share else None, vmax=1 if share else None, edgecolors="white", linewidth=0.5,
    )  # fmt: skip
    scale = ax.figure.colorbar(mesh, ax=ax, label=say(f"plots.measure_{measure}", lang))
    numbered(scale.ax.yaxis, lang, percent=share)
    for row, column in np.argwhere(np.isfinite(means) & written).tolist():
        ink = "black" if means[row, column] > np.dot(mesh.get_clim(), [0.45, 0.55]) else "white"
        words = _square_text(found[row][column], share, lang)
        decorations(ax).figures.append(ax.text(column, row, words, c=ink, size=7.5, ha="center", va="center"))
    ax.set_yticks(range(len(shown)), labels, fontsize=8)
    name_columns(ax, [names[cell] for cell in totals], int(across * 11))
    ax.set(ylim=(len(shown) - 0.5, -0.5), ylabel=say("plots.rule", lang), xlabel=say("plots.table", lang))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    size = counted((e.n for row in found for e in row if e.n), "rounds", lang)
    notes = [say(code, lang, rounds=size) for code in ("plots.per_square", "plots.per_square_intervals")]
    if len(shown) < len(rows):
        notes = [say("plots.spread", lang, shown=len(shown), rules=len(rows), note=note) for note in notes]
    headline(ax, say("plots.rule_by_rule", lang), notes[written], inches=across)
    decorations(ax).bare_note = notes[0]
    return figure


def _rules_by_mean(totals: dict[int, Accumulator], measure: str) -> list[dict[int, int]]:
    """Each rule as its place in every cell that played it, from the lowest mean over them to the highest."""
    rules = defaultdict[tuple[str, str], dict[int, int]](dict)
    for cell, own in totals.items():
        for place in own.played:
            rules[own.rules[place]][cell] = place

    def mean(places: dict[int, int]) -> float:
        count, total, _ = np.sum([totals[cell].moments[measure][:, rule] for cell, rule in places.items()], 0)
        return total / count

    return sorted(rules.values(), key=mean)


def _rule_label(name: str, rule: str, deck: Deck, lang: Lang) -> str:
    """A rule's name, or its text if it has none but a generated digest."""
    unnamed = name == rule or re.fullmatch("rule-[0-9a-f]{8}", name)
    return parse_rule(rule, deck).in_language(lang) if unnamed else name


def _square_text(e: Estimate, share: bool, lang: Lang) -> str:
    if share:
        return f"{e.mean:.0%} ({e.low * 100:.0f}–{e.high * 100:.0f})"
    mean, low, high = (worded(value, lang, "z.1f").replace("-", "−") for value in e[:3])
    return mean + f" ({low}{'; ' if '−' in low else '–'}{high})" * (e.n > 1)


@styled
def plot_reliability(
    run: RunLike, *, cells: Sequence[int] | None = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The share of guesses that were right in each tenth of confidence, for each cell or benchmarked agent.

    It needs the turn log, and agents that give their guesses a `confidence`.
    """
    results, names = cells_of(run, cells)
    bins = {cell: own for cell in names if len(own := pd.DataFrame(reliability(results, cell)))}
    if not (shown := list(bins)[:MOST_SERIES]):
        raise InputError.of("reliability.no_confidence")
    labels = [
        say("reliability.series", lang, name=plain(names[cell], 60), guesses=bins[cell].guesses.sum())
        for cell in shown
    ]
    figure, ax = canvas(ax, legend=labels)
    ax.plot([0, 1], [0, 1], **DOTTED)
    lines = []
    for series, cell in enumerate(shown):
        own, color = bins[cell], look(series)["color"]
        many, few = own[own.guesses >= FEWEST_JOINED], own[own.guesses < FEWEST_JOINED]
        ax.vlines(many.confidence, many.right_low, many.right_high, color, linewidth=1, alpha=0.6)
        lines += ax.plot(many.confidence, many.right, **look(series))
        ax.plot(few.confidence, few.right, **look(series, linestyle="", fillstyle="none", alpha=0.6))
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
    ax.set(xlabel=say("reliability.confidence", lang), ylabel=say("reliability.right", lang))
    numbered(ax.xaxis, lang, percent=True)
    numbered(ax.yaxis, lang, percent=True)
    note = say("reliability.note", lang, fewest=FEWEST_JOINED)
    headline(ax, say("reliability.title", lang), first_of(len(bins), note, lang))
    legend(ax, lines, labels)
    return figure
