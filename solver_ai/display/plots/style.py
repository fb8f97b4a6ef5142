"""The one style of every plot, safe for colour-blind readers, and the helpers that apply it."""

import functools
import io
import os
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from ...support.messages import Lang, say, worded
from ...support.outputs import check_output, suffix_of, write_output
from ...support.text import plain_line
from .fitting import ROOMY, fit, trimmings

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
