"""A deck's hypothesis space: built once, kept on disk, and able to put a hypothesis into words."""

import hashlib
import os
import pickle
import struct
import uuid
import zipfile
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..cache import cache_folder
from ..cards.deck import Deck
from ..kernels import Array
from ..rules import nodes as n
from ..rules.rule import Rule, parse_rule
from .build import build_arrays
from .catalogue import listable
from .prior import Prior
from .tables import ALWAYS, FREE, LAST, MAX_DEPTH, NEVER, PATTERN, RECORD, SET, Tables

REMEMBERED_RULES = 30_000
GUESS_ELEMENTS = 8
_KEY = struct.Struct(f"{RECORD}Hq")
_CODES = struct.Struct(f"{GUESS_ELEMENTS}i")


class Space:
    """Every hypothesis that the standard prior knows for one deck."""

    def __init__(self, deck: Deck) -> None:
        arrays = _stored_arrays(deck)
        self.deck, self._nodes, self._node_ends = deck, arrays["nodes"].data, arrays["node_ends"].tolist()
        self.tables = Tables(-(-len(deck.cards) // 64), *(arrays[name] for name in Tables._fields[1:]))
        self.prior = Prior(*(arrays[name] for name in Prior._fields))
        self.generous_prior = self.prior._replace(
            elements=arrays["generous_elements"], holders=arrays["generous_holders"]
        )
        self._opposite = arrays["opposite"].tolist()
        self.signatures = arrays["signatures"].tolist()  # [pair of opposite elements]
        self._signatures = {signature: 2 * i for i, signature in enumerate(self.signatures)}
        self._subjects = {frozenset(subject.split()): 2 * i for i, subject in enumerate(arrays["subjects"])}
        tests = [tuple(test for test in arms if test)[:-1] for arms in arrays["selectors"].tolist()]
        self._cases = {
            key: text for key, text in zip(tests, arrays["selector_texts"].tolist(), strict=True) if text
        }
        self.node = cache(self._node)
        self._rule = lru_cache(REMEMBERED_RULES)(self._new_rule)

    def rules(self, records: Array, behaviours: Array | None = None) -> list[Rule]:
        """[i, field] records as rules. Their `behaviours`, if known, save working out fingerprints."""
        known = np.zeros(len(records), np.int64) if behaviours is None else behaviours
        keys = np.column_stack([np.ascontiguousarray(records).view(np.int64), known])
        return list(map(self._rule, keys.view(f"V{_KEY.size}")[:, 0].tolist()))

    def element_codes(self, rule: Rule, generous: bool) -> bytes:
        """A guess's elements as int32, numbered as in `Prior.elements`; 0 for one that no literal has."""
        key = "generous codes" if generous else "codes"
        if key not in rule.node.memo:
            if generous:
                codes = [2 * self._subjects.get(element.attributes, 0) for element in rule.elements]
            else:
                known = ((self._signatures.get(e.signature & ~1), e) for e in rule.elements)
                codes = [2 * (pair + (e.signature & 1)) + e.test if pair else 0 for pair, e in known]
            rule.node.memo[key] = _CODES.pack(*(codes + [0] * GUESS_ELEMENTS)[:GUESS_ELEMENTS])
        return rule.node.memo[key]

    def _node(self, literal: int) -> n.Node:
        return pickle.loads(self._nodes[self._node_ends[literal] : self._node_ends[literal + 1]])

    def _new_rule(self, key: bytes) -> Rule:
        *record, behaviour = _KEY.unpack(key)
        rule = self._worded(record)
        if behaviour:
            rule.fingerprint = behaviour
        return rule

    def _worded(self, record: list[int]) -> Rule:
        if record[0] > MAX_DEPTH:
            return parse_rule(self._listed_text(record), self.deck)
        tests, arms = record[1 : 2 * record[0] : 2], record[2 : 2 * record[0] + 1 : 2]
        rest = self.node(record[LAST])
        if tuple(tests) in self._cases and NEVER not in arms and ALWAYS not in arms:
            case = parse_rule(self._cases[tuple(tests)], self.deck).node
            assert isinstance(case, n.Case)
            return Rule(n.Case((case.operands[0], *map(self.node, arms), rest), case.labels), self.deck)
        for test, arm in zip(reversed(tests), reversed(arms), strict=True):
            if arm == NEVER:
                rest = n.And((self.node(self._opposite[test]), rest))
            elif arm == ALWAYS:
                rest = n.Or((self.node(test), rest))
            elif arm == FREE:
                rest = n.If((self.node(self._opposite[test]), rest, n.TRUE))
            else:
                rest = n.If((self.node(test), self.node(arm), rest))
        return Rule(rest, self.deck)

    def _listed_text(self, record: list[int]) -> str:
        attribute = listable(self.deck)[record[1]]
        words = [attribute.word(value) for value in attribute.values]
        if record[0] == PATTERN:
            pattern = (words[record[3 + place // 4] >> 4 * (place % 4) & 15] for place in range(record[2]))
            return f"card.{attribute.name} repeats [{', '.join(pattern)}]"
        values = ", ".join(word for place, word in enumerate(words) if record[2] >> place & 1)
        member = f"{attribute.name} in {{{values}}}"
        return f"card.{member}" if record[0] == SET else f"(card.{member}) != (prev.{member})"


@cache
def space_of(deck: Deck) -> Space:
    """The deck's space."""
    return Space(deck)


def _stored_arrays(deck: Deck) -> dict[str, Array]:
    digest = hashlib.sha256(deck.digest.encode())
    for package in ("inference", "rules", "cards"):
        for source in sorted(Path(__file__).parents[1].glob(f"{package}/*.py")):
            digest.update(source.read_bytes())
    path = cache_folder() / f"space-{digest.hexdigest()[:16]}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        return dict(stored)
    arrays = build_arrays(deck)
    partial = path.with_name(f"{uuid.uuid4().hex}.npz")
    try:
        np.savez(partial, allow_pickle=False, **arrays)
        os.replace(partial, path)
    except OSError:  # a full disk only costs the next run a few seconds
        partial.unlink(missing_ok=True)
    return arrays
