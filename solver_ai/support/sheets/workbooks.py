"""The cells of an XLSX, XLSB or ODS workbook, as text."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..text import MAX_MEGABYTES, read_bytes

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
