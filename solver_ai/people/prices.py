"""How readily a condition comes to mind: the grammar's bits, and a surcharge or discount for each idea in it.

The price is linear. *Features* are the grammar's bits and then a count of each idea in `profile.IDEAS`, and a
profile's `coefficients` turn them into bits.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from ..cards.deck import Deck
from ..prior.conditions import Conditions
from ..prior.forms import Forms
from ..prior.predicates import predicates_of
from ..prior.productions import Symbol
from ..prior.situations import Situations
from ..prior.weights import GIVEN, Derivation, Weights, read_weights
from ..rules import nodes as n
from ..rules.nodes import Node
from ..support.jit import Array
from .profile import IDEAS

WEIGHTS = Path(__file__).parent / "data" / "weights.json"
PLACES = {name: place for place, name in enumerate(IDEAS, 1)}
MOST_SAID, MOST_BITS = 520, 21.0  # wordings of one predicate that are listed, and the dearest that is
_FURTHER = "prev2 prev3 first"
# For each idea, the grammar's choices and the options of them that use it. `of` is any predicate.
_USES = {
    "and": {"rule rest": "and"},
    "or": {"rule rest": "or"},
    "if": {"rule rest": "if_then"},
    "else": {"rule rest": "if_else case"},
    "opposite": {"else": "opposite"},
    "not": {"of": "is_not differs unmarked not_prime fails unequal outside off_centre"},
    "majority": {"body": "several", "trail": "most"},
    "number": {"body trail": "number number_pair"},
    "value": {"of_number": "equals differs"},
    "extreme": {"of_number": "marked unmarked"},
    "limit": {"of_number of_term": "at_most at_least"},
    "range": {"of": "within outside centred off_centre"},
    "gap": {"of_number": "differs outside off_centre"},
    "set": {"of": "among"},
    "prime": {"of": "prime not_prime"},
    "remainder": {"body trail term other_term": "remainder"},
    "halves": {"modulus": "2"},
    "hard_divisor": {"modulus": "3 4 span other"},
    "offset": {"of_remainder": "equals differs at_most at_least within outside centred off_centre among"},
    "previous": {"earlier other": f"prev {_FURTHER}", "body": "recent"},
    "further_back": {"earlier other beyond": _FURTHER, "body": "recent"},
    "position": {"trail other beyond": "position turn"},
    "trail_test": {"test": "trail"},
    "pattern": {"of": "pattern runs growing zigzag"},
    "growing": {"of": "growing"},
    "step": {"term": "difference distance around"},
    "stride": {"of_term of_remainder": "equals"},  # only of a step
    "sum": {"term other_term": "sum product division divisor multiple extreme mirror", "other": "total"},
    "tally": {"tally like_card": "count streak count_like since streak_like lead order", "other": "total"},
}


@cache
def own_weights() -> Weights:
    """The grammar's weights for people, before the ideas' prices. No refit of `bayes` moves them."""
    return read_weights(WEIGHTS)


@lru_cache(maxsize=8)
def grammar_of(deck: Deck) -> Forms:
    """People's grammar for one deck."""
    return Forms(Conditions(deck, own_weights()))


def features_of(way: Derivation, idea: str = "") -> Array:
    """[1 + idea] the features of some of the grammar's choices, and perhaps one more idea."""
    features = np.zeros(1 + len(IDEAS))
    features[0] = way.bits
    for choice, option in way.choices:
        features[_ideas_in(choice, option)] += 1
    if idea:
        features[PLACES[idea]] += 1
    return features


def _with_predicate(about: Array, said: Derivation) -> Array:
    """The features of a condition, from its subject's and what is said of that."""
    features = features_of(said)
    features[PLACES["offset"]] *= about[PLACES["remainder"]] > 0  # a step round the corner is no remainder
    features[PLACES["hard_offset"]] = features[PLACES["offset"]] * (
        about[PLACES["halves"]] == 0
    )  # all but "odd"
    features[PLACES["stride"]] *= about[PLACES["step"]] > 0
    features[PLACES["pattern_detail" if features[PLACES["pattern"]] else "detail"]] = said.bits
    return about + features


