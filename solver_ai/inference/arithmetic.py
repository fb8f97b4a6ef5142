"""`Arithmetic`, the proposer of rules of one condition that is too unusual for the library.

It enumerates some hundred thousand arithmetic terms bottom-up, as one circuit, evaluates each on the table's
cards, and reads the limits off the values, so that none has to be tried. It also tries k-of-n rules, on how
many of three plain conditions hold.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, combinations, product
from threading import get_ident
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..cards.layout import Layout
from ..prior.conditions import predicates_of
from ..prior.grammar import forms_of
from ..prior.productions import ANY_NUMBER, ANY_TRUTH, BODY, Group, KOfN, Pair, Symbol, has_holes
from ..prior.situations import Situations, sample_of, situations_of
from ..prior.weights import Weights
from ..rules import nodes as n
from ..rules.bounds import may_overflow
from ..rules.bytecode import bytecode_of
from ..rules.editing import apply, equals, in_range
from ..rules.machine import verdicts_along
from ..rules.nodes import Feature, Node, negated
from ..rules.probes import PROBES
from ..rules.rule import Rule
from ..support import simd
from ..support.jit import Array, inline, kernel, lowest_bit
from ..support.simd import LANES, filled, load
from . import circuit as c
from .circuit import (
    OPS,
    SITUATIONS,
    Circuit,
    CircuitBuilder,
    CircuitState,
    OutOfCircuit,
    evaluate_nodes,
    new_circuit_state,
)
from .library import packed
from .proposers import Priced, Proposer, Standing

AT_A_TIME = 4  # values; so few are enough to rule out most terms
LIBRARY_BITS = 24.0  # survivors this cheap leave it nothing to add
OUTWEIGHED_BITS = 4.0  # past the survivors' cost, a proposal could not lead
LEAST_SAID = 3.0  # bits, that it takes to say anything of a term
MOST_SUBJECTS, MOST_SAID = 4, 2  # that it proposes at once, and says of each
COUNTING_BITS = 2  # each triple of conditions can be counted in four ways
MOST_BITS = 34
_SIGNS = {op: sign for sign, op in OPS.items()}
# A node of 0 or more is a place among the leaves; any other is the complement of a place among the rest.
Listing = tuple[Array, Array]  # [term] nodes and bits, cheapest first
_NOTHING: Listing = np.zeros(0, np.int64), np.zeros(0)
Found = Iterator[tuple[Node, float]]  # conditions, with roughly their bits


class Terms(NamedTuple):
    """The grammar's numeric subjects as one circuit, cheapest first. A pair is listed as its difference."""

    circuit: c.Circuit
    nodes: Array  # [term]
    bits: Array  # [term]
    pairs: Array  # [term] whether it is a pair
    leaves: dict[int, Node]  # by node

    def tree(self, node: int) -> Node:
        """The syntax tree of a node of the circuit."""
        if node in self.leaves:
            return self.leaves[node]
        op, _, left, right, *_ = self.circuit.nodes[node].tolist()
        if op == c.ABS:
            return apply("abs", self.tree(left >> 1))
        return apply(_SIGNS[op], self.tree(left >> 1), self.tree(right >> 1))


@lru_cache(maxsize=4)
def _terms_of(deck: Deck, weights: Weights, most: int) -> Terms:
    """About the `most` likeliest terms of a deck's grammar."""
    lowering, room = CircuitBuilder(deck), int(math.log2(most))
    while True:
        lister = _Lister(deck, weights, lowering)
        nodes, bits = lister.listing(BODY, room)
        if 1.6 * len(nodes) > most or room >= MOST_BITS:
            break
        room += max(int(math.log2(most / (2 * len(nodes) + 1))), 1)  # a bit more at most doubles them
    return lister.finished(nodes[:most], bits[:most])


