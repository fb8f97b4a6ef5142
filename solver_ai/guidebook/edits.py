"""Reading a guide's spreadsheet back, and telling the designer's edits from the generated cells."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..cards.layout import parse_layout
from ..game.master import NamedRule
from ..masters.rule_files import NAME_HEADINGS, RULE_HEADINGS, rule_rows, rule_tables, suite_names
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..studies import ratings as rating_sheet
from ..studies.panel import TIERS
from ..support.document import titles
from ..support.errors import InputError
from ..support.messages import LANGUAGES, Lang, Message, say, worded
from ..support.outputs import holds_work
from ..support.tables import Row, SheetTable, heading
from ..support.text import plain_line
from ..words.describe.explanations import explain_elements
from ..words.describe.sentences import describe
from ..words.read.reader import read_rule
from .hints import hints, without_stale

BOX_COLUMNS = (
    *("name", "level", "sentence", "hint_1", "hint_2", "rule"),
    *("cards", "example", "elements", "rated"),  # computed from the rule
)
STUDY_COLUMNS = (
    *("number", "name", "rule", "description", "tier", "difficulty", "difficulty_low", "difficulty_high"),
    *("solve_rate", "solve_rate_low", "solve_rate_high", "mean_cards", "mean_cards_low", "mean_cards_high"),
    *("master_points", "master_points_low", "master_points_high", "acceptance_rate", "rounds", "in_reach"),
    *("warnings", "example", "hint_1", "hint_2", "elements", "wrong_guesses", "players"),
)
FLAWS = ("unplayable", "repeated")  # printed in place of a rule's level
# Other headings that a box column may have: in any sheet, and in the study edition's.
_ALIASES = {"name": NAME_HEADINGS, "rule": RULE_HEADINGS, "level": ["tier"]}
_STUDY_ALIASES = {"sentence": ["description"], "example": ["example"], "elements": ["elements"]}


class Edits(NamedTuple):
    """What a designer wrote for one rule. An empty field leaves the generated text."""

    level: str = ""
    sentence: str = ""
    hint_1: str = ""
    hint_2: str = ""
    notes: tuple[tuple[str, str], ...] = ()  # the heading and cell of each column that they added
    outdated: str = ""  # a sentence that is left out, since it is of another rule
    own_name: bool = False  # so that it isn't translated, even if it is one of our stock

    def remarks(self, rule: Rule, lang: Lang) -> list[str]:
        """A remark if the designer's sentence was left out, or doesn't read back as `rule`."""
        ours = stock_sentence(rule, lang)
        if self.outdated:
            return [say("guidebook.sentence_outdated", lang, old=self.outdated, ours=ours)]
        if not self.sentence or means(self.sentence, rule, lang):
            return []
        readings = read_rule(self.sentence, lang, rule.deck)
        others = [reading.describe(lang) for reading in readings if not _alike(rule, reading)]
        if not others:
            return [say("guidebook.sentence_unread", lang, ours=ours)]
        if len(others) < len(readings):
            return [say("guidebook.sentence_ambiguous", lang, read=others[0])]
        return [say("guidebook.sentence_differs", lang, read=others[0], ours=ours)]


def stock_sentence(rule: Rule, lang: Lang) -> str:
    """The box edition's sentence for a rule, which also names the cases in which any card goes."""
    return describe(rule.node, rule.deck, lang, every_case=True)


def means(sentence: str, rule: Rule, lang: Lang) -> bool:
    """Whether a sentence reads back as this rule and no other."""
    readings = read_rule(sentence, lang, rule.deck)
    return len(readings) == 1 and _alike(rule, readings[0])


def read_edits(source: object, rules: Sequence[NamedRule], levels: bool) -> tuple[list[Edits], Path | None]:
    """The edits to each of the `rules` that were loaded from `source`, and its path if it is an edited guide.

    The column of levels is read only with `levels`.
    """
    is_suite = isinstance(source, str) and source in suite_names()
    unedited = [Edits(own_name=not is_suite and name != rule.text) for name, rule in rules]
    if is_suite or not isinstance(source, str | os.PathLike):
        return unedited, None
    path, deck = Path(source), rules[0].rule.deck
    tables = [
        table._replace(rows=[row for row, _ in rule_rows(table, deck)])
        for table in rule_tables(path, deck)
        if table.fit
    ]
    if not tables:
        return unedited, None
    rows = [(table, row) for table in tables for row in table.rows]
    columns = {table.tab: _columns(table) for table in tables}
    notes = {table.tab: dict(_note_columns(table, columns[table.tab])) for table in tables}
    noted = list(dict.fromkeys(key for found in notes.values() for key in found))  # of all tabs
    edits = []
    for (table, row), (_, rule) in zip(rows, rules, strict=True):
        cells = {name: plain_line(row.cells[place]) for name, place in columns[table.tab].items()}
        own = {key: row.cells[place] for key, place in notes[table.tab].items()}
        found = _edits(table, row, cells if levels else cells | {"level": ""}, rule)
        edits.append(found._replace(notes=tuple((key[0], own.get(key, "")) for key in noted)))
    is_guide = noted or any(found.keys() - {"name", "rule"} for found in columns.values())
    return edits, path if is_guide and holds_work(path) else None


