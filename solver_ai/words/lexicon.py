"""Inflection: a deck's words in one language, set into the catalogue's phrases.

A language's genders, plurals, contractions and word order come from `lexicons/LANG.toml`.
"""

import re
import string
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ..cards.deck import Attribute, Deck, Value
from ..support.messages import LANGUAGES, Lang, templates
from ..support.text import check_language, fold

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
    """One language's morphology and word order."""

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
    quality_attributes: Sequence[str]  # never what the cards are called, though they come first: `mood`
    flag_adjectives: str = ""  # the pattern of flags that are said of a card: `venenosa`
    flag_nouns: Sequence[str] = ()  # flags that are a card's name: `figura`
    irregular_plurals: Sequence[str] = ()  # endings from which dropping `s` doesn't give the singular
    feminine: str = ""  # the pattern of feminine nouns
    masculine: str = ""  # and of its exceptions
    gender_endings: Sequence[Sequence[str]] = ()  # of an adjective, masculine and feminine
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
    """The part of speech of an attribute's values. A deck may be written in either language."""
    for known in map(lexicon, LANGUAGES):
        if attribute in known.adjective_attributes:
            return "adjective"
        if attribute in known.noun_attributes:
            return "noun"
        if attribute in known.number_attributes:
            return "number"
    return None


@cache
def naming_attribute(deck: Deck) -> Attribute | None:
    """The attribute whose values name the cards, as `shape` does; else a sheet's first column of words."""
    words = [attribute for attribute in deck.printed if attribute.kind == "category"]
    qualities = [name for lang in LANGUAGES for name in lexicon(lang).quality_attributes]
    nouns = [attribute for attribute in words if part_of_speech(attribute.name) == "noun"]
    if "cards" in deck.definition:
        nouns += [one for one in words if not part_of_speech(one.name) and one.name not in qualities]
    return next(iter(nouns), None)


class Noun(NamedTuple):
    """What a card may be called: `ace`, `figura`."""

    word: str
    feminine: bool = False


