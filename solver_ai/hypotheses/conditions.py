"""A condition is a subject and something said of it: deriving one, drawing one, and listing the likeliest."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.errors import InputError
from ..support.kernels import Array
from .derivations import Derivation, either
from .predicates import Predicates, predicates_of
from .productions import Symbol
from .situations import sample_of
from .subjects import Dice, Subjects, TooLong
from .trees import COMPARISONS, TALLIES, Tree, features, head, heads, is_condition, negated, parts
from .weights import Weights

# Options with thousands of predicates are looked through only for a condition with their kind of list, and
# are known by their lists.
_LISTS = {"pattern": "repeats", "turns": "!=", "among": "set"}
_LISTS |= dict.fromkeys(["within", "outside", "centred", "off_centre"], "..")


class Listed(NamedTuple):
    """One wording of a condition."""

    tree: Tree
    subject: Tree
    predicate_bits: float
    bits: float  # the subject's and the predicate's


class Conditions(Subjects):
    """One deck's conditions under some weights."""

    def __init__(self, deck: Deck, weights: Weights) -> None:
        super().__init__(deck, weights)
        self.sample = sample_of(deck)
        self.readings = lru_cache(2_000)(self._readings)

    def derive_condition(self, role: Symbol, tree: Tree) -> Derivation:
        return either(self.derive(role, subject).then(said) for subject, said in self.readings(tree).items())

    def draw_condition(self, role: Symbol, dice: Dice) -> Tree:
        return self.draw_about(self.draw(role, dice), dice)

    def draw_about(self, subject: Tree, dice: Dice) -> Tree:
        """Something said of a subject."""
        choice, options = _predicates(subject, self.deck)
        if not options:
            raise TooLong
        option = dice.pick(self.weights.bits(choice, options).items())
        return dice.pick((tree, -math.log2(chance)) for tree, chance in options[option]())

    def in_order(self, subjects: dict[Tree, float]) -> Iterator[Listed]:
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

    def _readings(self, tree: Tree) -> dict[Tree, Derivation]:
        """The subjects that a condition may be about, each with the ways to say this of it."""
        if not is_condition(tree, self.deck):
            return {}
        plain = tree[1] if head(tree) == "not" else tree
        truth = self.weights.bits("of_truth", ["holds", "fails"])
        found = (
            {tree: Derivation(truth["holds"], (("of_truth", "holds"),))}
            if head(plain) != "." or _reads_it(tree)
            else {}
        )
        if plain is not tree and found:
            found[plain] = Derivation(truth["fails"], (("of_truth", "fails"),))
        if not _reads_it(tree):
            for subject in dict.fromkeys(_subjects_in(plain, self.deck)):
                if (said := self._said_of(subject, tree)).bits < math.inf:
                    found[subject] = said
        return found

    def _said_of(self, subject: Tree, tree: Tree) -> Derivation:
        """The ways to say of a subject what `tree` says."""
        choice, options = _predicates(subject, self.deck)
        signature, ways = self.sample.signature(tree), []
        kinds = heads(tree) | ({"set"} if _has_set(tree) else set())
        for option, bits in self.weights.bits(choice, options).items():
            if option in _LISTS and _LISTS[option] not in kinds:
                continue
            known = _meanings(subject, option, self.deck)
            meaning = hash(repr(_list_in(tree)) if option in _LISTS else signature)
            if chance := known["chance"][known["meaning"] == meaning].sum():
                ways.append(Derivation(bits - math.log2(chance), ((choice, option),)))
        return either(ways)


@lru_cache(500)
def _predicates(subject: Tree, deck: Deck) -> tuple[str, Predicates]:
    try:
        return predicates_of(subject, sample_of(deck))
    except InputError:  # as a drawing whose types don't agree, or an `it` outside its tally
        return "", {}


@lru_cache(1_000)
def _meanings(subject: Tree, option: str, deck: Deck) -> Array:
    """[predicate] one option's meanings and chances. Some have thousands, too many to keep as objects."""
    known, sample = [], sample_of(deck)
    with suppress(InputError):
        for tree, chance in _predicates(subject, deck)[1][option]():
            meaning = repr(_list_in(tree)) if option in _LISTS else sample.signature(tree)
            known.append((hash(meaning), chance))
    return np.array(known, [("meaning", np.int64), ("chance", np.float64)])


def _list_in(tree: Tree) -> object:
    """What tells apart the predicates of one of `_LISTS`, far sooner than a signature would.

    Its text is hashed, since Python gives -1 and -2 the same hash.
    """
    match tree:
        case ("not" | "!=" as word, inner, *rest) if head(inner):
            same = not rest or [inner[0], *inner[2:]] == [head(rest[0]), *parts(rest[0])[1:]]
            return (word, _list_in(inner)) if same else None
        case ("in", _, (_, *items)):
            return tuple(sorted(set(items), key=str))
    return tree[0], *tree[2:]


def _has_set(tree: Tree) -> bool:
    """Whether it lists values one by one."""
    return not head(tree[2][1]) if head(tree) == "in" else any(map(_has_set, parts(tree)))


def _reads_it(tree: Tree) -> bool:
    """Whether it has no value outside a tally."""
    return (
        tree[:2] == (".", "it")
        if head(tree) == "."
        else head(tree) not in TALLIES and any(map(_reads_it, parts(tree)))
    )


def _subjects_in(tree: Tree, deck: Deck) -> Iterator[Tree]:
    """Whatever a condition might be about."""
    read = sorted(features(tree))
    match tree:
        case (".", *_):
            yield tree
        case ("prime" | "in" | "repeats", subject, *_):
            yield ("pair", *subject[1:]) if head(subject) == "==" else subject
        case ("follows", (_, _, name) as subject, _):
            yield "pair", subject, (".", "prev", name)
        case ("or", ("and", a, b), ("or", ("and", _, c), _)):  # two or more
            yield "several", a, b, c
        case ("and", ("or", ("and", a, b), ("or", ("and", _, c), _)), _):  # exactly two
            yield "several", a, b, c
        case ("and", ("or", a, ("or", b, c)), _):  # exactly one
            yield "several", a, b, c
        case ("and", ("or", a, b), ("and", ("or", _, c), _)):  # at most one
            yield "several", *map(negated, (a, b, c))
        case ("or", (sign, (".", "card", _) as one, other), _) if sign in COMPARISONS and head(other):
            yield "either_way", one, other
        case (sign, left, right) if sign in COMPARISONS:
            if not head(left) or not head(right):
                yield left if head(left) else right
            elif all(head(side) == "." or not is_condition(side, deck) for side in (left, right)):
                yield from (("pair", left, right), ("pair", right, left))
    if len({name for _, name in read}) == 1 and heads(tree).isdisjoint(TALLIES):
        cards = [(".", *one) for one in read]
        if len(cards) == 2 and head(tree) in ("==", "!=", "or"):
            yield "pair", *cards
        if len(cards) > 2:
            yield "recent", read[0][1]
