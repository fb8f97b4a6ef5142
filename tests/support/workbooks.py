"""Small workbooks for tests."""

import zipfile
from xml.sax.saxutils import escape

import xlsxwriter

_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def save_workbook(path, *sheets):
    """Each sheet is a list of rows. The suffix picks XLSX or ODS."""
    if path.suffix == ".ods":
        return save_ods(path, *("".join(map(_ods_row, rows)) for rows in sheets))
    with xlsxwriter.Workbook(path) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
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
    cells = (
        f'<table:table-cell office:value-type="string"><text:p>{escape(cell)}</text:p></table:table-cell>'
        if isinstance(cell, str)
        else f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        for cell in row
    )
    return f"<table:table-row>{''.join(cells) or '<table:table-cell/>'}</table:table-row>"
