"""The heat map of tables against rules."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...cards.deck import Deck
from ...rules.rule import parse_rule
from ...studies.measures import MEASURES, SHARES, RunLike, cells_of, checked_measure, mean_of, sums_by_rule
from ...studies.statistics import Estimate, possible
from ...support.errors import InputError
from ...support.messages import Lang, say, worded
from ...support.text import check_language
from .fitting import trimmings
from .style import as_numbers, as_percent, canvas, headline, name_columns, plain, styled, width_of
from .wording import counted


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
