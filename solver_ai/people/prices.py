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
from ..prior.conditions import Conditions
from ..prior.forms import Forms
from ..prior.productions import Symbol
from ..prior.situations import Situations
from ..prior.weights import GIVEN, Derivation, Weights, read_weights
from ..rules import nodes as n
from ..rules.nodes import Node
from ..support.jit import Array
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
    "pattern": {"of": "pattern runs"},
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


EXCEPTION = bill_of(GIVEN, "exception")  # of saying "anything but" before a whole rule


def said_bill(about: Array, said: Derivation) -> Array:
    """The bill for a condition, from its subject's and what is said of that."""
    bill = bill_of(said)
    bill[PLACES["offset"]] *= about[PLACES["remainder"]] > 0  # a step round the corner is no remainder
    bill[PLACES["hard_offset"]] = bill[PLACES["offset"]] * (about[PLACES["halves"]] == 0)  # all but "odd"
    bill[PLACES["stride"]] *= about[PLACES["step"]] > 0
    bill[PLACES["pattern_detail" if bill[PLACES["pattern"]] else "detail"]] = said.bits
    return about + bill


def step_bill(forms: Forms, *choices: tuple[str, str], orders: int = 1) -> Array:
    """The bill for joining conditions, which may be put in so many orders."""
    bits = sum(forms.bits[choice][option] for choice, option in choices)
    return bill_of(Derivation(bits - math.log2(orders), choices))


def constants_bill(tree: Node) -> Array:
    """The bill for a condition's constants: a pattern's runs past two, a last digit, and where steps lead."""
    bill = bill_of(GIVEN)
    match tree:
        case n.Comparison((n.Arithmetic((n.Feature(), n.Constant(10)), ("%",)), n.Constant()), "=="):
            bill[PLACES["digit"]] = 1
        case n.Comparison((subject, n.Constant() as step), "=="):
            _charge_steps(bill, subject, [step.number])
        case n.Repeats((subject,), pattern):
            steps = [step.number for step in pattern]
            bill[PLACES["chunk"]] = max(len(list(groupby(steps))) - 2, 0)
            _charge_steps(bill, subject, steps)
    return bill


def _charge_steps(bill: Array, subject: Node, steps: list[int]) -> None:
    if drift := _drift(subject, sum(steps)):
        bill[PLACES["leap"]], bill[PLACES["descent"]] = math.log2(abs(drift)), drift < 0
        bill[PLACES["pause"]] = 0 in steps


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


def is_idle_pattern(tree: Node) -> bool:
    """A pattern of one value says no more than that value does, so it mustn't earn a pattern's discount."""
    return isinstance(tree, n.Repeats) and len({value.number for value in tree.pattern}) == 1


def attended(bill: Array, attributes: Array | int) -> Array:
    """[..., 1 + idea] a whole rule's bill, with a charge for each attribute past the two that it may mind."""
    bill = bill.copy()
    bill[..., PLACES["attention"]] = np.maximum(attributes - 2, 0)
    return bill


def is_thinkable(subject: Node, sample: Situations) -> bool:
    """A remainder is no idea of its own unless the numbers go round its cycle at least twice."""
    match subject:
        case n.Arithmetic((n.Feature() as number, n.Constant(int(modulus))), ("%",)):
            return bool(np.nanmax(values := sample.values(number)) - np.nanmin(values) + 1 >= 2 * modulus)
    return True


def branch_bill(form: Array, test: Array) -> Array:
    """[..., 1 + idea] the bill for a form with its test.

    Branches on the trail alone are a `switch` between situations; on the card, they tangle its features.
    """
    bill, on_trail = form + test, test[..., PLACES["trail_test"]] > 0
    bill[..., PLACES["switch"]] += on_trail * form[PLACES["else"]]
    for idea in ("else", "opposite"):
        bill[..., PLACES[idea]] -= on_trail * form[PLACES[idea]]
    return bill


def switched(whole: Array) -> Array:
    """The same correction to the bill of a whole rule, whose form and test aren't known apart."""
    return branch_bill(whole, whole) - whole


def condition_bills(conditions: Conditions, role: Symbol, tree: Node) -> Iterator[Array]:
    """A bill for each way to take a tree as one condition."""
    for subject, said in conditions.readings(tree).items():
        if (about := conditions.derive(role, subject)).bits < math.inf:
            yield said_bill(bill_of(about), said) + constants_bill(tree)


@cache
def _ideas_in(choice: str, option: str) -> list[int]:
    names = {choice, choice.split("_")[0]} if choice.startswith("of_") else {choice}
    return [
        PLACES[idea]
        for idea, uses in _USES.items()
        if any(names & {*choices.split()} and option in options.split() for choices, options in uses.items())
    ]
