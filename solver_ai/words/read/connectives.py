"""Semantic actions for the logical connectives: `and`, `or`, `not`, `except`."""

import re
from collections.abc import Sequence
from itertools import combinations

from ...cards.deck import Deck
from .formulas import (
    BUT,
    EARLIER,
    all_of,
    always,
    any_of,
    bracketed,
    cards_of,
    is_negative,
    negated,
    operands,
    the_number,
)

Rivals = str | list[str] | None  # one meaning, several that are as good as each other, or none


def is_relation(text: str) -> bool:
    """Whether a formula looks beyond the card itself."""
    return bool(EARLIER.search(text) or re.search(r"[?^]|\bposition\b|\bit\.", text))


def attributes(deck: Deck, text: str) -> set[str]:
    """The attributes that a formula reads."""
    number = the_number(deck)
    return {number.name if name == "#" and number else name for name in re.findall(r"(?<!\.)\.(\w+|#)", text)}


def disjoint(deck: Deck, one: str, other: str) -> bool:
    """Whether no card is of both kinds."""
    ours, theirs = cards_of(deck, one), cards_of(deck, other)
    return ours is not None and theirs is not None and not ours & theirs


def exclusive(deck: Deck, conditions: Sequence[str]) -> bool:
    """Whether no two of the conditions ever hold at once."""
    return all(always(deck, negated(all_of(pair))) for pair in combinations(conditions, 2))


def narrowed(deck: Deck, one: str, other: str) -> str | None:
    """Two things said of a card side by side: `red kings`."""
    if is_relation(one) and is_relation(other) and attributes(deck, one) & attributes(deck, other):
        return None
    pairs = ((one, other), (other, one))
    if any(re.match(r"@\.# (==|in \{) ?\w", a) and "#" in b for a, b in pairs):
        return None  # the number is already settled
    if any(re.fullmatch(r"(@\.#|\(.* \+ .*\)) == \d+", a) and (is_relation(b) or "#" in b) for a, b in pairs):
        return None  # a bare number beside a comparison counts something else
    # `Hearts spades` is a list, but `red spades` fits no card, and is refused for that.
    listed = attributes(deck, one) == attributes(deck, other) or " and " in one + other
    if one == other or (listed and disjoint(deck, one, other)) or "$" in one + other:
        return None
    return all_of([one, other])


def last_or_all(deck: Deck, one: str, other: str, suit: str) -> Rivals:
    """`Aces or face cards of hearts`: after unlike kinds of number, the suit may be of both or the last."""
    number = the_number(deck)
    read = [deck.attributes.get(name) for name in attributes(deck, f"{one} {other}")]
    if not number or is_relation(one + other) or "not " in one + other:
        return None
    if not all(known and number.name in (known.name, known.source) for known in read):
        return None
    both, last = narrowed(deck, any_of([one, other]), suit), narrowed(deck, other, suit)
    return [both, any_of([one, last])] if both and last else None


def joined(deck: Deck, one: str, other: str) -> str:
    """`and`, which lists kinds that no card could be both of: `hearts and spades`."""
    return any_of([one, other]) if disjoint(deck, one, other) else all_of([one, other], "&&")


def alternatives(deck: Deck, one: str, other: str) -> str | None:
    """Two values of one attribute, which hold together inside a phrase: `odd hearts or spades`."""
    same = attributes(deck, one) == attributes(deck, other) and not is_relation(one + other)
    both = any_of([one, other])
    return both if same and disjoint(deck, one, other) and not always(deck, both) else None


def named(deck: Deck, attribute: str, kind: str) -> str | None:
    """A kind after its attribute's name, or that of its source: `the colour red`, `a red suit`."""
    read, name = attributes(deck, kind), attributes(deck, f"@.{attribute}")
    sources = {known.source for known in map(deck.attributes.get, read) if known and known.kind != "flag"}
    return kind if name in (read, sources) else None


def barred(text: str) -> Rivals:
    """Negation. It doesn't reach past another `not`, and `not a and b` may bar each, or the pair."""
    if BUT in text:
        return None
    parts = [part for piece in operands(text, "or") for part in operands(piece, "&&")]
    if any(map(is_negative, parts + operands(text, "and"))) and (parts[1:] or text.startswith("not ")):
        return None
    if len(operands(text, "&&")) == 1 or len(operands(text, "or")) > 1:
        return negated(text)
    if len(set(map(is_relation, parts))) > 1:
        return None
    return [negated(text), negated(any_of(parts))]


def excepting(deck: Deck, text: str, exception: str) -> Rivals:
    """`a except b`. After a relation, the exception may be barred or free."""
    if is_negative(exception):
        return None
    if is_negative(text) or text == "false":
        return any_of([text, exception])
    if disjoint(deck, text, exception):  # `evens, except kings`, which are barred anyway
        return None
    barring = all_of([text, negated(exception)])
    return [barring, any_of([text, exception])] if is_relation(text) else barring


def exactly_one(text: str) -> str | None:
    """`a or b, but not both`."""
    parts = operands(text, "(?:or|&&)")
    return " != ".join(map(bracketed, parts)) if len(parts) == 2 else None


def glossed(deck: Deck, kind: str, gloss: str) -> str | None:
    """A kind and what follows in brackets, which says it again or narrows it: `evens (not queens)`."""
    ours, theirs = cards_of(deck, kind), cards_of(deck, gloss)
    if is_negative(gloss):
        return all_of([kind, gloss])
    return gloss if ours == theirs and not is_relation(kind + gloss) else None


def likewise(text: str, kind: str) -> str:
    """`And so are aces`: barred after a bar, else allowed as well."""
    return all_of([text, negated(kind)]) if is_negative(text) else any_of([text, kind])


def crossing(deck: Deck, one: str, other: str) -> str | None:
    """The second kind, if it cuts across the first: not in `red then black`, nor in `red, so hearts`."""
    return None if disjoint(deck, one, other) or disjoint(deck, negated(one), other) else other


def positive(text: str) -> str | None:
    """The condition, if it doesn't start with a negation."""
    return None if text.startswith("not ") else text


def negative(text: str) -> str | None:
    """The condition, if it is a negation, and so may end with an echo of it: `não pode rei não`."""
    return text if is_negative(text) else None


def related(text: str) -> str | None:
    """The condition, if it looks beyond the card."""
    return text if is_relation(text) else None


def unrelated(text: str) -> str | None:
    """The condition, if it is on the card alone."""
    return None if is_relation(text) else text


def of_one_attribute(deck: Deck, text: str) -> str | None:
    """Kinds that differ in one attribute alone: `hearts and spades`."""
    return text if len(attributes(deck, text)) == 1 and not is_relation(text) else None


def all_but(exception: str, rest: str) -> Rivals:
    """`Apart from a, the rest…`, which bars it if the rest are free, and frees it if they are not."""
    return barred(exception) if rest == "true" else any_of([rest, exception])


def plus(deck: Deck, one: str, other: str) -> Rivals:
    """`Red + even` may be one kind of card or two; `hearts + spades` are two."""
    if is_relation(one + other):
        return None
    return [any_of([one, other]), *([] if disjoint(deck, one, other) else [all_of([one, other])])]
