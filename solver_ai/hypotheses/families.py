"""The standard prior's conditions: general families, made from whatever attributes a deck has.

A phrase's probability is the product of the choices that describe it, so its cost in bits is its
description length. Change `PRIOR_VERSION` with any weight here, in `phrases.py`, `selectors.py`,
`search.py` or `lists.py`.
"""

from itertools import permutations

from ..cards.deck import Attribute, Deck
from .phrases import Phrases, blend, even, halves, listed, numbers_of, one_card, over, varied, weighted

PRIOR_VERSION = 1
ORDERS = ("<", "<=", ">", ">=")


def body_families(deck: Deck) -> dict[str, tuple[float, Phrases]]:
    """Conditions that a card may have to meet: each family's share, and its phrases."""
    every = varied(deck)
    numbers = [attribute for attribute in every if attribute.kind == "number"]
    printed = [attribute for attribute in numbers if not attribute.source]

    def back(who: str) -> Phrases:
        likeness, order = (
            over(every, lambda a: _alike(a, "card", who)),
            over(numbers, lambda a: _order(a, who)),
        )
        gaps = over(printed if who != "prev3" else [], lambda a: _gaps(a, who, 3))
        return blend((0.65, likeness), (0.2, order), (0.15, gaps))

    return {
        "card": (0.44, over(every, lambda a: one_card("card", a))),
        "likeness": (0.21, over(every, lambda a: _alike(a, "card", "prev"))),
        "halves": (0.04, over([a for a in every if a not in numbers or a in printed], _taking_turns)),
        "order": (0.07, blend((0.97, over(numbers, lambda a: _order(a, "prev"))), (0.03, _crossed(numbers)))),
        "gap": (0.05, over(numbers, lambda a: _gaps(a, "prev", 3 if a.source else 7))),
        "sum": (0.025, over(printed, _with_previous)),
        "loop": (0.04, over(every, _loops)),
        "pattern": (0.035, over(every, _runs)),
        "two back": (0.018, back("prev2")),
        "three back": (0.004, back("prev3")),
        "first": (0.008, back("first")),
        "last two": (0.02, blend((0.55, over(every, _windows)), (0.45, over(printed, _with_last_two)))),
        "position": (0.01, over(printed, _with_position)),
        "tally": (0.015, blend((0.6, over(every, _counts)), (0.4, over(printed, _totals)))),
        "length": (0.001, weighted((f"position <= {k}", 1 / k) for k in range(3, 16))),
    }


def test_families(deck: Deck) -> dict[str, tuple[float, Phrases]]:
    """Conditions that may choose between the branches of a rule."""
    every = varied(deck)
    words = [attribute for attribute in every if attribute.kind != "number"]
    printed = [attribute for attribute in every if attribute.kind == "number" and not attribute.source]

    def card(who: str, share_of_numbers: float) -> Phrases:
        categories = over(words, lambda a: _test(who, a))
        return blend(
            (1 - share_of_numbers, categories), (share_of_numbers, over(printed, lambda a: _test(who, a)))
        )

    def between(one: str, other: str) -> Phrases:
        order = over(printed, lambda a: even(f"{one}.{a.name} {op} {other}.{a.name}" for op in "<>"))
        return blend((0.7, over([*words, *printed], lambda a: _alike(a, one, other))), (0.3, order))

    places = ((f"position % {k} == {r}", {2: 9.0, 3: 1.0, 4: 0.3}[k]) for k in (2, 3, 4) for r in range(k))
    stages = weighted((f"position <= {k}", 1 / k) for k in range(2, 11))
    parities = (f"total(it.{attribute.name}) % 2 == 0" for attribute in printed)
    turns = blend((0.96, weighted(places)), (0.04, {"prime(position)": 1}))
    previous = blend((0.985, card("prev", 0.17)), (0.015, over(printed, lambda a: one_card("prev", a))))
    pair = blend(
        (0.62, between("prev", "prev2")), (0.28, over(words, _both)), (0.1, over(printed, _pair_sum))
    )
    return {
        "prev": (0.54, previous),
        "card": (0.19, card("card", 0.17)),
        "position": (0.14, blend((0.85, turns), (0.1, {"position == 1": 1}), (0.05, stages))),
        "likeness": (0.05, between("card", "prev")),
        "last two": (0.04, pair),
        "two back": (0.015, card("prev2", 0.1)),
        "first": (0.005, card("first", 0.0)),
        "tally": (0.015, blend((0.85, over(words, _count_parities)), (0.15, even(parities)))),
    }


