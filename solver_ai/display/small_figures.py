"""Laying out a plot's words for the room that it has, down to one column of a paper.

In little room, type shrinks, though not below what can be read, and the rest is wrapped, cut or thinned.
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
from matplotlib.transforms import ScaledTranslation

SMALLEST_POINTS, SMALLEST_SCALE = 5.0, 0.62
ROOMY = 0.7  # a plot with this share of the size that it was made for is left as it is
LETTERS_PER_INCH = 132  # in type of one point
TICK_POINTS, TITLE_POINTS, NOTE_POINTS, LEGEND_POINTS = 9.5, 11.5, 8.0, 8.5


@dataclass
class Decorations:
    """A plot's note, legend and written figures, kept so that they can be laid out again at another size."""

    note: Text | None = None
    legend: tuple[Sequence[Any], Sequence[str]] | None = None
    bare_note: str = ""  # the note for when the figures are left out
    inside: dict[str, Any] = field(default_factory=dict)  # the options of a legend that isn't under the axes
    figures: list[Text] = field(default_factory=list)  # in a heat map's squares; shown only where they fit


def decorations(ax: Axes) -> Decorations:
    """The `Decorations` of these axes, made on first use."""
    return ax.__dict__.setdefault("solver_decorations", Decorations())


def shrink(axes: Sequence[Axes], room: tuple[float, float], made_for: tuple[float, float]) -> bool:
    """Shrink the axes of one plot if `room` is too small for them, and say if it was. Sizes are in inches."""
    if (share := min(room[0] / made_for[0], room[1] / made_for[1])) >= ROOMY:
        return False
    panels = [ax for ax in axes if ax.get_label() != "<colorbar>"]
    scale = max(share / ROOMY, SMALLEST_SCALE) * (0.85 if len(panels) > 1 else 1)
    points, height = _points(TICK_POINTS, scale), max(room[1] - 1.2 * scale, 0.4 * room[1]) / len(panels)
    for ax in axes:  # first, as a legend may copy the lines of another panel
        for text in ax.texts:
            text.set(fontsize=_points(NOTE_POINTS, scale), visible=text not in decorations(ax).figures)
        for line in ax.lines:
            line.set(linewidth=line.get_linewidth() * scale, markersize=line.get_markersize() * scale)
        ax.tick_params(labelsize=points, pad=3.5 * scale**2)
    for ax in axes:
        for axis, inches in (ax.xaxis, 0.6 * room[0]), (ax.yaxis, height):
            wrapped = textwrap.fill(axis.label.get_text(), max(_letters(inches, points), 12))
            axis.set_label_text(wrapped, fontsize=points)
        if len(panels) > 1:  # a low panel has no room for a label on its side
            ax.yaxis.label.set(rotation=0, ha="right", va="center")
        _fit_ticks(ax.yaxis, height * (0.85 if decorations(ax).legend else 1), 0.36 * room[0], points)
        _fit_ticks(ax.xaxis, 0.7 * room[0], 0.2 * room[1], points)
        width = (0.55 if ax.yaxis_inverted() else 0.76) * room[0]  # named rows take a third of the room
        lay_out_legend(ax, width, scale, most_rows=max(int(15 * room[1] / points), 1))
        lay_out_headline(ax, width, scale)
    return True


def lay_out_headline(ax: Axes, inches: float, scale: float = 1) -> None:
    """Wrap the note, and stand the title on it. Shrunken, the title is wrapped too."""
    if (note := decorations(ax).note) is None:
        return
    title, words, points = ax.get_title("left"), note.get_text(), _points(NOTE_POINTS, scale)
    if scale < 1:
        title = textwrap.fill(title, _letters(0.9 * inches, TITLE_POINTS * scale))
        words = decorations(ax).bare_note or words
    lines = textwrap.wrap(words, max(_letters(1.06 * inches, points), 30))
    note.set(text="\n".join(lines), fontsize=points, in_layout=scale == 1)
    ax.set_title(title, loc="left", fontsize=TITLE_POINTS * scale, pad=8 + 1.3 * points * len(lines))


def lay_out_legend(ax: Axes, inches: float, scale: float = 1, most_rows: float = math.inf) -> None:
    """Draw the legend in as many columns as fit. Shrunken, it is set closer, and long labels are cut."""
    if (source := decorations(ax).legend) is None:
        return
    handles, labels = source
    points = _points(LEGEND_POINTS, scale)
    letters = _letters(inches, points)
    columns = max(min(letters // (max(map(len, labels)) + 9), 4), math.ceil(len(labels) / most_rows), 1)
    shift = ScaledTranslation(0, -0.5 * scale, ax.figure.dpi_scale_trans)
    under = {"ncols": columns, "bbox_to_anchor": (0, 0), "bbox_transform": ax.transAxes + shift}
    options: dict[str, Any] = {"handlelength": 2.6} | (decorations(ax).inside or under)
    if scale < 1:
        labels = [_cut(label, max(letters // options.get("ncols", 1) - 6, 6)) for label in labels]
        options |= {"borderpad": 0, "labelspacing": 0.15, "columnspacing": 1, "handletextpad": 0.4}
    ax.legend(handles, labels, loc="upper left", fontsize=points, borderaxespad=0, **options)


def _points(size: float, scale: float) -> float:
    return max(size * scale, SMALLEST_POINTS)


def _letters(inches: float, points: float) -> int:
    return max(int(inches * LETTERS_PER_INCH / points), 6)


def _cut(text: str, letters: int) -> str:
    lines = text.split("\n")
    return "\n".join(one if len(one) <= letters else one[: letters - 1].rstrip("\\ ") + "…" for one in lines)


def _fit_ticks(axis: Axis, along: float, across: float, points: float) -> None:
    """Fit named ticks to the inches along the axis and across it. Only as a last resort are some left out."""
    if not isinstance(axis.get_major_locator(), FixedLocator) or not (labels := axis.get_majorticklabels()):
        return
    names, each = [label.get_text() for label in labels], along / len(labels)
    if axis is axis.axes.yaxis or labels[0].get_rotation():
        points = max(min(points, 72 * each), SMALLEST_POINTS)
        step, letters = math.ceil(0.85 * points / 72 / each), _letters(across, points)
    else:
        letters = _letters(each, points)
        step = math.ceil(min(max(map(len, names)) + 1, 5) * points / LETTERS_PER_INCH / each)
    # Every tick stays, as it may have a colour of its own.
    shown = ["" if place % step else _cut(name, letters) for place, name in enumerate(names)]
    axis.set_ticks(axis.get_majorticklocs(), shown, fontsize=points)
