"""A layout drawn as it lies on the table."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ...cards.deck_files import DeckLike
from ...cards.layout import Layout, columns, layout_of_deck
from ...guidebook.faces import Face, face
from ...support.messages import Lang, say
from ...words.lexicon import Words
from .style import GREY, INK, canvas, plain, styled

ACROSS = 14  # columns; a longer main trail goes on in another band
STEP, GAP = 1.16, 0.14  # in card widths
INCHES, MOST_INCHES = 0.52, 60  # a card's width; the figure's height


@styled
def plot_layout(
    layout: Layout | str, *, deck: DeckLike = None, lang: Lang = "en", ax: Axes | None = None
) -> Figure:
    """The main trail from left to right, with each rejected card below the one that it failed to follow.

    A card's corner gives its place in the order of play.
    """
    layout = layout_of_deck(layout, deck, lang)
    words, piles = Words(layout.deck, lang), columns(layout)
    faces = {card.index: face(words, card, our_font=True) for card in layout.cards}
    height = max([1.4, *(0.4 + sum(size for _, size in _lines(one)) for one in faces.values())])
    bands = [piles[start : start + ACROSS] for start in range(0, len(piles), ACROSS)] or [[[None]]]
    depths = [max(map(len, band)) * (height + GAP) + 0.6 for band in bands]
    left, right = -1.5, len(bands[0]) * STEP
    inches = min(INCHES, MOST_INCHES / sum(depths))
    figure, ax = canvas(ax, ((right - left) * inches + 0.2, sum(depths) * inches + 0.1))
    top, number = 0.0, 0
    for band, depth in zip(bands, depths, strict=True):
        trails = say("plots.main_trail", lang), say("plots.error_trail", lang)
        for row, name in enumerate(trails[: max(map(len, band))]):
            ax.text(
                -0.2, top - row * (height + GAP + 0.2) - height / 2, name, ha="right", va="center", color=GREY
            )
        for column, pile in enumerate(band):
            x = column * STEP
            if len(pile) > 1:
                ax.plot([x + 0.5] * 2, [top - height, top - height - GAP - 0.2], color=GREY, linewidth=1)
            for row, card in enumerate(pile):
                if card is not None:
                    y, number = top - row * (height + GAP) - 0.2 * (row > 0), number + 1
                    _draw_card(ax, faces[card.index], x, y, height, number, accepted=row == 0)
        top -= depth
    ax.set(xlim=(left, right), ylim=(top + 0.3, 0.15), aspect="equal")
    ax.axis("off")
    return figure


def _lines(one: Face) -> list[tuple[str, float]]:
    """What a card shows, from the top, with each line's height."""
    large = [(text, 0.48) for text in [*one.marks, one.symbols] if text]
    return large + [(word, 0.28) for word in one.words]


def _draw_card(ax: Axes, one: Face, x: float, top: float, height: float, number: int, accepted: bool) -> None:
    ax.add_artist(
        FancyBboxPatch(
            (x + 0.1, top - height + 0.1), 0.8, height - 0.2, boxstyle="round,pad=0.1",
            facecolor="white" if accepted else "#EEEEEE", edgecolor=INK if accepted else GREY,
            linestyle="-" if accepted else "--", linewidth=1.2 if accepted else 0.9,
        )
    )  # fmt: skip
    _write(ax, str(number), x + 0.18, top - 0.23, 0.19, GREY)
    y = top - 0.08 - (height - sum(size for _, size in _lines(one))) / 2
    for text, size in _lines(one):
        y -= size
        _write(
            ax, text, x + 0.5, y + 0.2 * size, size * 0.9, one.ink, hollow=one.hollow and text == one.symbols
        )


def _write(
    ax: Axes, text: str, x: float, baseline: float, size: float, ink: str, hollow: bool = False
) -> None:
    """Letters as shapes, which scale with the card in any axes and shrink to fit it."""
    if not plain(text):
        return
    path = TextPath((0, 0), plain(text, 16), size=10)
    start, stop = path.vertices[:, 0].min(), path.vertices[:, 0].max()
    scale = min(size / 10, 0.86 / max(stop - start, 1))
    placed = (
        Affine2D().translate(-(start + stop) / 2, 0).scale(scale).translate(x, baseline).transform_path(path)
    )
    ax.add_artist(
        PathPatch(placed, facecolor="#FFE3E3" if hollow else ink, edgecolor=ink, linewidth=0.9 * hollow)
    )
