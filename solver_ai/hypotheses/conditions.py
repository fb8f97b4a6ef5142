"""A condition is a subject and something said of it: deriving one, drawing one, and listing the likeliest."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from ..cards.deck import Deck
from ..rules import nodes as n
from ..rules.builders import feature, inverted
from ..rules.nodes import Node
from .derivations import Derivation, either
from .predicates import Predicates, predicates_of
from .situations import sample_of
from .subjects import Dice, Subjects, TooLong
from .templates import EitherWay, Pair, Recent, Several, Symbol
from .weights import Weights

# Options with thousands of predicates are looked through only for a condition with their kind of list, and
# are known by their lists.
_LISTS = {"pattern": "repeats", "turns": "!=", "among": "set"}
_LISTS |= {"within": "range", "centred": "range", "outside": "not range", "off_centre": "not range"}


class Listed(NamedTuple):
    """One wording of a condition."""

    tree: Node
    subject: Node
    predicate_bits: float
    bits: float  # the subject's and the predicate's


class Conditions(Subjects):
    """One deck's conditions under some weights."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        super().__init__(deck, weights)
        self.sample = sample_of(deck)
        self.readings = lru_cache(2_000)(self._readings)

    def derive_condition(self, role: Symbol, tree: Node) -> Derivation:
        return either(self.derive(role, subject).then(said) for subject, said in self.readings(tree).items())

    def draw_condition(self, role: Symbol, dice: Dice) -> Node:
        return self.draw_about(self.draw(role, dice), dice)

    def draw_about(self, subject: Node, dice: Dice) -> Node:
        """Something said of a subject."""
        choice, options = _predicates(subject, self.deck)
        if not options:
            raise TooLong
        option = dice.pick(self.weights.bits(choice, options).items())
        return dice.pick((tree, -math.log2(chance)) for tree, chance in options[option]())

    def in_order(self, subjects: dict[Node, float]) -> Iterator[Listed]:
        """Every condition on some subjects, whose bits are given, likeliest first."""
        # Each entry's bits are a floor for all that it leads to: a subject, an option, or its next condition.
        tiebreak = count()
        heap: list[Any] = [
            (bits, next(tiebreak), subject, bits, None, None) for subject, bits in subjects.items()
        ]
        heapq.heapify(heap)
        while heap:
            bits, _, subject, option_bits, said, tree = heapq.heappop(heap)
            if said is None:
                choice, options = _predicates(subject, self.deck)
                for option, cost in self.weights.bits(choice, options).items():
                    heapq.heappush(
                        heap, (bits + cost, next(tiebreak), subject, bits + cost, options[option], None)
                    )
                continue
            if tree is None:
                said = said()
            else:
                yield Listed(tree, subject, bits - subjects[subject], bits)
            if (following := next(said, None)) and following[1] > 0:
                bits = option_bits - math.log2(following[1])
                heapq.heappush(heap, (bits, next(tiebreak), subject, option_bits, said, following[0]))

    def _readings(self, tree: Node) -> dict[Node, Derivation]:
        """The subjects that a condition may be about, each with the ways to say this of it."""
        if not tree.is_condition:
            return {}
        is_negative = isinstance(tree, n.Not) or (isinstance(tree, n.Member) and tree.negated)
        plain, found = n.negated(tree) if is_negative else tree, {}
        if not isinstance(plain, n.Feature) or "it" in tree.reads:
            truth = self.weights.bits("of_truth", ["holds", "fails"])
            found[tree] = Derivation(truth["holds"], (("of_truth", "holds"),))
            if is_negative:
                found[plain] = Derivation(truth["fails"], (("of_truth", "fails"),))
        if "it" not in tree.reads:  # else it has no value outside a tally
            for subject in dict.fromkeys(_subjects_in(plain, self.deck)):
                if (said := self._said_of(subject, tree)).bits < math.inf:
                    found[subject] = said
        return found

    def _said_of(self, subject: Node, tree: Node) -> Derivation:
        """The ways to say of a subject what `tree` says."""
        choice, options = _predicates(subject, self.deck)
        meaning, listed, ways = hash(self.sample.signature(tree)), _list_in(tree), []
        for option, bits in self.weights.bits(choice, options).items():
            if option not in _LISTS:
                chance = _meanings(subject, option, self.deck).get(meaning, 0.0)
            elif _LISTS[option] == listed[0]:
                chance = next((chance for said, chance in options[option]() if _list_in(said) == listed), 0.0)
            else:
                continue
            if chance:
                ways.append(Derivation(bits - math.log2(chance), ((choice, option),)))
        return either(ways)


@lru_cache(500)
def _predicates(subject: Node, deck: Deck) -> tuple[str, Predicates]:
    return predicates_of(subject, sample_of(deck))


@lru_cache(1_000)
def _meanings(subject: Node, option: str, deck: Deck) -> dict[int, float]:
    """The chance of each meaning among one option's predicates, by the hash of its signature."""
    chances, sample = defaultdict[int, float](float), sample_of(deck)
    for tree, chance in _predicates(subject, deck)[1][option]():
        chances[hash(sample.signature(tree))] += chance
    return chances


def _list_in(tree: Node) -> tuple[str, object]:
    """A condition's kind of list and the constants in it, which tell apart the predicates of `_LISTS`."""
    match tree:
        case n.Member(_, spans, outside):
            kind = "set" if spans[0][0] is spans[0][1] else "range"
            return f"not {kind}" if outside else kind, {(low.number, high.number) for low, high in spans}
        case n.Repeats(_, pattern):
            return "repeats", [value.number for value in pattern]
        case n.Comparison((left, right), "!=") if left.is_condition and _list_in(left) == _list_in(right):
            return "!=", _list_in(left)
        case n.Comparison((_, n.Constant() as limit), sign):
            return "limit", (sign, limit.number)
    return "other", tree.head


def _subjects_in(tree: Node, deck: Deck) -> Iterator[Node]:
    """Whatever a condition might be about."""
    match tree:
        case n.Feature():
            yield tree
        case n.Call((subject,)) | n.Member((subject,)) | n.Repeats((subject,)):
            yield Pair(subject.parts) if subject.head == "==" else subject
        case n.Follows(cards):
            yield Pair(cards)
        case n.Or((n.And((a, b)), n.Or((n.And((_, c)), _)))):  # two or more
            yield Several((a, b, c))
        case n.And((n.Or((n.And((a, b)), n.Or((n.And((_, c)), _)))), _)):  # exactly two
            yield Several((a, b, c))
        case n.And((n.Or((a, n.Or((b, c)))), _)):  # exactly one
            yield Several((a, b, c))
        case n.And((n.Or((a, b)), n.And((n.Or((_, c)), _)))):  # at most one
            yield Several((inverted(a), inverted(b), inverted(c)))
        case n.Or((n.Comparison((n.Feature("card") as one, other)), _)) if not isinstance(other, n.Constant):
            yield EitherWay((one, other))
        case n.Comparison((n.Constant(), subject) | (subject, n.Constant())):
            yield subject
        case n.Comparison(sides) if all(isinstance(s, n.Feature) or not s.is_condition for s in sides):
            yield from (Pair(sides), Pair(sides[::-1]))
    if len(tree.attributes) == 1 and "trail" not in tree.reads:
        [name] = tree.attributes
        cards = tuple(feature(who, name, deck) for who in sorted(tree.reads - {"position"}))
        if len(cards) == 2 and tree.head in ("==", "!=", "or"):
            yield Pair(cards)
        if len(cards) > 2:
            yield Recent((feature("card", name, deck),))
