"""Rendering the box edition as a PDF: an A5 booklet, or A4 sheets of cards to cut out."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A4, A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepInFrame, Paragraph, Spacer

from ..cards.deck import Card, Deck
from ..cards.layout import BLACK, columns
from ..support.outputs import MAKER
from ..support.text import plain_line
from ..words.lexicon import Words
from .card_faces import Face, face, font_file, spelt_out
from .entries import LEVEL_INKS, Contents, Entry

SANS, BOLD, ITALIC, DISPLAY = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSerif-Bold"
INK, SOFT, LINE, WASH, PAPER, COVER_INK = "#111111", "#4a4a4a", "#b5b5b5", "#eeeeee", "#ffffff", "#17324d"
WIDTH, HEIGHT = A5
MARGIN, TOP, BOTTOM = 14 * mm, HEIGHT - 21 * mm, 15 * mm
TEXT_WIDTH = WIDTH - 2 * MARGIN
BAND, SPACING = 9 * mm, 4 * mm  # the heights of an entry's title, and of the gap after the entry
ROOM, TIGHTEST, LOOSEST = TOP - BOTTOM + SPACING, 0.87, 1.25  # for a page's entries, and how far they scale
INDEX_ROWS, BLEED = 30, 3 * mm
FOLDED = 4  # pages that one folded sheet makes
CUT_WIDTH, CUT_HEIGHT, CUT_COLUMNS, CUT_ROWS = 95 * mm, 90 * mm, 2, 3  # of the cards to cut out
GAP, WIDEST_CARD = 1.1 * mm, 14 * mm  # of the cards in an example
Item = TypeVar("Item")


def as_pdf(guide: Contents) -> bytes:
    """The guide as a PDF's content. The same guide always gives the same bytes."""
    _register_fonts()
    file, size = io.BytesIO(), A4 if guide.cut_out else A5
    bleed = BLEED if guide.bleed else 0
    # A border without marks: the origin stays at the corner of the trimmed page.
    border, lang = SimpleNamespace(borderWidth=bleed, markLength=0, markLast=False), guide.say("language_tag")
    pdf = _Canvas(file, size, invariant=True, initialFontName=SANS, lang=lang, cropMarks=border)
    pdf.setTrimBox((bleed, bleed, size[0] + bleed, size[1] + bleed))
    pdf.setBleedBox((0, 0, size[0] + 2 * bleed, size[1] + 2 * bleed))
    pdf.setTitle(f"Solver: {guide.say('title')}")
    pdf.setAuthor("")
    pdf.setSubject("")
    pdf.setCreator(MAKER)
    (_cut_out if guide.cut_out else _booklet)(pdf, guide)
    pdf.save()
    return file.getvalue()


@cache
def _register_fonts() -> None:
    for name in (SANS, BOLD, ITALIC, DISPLAY):
        registerFont(TTFont(name, font_file(name)))


