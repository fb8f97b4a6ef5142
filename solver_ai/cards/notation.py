"""Parsing cards as people type them: `AS`, `7♣`, `queen of hearts`, `dama de copas`, `star-red-3`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from ..support.errors import InputError, ParseError
from ..support.messages import Lang, Message
from ..support.text import fold, suggestion
from .deck import Attribute, Card, Deck, Value

Spelling = tuple[str, ...]  # one folded word for each printed attribute
_JOIN = r"(?:\s+(?:of|d[aeo]s?)\s+|\s*-\s*|\s*)"
_INVISIBLE = dict.fromkeys([0xFE0E, 0xFE0F, 0x200B, 0xFEFF])  # emoji selectors and zero-width spaces


def folded(text: str) -> tuple[str, list[int]]:
    """The text without case or accents, and where each of its characters came from."""
    pieces = [fold(character).translate(_INVISIBLE) for character in text]
    return "".join(pieces), [i for i, piece in enumerate(pieces) for _ in piece] + [len(text)]


class Notation:
    """Every way to write the cards of one deck."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.cards = {tuple(card[a.name] for a in deck.printed): card for card in deck.cards}
        self.codes = {card.code: card for card in deck.cards}
        # [attribute], then spelling, then language, to the value
        self.meanings = [self._meanings(attribute) for attribute in deck.printed]
        pattern, begun = "", False
        for attribute, meanings in zip(deck.printed, self.meanings, strict=True):
            choice = "|".join(map(re.escape, sorted(filter(None, meanings), key=len, reverse=True)))
            if attribute in deck.optional_flags:  # one that is left out takes its hyphen with it
                pattern += f"(?:{_JOIN}({choice}))?" if begun else f"(?:({choice}){_JOIN})?"
            else:
                pattern, begun = f"{pattern}{_JOIN * begun}({choice})", True
        self.pattern = re.compile(pattern + r"(?!-?\w)")

    def _meanings(self, attribute: Attribute) -> dict[str, dict[str, Value]]:
        deck, meanings = self.deck, dict[str, dict[str, Value]]()
        for value in attribute.values:
            word = attribute.word(value)
            spellings = [str(value), *deck.spellings(word), *deck.symbols.get(word, ())]
            if attribute in deck.optional_flags:
                spellings += deck.spellings(attribute.name) if value else [""]
            spellings += [one.replace("_", gap) for one in spellings for gap in " -"]
            for spelling in (*spellings, deck.spelt(word, "en")):
                meanings[folded(spelling)[0]] = {"en": value, "pt": value}
            own = {lang: letters[word] for lang, letters in deck.letters.items() if word in letters}
            for lang in ("en", "pt"):
                if letter := own.get(lang, own.get("en")):
                    meanings.setdefault(fold(letter), {})[lang] = value
        return meanings

    def language(self, spellings: Iterable[Spelling], lang: Lang) -> Lang:
        """Whose letters one command's cards use: C is clubs in English and *copas* in Portuguese."""
        only, ambiguous = dict[str, str](), None
        for spelling in spellings:
            for word, meanings in zip(spelling, self.meanings, strict=True):
                if len(meanings[word]) == 1:
                    only.setdefault(next(iter(meanings[word])), word.upper())
                elif meanings[word]["en"] != meanings[word]["pt"]:
                    ambiguous = word.upper(), meanings[word]
        if len(only) > 1:
            raise InputError.of("cards.mixed_letters", english=only["en"], portuguese=only["pt"])
        if ambiguous and not only and lang == "pt":
            letter, meaning = ambiguous
            portuguese = self.deck.translate(str(meaning["pt"]), "pt")
            raise InputError.of(
                "cards.ambiguous_letter",
                letter=letter,
                portuguese=portuguese,
                english=meaning["en"],
                translated=self.deck.translate(str(meaning["en"]), "pt"),
            )
        return "pt" if "pt" in only else "en"

    def card(self, spelling: Spelling, lang: Lang) -> Card:
        """The card that a spelling means when letters are those of `lang`."""
        values = tuple(
            meanings[word].get(lang, "?") for word, meanings in zip(spelling, self.meanings, strict=True)
        )
        if values not in self.cards:
            raise InputError.of("cards.no_such_card", deck=self.deck.name, card="-".join(map(str, values)))
        return self.cards[values]

    def unknown(self, word: str, text: str, offset: int) -> ParseError:
        """The error for a word that is no card."""
        shown = list(self.codes if self.deck.letters else map(self.deck.label, self.deck.cards))
        near = suggestion(word.upper() if self.deck.letters else word, shown)
        example = Message("cards.written_like", card=shown[-1])
        return ParseError(Message("cards.unknown_card", word=word, hint=near or example), text, offset)


@cache
def notation(deck: Deck) -> Notation:
    """The deck's notation, built once."""
    return Notation(deck)


def read_card(card: Card | str, deck: Deck) -> Card:
    """The deck's card for a `Card` or its text."""
    own = notation(deck).codes.get(str(card))
    return own if own and (own is card or isinstance(card, str)) else read_cards([card], deck)[0]


def read_cards(cards: Sequence[Card | str], deck: Deck, lang: Lang = "en") -> list[Card]:
    """The deck's cards for a list of `Card`s or texts, whose letters share one language."""
    reader = notation(deck)
    deck.check_cards(card for card in cards if isinstance(card, Card))
    if lang == "en" and all(str(card) in reader.codes for card in cards):
        return [reader.codes[str(card)] for card in cards]
    spellings = {}
    for place, card in enumerate(cards):
        if not (isinstance(card, Card) and card.code in reader.codes):
            match = reader.pattern.fullmatch(folded(str(card)[:1000])[0].strip())
            if match is None:
                raise reader.unknown(str(card), str(card), 0)
            spellings[place] = match.groups("")
    letters = reader.language(spellings.values(), lang)
    return [
        reader.card(spellings[place], letters) if place in spellings else reader.codes[str(card)]
        for place, card in enumerate(cards)
    ]
