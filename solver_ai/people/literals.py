"""The conditions that come to mind most readily, each beside its opposite."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..prior.conditions import Conditions, predicates_of
from ..prior.productions import BODY, TEST, Symbol
from ..prior.weights import Derivation
from ..rules.editing import inverted
from ..rules.nodes import FALSE, TRUE, Node
from ..support.jit import Array
from .prices import bill_of, constants_bill, is_idle_pattern, is_thinkable, said_bill

NEVER, ALWAYS = 0, 1  # the first two literals; a literal's opposite differs in the last bit
# So many subjects are looked at, and so many of their wordings kept, as bodies and as tests.
BODIES, TESTS = (300, 4_000), (60, 500)
MOST_SAID, MOST_BITS, MOST_MEANINGS = 520, 21.0, 1_400
CONSTANT_BITS = 6.0  # of "any card" and of "no card"
UNUSED = 99.0  # the bits of a literal in a role for which it wasn't listed


class Literals(NamedTuple):
    """Conditions, with a bill for each of the two roles that they can have in a rule."""

    trees: list[Node]
    allows: Array  # [literal, byte] the situations of the deck's sample in which it isn't false, as bits
    as_body: Array  # [literal, 1 + idea]
    as_test: Array


def literals_of(conditions: Conditions, tariff: Array) -> Literals:
    """A deck's likeliest conditions. A meaning keeps its lowest price, and the grammar's usual wording."""
    unused, constant = bill_of(Derivation(UNUSED)), bill_of(Derivation(CONSTANT_BITS), "constant")
    never = np.zeros(len(conditions.sample.cards), np.uint8)
    trees, truths = list[Node]([FALSE, TRUE]), [never, 2 - never]
    bills = {BODY: [constant, constant], TEST: [unused, unused]}
    places = {truth.tobytes(): place for place, truth in enumerate(truths)}
    wordings: dict[int, float] = {}
    for role, limits in ((TEST, TESTS), (BODY, BODIES)):
        for tree, bill in _likeliest(conditions, tariff, role, *limits):
            if role == BODY and "card" not in tree.reads:  # no choice of card could meet it
                continue
            truth = conditions.sample.truths(tree)
            if truth.min() > 0 or truth.max() < 2:  # it tells no cards apart
                continue
            if truth.tobytes() not in places:
                if len(trees) >= 2 * MOST_MEANINGS:
                    continue
                places |= {truth.tobytes(): len(trees), (2 - truth).tobytes(): len(trees) + 1}
                trees += tree, inverted(tree)
                truths += truth, 2 - truth
                for listed in bills.values():
                    listed += unused, unused
            place = places[truth.tobytes()]
            if bills[role][place] is unused:
                bills[role][place] = bill
            if role == BODY and bill[0] < wordings.get(place, math.inf):
                trees[place], wordings[place] = tree, bill[0]
    allows = np.packbits(np.array(truths) > 0, axis=1)
    return Literals(trees, allows, np.array(bills[BODY]), np.array(bills[TEST]))


def _likeliest(
    conditions: Conditions, tariff: Array, role: Symbol, subjects: int, most: int
) -> list[tuple[Node, Array]]:
    found = [
        pair
        for subject in conditions.likeliest(role, subjects, MOST_BITS)
        if is_thinkable(subject, conditions.sample)
        for pair in _about(conditions, tariff, subject, bill_of(conditions.derive(role, subject)))
    ]
    return sorted(found, key=lambda pair: round(float(pair[1] @ tariff), 6))[:most]


def _about(
    conditions: Conditions, tariff: Array, subject: Node, about: Array
) -> Iterator[tuple[Node, Array]]:
    choice, options = predicates_of(subject, conditions.sample)
    for option, bits in conditions.weights.bits(choice, options).items():
        least, each = (said_bill(about, Derivation(bits + more, ((choice, option),))) for more in (0, 1))
        each -= least
        room = (MOST_BITS - least @ tariff) / (each @ tariff)
        for tree, chance in islice(options[option](), MOST_SAID) if room >= 0 else ():
            if chance < 2**-room:
                break
            if not is_idle_pattern(tree):
                yield tree, least - math.log2(chance) * each + constants_bill(tree)