class _Canvas(Canvas):
    """A reportlab canvas that draws playing cards, and shrinks text to fit its place."""

    def label(self, text: str, x: float, y: float, size: float, room: float, **look: Any) -> None:
        """Draw one line of text, at most `room` wide.

        `look` may give `font`, `ink`, `hollow`, and `align`: the share of the line that is left of `x`.
        """
        text, font, ink = plain_line(text), look.get("font", SANS), look.get("ink", INK)
        size *= min(1.0, room / max(stringWidth(text, font, size), 1))
        self.saveState()
        self.setLineWidth(size / 16)
        self.setDash()
        self.setFillColor(ink)
        self.setStrokeColor(ink)
        self.setFont(font, size)
        start = x - look.get("align", 0) * stringWidth(text, font, size)
        self.drawString(start, y, text, mode=1 if look.get("hollow") else None)
        self.restoreState()

    def block(self, parts: list[Flowable], left: float, top: float, width: float, height: float) -> None:
        """Draw `parts` down from the top of a box, smaller if they would overflow it."""
        frame = KeepInFrame(width, height, parts, mode="shrink")
        frame.drawOn(self, left, top - frame.wrapOn(self, width, height)[1])

    def hairline(self, left: float, y: float, width: float) -> None:
        self.setStrokeColor(LINE)
        self.setLineWidth(0.3)
        self.line(left, y, left + width, y)

    def card(self, shown: Face, x: float, y: float, width: float, height: float, accepted: bool) -> None:
        """Draw a playing card from its bottom left corner. A rejected one is grey, with a dashed edge."""
        self.saveState()
        self.setLineWidth(0.8 if accepted else 0.5)
        self.setDash(*(() if accepted else (2, 1.5)))
        self.setStrokeColor(INK if accepted else SOFT)
        self.setFillColor(PAPER if accepted else WASH)
        self.roundRect(x, y, width, height, width / 10, fill=1)
        self.restoreState()
        # The marks and symbols share a large first line, and each word gets a small line below it.
        mark, room, middle = " ".join(shown.marks), 0.9 * width, x + width / 2
        small = min(0.18 * width, 0.62 * height / (len(shown.words) + 1))
        words_height = 1.1 * small * len(shown.words)
        large = min(0.33 * width, 0.85 * height - words_height)
        head_height = large if mark or shown.symbols else 0
        baseline = y + (height + head_height + words_height) / 2 - 0.85 * head_height
        widths = stringWidth(mark, BOLD, large), stringWidth(shown.symbols, SANS, large * 1.15)
        scale = min(1.0, room / max(sum(widths), 1))
        ink = INK if shown.ink == BLACK else shown.ink  # reportlab misreads CSS's three-digit form
        start, size = middle - scale * sum(widths) / 2, large * scale
        self.label(mark, start, baseline, size, room, font=BOLD, ink=ink)
        start += scale * widths[0]
        self.label(shown.symbols, start, baseline, size * 1.15, room, ink=ink, hollow=shown.hollow)
        for place, word in enumerate(shown.words, 1):
            self.label(word, middle, baseline - 1.1 * small * place - 0.3, small, room, align=0.5)


def _paragraph(text: str, size: float, font: str = SANS, ink: str = INK, lead: str = "", **style: Any) -> Any:
    """A paragraph of escaped text, after `lead` in bold. No other function makes reportlab's markup."""
    start = f'<font name="{BOLD}">{escape(lead)}</font> ' if lead else ""
    tied = re.sub(r" (?=\d+\.$)", "\N{NO-BREAK SPACE}", plain_line(text))  # no number alone on the last line
    look = ParagraphStyle("text", fontName=font, fontSize=size, leading=1.3 * size, textColor=ink, **style)
    return Paragraph(start + escape(tied), look)


class _Example(Flowable):
    """An entry's example: the main trail in a row, and each error below the card that it followed."""

    def __init__(self, entry: Entry, w: Words, width: float) -> None:
        super().__init__()
        self.piles = [[card and face(w, card, our_font=True) for card in p] for p in columns(entry.example)]
        self.card_width = min(WIDEST_CARD, (width + GAP) / max(len(self.piles), 1) - GAP)
        lines = max((len(shown.words) for pile in self.piles for shown in pile if shown), default=0)
        self.error_height = self.card_width * (0.56 + 0.17 * min(lines, 3))
        self.main_height = 1.1 * self.card_width
        errors = max(map(len, self.piles), default=1) - 1
        self.head = 3 * mm if "position" in entry.rule.node.reads else 0  # room to number the columns
        self.width, self.height = width, self.head + self.main_height + errors * (self.error_height + GAP)

    def draw(self) -> None:
        width, position = self.card_width, 0
        for column, pile in enumerate(self.piles):
            x, top = column * (width + GAP), self.height - self.head
            if self.head and pile[0]:
                position += 1
                self.canv.label(str(position), x + width / 2, top + mm, 7, width, ink=SOFT, align=0.5)
            for row, shown in enumerate(pile):
                height = self.error_height if row else self.main_height
                if shown:
                    self.canv.card(shown, x, top - height, width, height, accepted=not row)
                top -= height + GAP


