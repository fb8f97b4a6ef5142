"""The one style of every plot, safe for colour-blind readers, and the helpers that apply it.

Fitting a plot to less room than it was made for, such as one column of a paper.

Type shrinks, though not below what can be read, and the rest is wrapped, cut or thinned.

The small print under a plot's title: how much was played, and what the intervals are.
"""

import functools
import io
import math
import os
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from ..support.jit import Array
from ..support.messages import Lang, say, worded
from ..support.outputs import check_output, suffix_of, write_output
from ..support.text import plain_line


def counted(numbers: Iterable[float], things: str, lang: Lang) -> str:
    """So many `rounds` or `rules`, as in `1 rule`, `2,000 rounds` or `40–42 rounds`."""
    ends = sorted({int(number) for number in numbers})
    span = "–".join(worded(end, lang, ",") for end in dict.fromkeys([ends[0], ends[-1]]))
    return say(f"plots.{things}", lang, span=span, most=ends[-1])


def sample_note(counts: Iterable[Array], each: str, lang: Lang) -> str:
    """For series whose [rule] numbers of rounds are `counts`; `each` is curve, agent, series or point."""
    counts = list(counts)
    rules = [int(np.count_nonzero(count)) for count in counts]
    rounds = counted((count.sum() for count in counts), "rounds", lang)
    size = f"plots.size_per_{each}" if len(counts) > 1 else "plots.size"
    return say(
        "plots.clustered" if max(rules) > 1 else "plots.intervals",
        lang,
        size=say(size, lang, rounds=rounds, rules=counted(rules, "rules", lang)),
    )


SMALLEST_POINTS, SMALLEST_SCALE = 5.0, 0.62
ROOMY = 0.7  # of the size that it was made for, from which a plot is left as it is
LETTERS_PER_INCH = 132  # at one point
TICK_POINTS, TITLE_POINTS, NOTE_POINTS, LEGEND_POINTS = 9.5, 11.5, 8.0, 8.5


@dataclass
class Trimmings:
    """What surrounds one plot's axes, kept so that it can be set again for another size."""

    note: Text | None = None
    legend: tuple[Sequence[Any], Sequence[str]] | None = None
    bare_note: str = ""  # the note for when the figures are left out
    below: bool = True  # where the legend is
    figures: list[Text] = field(default_factory=list)  # in a heat map's squares; shown only where they fit
    first: dict[Any, Any] = field(default_factory=dict)  # sizes and words before any fitting


def trimmings(ax: Axes) -> Trimmings:
    """The record of these axes."""
    return ax.__dict__.setdefault("solver_trimmings", Trimmings())


def fit(axes: Sequence[Axes], room: tuple[float, float], made_for: tuple[float, float]) -> None:
    """Set the axes of one plot for `room`, in inches."""
    share = min(room[0] / made_for[0], room[1] / made_for[1])
    if share >= ROOMY and not trimmings(axes[0]).first:
        return
    scale = min(max(share / ROOMY, SMALLEST_SCALE), 1) * (0.85 if len(axes) > 2 and share < ROOMY else 1)
    panels = [ax for ax in axes if ax.get_label() != "<colorbar>"]
    height = max(room[1] - 1.2 * scale, 0.4 * room[1]) / len(panels)
    for ax in axes:  # first, as a legend may copy the lines of another panel
        _shrink(ax, scale)
    for ax in axes:
        _label(ax.xaxis, 0.6 * room[0], scale)
        _label(ax.yaxis, height, scale)
        if len(panels) > 1:  # a low panel has no room for a label on its side
            flat = share < ROOMY
            ax.yaxis.label.set(
                rotation=0 if flat else 90,
                ha="right" if flat else "center",
                va="center" if flat else "bottom",
            )
        _name_ticks(ax.yaxis, height * (0.85 if trimmings(ax).legend else 1), 0.36 * room[0], scale)
        _name_ticks(ax.xaxis, 0.7 * room[0], 0.2 * room[1], scale)
        _set_legend(ax, room, scale)
        _set_headline(ax, room[0], scale, bare=share < ROOMY)
        for figure in trimmings(ax).figures:
            figure.set_visible(share >= ROOMY)


