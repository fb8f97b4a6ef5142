"""Finding a table in a file as people save it: any delimiter and encoding, titles above, several tabs.

The cells of an XLSX, XLSB or ODS workbook, as text.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .errors import InputError
from .messages import Message
from .text import MAX_MEGABYTES, fold, read_bytes, read_text

UNSAVED = "#UNSAVED!"  # stands for a formula whose value the file doesn't hold
ERROR = re.compile(r"#(?:[A-ZÇÃÚ/0_]+[?!]|N/[AD])|Erro?:\d{3}")  # as `#NOME?`, where a formula failed
MAX_CELLS = 5_000_000  # in the rectangles that hold the sheets' filled cells
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_XLSX_FORMULA = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c(?P<attributes>\s[^<>]*)>\s*<(?P=prefix)f\b[^<>]*(?:/>|>[^<]*</(?P=prefix)f>)"
    rb"\s*(?P<saved><(?P=prefix)v\s*/>|<(?P=prefix)v\b[^<>]*>(?P<value>[^<]*)</(?P=prefix)v>)?\s*</(?P=prefix)c>"
)
_NEVER_COMPUTED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_ODS_TAG = re.compile(rb"<\w+:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
_ODS_COUNT = re.compile(rb"""(repeated|rows-spanned)=["'](\d{1,18})""")
_ODS_FORMULA = re.compile(
    rb"<(\w+:table-cell)(\s[^<>]*:formula=[^<>]*?)(?:/>|>((?:(?!<\1).)*?)</\1>)", re.DOTALL
)

Merge = tuple[int, int, int]  # the first row, the last row and the column, from 0


class Row(NamedTuple):
    """A row that holds something."""

    number: int  # from 1, as the spreadsheet shows it
    cells: list[str]


class Sheet(NamedTuple):
    """One tab of a workbook."""

    name: str
    rows: list[Row]
    merged: frozenset[tuple[int, int]]  # the row numbers and columns of cells that continue the one above


def is_workbook(path: Path) -> bool:
    """By its content, since people rename files. A pipe is left unread."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    return False


def read_workbook(path: Path, what: str, megabytes: int = MAX_MEGABYTES) -> list[Sheet]:
    """The visible sheets that hold anything. `what` is the kind of file, for errors."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = []
    try:
        copy, ods_merges = _unpacked(path, what, megabytes)
        book = CalamineWorkbook.from_filelike(copy)
        for number, tab in enumerate(book.sheets_metadata):
            if tab.visible == SheetVisibleEnum.Visible and tab.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_index(number, load_merged_cells=not ods_merges)
                ranges = [] if ods_merges else sheet.merged_cell_ranges
                merges = ods_merges.get(number, [(top, bottom, left) for (top, left), (bottom, _) in ranges])
                sheets.append(_sheet(tab.name, sheet.to_python(False, preserve_errors=True), merges))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # the cell reader's panics are no `Exception`, and have no class to import
        raise InputError.of("sheets.damaged", what=what, path=path) from None
    return [sheet for sheet in sheets if sheet.rows]


def _sheet(name: str, grid: Sequence[Sequence[object]], merges: list[Merge]) -> Sheet:
    """A merged cell's value is given to each of its rows that holds anything else."""
    filled = ((y, list(map(_text, row))) for y, row in enumerate(grid) if row.count("") < len(row))
    rows, merged = {y: cells for y, cells in filled if any(cells)}, set()
    for top, bottom, x in merges:
        for y in range(top + 1, min(bottom + 1, len(grid))):
            if top in rows and y in rows and x < len(rows[top]):
                rows[y][x] = rows[top][x]
                merged.add((y + 1, x))
    return Sheet(name, [Row(y + 1, cells) for y, cells in rows.items()], frozenset(merged))