def _of_constants(tree: Node) -> Array:
    """The features of a condition's constants: a pattern's runs past two, a last digit, a place, steps."""
    features = features_of(GIVEN)
    match tree:
        case n.Comparison((n.Arithmetic((n.Feature(), n.Constant(10)), ("%",)), n.Constant()), "=="):
            features[PLACES["digit"]] = 1
        case n.Comparison((n.Position(), n.Constant()), "<=" | ">="):
            features[PLACES["partway"]] = 1
        case n.Comparison((subject, n.Constant() as step), "=="):
            _charge_steps(features, subject, [step.number])
        case n.Repeats((subject,), pattern):
            steps = [step.number for step in pattern]
            features[PLACES["chunk"]] = max(len(list(groupby(steps))) - 2, 0)
            _charge_steps(features, subject, steps)
    return features


def _charge_steps(features: Array, subject: Node, steps: list[int]) -> None:
    if drift := _drift(subject, sum(steps)):
        features[PLACES["leap"]], features[PLACES["descent"]] = math.log2(abs(drift)), drift < 0
        features[PLACES["pause"]] = 0 in steps


def _drift(subject: Node, moved: int) -> int:
    """How far a cycle of steps takes the card's number: the shorter way, if it wraps. 0 if it is no step."""
    match subject:
        case n.Call((n.Arithmetic(_, ("-",)),), "abs"):
            return moved
        case n.Arithmetic((later, _), ("-",)):
            return moved if "card" in later.reads else -moved
        case n.Arithmetic((n.Arithmetic(_, ("-",)) as step, n.Constant(int(span))), ("%",)):
            ahead = _drift(step, moved) % span
            return ahead if 2 * ahead <= span else ahead - span
    return 0


def relation_in(tree: Node) -> str:
    """How a condition holds an attribute of the card against the same of an earlier one; else empty."""
    match tree.written_parts:
        case (n.Feature("card", name), n.Feature(earlier, same)) if name == same:
            return f"{tree.head} {earlier}"
    return ""


def _is_idle_pattern(tree: Node) -> bool:
    """A pattern of one value says no more than that value does, so it mustn't earn a pattern's discount."""
    return isinstance(tree, n.Repeats) and len({value.number for value in tree.pattern}) == 1


def _is_thinkable(subject: Node, sample: Situations) -> bool:
    """A remainder is no idea of its own unless the numbers go round its cycle at least twice."""
    match subject:
        case n.Arithmetic((n.Feature() as number, n.Constant(int(modulus))), ("%",)):
            return bool(np.nanmax(values := sample.values(number)) - np.nanmin(values) + 1 >= 2 * modulus)
    return True


def likeliest_conditions(
    conditions: Conditions, coefficients: Array, role: Symbol, subjects: int, most: int
) -> list[tuple[Node, Array]]:
    """The `most` cheapest wordings on so many `subjects`, each with its features."""
    found = [
        pair
        for subject in conditions.likeliest(role, subjects, MOST_BITS)
        if _is_thinkable(subject, conditions.sample)
        for pair in _about(conditions, coefficients, subject, features_of(conditions.derive(role, subject)))
    ]
    return sorted(found, key=lambda pair: round(float(pair[1] @ coefficients), 6))[:most]


def _about(
    conditions: Conditions, coefficients: Array, subject: Node, about: Array
) -> Iterator[tuple[Node, Array]]:
    choice, options = predicates_of(subject, conditions.sample)
    for option, bits in conditions.weights.bits(choice, options).items():
        least, each = (
            _with_predicate(about, Derivation(bits + more, ((choice, option),))) for more in (0, 1)
        )
        each -= least
        room = (MOST_BITS - least @ coefficients) / (each @ coefficients)
        for tree, chance in islice(options[option](), MOST_SAID) if room >= 0 else ():
            if chance < 2**-room:
                break
            if not _is_idle_pattern(tree):
                yield tree, least - math.log2(chance) * each + _of_constants(tree)


def condition_features(conditions: Conditions, role: Symbol, tree: Node) -> Iterator[Array]:
    """The features of each way to take a tree as one condition."""
    for subject, said in conditions.readings(tree).items():
        if (about := conditions.derive(role, subject)).bits < math.inf:
            yield _with_predicate(features_of(about), said) + _of_constants(tree)


@cache
def _ideas_in(choice: str, option: str) -> list[int]:
    names = {choice, choice.split("_")[0]} if choice.startswith("of_") else {choice}
    return [
        PLACES[idea]
        for idea, uses in _USES.items()
        if any(names & {*choices.split()} and option in options.split() for choices, options in uses.items())
    ]
