"""The one style of every plot, safe for colour-blind readers, and the figures that are drawn in it."""

import functools
import io
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..support.outputs import check_output, suffix_of, write_output
from ..support.text import check_language
from .small_figures import ROOMY, shrink

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, without the yellow that is too pale for a line.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK = PALETTE
INK, GREY, PALE = "#222222", "#666666", "#E6E6E6"
# Colour is never the only clue to a series. The lengths share no factor, so no look repeats soon.
MARKERS, DASHES = "osD^v", ("-", "--", "-.", ":")
DOTTED: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (2, 3))}  # a reference line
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
    """Apply the style inside a `with` block, or a function decorated with `@style()`."""
    with matplotlib.style.context(["default", SETTINGS]):
        yield


class Plot(Figure):
    """A figure that pyplot doesn't know of, so Jupyter shows it once and nothing needs closing."""

    made_for: tuple[float, float] | None = None  # its size in inches when the plot was drawn

    def set_size_inches(self, *size: Any, **options: Any) -> None:
        before = tuple(self.get_size_inches())  # a change of dpi comes here too
        super().set_size_inches(*size, **options)
        if self.made_for and tuple(self.get_size_inches()) != before:
            with style():
                if shrink(self.axes, tuple(self.get_size_inches()), self.made_for):
                    self.set_layout_engine("constrained", h_pad=0.025, w_pad=0.025)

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
    """Decorate a plot function: check `lang=`, draw in the style, and fit to `ax=` or a later size."""

    @functools.wraps(plot)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        check_language(str(options.get("lang", "en")))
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
            shrink([ax, *(new for new in figure.axes if new not in before)], room, (SIZE[0], 3.6))
        return figure

    return drawn


def _room(ax: Axes) -> tuple[float, float]:
    """The inches that the axes and their labels may take."""
    width, height = (pixels / ax.figure.dpi for pixels in ax.figure.bbox.size)
    if (place := ax.get_subplotspec()) is None:
        return width, height
    rows, columns = place.get_gridspec().get_geometry()
    return width * len(place.colspan) / columns, height * len(place.rowspan) / rows


def canvas(
    ax: Axes | None, height: float = SIZE[1], width: float = SIZE[0], legend: Sequence[str] = ()
) -> tuple[Figure, Axes]:
    """The caller's axes and their figure, or new ones with room under them for a legend of these labels."""
    columns = max(1, min(int(SIZE[0] * 11.6 / (max(map(len, legend), default=0) + 9)), 4))
    ax = ax or Plot(figsize=(width, height + 0.19 * -(-len(legend) // columns))).add_subplot()
    return ax.figure.figure, ax  # a subfigure's `figure` is the whole one


def look(series: int, **changes: Any) -> dict[str, Any]:
    """The colour, marker and dashes of the series with this number."""
    return {
        "color": PALETTE[series % len(PALETTE)],
        "marker": MARKERS[series % len(MARKERS)],
        "linestyle": DASHES[series % len(DASHES)],
        **changes,
    }


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, with no date in it, making its folder if need be."""
    check_output(path, "plot")
    format = suffix_of(path)[1:]
    undated = {"png": "Software", "svg": "Date", "pdf": "CreationDate"}[format]
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image := io.BytesIO(), format=format, metadata={undated: None})
    write_output({Path(path): image.getvalue()}, "plot")
