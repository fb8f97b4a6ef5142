"""Guesses built from parts, so that a learner can name a rule that no catalogue lists."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ..cards.deck import Attribute, Deck
from ..rules.editing import branched
from ..rules.rule import Rule, parse_rule

FORMS = ("alone", "and", "or", "if")
ALONE, AND, OR, IF = range(4)
PARTS_USED = (1, 2, 2, 3)  # [form]
MOST_PAIRED = 6  # an attribute with more values has no parts that name two of them
REMEMBERED = 50_000


class Builder:
    """Joins up to three `parts` in one of `FORMS`."""

    def __init__(self, parts: Sequence[Rule]) -> None:
        self.parts, self._built = tuple(parts), dict[tuple[int, ...], Rule]()

    def rule(self, form: int, *parts: int) -> Rule:
        """`A`, `A and B`, `A or B` or `if A then B else C`. Parts that the form doesn't use are ignored."""
        recipe = (form, *parts[: PARTS_USED[form]])
        if recipe not in self._built:
            if len(self._built) >= REMEMBERED:
                self._built.clear()
            self._built[recipe] = _joined(form, *(self.parts[part] for part in recipe[1:]))
        return self._built[recipe]


def _joined(form: int, first: Rule, *others: Rule) -> Rule:
    if form == IF:
        return Rule(branched(first.node, others[0].node, others[1].node, first.deck), first.deck)
    return first if form == ALONE else first & others[0] if form == AND else first | others[0]


def basic_parts(deck: Deck) -> list[Rule]:
    """Simple conditions on the card, on the previous card and on both, with their opposites."""
    texts = [text for attribute in deck.attributes.values() for text in _conditions(attribute)]
    texts += ["position % 2 == 0", "position % 2 == 1"]
    return list(dict.fromkeys(parse_rule(text, deck) for text in texts))


def _conditions(attribute: Attribute) -> Iterator[str]:
    card, prev = f"card.{attribute.name}", f"prev.{attribute.name}"
    ordered = attribute.kind == "number"
    words = list(map(attribute.word, sorted(attribute.values) if ordered else attribute.values))
    for subject in (card, prev):
        if attribute.kind == "flag":
            yield from (subject, f"not {subject}")
            continue
        for operator in ("==", "!=") if len(words) > 2 else ("==",):
            yield from (f"{subject} {operator} {word}" for word in words)
        if ordered:
            yield from (f"{subject} <= {word}" for word in words[1:-2])
            yield from (f"{subject} >= {word}" for word in words[2:-1])
        elif 3 < len(words) <= MOST_PAIRED:
            yield from (f"{subject} in {{{one}, {other}}}" for one, other in combinations(words, 2))
    for operator in ("==", "!=", "<", "<=", ">", ">=") if ordered else ("==", "!="):
        yield f"{card} {operator} {prev}"
