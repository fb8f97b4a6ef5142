"""Semantic actions that compare one card with others: the same suit, the last two, the one before."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...rules.nodes import OPPOSITE
from .connectives import Rivals, is_relation
from .formulas import all_of, any_of, of

_BEFORE = {"card": "prev", "prev": "prev2", "prev2": "prev3"}


def alike(names: Sequence[str], operator: str) -> str | None:
    """The same, or different, in each attribute of a list that starts with its `and` or `or`."""
    word, *rest = names
    if word == "," and len(rest) > 1:
        return None
    parts = [f"@.{name} {operator} ?.{name}" for name in rest]
    return any_of(parts) if word == "or" else all_of(parts, "and" if word == "both" else "&&")


def several(names: tuple[str, ...]) -> tuple[str, ...] | None:
    """A list of attributes, if it has more than one."""
    return names if names[2:] else None


def together(names: tuple[str, ...]) -> tuple[str, ...] | None:
    """`Both the suit and the number`, which a negation bars only as a pair."""
    return ("both", *names[1:]) if names[0] == "and" else None


def any_listed(names: Sequence[str]) -> tuple[str, ...] | None:
    """A list with commas alone, after a negation: `no repeats: suit, rank`."""
    return ("or", *names[1:]) if names[0] == "," and names[2:] else None


def relisted(word: str, names: Sequence[str]) -> tuple[str, ...]:
    """A list after `in everything:` or `at least one of`, whatever joins it."""
    return (word, *names[1:])


def listed(names: Sequence[str], word: str, name: str) -> tuple[str, ...] | None:
    """A list of attributes with one more."""
    fits = name not in names and (len(names) == 2 or names[0] in (word, ","))
    return (word, *names[1:], name) if fits else None


def against(text: str, other: str) -> str | None:
    """A relation, with the card that it compares with."""
    return text.replace("?", other) if "?" in text and other != "card" else None


def against_each(text: str, others: Sequence[str], word: str = "") -> Rivals:
    """A relation to several cards. `The same as the last two` may mean both, or either."""
    if "?" not in text:
        return None
    parts = [text.replace("?", other) for other in others]
    if word:
        return any_of(parts) if word == "or" else all_of(parts)
    return [all_of(parts), any_of(parts)] if " == ?" in text else all_of(parts)


def each(text: str, cards: Sequence[str], word: str = "and") -> str | None:
    """A condition said of several cards. `The same colour` is then said of each and the next."""
    cards = [_BEFORE.get(cards[0], card) if card == "?" else card for card in cards]
    if "?" in text:
        parts = [of(text, one).replace("?", other) for one, other in pairwise(cards)]
    else:
        parts = [of(text, one) for one in cards]
    return None if not parts or "@" not in text else any_of(parts) if word == "or" else all_of(parts)


def said_of(text: str, who: str) -> str | None:
    """A condition with its subject. An earlier card that `went up` did so from the one before it."""
    if "@" not in text or f"{who}." in text or (who != "card" and "?" in text and text.count("@") > 1):
        return None
    before = _BEFORE.get(who) if who != "card" else None
    return of(text.replace("?", before) if before else text, who)


def last(count: str, newest: str = "prev") -> tuple[str, ...] | None:
    """The last so many cards, from `newest` back."""
    cards = ("card", "prev", "prev2", "prev3")[newest == "prev" :]
    return cards[: int(count)] if count.isdigit() and 2 <= int(count) <= len(cards) else None


def back(count: str) -> str | None:
    """The card so many places back."""
    return {"1": "prev", "2": "prev2", "3": "prev3"}.get(count)


def same_way(one: str, other: str) -> str | None:
    """`keep the same`, `change to another`."""
    return one if one == other else None


def against_any(text: str, others: Sequence[str]) -> Rivals:
    """`The same as either of the last two`; `different from either` is different from both."""
    return against_each(text, others, "and" if (" != ?" in text) != text.startswith("not ") else "or")


def like_position(text: str) -> str | None:
    """The same number, or parity, as the card's position."""
    found = re.fullmatch(r"@\.(#|# % 2|parity) ([=!]=) \?\.\1", text)
    half = "" if not found or found[1] == "#" else " % 2"
    return found and f"@.#{half} {found[2]} position{half}"


def another(numbers: tuple[str, ...], number: str) -> tuple[str, ...] | None:
    """A list with one more number, which it doesn't hold yet."""
    return None if number in numbers else (*numbers, number)


def between_two(text: str, one: str, other: str) -> str | None:
    """A likeness of two named cards. `Higher` would not say which of them is."""
    return each(text, (one, other)) if re.search(r" [=!]= \?", text) and one != other else None


def spread(card: str, others: Sequence[str]) -> tuple[str, ...]:
    """The list of one card and several others."""
    return (card, *others)


def playable(claim: str) -> str | None:
    """The claim, if a player can make it true."""
    return claim if "card." in claim or claim.startswith("^") else None


def one_back(test: str) -> str | None:
    """A test of the card, once another has been called `the next`."""
    if not re.search(r"[@^]|card\.|position", test):
        return test
    test = test.replace("card.", "@.").replace("^.", "@.")
    return None if is_relation(test) else said_of(test, "prev")


def like_with_like(one: str, other: str) -> str | None:
    """`Red with red`."""
    return one if one == other and not is_relation(one) and "# ==" not in one else None


def earlier_card(who: str) -> str | None:
    """A card that is named as one on the trail."""
    return None if who in ("card", "^") else who


def carried_over(text: str, names: Sequence[str], word: str) -> str | None:
    """`The suit changes`, then `and` so does the colour, `or` the colour does, or but `not` the colour."""
    text = re.sub(r"^not \((\S+) == (\S+)\)$", r"\1 != \2", text)
    if not (found := re.fullmatch(r"@\.([\w#]+) ([=!]=) (\S+)\.\1", text)) or found[1] in names:
        return None
    more = alike(names, OPPOSITE[found[2]] if word == "not" else found[2])
    return more and (any_of if word == "or" else all_of)([text, more.replace("?", found[3])])


def two_cards(one: str, other: str) -> tuple[str, str]:
    """In `the last card and the one before`, the second is counted from the first."""
    return one, "prev2" if one == "prev" and other in ("prev", "?") else other


def the_other(cards: Sequence[str]) -> str | None:
    """Of `your card and the last`, the one that isn't yours."""
    others = [card for card in cards if card != "card"]
    return others[0] if len(cards) == 2 and len(others) == 1 else None


def instead_of(dropped: str, who: str) -> str | None:
    """The card meant in `forget the last card, it's the one before that`."""
    meant = two_cards(dropped, who)[1]
    return None if meant in (dropped, "card", "^", "?") else meant