class _Lister:
    """Enumerates terms bottom-up, whole arrays at a time, which takes well under a second."""

    def __init__(self, deck: Deck, weights: Weights, lowering: CircuitBuilder) -> None:
        self.productions, self.lowering = forms_of(deck, weights).conditions.productions, lowering
        self.listed: dict[Symbol, tuple[float, Listing]] = {}
        self.leaves: dict[int, Node] = {}
        self.made: list[Array] = [np.zeros((0, 4), np.int64)]  # [node, op | left | right | is a pair]
        self.count = 0

    def listing(self, template: Node, room: float) -> Listing:
        """A template's fillings within so many bits."""
        if isinstance(template, Symbol):
            if self.listed.get(template, (0.0,))[0] < room and template not in (ANY_NUMBER, ANY_TRUTH):
                self.listed[template] = room, self._of_symbol(template, room)
            nodes, bits = self.listed.get(template, (0, _NOTHING))[1]
            return nodes[: (end := np.searchsorted(bits, room, "right"))], bits[:end]
        if isinstance(template, Group) and not isinstance(template, Pair):
            return _NOTHING
        if template.head == "abs" and has_holes(template):
            nodes, bits = self.listing(template.parts[0], room)
            return self._make(c.ABS, nodes, nodes, False), bits
        if isinstance(template, Pair) or has_holes(template):
            return self._of_two(template.head, template.parts[0], template.parts[1], room)
        with suppress(OutOfCircuit):
            if isinstance(template, Feature) or not template.is_condition:
                self.leaves[node := self.lowering.number(template) >> 1] = template
                return np.array([node]), np.zeros(1)
        return _NOTHING

    def finished(self, nodes: Array, bits: Array) -> Terms:
        """The `Terms` for a listing: the leaves' circuit, followed by the nodes that were made."""
        leaves, made = self.lowering.circuit(), np.concatenate(self.made)

        def place(nodes: Array) -> Array:
            return np.where(nodes >= 0, nodes, len(leaves.nodes) + ~nodes)

        more = np.zeros(len(made), c.NODE)
        more["op"], more["left"], more["right"] = made[:, 0], 2 * place(made[:, 1]), 2 * place(made[:, 2])
        more["row"] = leaves.nodes["row"].max() + 1 + np.arange(len(made))
        pairs = np.append(np.zeros(len(leaves.nodes), bool), made[:, 3] > 0)[place(nodes)]
        return Terms(
            leaves._replace(nodes=np.append(leaves.nodes, more)), place(nodes), bits, pairs, self.leaves
        )

    def _of_symbol(self, symbol: Symbol, room: float) -> Listing:
        found = [_NOTHING]
        for template, way in self.productions(symbol):
            if way.bits < room:
                nodes, bits = self.listing(template, room - way.bits)
                found.append((nodes, bits + way.bits))
        nodes, bits = map(np.concatenate, zip(*found, strict=True))
        return nodes[order := np.argsort(bits, kind="stable")], bits[order]

    def _of_two(self, sign: str, one: Node, other: Node, room: float) -> Listing:
        (lefts, left_bits), (rights, right_bits) = self.listing(one, room), self.listing(other, room)
        counts = np.searchsorted(right_bits, room - left_bits, "right")
        left = np.repeat(np.arange(len(lefts)), counts)
        right = np.arange(len(left)) - np.repeat(np.cumsum(counts) - counts, counts)
        order = np.argsort(bits := left_bits[left] + right_bits[right], kind="stable")
        nodes = self._make(
            OPS.get(sign, c.SUBTRACT), lefts[left[order]], rights[right[order]], sign == "pair"
        )
        return nodes, bits[order]

    def _make(self, op: int, lefts: Array, rights: Array, pair: bool) -> Array:
        self.made.append(np.column_stack(np.broadcast_arrays(op, lefts, rights, pair)))
        self.count += len(lefts)
        return ~np.arange(self.count - len(lefts), self.count)


class Arithmetic(Proposer):
    """From `first_card` on, proposes ranges of the `terms` likeliest subjects of a grammar, and k-of-n rules.

    It tries `caution` bits fewer than the ways to order the table's verdicts: with more, most of those that
    fit the cards would do so by chance.
    """

    every, least_cost = 3, LIBRARY_BITS

    def __init__(self, weights: Weights, terms: int, caution: int, first_card: int) -> None:
        self.weights, self.terms, self.caution, self.first_card = weights, terms, caution, first_card

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterator[Priced]:
        layout, table = standing.layout, situations_of(standing.layout)
        verdicts = np.array(layout.accepted)
        tries = math.comb(len(layout), len(layout.main_trail)) >> self.caution
        found = list(_fitting_k_of_n(layout, table, self.weights, tries >> COUNTING_BITS))
        found += self._ranges(table, verdicts, standing.cost, tries)
        for node, bits in found:
            if bits < standing.cost + OUTWEIGHED_BITS and not may_overflow(node, layout.deck):
                yield Priced(Rule(node, layout.deck), bits)

    def _ranges(self, table: Situations, verdicts: Array, most_bits: float, tries: int) -> Found:
        terms = _terms_of(table.deck, self.weights, self.terms)
        nodes = terms.nodes[: min(np.searchsorted(terms.bits, most_bits - LEAST_SAID), tries)]
        scratch = self._bench(table)
        for place in _splitting(terms.circuit, scratch, nodes, terms.pairs, packed(verdicts)[0]).tolist():
            for tree, bits in _fitting(_subject(terms, place), table, verdicts):
                yield tree, terms.bits[place] + bits

    def _bench(self, table: Situations) -> CircuitState:
        scratch = _bench_for(table.deck, self.weights, self.terms, get_ident())
        turns = min(len(table.cards), SITUATIONS)
        scratch.cards[:turns], scratch.lengths[:turns] = table.cards[:turns], table.lengths[:turns]
        scratch.trail[:turns], scratch.setting["situations"] = table.trails[0, :turns], turns
        return scratch


