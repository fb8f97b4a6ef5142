"""Loading a deck from a TOML file or a spreadsheet, and checking its definition.

A spreadsheet has a column for each attribute, a row for each card, and perhaps a column of copies.
"""

import copyreg
import itertools
import json
import math
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field

from ..support.errors import InputError
from ..support.messages import Lang, Message
from ..support.tables import SUFFIXES, SheetTable, heading, is_workbook, read_table
from ..support.text import fold, plain_line, suggestion
from ..support.toml_files import read_toml, validated
from .deck import Attribute, Deck, Value
from .notation import folded, notation

MAX_DISTINCT_CARDS = 256
MAX_CARDS = 10_000
MAX_ATTRIBUTES = 16
MAX_NUMBER = 1_000_000
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("decks").glob("*.toml"))}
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
    genders: dict[str, Literal["feminine", "masculine"]] = {}
    plurals: dict[str, str] = {}


def load_deck(deck: DeckLike = None) -> Deck:
    """The deck in a TOML file or a spreadsheet, or else `standard` (the default), `shapes` or `iberian`."""
    if isinstance(deck, Deck):
        return deck
    if isinstance(deck, Mapping):
        return _build(json.dumps(deck, default=str))
    name = "standard" if deck is None else os.fspath(deck)
    if name in BUILT_IN:
        return _built_in(name)
    if not os.path.exists(name):
        near = suggestion(name, BUILT_IN) or Message("cards.built_in_decks", names=list(BUILT_IN))
        raise InputError.of("cards.no_deck_file", name=name, hint=near)
    path = Path(name)
    is_sheet = path.suffix.lower() in SUFFIXES or is_workbook(path)
    definition = _read_deck_sheet(path) if is_sheet else read_toml(path, Message("support.deck_file"))
    try:
        return load_deck(definition)
    except InputError as error:
        raise InputError.of("cards.in_file", path=name, reason=error) from None


# A deck travels as its definition, so that each process has one object for it.
copyreg.pickle(Deck, lambda deck: (load_deck, (deck.definition,)))


@cache
def _built_in(name: str) -> Deck:
    return load_deck(tomllib.loads(BUILT_IN[name].read_text("utf-8")))


@cache  # one object per definition, so that decks compare by identity
def _build(text: str) -> Deck:
    definition = json.loads(text)
    file = validated(_DeckFile, definition, Message("cards.deck"))
    printed = file.attributes or (file.cards or [{}])[0].keys() - {"copies"}
    if (count := len(printed) + len(file.derived)) > MAX_ATTRIBUTES:
        raise InputError.of("cards.too_many_attributes", count=count, limit=MAX_ATTRIBUTES)
    attributes, copies = _printed_attributes(file)
    for name, derived in file.derived.items():
        if _word(name) in attributes:
            raise InputError.of("cards.defined_twice", name=name)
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
    genders = {word: given[0] for word, given in _spellings("genders", file.genders, known).items()}
    twins = {twin for table in (aliases, portuguese) for spelt in table.values() for twin in spelt}
    plurals = {word: given[0] for word, given in _spellings("plurals", file.plurals, known | twins).items()}
    texts = (value for card in file.cards for value in card.values() if isinstance(value, str))
    wording = genders, plurals, {_word(text): plain_line(text) for text in texts if text != text.upper()}
    deck = Deck(name, attributes, copies, letters, symbols, aliases, portuguese, definition, *wording)
    _check_spellings(deck)
    return deck


