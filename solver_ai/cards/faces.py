"""How cards look wherever they are drawn: their ink, and their places in a layout."""

from collections.abc import Iterator
from typing import Protocol

from ..support.markup import Html, note, tag
from ..support.messages import Lang, say
from .deck import Card, Deck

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


class Plays(Protocol):
    """What drawing needs of a layout: its deck, and `(card, accepted)` in the order played."""

    @property
    def deck(self) -> Deck: ...

    def __iter__(self) -> Iterator[tuple[Card, bool]]: ...


def inks_of(card: Card) -> dict[str, str]:
    """Each attribute whose value names a colour, to that colour."""
    return {name: ink for name, value in card.attributes.items() if (ink := _ink(str(value)))}


def _ink(word: str) -> str | None:
    return INKS.get(word) or PORTUGUESE_INKS.get(word[:-1] if word[-1] in "aeo" else word)


def columns(layout: Plays) -> list[list[Card | None]]:
    """Each card of the main trail with the errors that hang below it; errors before any hang below a gap."""
    found: list[list[Card | None]] = []
    for card, accepted in layout:
        if accepted or not found:
            found.append([] if accepted else [None])
        found[-1].append(card)
    return found


def layout_html(layout: Plays, lang: Lang = "en") -> Html:
    """The main trail as a row of cards, with the error trail hanging below it."""

    def drawn(card: Card | None, accepted: bool) -> Html:
        if card is None:
            return tag("div", "·", style=f"{_CARD};border:1.5px solid transparent")
        ink = next(iter(inks_of(card).values()), BLACK)
        return tag("div", layout.deck.label(card), style=f"{_CARD};{_ON_TRAIL[accepted]};color:{ink}")

    piles = [tag("div", *(drawn(card, not row) for row, card in enumerate(pile))) for pile in columns(layout)]
    row = "display:flex;flex-wrap:wrap;align-items:flex-start;row-gap:1em;margin:0.5em 0"
    return tag("div", *piles, style=row) if piles else note(say("cards.no_cards", lang))
