"""The grammar's predicates: what can be said of a subject, such as `<= 7`, and with what probability.

Limits and ranges are likelier the more evenly they split the subject's values.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product

import numpy as np

from ..cards.deck import Deck
from ..rules import nodes as n
from ..rules.editing import among, apply, chained, constant, equals, inverted, moved, number
from ..rules.nodes import Node
from ..support.jit import Array
from .productions import EitherWay, KOfN, Pair, Recent
from .situations import Situations

Said = Iterator[tuple[Node, float]]  # conditions with their chances, likeliest first
Predicates = dict[str, Callable[[], Said]]
Values = Sequence[n.Constant]
MOST_LISTED = 8_200  # sets, or patterns, of one subject
MOST_RANGED = 40  # values that ranges may start and end at
LONGER = 0.6  # the chance of a list one longer, against that of the list
EVENNESS = 1.5  # the power of the smaller side's share
_NEVER_NEGATIVE = ("%", "abs", "count", "streak")  # of which nobody says "at most 0"


def predicates_of(subject: Node, sample: Situations) -> tuple[str, Predicates]:
    """The predicates of a subject, by option, and the name of the choice that picks among the options."""
    deck = sample.deck
    match subject:
        case Recent((n.Feature() as card,)):
            return "of_recent", _of_recent(card, deck)
        case Pair((n.Feature() as one, other)) if deck.attributes[one.attribute].kind != "number":
            if isinstance(other, n.Feature) and other.attribute == one.attribute:
                return "of_words", _of_words(one, other, deck)
            return "of_words", {}
        case Pair((one, other)):
            return "of_numbers", _of_numbers(one, other, sample)
        case n.Feature() if deck.attributes[subject.attribute].kind != "number":
            return "of_word", _of_word(subject, deck)
        case KOfN(three):
            return "of_several", _of_k_of_n(*three)
        case EitherWay((one, other)):
            return "of_either_way", _either_way(one, other)
    if subject.is_condition:
        is_set = isinstance(subject, n.Member) and not subject.negated
        fails = n.negated(subject) if is_set else n.Not((subject,))
        return "of_truth", {"holds": _even([subject]), "fails": _even([fails])}
    kind = {".": "of_number", "%": "of_remainder"}.get(subject.head, "of_term")
    return kind, _of_number(subject, sample)


def _even(conditions: Sequence[Node]) -> Callable[[], Said]:
    return lambda: ((condition, 1 / len(conditions)) for condition in conditions)


def _weighed(weights: Array, say: Callable[[int], Node]) -> Said:
    chances = weights / weights.sum()
    order = np.argsort(-chances, kind="stable")
    return zip(map(say, order.tolist()), chances[order].tolist(), strict=True)


def _layers(layers: Iterable[tuple[int, Iterable[Values]]], say: Callable[[Values], Node]) -> Said:
    """Predicates on lists of growing length, up to `MOST_LISTED`. A longer list is less likely."""
    kept, room = [], MOST_LISTED
    for size, lists in layers:
        if (room := room - size) < 0:
            break
        kept.append((size, lists))
    shares = LONGER ** np.arange(len(kept))
    layered = [
        (share / shares.sum() / count, lists) for share, (count, lists) in zip(shares, kept, strict=True)
    ]
    for chance, lists in sorted(layered, key=lambda layer: -layer[0]):
        yield from ((say(items), float(chance)) for items in lists)


def _sets(subject: Node, values: Values, largest: int) -> Said:
    layers = ((math.comb(len(values), size), combinations(values, size)) for size in range(2, largest + 1))
    return _layers(layers, partial(among, subject))


def _patterns(subject: Node, values: Values) -> Said:
    layers = ((len(values) ** period, product(values, repeat=period)) for period in range(2, 17))
    return _layers(layers, lambda items: n.Repeats((subject,), tuple(items)))


def _runs(subject: Node, values: Values) -> Said:
    """Patterns of so many of one value, then so many of the other."""
    shapes = list(product(range(1, 6), range(1, 6), permutations(values)))
    runs = [(one,) * a + (other,) * b for a, b, (one, other) in shapes]
    weights = np.array([(1 + (a == b)) / (a + b) ** 2 for a, b, _ in shapes])
    return _weighed(weights, lambda place: n.Repeats((subject,), runs[place]))


def _growing_runs(card: n.Feature, values: Values) -> Said:
    """Runs that change by one card each time: those of one value, between single others, or all of them."""
    it, prev = (moved(card, {"card": who}) for who in ("it", "prev"))
    ways = []
    for one, other in permutations(values):
        run, breaks = apply("streak", apply("==", it, one)), apply("count", apply("==", it, other))
        lengths = [apply("+", breaks, 1), breaks, apply("+", breaks, 2), apply("-", 4, breaks)]
        ways += [apply("==", apply("==", card, other), apply("==", run, length)) for length in lengths]
    run, alike = (apply(tally, apply("==", it, prev)) for tally in ("streak", "count"))
    for laid in (alike, apply("-", n.Position(), 1)):  # after a run of k there are 1 + 2 + ... + k of these
        complete = apply("==", apply("*", 2, laid), apply("*", run, apply("+", run, 1)))
        ways.append(apply("==", apply("!=", card, prev), complete))
    return _even(ways)()


def _zigzags(card: n.Feature, prev: n.Feature) -> Said:
    """Up and down by turns: counted from the first card, or against the last step."""
    even, prev2 = apply("==", apply("%", n.Position(), 2), 0), moved(prev, {"prev": "prev2"})
    ways = []
    for higher, lower in ((">", "<"), (">=", "<=")):
        up, down, rose = apply(higher, card, prev), apply(lower, card, prev), apply(higher, prev, prev2)
        ways += [n.If((even, up, down)), n.If((even, down, up)), n.If((rose, down, up))]
    return _even(ways)()


def _of_word(subject: n.Feature, deck: Deck) -> Predicates:
    words = deck.attributes[subject.attribute].values
    values = [constant(word, deck) for word in words]
    each = [equals(subject, word, deck) for word in words]
    options: Predicates = {"is": _even(each), "pattern": partial(_patterns, subject, values)}
    if len(values) == 2:
        options["runs"] = partial(_runs, subject, values)
        if subject.card == "card" and deck.attributes[subject.attribute].kind == "category":
            options["growing"] = partial(_growing_runs, subject, values)
        return options
    options["is_not"] = _even([n.negated(one) for one in each])
    if len(values) ** 2 > MOST_LISTED:
        del options["pattern"]
    elif len(values) > 3:
        options["among"] = partial(_sets, subject, values, len(values) - 2)
    return options


def _of_words(one: n.Feature, other: n.Feature, deck: Deck) -> Predicates:
    same, own = apply("==", one, other), _of_word(one, deck)
    values = [constant(word, deck) for word in deck.attributes[one.attribute].values]
    options: Predicates = {
        "same": _even([same]),
        "differ": _even([n.negated(same)]),
        "runs": partial(_runs, same, [n.TRUE, n.FALSE]),
        "either": partial(_of_both, "or", [own["is"]], one, other),
    }
    if len(values) > 2:
        first, *rest = values
        turns = [own[name] for name in ("is", "among") if name in own]
        options["turns"] = partial(_of_both, "!=", turns, one, other)
        if (one.card, other.card) == ("card", "prev"):
            orders = permutations(rest) if len(rest) <= 4 else (rest, rest[::-1])
            options["loop"] = _even([n.Follows((one, other), (first, *order)) for order in orders])
    return options


def _of_both(word: str, options: list[Callable[[], Said]], one: n.Feature, other: n.Feature) -> Said:
    """The same condition of two cards: by `!=` they take turns at it, and by `or` either will do."""
    for said, chance in heapq.merge(*(option() for option in options), key=lambda pair: -pair[1]):
        yield apply(word, said, moved(said, {one.card: other.card})), chance / len(options)


def _of_numbers(one: Node, other: Node, sample: Situations) -> Predicates:
    names = {"==": "equal", "!=": "unequal", "<": "less", "<=": "at_most", ">": "greater", ">=": "at_least"}
    options = {name: _even([apply(sign, one, other)]) for sign, name in names.items()}
    if not isinstance(one, n.Feature) or not isinstance(other, n.Feature):
        return options
    if one.attribute == other.attribute and one.card != other.card:
        own = _of_number(one, sample)
        turns = [own[name] for name in ("at_most", "prime", "among") if name in own]
        options["turns"] = partial(_of_both, "!=", turns, one, other)
        options["either"] = partial(_of_both, "or", [own["equals"], own["marked"]], one, other)
        if (one.card, other.card) == ("card", "prev"):
            options["zigzag"] = partial(_zigzags, one, other)
    return options


def _of_k_of_n(a: Node, b: Node, c: Node) -> Predicates:
    """Most of three conditions hold, few do, or exactly one or two."""
    most = chained("or", [n.And((a, b)), n.And((a, c)), n.And((b, c))])
    just_one = n.And((chained("or", [a, b, c]), inverted(most)))
    just_two = n.And((most, inverted(chained("and", [a, b, c]))))
    return {"most": _even([most]), "few": _even([inverted(most)]), "exactly": _even([just_one, just_two])}


def _either_way(one: Node, other: Node) -> Predicates:
    """A relation of the card to the previous one, or of that one to the card."""
    relations = [apply(sign, one, other) for sign in ("==", ">=", ">", "<=", "<")]
    either = [n.Or((said, moved(said, {"card": "prev", "prev": "card"}))) for said in relations]
    return {"holds": _even(either), "fails": _even([*map(inverted, either)])}


def _of_recent(card: n.Feature, deck: Deck) -> Predicates:
    earlier = [moved(card, {"card": who}) for who in ("prev", "prev2", "prev3")]
    echoes = [chained("or", [apply("==", card, one) for one in earlier[:count]]) for count in (2, 3)]
    three = n.And((apply("==", card, earlier[0]), apply("==", *earlier[:2])))
    options = {
        "new": _even([*map(inverted, echoes)]),
        "echo": _even(echoes),
        "no_three": _even([inverted(three)]),
    }
    if deck.attributes[card.attribute].kind == "number":
        low, high = apply("min", *earlier[:2]), apply("max", *earlier[:2])
        signs = (">", "<"), (">=", "<=")
        between = [n.And((apply(above, card, low), apply(below, card, high))) for above, below in signs]
        options |= {"between": _even(between), "beyond": _even([*map(inverted, between)])}
    return options


def _of_number(subject: Node, sample: Situations) -> Predicates:
    sampled, is_attribute = sample.values(subject), isinstance(subject, n.Feature)
    found, counts = np.unique(sampled[np.abs(sampled) < 2**53], return_counts=True)
    if len(found) < 2:
        return {}
    values, below = found.astype(np.int64).tolist(), np.cumsum([0, *counts.tolist()]) / counts.sum()

    def evenness(shares: Array) -> Array:
        return np.minimum(shares, 1 - shares) ** EVENNESS

    def limits(sign: str, offset: int) -> Said:
        def say(place: int) -> Node:
            limit = values[place + offset]
            is_zero = limit == values[0] == 0 and subject.head in _NEVER_NEGATIVE
            return apply("==" if is_zero else sign, subject, limit)

        return _weighed(evenness(below[1:-1]), say)

    def compared(sign: str, value: int) -> Node:
        return apply(sign, subject, constant(value, sample.deck, subject))

    def constants() -> Values:
        return [constant(value, sample.deck, subject) for value in values]

    def singles(sign: str) -> Said:
        return _weighed(np.sqrt(counts), lambda place: compared(sign, values[place]))

    def ranges(inside: bool, centred: bool = False) -> Said:
        inner = np.unique(np.linspace(1, len(values) - 2, MOST_RANGED).round().astype(int))
        lows, highs = (inner[ends] for ends in np.triu_indices(len(inner), 1))
        weights = evenness(below[highs + 1] - below[lows])
        if centred:  # as much is left out below as above
            weights = weights / (0.02 + abs(below[lows] + below[highs + 1] - 1)) ** 3

        numbers = {place: number(values[place]) for place in inner.tolist()}
        starts, ends = lows.tolist(), highs.tolist()

        def say(place: int) -> Node:
            return n.Member((subject,), ((numbers[starts[place]], numbers[ends[place]]),), not inside)

        return _weighed(weights, say)

    # The ends of a card's numbers stand out, and so does a result of zero.
    marked = [0] if 0 in values and not is_attribute else [values[0], values[-1]]
    options: Predicates = {
        "at_most": partial(limits, "<=", 0),
        "at_least": partial(limits, ">=", 1),
        "equals": partial(singles, "=="),
        "differs": partial(singles, "!="),
        "marked": _even([compared("==", value) for value in marked]),
        "unmarked": _even([compared("!=", value) for value in marked]),
    }
    if len(values) > 3:
        largest = len(values) - 2 if is_attribute else 2
        options |= {"within": partial(ranges, True), "outside": partial(ranges, False)}
        options |= {"centred": partial(ranges, True, True), "off_centre": partial(ranges, False, True)}
        prime = apply("prime", subject)
        options |= {"prime": _even([prime]), "not_prime": _even([n.negated(prime)])}
        if math.comb(len(values), 2) <= MOST_LISTED:
            options["among"] = lambda: _sets(subject, constants(), largest)
    if len(values) ** 2 <= MOST_LISTED:
        options["pattern"] = lambda: _patterns(subject, constants())
    return options
