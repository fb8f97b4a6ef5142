"""Loading a list of rules from a file, a built-in suite or Python objects.

Start with `load_rules`. The second half finds the rules in a file: a table, or one rule to a line.
"""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, overload

from ..cards.deck import Deck
from ..cards.deck_files import DeckLike, load_deck
from ..game.master import NamedRule
from ..rules.rule import Rule
from ..support.errors import InputError, ParseError
from ..support.messages import Message
from ..support.tables import Row, SheetTable, heading, read_table, row_place
from ..support.text import plain_line, suggestion
from ..words.parse_input import is_formula, is_rule, take_rule
from .suite_names import SUITES, suite_names

# Best first, since a title such as "Regras" can stand above the header.
RULE_HEADINGS = ("rule", "regra", "secret rule", "regra secreta", "rules", "regras")
NAME_HEADINGS = ("name", "nome", "rule name", "nome da regra")
_GAME_HEADINGS = {"game", "partida", "jogo", "cards", "cartas", "players", "jogadores", "winner", "vencedor"}
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
# No rule ends with one of these, so the sentence goes on.
_UNFINISHED = re.compile(
    r"(?i)\b(?:[aoe]|[ao]s|um|d[aeo]s?|n[ao]|com|sem|ou|se|que|cujo|seu|mesmo|mas|tem|for"
    r"|an|the|of|with|and|or|if|is|has|its|whose|same|but)$"
)
MAX_RULES = 100_000
ALWAYS_CHECKED = 2_000  # rules at the head of a list; reading one takes about a millisecond
MOST_ERRORS_SHOWN = 1_000
RulesLike = str | os.PathLike[str] | Iterable[str | Rule | tuple[str, str | Rule]] | Mapping[str, str | Rule]


class Entry(NamedTuple):
    """A rule of a list before it is parsed. `fault` says why its row can't be used."""

    place: str
    name: str
    rule: str | Rule
    fault: str = ""


class ListedRule(NamedTuple):
    """A parsed row of a list: its rule, or else the error that says why it has none."""

    place: str
    name: str
    text: str
    rule: Rule | None
    error: InputError | None

    @property
    def fault(self) -> Message:
        """The error, with the row's place."""
        code = "rule_lists.at_column" if isinstance(self.error, ParseError) else "rule_lists.at_place"
        return Message(code, place=self.place, reason=self.error)


def load_rules(source: RulesLike | Rule, deck: DeckLike = None) -> list[NamedRule]:
    """The rules of a suite, a file, a list of rules, or a mapping from names to rules.

    Every bad rule is reported at once. A rule without a name is called by its text. Without a `deck`,
    rules that are parsed already keep theirs.
    """
    cards = load_deck(deck or deck_of(source))
    return _parsed(*entries_of(source, cards), cards)


def listed_rules(source: RulesLike | Rule, deck: Deck) -> list[ListedRule]:
    """Every row of a list of rules, parsed. Unlike `load_rules`, it doesn't raise for a bad row."""
    return [_read(entry, deck) for entry in entries_of(source, deck)[0]]


def deck_of(source: object) -> Deck | None:
    """The deck of the first `Rule` in a list of rules; None if all are text, or it is no list."""
    if isinstance(source, str) or not isinstance(source, Rule | Sequence | Mapping):
        return None
    return next((one.rule.deck for one in _listed(source) if isinstance(one.rule, Rule)), None)


class LazyRules(Sequence[NamedRule]):
    """Base of the lists that make each rule only when it is asked for."""

    @overload
    def __getitem__(self, place: int) -> NamedRule: ...
    @overload
    def __getitem__(self, place: slice) -> list[NamedRule]: ...
    def __getitem__(self, place: int | slice) -> NamedRule | list[NamedRule]:
        places = range(len(self))[place]
        return list(map(self._rule, places)) if isinstance(places, range) else self._rule(places)

    def _rule(self, place: int) -> NamedRule:
        raise NotImplementedError


class LongList(LazyRules):
    """A list so long that each rule is parsed only when it is asked for."""

    def __init__(self, entries: list[Entry], source: str, deck: Deck, head: list[NamedRule]) -> None:
        self.entries, self._source, self._deck, self._read = entries, source, deck, dict(enumerate(head))

    def __len__(self) -> int:
        return len(self.entries)

    def _rule(self, place: int) -> NamedRule:
        if place not in self._read:
            (self._read[place],) = _parsed([self.entries[place]], self._source, self._deck)
        return self._read[place]


