"""The reliability diagram: how often guesses were right, against how sure their makers were."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...studies.measures import RunLike, cells_of
from ...studies.reliability import Bin, calibration_of
from ...support.errors import InputError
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
