"""What a drawn card shows, on any deck, and where it lies in a drawn layout."""

from typing import NamedTuple

from ..cards.deck import Card
from ..cards.layout import Layout
from ..rules.describe_words import Words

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


class Face(NamedTuple):
    """Colour is never the only clue: it is also written out, or shown by hollow symbols."""

    marks: list[str]  # numbers and letters, drawn large
    symbols: str
    words: list[str]  # whatever has no mark or symbol
    ink: str
    hollow: bool

    @property
    def label(self) -> str:
        """The face on one line."""
        return " ".join(filter(None, [" ".join(self.marks) + self.symbols, *self.words]))


def face(w: Words, card: Card) -> Face:
    """A card's printed attributes."""
    deck, marks, symbols, words = w.deck, list[str](), "", list[str]()
    numbers = [attribute for attribute in deck.printed if attribute.kind == "number"]
    for attribute in deck.printed:
        value = card[attribute.name]
        word, name = attribute.word(value), w.name(attribute)
        if word in deck.symbols:
            symbols += deck.symbols[word][0]
        elif attribute.kind == "flag":
            words += [name.word] * bool(value)
        elif attribute.kind == "category":
            words.append(w.value(attribute, value, name.feminine))
        elif attribute is not numbers[0]:
            words.append(f"{name.word} {value}")
        else:
            marks.append(deck.letters.get("en", {}).get(word, str(value)))
            words += [w.value(attribute, value)] * (marks[-1] == str(value) != word)
    inks = {name: ink for name, value in card.attributes.items() if (ink := _ink(str(value)))}
    ink = next(iter(inks.values()), BLACK)
    return Face(
        marks, symbols, words, ink, ink != BLACK and all(deck.attributes[name].source for name in inks)
    )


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