def _test(who: str, attribute: Attribute) -> Phrases:
    phrases = one_card(who, attribute, plain=True)
    if attribute.kind == "category" and len(attribute.values) > 2:
        return weighted((text, chance) for text, chance in phrases.items() if "!=" not in text)
    return phrases


def _alike(attribute: Attribute, one: str, other: str) -> Phrases:
    # Keeping a two-valued attribute locks the trail in, so people ask for a change more often.
    same = 0.4 if len(attribute.values) == 2 else 0.5
    x, y = f"{one}.{attribute.name}", f"{other}.{attribute.name}"
    return {f"{x} == {y}": same, f"{x} != {y}": 1 - same}


def _taking_turns(attribute: Attribute) -> Phrases:
    sides = zip(halves("card", attribute).items(), halves("prev", attribute), strict=True)
    return weighted(
        (f"({now}) {op} ({before})", chance * weight)
        for (now, chance), before in sides
        for op, weight in (("!=", 0.85), ("==", 0.15))
    )


def _order(attribute: Attribute, who: str) -> Phrases:
    return even(f"card.{attribute.name} {op} {who}.{attribute.name}" for op in ORDERS)


def _crossed(numbers: list[Attribute]) -> Phrases:
    pairs = permutations(numbers[:4], 2)
    return even(f"card.{a.name} {op} prev.{b.name}" for a, b in pairs for op in ("==", *ORDERS))


def _span(attribute: Attribute) -> int:
    values = sorted(map(int, attribute.values))
    return values[-1] - values[0] + 1


