"""The proposer of rules of one unusual condition. It works out each term on the table's own cards, and
reads the limits, the set or the pattern off the values, so that none has to be tried.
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
from ...rules.builders import among, apply, constant, equals, in_range
from ...rules.nodes import Node
from ...rules.rule import Rule
from ...support import lanes
from ...support.kernels import Array, inline, kernel, lowest_bit
from ...support.lanes import LANES, filled, load
from ..library.building import packed
from ..library.circuit import SITUATIONS, Bench, Circuit, new_bench, work_out
from ..proposer import Proposer, Standing
from .several import fitting_threes
from .terms import Terms, terms_of

AT_A_TIME = 4  # values; so few are enough to rule out most terms
LIBRARY_BITS = 21.0  # survivors this cheap leave it nothing to add
HOPELESS_BITS = 45.0  # a longer list was only read off the cards
LEAST_SAID = 3.0  # bits, that it takes to say anything of a term
MOST_SUBJECTS, MOST_SAID = 4, 2  # that it proposes at once, and says of each
LISTED_SUBJECTS, LONGEST_PATTERN = 24, 16
COUNTING_BITS = 2  # each three of conditions can be counted in four ways
PATTERN_BITS = 5.0  # of evidence that the cards after a pattern's first turn must give
EVERY_PERIOD = (2 << LONGEST_PATTERN) - 2  # as bits, from 1
# [distance] as bits, the periods of a pattern that put two places so far apart in step
_DIVIDING = np.array(
    [sum(1 << k for k in range(2, LONGEST_PATTERN + 1) if apart % k == 0) for apart in range(SITUATIONS)]
)


class Arithmetic(Proposer):
    """From `first_card` on, tries the `terms` likeliest subjects of a grammar, but `caution` bits fewer than
    the ways to order the table's verdicts: with more, most that fit the cards would do so by chance.
    """

    every, least_cost = 3, LIBRARY_BITS

    def __init__(self, weights: Weights, terms: int, caution: int, first_card: int) -> None:
        self.weights, self.terms, self.caution, self.first_card = weights, terms, caution, first_card

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterator[Rule]:
        layout, table = standing.layout, situations_of(standing.layout)
        verdicts = np.array(layout.accepted)
        tries = math.comb(len(layout), len(layout.main_trail)) >> self.caution
        found = list(fitting_threes(layout, table, self.weights, tries >> COUNTING_BITS))
        found += self._ranges(table, verdicts, standing.cost, tries)
        found += self._lists(table, verdicts, min(standing.cost, HOPELESS_BITS))
        return (Rule(node, layout.deck) for node in found if not may_overflow(node, layout.deck))

    def _ranges(self, table: Situations, verdicts: Array, most_bits: float, tries: int) -> Iterator[Node]:
        terms = terms_of(table.deck, self.weights, self.terms)
        nodes = terms.nodes[: min(np.searchsorted(terms.bits, most_bits - LEAST_SAID), tries)]
        bench = self._bench(self.terms, table)
        for place in _splitting(terms.circuit, bench, nodes, terms.pairs, packed(verdicts)[0]).tolist():
            yield from _fitting(_subject(terms, place), table, verdicts)

    def _lists(self, table: Situations, verdicts: Array, most_bits: float) -> Iterator[Node]:
        terms = terms_of(table.deck, self.weights, 2 * LISTED_SUBJECTS)
        places = np.flatnonzero(~terms.pairs)[:LISTED_SUBJECTS]
        bench = self._bench(2 * LISTED_SUBJECTS, table)
        periods = _periods(terms.circuit, bench, terms.nodes[places], packed(verdicts)[0])
        for place, period in zip(places[periods > 0].tolist(), periods[periods > 0].tolist(), strict=True):
            tree = _list(_subject(terms, place), period, table, verdicts)
            if terms.bits[place] + _list_bits(tree) < most_bits:
                yield tree

    def _bench(self, terms: int, table: Situations) -> Bench:
        bench = _bench_for(table.deck, self.weights, terms, get_ident())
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


@kernel
def _periods(circuit: Circuit, bench: Bench, nodes: Array, yes: int) -> Array:
    """[term] 1 if the table shows a set of its values beyond doubt, else the period of a pattern, else 0."""
    periods, turns = np.zeros(len(nodes), np.int64), bench.setting[0]["situations"]
    work_out(circuit, bench, 1, nodes.max() + 1)
    for place in range(len(nodes)):
        unknown, values = bench.sure[2 * nodes[place]], bench.values[circuit.nodes[nodes[place]]["row"]]
        fits, kinds, laid_kinds, laid = EVERY_PERIOD, 0, 0, 0
        for turn in range(turns):
            if not fits:
                break
            accepted, first, first_laid = yes >> turn & 1, True, True
            if unknown >> turn & 1:
                fits *= accepted
                continue
            for earlier in range(turn):
                if not unknown >> earlier & 1:
                    same, too = values[earlier] == values[turn], yes >> earlier & 1
                    first, first_laid = first and not same, first_laid and not (same and too)
                    fits &= ~(2 * (same and too != accepted))
                    if (accepted or too) and same != (accepted == too):
                        fits &= ~_DIVIDING[bench.lengths[turn] - bench.lengths[earlier]]
            kinds, laid_kinds, laid = kinds + first, laid_kinds + (accepted and first_laid), laid + accepted
        for period in range(LONGEST_PATTERN if laid_kinds > 1 else 0, 0, -1):
            shown = (laid - period) * np.log2(laid_kinds) >= PATTERN_BITS
            if fits >> period & 1 and (shown if period > 1 else 2 * kinds <= turns or laid > laid_kinds + 1):
                periods[place] = period
    return periods


def _fitting(subject: Node, table: Situations, verdicts: Array) -> list[Node]:
    """The likeliest few comparisons and ranges that judge the table as the Master did."""
    first = subject.parts[0] if isinstance(subject, Pair) else subject
    if isinstance(first, n.Feature) and table.deck.attributes[first.attribute].kind != "number":
        return []  # the library has all that there is to say of words
    if isinstance(subject, Pair):
        said = [apply(sign, *subject.parts) for sign in ("==", "!=", "<", "<=", ">", ">=")]
        return [tree for tree in said if ((table.truths(tree) > 0) == verdicts).all()]
    values, usual = table.values(subject), sample_of(table.deck).values(subject)
    found = []
    for inside in (True, False):
        own, others = (values[(verdicts == side) & ~np.isnan(values)] for side in (inside, not inside))
        if not len(own) or ((others >= own.min()) & (others <= own.max())).any():
            continue
        # Each end may lie anywhere up to the nearest value of the other side.
        lows = [end and -end for end in _ends(-usual, -own.min(), -others)]
        highs = _ends(usual, own.max(), others)
        for low, high in product(lows, highs):
            if tree := _between(subject, low, high, table.deck):
                found.append(tree if inside else n.negated(tree))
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


def _list(subject: Node, period: int, table: Situations, verdicts: Array) -> n.Member | n.Repeats:
    """The set of a subject's accepted values, or their pattern of that period."""
    values, deck = table.values(subject), table.deck
    known = deck.attributes[subject.attribute].values if isinstance(subject, n.Feature) else ()
    words = {deck.number(value): value for value in known}
    laid = verdicts & ~np.isnan(values)
    accepted = values[laid].astype(int).tolist()
    constants = {value: constant(words.get(value, value), deck, subject) for value in sorted(set(accepted))}
    if period == 1:
        return among(subject, constants.values())
    pattern = dict(zip((table.lengths[laid] % period).tolist(), accepted, strict=True))
    return n.Repeats((subject,), tuple(constants[value] for _, value in sorted(pattern.items())))


def _list_bits(tree: n.Member | n.Repeats) -> float:
    """Roughly what it takes to spell out a set or a pattern, and to say which it is."""
    items = n.items_of(tree)
    return 2 * LEAST_SAID + len(items) * math.log2(len(set(items)) + 1)