def _booklet(pdf: _Canvas, guide: Contents) -> None:
    _cover(pdf, guide)
    _preface(pdf, guide)
    pages: dict[int, int] = {}  # a rule's number to its page
    for level, entries in guide.levels():
        for heights in _paginated(pdf, guide, entries):
            _start_page(pdf, guide, f"heading_{level}", LEVEL_INKS[level], heights[0][0] is entries[0])
            top, scale = TOP, min(ROOM / sum(height for _, height in heights), LOOSEST)
            for entry, height in heights:
                pages[entry.number] = pdf.getPageNumber()
                _entry(pdf, guide, entry, MARGIN, top, TEXT_WIDTH, height * scale - SPACING)
                top -= height * scale
            pdf.showPage()
    _index(pdf, guide, pages)
    while (pdf.getPageNumber() - 1) % FOLDED:
        _start_page(pdf, guide, "your_rules")
        for row in range(1, 19):
            pdf.hairline(MARGIN, TOP - row * 9.4 * mm, TEXT_WIDTH)
        pdf.showPage()


def _paginated(pdf: _Canvas, guide: Contents, entries: list[Entry]) -> Iterator[list[tuple[Entry, float]]]:
    """The entries of each page, as many as fit, with the height that each needs."""
    page: list[tuple[Entry, float]] = []
    for entry in entries:
        body = KeepInFrame(TEXT_WIDTH, HEIGHT, _entry_body(guide, entry, TEXT_WIDTH), mode="shrink")
        height = BAND + body.wrapOn(pdf, TEXT_WIDTH, HEIGHT)[1] + SPACING
        if page and (sum(used for _, used in page) + height) * TIGHTEST > ROOM:
            yield page
            page = []
        page.append((entry, height))
    yield page


def _cut_out(pdf: _Canvas, guide: Contents) -> None:
    first_left, first_top = (A4[0] - CUT_COLUMNS * CUT_WIDTH) / 2, (A4[1] + CUT_ROWS * CUT_HEIGHT) / 2
    inset = 4 * mm
    width, height = CUT_WIDTH - 2 * inset, CUT_HEIGHT - 2 * inset
    for some in _batched(guide.entries, CUT_COLUMNS * CUT_ROWS):
        for place, entry in enumerate(some):
            row, column = divmod(place, CUT_COLUMNS)
            left, top = first_left + column * CUT_WIDTH, first_top - row * CUT_HEIGHT
            pdf.setStrokeColor(LINE)
            pdf.setLineWidth(0.4)
            pdf.rect(left, top - CUT_HEIGHT, CUT_WIDTH, CUT_HEIGHT)
            _entry(pdf, guide, entry, left + inset, top - inset, width, height)
        pdf.showPage()


def _cover(pdf: _Canvas, guide: Contents) -> None:
    def centred(text: str, y: float, size: float, font: str = SANS) -> None:
        pdf.label(text, WIDTH / 2, y, size, TEXT_WIDTH, font=font, ink=PAPER, align=0.5)

    pdf.setFillColor(COVER_INK)
    pdf.rect(-BLEED, -BLEED, WIDTH + 2 * BLEED, HEIGHT + 2 * BLEED, stroke=0, fill=1)
    centred("SOLVER", HEIGHT - 48 * mm, 50, DISPLAY)
    centred(guide.say("title"), HEIGHT - 62 * mm, 20)
    fan = [face(guide.words, card, our_font=True) for card in _unlike_cards(guide.setup.deck, 4)]
    for place, shown in enumerate([*fan, Face(["?"], "", [], COVER_INK, hollow=False)]):
        pdf.saveState()
        pdf.translate(WIDTH / 2, -45 * mm)
        pdf.rotate(20 - 10 * place)
        pdf.card(shown, -11.5 * mm, 126 * mm, 23 * mm, 34 * mm, accepted=True)
        pdf.restoreState()
    for row, text in enumerate(guide.cover_lines()):
        centred(text, (50 - 8 * row) * mm, 13)
    centred(guide.say("masters_only"), 22 * mm, 10, ITALIC)
    pdf.showPage()


def _unlike_cards(deck: Deck, count: int) -> list[Card]:
    """Cards for the cover, each sharing as few values as it can with those before it."""
    chosen: list[Card] = []
    while len(chosen) < count:
        held = [(name, other[name]) for other in chosen for name in deck.attributes]
        shared = [sum(card[name] == value for name, value in held) for card in deck.cards]
        chosen.append(deck.cards[shared.index(min(shared))])
    return chosen


def _preface(pdf: _Canvas, guide: Contents) -> None:
    _start_page(pdf, guide, "how_to", bookmark=True)
    parts = []
    for title, text in guide.preface():
        parts.append(_paragraph(title, 11.5, DISPLAY, COVER_INK, spaceAfter=2))
        parts.append(_paragraph(text, 9.4, spaceAfter=9))
    pdf.block(parts, MARGIN, TOP, TEXT_WIDTH, TOP - BOTTOM)
    pdf.showPage()


