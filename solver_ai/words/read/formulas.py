"""The reader's meanings: text of the formal language, with holes for what the sentence has yet to say.

    @   the card that is spoken of          ~   the number that is spoken of
    ?   the card that it is compared with   #   the deck's number, such as `rank`
    ^   a card named earlier: `it`, `ela`   $   an attribute named earlier: `keep it`

An `and` that was said aloud is written `&&`, since a negation before it has two readings, and a `but`
is written `AND`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...cards.deck import Attribute, Deck
from ...rules.equivalence import difference
from ...rules.nodes import OPPOSITE, Tally
from ...rules.rule import Rule, parse_rule
from ...support.errors import InputError
from ...support.jit import Array

BUT = "AND"
MAX_TALLIES = 2  # with more, a search for a difference takes seconds
SEARCH_STEPS = 20_000_000  # shared by the searches that tell a sentence's readings apart
_BLANK = re.compile(r"\{([a-f])\}")
_BRACKETS = re.compile(r"([()\[\]{}])")
_NOT_COMPARISON = re.compile(r"\bnot \(([\w.]+) ([=!<>]=?) ([\w.]+)\)")
EARLIER = re.compile(r"\b(?:prev[23]?|first)(?=\.)")


def filled(template: str, parts: Sequence[str]) -> str:
    """A template with `{a}`, `{b}`… filled, in brackets where they may be needed."""

    def part(blank: re.Match[str]) -> str:
        text = parts["abcdef".index(blank[1])]
        return text if template[: blank.start()].endswith(".") else bracketed(text)

    return _BLANK.sub(part, template) if "{" in template else template


@lru_cache(maxsize=4096)
def outline(text: str) -> str:
    """The text with whatever is in brackets masked."""
    depth, kept = 0, []
    for piece in _BRACKETS.split(text):
        depth += piece in ("(", "[", "{")
        kept.append("_" * len(piece) if depth else piece)
        depth -= piece in (")", "]", "}")
    return "".join(kept)


def bracketed(text: str, *looser: str) -> str:
    """The text, in brackets if one of the `looser` operators is at its top; with none given, any operator."""
    return f"({text})" if any(one in outline(text) for one in looser or " ") else text


def operands(text: str, operator: str) -> list[str]:
    """The text split where that operator stands at its top."""
    places = [found.span() for found in re.finditer(f" {operator} ", outline(text))]
    starts, ends = [0, *(end for _, end in places)], [*(start for start, _ in places), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def having(text: str, piece: str) -> str | None:
    """The formula, if it contains `piece`."""
    return text if piece in text else None


def lacking(text: str, piece: str) -> str | None:
    """The formula, unless it contains `piece`."""
    return None if piece in text else text


def provided(_test: object, meaning: object) -> object:
    """The meaning, if the test has one: a call with a part that has none is never made."""
    return meaning


def longer(items: tuple[object, ...], item: object) -> tuple[object, ...]:
    """A list with one more item."""
    return (*items, item)


def all_of(parts: Sequence[str], word: str = "and") -> str:
    """The conjunction of some formulas."""
    parts = [part for part in parts if part != "true"] or ["true"]
    return f" {word} ".join([bracketed(part, " or ", " then ") for part in parts]) if parts[1:] else parts[0]


def any_of(parts: Sequence[str]) -> str:
    """The disjunction of some formulas."""
    return " or ".join([bracketed(part, " then ") for part in parts]) if parts[1:] else parts[0]


def negated(text: str) -> str:
    """The opposite condition."""
    if text in ("true", "false"):
        return "false" if text == "true" else "true"
    if named := re.fullmatch(r"\(not (\S+)\)", text):  # a kind with a name of its own: `number cards`
        return named[1]
    return text[4:] if is_negative(text) else f"not {bracketed(text)}"


def is_negative(text: str) -> bool:
    """Whether the whole formula is under one `not`."""
    return text.startswith("not ") and " " not in outline(text)[4:]


def signed(sign: str, text: str) -> str:
    """A condition after `is` (+) or `is not` (-)."""
    return text if sign == "+" else negated(text)


def of(text: str, who: str) -> str:
    """The formula with the card `who` for its subject, `@`."""
    return text.replace("@", who)


def about(text: str, number: str) -> str:
    """The formula with `number` for `~`. An attribute's own comparison is with the same attribute."""
    if " then " not in text and (named := re.fullmatch(r"[@\w]+\.(\w+)", number)):
        text = text.replace("#", named[1])
    return text.replace("~", bracketed(number))


def call(function: str, arguments: Sequence[str]) -> str:
    """`function(arguments)`."""
    return f"{function}({', '.join(arguments)})"


def among(values: Sequence[str]) -> str:
    """The formula that the number, or word, is one of these values or ranges."""
    if len(values) == 1:
        return f"~ in {values[0]}" if ".." in values[0] else f"~ == {values[0]}"
    return "~ in {" + ", ".join(values) + "}"


