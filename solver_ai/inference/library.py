"""The library: a deck's likeliest conditions under the grammar, as arrays, built once and kept on disk.

A *literal* is a condition or its opposite, numbered so that those two differ in the last bit. Every
hypothesis that the search finds, and every idea of a simulated person, is put together from literals.
"""

import hashlib
import math
import os
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from ..cards.deck import Deck
from ..cards.deck_files import DeckLike, load_deck
from ..prior.forms import MOST_ARMS, Forms
from ..prior.grammar import forms_of
from ..prior.productions import BODY, TEST
from ..prior.weights import Weights, standard_weights
from ..rules import nodes as n
from ..rules.bytecode import bytecode_of
from ..rules.editing import inverted
from ..rules.elements import ATTRIBUTES, IS_TEST, SIGNATURE, Element, conditions, element_rows
from ..rules.nodes import Node
from ..rules.probes import signature, signature_of
from ..rules.rule import Rule, parse_rule
from ..support.cache import cache_folder, used
from ..support.jit import Array, helper, inline, kernel, lean_kernel
from ..support.simd import LANES
from .circuit import (
    FALSE_WIRE,
    NODE,
    SITUATIONS,
    TRUE_WIRE,
    Circuit,
    CircuitBuilder,
    CircuitState,
    OutOfCircuit,
    new_circuit_state,
    sorted_by_operation,
    surely,
)

NEVER, ALWAYS, FREE = 0, 1, 2  # the first literals; FREE is a branch that accepts anything
FIRST_REAL = 4
ELEMENTS = 3  # of a literal that feedback is matched against
QUARTERS = 256  # entries in a table by quarter bits
TEST_DELAY = 4.0  # a test needs a body too, so it is wanted that many bits later than a body of its cost
STEP = np.dtype([(name, np.float64) for name in ("single", "and", "or", "if_then", "if_else", "case")])
BRANCH = np.dtype([(name, np.float64) for name in ("opposite", "free", "alike", "other")])
LITERAL = np.dtype(
    [
        ("body_bits", np.float32),  # infinite if it is never a body
        ("test_bits", np.float32),
        ("predicate_bits", np.float32),  # once its subject is given
        ("subject", np.int32),
    ]
)


class Judging(NamedTuple):
    """Arrays for computing which cards a literal allows."""

    circuit: Circuit
    wires: Array  # [literal]
    tabled: Array  # [literal] its place in `after_prev`, or -1 if it looks further back or is seldom needed
    after_prev: Array  # [place; previous card + 1, or 0 for none; word] the cards allowed, as bits


class Literals(NamedTuple):
    """Each literal as the referee reads a rule, so that guesses can be joined from them.

    After the literals come four labels for each selector, worded as in its `case`.
    """

    code: Array  # end to end
    code_starts: Array  # [literal] and one more, for the end
    rows: Array  # [element, COLUMNS] end to end
    row_starts: Array  # [literal] and one more


class Costs(NamedTuple):
    """The prior, in bits. Literals are numbered in the order that a deepening search needs them."""

    literals: Array  # [literal] LITERAL
    steps: Array  # [first step | a later one] STEP
    branches: Array  # [after `then` | in a `case`] BRANCH
    bodies: Array  # [rank] literals, cheapest first
    body_bits: Array  # [rank]
    partner_bits: Array  # [rank] the cheapest other predicate of its subject, but for its opposite
    bodies_within: Array  # [quarter bits] how many bodies cost no more
    tests: Array  # [rank] literals, cheapest first, each standing for its opposite too
    test_bits: Array  # [rank] of the two together
    literals_within: Array  # [quarter bits] how many literals those bodies and tests need
    nodes_within: Array  # [quarter bits] and how many nodes of the circuit
    alike: Array  # [subject, place] its literals, cheapest predicate first; NEVER past the end
    sample: Array  # [literal, word] what it allows in random situations, to spot one that implies another
    selectors: Array  # [selector, arm] the test of each arm, NEVER past the end; cheapest selector first
    selector_bits: Array  # [selector]


STALE = -1  # as `scratch.setting`'s word: its situations are yet to be laid out


