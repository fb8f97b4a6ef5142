"""What can be said of a subject. Limits and ranges are likelier the more evenly they split its values."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product

import numpy as np

from ..cards.deck import Attribute
from ..support.kernels import Array
from .productions import having, word_for
from .situations import Situations
from .trees import FALSE, TRUE, Tree, feature, head, is_condition, joined, listed, moved, negated

Said = Iterator[tuple[Tree, float]]  # conditions with their chances, likeliest first
Predicates = dict[str, Callable[[], Said]]
MOST_LISTED = 8_200  # sets, or patterns, of one subject
MOST_RANGED = 40  # values that ranges may start and end at
LONGER = 0.6  # the chance of a list one longer, against that of the list
EVENNESS = 1.5  # the power of the smaller side's share
_NEVER_NEGATIVE = ("%", "abs", "count", "streak")  # of which nobody says "at most 0"


def predicates_of(subject: Tree, sample: Situations) -> tuple[str, Predicates]:
    """The name of the choice that a subject opens, and its options."""
    attributes = sample.deck.attributes
    match subject:
        case ("recent", name):
            return "of_recent", _of_recent(attributes[name])
        case ("pair", (".", _, name) as one, other) if attributes[name].kind != "number":
            return "of_words", _of_words(one, other, attributes[name]) if other == feature(
                other[1], name
            ) else {}
        case ("pair", one, other):
            return "of_numbers", _of_numbers(one, other, sample)
        case (".", who, name) if attributes[name].kind != "number":
            return "of_word", _of_word(who, attributes[name])
        case ("several", *three):
            return "of_several", _of_several(*three)
        case ("either_way", one, other):
            return "of_either_way", _either_way(one, other)
    if is_condition(subject, sample.deck):
        return "of_truth", {"holds": _even([subject]), "fails": _even([("not", subject)])}
    kind = {".": "of_number", "%": "of_remainder"}.get(head(subject), "of_term")
    return kind, _of_number(subject, sample.values(subject))


def _even(conditions: Sequence[Tree]) -> Callable[[], Said]:
    return lambda: ((condition, 1 / len(conditions)) for condition in conditions)


def _weighed(weights: Array, say: Callable[[int], Tree]) -> Said:
    chances = weights / weights.sum()
    for place in np.argsort(-chances, kind="stable").tolist():
        yield say(place), float(chances[place])


def _layers(layers: Iterable[tuple[int, Iterable[Tree]]], say: Callable[[Tree], Tree]) -> Said:
    """Lists of growing length, as many as can be held. Each length is less likely than the last."""
    kept, room = [], MOST_LISTED
    for count, lists in layers:
        if (room := room - count) < 0:
            break
        kept.append((count, lists))
    shares = LONGER ** np.arange(len(kept))
    layered = [
        (share / shares.sum() / count, lists) for share, (count, lists) in zip(shares, kept, strict=True)
    ]
    for chance, lists in sorted(layered, key=lambda layer: -layer[0]):
        yield from ((say(listed(items)), float(chance)) for items in lists)


def _sets(subject: Tree, values: Sequence[Tree], largest: int) -> Said:
    layers = ((math.comb(len(values), size), combinations(values, size)) for size in range(2, largest + 1))
    return _layers(layers, lambda items: ("in", subject, items))


def _patterns(subject: Tree, values: Sequence[Tree]) -> Said:
    layers = ((len(values) ** period, product(values, repeat=period)) for period in range(2, 17))
    return _layers(layers, lambda items: ("repeats", subject, items))


def _runs(subject: Tree, values: Sequence[Tree]) -> Said:
    """So many of one value, then so many of the other."""
    runs = [
        ([one] * a + [other] * b)
        for a in range(1, 6)
        for b in range(1, 6)
        for one, other in permutations(values)
    ]
    weights = np.array([(1 + (run.count(run[0]) * 2 == len(run))) / len(run) ** 2 for run in runs])
    return _weighed(weights, lambda place: ("repeats", subject, listed(runs[place])))


def _of_word(who: str, attribute: Attribute) -> Predicates:
    subject, values = feature(who, attribute.name), [word_for(value) for value in attribute.values]
    each = [having(who, attribute, value) for value in attribute.values]
    options: Predicates = {"is": _even(each), "pattern": partial(_patterns, subject, values)}
    if len(values) == 2:
        return options | {"runs": partial(_runs, subject, values)}
    options["is_not"] = _even([negated(one) for one in each])
    if len(values) ** 2 > MOST_LISTED:
        del options["pattern"]
    elif len(values) > 3:
        options["among"] = partial(_sets, subject, values, len(values) - 2)
    return options


def _of_words(one: Tree, other: Tree, attribute: Attribute) -> Predicates:
    same, values = ("==", one, other), attribute.values
    options: Predicates = {
        "same": _even([same]),
        "differ": _even([negated(same)]),
        "runs": partial(_runs, same, [TRUE, FALSE]),
    }
    own = _of_word(one[1], attribute)
    options["either"] = partial(_of_both, "or", [own["is"]], one, other)
    if len(values) > 2:
        first, *rest = values
        options["turns"] = partial(
            _of_both, "!=", [own[name] for name in ("is", "among") if name in own], one, other
        )
        if (one[1], other[1]) == ("card", "prev"):
            orders = permutations(rest) if len(rest) <= 4 else (rest, rest[::-1])
            options["loop"] = _even([("follows", one, listed([first, *order])) for order in orders])
    return options


def _of_both(word: str, options: list[Callable[[], Said]], one: Tree, other: Tree) -> Said:
    """The same condition of two cards: by `!=` they take turns at it, and by `or` either will do."""
    for said, chance in heapq.merge(*(option() for option in options), key=lambda pair: -pair[1]):
        yield (word, said, moved(said, {one[1]: other[1]})), chance / len(options)


def _of_numbers(one: Tree, other: Tree, sample: Situations) -> Predicates:
    names = {"==": "equal", "!=": "unequal", "<": "less", "<=": "at_most", ">": "greater", ">=": "at_least"}
    options = {name: _even([(sign, one, other)]) for sign, name in names.items()}
    if head(one) == head(other) == "." and one[2] == other[2] and one != other:
        own = _of_number(one, sample.values(one))
        options["turns"] = partial(
            _of_both, "!=", [own[name] for name in ("at_most", "prime", "among") if name in own], one, other
        )
        options["either"] = partial(_of_both, "or", [own["equals"], own["marked"]], one, other)
    return options


def _of_several(a: Tree, b: Tree, c: Tree) -> Predicates:
    most = joined("or", [("and", a, b), ("and", a, c), ("and", b, c)])
    just_one = "and", joined("or", [a, b, c]), negated(most)
    just_two = "and", most, negated(joined("and", [a, b, c]))
    return {"most": _even([most]), "few": _even([negated(most)]), "exactly": _even([just_one, just_two])}


def _either_way(one: Tree, other: Tree) -> Predicates:
    """A relation of the card to the previous one, or of that one to the card."""
    relations = [(sign, one, other) for sign in ("==", ">=", ">", "<=", "<")]
    either = [("or", said, moved(said, {"card": "prev", "prev": "card"})) for said in relations]
    return {"holds": _even(either), "fails": _even([*map(negated, either)])}


def _of_recent(attribute: Attribute) -> Predicates:
    card, *earlier = (feature(who, attribute.name) for who in ("card", "prev", "prev2", "prev3"))
    echoes = [joined("or", [("==", card, one) for one in earlier[:count]]) for count in (2, 3)]
    three = ("and", ("==", card, earlier[0]), ("==", *earlier[:2]))
    options = {
        "new": _even([*map(negated, echoes)]),
        "echo": _even(echoes),
        "no_three": _even([negated(three)]),
    }
    if attribute.kind == "number":
        low, high = ("min", *earlier[:2]), ("max", *earlier[:2])
        between = [
            ("and", (above, card, low), (below, card, high)) for above, below in ((">", "<"), (">=", "<="))
        ]
        options |= {"between": _even(between), "beyond": _even([*map(negated, between)])}
    return options


def _of_number(subject: Tree, sampled: Array) -> Predicates:
    found, counts = np.unique(sampled[np.abs(sampled) < 2**53], return_counts=True)
    if len(found) < 2:
        return {}
    values, below = found.astype(np.int64).tolist(), np.cumsum([0, *counts.tolist()]) / counts.sum()

    def evenness(shares: Array) -> Array:
        return np.minimum(shares, 1 - shares) ** EVENNESS

    def limits(sign: str, offset: int) -> Said:
        def say(place: int) -> Tree:
            limit = values[place + offset]
            is_zero = limit == values[0] == 0 and head(subject) in _NEVER_NEGATIVE
            return "==" if is_zero else sign, subject, limit

        return _weighed(evenness(below[1:-1]), say)

    def singles(sign: str) -> Said:
        return _weighed(np.sqrt(counts), lambda place: (sign, subject, values[place]))

    def ranges(inside: bool, centred: bool = False) -> Said:
        inner = np.unique(np.linspace(1, len(values) - 2, MOST_RANGED).round().astype(int))
        lows, highs = (inner[ends] for ends in np.triu_indices(len(inner), 1))
        weights = evenness(below[highs + 1] - below[lows])
        if centred:  # as much is left out below as above
            weights = weights / (0.02 + abs(below[lows] + below[highs + 1] - 1)) ** 3

        def say(place: int) -> Tree:
            member = "in", subject, listed([("..", values[lows[place]], values[highs[place]])])
            return member if inside else ("not", member)

        return _weighed(weights, say)

    # The ends of a card's numbers stand out, and so does a result of zero.
    marked = [0] if 0 in values and head(subject) != "." else [values[0], values[-1]]
    options: Predicates = {
        "at_most": partial(limits, "<=", 0),
        "at_least": partial(limits, ">=", 1),
        "equals": partial(singles, "=="),
        "differs": partial(singles, "!="),
        "marked": _even([("==", subject, value) for value in marked]),
        "unmarked": _even([("!=", subject, value) for value in marked]),
    }
    if len(values) > 3:
        largest = len(values) - 2 if head(subject) == "." else 2
        options |= {"within": partial(ranges, True), "outside": partial(ranges, False)}
        options |= {"centred": partial(ranges, True, True), "off_centre": partial(ranges, False, True)}
        options |= {"prime": _even([("prime", subject)]), "not_prime": _even([("not", ("prime", subject))])}
        if math.comb(len(values), 2) <= MOST_LISTED:
            options["among"] = partial(_sets, subject, values, largest)
    if len(values) ** 2 <= MOST_LISTED:
        options["pattern"] = partial(_patterns, subject, values)
    return options