def chain(rows: Sequence[tuple[str, str]], otherwise: str = "") -> str:
    """Tests and arms as one `if`. With no `otherwise`, the last arm is for all that is left."""
    if not otherwise:
        *rows, (_, otherwise) = rows
    arms = [f"if {bracketed(test)} then {bracketed(arm)} else " for test, arm in rows]
    return "".join(arms) + otherwise


def the_number(deck: Deck) -> Attribute | None:
    """The attribute that `higher` and `a 7` speak of: the only number on the cards."""
    numbers = [attribute for attribute in deck.printed if attribute.kind == "number"]
    return numbers[0] if len(numbers) == 1 else None


def span(deck: Deck) -> str | None:
    """The modulus at which the deck's number wraps around."""
    number = the_number(deck)
    return str(int(max(number.values)) - int(min(number.values)) + 1) if number else None


@lru_cache(maxsize=4096)
def rule_of(deck: Deck, text: str) -> Rule | None:
    """Parse a formula, with its holes filled in the usual way; None if it makes no sense."""
    if number := the_number(deck):
        text = text.replace("#", number.name)
    try:
        return parse_rule(of(text, "card").replace("?", "prev").replace("^", "prev"), deck)
    except InputError:
        return None


def tidy(deck: Deck, text: str) -> Rule | None:
    """Parse a formula as `rule_of` does, and drop needless brackets and `not`."""
    rule = rule_of(deck, text)
    return rule and rule_of(deck, _NOT_COMPARISON.sub(lambda m: f"{m[1]} {OPPOSITE[m[2]]} {m[3]}", rule.text))


@lru_cache(maxsize=4096)
def cards_of(deck: Deck, text: str) -> frozenset[int] | None:
    """The cards that may meet a condition, whatever came before; None if that can't be told."""
    if len(text) > 400 or any(
        word in text for word in ("position", "count(", "streak(", "total(", "repeats")
    ):
        return None
    if (rule := rule_of(deck, text)) is None:
        return None
    return frozenset(np.flatnonzero(rule.accepted_after(np.zeros(0, np.uint8))).tolist())


@lru_cache(maxsize=4096)
def always(deck: Deck, text: str) -> bool:
    """Whether a condition is never false."""
    rule, cards = rule_of(deck, text), cards_of(deck, text)
    if rule is None or (cards is not None and len(cards) < len(deck.cards)):
        return False
    # A few trails settle most cases, without the search.
    if not all(rule.accepted_after(trail).all() for trail in _some_trails(len(deck.cards))):
        return False
    if tallies([rule]):  # whose search may take seconds
        return agree_on_a_sample(parse_rule("true", deck), rule)
    if rule.node.reads <= {"card"}:
        return True
    return alike_within(parse_rule("true", deck), rule, SEARCH_STEPS // 10)


def steps_per_search(readings: int) -> int:
    """A search's share of the budget, if each reading is held against every other."""
    return SEARCH_STEPS // max(readings * (readings - 1), 1)


def alike_within(one: Rule, other: Rule, steps: int) -> bool:
    """Whether two rules are equivalent. Where a search of so many steps can't tell, the sample does."""
    found, exact = difference(one, other, work=steps)
    return found is None and (exact or agree_on_a_sample(one, other))


def agree_on_a_sample(one: Rule, other: Rule) -> bool:
    """Whether two rules accept the same cards after trails that fill any count, total or streak."""
    trails = _many_trails(len(one.deck.cards))
    return all((one.accepted_after(trail) == other.accepted_after(trail)).all() for trail in trails)


@lru_cache(maxsize=32)
def _many_trails(cards: int) -> list[Array]:
    rng = np.random.default_rng(0)
    alike = [np.full(length, card, np.uint8) for card in range(cards) for length in (1 + card % 6, 30)]
    return alike + [rng.integers(cards, size=length).astype(np.uint8) for length in [*range(60)] * 2]


@lru_cache(maxsize=32)
def _some_trails(cards: int) -> list[Array]:
    alike = [np.full(8, card, np.uint8) for card in (0, cards // 2, cards - 1)]
    rng = np.random.default_rng(0)
    return alike + [rng.integers(cards, size=length).astype(np.uint8) for length in range(1, 13)]


def tallies(rules: Sequence[Rule]) -> int:
    """How many different counts, totals and streaks the rules keep."""
    return len({part.text for rule in rules for part in rule.node.walk() if isinstance(part, Tally)})


def by_cases(deck: Deck, rows: Sequence[tuple[str, str]]) -> str:
    """Tests and arms as one `if`, which accepts any card in the cases that they leave out."""
    complete = always(deck, any_of([test for test, _ in rows]))
    return chain(rows, "" if complete else "true")
