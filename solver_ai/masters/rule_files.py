"""Finding the rules in a file as people save it: a spreadsheet's table, or one rule to a line."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..cards.deck import Deck
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import Message
from ..support.sheets.reading import Row, Table, heading, read_table, row_place
from ..support.text import plain_line
from ..words.taking import is_formula, is_rule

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


class Entry(NamedTuple):
    """A rule as yet unread. `fault` says why its row can't be used."""

    place: str
    name: str
    rule: str | Rule
    fault: str = ""


def entries(path: Path, source: str, deck: Deck) -> Iterator[Entry]:
    """The rules in a file, which errors call `source`: of every tab that lists them, or one to a line."""
    for table in rule_tables(path, deck):
        if table.fit:
            yield from (entry for _, entry in rule_rows(table, deck))
        else:
            yield from _lines(table, source, deck)


def rule_tables(path: Path, deck: Deck) -> list[Table]:
    """The tabs of a file that list rules."""
    tables = read_table(path, Message("support.rules_file"), _fit, veto=partial(_no_header, deck=deck))
    return [table for table in tables if not _is_of_games(table)] or tables


def _fit(headings: list[str]) -> float:
    """A header with names beats one without, then a wider one wins, then the better word for a rule."""
    ranks = [rank for rank, word in enumerate(RULE_HEADINGS) if word in headings]
    named = any(word in headings for word in NAME_HEADINGS)
    return 1000 * named + sum(map(bool, headings)) - ranks[0] / 10 if ranks else 0


def _no_header(cells: list[str], above: list[str], deck: Deck) -> bool:
    """Whether a row is a comment or stands under a rule. A title over several columns may read as one."""
    is_entry = is_formula if sum(map(bool, cells)) > 1 else is_rule
    texts = (_BULLET.sub("", cell.partition("#")[0].strip()) for cell in above)
    is_comment = cells[0].startswith("# ") and bool(heading(cells[0]))
    return is_comment or any(is_entry(text, deck) for text in texts if " " in text or "." in text)


def _is_of_games(table: Table) -> bool:
    """A tab of recorded games has a column of rules too, but it is no list of them."""
    headings = set(map(heading, table.header.cells))
    return headings.isdisjoint(NAME_HEADINGS) and not headings.isdisjoint(_GAME_HEADINGS)


def _lines(table: Table, source: str, deck: Deck) -> Iterator[Entry]:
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
    """People put a space after a comma, and spreadsheets don't: `Pares;só vermelhas` is two cells."""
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


def rule_rows(table: Table, deck: Deck) -> Iterator[tuple[Row, Entry]]:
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
        ruled_off = not (name + cells[rule_column]).strip("-:") and re.fullmatch(r"[\W\d]*", "".join(cells))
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
        yield (
            Row(number, cells),
            Entry(row_place(table.tab, number), plain_line(name), rule, spoiled or fault),
        )


def _rejoined(row: list[str], column: int, delimiter: str) -> list[str]:
    """A rule typed without quotes is cut at its own commas, which all stand inside brackets."""
    depth = 0
    for end in range(column, len(row) if delimiter == "," else 0):
        depth += sum(map(row[end].count, "([{")) - sum(map(row[end].count, ")]}"))
        if depth <= 0:
            return [*row[:column], ", ".join(row[column : end + 1]), *row[end + 1 :]]
    return row