def rules_for_rounds(source: RulesLike | Rule, deck: Deck, rounds: int) -> Sequence[NamedRule]:
    """Load a run's rules. Of a very long list, those that its rounds don't reach stay unparsed."""
    listed, name = entries_of(source, deck)
    if len(listed) <= ALWAYS_CHECKED:
        return _parsed(listed, name, deck)
    head = max(rounds, ALWAYS_CHECKED)
    broken = [entry for entry in listed[head:] if entry.fault or not isinstance(entry.rule, str | Rule)]
    rules = LongList(listed, name, deck, _parsed(listed[:head] + broken, name, deck))
    if head < len(listed):
        warnings.warn(
            Message("rule_lists.unread_rules", source=name, count=len(listed), read=head), stacklevel=2
        )
    return rules


def texts_of(rules: Sequence[NamedRule]) -> list[tuple[str, str]]:
    """Each rule's name and text. A `LongList` gives them as they were written."""
    if isinstance(rules, LongList):
        return [(entry.name or str(entry.rule), str(entry.rule)) for entry in rules.entries]
    return [(name, rule.text) for name, rule in rules]


def entries_of(source: RulesLike | Rule, deck: Deck) -> tuple[list[Entry], str]:
    """A list's unparsed entries, and its name for errors."""
    if isinstance(source, str | os.PathLike):
        found, name = _in_file(os.fspath(source), deck), os.fspath(source)
    else:
        found, name = _listed(source), Message("rule_lists.the_list")
    listed = list(islice(found, MAX_RULES + 1))
    if len(listed) > MAX_RULES:
        raise InputError.of("rule_lists.too_many_rules", source=name, limit=MAX_RULES)
    if not listed:
        raise InputError.of("rule_lists.empty", source=name)
    return listed, name


def _listed(source: Any) -> Iterator[Entry]:
    if isinstance(source, Mapping):
        source = source.items()
    alone = isinstance(source, NamedRule) or not isinstance(source, Iterable)
    for number, item in enumerate([source] if alone else source, 1):
        name, rule = item if isinstance(item, tuple | list) and len(item) == 2 else ("", item)
        yield Entry(Message("rule_lists.rule", number=number), str(name), rule)


def _parsed(listed: list[Entry], source: str, deck: Deck) -> list[NamedRule]:
    rules, errors = [], []
    for entry in listed:
        row = _read(entry, deck)
        if row.rule is None:
            errors.append(row.fault)
        else:
            rules.append(NamedRule(row.name or row.rule.text, row.rule))
        if len(errors) > MOST_ERRORS_SHOWN:
            errors[-1] = Message("rule_lists.and_more", place=row.place)
            break
    if len(errors) == 1:
        raise InputError.of("rule_lists.bad_rule", source=source, fault=errors[0])
    if errors:
        code = "rule_lists.countless_bad_rules" if len(errors) > MOST_ERRORS_SHOWN else "rule_lists.bad_rules"
        raise InputError.of(code, source=source, count=min(len(errors), MOST_ERRORS_SHOWN), faults=errors)
    return rules


def _read(entry: Entry, deck: Deck) -> ListedRule:
    place, name, text, fault = entry
    try:
        if fault:
            raise InputError(fault)
        return ListedRule(place, name, str(text), take_rule(text, deck), None)
    except InputError as error:
        return ListedRule(place, name, str(text), None, error.with_traceback(None))


def _in_file(name: str, deck: Deck) -> Iterator[Entry]:
    """The entries of a suite or a file: of every tab that lists rules, or else one to a line."""
    path = SUITES / f"{name}.csv" if name in suite_names() else Path(name)
    if not os.path.exists(path):
        near = suggestion(name, suite_names()) or Message("rule_lists.the_suites", names=suite_names())
        raise InputError.of("rule_lists.not_found", name=name, hint=near)
    for table in rule_tables(path, deck):
        yield from (entry for _, entry in rule_rows(table, deck)) if table.fit else _lines(table, name, deck)


def rule_tables(path: Path, deck: Deck) -> list[SheetTable]:
    """The tabs of a file that list rules."""
    tables = read_table(
        path, Message("support.rules_file"), _header_score, veto=partial(_no_header, deck=deck)
    )
    return [table for table in tables if not _is_of_games(table)] or tables


