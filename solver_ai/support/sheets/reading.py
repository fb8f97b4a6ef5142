"""Finding a table in a file as people save it: any delimiter and encoding, titles above, several tabs."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..text import MAX_MEGABYTES, fold, read_text
from .workbooks import Row, is_workbook, read_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".ods")
DELIMITERS = ";\t,|"
MAX_LINES = 1_100_000  # a spreadsheet can hold just over a million rows, most of them empty
HEADER_WITHIN = 100  # lines
_ERROR_CELL = re.compile(r"#(?:[A-ZÚ/0]+[?!]|N/[AD])")  # as `#NOME?`, where a spreadsheet met a formula


class Table(NamedTuple):
    """A header and the rows under it. Each row has a cell for every heading, and perhaps more."""

    header: Row
    rows: list[Row]

    def column(self, *headings: str) -> int | None:
        """The place of the first of these headings that it has, whatever their case and accents."""
        known = list(map(heading, self.header.cells))
        return next((known.index(one) for one in map(heading, headings) if one in known), None)


def read_table(
    path: Path, what: str, fit: Callable[[list[str]], float], megabytes: int = MAX_MEGABYTES
) -> Table | None:
    """The table under the row that `fit` scores highest, the first of equals; None if all score 0.

    `fit` is given a row's cells, each as `heading` gives it. `what` is the kind of file, for errors.
    """
    if is_workbook(path):
        sheets = read_workbook(path, what, megabytes)
        tops = [(row, sheet.rows) for sheet in sheets for row in sheet.rows[:HEADER_WITHIN]]
        scores = [fit(list(map(heading, row.cells))) for row, _ in tops]
        if not any(scores):
            return None
        header, rows = tops[scores.index(max(scores))]
        return _table(header, [row for row in rows if row.number > header.number])
    lines = lines_of(read_text(path, what, megabytes), str(path))
    splits = [
        (Row(number, split(line, delimiter)), delimiter)
        for number, line in enumerate(lines[:HEADER_WITHIN], 1)
        for delimiter in DELIMITERS
    ]
    scores = [fit(list(map(heading, row.cells))) for row, _ in splits]
    if not any(scores):
        return None
    header, delimiter = splits[scores.index(max(scores))]
    return _table(header, list(records(lines, header.number, delimiter, str(path))))


def _table(header: Row, rows: Sequence[Row]) -> Table:
    """Without empty rows, the rules under a Markdown header, or the header again on a later page."""
    headings, kept = list(map(cell_text, header.cells)), []
    for number, cells in rows:
        cells = list(map(cell_text, cells)) + [""] * (len(headings) - len(cells))
        if "".join(cells).strip("-: ") and cells != headings:
            kept.append(Row(number, cells))
    return Table(Row(header.number, headings), kept)


def cell_text(cell: str) -> str:
    """Without the quote that spreadsheet-safe files put before text that would read as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cell.strip())


def heading(cell: str) -> str:
    """A heading's words, without case, accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+|[;,|\t]", fold(cell[:100].strip())))


def is_error(cell: str) -> bool:
    """Whether it is what a spreadsheet shows for a formula that failed."""
    return bool(_ERROR_CELL.fullmatch(cell))


def lines_of(text: str, source: str) -> list[str]:
    """A file's lines, unless it has too many."""
    if text.count("\n") > MAX_LINES:
        raise InputError.of("sheets.too_many_lines", source=source, limit=MAX_LINES)
    return text.split("\n")


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a line that may be a header."""
    return next(csv.reader([line[:20_000]], delimiter=delimiter, skipinitialspace=True))


def records(lines: list[str], skipped: int, delimiter: str, source: str) -> Iterator[Row]:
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
        raise InputError.of(code, source=source, line=start + 1, limit=csv.field_size_limit()) from None
