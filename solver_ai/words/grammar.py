"""A language's genders, plurals, contractions and word order, read from `lexicons/LANG.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ..support.messages import LANGUAGES, Lang

Mood = Literal["is", "must", "if", "that"]
Rewrites = Sequence[tuple[str, str]]  # patterns and their replacements; the first that matches is used
LEXICONS = Path(__file__).parent / "lexicons"


class Style(NamedTuple):
    """Where the languages build a phrase differently."""

    head_first: bool  # a noun leads its phrase: `cartas vermelhas`, but `red cards`
    agreement: bool  # adjectives take their noun's gender and number
    bare_kinds: bool  # a kind of card needs no article: `só vale figura`, but `play a face card`
    values_name_cards: bool  # any suit, flag or number is a noun: `a heart`, but `carta de copas`
    lists_in_plural: bool  # `play only kings or hearts`
    counts_steps: bool  # a step always names its unit: `2 números acima`, but `2 above`
    multiple_is_adjective: bool  # `de valor múltiplo de 3`


class SmallWord(NamedTuple):
    """An article, a preposition or a relative."""

    forms: Sequence[str]  # one, or the masculine and the feminine
    contractions: Rewrites = ()  # with the phrase that follows


@dataclass(frozen=True)
class Lexicon:
    """One language's grammar."""

    style: Style
    small_words: Mapping[str, SmallWord]  # by their English
    be: Mapping[Mood, Sequence[str]]  # the verb, plain and negated
    are: Mapping[Mood, Sequence[str]]  # and its plural
    cards: Mapping[str, Sequence[str]]  # each card as a subject, and as what another is compared with
    and_word: str
    or_word: str
    comparatives: Sequence[str]  # after `or` they make no list: `7 or higher`
    plurals: Rewrites
    # A deck doesn't say what parts of speech its values are, so we go by the attribute's name.
    adjective_attributes: Sequence[str]
    noun_attributes: Sequence[str]
    number_attributes: Sequence[str]
    flag_nouns: Sequence[str] = ()  # flags that are a card's name: `figura`
    irregular_plurals: Sequence[str] = ()  # endings from which dropping `s` doesn't give the singular
    feminine: str = ""  # the pattern of feminine nouns
    masculine: str = ""  # and of its exceptions
    gender_endings: Sequence[str] = ()  # of an adjective, masculine and feminine
    invariable: Sequence[str] = ()  # adjectives that keep such an ending in both genders
    agreeing: Sequence[str] = ()  # a complement that starts with one of these has a plural
    agreeing_inside: Mapping[str, str] = field(default_factory=dict)  # and these change with it
    spellings: Mapping[str, str] = field(default_factory=dict)  # an attribute's name in prose
    open_end: str = ""  # how a limit ends, where that looks like the end of a list


@cache
def lexicon(lang: Lang) -> Lexicon:
    """A language's lexicon, read once."""
    data = tomllib.loads((LEXICONS / f"{lang}.toml").read_text("utf-8"))
    small_words = {name: SmallWord(**entry) for name, entry in data.pop("small_words").items()}
    return Lexicon(Style(**data.pop("style")), small_words, **data)


@cache
def part_of_speech(attribute: str) -> Literal["adjective", "noun", "number"] | None:
    """What an attribute's values are. A deck may be written in either language."""
    for known in map(lexicon, LANGUAGES):
        if attribute in known.adjective_attributes:
            return "adjective"
        if attribute in known.noun_attributes:
            return "noun"
        if attribute in known.number_attributes:
            return "number"
    return None
