"""A table as CSV or XLSX, in a language's conventions. Text stays text in every cell."""

import csv
import datetime
import io
import math
import os
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..errors import InputError
from ..messages import Lang, worded
from ..text import plain_line, spreadsheet_text

Cell = str | int | float | None  # a `Message` is worded in the sheet's language
Format = Literal["csv", "xlsx"]
DELIMITERS: dict[Lang, str] = {"en": ",", "pt": ";"}
MAKER = "Solver AI"
_WIDEST = 60  # characters; longer text wraps
_LAST_HEADING = re.compile(rb"[^\n]*[,;](solver-[0-9a-f]{8})\r?\n")


def sheet_format(path: str | os.PathLike[str]) -> Format:
    """The format that a file's suffix asks for."""
    formats: dict[str, Format] = {".csv": "csv", ".xlsx": "xlsx"}
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise InputError.of("sheets.unknown_format", path=path)
    return formats[suffix]


def sheet_bytes(format: Format, rows: Sequence[Sequence[Cell]], lang: Lang, seal: str = "") -> bytes:
    """A file's content; the first row is the header. A Portuguese CSV has `;` and decimal commas.

    A `seal` names the kind of sheet, for `is_unedited`. In a CSV it adds a last heading, with a checksum.
    """
    header, *body = ([_cell(cell, lang) for cell in row] for row in rows)
    if format == "xlsx":  # a workbook records by itself who saved it last
        return _xlsx([header, *body], seal)
    if seal:
        header.append(_checksum(seal, _csv([header, *body], lang).partition(b"\n")[2]))
    return _csv([header, *body], lang)


def is_unedited(seal: str, data: bytes) -> bool:
    """Whether it is a sheet with this seal, as we wrote it, so that replacing it loses nobody's work."""
    if found := _LAST_HEADING.match(data):
        return found[1].decode() == _checksum(seal, data[found.end() :])
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book, book.open("docProps/core.xml") as properties:
            about = properties.read(10_000).decode()
    except Exception:  # whatever can't be opened isn't ours
        return False
    marks = f"<dc:subject>{seal}<", f"<cp:lastModifiedBy>{MAKER}<", '">2000-01-01T00:00:00Z</dcterms:mod'
    return all(mark in about for mark in marks)


def _checksum(seal: str, body: bytes) -> str:
    return f"solver-{zlib.crc32(seal.encode() + body):08x}"


def _cell(cell: Cell, lang: Lang) -> Cell:
    if isinstance(cell, str):
        return plain_line(worded(cell, lang))
    return None if cell is None or not math.isfinite(cell) else cell


def _csv(rows: list[list[Cell]], lang: Lang) -> bytes:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return spreadsheet_text(cell)
        return "" if cell is None else worded(cell, lang)

    file = io.StringIO()
    csv.writer(file, delimiter=DELIMITERS[lang]).writerows(map(text, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")  # the mark is for Excel


def _xlsx(rows: list[list[Cell]], subject: str) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # A fixed date, so that the same table gives the same file.
        book.set_properties({"author": MAKER, "subject": subject, "created": datetime.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        number = book.add_format({"valign": "top"})
        text = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})
        bold = book.add_format({"bold": True, "bottom": 1})
        widths: dict[int, int] = {}
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                widths[x] = max(widths.get(x, 0), len(str(cell)))
                if isinstance(cell, str) and cell:
                    sheet.write_string(y, x, cell.encode("utf-8", "replace").decode(), text if y else bold)
                elif cell is not None and cell != "":
                    sheet.write_number(y, x, cell, number)
        for x, width in widths.items():
            sheet.set_column(x, x, min(width, _WIDEST) + 2)
        sheet.freeze_panes(1, 0)
    return file.getvalue()
