"""A deck in a spreadsheet: a column for each attribute, a row for each card, and perhaps its copies."""

import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..support.errors import InputError
from ..support.messages import Message
from ..support.sheets.reading import Table, heading, read_table
from ..support.text import fold, plain_line
from .deck import Value

MAX_MEGABYTES = 4
_COPIES = re.compile(r"((n|no|numero|number) (de |of )?)?(copias?|copies)|quantidade|qtde?|quantity|qty")
_REMARKS = re.compile(
    r"id|notas|notes?|remarks?|obs|observac(ao|oes)|comentarios?|comments?|descricao|description"
)
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}([.,]00?|([.,][0-9]+)?[eE][-+]?[0-9]{1,2})?")  # 1.000 is ambiguous
_COLOUR_ENDING = re.compile(r"^(pret|branc|vermelh|amarel|rox|dourad|pratead)[oa]$")
_TRUE, _FALSE = {"sim", "yes", "true", "verdadeiro"}, {"nao", "no", "false", "falso"}


def read_deck_sheet(path: Path) -> dict[str, Any]:
    """What a TOML deck file would say of the same cards."""
    tables = read_table(path, Message("support.deck_file"), _fit, MAX_MEGABYTES)
    table = max(tables, key=lambda one: one.fit, default=None)
    if table is None or not table.fit or not table.rows:
        raise InputError.of("deck_sheets.no_table", path=path)
    # They may be two halves of a deck, or two versions of it.
    if len(twins := [one.tab for one in tables if one.rows and _attributes(one) == _attributes(table)]) > 1:
        raise InputError.of("deck_sheets.twin_tabs", path=path, tabs=twins)
    titles = _titles(table)
    table.check(titles)
    columns: dict[str, list[Value]] = {}
    for place, title in titles.items():
        name = "copies" if _COPIES.fullmatch(heading(title)) else plain_line(title).strip("?:*")
        if fold(name) in map(fold, columns):
            raise table.error(table.header.number, "sheets.twin_columns", headings=[title])
        columns[name] = _copies(table, place) if name == "copies" else _values(table, place)
    cards = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return {"name": path.stem, "cards": [card for card in cards if card.get("copies") != 0]}


def _fit(cells: list[str]) -> float:
    """A header is all names. The widest is the deck's, unless it heads a list of rules."""
    names = [cell for cell in cells if cell]
    if {"regra", "rule"} & set(names) or not all(re.fullmatch(r"[^\W\d][\w ]*", name) for name in names):
        return 0
    return len(set(names)) + any(map(_COPIES.fullmatch, names))


def _attributes(table: Table) -> set[str]:
    names = filter(None, map(heading, table.header.cells))
    return {name for name in names if not _COPIES.fullmatch(name) and not _REMARKS.fullmatch(name)}


def _titles(table: Table) -> dict[int, str]:
    """The headings that matter, by their places. Remarks and the rows' numbering are no part of a card."""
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


def _copies(table: Table, place: int) -> list[Value]:
    counts: list[Value] = []
    for line, cells in table.rows:
        count = _whole(cells[place] or "1")
        if count is None or count < 0:
            raise table.error(line, "deck_sheets.bad_copies", cell=cells[place])
        counts.append(count)
    return counts


def _values(table: Table, place: int) -> list[Value]:
    """A column of whole numbers, of yes and no, or of words."""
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
    # `circulo` is `círculo` typed in haste; accented letters sort last.
    spellings = {_ungendered(fold(cell)): cell for cell in sorted(cell.lower() for cell in cells)}
    return [spellings[_ungendered(word)] for word in folded]


def _whole(cell: str) -> int | None:
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
    return int(number) if number is not None and number.is_integer() else None


def _ungendered(word: str) -> str:
    """`vermelho` and `vermelha` are one colour, though `gato` and `gata` may be two cards."""
    return _COLOUR_ENDING.sub(r"\1", word)