@inline
def look_after(scratch: CircuitState, length: int) -> None:
    """Turn to the cards that might follow `scratch.trail[:length]`."""
    scratch.setting[0]["length"], scratch.setting[0]["word"] = length, STALE


@inline
def allowed(judging: Judging, scratch: CircuitState, literal: int, word: int) -> int:
    """One word of those cards that a literal allows, as bits."""
    length, place = scratch.setting[0]["length"], judging.tabled[literal]
    if place >= 0:
        return judging.after_prev[place, scratch.trail[length - 1] + 1 if length else 0, word]
    return _worked_out(judging, scratch, literal, word)


@helper
def _worked_out(judging: Judging, scratch: CircuitState, literal: int, word: int) -> int:
    setting, first = scratch.setting[0], SITUATIONS * word
    cards = min(judging.circuit.cards - first, SITUATIONS)
    if setting["word"] != word:
        setting["word"], setting["situations"], setting["clock"] = word, cards, setting["clock"] + 1
        setting["alike"] = True
    ruled_out = surely(judging.circuit, scratch, judging.wires[literal] ^ 1)
    return ~ruled_out & ((1 << cards) - 1 if cards < SITUATIONS else -1)


@lean_kernel
def tabulate(judging: Judging, scratch: CircuitState, literals: Array) -> None:
    """Fill `judging.after_prev` for some literals that read only the card and the previous one."""
    for before in range(judging.after_prev.shape[1]):
        scratch.trail[0] = max(before - 1, 0)
        look_after(scratch, min(before, 1))
        for word in range(judging.after_prev.shape[2]):
            for place in range(len(literals)):
                judging.after_prev[place, before, word] = _worked_out(judging, scratch, literals[place], word)


@kernel
def element_codes(rows: Array, starts: Array, known: Array, generous: bool, most: int) -> Array:
    """[rule, place] the codes of the first `most` elements of some rules, whose `rows` lie end to end.

    A code is 4 * a pair of opposite elements + 2 * its side + is a test, with pairs numbered from 1 as in the
    sorted `known`. For a `generous` Master it is 4 * its attributes. 0 pads, and stands for the unknown.
    """
    codes = np.zeros((len(starts) - 1, most), np.uint32)
    for rule in range(len(codes)):
        for place in range(min(starts[rule + 1] - starts[rule], most)):
            row, low, high = rows[starts[rule] + place], 0, len(known) - 1
            key = row[ATTRIBUTES] if generous else row[SIGNATURE] >> 1
            while low < high:  # numba's own `searchsorted` takes a second to compile
                middle = (low + high) // 2
                low, high = (middle + 1, high) if known[middle] < key else (low, middle)
            if known[low] == key:
                side, test = row[SIGNATURE] & 1, row[IS_TEST]
                codes[rule, place] = 4 * (low + 1) + (0 if generous else 2 * side + test)
    return codes


# So many subjects and wordings are looked at, as bodies and as tests. That bounds the time for any deck.
BODIES, TESTS = (3_000, 28_000), (600, 3_000)
MOST_MEANINGS, MOST_BITS = 12_000, 26.0
SELECTOR_NEED = 10.0  # bits of budget, well below the cost of any `case`


@dataclass(slots=True)
class Side:
    """A condition or its opposite, in its likeliest wording, with the chances of all its wordings."""

    tree: Node
    subject: Node | None
    predicate_bits: float = math.inf
    as_body: float = 0.0
    as_test: float = 0.0
    wording: float = 0.0  # the chance of `tree` itself


@dataclass(slots=True)
class Meaning:
    """A pair of opposite literals."""

    sides: tuple[Side, Side]
    sample: bytes  # the first side's truth in the first situations of the sample
    need: float = math.inf  # the budget from which a search may use it


