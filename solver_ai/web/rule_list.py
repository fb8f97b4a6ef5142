"""The workbench's list of rules: reviewing it, and turning it into the guide's workbook or PDF, and back.

The browser keeps the list. These functions rate rules, so they run in the background process.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from pydantic import BaseModel

from ..cards.layout import Layout
from ..game.master import NamedRule
from ..game.setup import Setup
from ..guidebook.edits import BOX_COLUMNS, Edits, read_edits
from ..guidebook.entries import Contents, Entry
from ..guidebook.examples import example_layout
from ..guidebook.families import names_for
from ..guidebook.guide import box_pdf
from ..guidebook.renderers import box_row
from ..masters.rule_files import listed_rules, rule_tables
from ..rules.rule import Rule, parse_rule
from ..studies.ratings import Rating, rate
from ..support.errors import InputError
from ..support.messages import Lang, say
from ..support.outputs import SheetCell, sheet_bytes, suffix_of
from ..support.tables import SUFFIXES
from ..words.parse_input import take_rule


class KeptRule(BaseModel):
    """A rule of the list, with the fields of `Edits`. Browsers store these field names."""

    rule: str  # a formula, or whatever a sheet had if that couldn't be read
    name: str = ""
    level: Literal["", "easy", "medium", "hard", "impossible"] = ""
    sentence: str = ""
    hint_1: str = ""
    hint_2: str = ""
    notes: tuple[tuple[str, str], ...] = ()
    outdated: str = ""


class Review(NamedTuple):
    """What the list shows of a rule."""

    name: str  # invented if it had none
    entry: Entry | None  # None if the rule can't be read
    warnings: list[str]


def entry_of(kept: KeptRule, setup: Setup, lang: Lang) -> Entry:
    """A rule as the box guide would have it. Raises `InputError` if it is no rule of this deck."""
    edits = Edits(**kept.model_dump(exclude={"rule", "name"}))
    return Entry(0, kept.name, *_rated(take_rule(kept.rule, setup.deck), setup), edits, "box", lang)


def review(rules: list[KeptRule], setup: Setup, lang: Lang) -> list[Review]:
    """Name and rate each rule, and warn of its faults and of repeats."""
    taken, first_names, reviews = [one.name for one in rules if one.name], dict[int, str](), []
    for kept in rules:
        try:
            entry = entry_of(kept, setup, lang)
        except InputError as error:
            fault = say("web.unreadable", lang, reason=getattr(error, "reason", error.message))
            reviews.append(Review(kept.name, None, [fault]))
            continue
        rule, name = entry.rule, kept.name
        if not name:
            name = names_for([NamedRule(one, rule) for one in (*taken, rule.text)], lang)[-1]
            taken.append(name)
        warnings = entry.warnings + entry.edits.remarks(rule, lang)
        if rule.fingerprint in first_names:
            warnings.append(say("web.repeats", lang, name=first_names[rule.fingerprint]))
        if taken.count(name) > 1:
            warnings.append(say("web.name_twice", lang))
        first_names.setdefault(rule.fingerprint, name)
        reviews.append(Review(name, entry, warnings))
    return reviews


def as_workbook(rules: list[KeptRule], setup: Setup, lang: Lang) -> bytes:
    """The box guide's workbook, in the list's order. A rule that can't be read keeps its row too."""
    notes = [_by_column(kept.notes) for kept in rules]
    own = list(dict.fromkeys(column for found in notes for column in found))
    guide = Contents((), "box", setup, 0, lang, generated=False, cut_out=False, source=None)
    headings = [guide.say(f"column_{name}") for name in BOX_COLUMNS]
    rows: list[list[SheetCell]] = [[*headings, *(title for title, _ in own)]]
    for kept, (name, entry, _), noted in zip(rules, review(rules, setup, lang), notes, strict=True):
        as_kept = map(kept.model_dump().get, BOX_COLUMNS)
        cells = box_row(guide, replace(entry, name=name)) if entry else as_kept
        rows.append([*cells, *map(noted.get, own)])
    return sheet_bytes("xlsx", rows, lang)


def as_pdf(rules: list[KeptRule], setup: Setup, lang: Lang) -> bytes:
    """The booklet that `solver guide` prints from the list's workbook, less the rules that can't be read."""
    readable = [kept for kept, found in zip(rules, review(rules, setup, lang), strict=True) if found.entry]
    if not readable:
        raise InputError.of("web.nothing_to_print")
    with _as_file("list.xlsx", as_workbook(readable, setup, lang), lang) as path:
        return box_pdf(path, lang=lang, deck=setup.deck, house_rules=setup.house_rules.model_dump())


def from_file(name: str, data: bytes, most: int, setup: Setup, lang: Lang) -> list[KeptRule]:
    """The rules of a guide's workbook or any rules file. A row that can't be read comes as it was written."""
    with _as_file(name, data, lang) as path:
        if sum(len(table.rows) for table in rule_tables(path, setup.deck)) > most:
            raise InputError.of("web.list_full", most=most)
        rows, stand_in = listed_rules(path, setup.deck), parse_rule("true", setup.deck)
        edited, _ = read_edits(path, [NamedRule(row.name, row.rule or stand_in) for row in rows], levels=True)
    rules = []
    for row, edits in zip(rows, edited, strict=True):
        if row.rule is None:  # its sentence was only outdated for the stand-in
            edits = edits._replace(sentence=edits.sentence or edits.outdated, outdated="")
        elif edits.level == _rated(row.rule, setup)[0].tier:  # so that it goes on following the rating
            edits = edits._replace(level="")
        rules.append(KeptRule(rule=row.rule.text if row.rule else row.text, name=row.name, **edits._asdict()))
    return rules


@lru_cache(maxsize=1024)
def _rated(rule: Rule, setup: Setup) -> tuple[Rating, Layout]:
    """A rule's rating and example. They are cached, since the list is reviewed after every change."""
    (rating,) = rate(rule, deck=setup.deck, house_rules=setup.house_rules.model_dump())
    return rating, example_layout(rule, [mistake for mistake, _ in rating.mistaken_for])


def _by_column(notes: tuple[tuple[str, str], ...]) -> dict[tuple[str, int], str]:
    """The designer's own cells, by their heading and how many before them share it."""
    titles = [title for title, _ in notes]
    return {(title, titles[:place].count(title)): cell for place, (title, cell) in enumerate(notes)}


@contextmanager
def _as_file(name: str, data: bytes, lang: Lang) -> Iterator[Path]:
    """A temporary file with this content. Errors call it `name`, of which only a known suffix is used."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "rules").with_suffix(suffix_of(name) if suffix_of(name) in SUFFIXES else ".txt")
        path.write_bytes(data)
        try:
            yield path
        except InputError as error:
            raise InputError(error.in_language(lang).replace(str(path), name)) from None
