"""Finding a table in a file as people save it: any delimiter and encoding, titles above, several tabs."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..messages import Message
from ..text import MAX_MEGABYTES, fold, read_text
from .workbooks import ERROR, UNSAVED, Row, is_workbook, read_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".ods")
DELIMITERS = "\t;|,"  # the comma last, since a heading may hold one
NO_DELIMITER = "\x1f"
MAX_LINES = 1_100_000  # a spreadsheet can hold just over a million rows, most of them empty
HEADER_WITHIN = 100  # lines

Fit = Callable[[list[str]], float]
Veto = Callable[[list[str], list[str]], bool]


class Table(NamedTuple):
    """A header and the rows under it. Each row has a cell for every heading, and perhaps more."""

    path: Path
    tab: str  # empty unless the file has several
    fit: float  # the header's score; 0 if there is no header
    header: Row
    rows: list[Row]
    delimiter: str = NO_DELIMITER
    merged: frozenset[tuple[int, int]] = frozenset()  # as in `Sheet`

    def column(self, *headings: str) -> int | None:
        """The place of the first of these headings that it has, whatever their case and accents."""
        known = list(map(heading, self.header.cells))
        place = next((known.index(one) for one in map(heading, headings) if one in known), None)
        if place is not None and known.count(known[place]) > 1:
            raise self.error(self.header.number, "sheets.twin_columns", headings=[self.header.cells[place]])
        return place

    def error(self, number: int, code: str, **facts: object) -> InputError:
        """The error of a message that begins with the file's `path` and a row's `place`."""
        return InputError.of(code, path=self.path, place=row_place(self.tab, number), **facts)

    def spoiled(self, cells: list[str], columns: Iterable[int | None]) -> str:
        """Why the first of these cells that holds a formula's error, or no saved value, can't be used."""
        for column in columns:
            if column is not None and ERROR.fullmatch(cells[column]):
                from xlsxwriter.utility import xl_col_to_name  # only an error pays for loading it

                code = "sheets.unsaved_formula" if cells[column] == UNSAVED else "sheets.error_cell"
                return Message(code, cell=cells[column], column=xl_col_to_name(column))
        return ""

    def check(self, columns: Iterable[int | None]) -> None:
        """Refuse the table if a cell of these columns is spoiled. Columns that nobody reads may be."""
        columns = list(columns)
        for number, cells in self.rows:
            if reason := self.spoiled(cells, columns):
                raise self.error(number, "sheets.at_place", reason=reason)


def read_table(
    path: Path, what: str, fit: Fit, megabytes: int = MAX_MEGABYTES, veto: Veto | None = None
) -> list[Table]:
    """The table of each tab that has a header: the row that `fit` scores highest, the first of equals.

    `fit` is given a row's cells, each as `heading` gives it. `veto` may rule a row out, given its cells and
    those above it. With no header anywhere, every tab comes whole, and a line of text is one cell.
    `what` is the kind of file, for errors.
    """
    if not is_workbook(path):
        return [_in_text(path, read_text(path, what, megabytes), fit, veto)]
    sheets, tables = read_workbook(path, what, megabytes), []
    for name, rows, merged in sheets:
        score, header = _header(rows[:HEADER_WITHIN], fit, veto)
        below = _tidied(header, (row for row in rows if row.number > header.number))
        tables.append(Table(path, name if len(sheets) > 1 else "", score, header, below, merged=merged))
    return [table for table in tables if table.fit] or tables


def _in_text(path: Path, text: str, fit: Fit, veto: Veto | None) -> Table:
    if text.count("\n") > MAX_LINES:
        raise InputError.of("sheets.too_many_lines", source=path, limit=MAX_LINES)
    lines = text.split("\n")
    delimiters = list(map(_delimiter, lines[:HEADER_WITHIN]))
    split = [
        Row(number, next(csv.reader([lines[number - 1][:20_000]], delimiter=one, skipinitialspace=True)))
        for number, one in enumerate(delimiters, 1)
    ]
    score, header = _header(split, fit, veto)
    if not score:
        whole = (Row(number, [line]) for number, line in enumerate(lines, 1))
        return Table(path, "", 0, header, _tidied(header, whole))
    # The header says what separates: under a single heading nothing does, whatever commas the cells hold.
    delimiter = delimiters[header.number - 1]
    rows = _records(lines, header.number, delimiter, path)
    return Table(path, "", score, header, _tidied(header, rows), delimiter)


def _header(tops: list[Row], fit: Fit, veto: Veto | None) -> tuple[float, Row]:
    """The best row and its score; an empty row 0 if none scores."""
    scored = [(fit(list(map(heading, row.cells))), row) for row in tops]
    for score, (number, cells) in sorted(scored, key=lambda pair: -pair[0]):
        above = (cell for row in tops if row.number < number for cell in row.cells if cell)
        if score and not (veto and veto(cells, list(above))):
            return score, Row(number, list(map(_cell_text, cells)))
    return 0, Row(0, [])


def _tidied(header: Row, rows: Iterable[Row]) -> list[Row]:
    """Without empty rows, the rules under a Markdown header, or the header again on a later page."""
    kept = []
    for number, cells in rows:
        cells = list(map(_cell_text, cells)) + [""] * (len(header.cells) - len(cells))
        if "".join(cells).strip("-: ") and cells != header.cells:
            kept.append(Row(number, cells))
    return kept


def _cell_text(cell: str) -> str:
    """Without the quote that spreadsheet-safe files put before text that would read as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cell.strip())


def heading(cell: str) -> str:
    """A heading's words, without case, accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(cell[:100].strip())))


def row_place(tab: str, number: int, noun: str = "line") -> Message:
    """Where a row is, for messages. `noun` is `line` or `row`."""
    place = Message(f"sheets.{noun}", number=number)
    return Message("sheets.in_tab", tab=tab, place=place) if tab else place


def _delimiter(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(line[:2_000], DELIMITERS).delimiter
    except csv.Error:  # a single cell
        return NO_DELIMITER


def _records(lines: list[str], skipped: int, delimiter: str, path: Path) -> Iterator[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader((line + "\n" for line in lines[skipped:]), delimiter=delimiter, skipinitialspace=True)
    start = skipped
    try:
        for row in reader:
            end = skipped + reader.line_num
            if end > start + 1:  # a stray quote would swallow the rows below it
                list(csv.reader(lines[start:end], delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(row):
                yield Row(start + 1, row)
            start = end
    except csv.Error as error:
        code = "sheets.long_cell" if "limit" in str(error) else "sheets.open_quote"
        raise InputError.of(code, source=path, line=start + 1, limit=csv.field_size_limit()) from None
