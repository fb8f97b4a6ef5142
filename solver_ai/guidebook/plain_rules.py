"""Rules that a Master can judge at a glance, on any deck: at most two things to look at, in a plain form."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from ..cards.deck import Attribute, Deck
from ..masters.generator import has_idle_part
from ..prior.grammar import Grammar
from ..rules.rule import Rule, parse_rule
from ..rules.warnings import lint, warnings_of
from ..support.errors import InputError
from ..support.messages import LANGUAGES
from .edits import stock_sentence

MOST_RULES = 2_500  # a deck with many attributes gets a sample
FEW_VALUES = 5  # of an attribute whose values can be named one by one
LEAST_ACCEPTED, MOST_ACCEPTED = 0.20, 0.65  # shares of cards
MOST_WORDS = 26  # in the rule's sentence


class Trait(NamedTuple):
    """A condition and its opposite, in the rule language. `{0}` stands for the card."""

    about: str  # the printed attribute
    yes: str
    no: str
    halves: bool = True  # whether its opposite is as easy to name

    def of(self, card: str = "card") -> str:
        return self.yes.format(card)

    def not_of(self, card: str = "card") -> str:
        return self.no.format(card)


@lru_cache(maxsize=4)
def plain_rules(deck: Deck) -> dict[Rule, float]:
    """The deck's playable plain rules, no two alike, each with its description length in bits."""
    texts = list(dict.fromkeys([*_of_one_card(deck), *_of_neighbours(deck), *_of_the_trail(deck)]))
    if len(texts) > MOST_RULES:
        kept = np.random.default_rng(0).choice(len(texts), MOST_RULES, replace=False)
        texts = [texts[place] for place in sorted(kept)]
    plainest: dict[int, Rule] = {}
    for text in [*texts, *_of_arithmetic(deck)]:
        with suppress(InputError):  # as for a limit that the deck's numbers never reach
            rule = parse_rule(text, deck)
            plainest.setdefault(rule.fingerprint, rule)
    grammar = Grammar()
    return {rule: grammar.bits(rule) for rule in plainest.values() if _is_easy_to_run(rule)}


def opens_freely(rule: Rule, cards: int = 1) -> bool:
    """Whether the first card of the main trail, or the first two, may be any."""
    trails = [[], *([card] for card in range(len(rule.deck.cards)) if cards > 1)]
    return all(rule.accepted_after(np.array(trail)).all() for trail in trails)


def _is_easy_to_run(rule: Rule) -> bool:
    if warnings_of(rule) or not LEAST_ACCEPTED <= lint(rule).acceptance_rate <= MOST_ACCEPTED:
        return False
    if has_idle_part(rule) or (rule.node.reads - {"card", "position"} and not opens_freely(rule)):
        return False
    return all(len(stock_sentence(rule, lang).split()) <= MOST_WORDS for lang in LANGUAGES)


def _numbers(deck: Deck) -> list[Attribute]:
    return [one for one in deck.printed if one.kind == "number" and len(one.values) > 2]


def _categories(deck: Deck) -> list[Attribute]:
    return [a for a in deck.attributes.values() if a.kind == "category" and 1 < len(a.values) <= FEW_VALUES]


def _traits(deck: Deck) -> list[Trait]:
    """Conditions on a single card, such as being red or being even."""
    traits = []
    for one in _categories(deck):
        words, subject, two = list(map(one.word, one.values)), f"{{0}}.{one.name}", len(one.values) == 2
        for word, other in zip(words, reversed(words), strict=True):
            opposite = f"{subject} == {other}" if two else f"{subject} != {word}"
            traits.append(Trait(one.source or one.name, f"{subject} == {word}", opposite, two))
    for one in deck.attributes.values():
        if one.kind == "flag":
            traits.append(Trait(one.source or one.name, f"{{0}}.{one.name}", f"not {{0}}.{one.name}", False))
    for one in _numbers(deck):
        values, subject = sorted(map(int, one.values)), f"{{0}}.{one.name}"
        middle = (len(values) + 1) // 2
        pairs = [(f"{subject} <= {values[middle - 1]}", f"{subject} >= {values[middle]}")]
        if not any(other.source == one.name for other in _categories(deck)):
            pairs.append((f"{subject} % 2 == 0", f"{subject} % 2 == 1"))
        traits += [Trait(one.name, yes, no) for pair in pairs for yes, no in permutations(pair)]
    return traits


