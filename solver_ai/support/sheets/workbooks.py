"""The cells of an XLSX or ODS workbook, as text."""

import datetime
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..text import MAX_MEGABYTES, read_bytes

MAX_CELLS = 5_000_000  # in the rectangles that hold the sheets' filled cells
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<\w+:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")
_ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")


class Row(NamedTuple):
    """A row that holds something."""

    number: int  # from 1, as the spreadsheet shows it
    cells: list[str]


class Sheet(NamedTuple):
    """One tab of a workbook."""

    name: str
    rows: list[Row]


def is_workbook(path: Path) -> bool:
    """By its content, since people rename files. A pipe is left unread."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError:
        return False


def read_workbook(path: Path, what: str, megabytes: int = MAX_MEGABYTES) -> list[Sheet]:
    """The visible sheets that hold anything. `what` is the kind of file, for errors."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(_unpacked(path, what, megabytes))
        shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        grids = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in shown}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise InputError.of("sheets.damaged", what=what, path=path) from None
    sheets = []
    for name, grid in grids.items():
        filled = ((number, row) for number, row in enumerate(grid, 1) if row.count("") < len(row))
        rows = [Row(number, list(map(_text, row))) for number, row in filled]
        sheets.append(Sheet(name, [row for row in rows if any(row.cells)]))
    return [sheet for sheet in sheets if sheet.rows]


def _unpacked(path: Path, what: str, megabytes: int) -> io.BytesIO:
    """A copy that is known to be small: zipfile, unlike the cell reader, stops at a part's stated size."""
    copy, cells = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(read_bytes(path, what, megabytes))) as packed:
        if sum(part.file_size for part in packed.infolist()) > megabytes << 20:
            raise InputError.of("sheets.unpacks_too_large", what=what, path=path, limit=megabytes)
        if any(part.flag_bits & 1 for part in packed.infolist()):
            raise InputError.of("sheets.damaged", what=what, path=path)
        with zipfile.ZipFile(copy, "w") as plain:
            for name, part in {part.filename: part for part in packed.infolist()}.items():
                with packed.open(part) as file:
                    data = file.read(part.file_size)
                cells += _ods_area(data) if name == "content.xml" else _xlsx_area(data)
                if cells > MAX_CELLS:
                    raise InputError.of("sheets.too_many_cells", what=what, path=path, limit=MAX_CELLS)
                # The cell reader would give an error such as `#NAME?` as an empty cell.
                plain.writestr(name, _ERROR_CELL.sub(rb'\1"str"', data))
    copy.seek(0)
    return copy


def _xlsx_area(xml: bytes) -> int:
    """The cell reader lays a sheet out whole, so one stray cell far away would take all memory."""
    columns, height = set(), 0
    for cell in _XLSX_CELL.finditer(xml):
        columns.add(cell[1].upper())
        height = max(height, int(cell[2]))
    widths = (sum((letter - 64) * 26**i for i, letter in enumerate(reversed(one))) for one in columns)
    return height * max(widths, default=0)


def _ods_area(xml: bytes) -> int:
    """The same for ODS, where one tag can stand for any number of rows or cells."""
    earlier = row = column = height = width = 0
    for tag in _ODS_TAG.finditer(xml):
        kind, attributes = tag.groups(b"")
        repeated = _ODS_REPEAT.search(attributes)
        count = int(repeated[1]) if repeated else 1
        if kind == b"table":
            earlier, row, height, width = earlier + height * width, 0, 0, 0
        elif kind == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value" in attributes or b"formula" in attributes:
                height, width = row, max(width, column)
    return earlier + height * width


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).strip()