def _gaps(attribute: Attribute, who: str, widest: int) -> Phrases:
    x, y, span = f"card.{attribute.name}", f"{who}.{attribute.name}", _span(attribute)
    steps = [(k, 1 / max(k, 2)) for k in range(1, min(widest, span // 2 + 1) + 1)]
    apart = f"abs({x} - {y})"

    def each(*templates: str) -> Phrases:
        texts = ((template.format(k=k), weight) for template in templates for k, weight in steps)
        return weighted((text.replace("in 1..1", "== 1"), weight) for text, weight in texts)

    rises, falls = f"{x} - {y}", f"{y} - {x}"
    around = [f"({rises}) % {span}", f"({falls}) % {span}"]
    either_way = (
        (f"{around[0]} in {{{low}..{k}, {span - k}..{span - 1}}}", w) for k, w in steps[1:] for low in (0, 1)
    )
    exactly = ((f"{around[0]} in {{{k}, {span - k}}}", weight) for k, weight in steps)
    uneven = (
        (f"{rises} in {moves}", up_weight * down_weight)
        for (up, up_weight), (down, down_weight) in permutations(steps[: widest // 2], 2)
        for moves in (f"{{-{down}, {up}}}", f"-{down}..{up}")
    )
    return blend(
        (0.02, weighted(uneven)),
        (0.42, each(f"{apart} <= {{k}}", f"{apart} > {{k}}", f"{apart} == {{k}}", f"{apart} in 1..{{k}}")),
        (0.02, each(f"{apart} != {{k}}")),
        (0.12, each(f"{x} == {y} + {{k}}", f"{x} == {y} - {{k}}")),
        (0.08, each(*(f"{gap} in {low}..{{k}}" for gap in (rises, falls) for low in (0, 1)))),
        (0.03, each(*(f"{gap} {op} {{k}}" for gap in (rises, falls) for op in ("<=", ">")))),
        (0.20, each(*(f"{gap} {test}" for gap in around for test in ("== {k}", "in 1..{k}")))),
        (0.02, each(*(f"{gap} in 0..{{k}}" for gap in around))),
        (0.05, weighted([*either_way, *exactly])),
        (
            0.04,
            even([f"prime({apart})", *(f"({rises}) % {k} {op} 0" for k in (3, 4, 5) for op in ("==", "!="))]),
        ),
    )


def _arithmetic(value: str, low: int, high: int, moduli: tuple[int, ...]) -> Phrases:
    """What people ask of a number from `low` to `high`: its size, its remainder, or that it is prime."""
    middle = (low + high) / 2
    limits = [(k, 1 / (2 + abs(k - middle))) for k in range(low + 1, high, -(-(high - low + 1) // 40))]
    remainders = (
        (f"({value}) % {k} == {r}", (0.1 if r else 1) / k) for k in moduli for r in range(min(k, 5))
    )
    return blend(
        (0.40, weighted((f"{value} {op} {k}", weight) for k, weight in limits for op in ("<=", ">"))),
        (0.05, weighted((f"{value} == {k}", weight) for k, weight in limits)),
        (0.33, weighted(remainders)),
        (0.07, weighted((f"({value}) % {k} != 0", 1 / k) for k in moduli)),
        (0.15, {f"prime({value})": 0.85, f"not prime({value})": 0.15}),
    )


def _with_previous(attribute: Attribute) -> Phrases:
    x, y, values = f"card.{attribute.name}", f"prev.{attribute.name}", numbers_of(attribute)
    divides = [f"{x} % {y} == 0", f"{y} % {x} == 0"]
    return blend(
        (0.62, _arithmetic(f"{x} + {y}", 2 * values[0], 2 * values[-1], (2, 3, 4, 5, 7))),
        (0.14, even([f"gcd({x}, {y}) == 1", f"gcd({x}, {y}) > 1"])),
        (0.10, even([*divides, " or ".join(divides)])),
        (0.07, even(f"{x} * {y} % {k} {op} 0" for k in (2, 3, 4) for op in ("==", "!="))),
        (
            0.04,
            even(f"{x} * {y} {op} {k}" for k in range(10, min(values[-1] ** 2, 101), 10) for op in ORDERS),
        ),
        (0.03, even([f"({x} - 2 * {y}) % {_span(attribute)} == 0", f"{x} <= 2 * {y}", f"2 * {x} >= {y}"])),
    )


def _with_last_two(attribute: Attribute) -> Phrases:
    x, y, z = (f"{who}.{attribute.name}" for who in ("card", "prev", "prev2"))
    values, span = numbers_of(attribute), _span(attribute)
    low, high = f"min({y}, {z})", f"max({y}, {z})"
    made = [f"{y} + {z}", f"abs({y} - {z})", low, high]
    between = [f"{x} > {low} and {x} < {high}", f"{x} >= {low} and {x} <= {high}"]
    between += [f"{x} <= {low} or {x} >= {high}", f"{x} < {low} or {x} > {high}"]
    return blend(
        (0.30, even(f"{x} {op} {value}" for value in made for op in ("==", *ORDERS))),
        (0.20, even(between)),
        (0.20, even(f"({y} {op} {z} - {x}) % {k} == 0" for op in "+*" for k in (span, 10))),
        (0.05, even(f"abs({x} - {y}) {op} abs({y} - {z})" for op in ("==", "!=", *ORDERS))),
        (0.25, _arithmetic(f"{x} + {y} + {z}", 3 * values[0], 3 * values[-1], (2, 3, 4, 5))),
    )


def _windows(attribute: Attribute) -> Phrases:
    x, y, z, w = (f"{who}.{attribute.name}" for who in ("card", "prev", "prev2", "prev3"))
    phrases = {f"{x} != {y} or {y} != {z}": 3.0, f"{x} == {y} or {x} == {z}": 1.0}
    if len(attribute.values) > 2:
        phrases[f"{x} != {y} and {x} != {z}"] = 3.0
    if len(attribute.values) > 3:
        phrases[f"{x} != {y} and {x} != {z} and {x} != {w}"] = 1.5
    return weighted(phrases.items())


def _loops(attribute: Attribute) -> Phrases:
    first, *rest = attribute.values
    if attribute.kind != "category" or len(rest) < 2:
        return {}
    orders = permutations(rest) if len(rest) <= 4 else (rest, rest[::-1])
    return even(f"card.{attribute.name} follows [{listed(attribute, [first, *order])}]" for order in orders)


def _runs(attribute: Attribute) -> Phrases:
    """So many of one kind, then so many of the other, from a fixed start or from the first card's kind."""
    if len(attribute.values) != 2:
        return {}
    x, pairs = f"card.{attribute.name}", list[tuple[str, float]]()
    for a, b in ((a, b) for a in range(1, 5) for b in range(1, 5)):
        weight = (2 if a == b > 1 else 1) / (a + b) ** 2 / (4 if a + b == 2 else 1)
        for one, other in permutations(attribute.values):
            pairs.append((f"{x} repeats [{listed(attribute, [one] * a + [other] * b)}]", weight))
        if a + b > 2:
            pattern = ", ".join(["true"] * a + ["false"] * b)
            pairs.append((f"({x} == first.{attribute.name}) repeats [{pattern}]", weight * 0.8))
    return weighted(pairs)


def _with_position(attribute: Attribute) -> Phrases:
    x, span = f"card.{attribute.name}", _span(attribute)
    return blend(
        (0.40, even(f"{x} {op} position" for op in ("==", "!=", *ORDERS))),
        (0.35, even(f"({x} {op} position) % {k} == 0" for op in "+-" for k in (2, 3, 4, span))),
        (0.25, even([f"{x} % position == 0", f"position % {x} == 0", f"prime({x} + position)"])),
    )


def _kinds(who: str, attribute: Attribute) -> list[str]:
    if attribute.kind == "flag":
        return [f"{who}.{attribute.name}"]
    few = attribute.kind == "category" and len(attribute.values) <= 4
    return [f"{who}.{attribute.name} == {value}" for value in attribute.values] if few else []


def _both(attribute: Attribute) -> Phrases:
    return even(
        f"{a} and {b}" for a, b in zip(_kinds("prev", attribute), _kinds("prev2", attribute), strict=True)
    )


def _pair_sum(attribute: Attribute) -> Phrases:
    values = numbers_of(attribute)
    return _arithmetic(f"prev.{attribute.name} + prev2.{attribute.name}", 2 * values[0], 2 * values[-1], (3,))


def _count_parities(attribute: Attribute) -> Phrases:
    return even(f"count({kind}) % 2 == 0" for kind in _kinds("it", attribute) if len(attribute.values) == 2)


def _counts(attribute: Attribute) -> Phrases:
    if attribute.kind == "number" and attribute.source:
        return {}
    like = f"it.{attribute.name} == card.{attribute.name}"
    leads: list[str] = []
    if len(attribute.values) == 2 and attribute.kind != "number":
        # One kind's lead over the other, the new card included.
        it, card = _kinds("it", attribute)[0], _kinds("card", attribute)[0]
        lead = f"total(if {it} then 1 else -1) + (if {card} then 1 else -1)"
        leads = [*(f"{lead} {op} 0" for op in ORDERS), f"abs({lead}) <= 1", f"abs({lead}) <= 2"]
    return blend(
        (0.45, weighted((f"count({like}) < {k}", 1 / k) for k in range(1, 6))),
        (0.25, even(f"streak({like}) < {k}" for k in (3, 4))),
        (0.30, even(leads)),
    )


def _totals(attribute: Attribute) -> Phrases:
    total = f"total(it.{attribute.name}) + card.{attribute.name}"
    tests = ((f"({total}) % {k} {op} 0", 1 / k) for k in (2, 3, 4, 5) for op in ("==", "!="))
    return weighted(tests)
