"""Which rule each round of a cell played. Whatever clusters rounds by rule asks here."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..support.kernels import Array

COLUMNS = ["round", "rule_name", "rule"]


class RulesPlayed(NamedTuple):
    """A cell's rules, by name and text, and the order in which they came."""

    rules: list[tuple[str, str]]
    order: Array  # [round] a place in `rules`; later rounds go through it again

    @classmethod
    def in_turn(cls, rules: list[tuple[str, str]]) -> "RulesPlayed":
        """Round i played rule i mod n."""
        return cls(rules, np.arange(len(rules)))

    @classmethod
    def as_read(cls, written: list[tuple[str, str]], tables: Iterable[pa.Table]) -> "RulesPlayed":
        """Rules played in turn, with the names and canonical texts that pieces of `rounds` give them."""
        read: dict[int, tuple[str, str]] = {}
        for table in tables:
            for round, name, rule in zip(*(table[column].to_pylist() for column in COLUMNS), strict=True):
                read[round % len(written)] = name, rule
            if len(read) == len(written):
                break
        return cls.in_turn([read.get(place, rule) for place, rule in enumerate(written)])

    @classmethod
    def found_in(cls, tables: Iterable[pa.Table], rounds: int) -> "RulesPlayed":
        """The rules in pieces of the table `rounds`, in the order of their first rounds."""
        places, order = dict[tuple[str, str], int](), np.zeros(rounds, np.int32)
        for table in tables:
            rules = zip(table["rule_name"].to_pylist(), table["rule"].to_pylist(), strict=True)
            order[table["round"].to_numpy()] = [places.setdefault(rule, len(places)) for rule in rules]
        return cls(list(places), order)

    def of(self, rounds: Array) -> Array:
        """[i] the place in `rules` of the rule of each of these stored rounds."""
        return self.order[rounds % len(self.order)]
