"""Reading a table from a CSV, XLSX, XLSB or ODS file as people save it: with titles above, or several tabs.

Start with `read_table`. The second half of the file reads workbooks. python-calamine gives their cells,
but takes failed and uncomputed formulas for empty cells and has no limit on memory, so the XML is read first.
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
SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".ods")
DELIMITERS = "\t;|,"  # the comma last, since a heading may hold one
NO_DELIMITER = "\x1f"
MAX_LINES = 1_100_000  # a spreadsheet can hold just over a million rows, most of them empty
HEADER_WITHIN = 100  # lines
Fit = Callable[[list[str]], float]
Veto = Callable[[list[str], list[str]], bool]


class Row(NamedTuple):
    """A row that isn't empty."""

    number: int  # from 1, as the spreadsheet shows it
    cells: list[str]


class SheetTable(NamedTuple):
    """A header and the rows under it. Each row has a cell for every heading, and perhaps more."""

    path: Path
    tab: str  # empty unless the file has several
    fit: float  # the header's score; 0 if there is no header
    header: Row
    rows: list[Row]
    delimiter: str = NO_DELIMITER
    merged: frozenset[tuple[int, int]] = frozenset()  # (row, column) of cells merged with the one above

    def column(self, *headings: str) -> int | None:
        """The index of the first of these headings that the table has, ignoring case and accents."""
        known = list(map(heading, self.header.cells))
        place = next((known.index(one) for one in map(heading, headings) if one in known), None)
        if place is not None and known.count(known[place]) > 1:
            raise self.error(self.header.number, "sheets.twin_columns", headings=[self.header.cells[place]])
        return place

    def error(self, number: int, code: str, **facts: object) -> InputError:
        """The catalogue's error `code`, with the file as its `path` and row `number` as its `place`."""
        return InputError.of(code, path=self.path, place=row_place(self.tab, number), **facts)

    def spoiled(self, cells: list[str], columns: Iterable[int | None]) -> str:
        """A message for the first of these cells with a failed or uncomputed formula; empty if none has."""
        for column in columns:
            if column is not None and ERROR.fullmatch(cells[column]):
                from xlsxwriter.utility import xl_col_to_name  # only an error pays for loading it

                code = "sheets.unsaved_formula" if cells[column] == UNSAVED else "sheets.error_cell"
                return Message(code, cell=cells[column], column=xl_col_to_name(column))
        return ""

    def check(self, columns: Iterable[int | None]) -> None:
        """Refuse the table if these columns hold a failed or uncomputed formula."""
        columns = list(columns)
        for number, cells in self.rows:
            if reason := self.spoiled(cells, columns):
                raise self.error(number, "sheets.at_place", reason=reason)


def read_table(
    path: Path, what: str, fit: Fit, megabytes: int = MAX_MEGABYTES, veto: Veto | None = None
) -> list[SheetTable]:
    """The table of each tab that has a header: the row that `fit` scores highest, the first of equals.

    `fit` is given a row's cells, each as `heading` gives it. `veto` may rule a row out, given its cells and
    those of the unscored rows above. With no header anywhere, every tab comes whole, and a line of text is
    one cell. `what` is the kind of file, for errors.
    """
    if not is_workbook(path):
        return [_text_table(path, read_text(path, what, megabytes), fit, veto)]
    tabs, tables = _read_workbook(path, what, megabytes), []
    for one in tabs:
        score, header = _header(one.rows[:HEADER_WITHIN], fit, veto)
        below = _data_rows(header, (row for row in one.rows if row.number > header.number))
        name = one.tab if len(tabs) > 1 else ""
        tables.append(one._replace(tab=name, fit=score, header=header, rows=below))
    return [table for table in tables if table.fit] or tables


def heading(cell: str) -> str:
    """A heading's words, without case, accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(cell[:100].strip())))


def row_place(tab: str, number: int, noun: str = "line") -> Message:
    """Where a row is, for messages. `noun` is `line` or `row`."""
    place = Message(f"sheets.{noun}", number=number)
    return Message("sheets.in_tab", tab=tab, place=place) if tab else place


def _text_table(path: Path, text: str, fit: Fit, veto: Veto | None) -> SheetTable:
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
        return SheetTable(path, "", 0, header, _data_rows(header, whole))
    # The header says what separates: under a single heading nothing does, whatever commas the cells hold.
    delimiter = delimiters[header.number - 1]
    rows = _records(lines, header.number, delimiter, path)
    return SheetTable(path, "", score, header, _data_rows(header, rows), delimiter)


def _delimiter(line: str) -> str:
    """A header line's separator. Sniffing a whole file would split a lone column of rules at commas."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(line[:2_000], DELIMITERS).delimiter
    except csv.Error:  # a single cell
        return NO_DELIMITER