def _printed_attributes(file: _DeckFile) -> tuple[dict[str, Attribute], tuple[int, ...]]:
    declared = {name: _values(name, values) for name, values in _by_word(file.attributes).items()}
    for name, values in declared.items():
        if len(set(values)) < len(values):
            raise InputError.of("cards.value_twice", name=name)
    if len(file.cards) > MAX_CARDS:
        raise InputError.of("cards.lists_too_many", count=len(file.cards), limit=MAX_CARDS)
    if file.cards:
        names, counts = _listed_cards(file, declared)
    elif declared:
        _check_distinct(math.prod(map(len, declared.values())))
        names, counts = list(declared), dict.fromkeys(itertools.product(*declared.values()), file.copies)
    else:
        raise InputError.of("cards.no_attributes")
    _check_distinct(len(counts))
    if sum(counts.values()) > MAX_CARDS:
        raise InputError.of("cards.too_many_cards", count=sum(counts.values()), limit=MAX_CARDS)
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
            raise InputError.of("cards.other_attributes", number=number, names=names)
    columns = [_values(name, [card[name] for card in cards]) for name in names]
    counts: dict[tuple[Value, ...], int] = {}
    for number, (card, values) in enumerate(zip(cards, zip(*columns, strict=True), strict=True), 1):
        copies = card.get("copies", file.copies)
        if type(copies) is not int or copies < 1:
            raise InputError.of("cards.bad_copies", number=number)
        for name, value in zip(names, values, strict=True):
            if name in declared and value not in declared[name]:
                raise InputError.of("cards.unlisted_value", number=number, value=value, name=name)
        counts[values] = counts.get(values, 0) + copies
    return names, counts


def _check_distinct(count: int) -> None:
    if count > MAX_DISTINCT_CARDS:
        raise InputError.of("cards.too_many_distinct", count=count, limit=MAX_DISTINCT_CARDS)
    if count < 2:
        raise InputError.of("cards.too_few_distinct")


def _derive(name: str, derived: _Derived, attributes: Mapping[str, Attribute]) -> Attribute:
    source = attributes.get(_word(derived.source))
    if source is None:
        near = suggestion(derived.source, attributes)
        raise InputError.of("cards.unknown_source", name=name, source=derived.source, hint=near)
    if len(derived.values) != len(source.values):
        raise InputError.of("cards.derived_values", name=name, count=len(source.values), source=source.name)
    mapping = dict(zip(source.values, _values(name, derived.values), strict=True))
    column = tuple(mapping[value] for value in source.of_card)
    return Attribute(name, tuple(dict.fromkeys(mapping.values())), column, source.name)


def _named(attributes: Mapping[str, Attribute], name: str, names: Mapping[str, int]) -> Attribute:
    attribute = attributes.get(name)
    if attribute is None or attribute.kind != "number":
        raise InputError.of("cards.names_without_numbers", name=name)
    words = {_word(word): number for word, number in names.items()}
    if unknown := [word for word, number in words.items() if number not in attribute.values]:
        raise InputError.of("cards.stray_name", word=unknown[0], name=name)
    return Attribute(name, attribute.values, attribute.of_card, attribute.source, words)


def _values(name: str, values: Sequence[Any]) -> list[Value]:
    values = [int(v) if isinstance(v, str) and re.fullmatch(r"\s*-?[0-9]{1,18}\s*", v) else v for v in values]
    kinds = {type(value) for value in values}
    if kinds == {int, str}:
        raise InputError.of("cards.numbers_and_words", name=name)
    if len(kinds) != 1 or not kinds <= {int, str, bool}:
        raise InputError.of("cards.mixed_values", name=name)
    if kinds == {int} and max(map(abs, values)) > MAX_NUMBER:
        raise InputError.of("cards.value_too_large", name=name, limit=MAX_NUMBER)
    if kinds != {str}:
        return list(values)
    return [_word(value) for value in values]


def _by_word(table: Mapping[str, Any]) -> dict[str, Any]:
    words = {_word(key): value for key, value in table.items()}
    if len(words) < len(table):
        raise InputError.of("cards.given_twice", names=", ".join(table))
    return words


def _word(text: str) -> str:
    """Normalise a name to one word, since rules must be able to name every attribute and value."""
    word = re.sub(r"(?<=\w)[\s-]+", "_", plain_line(text).lower())
    if not all(re.fullmatch(r"[^\W\d]\w{0,39}", form) for form in (word, fold(word))):
        raise InputError.of("cards.not_a_word", text=text)
    return word