def meanings_of(forms: Forms) -> dict[int, Meaning]:
    """By the key of the first side, in order of need."""
    conditions, found = forms.conditions, dict[int, Meaning]()

    def side_of(tree: Node, subject: Node | None) -> Side | None:
        truths = conditions.sample.truths(tree)
        key = signature_of(truths)
        if key & ~1 not in found:
            if truths.min() > 0 or truths.max() < 2:  # it tells no cards apart
                return None
            sides = Side(tree, subject), Side(inverted(tree), subject)
            found[key & ~1] = Meaning(
                sides[::-1] if key & 1 else sides, (2 - truths if key & 1 else truths)[:256].tobytes()
            )
        return found[key & ~1].sides[key & 1]

    for role, (subjects, wordings) in ((BODY, BODIES), (TEST, TESTS)):
        for listed in islice(conditions.in_order(conditions.likeliest(role, subjects, MOST_BITS)), wordings):
            if listed.bits <= MOST_BITS and (side := side_of(listed.tree, listed.subject)):
                chance = 2**-listed.bits
                side.as_body, side.as_test = (
                    side.as_body + chance * (role == BODY),
                    side.as_test + chance * (role == TEST),
                )
                if chance > side.wording:
                    side.tree, side.subject, side.predicate_bits, side.wording = *listed[:3], chance
    for test in _selector_tests(forms):
        if side_of(test, None):
            found[signature(test, conditions.deck) & ~1].need = SELECTOR_NEED
    for meaning in found.values():
        one, other = meaning.sides
        as_body, as_test = bits(max(one.as_body, other.as_body)), bits(one.as_test + other.as_test)
        meaning.need = min(meaning.need, as_body, as_test + TEST_DELAY)
    return dict(sorted(found.items(), key=lambda item: item[1].need)[:MOST_MEANINGS])


def bits(chance: float) -> float:
    """The description length of something this likely."""
    return -math.log2(chance) if chance > 0 else math.inf


def _selector_tests(forms: Forms) -> Iterator[Node]:
    return (test for selector, _ in forms.selector_bits() for test in selector.tests)


MOST_TESTS, MOST_ALIKE, MOST_TABLED_WORDS = 3_000, LANES, 1 << 19
_LIMITS = (np.arange(QUARTERS) + 1) / 4


def build_arrays(forms: Forms) -> dict[str, Array]:
    """Every array of a library, by name. Takes some seconds."""
    deck, lowering = forms.conditions.deck, CircuitBuilder(forms.conditions.deck)
    meanings, wires, node_ends = dict[int, Meaning](), [FALSE_WIRE, TRUE_WIRE, TRUE_WIRE, FALSE_WIRE], [1]
    for key, meaning in meanings_of(forms).items():
        with suppress(OutOfCircuit):
            wire = lowering.condition(meaning.sides[0].tree)
            meanings[key] = meaning
            wires += wire, wire ^ 1
            node_ends.append(len(lowering.nodes))
    constants = [Side(tree, None) for tree in (n.FALSE, n.TRUE, n.TRUE, n.FALSE)]
    sides = constants + [side for meaning in meanings.values() for side in meaning.sides]
    needed = np.searchsorted([meaning.need for meaning in meanings.values()], _LIMITS, "right")
    numbers = {key: FIRST_REAL + 2 * place for place, key in enumerate(meanings)}
    signatures = [0] * FIRST_REAL + [key + side for key in meanings for side in (0, 1)]
    selectors, cases = _selectors(forms, numbers)
    labels = [n.Member(case.parts[:1], spans) for case in cases for spans in (case.labels * 2)[:MOST_ARMS]]
    literals = [side.tree for side in sides] + labels
    nodes_within = np.array(node_ends)[needed]
    circuit, renumbered = sorted_by_operation(lowering.circuit(), nodes_within)
    return {
        "literals_within": FIRST_REAL + 2 * needed,
        "nodes_within": nodes_within,
        "sample": _sample(meanings),
        "signatures": np.array(signatures),
        **_judging(circuit, renumbered[wires], sides),
        **_costs(sides),
        **_forms(forms),
        **selectors,
        **_literals(literals, signatures + [signature(label, deck) for label in labels], deck),
    }


def packed(truths: Array) -> Array:
    """The last axis as 64-bit words."""
    count = truths.shape[-1]
    padded = np.zeros((*truths.shape[:-1], count + -count % 64), bool)
    padded[..., :count] = truths
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


