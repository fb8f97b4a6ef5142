"""Putting records into the rule language, from ready-made parts: parsing would take ten times longer."""

import struct
from functools import cache, lru_cache

import numpy as np

from ..rules import nodes as n
from ..rules.rule import Rule
from ..rules.typecheck import checked
from ..support.kernels import Array
from .library.arrays import ALWAYS, FREE, NEVER
from .library.library import Library
from .records import DEPTH, LAST, RECORD

REMEMBERED_RULES = 15_000
_KEY = struct.Struct(f"{RECORD}Hq")


class Wording:
    """Words the records of one library."""

    def __init__(self, library: Library) -> None:
        self._library = library
        tests = [tuple(test for test in arms if test)[:-1] for arms in library.costs.selectors.tolist()]
        self._cases = dict(zip(tests, library.selector_texts, strict=True))
        self._parsed = cache(lambda text: checked(text, library.deck))
        self._rule = lru_cache(REMEMBERED_RULES)(self._new_rule)

    def rules(self, records: Array, behaviours: Array | None = None) -> list[Rule]:
        """[i, field] records of literals as rules. Their `behaviours`, if known, save fingerprints."""
        known = np.zeros(len(records), np.int64) if behaviours is None else behaviours
        keys = np.column_stack([np.ascontiguousarray(records).view(np.int64), known])
        return list(map(self._rule, keys.view(f"V{_KEY.size}")[:, 0].tolist()))

    def _new_rule(self, key: bytes) -> Rule:
        *record, behaviour = _KEY.unpack(key)
        rule = Rule(self._node(record), self._library.deck)
        if behaviour:
            rule.fingerprint = behaviour
        return rule

    def _node(self, record: list[int]) -> n.Node:
        steps, literal = record[1 : 1 + 2 * record[DEPTH]], self._library.node
        tests, arms, rest = steps[::2], steps[1::2], literal(record[LAST])
        if (text := self._cases.get(tuple(tests))) and NEVER not in arms and ALWAYS not in arms:
            case = self._parsed(text)
            assert isinstance(case, n.Case)
            return n.Case((case.operands[0], *map(literal, arms), rest), case.labels)
        for test, arm in zip(reversed(tests), reversed(arms), strict=True):
            if arm == NEVER:
                rest = n.And((literal(test ^ 1), rest))
            elif arm == ALWAYS:
                rest = n.Or((literal(test), rest))
            elif arm == FREE:
                rest = n.If((literal(test ^ 1), rest, n.TRUE))
            else:
                rest = n.If((literal(test), literal(arm), rest))
        return rest


wording_of = lru_cache(maxsize=6)(Wording)
