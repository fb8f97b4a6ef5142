"""The proposer of rules of one unusual condition. It works out each term on the table's own cards, and
reads the limits, the set or the pattern off the values, so that none has to be tried.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from threading import get_ident

import numpy as np

from ...cards.deck import Deck
from ...cards.layout import Layout
from ...hypotheses.conversion import text_of
from ...hypotheses.productions import word_for
from ...hypotheses.situations import Situations, sample_of, situations_of
from ...hypotheses.trees import Tree, head, listed, negated
from ...hypotheses.weights import Weights
from ...support import lanes
from ...support.kernels import Array, kernel, lowest_bit
from ...support.lanes import LANES, filled, load
from ..leaders import Hypothesis
from ..library.building import packed
from ..library.circuit import SITUATIONS, Bench, Circuit, new_bench, work_out
from ..proposer import Proposer
from .terms import Terms, terms_of

FEWEST_CARDS, EVERY = 13, 3  # it looks from so many cards on, at every third
LIBRARY_BITS = 20.0  # a survivor this cheap leaves it nothing to add
MOST_SUBJECTS, MOST_SAID = 6, 3  # that it proposes at once, and says of each
LISTED_SUBJECTS, LONGEST_PATTERN = 16, 16
EXTRA_BITS = 4.0  # that a predicate costs at least


class Arithmetic(Proposer):
    """Tries the `terms` likeliest subjects of a grammar."""

    def __init__(self, weights: Weights, terms: int) -> None:
        self.weights, self.terms = weights, terms

    def wanted(self, cards: Array, cost: Array) -> Array:
        return (cards >= FEWEST_CARDS) & ((cards - FEWEST_CARDS) % EVERY == 0) & (cost > LIBRARY_BITS)

    def propose(self, layout: Layout, held: Sequence[Hypothesis], rng: np.random.Generator) -> Iterator[str]:
        deck, terms = layout.deck, terms_of(layout.deck, self.weights, self.terms)
        table, verdicts = situations_of(layout), np.array(layout.accepted)
        bench, turns = _bench_for(deck, self.weights, self.terms, get_ident()), min(len(layout), SITUATIONS)
        bench.cards[:turns], bench.lengths[:turns] = table.cards[:turns], table.lengths[:turns]
        bench.trail[:turns], bench.setting["situations"] = table.trails[0, :turns], turns
        # More cards than bits are needed to single a rule out.
        count = np.searchsorted(terms.bits, len(layout) + 8 - EXTRA_BITS)
        splitting = _splitting(terms.circuit, bench, terms.nodes[:count], terms.pairs, packed(verdicts)[0])
        subjects = dict.fromkeys(_subject(terms, place) for place in splitting.tolist())
        said = (_fitting(subject, table, verdicts) for subject in subjects)
        for trees in islice(filter(None, said), MOST_SUBJECTS):
            yield from (text_of(tree, deck) for tree in trees)
        for place in np.flatnonzero(~terms.pairs[: 2 * LISTED_SUBJECTS])[:LISTED_SUBJECTS].tolist():
            yield from (text_of(tree, deck) for tree in _lists(_subject(terms, place), table, verdicts))


@lru_cache(maxsize=2)
def _bench_for(deck: Deck, weights: Weights, terms: int, thread: int) -> Bench:
    return new_bench(terms_of(deck, weights, terms).circuit, SITUATIONS)


def _subject(terms: Terms, place: int) -> Tree:
    tree = terms.tree(int(terms.nodes[place]))
    return ("pair", *tree[1:]) if terms.pairs[place] else tree


@kernel
def _splitting(circuit: Circuit, bench: Bench, nodes: Array, pairs: Array, yes: int) -> Array:
    """The first few terms whose values put the accepted or the rejected cards in a range of their own."""
    found, count, turns = np.empty(2 * MOST_SUBJECTS, np.int64), 0, bench.setting[0]["situations"]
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
            low, high, rest = 2**31, -(2**31), side
            while rest:
                value, rest = bench.values[row, lowest_bit(rest)], rest & rest - 1
                low, high = min(low, value), max(high, value)
            inside = 0
            for lane in range(0, turns, LANES):
                values = load(bench.values, SITUATIONS * row + lane)
                inside |= (lanes.at_most(filled(low), values) & lanes.at_most(values, filled(high))) << lane
            at_zero = low >= 0 or high <= 0  # which is the only place where a pair can be split
            if side and side != known and inside & known == side and (at_zero or not pairs[place]):
                found[count], count = place, count + 1
                break
        if count == len(found):
            break
    return found[:count]


def _fitting(subject: Tree, table: Situations, verdicts: Array) -> list[Tree]:
    """The likeliest few comparisons and ranges that judge the table as the Master did."""
    first = subject[1] if head(subject) == "pair" else subject
    if head(first) == "." and table.deck.attributes[first[2]].kind != "number":
        return []  # the library has all that there is to say of words
    if head(subject) == "pair":
        said = [(sign, *subject[1:]) for sign in ("==", "!=", "<", "<=", ">", ">=")]
        return [tree for tree in said if ((table.truths(tree) > 0) == verdicts).all()]
    values, usual = table.values(subject), sample_of(table.deck).values(subject)
    found = []
    for inside in (True, False):
        own, others = (values[(verdicts == side) & ~np.isnan(values)] for side in (inside, not inside))
        if not len(own) or ((others >= own.min()) & (others <= own.max())).any():
            continue
        # Each end may lie anywhere up to the nearest value of the other side.
        lows = np.unique(
            usual[(usual <= own.min()) & (usual > others[others < own.min()].max(initial=-np.inf))]
        )[::-1]
        highs = np.unique(
            usual[(usual >= own.max()) & (usual < others[others > own.max()].min(initial=np.inf))]
        )
        lows, highs = (
            [None] if open_end else ends[:2].astype(int).tolist()
            for ends, open_end in ((lows, (others > own.min()).all()), (highs, (others < own.max()).all()))
        )
        for low, high in product(lows, highs):
            if low is None or high is None:
                tree = ("<=", subject, high) if low is None else (">=", subject, low)
            else:
                tree = ("==", subject, low) if low == high else ("in", subject, listed([("..", low, high)]))
            found += [tree if inside else negated(tree)] * (tree[2] is not None)
    return found[:MOST_SAID]


def _lists(subject: Tree, table: Situations, verdicts: Array) -> Iterator[Tree]:
    """The set of a subject's values, and the shortest pattern of them, that the table shows beyond doubt."""
    values, deck = table.values(subject), table.deck
    if np.isnan(values[~verdicts]).any():
        return
    known = ~np.isnan(values)
    attribute = deck.attributes[subject[2]] if head(subject) == "." else None
    words = {deck.number(value): word_for(value) for value in attribute.values} if attribute else {}
    accepted, rejected = (set(values[known & side].astype(int).tolist()) for side in (verdicts, ~verdicts))
    if (
        len(accepted) > 1
        and accepted.isdisjoint(rejected)
        and 3 * len(accepted | rejected) <= 2 * len(verdicts)
    ):
        yield "in", subject, listed(words.get(value, value) for value in sorted(accepted))
    laid, lengths = values[known & verdicts], table.lengths[known & verdicts]
    for period in range(2, min(LONGEST_PATTERN, len(laid) - 1) + 1):
        pattern = np.full(period, np.nan)
        pattern[lengths % period] = laid
        if ((values == pattern[table.lengths % period]) == verdicts)[known].all() and not np.isnan(
            pattern
        ).any():
            yield (
                "repeats",
                subject,
                listed(words.get(value, value) for value in pattern.astype(int).tolist()),
            )
            return
