"""Weighted sets of phrases in the rule language, and the simplest of them: conditions on one card."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from ..cards.deck import Attribute, Deck

Phrases = dict[str, float]  # text to its probability
MOST_VALUES = 16  # of one attribute that phrases name


def even(texts: Iterable[str]) -> Phrases:
    """All equally likely."""
    return weighted((text, 1.0) for text in texts)


def weighted(pairs: Iterable[tuple[str, float]]) -> Phrases:
    """In proportion to their weights."""
    phrases: Phrases = {}
    for text, weight in pairs:
        phrases[text] = phrases.get(text, 0.0) + weight
    total = sum(phrases.values())
    return {text: weight / total for text, weight in phrases.items() if weight}


def blend(*parts: tuple[float, Phrases]) -> Phrases:
    """A mixture; a part that this deck leaves empty gives up its share."""
    return weighted((text, share * chance) for share, phrases in parts for text, chance in phrases.items())


def over(attributes: Iterable[Attribute], family: Callable[[Attribute], Phrases]) -> Phrases:
    """One family for each of some attributes."""
    return blend(*((salience(attribute), family(attribute)) for attribute in attributes))


def salience(attribute: Attribute) -> float:
    """How readily an attribute comes to mind: a number derived from another, as `high_rank`, hardly does."""
    if attribute.kind == "number":
        return 0.06 if attribute.source else 1.2
    return 0.7 if attribute.kind == "flag" else 1.0


def varied(deck: Deck) -> list[Attribute]:
    """The attributes in which cards differ."""
    return [attribute for attribute in deck.attributes.values() if len(attribute.values) > 1]


def numbers_of(attribute: Attribute) -> list[int]:
    """A number's values in order, thinned out if they are very many."""
    values = sorted(map(int, attribute.values))
    return values[:: -(-len(values) // MOST_VALUES)]


def listed(attribute: Attribute, values: Iterable[int | str | bool]) -> str:
    """Values as a rule lists them."""
    return ", ".join(attribute.word(value) for value in values)


def one_card(who: str, attribute: Attribute, plain: bool = False) -> Phrases:
    """Conditions on one attribute of one card. The `plain` ones leave out ranges and odd remainders."""
    x = f"{who}.{attribute.name}"
    if attribute.kind == "flag":
        return {x: 0.7, f"not {x}": 0.3}
    words = [attribute.word(value) for value in attribute.values]
    if attribute.kind == "category":
        if len(words) == 2:
            return even(f"{x} == {word}" for word in words)
        return blend(
            (0.58, even(f"{x} == {word}" for word in words)),
            (0.22, even(f"{x} != {word}" for word in words)),
            (0.20, even(groups(who, attribute))),
        )
    values = numbers_of(attribute)
    ends = (values[0], values[-1])
    spans = [] if plain or attribute.source else list(combinations(values[1:-1], 2))
    # A range is likelier when it is wide and central.
    ranges = [(f"{a}..{b}", min(b - a, 4) * (4 if a + b == sum(ends) else 1)) for a, b in spans]
    moduli = [k for k in (2, 3, 4, 5) if k < len(values) and not attribute.source]
    return blend(
        (0.42, thresholds(who, attribute)),
        (0.17, weighted((f"{x} == {attribute.word(v)}", 5 if v in ends else 1) for v in values)),
        (0.02, weighted((f"{x} != {attribute.word(v)}", 5 if v in ends else 1) for v in values)),
        (0.15, weighted((f"{x} in {span}", weight) for span, weight in ranges)),
        (0.02, weighted((f"{x} not in {span}", weight) for span, weight in ranges)),
        (0.11, {f"prime({x})": 0.85, f"not prime({x})": 0.15}),
        (0.10, weighted(_remainders(x, moduli, 0 if plain else 0.1))),
    )


def _remainders(x: str, moduli: list[int], others: float) -> Iterator[tuple[str, float]]:
    for k in moduli:
        yield f"{x} % {k} == 0", 1 / max(k, 3)
        yield f"{x} % {k} != 0", 0.3 / max(k, 3)
        yield from ((f"{x} % {k} == {r}", others / k) for r in range(1, k))


def thresholds(who: str, attribute: Attribute) -> Phrases:
    """High against low, most often split in the middle."""
    x, values = f"{who}.{attribute.name}", numbers_of(attribute)
    middle = (len(values) - 1) // 2
    weights = [{0: 7, -1: 3}.get(place - middle, 1) for place in range(len(values) - 1)]
    lows = ((f"{x} <= {value}", weight) for value, weight in zip(values, weights, strict=False))
    highs = ((f"{x} >= {value}", weight) for value, weight in zip(values[1:], weights, strict=True))
    return weighted([*lows, *highs])


def groups(who: str, attribute: Attribute) -> Iterator[str]:
    """Sets of a category's values, beyond a single value and all but one."""
    count = len(attribute.values)
    for size in range(2, count - 1) if count <= 6 else [2] if count <= 10 else []:
        for values in combinations(attribute.values, size):
            yield f"{who}.{attribute.name} in {{{listed(attribute, values)}}}"


def halves(who: str, attribute: Attribute) -> Phrases:
    """Ways to split the cards in two by an attribute of more than two values; one side of each."""
    x = f"{who}.{attribute.name}"
    if len(attribute.values) <= 2:
        return {}
    if attribute.kind == "category":
        first = attribute.word(attribute.values[0])
        sets = (text for text in groups(who, attribute) if f"{{{first}," in text)
        singles = (f"{x} == {attribute.word(value)}" for value in attribute.values[:MOST_VALUES])
        return blend((0.7, even(sets)), (0.3, even(singles)))
    lows = {text: chance for text, chance in thresholds(who, attribute).items() if "<=" in text}
    return blend((0.75, weighted(lows.items())), (0.18, {f"prime({x})": 1}), (0.07, {f"{x} % 3 == 0": 1}))
