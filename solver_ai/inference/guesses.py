"""Turning hypotheses into `Rule`s for guessing, and proposers' `Rule`s into hypotheses.

A guess's text, bytecode and elements are joined from those of the library's literals, so nothing is parsed.
"""

from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..cards.deck import Deck
from ..prior.forms import MOST_ARMS
from ..rules import machine as m
from ..rules import nodes as n
from ..rules.elements import COLUMNS, IS_TEST, SIGNATURE, WORDING, element_rows
from ..rules.probes import Probes, probes_of
from ..rules.pruning import shows_every_part_at_work
from ..rules.rule import Rule
from ..rules.typecheck import checked
from ..support.jit import Array, helper, inline, kernel
from .evidence import GUESS_ELEMENTS
from .library import ALWAYS, FREE, NEVER, Library, Literals
from .records import DEPTH, FIELD, LAST, RECORD, WRITTEN, Written, arm_at, test_at

REMEMBERED_RULES = 20_000
_IF = (m.CASE, 4, 2, 1, 1, 1)  # as `bytecode.py` ends an `if`


class JoinedRule(Rule):
    """A rule that was joined from literals. Its text is parsed only if its nodes are asked for."""

    def __init__(self, text: str, deck: Deck, code: Array, working_rows: Array | None) -> None:
        self.text, self.deck, self.code = text, deck, code
        if working_rows is not None:
            self.working_rows = working_rows

    @cached_property
    def node(self) -> n.Node:  # type: ignore[override]
        """Its syntax tree."""
        return checked(self.text, self.deck)


class Guesses:
    """Makes the rule for each distinct record of one library, once."""

    def __init__(self, library: Library) -> None:
        self._library, self._rules = library, dict[bytes, Rule]()
        tests = [tuple(test for test in arms if test)[:-1] for arms in library.costs.selectors.tolist()]
        self._selectors = {own: selector for selector, own in enumerate(tests)}

    def rules(self, records: Array, fingerprints: Array | None = None) -> list[Rule]:
        """[i, field] records as rules. Their [i] `fingerprints`, if known, needn't be worked out again."""
        known = self._rules = self._rules if len(self._rules) < REMEMBERED_RULES else {}
        keys = np.ascontiguousarray(records).view(f"V{records.itemsize * RECORD}")[:, 0].tolist()
        if new := {key: i for i, key in enumerate(keys) if key not in known}:
            made = self._joined(records[list(new.values())])
            if fingerprints is not None:
                for rule, i in zip(made, new.values(), strict=True):
                    rule.fingerprint = fingerprints.item(i)
            known.update(zip(new, made, strict=True))
        return list(map(known.__getitem__, keys))

    def _joined(self, records: Array) -> list[Rule]:
        library, deck, listed = self._library, self._library.deck, records.tolist()
        selectors = list(map(self._selector, listed))
        labels = [0 if one is None else len(library.costs.literals) + MOST_ARMS * one for one in selectors]
        code, rows, ends, plain = _join(
            library.literals, records, np.array(labels), deck.table, probes_of(deck)
        )
        code, rows = code.copy(), rows.copy()  # without the room to spare
        each = zip(map(self._text, listed, selectors), pairwise(ends.tolist()), plain.tolist(), strict=True)
        return [
            JoinedRule(text, deck, code[start:stop], rows[first:last] if is_plain else None)
            for text, ((start, first), (stop, last)), is_plain in each
        ]

    def _selector(self, record: list[int]) -> int | None:
        """The selector of a record that is a `case`."""
        steps = record[1 : 1 + 2 * record[DEPTH]]
        return self._selectors.get(tuple(steps[::2])) if steps and min(steps[1::2]) > ALWAYS else None

    def _text(self, record: list[int], selector: int | None) -> str:
        texts, bindings = self._library.texts, self._library.bindings
        steps, last = record[1 : 1 + 2 * record[DEPTH]], record[LAST]
        tests, arms = steps[::2], steps[1::2]
        if selector is not None:
            return self._library.selector_texts[selector].format(*[texts[body] for body in (*arms, last)])

        def literal(number: int, within: int) -> str:
            return _bracketed(texts[number], bindings[number], within)

        rest, binding = texts[last], bindings[last]
        for test, arm in zip(reversed(tests), reversed(arms), strict=True):
            if arm == NEVER:
                rest, binding = f"{literal(test ^ 1, n.AND)} and {_bracketed(rest, binding, n.AND)}", n.AND
            elif arm == ALWAYS:
                rest, binding = f"{literal(test, n.OR)} or {_bracketed(rest, binding, n.OR)}", n.OR
            elif arm == FREE:
                rest, binding = f"if {literal(test ^ 1, n.OR)} then {_bracketed(rest, binding, n.OR)}", n.IF
            else:
                otherwise = "" if rest == "true" else f" else {rest}"
                rest, binding = f"if {literal(test, n.OR)} then {literal(arm, n.OR)}{otherwise}", n.IF
        return rest


guesses_of = lru_cache(maxsize=6)(Guesses)


def _bracketed(text: str, binding: int, within: int) -> str:
    return text if binding >= within else f"({text})"


