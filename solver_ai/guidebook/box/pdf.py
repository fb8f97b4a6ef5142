"""The PDF: an A5 booklet with two rules to a page, or A4 sheets of cards to cut out."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from reportlab.lib.pagesizes import A4, A5
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Spacer

from ...cards.deck import Card, Deck
from ...support.messages import say
from ...support.outputs import MAKER
from ..faces import face, spelt_out
from .contents import LEVEL_INKS, BoxContents, pips
from .drawing import (
    BOLD,
    DISPLAY,
    ITALIC,
    LINE,
    PAPER,
    SANS,
    SOFT,
    Example,
    colour,
    draw_card,
    fill,
    line_of,
    load_fonts,
    paragraph,
)
from .entries import BoxEntry

WIDTH, HEIGHT = A5
MARGIN, COVER_INK = 14 * mm, "#17324d"
TEXT_WIDTH, TOP, BOTTOM = WIDTH - 2 * MARGIN, HEIGHT - 21 * mm, 15 * mm
RULES_ON_A_PAGE, INDEX_ROWS = 2, 30
FOLDED = 4  # pages that one folded sheet makes
CARD_WIDTH, CARD_HEIGHT, CARD_COLUMNS, CARD_ROWS = 95 * mm, 90 * mm, 2, 3
Item = TypeVar("Item")


def as_pdf(book: BoxContents) -> bytes:
    """The same contents give the same bytes."""
    load_fonts()
    file, tag = io.BytesIO(), say("guidebook.language_tag", book.lang)
    canvas = Canvas(file, pagesize=A4 if book.cut_out else A5, invariant=True, initialFontName=SANS, lang=tag)
    canvas.setTitle(f"Solver: {book.say('title')}")
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.setCreator(MAKER)
    (_cut_out if book.cut_out else _booklet)(canvas, book)
    canvas.save()
    return file.getvalue()


def _booklet(canvas: Canvas, book: BoxContents) -> None:
    _cover(canvas, book)
    _how_to(canvas, book)
    pages: dict[int, int] = {}  # a rule's number to its page
    slot = (TOP - BOTTOM) / RULES_ON_A_PAGE
    for level, entries in book.levels():
        for some in _groups(entries, RULES_ON_A_PAGE):
            _head(canvas, book, book.say(f"heading_{level}"), LEVEL_INKS[level], some[0] is entries[0])
            for place, entry in enumerate(some):
                pages[entry.number] = canvas.getPageNumber()
                _entry(canvas, book, entry, (MARGIN, TOP - place * slot, TEXT_WIDTH, slot - 3 * mm))
            canvas.showPage()
    _index(canvas, book, pages)
    while (canvas.getPageNumber() - 1) % FOLDED:
        _head(canvas, book, book.say("your_rules"), COVER_INK)
        for row in range(1, 19):
            _rule_off(canvas, MARGIN, TOP - row * 9.4 * mm, TEXT_WIDTH)
        canvas.showPage()


def _unlike_cards(deck: Deck, count: int) -> list[Card]:
    """Each shares as little as it can with those before it."""
    chosen: list[Card] = []

    def shared(card: Card) -> int:
        return sum(card[name] == other[name] for other in chosen for name in deck.attributes)

    while len(chosen) < count:
        chosen.append(min(deck.cards, key=shared))
    return chosen


def _cover(canvas: Canvas, book: BoxContents) -> None:
    canvas.setFillColor(colour(COVER_INK))
    canvas.rect(0, 0, WIDTH, HEIGHT, stroke=0, fill=1)
    look: dict[str, Any] = {"ink": PAPER, "align": 0.5}
    line_of(canvas, "SOLVER", WIDTH / 2, HEIGHT - 48 * mm, 50, TEXT_WIDTH, font=DISPLAY, **look)
    line_of(canvas, book.say("title"), WIDTH / 2, HEIGHT - 62 * mm, 20, TEXT_WIDTH, **look)
    fan = [face(book.words, card, our_font=True) for card in _unlike_cards(book.setup.deck, 4)]
    fan.append(fan[0]._replace(marks=["?"], symbols="", words=[], ink=COVER_INK))
    for place, shown in enumerate(fan):
        canvas.saveState()
        canvas.translate(WIDTH / 2, -45 * mm)
        canvas.rotate(20 - 10 * place)
        draw_card(canvas, shown, (-11.5 * mm, 126 * mm, 23 * mm, 34 * mm), True)
        canvas.restoreState()
    for row, text in enumerate(book.cover_lines()):
        line_of(canvas, text, WIDTH / 2, (50 - 8 * row) * mm, 13, TEXT_WIDTH, **look)
    line_of(canvas, book.say("masters_only"), WIDTH / 2, 22 * mm, 10, TEXT_WIDTH, font=ITALIC, **look)
    canvas.showPage()


def _how_to(canvas: Canvas, book: BoxContents) -> None:
    _head(canvas, book, book.say("how_to"), COVER_INK, True)
    parts = []
    for title, text in book.how_to():
        parts += [
            paragraph(title, 11.5, DISPLAY, COVER_INK, spaceAfter=2),
            paragraph(text, 9.4, spaceAfter=9),
        ]
    fill(canvas, parts, MARGIN, TOP, TEXT_WIDTH, TOP - BOTTOM)
    canvas.showPage()


def _head(canvas: Canvas, book: BoxContents, title: str, ink: str, bookmark: bool = False) -> None:
    """A page's heading and its number."""
    page = canvas.getPageNumber()
    line_of(canvas, title, MARGIN, HEIGHT - 15 * mm, 13, TEXT_WIDTH, font=DISPLAY, ink=ink)
    foot = f"Solver · {book.say('title')} · {page}"
    line_of(canvas, foot, WIDTH / 2, 9 * mm, 7, TEXT_WIDTH, ink=SOFT, align=0.5)
    if bookmark:
        canvas.bookmarkPage(str(page))
        canvas.addOutlineEntry(title, str(page))


