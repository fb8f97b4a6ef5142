"""Turning a deck's catalogue of literals into the arrays of `Tables` and `Prior`."""

import math
import pickle
from collections.abc import Sequence

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.phrases import salience
from ...rules.bytecode import compiled
from ...rules.elements import attributes_read, conditions
from ...rules.machine import values_after
from ...rules.signatures import signature
from ...support.blocks import BLOCK
from ...support.kernels import Array
from .catalogue import Catalogue, Literal, bits, listable
from .costs import ELEMENTS
from .tables import LIKE_COUNT

LONGEST_PATTERN = 16
MOST_BITS = 64


def build_arrays(deck: Deck) -> dict[str, Array]:
    """Every array of the deck's hypothesis space, by name. Takes a few seconds."""
    catalogue = Catalogue(deck)
    number = {literal: place for place, literal in enumerate(catalogue.literals)}
    return {
        "opposite": np.array([number[literal.opposite] for literal in number], np.int16),
        "sample": _sample(catalogue.literals, deck),
        **_lens_arrays(catalogue, number),
        **_costs(catalogue, number),
        **_elements(catalogue.literals, deck),
        **_listable(deck),
        **_nodes(catalogue.literals),  # last, so that they carry what has been worked out about them
    }


def packed(truths: Array) -> Array:
    """The last axis as 64-bit words."""
    padding = [(0, 0)] * (truths.ndim - 1) + [(0, -truths.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(truths, padding), axis=-1, bitorder="little")).view("<i8")


def unpacked(words: Array, count: int) -> Array:
    """The reverse of `packed`."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), -1, count, "little").astype(bool)


def _lens_arrays(catalogue: Catalogue, number: dict[Literal, int]) -> dict[str, Array]:
    cards = len(catalogue.deck.cards)
    words = -(-cards // 64)
    lens_of, place = np.zeros(len(number), np.int16), np.zeros(len(number), np.int32)
    members = np.zeros((len(catalogue.lenses), cards * words), np.int64)
    described, masks, row_of, rows = list[list[int]](), list[Array](), list[Array](), list[Array]()
    for index, lens in enumerate(catalogue.lenses):
        own = [literal for literal in number if literal.lens == lens]
        numbers = np.array([number[literal] for literal in own])
        lens_of[numbers], place[numbers] = index, np.arange(len(own)) * words
        allowed = np.stack([literal.values != 0 for literal in own], axis=1)  # [value, literal, card]
        slots, classes = sum(1 << slot for slot in lens.slots), max(lens.classes) + 1
        starts = sum(map(len, row_of)), sum(map(len, masks))
        described.append([lens.kind, slots, classes, lens.positions, lens.period, *starts, len(own)])
        if lens.kind >= LIKE_COUNT:
            members[index, : classes * words] = packed(np.arange(classes)[:, None] == lens.classes).ravel()
        masks.append(packed(allowed).ravel())
        cells = allowed.transpose(0, 2, 1).reshape(-1, len(own))
        keys = np.ascontiguousarray(np.packbits(cells, axis=1))
        _, firsts, inverse = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], True, True)
        row_of.append((inverse.reshape(-1, cards) + sum(map(len, rows))).astype(np.int32))
        wide = np.zeros((len(firsts), _padded(len(number))), bool)
        wide[:, numbers] = cells[firsts]
        rows.append(packed(wide))
    return {
        "lenses": np.array(described, np.int64),
        "classes": np.array([lens.classes for lens in catalogue.lenses], np.int64),
        "members": members,
        "lens_of": lens_of,
        "place": place,
        **{
            name: np.concatenate(parts)
            for name, parts in (("masks", masks), ("row_of", row_of), ("rows", rows))
        },
    }


def _costs(catalogue: Catalogue, number: dict[Literal, int]) -> dict[str, Array]:
    body_bits = np.array([bits(literal.as_body) for literal in number])
    chances = {
        literal: literal.as_test + literal.opposite.as_test
        for literal in number
        if literal.as_test
        and (literal.as_test, number[literal.opposite]) > (literal.opposite.as_test, number[literal])
    }
    tests = sorted(chances, key=lambda literal: -chances[literal])
    topics: dict[object, int] = {}
    subjects = [(literal.node.reads, attributes_read(literal.node)) for literal in number]
    # A number with gaps in its values may lack a remainder.
    usable = [
        (one, [number[x] for x in literals if x]) for one, literals in catalogue.selectors if all(literals)
    ]
    selectors, arms = zip(*sorted(usable, key=lambda pair: -pair[0].weight), strict=True)
    total = sum(one.weight for one in selectors)
    return {
        "body_bits": body_bits,
        "within": 3 + np.searchsorted(body_bits[3:], (np.arange(4 * MOST_BITS) + 1) / 4, "right"),
        "tests": np.array([number[literal] for literal in tests]),
        "test_bits": np.array([bits(chances[literal]) for literal in tests]),
        "bits_as_test": np.array([bits(literal.as_test + literal.opposite.as_test) for literal in number]),
        "topic": np.array([topics.setdefault(subject, len(topics)) for subject in subjects], np.int32),
        "selectors": np.array([[*tests, 0][:4] for tests in arms]),
        "selector_bits": np.array([bits(one.weight / total) for one in selectors]),
        "selector_texts": np.array(
            [one.subject and one.case(["true"] * len(one.labels)) for one in selectors]
        ),
    }


def _sample(literals: Sequence[Literal], deck: Deck) -> Array:
    rng, cards = np.random.default_rng(0), len(deck.cards)
    trails, lengths = rng.integers(0, cards, (64, 16), np.uint8), rng.integers(3, 16, 64)
    columns = np.resize(rng.permutation(cards), (64, 8))
    values = (values_after(compiled(literal.node), deck.table, trails, lengths) for literal in literals)
    return np.array([packed(np.take_along_axis(one, columns, 1).ravel() != 0) for one in values])


def _elements(literals: Sequence[Literal], deck: Deck) -> dict[str, Array]:
    """Each literal's elements for an exact Master, and for one who looks only at attributes."""
    exact, generous = np.zeros((2, len(literals), ELEMENTS), np.uint32)
    signatures, subjects = {-2: 0}, {"": 0}
    for row, literal in enumerate(literals):
        for column, (part, test) in zip(range(ELEMENTS), conditions(literal.node), strict=False):
            family, flipped = signature(part, deck) & ~1, signature(part, deck) & 1
            exact[row, column] = 4 * signatures.setdefault(family, len(signatures)) + 2 * flipped + test
            subject = " ".join(sorted(attributes_read(part)))
            generous[row, column] = 4 * subjects.setdefault(subject, len(subjects))
    return {
        "elements": exact,
        "generous_elements": generous,
        "holders": _holders(exact),
        "generous_holders": _holders(generous),
        "signatures": np.array(list(signatures)),
        "subjects": np.array(list(subjects)),
    }


