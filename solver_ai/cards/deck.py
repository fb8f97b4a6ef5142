"""A deck: its attributes, its distinct cards and the words for them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.messages import Lang
from ..support.text import fold

Value = int | str | bool


@dataclass(frozen=True, eq=False)
class Attribute:
    """One property that every card has."""

    name: str
    values: tuple[Value, ...]  # distinct, in the deck file's order
    of_card: tuple[Value, ...]  # [card]
    source: str | None = None  # the attribute that it is derived from
    names: Mapping[str, int] = field(default_factory=dict)  # words for numbers, as `ace`

    @property
    def kind(self) -> Literal["flag", "number", "category"]:
        """The type of the values: true or false, whole numbers, or words."""
        first = self.values[0]
        return "flag" if isinstance(first, bool) else "number" if isinstance(first, int) else "category"

    def word(self, value: Value) -> str:
        """The value as a rule writes it."""
        named = (name for name, number in self.names.items() if number == value)
        return next(named, str(value).lower())


@dataclass(frozen=True)
class Card:
    """A card. Its attributes read as in a rule: `card.rank`, `card.suit`, or `card["suit"]`."""

    index: int  # its place in `deck.cards`, which is how arrays hold it
    code: str
    attributes: Mapping[str, Value] = field(compare=False)

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["attributes"][name]
        except KeyError:
            raise AttributeError(f"cards of this deck have no attribute {name!r}") from None

    def __getitem__(self, name: str) -> Value:
        return self.attributes[name]

    def __repr__(self) -> str:
        return self.code


@dataclass(frozen=True, eq=False, repr=False)
class Deck:
    """The cards of a game. Get one from `load_deck`."""

    name: str
    attributes: Mapping[str, Attribute]
    copies: tuple[int, ...]  # [card]
    letters: Mapping[str, Mapping[str, str]]  # language, then word, to its letter in a card's code
    symbols: Mapping[str, Sequence[str]]  # these three map a word to its other spellings, usual one first
    aliases: Mapping[str, Sequence[str]]
    portuguese: Mapping[str, Sequence[str]]
    definition: Mapping[str, Any]  # the deck file's content, from which it can be rebuilt
    genders: Mapping[str, str] = field(default_factory=dict)  # of nouns whose ending misleads
    plurals: Mapping[str, str] = field(default_factory=dict)  # irregular ones, by the singular's spelling
    written: Mapping[str, str] = field(default_factory=dict)  # values with the file's capitals and hyphens

    def __repr__(self) -> str:
        return f"<Deck {self.name}: {len(self.cards)} distinct cards, {self.size} in all>"

    @cached_property
    def size(self) -> int:
        """The number of cards, copies included."""
        return sum(self.copies)

    @cached_property
    def digest(self) -> str:
        """A short hash of the deck's definition."""
        return hashlib.sha256(json.dumps(self.definition).encode()).hexdigest()[:16]

    @cached_property
    def printed(self) -> tuple[Attribute, ...]:
        """The attributes that are written on a card; the others are derived from them."""
        return tuple(attribute for attribute in self.attributes.values() if attribute.source is None)

    @cached_property
    def optional_flags(self) -> tuple[Attribute, ...]:
        """The flags that a card's label leaves out when false: all, unless the cards have nothing else."""
        flags = tuple(attribute for attribute in self.printed if attribute.kind == "flag")
        return () if flags == self.printed else flags

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """The distinct cards."""
        letters = self.letters.get("en", {})
        cards = []
        for index in range(len(self.copies)):
            values = {name: attribute.of_card[index] for name, attribute in self.attributes.items()}
            parts = [letters.get(a.word(values[a.name]), str(values[a.name]).lower()) for a in self.printed]
            cards.append(Card(index, ("" if letters else "-").join(parts), values))
        return tuple(cards)

    @cached_property
    def card_array(self) -> NDArray[np.object_]:
        """[card] `cards` as an array of objects, for looking up many indices at once."""
        return np.fromiter(self.cards, object)

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        """The number that stands for each category value in compiled rules."""
        words = (str(v) for a in self.attributes.values() if a.kind == "category" for v in a.values)
        return {word: number for number, word in enumerate(dict.fromkeys(words))}

    @cached_property
    def table(self) -> NDArray[np.int64]:
        """[attribute, card] every card's values, as the numbers that bytecode reads."""
        rows = [[self.number(value) for value in a.of_card] for a in self.attributes.values()]
        return np.array(rows, np.int64)

    @cached_property
    def vocabulary(self) -> dict[str, str]:
        """Every folded spelling of an attribute or a value, to its English word."""
        words = [
            *self.attributes,
            *self.word_numbers,
            *(n for a in self.attributes.values() for n in a.names),
        ]
        twins = {fold(twin): word for word in words for twin in self.spellings(word)}
        return twins | {fold(word): word for word in words}

    def check_cards(self, cards: Iterable[Card]) -> None:
        """Refuse a card of another deck: its index, or its code, would stand for some other card here."""
        own = self.cards
        for card in cards:
            twin = own[card.index] if isinstance(card, Card) and card.index < len(own) else None
            if twin is None or not (twin is card or twin.attributes == card.attributes):
                raise InputError.of("cards.card_of_other_deck", card=repr(card), deck=self.name)

    def is_value(self, word: str) -> bool:
        """Whether a word can stand in a rule as a constant."""
        return word in self.word_numbers or any(word in a.names for a in self.attributes.values())

    def number(self, value: Value) -> int:
        """A value as compiled rules hold it."""
        return self.word_numbers[value] if isinstance(value, str) else int(value)

    def spellings(self, word: str) -> list[str]:
        """The word, its aliases and its Portuguese twins."""
        return [word, *self.aliases.get(word, ()), *self.portuguese.get(word, ())]

    def translate(self, word: str, lang: Lang) -> str:
        """The usual word in `lang`; the deck's own where it has no Portuguese one."""
        return self.portuguese.get(word, (word,))[0] if lang == "pt" else word

    def spelt(self, word: str, lang: Lang) -> str:
        """A word for people to read, in `lang`: `Mata Atlântica` for `mata_atlântica`."""
        usual = self.translate(word, lang)
        return self.written.get(usual, usual).replace("_", " ")

    def words_on(self, card: Card) -> list[str]:
        """The words and numbers that are written on a card. A flag goes by its name, if it is true."""
        shown = [a for a in self.printed if card[a.name] or a not in self.optional_flags]
        return [a.name if a in self.optional_flags else a.word(card[a.name]) for a in shown]

    def label(self, card: Card) -> str:
        """A card for people to read and type back: `7♣` where codes are short, else as `owl-Old Wood-3`."""
        if not self.letters:
            spelt = "-".join(self.spelt(word, "en") for word in self.words_on(card))
            return card.code if any(a.names for a in self.printed) else spelt
        words = [(a.word(card[a.name]), str(card[a.name])) for a in self.printed]
        letters = self.letters.get("en", {})
        return "".join(self.symbols.get(word, [letters.get(word, plain)])[0] for word, plain in words)