@lru_cache(maxsize=4)
def _bench_for(deck: Deck, weights: Weights, terms: int, thread: int) -> CircuitState:
    return new_circuit_state(_terms_of(deck, weights, terms).circuit, SITUATIONS)


def _subject(terms: Terms, place: int) -> Node:
    tree = terms.tree(int(terms.nodes[place]))
    return Pair(tree.parts) if terms.pairs[place] else tree


@kernel
def _splitting(circuit: Circuit, scratch: CircuitState, nodes: Array, pairs: Array, yes: int) -> Array:
    """The first few terms whose values put the accepted or the rejected cards in a range of their own."""
    found, count, turns = np.empty(MOST_SUBJECTS, np.int64), 0, scratch.setting[0]["situations"]
    everything, worked = (1 << turns) - 1 if turns < SITUATIONS else -1, 1
    for place in range(len(nodes)):
        node = nodes[place]
        if node >= worked:
            evaluate_nodes(circuit, scratch, worked, node + 1)
            worked = node + 1
        row, known = circuit.nodes[node]["row"], everything & ~scratch.sure[2 * node]
        if everything & ~known & ~yes:  # what is unknown is accepted
            continue
        for side in (known & yes, known & ~yes):
            if side and side != known and _lie_apart(scratch, row, side, known & ~side, pairs[place]):
                found[count], count = place, count + 1
                break
        if count == len(found):
            break
    return found[:count]


@inline
def _lie_apart(scratch: CircuitState, row: int, turns: int, others: int, pair: bool) -> bool:
    """Whether a row's values on some turns span a range that holds none of those on the others."""
    low, high, rest = 2**31, -(2**31), turns
    while rest:
        for _ in range(AT_A_TIME):
            value, rest = scratch.values[row, lowest_bit(rest if rest else turns)], rest & rest - 1
            low, high = min(low, value), max(high, value)
        for lane in range(0, scratch.setting[0]["situations"], LANES):
            values = load(scratch.values, SITUATIONS * row + lane)
            if simd.at_most(filled(low), values) & simd.at_most(values, filled(high)) & others >> lane:
                return False
    return low >= 0 or high <= 0 or not pair  # a pair can only be split at zero


def _fitting(subject: Node, table: Situations, verdicts: Array) -> list[tuple[Node, float]]:
    """The likeliest few comparisons and ranges that judge the table as the Master did, with their bits."""
    first = subject.parts[0] if isinstance(subject, Pair) else subject
    if isinstance(first, n.Feature) and table.deck.attributes[first.attribute].kind != "number":
        return []  # the library has all that there is to say of words
    if isinstance(subject, Pair):
        said = [apply(sign, *subject.parts) for sign in ("==", "!=", "<", "<=", ">", ">=")]
        return [(tree, LEAST_SAID + 1) for tree in said if ((table.truths(tree) > 0) == verdicts).all()]
    values, usual = table.values(subject), sample_of(table.deck).values(subject)
    found, end_bits = [], math.log2(len(np.unique(usual)))
    for inside in (True, False):
        own, others = (values[(verdicts == side) & ~np.isnan(values)] for side in (inside, not inside))
        if not len(own) or ((others >= own.min()) & (others <= own.max())).any():
            continue
        # Each end may lie anywhere up to the nearest value of the other side.
        lows = [end and -end for end in _ends(-usual, -own.min(), -others)]
        highs = _ends(usual, own.max(), others)
        for low, high in product(lows, highs):
            if tree := _between(subject, low, high, table.deck):
                ends = 2 if isinstance(tree, n.Member) else 1
                found.append((tree if inside else n.negated(tree), LEAST_SAID + ends * end_bits))
    return found[:MOST_SAID]


