"""Lists of rules: from a file, a built-in suite or Python."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, overload

from ..cards.deck import Deck
from ..cards.deck_file import DeckLike, load_deck
from ..game.master import NamedRule
from ..rules.rule import Rule
from ..support.errors import InputError, ParseError
from ..support.messages import Message
from ..support.text import suggestion
from ..words.taking import take_rule
from .rule_files import Entry, entries
from .suite_files import SUITES, suite_names

MAX_RULES = 100_000
ALWAYS_CHECKED = 2_000  # rules at the head of a list; reading one takes about a millisecond
MOST_ERRORS_SHOWN = 1_000


RulesLike = str | os.PathLike[str] | Iterable[str | Rule | tuple[str, str | Rule]] | Mapping[str, str | Rule]


class ListedRule(NamedTuple):
    """One row of a list, with its rule or else the error that says why it has none."""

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


def deck_of(source: object) -> Deck | None:
    """The deck of the first `Rule` in a list of rules; None if all are text, or it is no list."""
    if isinstance(source, str) or not isinstance(source, Rule | Sequence | Mapping):
        return None
    return next((one.rule.deck for one in _listed(source) if isinstance(one.rule, Rule)), None)


def load_rules(source: RulesLike | Rule, deck: DeckLike = None) -> list[NamedRule]:
    """The rules of a suite, a file, a list of rules, or a mapping from names to rules.

    Every bad rule is reported at once. A rule without a name is called by its text. Without a `deck`,
    rules that are parsed already keep theirs.
    """
    cards = load_deck(deck or deck_of(source))
    return _parsed(*_found(source, cards), cards)


def listed_rules(source: RulesLike | Rule, deck: Deck) -> list[ListedRule]:
    """As `load_rules`, but a bad row stops nothing."""
    return [_read(entry, deck) for entry in _found(source, deck)[0]]


class LazyRules(Sequence[NamedRule]):
    """A list whose rules take too long to have them all at once."""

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
    """A list so long that a rule is only read when it is wanted."""

    def __init__(self, entries: list[Entry], source: str, deck: Deck, head: list[NamedRule]) -> None:
        self.entries, self._source, self._deck, self._read = entries, source, deck, dict(enumerate(head))

    def __len__(self) -> int:
        return len(self.entries)

    def _rule(self, place: int) -> NamedRule:
        if place not in self._read:
            (self._read[place],) = _parsed([self.entries[place]], self._source, self._deck)
        return self._read[place]


def rules_for_rounds(source: RulesLike | Rule, deck: Deck, rounds: int) -> Sequence[NamedRule]:
    """As `load_rules`, but the tail of a long list, which so many rounds don't reach, is left unread."""
    listed, name = _found(source, deck)
    if len(listed) <= ALWAYS_CHECKED:
        return _parsed(listed, name, deck)
    head = max(rounds, ALWAYS_CHECKED)
    broken = [entry for entry in listed[head:] if entry.fault or not isinstance(entry.rule, str | Rule)]
    rules = LongList(listed, name, deck, _parsed(listed[:head] + broken, name, deck))
    if head < len(listed):
        warnings.warn(Message("store.unread_rules", source=name, count=len(listed), read=head), stacklevel=2)
    return rules


def texts_of(rules: Sequence[NamedRule]) -> list[tuple[str, str]]:
    """Each rule's name and text; of a long list, as they were written."""
    if isinstance(rules, LongList):
        return [(entry.name or str(entry.rule), str(entry.rule)) for entry in rules.entries]
    return [(name, rule.text) for name, rule in rules]


def _found(source: RulesLike | Rule, deck: Deck) -> tuple[list[Entry], str]:
    """A list's entries, and what errors call it."""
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


def _in_file(name: str, deck: Deck) -> Iterator[Entry]:
    path = SUITES / f"{name}.csv" if name in suite_names() else Path(name)
    if not os.path.exists(path):
        near = suggestion(name, suite_names()) or Message("rule_lists.the_suites", names=suite_names())
        raise InputError.of("rule_lists.not_found", name=name, hint=near)
    return entries(path, name, deck)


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
            raise InputError.of(
                "rule_lists.countless_bad_rules", source=source, count=MOST_ERRORS_SHOWN, faults=errors
            )
    if len(errors) == 1:
        raise InputError.of("rule_lists.bad_rule", source=source, fault=errors[0])
    if errors:
        raise InputError.of("rule_lists.bad_rules", source=source, count=len(errors), faults=errors)
    return rules


def _read(entry: Entry, deck: Deck) -> ListedRule:
    place, name, text, fault = entry
    try:
        if fault:
            raise InputError(fault)
        return ListedRule(place, name, str(text), take_rule(text, deck), None)
    except InputError as error:
        return ListedRule(place, name, str(text), None, error.with_traceback(None))