def _start_page(
    pdf: _Canvas, guide: Contents, name: str, ink: str = COVER_INK, bookmark: bool = False
) -> None:
    """Draw a page's footer, and the heading that has this `name` in the catalogue."""
    page, heading = pdf.getPageNumber(), guide.say(name)
    pdf.label(heading, MARGIN, HEIGHT - 15 * mm, 13, TEXT_WIDTH, font=DISPLAY, ink=ink)
    footer = f"Solver · {guide.say('title')} · {page}"
    pdf.label(footer, WIDTH / 2, 9 * mm, 7, TEXT_WIDTH, ink=SOFT, align=0.5)
    if bookmark:
        pdf.bookmarkPage(str(page))
        pdf.addOutlineEntry(heading, str(page))


def _entry(
    pdf: _Canvas, guide: Contents, entry: Entry, left: float, top: float, width: float, height: float
) -> None:
    """Draw an entry in a box: its name and level on a coloured band, and the rest below."""
    band, baseline = BAND - 2 * mm, top - 4.8 * mm
    pdf.setFillColor(LEVEL_INKS[entry.level])
    pdf.roundRect(left, top - band, width, band, 1.2 * mm, stroke=0, fill=1)
    title = f"{entry.number}. {spelt_out(guide.words, entry.name)}"
    pdf.label(title, left + 2 * mm, baseline, 10.5, 0.53 * width, font=BOLD, ink=PAPER)
    right = left + width - 2 * mm
    pdf.label(guide.badge(entry), right, baseline + 0.7, 7.5, 0.41 * width, ink=PAPER, align=1)
    pdf.block(_entry_body(guide, entry, width), left, top - BAND, width, height - BAND)


def _entry_body(guide: Contents, entry: Entry, width: float) -> list[Flowable]:
    """An entry's sentence, example, hints and elements, as parts that can be measured or drawn."""
    w, size = guide.words, 7.6 if guide.cut_out else 9
    parts = [_paragraph(spelt_out(w, entry.sentence), size + 1.6, BOLD)]
    warnings = entry.warnings if entry.flaw else []
    parts += [_paragraph(f"{said}.", size, lead=f"{guide.say('warning')}:") for said in warnings]
    if entry.opening:
        parts.append(_paragraph(entry.opening, size, ITALIC, SOFT, spaceBefore=1))
    parts += [Spacer(1, 2.2 * mm), _Example(entry, w, width), Spacer(1, 2.2 * mm)]
    for number, hint in enumerate(entry.hints, 1):
        lead = guide.say("hint_lead", number=number)
        parts.append(_paragraph(spelt_out(w, hint), size, lead=lead, spaceAfter=1.5))
    lead = guide.say("elements_lead", count=len(entry.elements))
    return [*parts, _paragraph(guide.elements_line(entry), size, lead=lead)]


def _index(pdf: _Canvas, guide: Contents, pages: dict[int, int]) -> None:
    width, step = (TEXT_WIDTH - 8 * mm) / 2, (TOP - BOTTOM - 6 * mm) / INDEX_ROWS
    for sheet, some in enumerate(_batched(guide.by_name(), 2 * INDEX_ROWS)):
        _start_page(pdf, guide, "index", bookmark=not sheet)
        pdf.label(guide.say("index_key"), MARGIN, TOP, 7.5, TEXT_WIDTH, font=ITALIC, ink=SOFT)
        for place, entry in enumerate(some):
            column, row = divmod(place, INDEX_ROWS)
            left, y = MARGIN + column * (width + 8 * mm), TOP - 2 * mm - (row + 1) * step
            pdf.label(spelt_out(guide.words, entry.name), left, y, 8.2, width - 18 * mm)
            pdf.label(entry.pips, left + width - 16 * mm, y, 7, 9 * mm, ink=LEVEL_INKS[entry.level])
            pdf.label(str(pages[entry.number]), left + width, y, 8.2, 7 * mm, align=1)
            pdf.hairline(left, y - 1.7 * mm, width)
        pdf.showPage()


def _batched(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