def _points(size: float, scale: float) -> float:
    return max(size * scale, SMALLEST_POINTS)


def _letters(inches: float, points: float) -> int:
    return max(int(inches * LETTERS_PER_INCH / points), 6)


def _cut(text: str, letters: int) -> str:
    lines = text.split("\n")
    return "\n".join(
        line if len(line) <= letters else line[: letters - 1].rstrip("\\ ") + "…" for line in lines
    )


def _shrink(ax: Axes, scale: float) -> None:
    first = trimmings(ax).first
    for text in ax.texts:
        text.set_fontsize(_points(first.setdefault(text, text.get_fontsize()), scale))
    for line in ax.lines:
        width, marker = first.setdefault(line, (line.get_linewidth(), line.get_markersize()))
        line.set(linewidth=width * scale, markersize=marker * scale)
    ax.tick_params(labelsize=_points(TICK_POINTS, scale), pad=3.5 * scale**2)


def _label(axis: Axis, inches: float, scale: float) -> None:
    points = _points(TICK_POINTS, scale)
    lines = textwrap.wrap(axis.label.get_text(), max(_letters(inches, points), 12))
    axis.label.set(text="\n".join(lines), fontsize=points)
    axis.labelpad = 4 * scale**2


def _name_ticks(axis: Axis, along: float, across: float, scale: float) -> None:
    """Fit named ticks to the inches along the axis and across it. Only as a last resort are some left out."""
    if not isinstance(axis.get_major_locator(), FixedLocator) or not (labels := axis.get_majorticklabels()):
        return
    first = trimmings(axis.axes).first
    places, names = first.setdefault(axis, (axis.get_majorticklocs(), [label.get_text() for label in labels]))
    each, points = along / len(names), _points(TICK_POINTS, scale)
    if axis is axis.axes.yaxis or labels[0].get_rotation():
        points = max(min(points, 72 * each), SMALLEST_POINTS)
        step, letters = math.ceil(0.85 * points / 72 / each), _letters(across, points)
    else:
        letters = _letters(each, points)
        step = math.ceil(min(max(map(len, names)) + 1, 5) * points / LETTERS_PER_INCH / each)
    # Every tick stays, as it may have a colour of its own.
    shown = ["" if place % step else _cut(name, letters) for place, name in enumerate(names)]
    axis.set_ticks(places, shown, fontsize=points)


