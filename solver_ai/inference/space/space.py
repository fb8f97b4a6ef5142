"""A deck's hypothesis space: built once, kept on disk, and able to turn hypotheses into rules."""

import hashlib
import os
import struct
import uuid
import zipfile
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ...cards.deck import Deck
from ...rules.caches import per_arguments
from ...rules.nodes import Node
from ...rules.pruning import working_elements
from ...rules.rule import Rule
from ...support.cache import cache_folder
from ...support.kernels import Array
from .build import build_arrays
from .costs import Prior
from .tables import RECORD, Tables
from .wording import Wording

REMEMBERED_RULES = 30_000
GUESS_ELEMENTS = 8
_KEY = struct.Struct(f"{RECORD}Hq")
_CODES = struct.Struct(f"{GUESS_ELEMENTS}i")


class Space:
    """Every hypothesis that the standard prior knows for one deck."""

    def __init__(self, deck: Deck) -> None:
        arrays = _stored_arrays(deck)
        self.deck, self._wording = deck, Wording(deck, arrays)
        self.tables = Tables(-(-len(deck.cards) // 64), *(arrays[name] for name in Tables._fields[1:]))
        self.prior = Prior(*(arrays[name] for name in Prior._fields))
        self.generous_prior = self.prior._replace(
            elements=arrays["generous_elements"], holders=arrays["generous_holders"]
        )
        self.signatures = arrays["signatures"].tolist()  # [pair of opposite elements]
        self._signatures = {signature: 2 * i for i, signature in enumerate(self.signatures)}
        self._subjects = {frozenset(subject.split()): 2 * i for i, subject in enumerate(arrays["subjects"])}
        self.node = self._wording.literal
        self._rule = lru_cache(REMEMBERED_RULES)(self._new_rule)

    def rules(self, records: Array, behaviours: Array | None = None) -> list[Rule]:
        """[i, field] records as rules. Their `behaviours`, if known, save working out fingerprints."""
        known = np.zeros(len(records), np.int64) if behaviours is None else behaviours
        keys = np.column_stack([np.ascontiguousarray(records).view(np.int64), known])
        return list(map(self._rule, keys.view(f"V{_KEY.size}")[:, 0].tolist()))

    def element_codes(self, rule: Rule, generous: bool) -> bytes:
        """A guess's elements as int32, numbered as in `Prior.elements`; 0 for one that no literal has."""
        return _element_codes(rule.node, self, generous)

    def _new_rule(self, key: bytes) -> Rule:
        *record, behaviour = _KEY.unpack(key)
        rule = Rule(self._wording.hypothesis(record), self.deck)
        if behaviour:
            rule.fingerprint = behaviour
        return rule


@per_arguments
def _element_codes(guess: Node, space: Space, generous: bool) -> bytes:
    own = working_elements(guess, space.deck)
    if generous:
        codes = [2 * space._subjects.get(element.attributes, 0) for element in own]
    else:
        known = ((space._signatures.get(e.signature & ~1), e) for e in own)
        codes = [2 * (pair + (e.signature & 1)) + e.test if pair else 0 for pair, e in known]
    return _CODES.pack(*(codes + [0] * GUESS_ELEMENTS)[:GUESS_ELEMENTS])


@cache
def space_of(deck: Deck) -> Space:
    """The deck's space."""
    return Space(deck)


def _stored_arrays(deck: Deck) -> dict[str, Array]:
    digest = hashlib.sha256(deck.digest.encode())
    for package in ("inference", "hypotheses", "rules", "cards"):
        for source in sorted(Path(__file__).parents[2].glob(f"{package}/**/*.py")):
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