def _spellings(section: str, table: Mapping[str, Any], known: set[str]) -> dict[str, list[str]]:
    spellings = {}
    for key, spelt in table.items():
        word = key if key in known else _word(key)
        if word not in known:
            raise InputError.of("cards.unknown_word", section=section, word=key, hint=suggestion(word, known))
        spellings[word] = [spelt] if isinstance(spelt, str) else list(spelt)
        if section in ("aliases", "portuguese", "plurals"):
            spellings[word] = [_word(twin) for twin in spellings[word]]
        if not spellings[word] or not all(
            re.fullmatch(r"[^\s\[\],;\x00-\x1f]{1,40}", s) for s in spellings[word]
        ):
            raise InputError.of("cards.bad_spelling", section=section, word=word)
    return spellings


def _check_spellings(deck: Deck) -> None:
    if len({fold(card.code) for card in deck.cards}) < len(deck.cards):
        raise InputError.of("cards.same_code")
    names = [name for attribute in deck.attributes.values() for name in attribute.names]
    for word in (*deck.attributes, *deck.word_numbers, *names):
        if word in names and word in deck.word_numbers:
            raise InputError.of("cards.value_and_name", word=word)
        for twin in deck.spellings(word):
            if (other := deck.vocabulary[fold(twin)]) != word:
                raise InputError.of("cards.two_meanings", spelling=twin, word=word, other=other)
            if fold(twin) in RESERVED and deck.is_value(word):
                raise InputError.of("cards.reserved_word", word=twin)
    for card in deck.cards:
        match = notation(deck).pattern.fullmatch(folded(card.code)[0])
        if match is None or notation(deck).card(match.groups(""), "en") != card:
            raise InputError.of("cards.misread_card", card=card.code)


MAX_MEGABYTES = 4
_COPIES = re.compile(r"((n|no|numero|number) (de |of )?)?(copias?|copies)|quantidade|qtde?|quantity|qty")
_REMARKS = re.compile(
    r"id|notas|notes?|remarks?|obs|observac(ao|oes)|comentarios?|comments?|descricao|description"
)
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,]00?|([.,][0-9]+)?[eE][-+]?[0-9]{1,2})?")  # 1.000 is ambiguous
_COLOUR_ENDING = re.compile(r"^(pret|branc|vermelh|amarel|rox|dourad|pratead)[oa]$")
_TRUE, _FALSE = {"sim", "yes", "true", "verdadeiro"}, {"nao", "no", "false", "falso"}


def _read_deck_sheet(path: Path) -> dict[str, Any]:
    """The definition of the deck in a spreadsheet, as a TOML deck file would give it."""
    tables = read_table(path, Message("support.deck_file"), _fit, MAX_MEGABYTES)
    table = max(tables, key=lambda one: one.fit, default=None)
    if table is None or not table.fit or not table.rows:
        raise InputError.of("deck_sheets.no_table", path=path)
    # They may be two halves of a deck, or two versions of it.
    if len(twins := [one.tab for one in tables if one.rows and _attributes(one) == _attributes(table)]) > 1:
        raise InputError.of("deck_sheets.twin_tabs", path=path, tabs=twins)
    marked, titles = _take_genders(table), _titles(table)
    table.check(titles)
    columns: dict[str, list[Value]] = {}
    for place, title in titles.items():
        name = "copies" if _COPIES.fullmatch(heading(title)) else plain_line(title).strip("?:*")
        if fold(name) in map(fold, columns):
            raise table.error(table.header.number, "sheets.twin_columns", headings=[title])
        columns[name] = _copies(table, place) if name == "copies" else _column_values(table, place)
    cards = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    cards = [card for card in cards if card.get("copies") != 0]
    words = (word for card in cards for pair in card.items() for word in pair if isinstance(word, str))
    genders = {word: marked[heading(word)] for word in words if heading(word) in marked}
    return {"name": path.stem, "cards": cards} | ({"genders": genders} if genders else {})


