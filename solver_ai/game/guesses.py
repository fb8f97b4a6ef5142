"""The distinct rules guessed in a batch, each under a number, so that a guess can travel as that number."""

from collections.abc import Callable, Iterable
from operator import attrgetter

import numpy as np

from ..rules.rule import Rule
from ..support.kernels import Array


class Joined:
    """One array of each rule in a growing list, end to end."""

    def __init__(self, rules: list[Rule], array_of: Callable[[Rule], Array]) -> None:
        self._rules, self._array_of = rules, array_of
        self._values: Array | None = None
        self._starts = np.zeros(1, np.int64)

    def __call__(self) -> tuple[Array, Array]:
        """The values, and [rule] where its own start, with one more for the end."""
        if new := list(map(self._array_of, self._rules[len(self._starts) - 1 :])):
            self._values = np.concatenate(new if self._values is None else [self._values, *new])
            self._starts = np.append(self._starts, self._starts[-1] + np.cumsum(list(map(len, new))))
        assert self._values is not None
        return self._values, self._starts


class GuessList:
    """It only grows. A rule's number is its place in `rules`."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self._places = {rule.text: place for place, rule in enumerate(self.rules)}
        self.codes = Joined(self.rules, attrgetter("code"))
        self.element_rows = Joined(self.rules, attrgetter("working_rows"))

    def places(self, rules: Iterable[Rule]) -> Array:
        """[i] each rule's number; a new one is added."""
        known, listed, places = self._places, self.rules, []
        for rule in rules:
            places.append(place := known.setdefault(rule.text, len(listed)))
            if place == len(listed):
                listed.append(rule)
        return np.array(places, np.int64)
