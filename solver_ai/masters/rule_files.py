"""Finding the rules in a file as people save it: a spreadsheet's table, or one rule to a line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..cards.deck import Deck
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import Message
from ..support.sheets import reading
from ..support.sheets.reading import DELIMITERS, HEADER_WITHIN, cell_text, heading
from ..support.sheets.workbooks import Row, Sheet, is_workbook, read_workbook
from ..support.text import plain_line, read_text
from ..words.taking import is_formula, is_rule

# Best first, since a title such as "Regras" can stand above the header.
_RULE_HEADINGS = ("rule", "regra", "secret rule", "regra secreta", "rules", "regras")
_NAME_HEADINGS = ("name", "nome", "rule name", "nome da regra")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_NO_DELIMITER = "\x1f"


class Entry(NamedTuple):
    """A rule as yet unread. `fault` says why its row can't be used."""

    place: str
    name: str
    rule: str | Rule
    fault: str = ""


class _Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    headings: list[str]

    def column(self, headings: tuple[str, ...]) -> int | None:
        return next((self.headings.index(h) for h in headings if h in self.headings), None)

    @property
    def width(self) -> int:
        return sum(map(bool, self.headings))

    def likelihood(self) -> tuple[bool, int, int]:
        return self.column(_NAME_HEADINGS) is not None, self.width, self.line


def entries(path: Path, source: str, deck: Deck) -> Iterator[Entry]:
    """The rules in a file, which errors call `source`."""
    what = Message("support.rules_file")
    if is_workbook(path):
        return _in_workbook(read_workbook(path, what), source, deck)
    lines = reading.lines_of(read_text(path, what), source)
    tops = (
        (number, {delimiter: reading.split(line, delimiter) for delimiter in DELIMITERS + _NO_DELIMITER})
        for number, line in enumerate(lines[:HEADER_WITHIN], 1)
        if not line.startswith("# ")
    )
    if header := _header(tops, deck):
        # With a single column nothing separates, so a rule's own commas need no quotes.
        delimiter = header.delimiter if len(header.headings) > 1 else _NO_DELIMITER
        return _rows(reading.records(lines, header.line, delimiter, source), header, source, deck)
    return _one_to_a_line(enumerate(lines, 1), source, path.suffix.lower() in reading.SUFFIXES, deck)


def _in_workbook(sheets: list[Sheet], source: str, deck: Deck) -> Iterator[Entry]:
    """The rules of every tab that has a column for them; else the only column of the only tab."""
    tables = []
    for sheet in sheets:
        tops = ((number, {_NO_DELIMITER: cells}) for number, cells in sheet.rows[:HEADER_WITHIN])
        if header := _header(tops, deck):
            tables.append((sheet, header))
    # A tab of recorded games has a column of rules too, but it is no list of them.
    named = [(sheet, header) for sheet, header in tables if header.column(_NAME_HEADINGS) is not None]
    lists = [(sheet, header) for sheet, header in tables if (sheet, header) in named or header.width == 1]
    for sheet, header in lists or tables:
        for entry in _rows((row for row in sheet.rows if row.number > header.line), header, source, deck):
            in_tab = Message("rule_lists.in_tab", tab=sheet.name, place=entry.place)
            yield entry._replace(place=in_tab) if len(sheets) > 1 else entry
    if sheets and not tables:
        if len(sheets) > 1 or any(sum(map(bool, row.cells)) > 1 for row in sheets[0].rows):
            raise InputError.of("rule_lists.no_rule_column", source=source)
        yield from _one_to_a_line(((n, "".join(cells)) for n, cells in sheets[0].rows), source, False, deck)


