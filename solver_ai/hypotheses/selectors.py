"""The standard prior's ways to split a rule into three or four branches."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple

from ..cards.deck import Attribute, Deck
from .phrases import numbers_of

MOST_PAIRED = 4  # two-valued attributes


class Selector(NamedTuple):
    """Tests of which exactly one holds."""

    tests: list[str]
    weight: float
    subject: str = ""  # with `labels`, of a `case`; without, the rule is a chain of `if`
    labels: Sequence[str] = ()

    def case(self, bodies: Sequence[str]) -> str:
        """The `case` with one body for each label."""
        arms = (f"{label}: {body}" for label, body in zip(self.labels, bodies, strict=True))
        return f"case {self.subject} {{{', '.join(arms)}}}"


def selectors(deck: Deck) -> Iterator[Selector]:
    """By an attribute's value, remainder or size, by the position, or by two attributes at once."""
    for attribute in deck.attributes.values():
        if 3 <= len(attribute.values) <= 4:
            labels = [attribute.word(value) for value in attribute.values]
            yield _case(f"prev.{attribute.name}", labels, 1.0)
            yield _case(f"card.{attribute.name}", labels, 0.4)
        elif attribute.kind == "number" and not attribute.source and len(attribute.values) > 4:
            yield from _remainders(f"prev.{attribute.name}", 0.08, 0.08)
            bands = list(_bands(attribute))
            yield from (_case(f"prev.{attribute.name}", labels, 0.25 / len(bands)) for labels in bands)
    yield from _remainders("position", 0.3, 0.1)
    twofold = [attribute for attribute in deck.attributes.values() if len(attribute.values) == 2]
    for place, pair in enumerate(combinations(twofold[:MOST_PAIRED], 2), 1):
        yield Selector([" and ".join(sides) for sides in product(*map(_sides, pair))], 0.15 / place)


def _case(subject: str, labels: Sequence[str], weight: float) -> Selector:
    tests = [f"{subject} {'in' if '..' in label else '=='} {label}" for label in labels]
    return Selector(tests, weight, subject, labels)


def _remainders(number: str, thirds: float, quarters: float) -> Iterator[Selector]:
    yield _case(f"{number} % 3", ["1", "2", "0"], thirds)
    yield _case(f"{number} % 4", ["1", "2", "3", "0"], quarters)


def _bands(attribute: Attribute) -> Iterator[list[str]]:
    """Each way to cut a number's values into three or four ranges of nearly one size."""
    values = numbers_of(attribute)
    starts = [*values, max(map(int, attribute.values)) + 1]
    for count in (3, 4) if len(values) >= 8 else ():
        size, extra = divmod(len(values), count)
        for sizes in sorted(set(permutations([size + (i < extra) for i in range(count)]))):
            cuts = [starts[sum(sizes[:i])] for i in range(count + 1)]
            yield [f"{low}..{high - 1}" for low, high in pairwise(cuts)]


def _sides(attribute: Attribute) -> list[str]:
    x = f"prev.{attribute.name}"
    if attribute.kind == "flag":
        return [x, f"not {x}"]
    return [f"{x} == {attribute.word(value)}" for value in attribute.values]