def _sample(meanings: Mapping[int, Meaning]) -> Array:
    truths = np.frombuffer(b"".join(meaning.sample for meaning in meanings.values()), np.uint8)
    truths = truths.reshape(len(meanings), 1, -1)
    allowed = np.concatenate([truths > 0, truths < 2], axis=1).reshape(2 * len(meanings), -1)
    return packed(np.pad(allowed, [(FIRST_REAL, 0), (0, 0)]))


def _judging(circuit: Circuit, wires: Array, sides: list[Side]) -> dict[str, Array]:
    cards, words = circuit.cards, -(-circuit.cards // 64)
    near = (literal for literal, side in enumerate(sides) if side.tree.reads <= {"card", "prev"})
    chosen = np.array(list(islice(near, MOST_TABLED_WORDS // (cards + 1) // words)))
    tabled, after_prev = (
        np.full(len(sides), -1, np.int32),
        np.empty((len(chosen), cards + 1, words), np.int64),
    )
    judging = Judging(circuit, np.array(wires, np.uint32), tabled, after_prev)
    tabulate(judging, new_circuit_state(circuit, 1), chosen)
    tabled[chosen] = np.arange(len(chosen))
    return {
        "nodes": circuit.nodes,
        "tables": circuit.tables,
        "wires": judging.wires,
        "tabled": tabled,
        "after_prev": after_prev,
    }


def _costs(sides: list[Side]) -> dict[str, Array]:
    subjects: dict[n.Node | None, int] = {None: 0}
    rows = [
        (bits(s.as_body), bits(s.as_test), s.predicate_bits, subjects.setdefault(s.subject, len(subjects)))
        for s in sides
    ]
    literals = np.array(rows, LITERAL)
    bodies = np.argsort(literals["body_bits"], kind="stable")[: np.isfinite(literals["body_bits"]).sum()]
    pair_bits = -np.logaddexp2(-literals["test_bits"][::2], -literals["test_bits"][1::2])
    tests = np.argsort(pair_bits, kind="stable")[: min(np.isfinite(pair_bits).sum(), MOST_TESTS)]
    alike, filled = np.zeros((len(subjects), MOST_ALIKE), np.uint16), [0] * len(subjects)
    for literal in bodies[np.argsort(literals["predicate_bits"][bodies], kind="stable")].tolist():
        if filled[subject := rows[literal][3]] < MOST_ALIKE:
            alike[subject, filled[subject]] = literal
            filled[subject] += 1
    body_bits = literals["body_bits"][bodies].astype(float)
    partners = alike[literals["subject"][bodies], :3]
    unfit = (partners >> 1 == bodies[:, None] >> 1) | (partners == NEVER)
    return {
        "partner_bits": np.where(unfit, np.inf, literals["predicate_bits"][partners]).min(axis=1),
        "literals": literals,
        "bodies": np.pad(bodies, (0, LANES)).astype(np.uint16),
        "body_bits": np.pad(body_bits, (0, LANES), constant_values=1e6),
        "bodies_within": np.searchsorted(body_bits, _LIMITS, "right"),
        "tests": (2 * tests).astype(np.uint16),
        "test_bits": pair_bits[tests].astype(float),
        "alike": alike,
    }


def _forms(forms: Forms) -> dict[str, Array]:
    def record(kind: np.dtype, *choices: str) -> Array:
        return np.array(
            [tuple(forms.bits[c].get(name, 1e6) for name in kind.names or ()) for c in choices], kind
        )

    return {"steps": record(STEP, "rule", "rest"), "branches": record(BRANCH, "else", "arm")}


def _selectors(forms: Forms, numbers: Mapping[int, int]) -> tuple[dict[str, Array], list[n.Case]]:
    """The selectors whose tests are all literals, and a `case` on each with `true` for every arm."""
    deck, usable = forms.conditions.deck, []
    for selector, way in sorted(forms.selector_bits(), key=lambda pair: pair[1].bits):
        keys = [signature(test, deck) for test in selector.tests]
        if all(key & ~1 in numbers for key in keys):  # a number with gaps may lack a remainder
            tests = [numbers[key & ~1] + (key & 1) for key in keys]
            usable.append(([*tests, 0][:MOST_ARMS], way.bits, selector.case([n.TRUE] * len(tests))))
    selectors, costs, cases = zip(*usable, strict=True)
    texts = [case.text.replace("{", "{{").replace("}", "}}").replace(": true", ": {}") for case in cases]
    arrays = {"selectors": selectors, "selector_bits": costs, "selector_texts": texts}
    return {name: np.array(values) for name, values in arrays.items()}, list(cases)


def _literals(nodes: list[n.Node], signatures: list[int], deck: Deck) -> dict[str, Array]:
    """Each literal's text, code and elements."""
    codes, elements, counts = [bytecode_of(node) for node in nodes], list[Element](), [0]
    for node, own in zip(nodes, signatures, strict=True):
        for condition, test in conditions(node):
            sampled = own if condition is node else signature(condition, deck)
            elements.append(Element(condition, test, sampled))
        counts.append(len(elements))
    rows, starts = element_rows(elements, deck), np.array(counts)
    pairs, topics = np.unique(rows[:, SIGNATURE] >> 1), np.unique(rows[:, ATTRIBUTES])
    return {
        "texts": np.frombuffer("\n".join(node.text for node in nodes).encode(), np.uint8),
        "bindings": np.array([node.binding for node in nodes], np.uint8),
        "code": np.array([word for code in codes for word in code]),
        "code_starts": np.cumsum([0, *map(len, codes)]),
        "rows": rows,
        "row_starts": starts,
        "element_pairs": pairs,
        "element_topics": topics,
        "elements": element_codes(rows, starts, pairs, False, ELEMENTS),
        "generous_elements": element_codes(rows, starts, topics, True, ELEMENTS),
    }


_SOURCES = ("inference/library.py", "inference/circuit.py", "prior/*.py", "rules/*.py", "cards/*.py")


class Library:
    """The conditions that hypotheses are put together from."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        arrays = stored_arrays(deck.digest + weights.digest, lambda: build_arrays(forms_of(deck, weights)))
        self.deck, self.weights, self.words = deck, weights, -(-len(deck.cards) // 64)
        # A file forgets that records are aligned, and numba would compile the search again for them.
        circuit = Circuit(arrays["nodes"].view(NODE), arrays["tables"], len(deck.cards))
        self.judging = Judging(circuit, *(arrays[name] for name in Judging._fields[1:]))
        self.costs = Costs(*(arrays[name] for name in Costs._fields))
        self.literals = Literals(*(arrays[name] for name in Literals._fields))
        self.elements = arrays["elements"], arrays["generous_elements"]  # [generous][literal, place] codes
        self.signatures = arrays["signatures"]  # [literal]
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


def stored_arrays(key: str, build: Callable[[], dict[str, Array]], *sources: str) -> dict[str, Array]:
    """What `build` returns, kept on disk until `key`, the library's source or those `sources` change."""
    digest, root = hashlib.sha256(key.encode()), Path(__file__).parents[1]
    for source in sorted(file for pattern in (*_SOURCES, *sources) for file in root.glob(pattern)):
        digest.update(source.read_bytes())
    path = cache_folder() / f"space-{digest.hexdigest()[:16]}.npz"
    with FileLock(cache_folder() / "libraries.lock"):  # of workers that start together, one builds
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
            used(path, written=False)
            return dict(stored)
        arrays, partial = build(), path.with_name(f"{uuid.uuid4().hex}.npz")
        try:
            np.savez(partial, allow_pickle=False, **arrays)
            os.replace(partial, path)
            used(path)
        except OSError:  # a full disk only costs the next run a few seconds
            partial.unlink(missing_ok=True)
    return arrays


def simple_conditions(deck: DeckLike = None, count: int = 40) -> list[Rule]:
    """Building blocks for an agent's own hypotheses: the likeliest bodies and tests, without opposites."""
    return list(_simple_conditions(load_deck(deck), count))


@cache
def _simple_conditions(deck: Deck, count: int) -> list[Rule]:
    library = library_of(deck, standard_weights())
    bits = library.costs.literals["body_bits"]
    pairs = range(FIRST_REAL, len(bits), 2)[: max(count, 0)]
    return [parse_rule(library.texts[pair + int(bits[pair + 1] < bits[pair])], deck) for pair in pairs]
