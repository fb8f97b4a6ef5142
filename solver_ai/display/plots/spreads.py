"""Recorded rounds, each on the spread of its simulated twins."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...studies.real_play import RealPlay
from ...support.messages import Lang, say
from .style import BLUE, GREY, SIZE, SKY, VERMILION, canvas, headline, legend_below, plain, styled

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
