"""What a drawn card shows, on any deck."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..cards.deck import Card
from ..cards.layout import BLACK, inks_of
from ..support.text import plain_line
from ..words.lexicon import Words, naming_attribute


class Face(NamedTuple):
    """What to draw on a card. Its colour is also written out or shown by hollow symbols, for greyscale."""

    marks: list[str]  # numbers and letters, drawn large
    symbols: str
    words: list[str]  # whatever has no mark or symbol
    ink: str
    hollow: bool

    @property
    def label(self) -> str:
        """The face on one line."""
        return " ".join(filter(None, [" ".join(self.marks) + self.symbols, *self.words]))


def font_file(name: str) -> str:
    """The path of a font that matplotlib ships, found without importing matplotlib, which is slow."""
    package = find_spec("matplotlib")
    assert package is not None
    return str(Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf")


@cache
def _glyphs() -> set[int]:
    from reportlab.pdfbase.ttfonts import TTFontFile  # slow to import

    plain, bold = (TTFontFile(font_file(name)).charToGlyph for name in ("DejaVuSans", "DejaVuSans-Bold"))
    return plain.keys() & bold.keys()


def missing_glyphs(text: str) -> str:
    """The characters that a PDF or a plot would show as empty boxes."""
    return "".join(dict.fromkeys(letter for letter in plain_line(text) if ord(letter) not in _glyphs()))


def spelt_out(w: Words, text: str) -> str:
    """A text for a PDF or a plot, with words in place of the deck's symbols that the font lacks."""
    for word, symbols in w.deck.symbols.items():
        for symbol in filter(missing_glyphs, symbols):
            text = re.sub(rf"(?<=\w)(?={re.escape(symbol)})|(?<={re.escape(symbol)})(?=\w)", " ", text)
            text = text.replace(symbol, w.word(word))
    return text


def face(w: Words, card: Card, our_font: bool = False) -> Face:
    """A card's face. With `our_font`, for a PDF or a plot, a symbol that the font lacks becomes its word."""
    deck, marks, symbols, words = w.deck, list[str](), "", list[str]()
    numbers = [attribute for attribute in deck.printed if attribute.kind == "number"]
    naming = naming_attribute(deck)
    thing = naming and w.noun(w.value(naming, card[naming.name]))  # what adjectives agree with
    for attribute in deck.printed:
        value = card[attribute.name]
        word, name = attribute.word(value), w.name(attribute)
        if word in deck.symbols and not (our_font and missing_glyphs(deck.symbols[word][0])):
            symbols += deck.symbols[word][0]
        elif attribute.kind == "flag":
            forms = w.flag_adjective(attribute.name)
            words += [forms[thing.feminine] if forms and thing else name.word] * bool(value)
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
    hollow = ink != BLACK and all(deck.attributes[name].source for name in inks)
    return Face(marks, symbols, words, ink, hollow)
