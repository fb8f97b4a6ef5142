"""Layouts: the cards on both trails in the order played, as in `9♣ [5♥] J♥ [2S 3D] 10S`.

Parsing them from text, and the colours and columns in which they are drawn.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..support.document import Html, note, shown, tag
from ..support.errors import InputError, ParseError
from ..support.messages import Lang, Message, say
from .deck import Card, Deck
from .deck_files import DeckLike, load_deck
from .notation import Spelling, folded, notation

MAX_LAYOUT_CARDS = 1_000
MAX_LAYOUT_CHARACTERS = 50_000
_SEPARATORS = re.compile(r"(?:[\s,;>→⇒➔➜➡⟶]|[-=–—]+>)*")
_WORD = re.compile(r"[^\s,;\[\]]+")


@dataclass(frozen=True)
class Layout:
    """The cards on the table. Iterating gives `(card, accepted)` pairs in the order played."""

    cards: tuple[Card, ...]
    accepted: tuple[bool, ...]  # False is the error trail
    deck: Deck = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.cards) != len(self.accepted):
            raise InputError.of("cards.unequal_layout", cards=len(self.cards), verdicts=len(self.accepted))
        self.deck.check_cards(self.cards)

    def __len__(self) -> int:
        return len(self.cards)

    def __iter__(self) -> "zip[tuple[Card, bool]]":
        return zip(self.cards, self.accepted, strict=True)

    def __getitem__(self, index: int) -> tuple[Card, bool]:
        return self.cards[index], self.accepted[index]

    def __str__(self) -> str:
        return self.text(str)

    @property
    def main_trail(self) -> tuple[Card, ...]:
        """The accepted cards, oldest first."""
        return tuple(itertools.compress(self.cards, self.accepted))

    def text(self, spell: Callable[[Card], str]) -> str:
        """The layout with rejected cards in brackets and each card written by `spell`."""
        gap = ", " if any(" " in spell(card) for card in self.cards) else " "
        runs = itertools.groupby(self, key=lambda play: play[1])
        spelt = ((accepted, gap.join(spell(card) for card, _ in run)) for accepted, run in runs)
        return gap.join(cards if accepted else f"[{cards}]" for accepted, cards in spelt)

    def _repr_html_(self) -> str:
        return shown(layout_html(self))


def parse_layout(text: str, deck: DeckLike = None, lang: Lang = "en") -> Layout:
    """Read a layout, or a plain list of cards."""
    return parse_layouts([text], load_deck(deck), lang)[0]


def layout_of_deck(layout: Layout | str, deck: DeckLike, lang: Lang = "en") -> Layout:
    """Parse a layout for `deck`, or check that a given `Layout` is of that deck."""
    if isinstance(layout, str):
        return parse_layout(layout, deck, lang)
    if not isinstance(layout, Layout):
        raise InputError.of("cards.not_a_layout", given=type(layout).__name__)
    if deck is not None and (wanted := load_deck(deck)) is not layout.deck:
        raise InputError.of("cards.layout_of_other_deck", own=layout.deck.name, deck=wanted.name)
    return layout


def parse_layouts(texts: Sequence[str], deck: Deck, lang: Lang = "en") -> list[Layout]:
    """Read one command's layouts and hands together, since their letters share one language."""
    reader = notation(deck)
    scans = [_scan(text, deck) for text in texts]
    letters = reader.language((spelling for scan in scans for spelling, _ in scan), lang)
    return [
        Layout(
            tuple(reader.card(spelling, letters) for spelling, _ in scan), tuple(ok for _, ok in scan), deck
        )
        for scan in scans
    ]


def _scan(text: str, deck: Deck) -> list[tuple[Spelling, bool]]:
    if len(text) > MAX_LAYOUT_CHARACTERS:
        raise InputError.of("cards.layout_too_long", count=len(text), limit=MAX_LAYOUT_CHARACTERS)
    reader = notation(deck)
    plain, origin = folded(text)
    plays: list[tuple[Spelling, bool]] = []
    opened, at = None, 0
    while (at := _end(_SEPARATORS, plain, at)) < len(plain):
        if plain[at] in "[]":
            if (plain[at] == "[") != (opened is None):
                reason = Message("cards.nested_brackets" if plain[at] == "[" else "cards.closes_nothing")
                raise ParseError(reason, text, origin[at])
            opened = at if plain[at] == "[" else None
            at += 1
        elif match := reader.pattern.match(plain, at):
            plays.append((match.groups(""), opened is None))
            at = match.end()
        else:
            raise reader.unknown(text[origin[at] : origin[_end(_WORD, plain, at)]], text, origin[at])
    if opened is not None:
        raise ParseError(Message("cards.never_closed"), text, origin[opened])
    if len(plays) > MAX_LAYOUT_CARDS:
        raise InputError.of("cards.layout_too_many", count=len(plays), limit=MAX_LAYOUT_CARDS)
    return plays


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


BLACK = "#111"
INKS = {
    "black": BLACK,
    "red": "#c1121f",
    "green": "#1b7a3d",
    "blue": "#1d4ed8",
    "yellow": "#a67c00",
    "orange": "#c2570c",
    "purple": "#7e22ce",
}
PORTUGUESE_INKS = dict(
    zip(["pret", "vermelh", "verd", "azul", "amarel", "laranj", "rox"], INKS.values(), strict=True)
)
_CARD = "padding:0.55em 0.3em;min-width:1.9em;margin:2px;border-radius:5px;text-align:center;font-weight:600"
_ON_TRAIL = {True: "background:#fff;border:1.5px solid #111", False: "background:#eee;border:1px dashed #666"}


def inks_of(card: Card) -> dict[str, str]:
    """The ink to draw a card in, for each of its attributes whose value names a colour."""
    return {name: ink for name, value in card.attributes.items() if (ink := _ink(str(value)))}


def _ink(word: str) -> str | None:
    return INKS.get(word) or PORTUGUESE_INKS.get(word[:-1] if word[-1] in "aeo" else word)


def columns(layout: Layout) -> list[list[Card | None]]:
    """Each card of the main trail with the errors that hang below it; errors before any hang below a gap."""
    found: list[list[Card | None]] = []
    for card, accepted in layout:
        if accepted or not found:
            found.append([] if accepted else [None])
        found[-1].append(card)
    return found


def layout_html(layout: Layout, lang: Lang = "en") -> Html:
    """The main trail as a row of cards, with the error trail hanging below it."""

    def drawn(card: Card | None, accepted: bool) -> Html:
        if card is None:
            return tag("div", "·", style=f"{_CARD};border:1.5px solid transparent")
        ink = next(iter(inks_of(card).values()), BLACK)
        return tag("div", layout.deck.label(card), style=f"{_CARD};{_ON_TRAIL[accepted]};color:{ink}")

    piles = [tag("div", *(drawn(card, not row) for row, card in enumerate(pile))) for pile in columns(layout)]
    row = "display:flex;flex-wrap:wrap;align-items:flex-start;row-gap:1em;margin:0.5em 0"
    return tag("div", *piles, style=row) if piles else note(say("cards.no_cards", lang))
