"""A finished booklet, in each of its formats."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2

from ...cards.faces import columns
from ...runs.store import write_atomically
from ...support.errors import InputError
from ...support.messages import Lang, say
from ...support.outputs import check_replaceable, is_guide
from ...support.sheets.writing import MAKER, is_unedited
from ...support.text import check_language
from ..faces import face
from .contents import LEVEL_INKS, BoxContents, pips
from .families import translated
from .sheet import SEAL, as_sheet

FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".csv": "csv", ".xlsx": "xlsx"}


def format_of(path: str | os.PathLike[str]) -> str:
    """The format that a file's suffix asks for."""
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError.of("box.unknown_format", name=Path(path).name)
    return FORMATS[suffix]


def is_booklet(data: bytes) -> bool:
    """Whether a file is a guide of ours that nobody has put work into."""
    if data.startswith(b"%PDF"):
        return f"/Creator ({MAKER})".encode() in data and data.count(b"%%EOF") == 1
    return bool(is_guide(data)) or is_unedited(SEAL, data)


@dataclass(frozen=True)
class Booklet(BoxContents):
    """The box edition. Get one from `guide(edition="box")`."""

    def in_language(self, lang: Lang) -> "Booklet":
        """The same rules and examples in another language. What the designer wrote stays as it is."""
        check_language(lang)
        entries = (replace(one, lang=lang, name=translated(one.name, lang)) for one in self.entries)
        return replace(self, lang=lang, entries=tuple(entries))

    def data(self, format: str = "pdf") -> bytes:
        """The content of a `pdf`, `html`, `csv` or `xlsx` file."""
        format = format_of(f"guide.{format}")
        if format == "pdf":
            from .pdf import as_pdf  # reportlab is slow to import

            return as_pdf(self)
        if format == "html":
            return self._html().encode()
        return as_sheet(self.entries, "csv" if format == "csv" else "xlsx", self.lang)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the booklet; the suffix picks the format."""
        format = format_of(path)
        check_replaceable(path, is_booklet)
        write_atomically(Path(path), self.data(format))
        return Path(path)

    def _html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("solver_ai.guidebook"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return environment.get_template("box.html.jinja").render(
            book=self,
            language=say("guidebook.language_tag", self.lang),
            face=lambda card: face(self.words, card),
            columns=columns,
            pips=pips,
            inks=LEVEL_INKS,
        )