def _between(subject: Node, low: int | None, high: int | None, deck: Deck) -> Node | None:
    """The condition that a subject lies in a range, which needs at least one end."""
    if low is None:
        return None if high is None else apply("<=", subject, high)
    if high is None:
        return apply(">=", subject, low)
    return equals(subject, low, deck) if low == high else in_range(subject, low, high)


def _ends(usual: Array, highest: float, others: Array) -> list[int | None]:
    """The first two places for the top of a range; None if it needs no top."""
    if not (above := others[others > highest]).size:
        return [None]
    return np.unique(usual[(usual >= highest) & (usual < above.min())])[:2].astype(int).tolist()


MOST_PLAIN, MOST_FOUND = 48, 2
SAYING_BITS = 8.0  # that a count of three conditions costs, beyond theirs


class Triples(NamedTuple):
    """A deck's plain conditions, and the triples of them that a k-of-n rule can count."""

    plain: list[Node]
    opposites: tuple[Array, Array]  # [word] their negations' bytecode, end to end, and [plain] ends
    places: Array  # [triple, first | second | third] in `plain`, likeliest triple first
    bits: Array  # [triple] of its conditions


def _fitting_k_of_n(layout: Layout, table: Situations, weights: Weights, most: int) -> Found:
    """The likeliest few k-of-n rules that judge the layout as the Master did, among `most` triples."""
    (plain, opposites, places, bits), verdicts = _triples(layout.deck, weights), np.array(layout.accepted)
    if not places.size or not most:
        return
    rejected = ~verdicts_along(*opposites, layout.deck.table, table.cards.astype(np.uint8), verdicts)
    holds = packed(rejected)[:, 0]  # surely, as its opposite would reject the card
    # The first card may have nothing to be held against.
    yes, asked = packed(verdicts)[0], packed(table.lengths > 0)[0]
    for triple in _counting_fits(holds, places[:most], yes, asked).tolist():
        _, options = predicates_of(
            KOfN(tuple(plain[place] for place in places[triple])), sample_of(table.deck)
        )
        for said in options.values():
            for tree, _ in said():
                if ((table.truths(tree) > 0) == verdicts).all():
                    yield tree, SAYING_BITS + bits[triple]


@kernel
def _counting_fits(holds: Array, triples: Array, yes: int, asked: int) -> Array:
    """The first few `triples` of which most, few, just one or just two hold on the accepted turns alone."""
    found, count = np.empty(MOST_FOUND, np.int64), 0
    for triple in range(len(triples)):
        a, b, c = holds[triples[triple, 0]], holds[triples[triple, 1]], holds[triples[triple, 2]]
        most, odd = a & b | a & c | b & c, a ^ b ^ c
        for way in (most, ~most, odd & ~most, most & ~odd):
            if (way ^ yes) & asked == 0 and count < MOST_FOUND:
                found[count], count = triple, count + 1
                break
    return found[:count]


@lru_cache(maxsize=4)
def _triples(deck: Deck, weights: Weights) -> Triples:
    plain = forms_of(deck, weights).conditions.likeliest(Symbol("plain"), MOST_PLAIN, 12)
    triples = np.array(list(combinations(range(len(plain)), 3)), int).reshape(-1, 3)
    # Where one condition settles another, counting them says no more than an `and` or an `or` would.
    truths = np.array([sample_of(deck).truths(tree) for tree in plain]).reshape(len(plain), PROBES)
    sides = (truths == 0).astype(int), (truths == 2).astype(int)
    apart = np.all([one @ other.T for one, other in product(sides, sides)], axis=0)
    triples = triples[apart[triples, np.roll(triples, 1, axis=1)].all(axis=1)]
    bits = np.array(list(plain.values()))[triples].sum(axis=1)
    codes = [bytecode_of(negated(tree)) for tree in plain]
    opposites = np.array([*chain(*codes)], np.int64), np.cumsum([*map(len, codes)], dtype=np.int64)
    return Triples(list(plain), opposites, triples[np.argsort(bits, kind="stable")], np.sort(bits))