def _relations(deck: Deck, other: str = "prev") -> list[Trait]:
    """Conditions that compare the card played with an earlier one."""
    found = []
    for one in _categories(deck):
        sides = (f"card.{one.name} {sign} {other}.{one.name}" for sign in ("==", "!="))
        found += [Trait(one.source or one.name, yes, no) for yes, no in permutations(sides)]
    for one in _numbers(deck):
        up, down, same, unlike = (
            f"card.{one.name} {sign} {other}.{one.name}" for sign in (">=", "<=", "==", "!=")
        )
        found += [Trait(one.name, up, down), Trait(one.name, down, up), Trait(one.name, same, unlike, False)]
    return found


def _of_one_card(deck: Deck) -> Iterator[str]:
    traits = _traits(deck)
    yield from (trait.of() for trait in traits)
    for one in _categories(deck):
        for pair in combinations(map(one.word, one.values), 2):
            yield f"card.{one.name} in {{{', '.join(pair)}}}"
    for one in _numbers(deck):
        values, subject = sorted(map(int, one.values)), f"card.{one.name}"
        low, high = values[len(values) // 3], values[-1 - len(values) // 3]
        yield from (f"{subject} <= {low}", f"{subject} >= {high}", f"{subject} in {low}..{high}")
        yield f"{subject} not in {values[len(values) // 4]}..{values[-1 - len(values) // 4]}"
    for a, b in combinations(traits, 2):
        if a.about != b.about:
            yield from (f"{a.of()} and {b.of()}", f"{a.of()} or {b.of()}")
            if a.halves and b.halves:
                yield f"if {a.of()} then {b.of()} else {b.not_of()}"


def _of_neighbours(deck: Deck) -> Iterator[str]:
    traits, relations = _traits(deck), _relations(deck)
    yield from (relation.of() for relation in relations)
    for one in _numbers(deck):
        gap = f"abs(card.{one.name} - prev.{one.name})"
        for step in (1, 2, 3):
            yield from (f"{gap} <= {step}", f"{gap} >= {step + 1}")
        yield from (f"{gap} == 1", f"{gap} in 1..2")
    for one in _categories(deck):
        first, *others = map(one.word, one.values)
        for order in permutations(others) if len(others) > 1 else ():
            yield f"card.{one.name} follows [{', '.join([first, *order])}]"
    for a, b in combinations(relations, 2):
        if a.about != b.about:
            yield from (f"{a.of()} or {b.of()}", f"{a.of()} and {b.of()}")
    for trait in traits:
        yield f"({trait.of()}) != ({trait.of('prev')})"
    for cue, then in product(traits, [*traits, *relations]):
        if then.halves or cue.halves:
            yield f"if {cue.of('prev')} then {then.of()} else {then.not_of()}"
        yield f"if {cue.of('prev')} then {then.of()}"
    for relation, trait in product(relations, traits):
        if relation.about != trait.about:
            yield f"{trait.of()} or {relation.of()}"
            if trait.halves and relation.halves:
                yield f"if {trait.of()} then {relation.of()} else {relation.not_of()}"


def _of_the_trail(deck: Deck) -> Iterator[str]:
    for one in _categories(deck):
        for a, b in permutations(map(one.word, one.values), 2):
            for pattern in ([a, a, b], [a, b, b], [a, a, b, b], [a, a, a, b]):
                yield f"card.{one.name} repeats [{', '.join(pattern)}]"
    for trait in _traits(deck):
        yield f"if position % 2 == 0 then {trait.of()}"
    yield from (relation.of() for relation in _relations(deck, "prev2"))
    for cue, then in product([trait for trait in _traits(deck) if trait.halves], repeat=2):
        yield f"if {cue.of('prev2')} then {then.of()} else {then.not_of()}"
    for relation in _relations(deck):
        yield f"if position % 2 == 0 then {relation.of()} else {relation.not_of()}"
        yield f"if position % 2 == 0 then {relation.of()}"
    for one in _numbers(deck):
        gap = f"abs(card.{one.name} - prev2.{one.name})"
        yield from (f"{gap} <= 2", f"{gap} <= 3", f"{gap} >= 4")
    for relation, trait in product(_relations(deck, "prev2"), _traits(deck)):
        if relation.about != trait.about:
            yield f"{trait.of()} or {relation.of()}"
    for one in _categories(deck):
        yield f"card.{one.name} != prev.{one.name} and card.{one.name} != prev2.{one.name}"


def _of_arithmetic(deck: Deck) -> Iterator[str]:
    for one in _numbers(deck)[:3]:
        card, prev, values = f"card.{one.name}", f"prev.{one.name}", list(map(int, one.values))
        yield from (f"{card} % 3 == 0", f"prime({card})", f"({card} + {prev}) % 3 == 0")
        yield from (f"{card} + {prev} {sign} {min(values) + max(values)}" for sign in ("<=", ">="))