def _unpacked(path: Path, what: str, megabytes: int) -> tuple[io.BytesIO, dict[int, list[Merge]]]:
    """A copy that is known to be small: zipfile, unlike the cell reader, stops at a part's stated size.

    What the cell reader would give as empty is spelt out in it. For ODS, each tab's merges come with it.
    """
    copy, cells, merges = io.BytesIO(), 0, dict[int, list[Merge]]()
    with zipfile.ZipFile(io.BytesIO(read_bytes(path, what, megabytes))) as packed:
        if sum(part.file_size for part in packed.infolist()) > megabytes << 20:
            raise InputError.of("sheets.unpacks_too_large", what=what, path=path, limit=megabytes)
        parts = {part.filename: packed.open(part).read(part.file_size) for part in packed.infolist()}
    never_computed = bool(_NEVER_COMPUTED.search(parts.get("xl/workbook.xml", b"")))
    with zipfile.ZipFile(copy, "w") as plain:
        for name, data in parts.items():
            if name == "content.xml":
                data = _ODS_FORMULA.sub(_ods_formula, data)
                area, merges = _ods_layout(data)
            else:
                data = _XLSX_FORMULA.sub(lambda cell: _xlsx_formula(cell, never_computed), data)
                area = _xlsx_area(data)
            if (cells := cells + area) > MAX_CELLS:
                raise InputError.of("sheets.too_many_cells", what=what, path=path, limit=MAX_CELLS)
            plain.writestr(name, data)
    copy.seek(0)
    return copy, merges


def _xlsx_formula(cell: re.Match[bytes], never_computed: bool) -> bytes:
    """A program that can't compute saves no value, or else 0 and a request to compute on opening."""
    is_text = re.search(rb"""\st=["']str["']""", cell["attributes"])
    saved = cell["value"] or (is_text and cell["saved"])  # only text can be empty
    if saved and not (never_computed and cell["value"] == b"0"):
        return cell[0]
    place = b"".join(re.findall(rb"\sr=\S+", cell["attributes"]))
    return b'<c%b t="str"><v>%b</v></c>' % (place, UNSAVED.encode())


def _ods_formula(cell: re.Match[bytes]) -> bytes:
    """A failed formula has its error only in the text that it shows."""
    tag, attributes, content = cell.groups(b"")
    shown = b"".join(re.findall(rb"<text:p>([^<]*)", content)[-1:])  # any before it are a comment's
    if not content and b":value-type=" not in attributes:
        shown = UNSAVED.encode()
    if not ERROR.fullmatch(shown.decode()):
        return cell[0]
    counts = b"".join(re.findall(rb"\s\w+:number-\S+", attributes))
    return b'<%b%b office:value-type="string" office:string-value="%b"/>' % (tag, counts, shown)


def _xlsx_area(xml: bytes) -> int:
    """The cell reader lays a sheet out whole, so one stray cell far away would take all memory."""
    columns, height = set(), 0
    for cell in _XLSX_CELL.finditer(xml):
        columns.add(cell[1].upper())
        height = max(height, int(cell[2]))
    widths = (sum((letter - 64) * 26**i for i, letter in enumerate(reversed(one))) for one in columns)
    return height * max(widths, default=0)


def _ods_layout(xml: bytes) -> tuple[int, dict[int, list[Merge]]]:
    """The same for ODS, where one tag can stand for any number of rows or cells; and each tab's merges."""
    earlier = row = column = height = width = 0
    merges: list[list[Merge]] = []
    for tag in _ODS_TAG.finditer(xml):
        kind, attributes = tag.groups(b"")
        counts = dict(_ODS_COUNT.findall(attributes))
        count = int(counts.get(b"repeated", 1))
        if kind == b"table":
            earlier, row, height, width = earlier + height * width, 0, 0, 0
            merges.append([])
        elif kind == b"table-row":
            row, column = row + count, 0
        else:
            if span := counts.get(b"rows-spanned"):
                merges[-1].append((row - 1, row + int(span) - 2, column))
            column += count
            if b"value" in attributes or b"formula" in attributes:
                height, width = row, max(width, column)
    return earlier + height * width, dict(enumerate(merges))


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "value", value)).strip()  # an error cell has its text there


SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".ods")
DELIMITERS = "\t;|,"  # the comma last, since a heading may hold one
NO_DELIMITER = "\x1f"
MAX_LINES = 1_100_000  # a spreadsheet can hold just over a million rows, most of them empty
HEADER_WITHIN = 100  # lines

Fit = Callable[[list[str]], float]
Veto = Callable[[list[str], list[str]], bool]


class SheetTable(NamedTuple):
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
) -> list[SheetTable]:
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
        tables.append(SheetTable(path, name if len(sheets) > 1 else "", score, header, below, merged=merged))
    return [table for table in tables if table.fit] or tables


def _in_text(path: Path, text: str, fit: Fit, veto: Veto | None) -> SheetTable:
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
        return SheetTable(path, "", 0, header, _tidied(header, whole))
    # The header says what separates: under a single heading nothing does, whatever commas the cells hold.
    delimiter = delimiters[header.number - 1]
    rows = _records(lines, header.number, delimiter, path)
    return SheetTable(path, "", score, header, _tidied(header, rows), delimiter)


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
