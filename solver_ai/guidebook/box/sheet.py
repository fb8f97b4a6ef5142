"""The booklet as a spreadsheet, and a designer's edits read back from one. The rows' order is the rules'."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...cards.deck import Deck
from ...game.master import NamedRule
from ...masters.rule_lists import load_rules, suite_names
from ...studies.ratings.panel import TIERS
from ...support.errors import InputError
from ...support.messages import LANGUAGES, Lang, Message, say
from ...support.sheets.reading import SUFFIXES, Table, heading, read_table
from ...support.sheets.writing import Cell, Format, sheet_bytes
from ...support.text import plain_line
from .entries import BoxEntry, Edits

COLUMNS = ("name", "level", "sentence", "hint_1", "hint_2", "rule", "cards", "example", "elements")
STUDY_HEADINGS = {"level": ("tier",), "sentence": ("description",)}
SEAL = "guide"


def as_sheet(entries: Sequence[BoxEntry], format: Format, lang: Lang) -> bytes:
    """A row for each rule."""
    header: list[Cell] = [say(f"box.column_{name}", lang) for name in COLUMNS]
    return sheet_bytes(format, [header, *(_row(entry, lang) for entry in entries)], lang, SEAL)


def _row(entry: BoxEntry, lang: Lang) -> list[Cell]:
    return [
        entry.name,
        say(f"box.level_{entry.level}", lang),
        entry.sentence,
        *entry.hints,
        entry.rule.in_language(lang),
        entry.usual_cards,
        entry.example.text(entry.rule.deck.label),
        " | ".join(entry.elements),
    ]


def read_edits(source: object, rules: Sequence[NamedRule]) -> list[Edits]:
    """The designer's cells for each of the `rules` that were loaded from `source`, if that is a sheet."""
    table = _table_of(source)
    if table is None:
        return [Edits()] * len(rules)
    columns = [table.column(*_headings(name)) for name in Edits._fields]
    if all(column is None for column in columns):
        return [Edits()] * len(rules)
    table.check(columns)
    rule_column = table.column(*_headings("rule")) or 0
    rows = [row for row in table.rows if row.cells[rule_column]]
    if len(rows) != len(rules):  # some are comments
        rows = [row for row in rows if not row.cells[0].startswith("#")]
    if len(rows) != len(rules):
        raise InputError.of("box.rows_unmatched", source=str(source))
    found = []
    for (line, cells), (_, rule) in zip(rows, rules, strict=True):
        level, *texts = ("" if column is None else plain_line(cells[column]) for column in columns)
        found.append(Edits(_level(level, str(source), line), *texts).own(rule))
    return found


def has_own_wording(source: str, deck: Deck) -> bool:
    """Whether a sheet has sentences or hints that aren't ours. One that is no guide's has none."""
    try:
        return any(any(edits[1:]) for edits in read_edits(source, load_rules(source, deck)))
    except InputError:
        return False


def _table_of(source: object) -> Table | None:
    if not isinstance(source, str | os.PathLike) or source in suite_names():
        return None
    path = Path(source)
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return None
    groups = [set(map(heading, _headings(name))) for name in ("rule", "name", *Edits._fields)]

    def fit(cells: list[str]) -> float:
        found = [not group.isdisjoint(cells) for group in groups]
        return found[0] * sum(found)

    return max(read_table(path, Message("support.rules_file"), fit), key=lambda one: one.fit, default=None)


def _headings(column: str) -> list[str]:
    said = [say(f"box.column_{column}", lang) for lang in LANGUAGES]
    others = [word for lang in LANGUAGES for word in say("box.rule_headings", lang).split(" | ")]
    return [*said, *STUDY_HEADINGS.get(column, ()), *others * (column == "rule")]


def _level(cell: str, source: str, line: int) -> str:
    """In either language and gender, or as a number from 1."""
    for number, tier in enumerate(TIERS, 1):
        words = [say(f"{code}_{tier}", lang) for code in ("box.level", "terms.tier") for lang in LANGUAGES]
        if heading(cell) in (str(number), *map(heading, words)):
            return tier
    if cell:
        levels = [Message(f"box.level_{tier}") for tier in TIERS]
        raise InputError.of("box.unknown_level", source=source, line=line, level=cell, levels=levels)
    return ""
