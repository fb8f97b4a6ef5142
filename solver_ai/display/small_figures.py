"""Fitting a plot to less room than it was made for, such as one column of a paper.

Type shrinks, though not below what can be read, and the rest is wrapped, cut or thinned.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

SMALLEST_POINTS, SMALLEST_SCALE = 5.0, 0.62
ROOMY = 0.7  # a plot with this share of the size that it was made for is left as it is
LETTERS_PER_INCH = 132  # in type of one point
TICK_POINTS, TITLE_POINTS, NOTE_POINTS, LEGEND_POINTS = 9.5, 11.5, 8.0, 8.5
_LEVEL = {"rotation": 0, "ha": "right", "va": "center"}
_ON_ITS_SIDE = {"rotation": 90, "ha": "center", "va": "bottom"}


@dataclass
class Decorations:
    """A plot's note, legend and written figures, kept so that they can be laid out again at another size."""

    note: Text | None = None
    legend: tuple[Sequence[Any], Sequence[str]] | None = None
    bare_note: str = ""  # the note for when the figures are left out
    below: bool = True  # whether the legend is under the axes or inside them
    figures: list[Text] = field(default_factory=list)  # in a heat map's squares; shown only where they fit
    original: dict[Any, Any] = field(default_factory=dict)  # sizes and words before any fitting


def decorations(ax: Axes) -> Decorations:
    """The `Decorations` of these axes, made on first use."""
    return ax.__dict__.setdefault("solver_decorations", Decorations())


def fit(axes: Sequence[Axes], room: tuple[float, float], made_for: tuple[float, float]) -> None:
    """Lay out the axes of one plot for `room`. Both sizes are in inches."""
    share = min(room[0] / made_for[0], room[1] / made_for[1])
    small = share < ROOMY
    if not small and not decorations(axes[0]).original:
        return
    scale = min(max(share / ROOMY, SMALLEST_SCALE), 1) * (0.85 if len(axes) > 2 and small else 1)
    panels = [ax for ax in axes if ax.get_label() != "<colorbar>"]
    height = max(room[1] - 1.2 * scale, 0.4 * room[1]) / len(panels)
    for ax in axes:  # first, as a legend may copy the lines of another panel
        _shrink(ax, scale)
    for ax in axes:
        _wrap_label(ax.xaxis, 0.6 * room[0], scale)
        _wrap_label(ax.yaxis, height, scale)
        if len(panels) > 1:  # a low panel has no room for a label on its side
            ax.yaxis.label.set(**(_LEVEL if small else _ON_ITS_SIDE))
        _fit_ticks(ax.yaxis, height * (0.85 if decorations(ax).legend else 1), 0.36 * room[0], scale)
        _fit_ticks(ax.xaxis, 0.7 * room[0], 0.2 * room[1], scale)
        _fit_legend(ax, room, scale)
        _fit_headline(ax, room[0], scale, bare=small)
        for figure in decorations(ax).figures:
            figure.set_visible(not small)


def under(ax: Axes, scale: float = 1) -> dict[str, Any]:
    """The options that anchor a legend under the axes' labels."""
    shift = ScaledTranslation(0, -0.5 * scale, ax.figure.dpi_scale_trans)
    return {"bbox_to_anchor": (0, 0), "bbox_transform": ax.transAxes + shift}


def _points(size: float, scale: float) -> float:
    return max(size * scale, SMALLEST_POINTS)


def _letters(inches: float, points: float) -> int:
    return max(int(inches * LETTERS_PER_INCH / points), 6)


def _cut(text: str, letters: int) -> str:
    lines = text.split("\n")
    return "\n".join(one if len(one) <= letters else one[: letters - 1].rstrip("\\ ") + "…" for one in lines)


def _shrink(ax: Axes, scale: float) -> None:
    original = decorations(ax).original
    for text in ax.texts:
        text.set_fontsize(_points(original.setdefault(text, text.get_fontsize()), scale))
    for line in ax.lines:
        width, marker = original.setdefault(line, (line.get_linewidth(), line.get_markersize()))
        line.set(linewidth=width * scale, markersize=marker * scale)
    ax.tick_params(labelsize=_points(TICK_POINTS, scale), pad=3.5 * scale**2)


def _wrap_label(axis: Axis, inches: float, scale: float) -> None:
    points = _points(TICK_POINTS, scale)
    lines = textwrap.wrap(axis.label.get_text(), max(_letters(inches, points), 12))
    axis.label.set(text="\n".join(lines), fontsize=points)
    axis.labelpad = 4 * scale**2


def _fit_ticks(axis: Axis, along: float, across: float, scale: float) -> None:
    """Fit named ticks to the inches along the axis and across it. Only as a last resort are some left out."""
    if not isinstance(axis.get_major_locator(), FixedLocator) or not (labels := axis.get_majorticklabels()):
        return
    original = decorations(axis.axes).original
    places, names = original.setdefault(
        axis, (axis.get_majorticklocs(), [label.get_text() for label in labels])
    )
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


def _fit_legend(ax: Axes, room: tuple[float, float], scale: float) -> None:
    if (source := decorations(ax).legend) is None:
        return
    handles, labels = source
    points, below = _points(LEGEND_POINTS, scale), decorations(ax).below
    named_rows = ax.yaxis_inverted()  # their names take a third of the width
    letters = _letters((0.55 if named_rows else 0.8) * room[0], points)
    most_rows = max(int(0.25 * room[1] * 72 / (1.2 * points)), 1)
    if not below:  # it is a panel by itself, or one line above the data
        most_rows = 1 if ax.axison else len(labels)
    columns = max(min(letters // (max(map(len, labels)) + 6), 4), math.ceil(len(labels) / most_rows))
    ax.legend(
        handles, [_cut(label, max(letters // columns - 6, 6)) for label in labels], loc="upper left",
        ncols=columns, fontsize=points, borderaxespad=0, borderpad=0, labelspacing=0.15, columnspacing=1,
        handletextpad=0.4, frameon=False, **(under(ax, scale) if below else {}),
    )  # fmt: skip


def _fit_headline(ax: Axes, inches: float, scale: float, bare: bool) -> None:
    """Start the title and note at the room's left edge, since long names may leave the axes half of it."""
    kept, place = decorations(ax), ax.get_subplotspec()
    if kept.note is None or place is None:
        return
    outer = place.get_topmost_subplotspec()
    left = outer.colspan.start / outer.get_gridspec().ncols + 0.02
    edge = blended_transform_factory(ax.figure.transSubfigure, ax.transAxes)
    small, large = _points(NOTE_POINTS, scale), TITLE_POINTS * scale
    words = kept.original.setdefault("note", kept.note.get_text().replace("\n", " "))
    lines = textwrap.wrap((bare and kept.bare_note) or words, _letters(0.96 * inches, small))
    kept.note.set(text="\n".join(lines), fontsize=small, in_layout=False)
    kept.note.xycoords, kept.note.xy, kept.note.xyann = edge, (left, 1), (0, 3)  # type: ignore[attr-defined]
    pad = 6 + 1.2 * small * len(lines)
    wrapped = textwrap.fill(ax.get_title("left"), _letters(0.82 * inches, large))
    title = ax.set_title(wrapped, loc="left", fontsize=large, fontweight="bold", x=left, y=1)
    title.set_transform(edge + ScaledTranslation(0, pad / 72, ax.figure.dpi_scale_trans))
