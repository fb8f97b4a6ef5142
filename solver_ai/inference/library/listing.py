"""The distinct meanings among a grammar's likeliest conditions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ...hypotheses.forms import Forms
from ...hypotheses.productions import BODY, TEST
from ...rules.builders import inverted
from ...rules.nodes import Node
from ...rules.probes import signature, signature_of
from .arrays import TEST_DELAY

# So many subjects and wordings are looked at, as bodies and as tests. That bounds the time for any deck.
BODIES, TESTS = (3_000, 28_000), (600, 3_000)
MOST_MEANINGS, MOST_BITS = 12_000, 26.0
SELECTOR_NEED = 10.0  # bits of budget, well below the cost of any `case`


@dataclass(slots=True)
class Side:
    """A condition or its opposite, in its likeliest wording, with the chances of all its wordings."""

    tree: Node
    subject: Node | None
    predicate_bits: float = math.inf
    as_body: float = 0.0
    as_test: float = 0.0
    wording: float = 0.0  # the chance of `tree` itself


@dataclass(slots=True)
class Meaning:
    """A pair of opposite literals."""

    sides: tuple[Side, Side]
    sample: bytes  # the first side's truth in the first situations of the sample
    need: float = math.inf  # the budget from which a search may use it


def meanings_of(forms: Forms) -> dict[int, Meaning]:
    """By the key of the first side, in order of need."""
    conditions, found = forms.conditions, dict[int, Meaning]()

    def side_of(tree: Node, subject: Node | None) -> Side | None:
        truths = conditions.sample.truths(tree)
        key = signature_of(truths)
        if key & ~1 not in found:
            if truths.min() > 0 or truths.max() < 2:  # it tells no cards apart
                return None
            sides = Side(tree, subject), Side(inverted(tree), subject)
            found[key & ~1] = Meaning(
                sides[::-1] if key & 1 else sides, (2 - truths if key & 1 else truths)[:256].tobytes()
            )
        return found[key & ~1].sides[key & 1]

    for role, (subjects, wordings) in ((BODY, BODIES), (TEST, TESTS)):
        for listed in islice(conditions.in_order(conditions.likeliest(role, subjects, MOST_BITS)), wordings):
            if listed.bits <= MOST_BITS and (side := side_of(listed.tree, listed.subject)):
                chance = 2**-listed.bits
                side.as_body, side.as_test = (
                    side.as_body + chance * (role == BODY),
                    side.as_test + chance * (role == TEST),
                )
                if chance > side.wording:
                    side.tree, side.subject, side.predicate_bits, side.wording = *listed[:3], chance
    for test in _selector_tests(forms):
        if side_of(test, None):
            found[signature(test, conditions.deck) & ~1].need = SELECTOR_NEED
    for meaning in found.values():
        one, other = meaning.sides
        as_body, as_test = bits(max(one.as_body, other.as_body)), bits(one.as_test + other.as_test)
        meaning.need = min(meaning.need, as_body, as_test + TEST_DELAY)
    return dict(sorted(found.items(), key=lambda item: item[1].need)[:MOST_MEANINGS])


def bits(chance: float) -> float:
    """The description length of something this likely."""
    return -math.log2(chance) if chance > 0 else math.inf


def _selector_tests(forms: Forms) -> Iterator[Node]:
    return (test for selector, _ in forms.selector_bits() for test in selector.tests)
