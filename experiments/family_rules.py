"""Templates for the eight families of rules in Prime Intellect's Eleusis environment.

The families are theirs (github.com/PrimeIntellect-ai/residency-environments at commit d4193cf, Apache-2.0).
The templates are ours, and wider.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations, product

import numpy as np

from solver_ai import InputError, Rule, parse_rule

SUITS = "spades", "hearts", "diamonds", "clubs"
RELATIONS = [
    *(f"card.{name} {sign} prev.{name}" for name in ("color", "suit", "parity") for sign in ("==", "!=")),
    *(f"card.rank {sign} prev.rank" for sign in ("<", ">", "<=", ">=")),
]


def _patterns(*values: str) -> list[str]:
    return [", ".join(pattern) for length in range(2, 7) for pattern in product(values, repeat=length)]


def _votes(voters: Sequence[str]) -> list[str]:
    traits = "color == red", "parity == even", "rank >= 8"
    return [" + ".join(f"(if {voter}.{trait} then 1 else 0)" for voter in voters) for trait in traits]


BLANKS: dict[str, Sequence[object]] = {
    "attribute": ["color", "suit", "parity", "face", "rank"],
    "color": ["red", "black"],
    "colors": _patterns("red", "black"),
    "earlier": ["prev2", "prev3"],
    "gap": range(1, 8),
    "gate": [
        *("prev.color == red", "prev.parity == even", "prev.face"),
        *(f"prev.rank >= {rank}" for rank in (4, 6, 8, 10)),
    ],
    "high": range(2, 14),
    "low": range(1, 13),
    "order": ["<=", ">="],
    "other": RELATIONS,
    "parities": _patterns("odd", "even"),
    "period": range(2, 6),
    "relation": RELATIONS,
    "remainder": range(5),
    "sign": ["==", "!="],
    "suits": [", ".join(order) for length in (2, 3, 4) for order in permutations(SUITS, length)],
    "trait": [
        *("card.color == red", "card.color == black", "card.parity == even", "card.parity == odd"),
        *("card.face", "card.rank <= 7", "card.rank >= 8"),
    ],
    "votes": [*_votes(["prev", "prev2"]), *_votes(["prev", "prev2", "prev3"])],
}
SAME, OTHER = "card.{attribute} == prev.{attribute}", "card.{attribute} != prev.{attribute}"
FAMILIES = {
    "static": [
        "card.rank in {low}..{high}",
        "card.rank % {period} == {remainder}",
        "card.color == {color} and card.rank {order} {high}",
    ],
    "transition": [
        "(card.rank >= {high}) != (prev.rank >= {high})",
        "card.suit follows [{suits}]",
        "abs(card.rank - prev.rank) {order} {gap}",
        "(card.rank - prev.rank) % 13 in {low}..{high}",
    ],
    "conditional": ["if {gate} then {relation} else {other}"],
    "periodic": [
        "card.color repeats [{colors}]",
        "card.parity repeats [{parities}]",
        "card.suit repeats [{suits}]",
    ],
    "chunks": [
        f"if position % {{period}} == {{remainder}} then {OTHER} else {SAME}",
        f"if position % {{period}} == {{remainder}} then {SAME} else {OTHER}",
    ],
    "global": [
        "({trait}) == (position % {period} == {remainder})",
        "({trait}) == (count(it.color == {color}) % 2 == 0)",
    ],
    "window": ["card.{attribute} {sign} {earlier}.{attribute}", "({trait}) {sign} ({votes} >= 2)"],
    "hybrid": [
        "{trait} and {relation}",
        "if position % {period} == 1 then {relation} else {other}",
        "if {votes} >= 2 then {relation} else {other}",
    ],
}


def family_rules(most: int, rng: np.random.Generator) -> Iterator[tuple[str, Rule]]:
    """Up to so many rules from each template, playable or not, each with its family."""
    for family, templates in FAMILIES.items():
        for template in templates:
            names = list(dict.fromkeys(re.findall(r"{(\w+)}", template)))
            fillings = list(product(*(BLANKS[name] for name in names)))
            for place in sorted(rng.permutation(len(fillings))[:most]):
                with suppress(InputError):  # as for an interval that ends before it starts
                    yield (
                        family,
                        parse_rule(template.format(**dict(zip(names, fillings[place], strict=True)))),
                    )