@kernel
def _join(
    literals: Literals, records: Array, labels: Array, table: Array, probes: Probes
) -> tuple[Array, ...]:
    """The records' code, and their element rows, end to end; [record + 1, code | rows] where each one's end;
    and [record] whether its elements are plainly distinct and all at work, as those of a guess must be.

    `labels` is [record] the first of its labels if it is a `case`, else 0.
    """
    words = elements = 0
    for literal in range(len(literals.code_starts) - 1):
        words = max(words, literals.code_starts[literal + 1] - literals.code_starts[literal] + len(_IF))
        elements = max(elements, literals.row_starts[literal + 1] - literals.row_starts[literal])
    code = np.empty(len(records) * RECORD * words, np.int64)
    rows = np.empty((len(records) * RECORD * elements, COLUMNS), np.int64)
    ends, plain = np.zeros((len(records) + 1, 2), np.int64), np.empty(len(records), np.bool_)
    for i in range(len(records)):
        start, first, end = ends[i, 0], ends[i, 1], ends[i + 1]
        end[0], end[1] = start, first
        _write(literals, records[i], labels[i], code, rows, end)
        end[1], distinct = _without_repeats(rows, first, end[1])
        plain[i] = distinct and shows_every_part_at_work(code[start : end[0]], table, probes)
    return code[: ends[len(records), 0]], rows[: ends[len(records), 1]], ends, plain


@inline
def _write(literals: Literals, record: Array, label: int, code: Array, rows: Array, end: Array) -> None:
    """Add a record's code and rows at [code | rows] `end`, as its text reads. A `case` becomes `if`s."""
    depth = int(record[DEPTH])
    if label:  # the last label is an element, though no code needs it
        at = end[0]
        _add(literals, label + depth, True, code, rows, end)
        end[0] = at
    for step in range(depth):
        test, arm = int(record[test_at(step)]), int(record[arm_at(step)])
        test = label + step if label else test ^ (arm == NEVER or arm == FREE)
        _add(literals, test, arm > ALWAYS, code, rows, end)
        if label or arm > FREE:
            _add(literals, arm, False, code, rows, end)
    _add(literals, int(record[LAST]), False, code, rows, end)
    for step in range(depth - 1, -1, -1):
        arm = record[arm_at(step)]
        if arm == FREE and not label:
            _add(literals, FREE, False, code, rows, end)
        for word in range(len(_IF) if arm > ALWAYS else 1):
            code[end[0]] = _IF[word] if arm > ALWAYS else m.OR if arm == ALWAYS else m.AND
            end[0] += 1


@helper
def _add(literals: Literals, literal: int, as_test: bool, code: Array, rows: Array, end: Array) -> None:
    for word in range(literals.code_starts[literal], literals.code_starts[literal + 1]):
        code[end[0]] = literals.code[word]
        end[0] += 1
    for element in range(literals.row_starts[literal], literals.row_starts[literal + 1]):
        for column in range(COLUMNS):
            rows[end[1], column] = literals.rows[element, column]
        rows[end[1], IS_TEST] |= as_test
        end[1] += 1


@inline
def _without_repeats(rows: Array, first: int, last: int) -> tuple[int, bool]:
    """Drop the elements that are said twice. Returns where the rest end, and whether they surely differ."""
    kept, distinct = first, True
    for row in range(first, last):
        repeated = False
        for earlier in range(first, kept):
            apart = rows[row, SIGNATURE] ^ rows[earlier, SIGNATURE]
            test = rows[row, IS_TEST] | rows[earlier, IS_TEST]
            if apart == 0 or (apart == 1 and test):
                repeated, rows[earlier, IS_TEST] = True, test
                distinct &= rows[row, WORDING] == rows[earlier, WORDING]
        for column in range(COLUMNS):
            rows[kept, column] = rows[row, column]
        kept += not repeated
    return kept, distinct


class CompiledRules:
    """Proposers' rules, numbered and compiled so that kernels can weigh them, for one belief."""

    def __init__(self, library: Library, generous: bool | None) -> None:
        """`generous` is None where feedback isn't read."""
        self._library, self._generous, none = library, generous, np.zeros(0, np.int64)
        elements = np.zeros((0, GUESS_ELEMENTS), np.uint32)
        self.written = Written(none, np.zeros(1, np.int64), elements, library.deck.table, none)
        self._rules: list[Rule] = []
        self._numbers: dict[Rule, int] = {}

    def record(self, rule: Rule) -> Array:
        """A rule's record. This may replace `written`."""
        if rule not in self._numbers:
            self._numbers[rule] = len(self._rules)
            self._write(rule)
        return np.array([WRITTEN, *divmod(self._numbers[rule], 1 << 16), *[0] * (RECORD - 3)], FIELD)

    def rule(self, record: Array) -> Rule:
        """The Rule that `record()` stored under this record."""
        _, high, low, *_ = record.tolist()
        return self._rules[high << 16 | low]

    def _write(self, rule: Rule) -> None:
        number, written = len(self._rules), self.written
        start, stop = written.starts[number], written.starts[number] + len(rule.code)
        self.written = written = written._replace(
            code=_with_room(written.code, stop),
            starts=_with_room(written.starts, number + 2),
            elements=_with_room(written.elements, number + 1),
            stack=_with_room(written.stack, len(rule.code) + 2),
        )
        written.code[start:stop], written.starts[number + 1] = rule.code, stop
        if self._generous is None:
            written.elements[number] = 0
        else:
            rows = [element_rows(rule.elements, rule.deck)]
            written.elements[number] = self._library.element_codes(rows, self._generous, GUESS_ELEMENTS)[0]
        self._rules.append(rule)


def _with_room(array: Array, length: int) -> Array:
    return array if len(array) >= length else np.resize(array, (2 * length, *array.shape[1:]))