@dataclass(frozen=True)
class Words:
    """A deck's words in one language, and the means to inflect them."""

    deck: Deck
    lang: Lang

    def __post_init__(self) -> None:
        check_language(self.lang)

    @property
    def lexicon(self) -> Lexicon:
        """The language's morphology and word order."""
        return lexicon(self.lang)

    @property
    def style(self) -> Style:
        """How the language builds its phrases."""
        return self.lexicon.style

    def phrase(self, code: str, /, **parts: str | int | Noun) -> str:
        """A phrase of `catalogue/phrases.toml`, whose first lines say how its blanks inflect."""
        said = ""
        for text, blank, spec in _pieces(code, self.lang):
            said += text + self._inflected(parts[blank], spec) if blank else text
        return said

    def _inflected(self, part: str | int | Noun, spec: str) -> str:
        said = part if isinstance(part, Noun) else str(part)
        if "/" in spec:
            return spec.split("/")[self._is_feminine(said)]
        for small_word in reversed(spec.split()):
            said = self.after(small_word, said)
        return said.word if isinstance(said, Noun) else said

    def after(self, small_word: str, phrase: str | Noun) -> str:
        """A phrase after `a`, `the`, `of`, `to`, `by` or `whose`: `an ace`, `da carta`, `cuja cor`."""
        forms, contractions = self.lexicon.small_words[small_word]
        form = forms[len(forms) > 1 and self._is_feminine(phrase)]
        return _rewritten(f"{form} {phrase.word if isinstance(phrase, Noun) else phrase}", contractions)

    def word(self, word: str) -> str:
        """One of the deck's words; its own where it has no Portuguese twin."""
        return self.deck.spelt(word, self.lang)

    def noun(self, word: str) -> Noun:
        """A word with its gender, going by the deck file or else by its ending."""
        if gender := self.deck.genders.get(self.deck.vocabulary.get(fold(_as_key(word)), "")):
            return Noun(word, gender == "feminine")
        head, known = _as_key(word).partition("_")[0], self.lexicon
        feminine = known.feminine and re.search(known.feminine, head) and not re.search(known.masculine, head)
        return Noun(word, bool(feminine))

    def _is_feminine(self, phrase: str | Noun) -> bool:
        return (phrase if isinstance(phrase, Noun) else self.noun(phrase)).feminine

    def name(self, attribute: Attribute) -> Noun:
        """What an attribute is called. One that only renumbers a card is `rank (ace = 14)`."""
        source = self.deck.attributes.get(attribute.source or "")
        if source and attribute.kind == source.kind == "number":
            moved = {(a, b) for a, b in zip(source.of_card, attribute.of_card, strict=True) if a != b}
            if len(moved) == 1:
                ((old, new),) = moved
                return self.noun(f"{self.name(source).word} ({self.value(source, old)} = {new})")
        name = self.word(attribute.name)
        return self.noun(self.lexicon.spellings.get(name, name))

    def value(self, attribute: Attribute, value: Value, feminine: bool = False) -> str:
        """A value, in the gender asked for if it is an adjective or the deck lists that form."""
        if attribute.kind == "number" and value not in attribute.names.values():
            return str(value)
        own = attribute.word(value)
        is_adjective = part_of_speech(attribute.name) == "adjective"
        word = self.word(own).lower() if is_adjective else self.word(own)
        wanted = gendered(word, feminine, self.lang)
        listed = wanted.replace(" ", "_") in self.deck.portuguese.get(own, ())
        # An untranslated word is Portuguese only if its attribute's name is.
        portuguese = own in self.deck.portuguese or attribute.name in self.lexicon.adjective_attributes
        return wanted if listed or (is_adjective and portuguese and own not in self.deck.genders) else word

    def flag_adjective(self, flag: str) -> tuple[str, str] | None:
        """A flag in the masculine and the feminine, if its ending is an adjective's and it has no gender."""
        word, endings = self.word(flag), self.lexicon.flag_adjectives
        if not endings or flag in self.deck.genders or not re.fullmatch(endings, word):
            return None
        return gendered(word, False, self.lang), gendered(word, True, self.lang)

    def card(self, who: str, compared: bool = False) -> str:
        """The words for one of the cards that a rule can name, such as `prev`."""
        return self.lexicon.cards[who][compared]

    def plural(self, word: str) -> str:
        """The plural of a phrase. English inflects its last word and Portuguese its first."""
        if given := self.deck.plurals.get(_as_key(word)):
            return given.replace("_", " ")
        head, space, rest = word.partition(" ") if self.style.head_first else (word, "", "")
        if rest and " " not in rest and self.deck.is_value(_as_key(word)):  # `onças pintadas`
            rest = self.plural(rest)
        return _rewritten(head, self.lexicon.plurals) + space + rest

    def of_many(self, complement: str) -> str:
        """What is said of one card, said of several: `maiores ou iguais à anterior`."""
        if not complement.startswith(tuple(self.lexicon.agreeing)):
            return complement
        for one, many in self.lexicon.agreeing_inside.items():
            complement = complement.replace(one, many)
        return self.plural(complement)

    def be(self, mood: Mood, negative: bool = False, many: bool = False) -> str:
        """The form of `to be` in a clause."""
        return (self.lexicon.are if many else self.lexicon.be)[mood][negative]

    def either(self, items: Sequence[str], fenced: bool = False) -> str:
        """`a, b or c`; fenced, `a, or b, or c`."""
        return _listed(items, self.lexicon.or_word, fenced)

    def both(self, items: Sequence[str]) -> str:
        """`a, b and c`."""
        return _listed(items, self.lexicon.and_word)


def gendered(word: str, feminine: bool, lang: Lang) -> str:
    """An adjective in one gender: `amarela`, but `rosa` and `azul` in both."""
    known = lexicon(lang)
    for endings in () if " " in word or word in known.invariable else known.gender_endings:
        if ending := next(filter(word.endswith, endings), None):
            return word.removesuffix(ending) + endings[feminine]
    return word


def forms(word: str, lang: Lang) -> tuple[str, ...]:
    """A word in every gender and number."""
    singulars = {word, word if word.endswith("ão") else gendered(word, True, lang)}
    return (*singulars, *(_rewritten(one, lexicon(lang).plurals) for one in singulars))


def sentence(text: str) -> str:
    """Text with a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


def _as_key(word: str) -> str:
    """A word of prose as a deck's tables hold it."""
    return re.sub("[ -]", "_", word.lower())


@cache
def _pieces(code: str, lang: Lang) -> list[tuple[str, str | None, str]]:
    parsed = string.Formatter().parse(templates("phrases")[code][lang])
    return [(text, blank, spec or "") for text, blank, spec, _ in parsed]


def _rewritten(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        if re.search(pattern, text):
            return re.sub(pattern, replacement, text, count=1)
    return text


@cache
def _conjunction() -> re.Pattern[str]:
    """A pattern for `and` and `or` in either language, since a deck's own words may be untranslated."""
    known = [lexicon(lang) for lang in LANGUAGES]
    joining = "|".join(word for one in known for word in (one.or_word, one.and_word))
    comparing = "|".join(word for one in known for word in one.comparatives)
    return re.compile(rf" ({joining}) (?!({comparing})\b)")


def _listed(items: Sequence[str], word: str, fenced: bool = False) -> str:
    # An item that is a list itself is fenced off by a comma.
    bare = (re.sub(r"\([^()]*\)", "", item) for item in items)
    if fenced or any(_conjunction().search(item) for item in bare):
        return f", {word} ".join(items)
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
