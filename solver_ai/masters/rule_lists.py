"""Lists of rules: files as people save them, and the built-in suites."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..cards.deck import Deck
from ..cards.deck_file import DeckLike, load_deck
from ..errors import InputError
from ..rules.rule import Rule, parse_rule
from ..text import fold, read_text, suggestion

MAX_RULES = 100_000
MOST_ERRORS_SHOWN = 50
SUITES = Path(__file__).parent / "suites"
_HEADERS = {"rule": "rule", "regra": "rule", "name": "name", "nome": "name"}
_PLURALS = {"rules": "rule", "regras": "rule", "secret rule": "rule", "regra secreta": "rule"}


class NamedRule(NamedTuple):
    """A rule and what it is called in results."""

    name: str
    rule: Rule


RulesLike = str | os.PathLike[str] | Iterable[str | Rule | tuple[str, str | Rule]] | Mapping[str, str | Rule]
_Entry = tuple[str, str, str | Rule]  # where it stands, its name if any, and the rule


def suite_names() -> list[str]:
    """The built-in suites."""
    return sorted(path.stem for path in SUITES.glob("*.csv"))


def load_rules(source: RulesLike, deck: DeckLike = None) -> list[NamedRule]:
    """The rules of a suite, a file, a list of rules, or a mapping from names to rules.

    Every bad rule is reported at once. A rule without a name is called by its text.
    """
    cards = load_deck(deck)
    if not isinstance(source, str | os.PathLike):
        items = (
            source.items()
            if isinstance(source, Mapping)
            else [source]
            if isinstance(source, Rule)
            else source
        )
        pairs = (item if isinstance(item, tuple | list) else ("", item) for item in items)
        return _parsed(
            [(f"rule {i}", name, rule) for i, (name, rule) in enumerate(pairs, 1)], "the list", cards
        )
    name = os.fspath(source)
    path = SUITES / f"{name}.csv" if name in suite_names() else Path(name)
    if not os.path.exists(path):
        near = suggestion(name, suite_names()) or f"; the suites are {', '.join(suite_names())}"
        raise InputError(f"there is no rules file or suite {name}{near}")
    text = read_text(path, "rules file")
    return _parsed(list(_entries(text, name, path.suffix.lower() in (".csv", ".tsv"), cards)), name, cards)


def _parsed(entries: list[_Entry], source: str, deck: Deck) -> list[NamedRule]:
    if len(entries) > MAX_RULES:
        raise InputError(f"{source} has {len(entries):,} rules; the limit is {MAX_RULES:,}")
    if not entries:
        raise InputError(f"{source} holds no rules")
    rules, errors = [], []
    for place, name, text in entries:
        try:
            rule = parse_rule(text, deck)
            rules.append(NamedRule(str(name) or rule.text, rule))
        except InputError as error:
            errors.append(f"{place}: {getattr(error, 'one_line', error)}".replace(": column", ", column", 1))
    if len(errors) == 1:
        raise InputError(f"{source}, {errors[0]}")
    if errors:
        more = [f"and {len(errors) - MOST_ERRORS_SHOWN:,} more"] if len(errors) > MOST_ERRORS_SHOWN else []
        raise InputError(
            "\n  ".join([f"{source} has {len(errors):,} bad rules:", *errors[:MOST_ERRORS_SHOWN], *more])
        )
    return rules


def _entries(text: str, source: str, spreadsheet: bool, deck: Deck) -> Iterator[_Entry]:
    lines = text.split("\n")
    for number, line in enumerate(lines[:100]):
        for delimiter in ";\t,|" if not line.lstrip().startswith("#") or spreadsheet else "":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            headers = [
                (_HEADERS | _PLURALS).get(" ".join(fold(cell).strip(" \"'“”").split())) for cell in cells
            ]
            if "rule" in headers and (len(cells) > 1 or delimiter == "|"):
                yield from _rows(lines[number + 1 :], number + 1, delimiter, headers, source)
                return
    entries = [
        (f"line {i}", "", rule)
        for i, line in enumerate(lines, 1)
        if (rule := line.partition("#")[0].strip(" ;\t\xa0"))
    ]
    if spreadsheet and entries and not _is_rule(entries[0][2], deck):
        raise InputError(f"{source} has no column headed 'rule' or 'regra'")
    yield from entries


def _is_rule(text: str, deck: Deck) -> bool:
    try:
        parse_rule(text, deck)
    except InputError:
        return False
    return True


def _rows(
    lines: list[str], skipped: int, delimiter: str, headers: list[str | None], source: str
) -> Iterator[_Entry]:
    if headers.count("rule") > 1 or headers.count("name") > 1:
        raise InputError(f"{source}, line {skipped}: two columns have the same heading")
    # With a single column nothing separates, so a rule's own commas need no quotes.
    delimiter = delimiter if len(headers) > 1 else "\x1f"
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    start = skipped + 1
    try:
        for cells in reader:
            place, start = f"line {start}", skipped + reader.line_num + 1
            cells = [cell.strip() for cell in cells]
            row = dict(zip(headers, cells, strict=False))
            if not "".join(cells).strip(";,") or (cells[0].startswith("#") and not any(cells[1:])):
                continue
            if any(cells[len(headers) :]):
                raise InputError(
                    f"{source}, {place}: more cells than headings; put a rule with '{delimiter}' in quotes"
                )
            name = " ".join(row.get("name", "").split())
            # Spreadsheet-safe files put a quote before text that would read as a formula.
            yield place, re.sub(r"^'(?=[=+\-@])", "", name), row.get("rule", "").removesuffix(";")
    except csv.Error as error:
        raise InputError(f"{source}, line {start}: {error}") from None