def _records(lines: list[str], skipped: int, delimiter: str, path: Path) -> Iterator[Row]:
    """The CSV rows that aren't empty, each with the line on which it starts."""
    reader = csv.reader((line + "\n" for line in lines[skipped:]), delimiter=delimiter, skipinitialspace=True)
    start = skipped
    try:
        for row in reader:
            end = skipped + reader.line_num
            if end > start + 1:  # a lone quote would swallow the rows below it
                list(csv.reader(lines[start:end], delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(row):
                yield Row(start + 1, row)
            start = end
    except csv.Error as error:
        code = "sheets.long_cell" if "limit" in str(error) else "sheets.open_quote"
        raise InputError.of(code, source=path, line=start + 1, limit=csv.field_size_limit()) from None


def _header(tops: list[Row], fit: Fit, veto: Veto | None) -> tuple[float, Row]:
    """The header row and its score; an empty row 0 if no row scores."""
    scored = [(fit(list(map(heading, row.cells))), row) for row in tops]
    for score, (number, cells) in sorted(scored, key=lambda pair: -pair[0]):
        above = (cell for other, row in scored if row.number < number and not other for cell in row.cells)
        if score and not (veto and veto(cells, list(filter(None, above)))):
            return score, Row(number, list(map(_cell_text, cells)))
    return 0, Row(0, [])


def _data_rows(header: Row, rows: Iterable[Row]) -> list[Row]:
    """The rows without empty ones, the dashes under a Markdown header, or repeats of the header."""
    kept = []
    for number, cells in rows:
        cells = list(map(_cell_text, cells)) + [""] * (len(header.cells) - len(cells))
        if "".join(cells).strip("-: ") and cells != header.cells:
            kept.append(Row(number, cells))
    return kept


def _cell_text(cell: str) -> str:
    """A cell without the quote that `spreadsheet_text` puts before text that looks like a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cell.strip())


def is_workbook(path: Path) -> bool:
    """Whether a file is a workbook, by its content, since people rename files. A pipe is left unread."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    return False


def _read_workbook(path: Path, what: str, megabytes: int) -> list[SheetTable]:
    """A workbook's visible tabs that aren't empty, whole, with no header found yet."""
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
                grid = sheet.to_python(False, preserve_errors=True)
                sheets.append(_sheet(path, tab.name, grid, merges))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # calamine's panics are no `Exception`, and have no class to import
        raise InputError.of("sheets.damaged", what=what, path=path) from None
    return [sheet for sheet in sheets if sheet.rows]


def _sheet(path: Path, name: str, grid: Sequence[Sequence[object]], merges: list[Merge]) -> SheetTable:
    """A tab's rows as text. A merged cell's value is copied to each of its rows that holds anything else."""
    filled = ((y, list(map(_text, row))) for y, row in enumerate(grid) if row.count("") < len(row))
    rows, merged = {y: cells for y, cells in filled if any(cells)}, set()
    for top, bottom, x in merges:
        for y in range(top + 1, min(bottom + 1, len(grid))):
            if top in rows and y in rows and x < len(rows[top]):
                rows[y][x] = rows[top][x]
                merged.add((y + 1, x))
    numbered = [Row(y + 1, cells) for y, cells in rows.items()]
    return SheetTable(path, name, 0, Row(0, []), numbered, merged=frozenset(merged))


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "value", value)).strip()  # an error cell has its text there


def _unpacked(path: Path, what: str, megabytes: int) -> tuple[io.BytesIO, dict[int, list[Merge]]]:
    """A checked, uncompressed copy of a workbook with its formula errors spelt out, and ODS's merges by tab.

    zipfile, unlike calamine, stops at a part's stated size, which guards against zip bombs.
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
    """Mark a formula that was never computed: it has no value, or 0 and a request to compute on opening."""
    is_text = re.search(rb"""\st=["']str["']""", cell["attributes"])
    saved = cell["value"] or (is_text and cell["saved"])  # only text can be empty
    if saved and not (never_computed and cell["value"] == b"0"):
        return cell[0]
    place = b"".join(re.findall(rb"\sr=\S+", cell["attributes"]))
    return b'<c%b t="str"><v>%b</v></c>' % (place, UNSAVED.encode())


def _ods_formula(cell: re.Match[bytes]) -> bytes:
    """Turn a failed or uncomputed ODS formula into text. Its error is only in the text that it shows."""
    tag, attributes, content = cell.groups(b"")
    shown = b"".join(re.findall(rb"<text:p>([^<]*)", content)[-1:])  # any before it are a comment's
    if not content and b":value-type=" not in attributes:
        shown = UNSAVED.encode()
    if not ERROR.fullmatch(shown.decode()):
        return cell[0]
    counts = b"".join(re.findall(rb"\s\w+:number-\S+", attributes))
    return b'<%b%b office:value-type="string" office:string-value="%b"/>' % (tag, counts, shown)


def _xlsx_area(xml: bytes) -> int:
    """The cells in an XLSX tab's bounding box. calamine allocates it whole, however few are filled."""
    columns, height = set(), 0
    for cell in _XLSX_CELL.finditer(xml):
        columns.add(cell[1].upper())
        height = max(height, int(cell[2]))
    widths = (sum((letter - 64) * 26**i for i, letter in enumerate(reversed(one))) for one in columns)
    return height * max(widths, default=0)


def _ods_layout(xml: bytes) -> tuple[int, dict[int, list[Merge]]]:
    """The cells in the ODS tabs' bounding boxes, and each tab's merges. One tag may repeat many times."""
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