def _entry(
    canvas: Canvas, book: BoxContents, entry: BoxEntry, box: tuple[float, float, float, float]
) -> None:
    """One rule in `box`: left, top, width and height."""
    left, top, width, height = box
    band, small = 7 * mm, width < TEXT_WIDTH
    canvas.setFillColor(colour(LEVEL_INKS[entry.level]))
    canvas.roundRect(left, top - band, width, band, 1.2 * mm, stroke=0, fill=1)
    title, badge = (
        f"{entry.number}. {spelt_out(book.words, entry.name)}",
        f"{pips(entry.level)} {book.badge(entry)}",
    )
    baseline = top - 4.8 * mm
    line_of(canvas, title, left + 2 * mm, baseline, 10.5, 0.53 * width, font=BOLD, ink=PAPER)
    line_of(canvas, badge, left + width - 2 * mm, baseline + 0.7, 7.5, 0.41 * width, ink=PAPER, align=1)
    size = 7.6 if small else 9
    parts = [paragraph(spelt_out(book.words, entry.sentence), size + 1.6, BOLD)]
    if entry.opening:
        parts.append(paragraph(entry.opening, size, ITALIC, SOFT, spaceBefore=1))
    example = Example(entry.example, book.words, width, "position" in entry.rule.node.reads)
    parts += [Spacer(1, 2.2 * mm), example, Spacer(1, 2.2 * mm)]
    for number, hint in enumerate(entry.hints, 1):
        lead = book.say("hint", number=number)
        parts.append(paragraph(spelt_out(book.words, hint), size, lead=lead, spaceAfter=1.5))
    parts.append(paragraph(book.elements(entry), size, lead=book.say("elements", count=len(entry.elements))))
    fill(canvas, parts, left, top - band - 2 * mm, width, height - band - 2 * mm)


def _index(canvas: Canvas, book: BoxContents, pages: dict[int, int]) -> None:
    width, step = (TEXT_WIDTH - 8 * mm) / 2, (TOP - BOTTOM - 6 * mm) / INDEX_ROWS
    for sheet, some in enumerate(_groups(book.by_name(), 2 * INDEX_ROWS)):
        _head(canvas, book, book.say("index"), COVER_INK, not sheet)
        line_of(canvas, book.say("index_key"), MARGIN, TOP, 7.5, TEXT_WIDTH, font=ITALIC, ink=SOFT)
        for place, entry in enumerate(some):
            left = MARGIN + place // INDEX_ROWS * (width + 8 * mm)
            y = TOP - 2 * mm - (place % INDEX_ROWS + 1) * step
            line_of(canvas, spelt_out(book.words, entry.name), left, y, 8.2, width - 18 * mm)
            line_of(
                canvas, pips(entry.level), left + width - 16 * mm, y, 7, 9 * mm, ink=LEVEL_INKS[entry.level]
            )
            line_of(canvas, str(pages[entry.number]), left + width, y, 8.2, 7 * mm, align=1)
            _rule_off(canvas, left, y - 1.7 * mm, width)
        canvas.showPage()


def _cut_out(canvas: Canvas, book: BoxContents) -> None:
    first_left = (A4[0] - CARD_COLUMNS * CARD_WIDTH) / 2
    first_top, inset = (A4[1] + CARD_ROWS * CARD_HEIGHT) / 2, 4 * mm
    for some in _groups(book.entries, CARD_COLUMNS * CARD_ROWS):
        for place, entry in enumerate(some):
            row, column = divmod(place, CARD_COLUMNS)
            left, top = first_left + column * CARD_WIDTH, first_top - row * CARD_HEIGHT
            canvas.setStrokeColor(colour(LINE))
            canvas.setLineWidth(0.4)
            canvas.rect(left, top - CARD_HEIGHT, CARD_WIDTH, CARD_HEIGHT)
            box = left + inset, top - inset, CARD_WIDTH - 2 * inset, CARD_HEIGHT - 2 * inset
            _entry(canvas, book, entry, box)
        canvas.showPage()


def _rule_off(canvas: Canvas, left: float, y: float, width: float) -> None:
    canvas.setStrokeColor(colour(LINE))
    canvas.setLineWidth(0.3)
    canvas.line(left, y, left + width, y)


def _groups(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
