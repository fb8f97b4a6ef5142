"""A deck's library under some weights: built once, kept on disk, and able to word its literals."""

import hashlib
import os
import uuid
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from ...cards.deck import Deck
from ...hypotheses.grammar import forms_of
from ...hypotheses.weights import Weights
from ...support.cache import cache_folder, used
from ...support.kernels import Array
from .arrays import Costs, Judging, Literals
from .building import build_arrays
from .circuit import NODE, Circuit
from .elements import element_codes

_SOURCES = ("inference/library", "hypotheses", "rules", "cards")


class Library:
    """The conditions that hypotheses are put together from."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        arrays = _stored_arrays(deck, weights)
        self.deck, self.weights, self.words = deck, weights, -(-len(deck.cards) // 64)
        # A file forgets that records are aligned, and numba would compile the search again for them.
        circuit = Circuit(arrays["nodes"].view(NODE), arrays["tables"], len(deck.cards))
        self.judging = Judging(circuit, *(arrays[name] for name in Judging._fields[1:]))
        self.costs = Costs(*(arrays[name] for name in Costs._fields))
        self.literals = Literals(*(arrays[name] for name in Literals._fields))
        self.elements = arrays["elements"], arrays["generous_elements"]  # [generous][literal, place] codes
        self.texts: list[str] = arrays["texts"].tobytes().decode().split("\n")  # [literal]
        self.bindings: list[int] = arrays["bindings"].tolist()  # [literal] how tightly its text binds
        self.selector_texts: list[str] = arrays["selector_texts"].tolist()  # with `{}` for each arm
        self._known = arrays["element_pairs"], arrays["element_topics"]

    def element_codes(self, rules: Sequence[Array], generous: bool, most: int) -> Array:
        """[rule, place] the `element_rows` of any rules, numbered as the literals' elements are."""
        starts = np.cumsum([0, *map(len, rules)])
        return element_codes(np.concatenate(rules), starts, self._known[generous], generous, most)


@lru_cache(maxsize=6)
def library_of(deck: Deck, weights: Weights) -> Library:
    """The library for a deck."""
    return Library(deck, weights)


def _stored_arrays(deck: Deck, weights: Weights) -> dict[str, Array]:
    digest, root = (
        hashlib.sha256((deck.digest + weights.digest).encode()),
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
