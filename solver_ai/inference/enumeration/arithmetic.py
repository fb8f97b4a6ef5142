"""The proposer of rules of one unusual condition. It works out each term on the table's own cards, and
reads the limits off the values, so that none has to be tried.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from threading import get_ident

import numpy as np

from ...cards.deck import Deck
from ...hypotheses.situations import Situations, sample_of, situations_of
from ...hypotheses.templates import Pair
from ...hypotheses.weights import Weights
from ...rules import nodes as n
from ...rules.bounds import may_overflow
from ...rules.builders import apply, equals, in_range
from ...rules.nodes import Node
from ...rules.rule import Rule
from ...support import lanes
from ...support.kernels import Array, inline, kernel, lowest_bit
from ...support.lanes import LANES, filled, load
from ..library.building import packed
from ..library.circuit import SITUATIONS, Bench, Circuit, new_bench, work_out
from ..proposer import Priced, Proposer, Standing
from .several import Found, fitting_threes
from .terms import Terms, terms_of

AT_A_TIME = 4  # values; so few are enough to rule out most terms
LIBRARY_BITS = 24.0  # survivors this cheap leave it nothing to add
OUTWEIGHED_BITS = 4.0  # past the survivors' cost, a proposal could not lead
LEAST_SAID = 3.0  # bits, that it takes to say anything of a term
MOST_SUBJECTS, MOST_SAID = 4, 2  # that it proposes at once, and says of each
COUNTING_BITS = 2  # each three of conditions can be counted in four ways


class Arithmetic(Proposer):
    """From `first_card` on, tries the `terms` likeliest subjects of a grammar, but `caution` bits fewer than
    the ways to order the table's verdicts: with more, most that fit the cards would do so by chance.
    """

    every, least_cost = 3, LIBRARY_BITS

    def __init__(self, weights: Weights, terms: int, caution: int, first_card: int) -> None:
        self.weights, self.terms, self.caution, self.first_card = weights, terms, caution, first_card

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterator[Priced]:
        layout, table = standing.layout, situations_of(standing.layout)
        verdicts = np.array(layout.accepted)
        tries = math.comb(len(layout), len(layout.main_trail)) >> self.caution
        found = list(fitting_threes(layout, table, self.weights, tries >> COUNTING_BITS))
        found += self._ranges(table, verdicts, standing.cost, tries)
        for node, bits in found:
            if bits < standing.cost + OUTWEIGHED_BITS and not may_overflow(node, layout.deck):
                yield Priced(Rule(node, layout.deck), bits)

    def _ranges(self, table: Situations, verdicts: Array, most_bits: float, tries: int) -> Found:
        terms = terms_of(table.deck, self.weights, self.terms)
        nodes = terms.nodes[: min(np.searchsorted(terms.bits, most_bits - LEAST_SAID), tries)]
        bench = self._bench(table)
        for place in _splitting(terms.circuit, bench, nodes, terms.pairs, packed(verdicts)[0]).tolist():
            for tree, bits in _fitting(_subject(terms, place), table, verdicts):
                yield tree, terms.bits[place] + bits

    def _bench(self, table: Situations) -> Bench:
        bench = _bench_for(table.deck, self.weights, self.terms, get_ident())
        turns = min(len(table.cards), SITUATIONS)
        bench.cards[:turns], bench.lengths[:turns] = table.cards[:turns], table.lengths[:turns]
        bench.trail[:turns], bench.setting["situations"] = table.trails[0, :turns], turns
        return bench


@lru_cache(maxsize=4)
def _bench_for(deck: Deck, weights: Weights, terms: int, thread: int) -> Bench:
    return new_bench(terms_of(deck, weights, terms).circuit, SITUATIONS)


def _subject(terms: Terms, place: int) -> Node:
    tree = terms.tree(int(terms.nodes[place]))
    return Pair(tree.parts) if terms.pairs[place] else tree


@kernel
def _splitting(circuit: Circuit, bench: Bench, nodes: Array, pairs: Array, yes: int) -> Array:
    """The first few terms whose values put the accepted or the rejected cards in a range of their own."""
    found, count, turns = np.empty(MOST_SUBJECTS, np.int64), 0, bench.setting[0]["situations"]
    everything, worked = (1 << turns) - 1 if turns < SITUATIONS else -1, 1
    for place in range(len(nodes)):
        node = nodes[place]
        if node >= worked:
            work_out(circuit, bench, worked, node + 1)
            worked = node + 1
        row, known = circuit.nodes[node]["row"], everything & ~bench.sure[2 * node]
        if everything & ~known & ~yes:  # what is unknown is accepted
            continue
        for side in (known & yes, known & ~yes):
            if side and side != known and _lie_apart(bench, row, side, known & ~side, pairs[place]):
                found[count], count = place, count + 1
                break
        if count == len(found):
            break
    return found[:count]


@inline
def _lie_apart(bench: Bench, row: int, turns: int, others: int, pair: bool) -> bool:
    """Whether a row's values on some turns span a range that holds none of those on the others."""
    low, high, rest = 2**31, -(2**31), turns
    while rest:
        for _ in range(AT_A_TIME):
            value, rest = bench.values[row, lowest_bit(rest if rest else turns)], rest & rest - 1
            low, high = min(low, value), max(high, value)
        for lane in range(0, bench.setting[0]["situations"], LANES):
            values = load(bench.values, SITUATIONS * row + lane)
            if lanes.at_most(filled(low), values) & lanes.at_most(values, filled(high)) & others >> lane:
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
