"""A grammar's subjects far past those of its library, as one circuit: some hundred thousand numbers.

They are put together bottom-up and by the array, so that listing them takes well under a second.
"""

import math
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.grammar import forms_of
from ...hypotheses.productions import ANY_NUMBER, ANY_TRUTH, BODY
from ...hypotheses.templates import Group, Pair, Symbol, has_holes
from ...hypotheses.weights import Weights
from ...rules.builders import apply
from ...rules.nodes import Feature, Node
from ...support.kernels import Array
from ..library import circuit as c
from ..library.lowering import OPS, Lowering, OutOfCircuit

MOST_BITS = 34
_SIGNS = {op: sign for sign, op in OPS.items()}
# A node of 0 or more is a place among the leaves; any other is the complement of a place among the rest.
Listing = tuple[Array, Array]  # [term] nodes and bits, cheapest first
_NOTHING: Listing = np.zeros(0, np.int64), np.zeros(0)


class Terms(NamedTuple):
    """Subjects, cheapest first. A pair of numbers is listed as their difference."""

    circuit: c.Circuit
    nodes: Array  # [term]
    bits: Array  # [term]
    pairs: Array  # [term] whether it is a pair
    leaves: dict[int, Node]  # by node

    def tree(self, node: int) -> Node:
        """A node as a tree."""
        if node in self.leaves:
            return self.leaves[node]
        op, _, left, right, *_ = self.circuit.nodes[node].tolist()
        if op == c.ABS:
            return apply("abs", self.tree(left >> 1))
        return apply(_SIGNS[op], self.tree(left >> 1), self.tree(right >> 1))


@lru_cache(maxsize=4)
def terms_of(deck: Deck, weights: Weights, most: int) -> Terms:
    """About the `most` likeliest."""
    lowering, room = Lowering(deck), int(math.log2(most))
    while True:
        lister = _Lister(deck, weights, lowering)
        nodes, bits = lister.listing(BODY, room)
        if 1.6 * len(nodes) > most or room >= MOST_BITS:
            break
        room += max(int(math.log2(most / (2 * len(nodes) + 1))), 1)  # a bit more at most doubles them
    return lister.finished(nodes[:most], bits[:most])


class _Lister:
    def __init__(self, deck: Deck, weights: Weights, lowering: Lowering) -> None:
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
        """The circuit, with the nodes that were made after those of the leaves."""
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
