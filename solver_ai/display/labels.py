"""The words on a plot: titles, notes on sample size, tick labels and legends. Users' text stays text."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ..support.jit import Array
from ..support.messages import Lang, say, worded
from ..support.text import plain_line
from .small_figures import decorations, lay_out_headline, lay_out_legend
from .style import GREY, MOST_SERIES


def plain(text: object, most: int = 85) -> str:
    """Users' text as a label: one line, cut to length, and never read as mathematics."""
    line = plain_line(str(text))
    line = line if len(line) <= most else line[: most - 1] + "…"
    # A legend drops a label that starts with an underscore.
    return "\u200a" * line.startswith("_") + line.replace("$", r"\$")


def headline(ax: Axes, title: str, note: str = "", inches: float | None = None) -> None:
    """A title, and under it the small print: the sample size and what the intervals are.

    The note wraps at `inches`, by default the width of the axes.
    """
    ax.set_title(title, loc="left")
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
    decorations(ax).note = ax.annotate(note, (0, 1), (0, 5), color=GREY, **place)
    lay_out_headline(ax, inches or ax.bbox.width / ax.figure.dpi)


def counted(numbers: Iterable[float], things: str, lang: Lang) -> str:
    """So many `rounds` or `rules`, as in `1 rule`, `2,000 rounds` or `40–42 rounds`."""
    ends = sorted({int(number) for number in numbers})
    span = "–".join(worded(end, lang, ",") for end in dict.fromkeys([ends[0], ends[-1]]))
    return say(f"plots.{things}", lang, span=span, most=ends[-1])


def sample_note(counts: Iterable[Array], each: str, lang: Lang) -> str:
    """The note for series with these [rule] counts of rounds; `each` is curve, agent, series or point."""
    counts = list(counts)
    rules = [int(np.count_nonzero(count)) for count in counts]
    rounds = counted((count.sum() for count in counts), "rounds", lang)
    size = f"plots.size_per_{each}" if len(counts) > 1 else "plots.size"
    sample = say(size, lang, rounds=rounds, rules=counted(rules, "rules", lang))
    return say("plots.clustered" if max(rules) > 1 else "plots.intervals", lang, size=sample)


def first_of(series: int, note: str, lang: Lang) -> str:
    """A note, with a warning before it if there are more series than a plot can show."""
    cut = say("plots.first_of", lang, most=MOST_SERIES, series=series, note=note)
    return cut if series > MOST_SERIES else note


def numbered(axis: Axis, lang: Lang, percent: bool = False) -> None:
    """Label an axis with numbers or percentages, in the language's decimal mark and no needless digits."""
    if percent:
        axis.set_major_formatter(lambda share, _: worded(round(share * 100, 6), lang, "g") + "%")
    else:
        axis.set_major_formatter(lambda number, _: worded(round(number, 6), lang, "zg").replace("-", "−"))


def name_columns(ax: Axes, names: Sequence[object], room: int = 80) -> None:
    """Label columns 0, 1, ...: wrapped if `room` characters across are enough, else slanted."""
    if (width := room // len(names)) < 9:
        ax.set_xticks(range(len(names)), [plain(name, 32) for name in names], rotation=40, ha="right")
        return
    wrapped = (textwrap.wrap(str(name), width, max_lines=4, placeholder="…") for name in names)
    ax.set_xticks(range(len(names)), ["\n".join(map(plain, lines)) for lines in wrapped])


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **inside: Any) -> None:
    """A legend under the axes, where it can hide no data; or with matplotlib's options, `inside` them."""
    decorations(ax).legend, decorations(ax).inside = (handles, labels), inside
    lay_out_legend(ax, ax.bbox.width / ax.figure.dpi)
