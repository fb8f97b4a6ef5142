"""A finished booklet, in each of its formats."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...cards.layout import columns
from ...support.messages import Lang, say
from ...support.outputs import PathLike, SheetCell, sheet_bytes, write_output
from ...support.text import check_language
from ..edits import BOX_COLUMNS
from ..faces import face
from ..formats import format_of, template
from .contents import LEVEL_INKS, BoxContents, pips
from .entries import BoxEntry
from .families import translated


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
        format = format_of(f"guide.{format}", "box")
        if format == "pdf":
            from .pdf import as_pdf  # reportlab is slow to import

            return as_pdf(self)
        if format == "html":
            return self._html().encode()
        header: list[SheetCell] = [self.say(f"column_{name}") for name in BOX_COLUMNS]
        header += [title for title, _ in self.entries[0].edits.notes]
        return sheet_bytes(format, [header, *map(self._row, self.entries)], self.lang)

    def save(self, path: PathLike) -> Path:
        """Write the booklet; the suffix picks the format."""
        write_output({Path(path): self.data(format_of(path, "box"))}, "guide", self.source)
        return Path(path)

    def _row(self, entry: BoxEntry) -> list[SheetCell]:
        return [
            entry.name,
            self.say(f"level_{entry.level}"),
            entry.sentence,
            *entry.hints,
            entry.rule.in_language(self.lang),
            entry.usual_cards,
            entry.example.text(entry.rule.deck.label),
            " | ".join(entry.elements),
            self.say(f"level_{entry.rating.tier}"),
            *(note for _, note in entry.edits.notes),
        ]

    def _html(self) -> str:
        return template("box.html.jinja").render(
            book=self,
            language=say("guidebook.language_tag", self.lang),
            face=lambda card: face(self.words, card),
            columns=columns,
            pips=pips,
            inks=LEVEL_INKS,
        )