def _one_to_a_line(
    lines: Iterable[tuple[int, str]], source: str, spreadsheet: bool, deck: Deck
) -> Iterator[Entry]:
    """`spreadsheet` says that the file's suffix promises a table."""
    for number, line in lines:
        if fault := _spoiled(line.strip(" ;,\t")):
            yield Entry(Message("rule_lists.line", number=number), "", "", fault)
        rule = _BULLET.sub("", line.partition("#")[0].strip().strip(";,\t"))
        if spreadsheet and (quoted := re.fullmatch(r'"([^"]*)"', rule)):
            rule = quoted[1]
        elif spreadsheet and re.search(r"[;\t]|^[^(\[{]*,", rule) and not _is_one_sentence(rule, deck):
            raise InputError.of("rule_lists.no_rule_column", source=source)
        if rule:
            yield Entry(Message("rule_lists.line", number=number), "", rule)


def _is_one_sentence(line: str, deck: Deck) -> bool:
    """People put a space after a comma, and spreadsheets don't: `Pares;só vermelhas` is two cells."""
    return not re.search(r"[;,]\S|\t", line) and is_rule(line, deck)


def _spoiled(cell: str) -> str:
    return Message("rule_lists.error_cell", cell=cell) if reading.is_error(cell) else ""


def _header(tops: Iterable[tuple[int, dict[str, list[str]]]], deck: Deck) -> _Header | None:
    """The likeliest header above the first rule. Each line comes split by every delimiter."""
    found: list[_Header] = []
    above: list[str] = []
    for number, splits in tops:
        cells = dict.fromkeys(cell.partition("#")[0] for row in splits.values() for cell in row[:50])
        if any(is_formula(cell, deck) for cell in cells if "." in cell):
            break
        for delimiter, row in splits.items():
            header = _Header(number, delimiter, list(map(heading, row)))
            if header.column(_RULE_HEADINGS) is None or header.headings in (one.headings for one in found):
                continue
            # A title can read as a sentence, so one doesn't hide the first header of several columns.
            first_wide = header.width > 1 and all(one.width == 1 for one in found)
            if first_wide or not any(is_rule(cell, deck) for cell in above):
                found.append(header)
        above += [cell for cell in cells if " " in cell.strip()]
    return max(found, key=_Header.likelihood, default=None)


def _rows(rows: Iterable[Row], header: _Header, source: str, deck: Deck) -> Iterator[Entry]:
    rule_column, name_column = header.column(_RULE_HEADINGS) or 0, header.column(_NAME_HEADINGS)
    for twins in (_RULE_HEADINGS[:2], _NAME_HEADINGS[:2]):
        if sum(map(header.headings.count, twins)) > 1:
            raise InputError.of("rule_lists.twin_columns", source=source, line=header.line, headings=twins)
    width = len(header.headings)
    for number, row in rows:
        cells = [cell.strip() for cell in _rejoined(row, rule_column, header.delimiter)]
        cells += [""] * (width - len(cells))
        name = "" if name_column is None else cells[name_column]
        rule = _BULLET.sub("", re.sub(r"(?<=\s)#.*", "", cell_text(cells[rule_column])).rstrip(";, "))
        ruled_off = not (name + rule).strip("-:") and re.fullmatch(r"[\W\d]*", "".join(cells))
        comment = cells[0][:1] == "#" and (
            not any(cells[1:]) or (cells[0][1:2] == " " and not is_rule(rule, deck))
        )
        repeated = len(rule) < 20 and heading(rule) == header.headings[rule_column]
        fault = _spoiled(rule)
        if not fault and (ruled_off or comment or repeated):
            continue
        if any(cells[width:]):
            fault = Message("rule_lists.extra_cells", delimiter=header.delimiter)
        elif not rule:
            fault = Message("rule_lists.row_without_rule", row=name or next(filter(None, cells)))
        yield Entry(Message("rule_lists.line", number=number), cell_text(plain_line(name)), rule, fault)


def _rejoined(row: list[str], column: int, delimiter: str) -> list[str]:
    """A rule typed without quotes is cut at its own commas, which all stand inside brackets."""
    depth = 0
    for end in range(column, len(row) if delimiter == "," else 0):
        depth += sum(map(row[end].count, "([{")) - sum(map(row[end].count, ")]}"))
        if depth <= 0:
            return [*row[:column], ", ".join(row[column : end + 1]), *row[end + 1 :]]
    return row
