"""A deck's library under some weights: built once, kept on disk, and able to word its literals."""

import hashlib
import marshal
import os
import uuid
import zipfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from ...cards.deck import Deck
from ...hypotheses.conversion import node_of, tree_of
from ...hypotheses.grammar import forms_of
from ...hypotheses.weights import Weights
from ...rules.elements import Element
from ...rules.nodes import Node
from ...support.cache import cache_folder, used
from ...support.kernels import Array
from .arrays import Costs, Judging
from .building import attributes_key, build_arrays
from .circuit import NODE, Circuit
from .listing import meaning_key

_SOURCES = ("inference/library", "hypotheses", "rules", "cards")
REMEMBERED_LITERALS = 5000  # as nodes, each of which gathers some kilobytes of cached results


class Library:
    """The conditions that hypotheses are put together from."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        arrays = _stored_arrays(deck, weights)
        self.deck, self.weights, self.words = deck, weights, -(-len(deck.cards) // 64)
        # A file forgets that records are aligned, and numba would compile the search again for them.
        circuit = Circuit(arrays["nodes"].view(NODE), arrays["tables"], len(deck.cards))
        self.judging = Judging(circuit, *(arrays[name] for name in Judging._fields[1:]))
        self.costs = Costs(*(arrays[name] for name in Costs._fields))
        self.dearest = int(self.costs.literals_within.argmax()) / 4
        # [generous][literal, ELEMENTS] 4 * a pair of opposite elements + 2 * its side + is a test; 0 pads
        self.elements = arrays["elements"], arrays["generous_elements"]
        self.selector_texts: list[str] = arrays["selector_texts"].tolist()
        self._trees = marshal.loads(arrays["trees"].tobytes())
        self._pairs = {key: pair for pair, key in enumerate(arrays["element_keys"].tolist())}
        self._topics = {topic: place for place, topic in enumerate(arrays["element_topics"].tolist())}
        self._codes: dict[int, int] = {}
        self.node = lru_cache(REMEMBERED_LITERALS)(self._node)

    def element_code(self, element: Element, generous: bool) -> int:
        """Any rule's element, numbered as the literals' are; 0 if no literal has it."""
        if generous:
            return 4 * self._topics.get(attributes_key(element.attributes), 0)
        if element.meaning not in self._codes:
            key = meaning_key(tree_of(element.condition), self.deck)
            pair = self._pairs.get(key >> 1, 0)
            self._codes[element.meaning] = pair and 4 * pair + 2 * (key & 1)
        return self._codes[element.meaning] and self._codes[element.meaning] + element.test

    def _node(self, literal: int) -> Node:
        return node_of(self._trees[literal], self.deck)


@lru_cache(maxsize=6)
def library_of(deck: Deck, weights: Weights) -> Library:
    """The library for a deck."""
    return Library(deck, weights)


def _stored_arrays(deck: Deck, weights: Weights) -> dict[str, Array]:
    digest, root = (
        hashlib.sha256((deck.digest + weights.digest + str(marshal.version)).encode()),
        Path(__file__).parents[2],
    )
    for source in sorted(file for package in _SOURCES for file in root.glob(f"{package}/*.py")):
        digest.update(source.read_bytes())
    path = cache_folder() / f"space-{digest.hexdigest()[:16]}.npz"
    with FileLock(cache_folder() / "libraries.lock"):  # of workers that start together, one builds
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
            used(path, written=False)
            return dict(stored)
        arrays, partial = build_arrays(forms_of(deck, weights)), path.with_name(f"{uuid.uuid4().hex}.npz")
        try:
            np.savez(partial, allow_pickle=False, **arrays)
            os.replace(partial, path)
            used(path)
        except OSError:  # a full disk only costs the next run a few seconds
            partial.unlink(missing_ok=True)
    return arrays
