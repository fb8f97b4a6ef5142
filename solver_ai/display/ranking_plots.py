"""Plots that rank: agents on a benchmark, and rules by difficulty."""

import math
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..studies.bench import MODELS_CREDIT, Bench
from ..studies.measures import SHARES
from ..studies.panel import TIERS
from ..studies.ratings import Rating, Ratings
from ..studies.statistics import Estimate
from ..support.errors import InputError
from ..support.messages import Lang, Message, say, worded
from .labels import counted, headline, legend, numbered, plain, sample_note
from .run_plots import totals_of, whiskers
from .style import BLUE, DOTTED, GREY, SIZE, VERMILION, canvas, styled

MOST_NAMED = 12  # rules in the plot of difficulty
_NEEDED = ["name", "difficulty", "low", "high", "acceptance_rate", "in_reach", "rounds"]


@styled
def plot_bench(
    bench: Bench, measure: str | None = None, *, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The agents from best to worst: by benchmark score, solo score (and published ones) or rounds solved."""
    if not isinstance(bench, Bench):
        raise InputError.of("plots.not_a_bench", kind=type(bench).__name__)
    setup = bench.results.setup()
    scores = {} if measure else {name: one.score for name, one in bench.scores.items()}
    measure = measure or ("score" if setup.traits.score else "solved")
    totals, share = totals_of(bench.results, range(len(bench.names)), measure), measure in SHARES
    models = list(bench.language_models.itertuples()) if measure == "score" else []
    flattered = [name for name, marks in bench.marks.items() if any(marks.values())]
    means = scores or {bench.names[cell]: own.mean(measure) for cell, own in totals.items()}
    rows = [("* " * (name in flattered) + name, mean, True) for name, mean in means.items()]
    rows += [(one.model, Estimate(one.mean_score, math.nan, math.nan, one.rounds), False) for one in models]
    rows.sort(key=lambda row: row[1].mean, reverse=measure not in ("cards", "wrong_guesses"))
    figure, ax = canvas(ax, 1.7 + 0.27 * len(rows) + 0.4 * bool(models))
    bars = {}
    for place, (_, e, ours) in enumerate(rows):
        bars[ours] = ax.barh(place, e.mean, 0.66, color=BLUE if ours else "#BBBBBB")
        if ours:
            ax.errorbar(e.mean, place, xerr=whiskers([e]), color="black", capsize=3, linewidth=1.2)
        end = (max(e.mean if math.isnan(e.high) else e.high, 0), place)
        words = worded(e.mean, lang, ".1%" if share else ".1f")
        ax.annotate(words, end, (5, 0), textcoords="offset points", va="center", fontsize=8.5)
    ax.set_yticks(range(len(rows)), [plain(name, 36) for name, *_ in rows])
    label = say("benchmark.axis" if scores else f"plots.measure_{measure}", lang)
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=label)
    ax.margins(x=0.1)
    ax.grid(False, axis="y")
    if share:
        ax.set(xticks=[0, 0.25, 0.5, 0.75, 1], xlim=(0, 1.12))
    numbered(ax.xaxis, lang, percent=share)
    note = sample_note((own.counts for own in totals.values()), "agent", lang)
    if models:
        note = say("plots.with_models", lang, note=note, credit=MODELS_CREDIT)
        legend(ax, [bars[True], bars[False]], [say("plots.programs", lang), say("plots.models", lang)])
    note = say("benchmark.starred", lang, note=note) if flattered else note
    headline(ax, say("plots.agents", lang, mode=Message(f"terms.mode_{setup.mode}")), note, inches=5)
    return figure


@styled
def plot_difficulty(
    ratings: Sequence[Rating] | pd.DataFrame, *, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """Difficulty against the share of cards that a rule accepts, from ratings or their `frame`."""
    if isinstance(ratings, Sequence) and all(isinstance(rating, Rating) for rating in ratings):
        ratings = Ratings(ratings).frame
    if not isinstance(ratings, pd.DataFrame) or ratings.empty or not {*_NEEDED} <= {*ratings}:
        raise InputError.of("plots.no_ratings", columns=_NEEDED)
    rules, few = ratings.sort_values("difficulty", ascending=False), len(ratings) <= MOST_NAMED
    figure, ax = canvas(ax, SIZE[1] + 0.19 * len(rules) * few)
    handles, labels = [], []
    points: dict = {"ls": "", "elinewidth": 0.8, "ms": 5 if len(rules) < 100 else 3}
    for in_reach, kind, color, marker in (True, "played", BLUE, "o"), (False, "estimated", VERMILION, "D"):
        if len(part := rules[rules.in_reach == in_reach]):
            across, up, low, high = part[["acceptance_rate", "difficulty", "low", "high"]].to_numpy(float).T
            spread = [(up - low).clip(0), (high - up).clip(0)]
            marks = ax.errorbar(
                across, up, spread, color=color, marker=marker, alpha=1 if few else 0.6, **points
            )
            if not rules.in_reach.all():
                handles.append(marks)
                labels.append(say(f"plots.{kind}", lang))
    for number, rule in enumerate(rules.itertuples() if few else (), 1):
        side = 1 if number % 2 else -1  # neighbours in difficulty are numbered on opposite sides
        place = rule.acceptance_rate, rule.difficulty
        ax.annotate(str(number), place, (9 * side, 0), textcoords="offset points", ha="center", va="center")
        handles.append(ax.errorbar([], [], linestyle="none", marker=f"${number}$", color=GREY, markersize=7))
        labels.append(plain(rule.name, 80))
    for tier, (start, end) in zip(TIERS, pairwise([0, *TIERS.values()]), strict=True):
        ax.axhline(start, **DOTTED)
        name, middle = say(f"terms.tier_{tier}", lang), (start + min(end, 100)) / 2
        ax.text(1.03, middle, name, color=GREY, fontsize=8.5, va="center")
    ax.set(xlim=(-0.02, 1.02), xlabel=say("plots.accepted", lang))
    ax.set(ylim=(0, 102), ylabel=say("plots.difficulty", lang))
    numbered(ax.xaxis, lang, percent=True)
    ax.grid(False, axis="y")
    size = {"rules": counted([len(rules)], "rules", lang), "rounds": counted(rules.rounds, "rounds", lang)}
    headline(ax, say("plots.difficulty_title", lang), say("plots.rated", lang, **size))
    if handles:
        legend(ax, handles, labels)
    return figure
