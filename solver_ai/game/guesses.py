"""The distinct rules guessed in a batch, each under a number, so that a guess can travel as that number."""

from collections.abc import Iterable

import numpy as np

from ..rules.rule import Rule
from ..support.kernels import Array
from .state import Secrets


class GuessList:
    """It only grows. A rule's number is its place in `rules`."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)
        self._places = {rule.text: place for place, rule in enumerate(self.rules)}
        self._code, self._ends, self._longest = np.zeros(0, np.int64), np.zeros(1, np.int64), 0

    def places(self, rules: Iterable[Rule]) -> Array:
        """[i] each rule's number; a new one is added."""
        known, listed, places = self._places, self.rules, []
        for rule in rules:
            places.append(place := known.setdefault(rule.text, len(listed)))
            if place == len(listed):
                listed.append(rule)
        return np.array(places, np.int64)

    def compiled(self, places: Array) -> Secrets:
        """The rules with these [i] numbers, ready for the machine."""
        if new := [rule.code for rule in self.rules[len(self._ends) - 1 :]]:
            lengths = list(map(len, new))
            self._code = np.concatenate([self._code, *new])
            self._ends = np.append(self._ends, self._ends[-1] + np.cumsum(lengths))
            self._longest = max(self._longest, *lengths)
        table = self.rules[0].deck.table
        return Secrets(self._code, self._ends[places], self._ends[places + 1], table, self._longest)