def rule_rows(table: SheetTable, deck: Deck) -> Iterator[tuple[Row, Entry]]:
    """The rows under a header that stand for rules, each with its entry."""
    headings, width = list(map(heading, table.header.cells)), len(table.header.cells)
    for twins in (RULE_HEADINGS[:2], NAME_HEADINGS[:2]):
        if sum(map(headings.count, twins)) > 1:
            raise table.error(table.header.number, "sheets.twin_columns", headings=twins)
    rule_column, name_column = table.column(*RULE_HEADINGS) or 0, table.column(*NAME_HEADINGS)
    for number, row in table.rows:
        cells = _rejoined(row, rule_column, table.delimiter)
        cells += [""] * (width - len(cells))
        name = "" if name_column is None else cells[name_column]
        rule, fault = _uncommented(cells[rule_column], deck)
        spoiled = table.spoiled(cells, (rule_column, name_column))
        blank = not (name + cells[rule_column]).strip("-:,; \t")
        ruled_off = blank and re.fullmatch(r"[\W\d]*", "".join(cells))
        comment = cells[0][:1] == "#" and (
            not any(cells[1:]) or (cells[0][1:2] == " " and not is_rule(rule, deck))
        )
        repeated = len(rule) < 20 and heading(rule) in RULE_HEADINGS
        if not (spoiled or fault) and (ruled_off or comment or repeated):
            continue
        if any(cells[width:]):
            fault = Message("rule_lists.extra_cells", delimiter=table.delimiter)
        elif not rule:
            fault = Message("rule_lists.row_without_rule", row=name or next(filter(None, cells)))
        entry = Entry(row_place(table.tab, number), plain_line(name), rule, spoiled or fault)
        yield Row(number, cells), entry


def _header_score(headings: list[str]) -> float:
    """Rank a row as the header: by having names, by not being plural as a title is, then by width."""
    ranks = [rank for rank, word in enumerate(RULE_HEADINGS) if word in headings]
    named = any(word in headings for word in NAME_HEADINGS)
    singular = any(word in headings for word in RULE_HEADINGS[:-2])
    return 2000 * named + 1000 * singular + sum(map(bool, headings)) - ranks[0] / 10 if ranks else 0


def _no_header(cells: list[str], above: list[str], deck: Deck) -> bool:
    """Veto a header that is a comment or stands below a rule. A title above a wide header may read as one."""
    is_entry = is_formula if sum(map(bool, cells)) > 1 else is_rule
    texts = (_BULLET.sub("", cell.partition("#")[0].strip()) for cell in above)
    is_comment = cells[0].startswith("# ") and bool(heading(cells[0]))
    return is_comment or any(is_entry(text, deck) for text in texts if " " in text or "." in text)


def _is_of_games(table: SheetTable) -> bool:
    """Whether a tab holds recorded games, which have a column of rules too."""
    headings = set(map(heading, table.header.cells))
    return headings.isdisjoint(NAME_HEADINGS) and not headings.isdisjoint(_GAME_HEADINGS)


def _lines(table: SheetTable, source: str, deck: Deck) -> Iterator[Entry]:
    """The rules of a file with no header, which must have a single tab and a single column."""
    spreadsheet = table.path.suffix.lower() in (".csv", ".tsv")
    for number, cells in table.rows:
        line, *others = (cell.strip(" ;,\t") for cell in cells if cell)
        if spreadsheet and (quoted := re.fullmatch(r'"([^"]*)"', line)):
            line = quoted[1]
        elif table.tab or others or (spreadsheet and _is_several_cells(line.partition("#")[0], deck)):
            raise InputError.of("rule_lists.no_rule_column", source=source)
        rule, fault = _uncommented(line, deck)
        if (fault := table.spoiled([line], [0]) or fault) or rule:
            yield Entry(row_place(table.tab, number), "", rule, fault)


def _is_several_cells(line: str, deck: Deck) -> bool:
    """Whether a line is a CSV row like `Pares;só vermelhas`. People put a space after punctuation."""
    line = line.strip(" ;,\t")
    is_split = re.search(r"[;\t]|^[^(\[{]*,", line)
    return bool(is_split and (re.search(r"[;,]\S|\t", line) or not is_rule(_BULLET.sub("", line), deck)))


def _uncommented(text: str, deck: Deck) -> tuple[str, str]:
    """A rule without its bullet and its comment, and a fault if its `#` may as well mean "number"."""
    text = _BULLET.sub("", text)
    head, sign, tail = text.partition("#")
    rule, numbered = head.rstrip(";, \t"), tail[:1].isdigit()
    set_apart = not head or head.endswith(("  ", "\t"))
    if not sign or (set_apart and not numbered) or is_formula(rule, deck):
        return rule, ""
    goes_on = rule and (tail.strip()[:1].isdigit() or _UNFINISHED.search(rule) or not is_rule(rule, deck))
    if goes_on or any(is_rule(f"{head} {word} {tail}", deck) for word in ("número", "number")):
        return text, Message("rule_lists.hash")
    return rule, ""


def _rejoined(row: list[str], column: int, delimiter: str) -> list[str]:
    """Rejoin the cells of an unquoted rule that was split at its own commas, which are inside brackets."""
    depth = 0
    for end in range(column, len(row) if delimiter == "," else 0):
        depth += sum(map(row[end].count, "([{")) - sum(map(row[end].count, ")]}"))
        if depth <= 0:
            return [*row[:column], ", ".join(row[column : end + 1]), *row[end + 1 :]]
    return row