def _edits(table: SheetTable, row: Row, cells: dict[str, str], rule: Rule) -> Edits:
    """A row's edits: its cells less those generated for its rule, or for a rule that it held before."""
    level, sentence, *given = (cells.get(name, "") for name in ("level", "sentence", "hint_1", "hint_2"))
    flaws = [say(f"guidebook.level_{flaw}", lang) for flaw in FLAWS for lang in LANGUAGES]
    if level and not _tier(level) and level not in (*FLAWS, *flaws):
        levels = [Message(f"guidebook.level_{tier}") for tier in TIERS]
        raise table.error(row.number, "guidebook.unknown_level", level=level, levels=levels)
    same = _is_of_rule(cells, rule)
    if same is False and _tier(level) == _tier(cells.get("rated") or level):
        level = ""
    if sentence in _wordings(rule):
        sentence = ""
    outdated = ""
    if not same:
        readings = read_rule(sentence, None, rule.deck) if sentence else []
        if readings and not any(_alike(rule, reading) for reading in readings):
            sentence, outdated = "", sentence
        given = [without_stale(hint, rule) for hint in given]
    own_name = bool(cells.get("name")) and "elements" not in cells  # a guide's own sheet has our names too
    stock = zip(*(hints(rule, lang) for lang in LANGUAGES), strict=True)
    gentle, strong = ("" if hint in ours else hint for hint, ours in zip(given, stock, strict=True))
    return Edits(_tier(level), sentence, gentle, strong, outdated=outdated, own_name=own_name)


def _is_of_rule(cells: dict[str, str], rule: Rule) -> bool | None:
    """Whether a row's example and elements were computed for the rule that it holds; None if unclear."""
    example, elements = cells.get("example", ""), cells.get("elements", "")
    with suppress(InputError):  # the example was typed over
        if rule.misjudged(parse_layout(example, rule.deck)):
            return False
    if elements in (" | ".join(explain_elements(rule, lang)) for lang in LANGUAGES):
        return True
    # The generated sentence for this rule suggests that the elements were only worded in another way.
    return False if elements and cells.get("sentence", "") not in _wordings(rule) else None


def _columns(table: SheetTable) -> dict[str, int]:
    """The place of each of the box edition's columns, under any of its headings."""
    aliases = _ALIASES | (_STUDY_ALIASES if _has_most(table, STUDY_COLUMNS) else {})
    places = {}
    for name in BOX_COLUMNS:
        words = [say(f"guidebook.column_{name}", lang) for lang in LANGUAGES]
        if (place := table.column(*words, *aliases.get(name, ()))) is not None:
            places[name] = place
    table.check(places.get(name) for name in Edits._fields)
    return places


def _note_columns(table: SheetTable, columns: dict[str, int]) -> Iterator[tuple[tuple[str, int], int]]:
    """Each of the designer's own columns: its heading, how many before it share that, and its place."""
    ratings = ([worded(title, lang) for title in titles(*rating_sheet.COLUMNS)] for lang in LANGUAGES)
    computed = {name for ours in (STUDY_COLUMNS, *ratings) if _has_most(table, ours) for name in ours}
    for place, title in enumerate(table.header.cells):
        # A stored CSV may end with an empty column whose heading is a checksum, `solver-…`.
        is_used = any(row.cells[place] for row in table.rows) or (title and not title.startswith("solver-"))
        if is_used and place not in columns.values() and title not in computed:
            yield (title, table.header.cells[:place].count(title)), place


def _has_most(table: SheetTable, headings: Sequence[str]) -> bool:
    return 2 * len(set(headings).intersection(table.header.cells)) > len(headings)


def _tier(level: str) -> str:
    """The tier that a level names, in either language and gender or as 1 to 4; empty if it names none."""
    for number, tier in enumerate(TIERS, 1):
        words = [
            say(f"{code}_{tier}", lang) for code in ("guidebook.level", "terms.tier") for lang in LANGUAGES
        ]
        words += ["Extreme", "Extremo"] if tier == "impossible" else []  # as older workbooks have it
        if heading(level) in (str(number), *map(heading, words)):
            return tier
    return ""


def _wordings(rule: Rule) -> Iterator[str]:
    for lang in LANGUAGES:
        yield from (stock_sentence(rule, lang), rule.describe(lang), rule.in_language(lang))


def _alike(rule: Rule, reading: Rule) -> bool:
    return difference(rule, reading)[0] is None
