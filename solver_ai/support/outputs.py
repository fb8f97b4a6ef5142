"""Writing files for the user without ever overwriting their work, and tables as CSV or XLSX.

Each output's checksum is recorded under its name in a hidden folder beside it, so the output itself carries
no mark. A file with no record, or whose checksum no longer matches, is the user's.
"""

import csv
import datetime
import hashlib
import io
import json
import math
import mmap
import os
import shutil
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import InputError, SolverError
from .messages import Lang, worded
from .text import plain_line, spreadsheet_text, system_reason

Content = bytes | mmap.mmap
PathLike = str | os.PathLike[str]
RECORDS = ".solver-outputs"
PARTIAL = ".partial-"  # Parquet readers skip names that start with a dot
SHEETS = (".csv", ".xlsx")
SUFFIXES = {  # by the kind of output
    "card": (".json",),
    "chats": (".jsonl",),
    "grammar": (".json",),
    "guide": (".pdf", ".html", ".htm", ".md", ".markdown", *SHEETS),
    "plot": (".png", ".svg", ".pdf"),
    "profile": (".json",),
    "ratings": SHEETS,
    "report": (".html", ".htm"),
    "summary": SHEETS,
}
SheetCell = str | int | float | None  # a `Message` is worded in the sheet's language
DELIMITERS: dict[Lang, str] = {"en": ",", "pt": ";"}
MAKER = "Solver AI"
_WIDEST = 60  # characters; longer text wraps


def suffix_of(path: PathLike) -> str:
    """A file's suffix in lower case, which picks its format."""
    return Path(path).suffix.lower()


def write_output(files: Mapping[Path, Content], kind: str, source: Path | None = None) -> None:
    """Write all of these files, or none if `check_output` refuses one.

    `source` is a file whose hand edits were copied into them. A spreadsheet may end up as the only readable
    copy of those edits, so it is replaced only from the same source.
    """
    contents: dict[Path, Content] = {}
    for path, data in files.items():
        check_output(path, kind, source)
        file, digest = _real(path), hashlib.sha256(data).hexdigest()
        record = {"kind": kind, "sha256": digest, "source": _source_for(file, source)}
        contents |= {file: data, file.parent / RECORDS / file.name: json.dumps(record).encode()}
    write_atomically(contents, InputError)
    for folder in {_real(path).parent for path in files}:
        with suppress(OSError):  # whoever may write in a shared folder needs its records too
            shutil.copymode(folder, folder / RECORDS)


def check_output(path: PathLike, kind: str, source: Path | None = None, read: object = None) -> None:
    """Refuse a path that `write_output` would refuse, before any time is spent on its content.

    `read` is the command's input. If that is a file, the output may not be the same file.
    """
    file = _real(path)
    if os.path.isdir(file):
        raise InputError.of("outputs.folder", path=path)
    if suffix_of(path) not in SUFFIXES[kind]:
        raise InputError.of("outputs.bad_suffix", path=path, suffixes=SUFFIXES[kind])
    folder = next(parent for parent in file.parents if os.path.exists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError.of("outputs.unwritable", path=path, folder=folder)
    if isinstance(read, str | os.PathLike) and _real(read) == file:
        raise InputError.of("outputs.is_the_rules_file", path=path)
    try:
        with file.open("r+b") as old:  # fails if it is read-only, or open in Excel
            digest, size = hashlib.file_digest(old, "sha256").hexdigest(), old.tell()
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError.of("outputs.cannot_write", path=path, reason=system_reason(error)) from None
    if not size:
        return
    record = _record(file)
    if record.get("kind") != kind:
        raise InputError.of("outputs.not_ours", path=path)
    if record.get("sha256") != digest:
        raise InputError.of("outputs.edited", path=path)
    if record.get("source") and record["source"] != _source_for(file, source):
        raise InputError.of("outputs.holds_edits", path=path, source=record["source"])


def holds_work(path: Path) -> bool:
    """Whether a file holds any of the user's work, and isn't just an output that could be made again."""
    record = _record(_real(path))
    return bool(record.get("source")) or record.get("sha256") != hashlib.sha256(path.read_bytes()).hexdigest()


def write_atomically(
    files: Mapping[Path, Content], failure: type[SolverError], durable: bool = False
) -> None:
    """Replace files once all their contents are on disk, so that a crash leaves each one old or new."""
    partials = {path: path.with_name(PARTIAL + uuid.uuid4().hex) for path in files}
    try:
        for path, partial in partials.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.write(files[path])
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
        for path, partial in partials.items():
            os.replace(partial, path)
    except OSError as error:
        raise failure.of("outputs.cannot_write", path=path, reason=system_reason(error)) from None
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def _real(path: PathLike) -> Path:
    """Resolve symbolic links, so that a link stays and its target is written."""
    return Path(os.path.realpath(path))


def _record(file: Path) -> dict[str, str]:
    try:
        return dict(json.loads((file.parent / RECORDS / file.name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _source_for(file: Path, source: Path | None) -> str:
    """The source's path relative to a spreadsheet, so that their folder can be moved."""
    if source is None or suffix_of(file) not in SHEETS:
        return ""
    source = _real(source)
    return os.path.relpath(source, file.parent) if source.drive == file.drive else str(source)


def sheet_bytes(format: str, rows: Sequence[Sequence[SheetCell]], lang: Lang) -> bytes:
    """A `csv` or `xlsx` file; the first row is the header. A Portuguese CSV has `;` and decimal commas."""
    cells = [[_cell(cell, lang) for cell in row] for row in rows]
    return _xlsx(cells) if format == "xlsx" else _csv(cells, lang)


def _cell(cell: SheetCell, lang: Lang) -> SheetCell:
    if isinstance(cell, str):
        return plain_line(worded(cell, lang))
    return None if cell is None or not math.isfinite(cell) else cell


def _csv(rows: list[list[SheetCell]], lang: Lang) -> bytes:
    def text(cell: SheetCell) -> str:
        if isinstance(cell, str):
            return spreadsheet_text(cell)
        return "" if cell is None else worded(cell, lang)

    file = io.StringIO()
    csv.writer(file, delimiter=DELIMITERS[lang]).writerows(map(text, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")  # Excel needs the byte-order mark


def _xlsx(rows: list[list[SheetCell]]) -> bytes:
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
