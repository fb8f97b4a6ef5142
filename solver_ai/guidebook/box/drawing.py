"""Type and drawn cards for the PDF. The fonts are those that matplotlib ships, which have the suits."""

import re
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepInFrame, Paragraph

from ...cards.layout import Layout, columns
from ...support.text import plain_line
from ...words.lexicon import Words
from ..faces import Face, face, font_file

SANS, BOLD, ITALIC, DISPLAY = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSerif-Bold"
INK, SOFT, LINE, WASH, PAPER = "#111111", "#4a4a4a", "#b5b5b5", "#eeeeee", "#ffffff"
GAP, WIDEST_CARD = 1.1 * mm, 14 * mm


@cache
def load_fonts() -> None:
    """Make the fonts known to reportlab."""
    for name in (SANS, BOLD, ITALIC, DISPLAY):
        pdfmetrics.registerFont(TTFont(name, font_file(name)))


def colour(ink: str) -> Any:
    """From CSS's `#rgb` or `#rrggbb`."""
    return HexColor(ink if len(ink) > 4 else "#" + "".join(digit * 2 for digit in ink[1:]))


def paragraph(text: str, size: float, font: str = SANS, ink: str = INK, lead: str = "", **style: Any) -> Any:
    """The only place where markup is made, so that users' text stays text. `lead` comes first, in bold."""
    start = f'<font name="{BOLD}">{escape(lead)}</font> ' if lead else ""
    style = {"fontName": font, "fontSize": size, "leading": 1.3 * size, "textColor": colour(ink)} | style
    tied = re.sub(r" (?=\d+\.$)", "\N{NO-BREAK SPACE}", plain_line(text))  # no number alone on the last line
    return Paragraph(start + escape(tied), ParagraphStyle("text", **style))


def fill(canvas: Canvas, parts: list[Any], left: float, top: float, width: float, height: float) -> None:
    """Set `parts` from the top of a box, smaller if that is what it takes for all of them to fit."""
    block = KeepInFrame(width, height, parts, mode="shrink")
    block.drawOn(canvas, left, top - block.wrapOn(canvas, width, height)[1])


def line_of(canvas: Canvas, text: str, x: float, y: float, size: float, room: float, **look: Any) -> None:
    """One line, shrunk to its `room`. `align` is 0 for left of `x`, 0.5 for centred and 1 for right."""
    text, font = plain_line(text), look.get("font", SANS)
    size *= min(1.0, room / max(pdfmetrics.stringWidth(text, font, size), 1))
    canvas.saveState()
    canvas.setLineWidth(size / 16)
    canvas.setDash()
    canvas.setFillColor(colour(look.get("ink", INK)))
    canvas.setStrokeColor(colour(look.get("ink", INK)))
    canvas.setFont(font, size)
    start = x - look.get("align", 0) * pdfmetrics.stringWidth(text, font, size)
    canvas.drawString(start, y, text, mode=1 if look.get("hollow") else None)
    canvas.restoreState()


def draw_card(canvas: Canvas, shown: Face, box: tuple[float, float, float, float], accepted: bool) -> None:
    """A card in `box`: left, bottom, width and height. A rejected one is grey, with a dashed edge."""
    x, y, width, height = box
    canvas.saveState()
    canvas.setLineWidth(0.8 if accepted else 0.5)
    canvas.setDash(*(() if accepted else (2, 1.5)))
    canvas.setStrokeColor(colour(INK if accepted else SOFT))
    canvas.setFillColor(colour(PAPER if accepted else WASH))
    canvas.roundRect(x, y, width, height, width / 10, fill=1)
    canvas.restoreState()
    large, room, middle = 0.33 * width, 0.9 * width, x + width / 2
    small = min(0.18 * width, 0.62 * height / (len(shown.words) + 1))
    mark = " ".join(shown.marks)
    has_head = bool(mark or shown.symbols)
    large = min(large, 0.85 * height - 1.1 * small * len(shown.words))
    baseline = y + (height + has_head * large + 1.1 * small * len(shown.words)) / 2 - 0.85 * large * has_head
    widths = (
        pdfmetrics.stringWidth(mark, BOLD, large),
        pdfmetrics.stringWidth(shown.symbols, SANS, large * 1.15),
    )
    scale = min(1.0, room / max(sum(widths), 1))
    start = middle - scale * sum(widths) / 2
    line_of(canvas, mark, start, baseline, large * scale, room, font=BOLD, ink=shown.ink)
    start += scale * widths[0]
    line_of(
        canvas, shown.symbols, start, baseline, large * 1.15 * scale, room, ink=shown.ink, hollow=shown.hollow
    )
    for place, word in enumerate(shown.words, 1):
        line_of(canvas, word, middle, baseline - 1.1 * small * place - 0.3, small, room, align=0.5)


class Example(Flowable):
    """A layout as on the table: the main trail in a row, and each error below the card that it followed."""

    def __init__(self, layout: Layout, w: Words, width: float, numbered: bool) -> None:
        super().__init__()
        self.piles = [[card and face(w, card, our_font=True) for card in pile] for pile in columns(layout)]
        self.card_width = min(WIDEST_CARD, (width + GAP) / max(len(self.piles), 1) - GAP)
        lines = max((len(shown.words) for pile in self.piles for shown in pile if shown), default=0)
        self.error_height = self.card_width * (0.56 + 0.17 * min(lines, 3))
        self.main_height = 1.1 * self.card_width
        errors = max(map(len, self.piles), default=1) - 1
        self.head = 3 * mm * numbered  # room for the positions
        self.width, self.height = width, self.head + self.main_height + errors * (self.error_height + GAP)

    def wrap(self, *room: float) -> tuple[float, float]:
        return self.width, self.height

    def draw(self) -> None:
        for column, pile in enumerate(self.piles):
            x, top = column * (self.card_width + GAP), self.height - self.head
            if self.head and pile[0]:
                position = str(sum(bool(other[0]) for other in self.piles[: column + 1]))
                line_of(
                    self.canv,
                    position,
                    x + self.card_width / 2,
                    top + mm,
                    7,
                    self.card_width,
                    ink=SOFT,
                    align=0.5,
                )
            for row, shown in enumerate(pile):
                height = self.error_height if row else self.main_height
                if shown:
                    draw_card(self.canv, shown, (x, top - height, self.card_width, height), not row)
                top -= height + GAP
