"""Deck files: reading them, checking them, and making a deck."""

import itertools
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ..support.errors import InputError
from ..support.messages import Lang, quoted
from ..support.text import fold, plain_line, suggestion
from ..support.toml_files import read_toml, validated
from .deck import Attribute, Deck, Value
from .notation import folded, notation

MAX_DISTINCT_CARDS = 256
MAX_CARDS = 10_000
MAX_ATTRIBUTES = 16
MAX_NUMBER = 1_000_000
BUILT_IN = Path(__file__).parent / "decks"
# A value named like one of these could not be told from it in a rule.
RESERVED = {"not", "if", "case", "else", "true", "false", "position", "in"}

DeckLike = Deck | str | os.PathLike[str] | Mapping[str, Any] | None


class _Derived(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: str = Field(alias="from")
    values: list[Any]


class _DeckFile(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: str = "custom"
    copies: int = Field(1, ge=1)
    attributes: dict[str, list[Any]] = {}
    cards: list[dict[str, Any]] = []
    derived: dict[str, _Derived] = {}
    names: dict[str, dict[str, int]] = {}
    letters: dict[Lang, dict[str, str]] = {}
    symbols: dict[str, str | list[str]] = {}
    aliases: dict[str, str | list[str]] = {}
    portuguese: dict[str, str | list[str]] = {}


def load_deck(deck: DeckLike = None) -> Deck:
    """The deck in a TOML file, or a built-in one: `standard` (the default), `shapes` or `iberian`."""
    if isinstance(deck, Deck):
        return deck
    if isinstance(deck, Mapping):
        return _build(json.dumps(deck, default=str))
    name = "standard" if deck is None else os.fspath(deck)
    built_in = _built_in_names()
    if name in built_in:
        return _built_in(name)
    if not os.path.exists(name):
        near = suggestion(name, built_in) or f"; the built-in decks are {', '.join(built_in)}"
        raise InputError(f"there is no deck file {name}{near}")
    definition = read_toml(Path(name), "deck file")
    try:
        return load_deck(definition)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


@cache
def _built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


@cache
def _built_in(name: str) -> Deck:
    return load_deck(read_toml(BUILT_IN / f"{name}.toml", "deck file"))


@cache  # one object per definition, so that decks compare by identity
def _build(text: str) -> Deck:
    definition = json.loads(text)
    file = validated(_DeckFile, definition, "deck")
    _check_attributes(len(file.attributes or (file.cards or [{}])[0].keys() - {"copies"}) + len(file.derived))
    attributes, copies = _printed_attributes(file)
    for name, derived in file.derived.items():
        if _word(name) in attributes:
            raise InputError(f"the attribute {quoted(name)} is defined twice")
        attributes[_word(name)] = _derive(_word(name), derived, attributes)
    for name, names in file.names.items():
        attributes[_word(name)] = _named(attributes, _word(name), names)
    known = {*attributes, *(w for a in attributes.values() for v in a.values for w in (a.word(v), str(v)))}
    symbols, aliases, portuguese = (
        _spellings(section, getattr(file, section), known) for section in ("symbols", "aliases", "portuguese")
    )
    letters = {
        str(lang): {word: spelt[0] for word, spelt in _spellings("letters", table, known).items()}
        for lang, table in file.letters.items()
    }
    name = plain_line(file.name)[:100] or "custom"
    deck = Deck(name, attributes, copies, letters, symbols, aliases, portuguese, definition)
    _check_spellings(deck)
    return deck


def _printed_attributes(file: _DeckFile) -> tuple[dict[str, Attribute], tuple[int, ...]]:
    declared = {name: _values(name, values) for name, values in _by_word(file.attributes).items()}
    for name, values in declared.items():
        if len(set(values)) < len(values):
            raise InputError(f"the attribute {name} lists a value twice")
    if len(file.cards) > MAX_CARDS:
        raise InputError(f"the deck lists {len(file.cards):,} cards; the limit is {MAX_CARDS:,} in all")
    if file.cards:
        names, counts = _listed_cards(file, declared)
    elif declared:
        _check_distinct(math.prod(map(len, declared.values())))
        names, counts = list(declared), dict.fromkeys(itertools.product(*declared.values()), file.copies)
    else:
        raise InputError("a deck needs an [attributes] table or a list of [[cards]]")
    _check_distinct(len(counts))
    if sum(counts.values()) > MAX_CARDS:
        raise InputError(f"the deck has {sum(counts.values()):,} cards; the limit is {MAX_CARDS:,} in all")
    attributes = {}
    for name, column in zip(names, zip(*counts, strict=True), strict=True):
        order = declared.get(name) or (column if isinstance(column[0], str) else sorted(column))
        attributes[name] = Attribute(name, tuple(v for v in dict.fromkeys(order) if v in column), column)
    return attributes, tuple(counts.values())


def _listed_cards(
    file: _DeckFile, declared: Mapping[str, Sequence[Value]]
) -> tuple[list[str], dict[tuple[Value, ...], int]]:
    cards = [_by_word(card) for card in file.cards]
    names = list(declared) or [name for name in cards[0] if name != "copies"]
    for number, card in enumerate(cards, 1):
        if not names or set(card) - {"copies"} != set(names):
            raise InputError(f"card {number} must have exactly the attributes {', '.join(names)}")
    columns = [_values(name, [card[name] for card in cards]) for name in names]
    counts: dict[tuple[Value, ...], int] = {}
    for number, (card, values) in enumerate(zip(cards, zip(*columns, strict=True), strict=True), 1):
        copies = card.get("copies", file.copies)
        if type(copies) is not int or copies < 1:
            raise InputError(f"card {number}: copies must be a whole number from 1")
        for name, value in zip(names, values, strict=True):
            if name in declared and value not in declared[name]:
                raise InputError(f"card {number}: {quoted(value)} is not a listed value of {name}")
        counts[values] = counts.get(values, 0) + copies
    return names, counts


def _check_attributes(count: int) -> None:
    if count > MAX_ATTRIBUTES:
        raise InputError(f"the deck has {count:,} attributes; the limit is {MAX_ATTRIBUTES}")


def _check_distinct(count: int) -> None:
    if count > MAX_DISTINCT_CARDS:
        raise InputError(f"the deck has {count:,} distinct cards; the limit is {MAX_DISTINCT_CARDS}")
    if count < 2:
        raise InputError("a deck needs at least 2 distinct cards")


def _derive(name: str, derived: _Derived, attributes: Mapping[str, Attribute]) -> Attribute:
    source = attributes.get(_word(derived.source))
    if source is None:
        near = suggestion(derived.source, attributes)
        raise InputError(f"{name} is derived from the unknown attribute {quoted(derived.source)}{near}")
    if len(derived.values) != len(source.values):
        raise InputError(f"{name} needs {len(source.values)} values, one for each {source.name}")
    mapping = dict(zip(source.values, _values(name, derived.values), strict=True))
    column = tuple(mapping[value] for value in source.of_card)
    return Attribute(name, tuple(dict.fromkeys(mapping.values())), column, source.name)


def _named(attributes: Mapping[str, Attribute], name: str, names: Mapping[str, int]) -> Attribute:
    attribute = attributes.get(name)
    if attribute is None or attribute.kind != "number":
        raise InputError(f"[names] gives words for {quoted(name)}, which is not an attribute with numbers")
    words = {_word(word): number for word, number in names.items()}
    if strays := [word for word, number in words.items() if number not in attribute.values]:
        raise InputError(f"[names]: {strays[0]} is not a value of {name}")
    return Attribute(name, attribute.values, attribute.of_card, attribute.source, words)


def _values(name: str, values: Sequence[Any]) -> list[Value]:
    values = [int(v) if isinstance(v, str) and re.fullmatch(r"\s*-?[0-9]{1,18}\s*", v) else v for v in values]
    kinds = {type(value) for value in values}
    if kinds == {int, str}:
        raise InputError(
            f"the values of {name} mix numbers and words; use numbers, and give words in [names]"
        )
    if len(kinds) != 1 or not kinds <= {int, str, bool}:
        raise InputError(f"the values of {name} must be all words, all whole numbers, or all true or false")
    if kinds == {int} and max(map(abs, values)) > MAX_NUMBER:
        raise InputError(f"a value of {name} is past the limit of {MAX_NUMBER:,}")
    if kinds != {str}:
        return list(values)
    return [_word(value) for value in values]


def _by_word(table: Mapping[str, Any]) -> dict[str, Any]:
    words = {_word(key): value for key, value in table.items()}
    if len(words) < len(table):
        raise InputError(f"an attribute is given twice among {quoted(', '.join(table))}")
    return words


def _word(text: str) -> str:
    """Rules name attributes and values, so each must be one word."""
    word = re.sub(r"(?<=\w)[\s-]+", "_", plain_line(text).lower())
    if not all(re.fullmatch(r"[^\W\d]\w{0,39}", form) for form in (word, fold(word))):
        raise InputError(f"{quoted(text)} must be a word: a letter, then up to 39 letters, digits or _")
    return word


def _spellings(section: str, table: Mapping[str, Any], known: set[str]) -> dict[str, list[str]]:
    spellings = {}
    for key, spelt in table.items():
        word = key if key in known else _word(key)
        if word not in known:
            raise InputError(f"[{section}] names the unknown word {quoted(key)}{suggestion(word, known)}")
        spellings[word] = [spelt] if isinstance(spelt, str) else list(spelt)
        if section in ("aliases", "portuguese"):
            spellings[word] = [_word(twin) for twin in spellings[word]]
        if not spellings[word] or not all(
            re.fullmatch(r"[^\s\[\],;\x00-\x1f]{1,40}", s) for s in spellings[word]
        ):
            raise InputError(f"[{section}]: the spelling of {word} must be short, without spaces or brackets")
    return spellings


def _check_spellings(deck: Deck) -> None:
    if len({fold(card.code) for card in deck.cards}) < len(deck.cards):
        raise InputError("two different cards would be written the same way")
    names = [name for attribute in deck.attributes.values() for name in attribute.names]
    for word in (*deck.attributes, *deck.word_numbers, *names):
        if word in names and word in deck.word_numbers:
            raise InputError(f"{quoted(word)} would be both a value and the name of a number")
        for twin in deck.spellings(word):
            if (other := deck.vocabulary[fold(twin)]) != word:
                raise InputError(f"{quoted(twin)} would mean both {word} and {other}")
            if fold(twin) in RESERVED and deck.is_value(word):
                raise InputError(f"{quoted(twin)} is a word of the rule language and can't name a value")
    for card in deck.cards:
        match = notation(deck).pattern.fullmatch(folded(card.code)[0])
        if match is None or notation(deck).card(match.groups(), "en") != card:
            raise InputError(f"the card {quoted(card.code)} could be read as another; change its spellings")
