"""The rules that proposers hand in, kept in the form that kernels read."""

import numpy as np

from ..rules.elements import element_rows
from ..rules.rule import Rule
from ..support.kernels import Array
from .evidence import GUESS_ELEMENTS
from .library.library import Library
from .records import FIELD, RECORD, WRITTEN, Written


class Manuscript:
    """Numbers written rules, for one belief."""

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
        """The reverse."""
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
