"""Finding the rules in a file as people save it: a spreadsheet's table, or one rule to a line."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..rules.parser import MAX_CHARACTERS
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import Message
from ..support.text import fold, plain_line

MAX_LINES = 1_100_000  # a spreadsheet can hold just over a million rows, most of them empty
HEADER_WITHIN = 100  # lines
_DELIMITERS = ";\t,|"
# Best first, since a title such as "Regras" can stand above the header.
_RULE_HEADINGS = ("rule", "regra", "secret rule", "regra secreta", "rules", "regras")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_ERROR_CELL = re.compile(r"#(?:[A-ZÚ/0]+[?!]|N/[AD])")  # as `#NOME?`, where a spreadsheet met a formula
_NAME_HEADINGS = ("name", "nome", "rule name", "nome da regra")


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

    def likelihood(self) -> tuple[bool, int, int]:
        return self.column(_NAME_HEADINGS) is not None, sum(map(bool, self.headings)), self.line


def entries(text: str, source: str, spreadsheet: bool, is_rule: Callable[[str], bool]) -> Iterator[Entry]:
    """The rules in a file's text. `spreadsheet` says that its suffix promises a table."""
    if text.count("\n") > MAX_LINES:
        raise InputError.of("rule_lists.too_many_lines", source=source, limit=MAX_LINES)
    lines = text.split("\n")
    if header := max(_headers(lines, is_rule), key=_Header.likelihood, default=None):
        yield from _rows(lines, header, source, is_rule)
        return
    for number, line in enumerate(lines, 1):
        if fault := _spoiled(line.strip(" ;,\t")):
            yield Entry(Message("rule_lists.line", number=number), "", "", fault)
        rule = _BULLET.sub("", line.partition("#")[0].strip().strip(";,\t"))
        if rule and spreadsheet and re.search(r"[;\t]|^[^(\[{]*,", rule):
            raise InputError.of("rule_lists.no_rule_column", source=source)
        if rule:
            yield Entry(Message("rule_lists.line", number=number), "", rule)


def _spoiled(cell: str) -> str:
    return Message("rule_lists.error_cell", cell=cell) if _ERROR_CELL.fullmatch(cell) else ""


def _headers(lines: list[str], is_rule: Callable[[str], bool]) -> Iterator[_Header]:
    """The lines above the first rule that could be the header."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        if line.startswith("# "):
            continue
        splits = {
            d: next(csv.reader([line[:20_000]], delimiter=d, skipinitialspace=True)) for d in _DELIMITERS
        }
        cells = {line.partition("#")[0], *(cell for cells in splits.values() for cell in cells[:50])}
        if any(is_rule(cell) for cell in cells if "." in cell):
            return
        for delimiter, row in splits.items():
            header = _Header(number, delimiter, list(map(_heading, row)))
            if header.column(_RULE_HEADINGS) is not None:
                yield header


def _heading(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|[;,|\t]", fold(cell[:100].strip())))


def _rows(lines: list[str], header: _Header, source: str, is_rule: Callable[[str], bool]) -> Iterator[Entry]:
    rule_column, name_column = header.column(_RULE_HEADINGS) or 0, header.column(_NAME_HEADINGS)
    for twins in (_RULE_HEADINGS[:2], _NAME_HEADINGS[:2]):
        if sum(map(header.headings.count, twins)) > 1:
            raise InputError.of("rule_lists.twin_columns", source=source, line=header.line, headings=twins)
    width = len(header.headings)
    # With a single column nothing separates, so a rule's own commas need no quotes.
    delimiter = header.delimiter if width > 1 else "\x1f"
    for number, row in _records(lines, header.line, delimiter, source):
        cells = [cell.strip() for cell in _rejoined(row, rule_column, delimiter)]
        cells += [""] * (width - len(cells))
        name = "" if name_column is None else cells[name_column]
        rule = _BULLET.sub("", re.sub(r"(?<=\s)#.*", "", cells[rule_column]).rstrip(";, "))
        ruled_off = not (name + rule).strip("-:") and re.fullmatch(r"[\W\d]*", "".join(cells))
        comment = cells[0][:1] == "#" and (not any(cells[1:]) or (cells[0][1:2] == " " and not is_rule(rule)))
        repeated = len(rule) < 20 and _heading(rule) == header.headings[rule_column]
        fault = _spoiled(rule)
        if not fault and (ruled_off or comment or repeated):
            continue
        if any(cells[width:]):
            fault = Message("rule_lists.extra_cells", delimiter=delimiter)
        elif not rule:
            fault = Message("rule_lists.row_without_rule", row=next(filter(None, cells)))
        # Spreadsheet-safe files put a quote before text that would read as a formula.
        yield Entry(
            Message("rule_lists.line", number=number),
            re.sub(r"^'(?=[=+\-@])", "", plain_line(name)),
            rule,
            fault,
        )


def _records(lines: list[str], skipped: int, delimiter: str, source: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader((line + "\n" for line in lines[skipped:]), delimiter=delimiter, skipinitialspace=True)
    start = skipped
    try:
        for row in reader:
            end = skipped + reader.line_num
            if end > start + 1:  # a stray quote would swallow the rows below it
                list(csv.reader(lines[start:end], delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(row):
                yield start + 1, row
            start = end
    except csv.Error as error:
        line = start + 1
        if "limit" in str(error):
            raise InputError.of(
                "rule_lists.long_cell", source=source, line=line, limit=MAX_CHARACTERS
            ) from None
        raise InputError.of("rule_lists.open_quote", source=source, line=line) from None


def _rejoined(row: list[str], column: int, delimiter: str) -> list[str]:
    """A rule typed without quotes is cut at its own commas, which all stand inside brackets."""
    depth = 0
    for end in range(column, len(row) if delimiter == "," else 0):
        depth += sum(map(row[end].count, "([{")) - sum(map(row[end].count, ")]}"))
        if depth <= 0:
            return [*row[:column], ", ".join(row[column : end + 1]), *row[end + 1 :]]
    return row
