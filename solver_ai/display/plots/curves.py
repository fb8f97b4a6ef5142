"""Solve curves: the chance of a solution by each card."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import stdtrit

from ...game.setup import Setup
from ...studies.measures import RunLike, cells_of, endings_by_rule
from ...studies.ratings import Rating
from ...studies.statistics import kaplan_meier
from ...support.errors import InputError
from ...support.jit import Array
from ...support.messages import Lang, say
from ...support.text import check_language
from .style import (
    GREY,
    MOST_SERIES,
    SIZE,
    as_percent,
    canvas,
    first_of,
    headline,
    legend_below,
    legend_height,
    look,
    plain,
    styled,
)
from .wording import counted, sample_note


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
