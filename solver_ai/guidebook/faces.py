"""What a drawn card shows, on any deck."""

from typing import NamedTuple

from ..cards.deck import Card
from ..cards.faces import BLACK, inks_of
from ..words.grammar import part_of_speech
from ..words.lexicon import Words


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
    nouns = [a for a in deck.printed if a.kind == "category" and part_of_speech(a.name) == "noun"]
    thing = w.noun(w.value(nouns[0], card[nouns[0].name])) if nouns else None  # what adjectives agree with
    for attribute in deck.printed:
        value = card[attribute.name]
        word, name = attribute.word(value), w.name(attribute)
        if word in deck.symbols:
            symbols += deck.symbols[word][0]
        elif attribute.kind == "flag":
            words += [name.word] * bool(value)
        elif attribute.kind == "category":
            words.append(w.value(attribute, value, (thing or name).feminine))
        elif attribute is not numbers[0]:
            words.append(f"{name.word} {value}")
        else:
            marks.append(deck.letters.get("en", {}).get(word, str(value)))
            words += [w.value(attribute, value)] * (marks[-1] == str(value) != word)
    words += ["–"] * (not (marks or symbols or words))  # every attribute is false
    inks = inks_of(card)
    ink = next(iter(inks.values()), BLACK)
    return Face(
        marks, symbols, words, ink, ink != BLACK and all(deck.attributes[name].source for name in inks)
    )
