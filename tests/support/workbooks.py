"""Small workbooks for tests."""

import struct
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import escape

import xlsxwriter

_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


class Merged(NamedTuple):
    """The first cell of a merge. The cells that it covers are given as None."""

    text: str
    rows: int
    columns: int = 1


class Formula(NamedTuple):
    """A formula with the number or the error that was saved for it, if any."""

    value: int | str = ""


def save_workbook(path, *sheets):
    """Each sheet is a list of rows. The suffix picks XLSX or ODS."""
    if path.suffix == ".ods":
        return save_ods(path, *("".join(map(_ods_row, rows)) for rows in sheets))
    with xlsxwriter.Workbook(path) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for y, row in enumerate(rows):
                for x, cell in enumerate(row):
                    if isinstance(cell, Merged):
                        sheet.merge_range(y, x, y + cell.rows - 1, x + cell.columns - 1, cell.text)
                    elif isinstance(cell, Formula):
                        sheet.write_formula(y, x, "=1+1", None, cell.value)
                    elif cell is not None:
                        sheet.write(y, x, cell)
    return path


def save_ods(path, *tables):
    """Each table is the XML of its rows."""
    body = "".join(f'<table:table table:name="t{n}">{rows}</table:table>' for n, rows in enumerate(tables))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {_SPACES}><office:body><office:spreadsheet>{body}"
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def _ods_row(row):
    return f"<table:table-row>{''.join(map(_ods_cell, row)) or '<table:table-cell/>'}</table:table-row>"


def _ods_cell(cell):
    if cell is None:
        return "<table:covered-table-cell/>"
    more = ""
    if isinstance(cell, Merged):
        more = f' table:number-rows-spanned="{cell.rows}" table:number-columns-spanned="{cell.columns}"'
        cell = cell.text
    elif isinstance(cell, Formula):
        more, cell = ' table:formula="of:=1+1"', cell.value
        if cell == "":
            return f"<table:table-cell{more}/>"
        more += ' office:string-value=""' * isinstance(cell, str)  # as LibreOffice saves an error
    if isinstance(cell, str):
        text = f"<text:p>{escape(cell)}</text:p>"
        return f'<table:table-cell{more} office:value-type="string">{text}</table:table-cell>'
    return f'<table:table-cell{more} office:value-type="float" office:value="{cell}"/>'


def save_xlsb(path, column):
    """A chart tab, then a tab with one column of text."""

    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    parts = ["chartsheets/sheet1.bin", "worksheets/sheet1.bin"]
    tabs = (record(156, struct.pack("<II", 0, n + 1) + text(f"r{n}") + text(f"t{n}")) for n in (0, 1))
    links = "".join(
        f'<Relationship Id="r{n}" Target="{part}" Type="http://schemas.openxmlformats.org/officeDocument'
        f'/2006/relationships/{part.partition("s/")[0]}"/>'
        for n, part in enumerate(parts)
    )
    rows = (
        record(0, struct.pack("<I", y) + bytes(13)) + record(6, bytes(8) + text(cell))
        for y, cell in enumerate(column)
    )
    size = record(148, struct.pack("<4I", 0, len(column) - 1, 0, 0))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.bin", b"".join([*tabs, record(144), record(157), record(132)]))
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(f"xl/{parts[0]}", record(129) + record(130))
        sheet = [record(129), size, record(145), *rows, record(146), record(130)]
        book.writestr(f"xl/{parts[1]}", b"".join(sheet))
    return path
