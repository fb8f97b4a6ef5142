"""Turning a grammar's likeliest conditions into the arrays of a library."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.forms import Forms
from ...hypotheses.selectors import MOST_ARMS
from ...rules import nodes as n
from ...rules.bytecode import words_of
from ...rules.elements import ATTRIBUTES, SIGNATURE, Element, conditions, element_rows
from ...rules.probes import signature
from ...support.kernels import Array
from ...support.lanes import LANES
from . import arrays as a
from .allowing import tabulate
from .circuit import Circuit, new_bench
from .elements import element_codes
from .listing import Meaning, Side, bits, meanings_of
from .lowering import ALWAYS, NEVER, Lowering, OutOfCircuit, in_runs

MOST_TESTS, MOST_ALIKE, MOST_TABLED_WORDS = 3_000, LANES, 1 << 19
_LIMITS = (np.arange(a.QUARTERS) + 1) / 4


def build_arrays(forms: Forms) -> dict[str, Array]:
    """Every array of a library, by name. Takes some seconds."""
    deck, lowering = forms.conditions.deck, Lowering(forms.conditions.deck)
    meanings, wires, node_ends = dict[int, Meaning](), [NEVER, ALWAYS, ALWAYS, NEVER], [1]
    for key, meaning in meanings_of(forms).items():
        with suppress(OutOfCircuit):
            wire = lowering.condition(meaning.sides[0].tree)
            meanings[key] = meaning
            wires += wire, wire ^ 1
            node_ends.append(len(lowering.nodes))
    constants = [Side(tree, None) for tree in (n.FALSE, n.TRUE, n.TRUE, n.FALSE)]
    sides = constants + [side for meaning in meanings.values() for side in meaning.sides]
    needed = np.searchsorted([meaning.need for meaning in meanings.values()], _LIMITS, "right")
    numbers = {key: a.FIRST_REAL + 2 * place for place, key in enumerate(meanings)}
    signatures = [0] * a.FIRST_REAL + [key + side for key in meanings for side in (0, 1)]
    selectors, cases = _selectors(forms, numbers)
    labels = [n.Member(case.parts[:1], spans) for case in cases for spans in (case.labels * 2)[:MOST_ARMS]]
    literals = [side.tree for side in sides] + labels
    nodes_within = np.array(node_ends)[needed]
    circuit, renumbered = in_runs(lowering.circuit(), nodes_within)
    return {
        "literals_within": a.FIRST_REAL + 2 * needed,
        "nodes_within": nodes_within,
        "sample": _sample(meanings),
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
    return packed(np.pad(allowed, [(a.FIRST_REAL, 0), (0, 0)]))


def _judging(circuit: Circuit, wires: Array, sides: list[Side]) -> dict[str, Array]:
    cards, words = circuit.cards, -(-circuit.cards // 64)
    near = (literal for literal, side in enumerate(sides) if side.tree.reads <= {"card", "prev"})
    chosen = np.array(list(islice(near, MOST_TABLED_WORDS // (cards + 1) // words)))
    tabled, after_prev = (
        np.full(len(sides), -1, np.int32),
        np.empty((len(chosen), cards + 1, words), np.int64),
    )
    judging = a.Judging(circuit, np.array(wires, np.uint32), tabled, after_prev)
    tabulate(judging, new_bench(circuit, 1), chosen)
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
    literals = np.array(rows, a.LITERAL)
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
    unfit = (partners >> 1 == bodies[:, None] >> 1) | (partners == a.NEVER)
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

    return {"steps": record(a.STEP, "rule", "rest"), "branches": record(a.BRANCH, "else", "arm")}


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
    codes, elements, counts = [words_of(node) for node in nodes], list[Element](), [0]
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
        "elements": element_codes(rows, starts, pairs, False, a.ELEMENTS),
        "generous_elements": element_codes(rows, starts, topics, True, a.ELEMENTS),
    }
