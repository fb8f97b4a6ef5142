"""How readily a rule comes to mind: the grammar's bits, and a surcharge or discount for each idea in it.

A rule's *bill* lists its bits and how often it uses each idea. Times a profile's `tariff`, that is its price.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from ..cards.deck import Deck
from ..hypotheses.conditions import Conditions
from ..hypotheses.derivations import GIVEN, Derivation
from ..hypotheses.forms import Forms
from ..hypotheses.productions import Symbol
from ..hypotheses.trees import Tree, head
from ..hypotheses.weights import Weights, read_weights
from ..support.kernels import Array
from .profile import IDEAS

WEIGHTS = Path(__file__).parent / "data" / "weights.json"
PLACES = {name: place for place, name in enumerate(IDEAS, 1)}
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
    "set": {"of": "among"},
    "prime": {"of": "prime not_prime"},
    "remainder": {"body trail term other_term": "remainder"},
    "halves": {"modulus": "2"},
    "hard_divisor": {"modulus": "3 4 span other"},
    "offset": {"of_remainder": "equals differs at_most at_least within outside centred off_centre among"},
    "previous": {"earlier other": "prev"},
    "further_back": {"earlier other beyond": _FURTHER, "body": "recent"},
    "position": {"trail other beyond": "position turn"},
    "trail_test": {"test": "trail"},
    "pattern": {"of": "pattern"},
    "runs": {"of": "runs"},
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


def bill_of(way: Derivation, idea: str = "") -> Array:
    """[1 + idea] the bill for some of the grammar's choices, and perhaps one more idea."""
    bill = np.zeros(1 + len(IDEAS))
    bill[0] = way.bits
    for choice, option in way.choices:
        bill[_ideas_in(choice, option)] += 1
    if idea:
        bill[PLACES[idea]] += 1
    return bill


def said_bill(about: Array, said: Derivation) -> Array:
    """The bill for a condition, from its subject's and what is said of that."""
    bill = bill_of(said)
    bill[PLACES["offset"]] *= about[PLACES["remainder"]] > 0  # a step round the corner is no remainder
    bill[PLACES["hard_offset"]] = bill[PLACES["offset"]] * about[PLACES["hard_divisor"]]
    bill[PLACES["stride"]] *= about[PLACES["step"]] > 0
    bill[PLACES["pattern_detail" if bill[PLACES["pattern"]] else "detail"]] = said.bits
    return about + bill


def step_bill(forms: Forms, *choices: tuple[str, str], orders: int = 1) -> Array:
    """The bill for joining conditions, which may be put in so many orders."""
    bits = sum(forms.bits[choice][option] for choice, option in choices)
    return bill_of(Derivation(bits - math.log2(orders), choices))


def chunks_bill(tree: Tree) -> Array:
    """The bill for a pattern's runs of equal values, past the two that any pattern has."""
    bill = bill_of(GIVEN)
    if head(tree) == "repeats":
        bill[PLACES["chunk"]] = max(len(list(groupby(tree[2][1:]))) - 2, 0)
    return bill


def branch_bill(form: Array, test: Array) -> Array:
    """[..., 1 + idea] the bill for a form with its test.

    Branches on the trail alone are a `switch` between situations; on the card, they tangle its features.
    """
    bill, on_trail = form + test, test[..., PLACES["trail_test"]] > 0
    bill[..., PLACES["switch"]] += on_trail * form[PLACES["else"]]
    for idea in ("else", "opposite"):
        bill[..., PLACES[idea]] -= on_trail * form[PLACES[idea]]
    return bill


def condition_bills(conditions: Conditions, role: Symbol, tree: Tree) -> Iterator[Array]:
    """A bill for each way to take a tree as one condition."""
    for subject, said in conditions.readings(tree).items():
        if (about := conditions.derive(role, subject)).bits < math.inf:
            yield said_bill(bill_of(about), said) + chunks_bill(tree)


@cache
def _ideas_in(choice: str, option: str) -> list[int]:
    names = {choice, choice.split("_")[0]} if choice.startswith("of_") else {choice}
    return [
        PLACES[idea]
        for idea, uses in _USES.items()
        if any(names & {*choices.split()} and option in options.split() for choices, options in uses.items())
    ]