def _set_legend(ax: Axes, room: tuple[float, float], scale: float) -> None:
    if (source := trimmings(ax).legend) is None:
        return
    handles, labels = source
    points, below = _points(LEGEND_POINTS, scale), trimmings(ax).below
    named_rows = ax.yaxis_inverted()  # their names take a third of the width
    letters = _letters((0.55 if named_rows else 0.8) * room[0], points)
    most_rows = max(int(0.25 * room[1] * 72 / (1.2 * points)), 1)
    if not below:  # it is a panel by itself, or one line above the data
        most_rows = 1 if ax.axison else len(labels)
    columns = max(min(letters // (max(map(len, labels)) + 6), 4), math.ceil(len(labels) / most_rows))
    under = ax.transAxes + ScaledTranslation(0, -0.5 * scale, ax.figure.dpi_scale_trans)
    where = {"bbox_to_anchor": (0, 0), "bbox_transform": under} if below else {}
    ax.legend(
        handles, [_cut(label, max(letters // columns - 6, 6)) for label in labels], loc="upper left",
        ncols=columns, fontsize=points, borderaxespad=0, borderpad=0, labelspacing=0.15, columnspacing=1,
        handletextpad=0.4, frameon=False, **where,
    )  # fmt: skip


def _set_headline(ax: Axes, inches: float, scale: float, bare: bool) -> None:
    """They start at the room's left edge, since long names may leave the axes half of its width."""
    kept, place = trimmings(ax), ax.get_subplotspec()
    if kept.note is None or place is None:
        return
    outer = place.get_topmost_subplotspec()
    left = outer.colspan.start / outer.get_gridspec().ncols + 0.02
    edge = blended_transform_factory(ax.figure.transSubfigure, ax.transAxes)
    small, large = _points(NOTE_POINTS, scale), TITLE_POINTS * scale
    words = kept.first.setdefault("note", kept.note.get_text().replace("\n", " "))
    lines = textwrap.wrap((bare and kept.bare_note) or words, _letters(0.96 * inches, small))
    kept.note.set(text="\n".join(lines), fontsize=small, in_layout=False)
    kept.note.xycoords, kept.note.xy, kept.note.xyann = edge, (left, 1), (0, 3)  # type: ignore[attr-defined]
    pad = 6 + 1.2 * small * len(lines)
    wrapped = textwrap.fill(ax.get_title("left"), _letters(0.82 * inches, large))
    title = ax.set_title(wrapped, loc="left", fontsize=large, fontweight="bold", x=left, y=1)
    title.set_transform(edge + ScaledTranslation(0, pad / 72, ax.figure.dpi_scale_trans))


Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, without the yellow that is too pale for a line.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK = PALETTE
INK, GREY, PALE = "#222222", "#666666", "#E6E6E6"
# Colour is never the only clue to a series. The lengths share no factor, so no look repeats soon.
MARKERS, DASHES = "osD^v", ("-", "--", "-.", ":")
MOST_SERIES = 12
SIZE = (7.2, 4.2)  # inches
PLOT_DPI = 130
SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.figsize": SIZE,
    "font.size": 9.5,
    "grid.color": PALE,
    "image.cmap": "cividis",
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
    "ps.fonttype": 42,
    "savefig.dpi": PLOT_DPI,
    "svg.hashsalt": "solver",  # the same plot gives the same file
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
}


@contextmanager
def style() -> Iterator[None]:
    """The style, for the length of a `with` block or of a function decorated with `@style()`."""
    with matplotlib.style.context(["default", SETTINGS]):
        yield


class Plot(Figure):
    """A figure that pyplot doesn't know of, so Jupyter shows it once and nothing needs closing."""

    made_for: tuple[float, float] | None = None  # inches, once it is drawn on

    def set_size_inches(self, *size: Any, **options: Any) -> None:
        before = tuple(self.get_size_inches())  # a change of dpi comes here too
        super().set_size_inches(*size, **options)
        if self.made_for and tuple(self.get_size_inches()) != before:
            with style():
                _fit(self, self.axes, tuple(self.get_size_inches()), self.made_for)

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(SETTINGS):  # ticks are made as they are drawn
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(fname, **{"dpi": PLOT_DPI, **options})

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
        return image.getvalue()


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw a plot in the style, and fit it to the caller's axes, or later to a new size of its figure."""

    @functools.wraps(plot)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        ax = options.get("ax")
        if not isinstance(ax, Axes):
            with style():
                figure = plot(*arguments, **options)
            if isinstance(figure, Plot):
                figure.made_for = tuple(figure.get_size_inches())
            return figure
        figure, room = ax.figure.figure, _room(ax)
        before = figure.axes
        if before == [ax] and not figure.get_layout_engine() and room[0] < ROOMY * SIZE[0]:
            figure.set_layout_engine("constrained")  # matplotlib's fixed margins would cut the labels off
        with style():
            plot(*arguments, **options)
            _fit(figure, [ax, *(new for new in figure.axes if new not in before)], room, (SIZE[0], 3.6))
        return figure

    return drawn


def _fit(figure: Figure, axes: list[Axes], room: tuple[float, float], made_for: tuple[float, float]) -> None:
    fit(axes, room, made_for)
    if isinstance(figure, Plot) and isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        pad = 0.08 if room[0] >= ROOMY * made_for[0] else 0.025
        engine.set(h_pad=pad, w_pad=pad)


def _room(ax: Axes) -> tuple[float, float]:
    """The inches that the axes and their labels may take."""
    width, height = (pixels / ax.figure.dpi for pixels in ax.figure.bbox.size)
    if (place := ax.get_subplotspec()) is None:
        return width, height
    rows, columns = place.get_gridspec().get_geometry()
    return width * len(place.colspan) / columns, height * len(place.rowspan) / rows


def canvas(ax: Axes | None = None, size: tuple[float, float] = SIZE) -> tuple[Figure, Axes]:
    """The caller's axes and their figure, or new ones. Call it inside `style()`."""
    ax = Plot(figsize=size).add_subplot() if ax is None else ax
    return ax.figure.figure, ax  # a subfigure's `figure` is the whole one


def look(series: int, **changes: Any) -> dict[str, Any]:
    """The colour, marker and dashes of the series with this number."""
    return {
        "color": PALETTE[series % len(PALETTE)],
        "marker": MARKERS[series % len(MARKERS)],
        "linestyle": DASHES[series % len(DASHES)],
        **changes,
    }


def plain(text: object, most: int = 85) -> str:
    """Users' text as a label: one line, cut to length, and never read as mathematics."""
    line = plain_line(str(text))
    line = line if len(line) <= most else line[: most - 1] + "…"
    # A legend drops a label that starts with an underscore.
    return "\u200a" * line.startswith("_") + line.replace("$", r"\$")


def width_of(labels: Sequence[str], points: float) -> float:
    """The inches that the widest label takes."""
    font = FontProperties(size=points)
    return max(text_to_path.get_text_width_height_descent(label, font, False)[0] for label in labels) / 72


def headline(ax: Axes, title: str, note: str = "", inches: float | None = None) -> None:
    """A title, and under it the small print: the sample size and what the intervals are.

    The note wraps at `inches`, by default the width of the axes.
    """
    lines = textwrap.wrap(note, max(int((inches or ax.bbox.width / ax.figure.dpi) * 17.5), 30))
    ax.set_title(title, loc="left", pad=8 + 10.5 * len(lines))
    if lines:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        trimmings(ax).note = ax.annotate("\n".join(lines), (0, 1), (0, 5), fontsize=8, color=GREY, **place)


def as_percent(axis: Axis, lang: Lang) -> None:
    """Label shares as percentages, with no needless decimals."""
    axis.set_major_formatter(lambda share, _: worded(round(share * 100, 6), lang, "g") + "%")


def as_numbers(axis: Axis, lang: Lang) -> None:
    """Label numbers with the language's own decimal mark."""
    axis.set_major_formatter(lambda number, _: worded(round(number, 6), lang, "zg").replace("-", "−"))


def first_of(series: int, note: str, lang: Lang) -> str:
    """The note, which first says so if there are more series than a plot can show."""
    return (
        say("plots.first_of", lang, most=MOST_SERIES, series=series, note=note)
        if series > MOST_SERIES
        else note
    )


def name_columns(ax: Axes, names: Sequence[object], room: int = 80) -> None:
    """Label columns 0, 1, ...: wrapped if `room` characters across are enough, else slanted."""
    if (width := room // len(names)) < 9:
        ax.set_xticks(range(len(names)), [plain(name, 32) for name in names], rotation=40, ha="right")
        return
    wrapped = (textwrap.wrap(str(name), width, max_lines=4, placeholder="…") for name in names)
    ax.set_xticks(range(len(names)), ["\n".join(map(plain, lines)) for lines in wrapped])


def legend_below(ax: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """A legend under the axes, where it can hide no data."""
    trimmings(ax).legend = handles, labels
    longest, inches = max(map(len, labels)), ax.bbox.width / ax.figure.dpi
    columns = max(1, min(int(inches * 15 / (longest + 9)), 4))
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(0, 0), ncols=columns, borderaxespad=0,
              bbox_transform=_under(ax), handlelength=2.6)  # fmt: skip


def _under(ax: Axes) -> Any:
    return ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)


def legend_height(labels: Sequence[str]) -> float:
    """The inches that `legend_below` takes in a figure of the usual width."""
    columns = max(1, min(int(SIZE[0] * 11.6 / (max(map(len, labels), default=0) + 9)), 4))
    return 0.19 * -(-len(labels) // columns)


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, with no date in it, making its folder if need be."""
    check_output(path, "plot")
    format = suffix_of(path)[1:]
    undated = {"png": "Software", "svg": "Date", "pdf": "CreationDate"}[format]
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image := io.BytesIO(), format=format, metadata={undated: None})
    write_output({Path(path): image.getvalue()}, "plot")