def _nodes(literals: Sequence[Literal]) -> dict[str, Array]:
    """Each literal's node pickled by itself: loading one is ten times quicker than parsing it."""
    pickles = [pickle.dumps(literal.node) for literal in literals]
    return {
        "nodes": np.frombuffer(b"".join(pickles), np.uint8),
        "node_ends": np.cumsum([0, *map(len, pickles)]),
    }


def _holders(elements: Array) -> Array:
    holds = np.zeros((elements.max() // 4 + 1, _padded(len(elements))), bool)
    holds[elements // 4, np.arange(len(elements))[:, None]] = True
    return packed(holds)


def _padded(literals: int) -> int:
    return literals + -literals % (64 * BLOCK)


def _listable(deck: Deck) -> dict[str, Array]:
    attributes, cards = listable(deck), len(deck.cards)
    value_of = np.array([[a.values.index(v) for v in a.of_card] for a in attributes], np.int64).reshape(
        -1, cards
    )
    set_bits, pattern_bits = np.full((2, len(attributes), LONGEST_PATTERN + 1), np.inf)
    for row, attribute in enumerate(attributes):
        count, choice = len(attribute.values), bits(salience(attribute) / sum(map(salience, attributes)))
        for size in range(2, count - 1) if count > 4 else ():
            set_bits[row, size] = math.log2(count * math.comb(count, size))
        for period in range(2, LONGEST_PATTERN + 1):
            pattern_bits[row, period] = choice + math.log2(period * 2.4) + period * math.log2(count)
    return {
        "value_of": value_of,
        "value_masks": packed(value_of[:, None, :] == np.arange(16)[:, None]),
        "value_counts": np.array([len(attribute.values) for attribute in attributes], np.int64),
        "set_bits": set_bits,
        "pattern_bits": pattern_bits,
    }
