"""How the grammar arrives at a tree: what that costs, and which choices it takes."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Derivation(NamedTuple):
    """The ways to one tree."""

    bits: float  # of all of them together
    choices: tuple[tuple[str, str], ...] = ()  # of the likeliest: each choice and the option taken

    def then(self, *others: "Derivation") -> "Derivation":
        """These choices, and those too."""
        bits, choices = self
        for other in others:
            bits, choices = bits + other.bits, choices + other.choices
        return Derivation(bits, choices)


GIVEN, IMPOSSIBLE = Derivation(0.0), Derivation(math.inf)


def either(ways: Iterable[Derivation]) -> Derivation:
    """Several ways to the same tree."""
    possible = [way for way in ways if way.bits < math.inf]
    if not possible:
        return IMPOSSIBLE
    best = min(possible, key=lambda way: way.bits)
    return Derivation(
        best.bits - math.log2(sum(2 ** (best.bits - way.bits) for way in possible)), best.choices
    )
