"""A table as CSV or XLSX, in a language's conventions. Text stays text in every cell."""

import csv
import datetime
import io
import math
from collections.abc import Sequence

from ..messages import Lang, worded
from ..text import plain_line, spreadsheet_text

Cell = str | int | float | None  # a `Message` is worded in the sheet's language
DELIMITERS: dict[Lang, str] = {"en": ",", "pt": ";"}
MAKER = "Solver AI"
_WIDEST = 60  # characters; longer text wraps


def sheet_bytes(format: str, rows: Sequence[Sequence[Cell]], lang: Lang) -> bytes:
    """A `csv` or `xlsx` file; the first row is the header. A Portuguese CSV has `;` and decimal commas."""
    cells = [[_cell(cell, lang) for cell in row] for row in rows]
    return _xlsx(cells) if format == "xlsx" else _csv(cells, lang)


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


def _xlsx(rows: list[list[Cell]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # A fixed date, so that the same table gives the same file.
        book.set_properties({"author": MAKER, "created": datetime.datetime(2000, 1, 1)})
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
                    sheet.write(y, x, cell, number)  # a number or a truth value
        for x, width in widths.items():
            sheet.set_column(x, x, min(width, _WIDEST) + 2)
        sheet.freeze_panes(1, 0)
    return file.getvalue()