def _take_genders(table: SheetTable) -> dict[str, str]:
    """Remove from the cells each article that gives a gender, as in `Lebre (a)`, and return the genders."""
    genders = {}
    for row in (table.header, *table.rows):
        for place, cell in enumerate(row.cells):
            if marked := re.fullmatch(r"(.+)\(([oaOA])\)\W*", cell):
                row.cells[place] = marked[1].strip()
                genders[heading(marked[1])] = "feminine" if marked[2] in "aA" else "masculine"
    return genders


def _fit(cells: list[str]) -> float:
    """Score a row as a deck's heading row: the more names the better, and 0 if it heads a list of rules."""
    names = [cell for cell in cells if cell]
    if {"regra", "rule"} & set(names) or not all(re.fullmatch(r"[^\W\d][\w ]*", name) for name in names):
        return 0
    return len(set(names)) + any(map(_COPIES.fullmatch, names))


def _attributes(table: SheetTable) -> set[str]:
    names = filter(None, map(heading, table.header.cells))
    return {name for name in names if not _COPIES.fullmatch(name) and not _REMARKS.fullmatch(name)}


def _titles(table: SheetTable) -> dict[int, str]:
    """The headings of attributes and copies, by column. Remarks and the rows' numbering are left out."""
    titles, count = table.header.cells, len(table.rows)
    numberings = [list(map(str, range(start, start + count))) for start in (0, 1)]
    for place in range(max(len(row.cells) for row in table.rows)):
        title = heading(titles[place]) if place < len(titles) else ""
        cells = [row.cells[place] if place < len(row.cells) else "" for row in table.rows]
        if not title and any(cells) and cells not in numberings:
            line = next(row.number for row, cell in zip(table.rows, cells, strict=True) if cell)
            raise table.error(line, "deck_sheets.no_heading", column=place + 1)
        if title and title in map(heading, cells) and not _REMARKS.fullmatch(title):  # that row was a card
            raise InputError.of("deck_sheets.no_table", path=table.path)
    return {
        place: title
        for place, title in enumerate(titles)
        if heading(title) and not _REMARKS.fullmatch(heading(title))
    }


def _copies(table: SheetTable, place: int) -> list[Value]:
    counts: list[Value] = []
    for line, cells in table.rows:
        count = _whole(cells[place] or "1")
        if count is None or count < 0:
            raise table.error(line, "deck_sheets.bad_copies", cell=cells[place])
        counts.append(count)
    return counts


def _column_values(table: SheetTable, place: int) -> list[Value]:
    """Parse a column of whole numbers, of yes and no, or of words."""
    title = table.header.cells[place]
    cells = [plain_line(normalize("NFKC", row.cells[place])) for row in table.rows]
    folded = list(map(fold, cells))
    if set(folded) == {"x", ""}:
        return [bool(cell) for cell in cells]
    numbers = [_whole(cell.replace("−", "-")) for cell in cells]
    of_numbers = 2 * numbers.count(None) < len(cells)
    for row, cell, number in zip(table.rows, cells, numbers, strict=True):
        if not cell:
            raise table.error(row.number, "deck_sheets.no_value", title=title)
        if (number if of_numbers else re.fullmatch(r"[^\W\d][\w -]*", cell)) is None:
            code = "deck_sheets.not_a_number" if of_numbers else "deck_sheets.not_a_word"
            raise table.error(row.number, code, cell=cell, title=title)
    if of_numbers:
        return [number for number in numbers if number is not None]
    if set(folded) <= _TRUE | _FALSE:
        return [word in _TRUE for word in folded]
    # `circulo` is `círculo` typed in haste; accented letters sort last, and small ones after capitals.
    spellings = {_ungendered(fold(cell)): cell for cell in sorted(sorted(cells), key=str.lower)}
    return [spellings[_ungendered(word)] for word in folded]


def _whole(cell: str) -> int | None:
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
    return int(number) if number is not None and number.is_integer() else None


def _ungendered(word: str) -> str:
    """`vermelho` and `vermelha` are one colour, though `gato` and `gata` may be two cards."""
    return _COLOUR_ENDING.sub(r"\1", word)
