"""Semantic actions for numbers: limits, ranges, steps, sums and the like."""

import re
from collections.abc import Sequence

from ...cards.deck import Deck
from .connectives import Rivals, disjoint, is_relation
from .formulas import about, all_of, any_of, bracketed, cards_of, of, span, the_number

ACE = "ace"  # the one card that may rank at either end


def either_bound(deck: Deck, one: str, other: str, word: str) -> str | None:
    """Two things said of one number: `under 4 or over 10`, `over 3 and under 9`, `fours and nines`."""
    if is_relation(one) != is_relation(other):
        return None
    if word == "or" or disjoint(deck, about(one, "@.#"), about(other, "@.#")):
        return any_of([one, other])
    return all_of([one, other]) if re.match("~ [<>]", one) and re.match("~ [<>]", other) else None


def on_a_card(deck: Deck, bound: str) -> str | None:
    """What is said of a number, said of the card's; not if it names a number that no card has."""
    listed = re.findall(r"\w+", bound) if re.fullmatch(r"~ (in \{[\w, ]+\}|== \w+)", bound) else []
    absent = any(cards_of(deck, f"@.# == {value}") == frozenset() for value in listed)
    return about(bound, "@.#") if the_number(deck) and not absent else None


def stepped(amount: str, way: str) -> Rivals:
    """A step of so many above or below. `At most 3 above` doesn't say if an equal or lower card will do."""
    step = {">": "@.# - ?.#", "<": "?.# - @.#"}.get(way)
    if step is None or re.search(r"\b(?!in\b|and\b|or\b)[^\W\d]", amount):  # `ace` is no size of step
        return None
    sizes = (
        [int(size) for size in re.findall(r"\d+", amount)]
        if re.fullmatch(r"~ in \{[\d, ]+\}", amount)
        else []
    )
    if sizes and sizes == list(range(sizes[0], sizes[0] + len(sizes))):
        amount = f"~ in {sizes[0]}..{sizes[-1]}"  # which is said back as a step
    limit = about(amount, step)
    if not re.fullmatch(r"~ <=? \d+", amount):
        return limit
    return [all_of([f"({step}) >= 1", limit]), all_of([f"({step}) >= 0", limit]), limit]


def wrapped(deck: Deck, text: str) -> str | None:
    """Steps that go round from the top of the deck to its bottom."""
    card, size = r"([@?^\w]+\.#)", span(deck)
    steps = re.sub(rf"{card} == {card} \+ (\d+)", r"(\1 - \2) == \3", text)
    steps = re.sub(rf"{card} == {card} - (\d+)", r"(\2 - \1) == \3", steps)
    around = re.sub(rf"(?<!abs)\({card} - {card}\)", rf"((\1 - \2) % {size})", steps)
    around = re.sub(rf"abs\({card} - {card}\)", rf"min((\1 - \2) % {size}, (\2 - \1) % {size})", around)
    return around if size and around != text else None


def vague(deck: Deck, word: str) -> list[str]:
    """`low`, `high` and `middle`, at the limits that people may have in mind."""
    number = the_number(deck)
    if number is None or len(number.values) < 3:
        return []
    values, size = sorted(number.values), len(number.values)
    sizes = sorted({size // 3, size // 2, size // 2 + 1})
    if word == "middle":
        return [f"~ in {values[cut]}..{values[-1 - cut]}" for cut in (size // 3, size // 3 - 1)]
    return [f"~ <= {values[cut - 1]}" if word == "low" else f"~ >= {values[-cut]}" for cut in sizes]


def series(deck: Deck, name: str, base: str = "2") -> str | None:
    """The deck's numbers that are squares, powers or Fibonacci's."""
    if (number := the_number(deck)) is None or not base.isdigit():
        return None
    fibonacci = [0, 1]
    while len(fibonacci) < 32:
        fibonacci.append(fibonacci[-1] + fibonacci[-2])
    members = {
        "fibonacci": fibonacci,
        "square": [root**2 for root in range(1001)],
        "power": [int(base) ** power for power in range(21)],
    }[name]
    found = [str(value) for value in number.values if value in members]
    return "~ in {" + ", ".join(found) + "}" if found else None


def combined(operation: str, cards: Sequence[str]) -> str | None:
    """The sum, product, difference and so on of some cards' numbers."""
    numbers = [f"{card}.#" for card in cards]
    if (
        len(set(cards)) < len(cards)
        or {"card", "^", "prev"} <= set(cards)
        or (operation == "-" and len(cards) != 2)
    ):
        return None
    if operation.isalpha():
        return f"{operation}({', '.join(numbers)})"
    said = f" {operation} ".join(numbers)
    return f"abs({said})" if operation == "-" else said


def operated(operation: str, *values: str) -> str | None:
    """The sum, the difference or the product of any values."""
    if operation == "-" and len(set(values)) == 2 and not values[0].startswith("total"):
        return "abs({} - {})".format(*values)
    fits = operation == "+" or (operation == "*" and not values[0].startswith("total"))
    return f" {operation} ".join(map(bracketed, values)) if fits else None


def absolute(value: str) -> str:
    """The absolute value of a number."""
    return value if value.startswith("abs(") else f"abs({value})"


def whole(number: str) -> str | None:
    """The number, if it can count things, as `ace` can't."""
    return number if number.isdigit() else None


def own_number(deck: Deck, attribute: str) -> str | None:
    """The card's value of an attribute, if that is a number."""
    known = deck.attributes.get(attribute)
    return f"@.{attribute}" if attribute == "#" or (known and known.kind == "number") else None


def or_equal(operator: str) -> str:
    """`<` as `<=`."""
    return f"{operator[0]}="


def _worth(deck: Deck, said: str) -> int:
    """The number that a numeral or a card's name stands for."""
    names = number.names if (number := the_number(deck)) else {}
    return int(said) if said.isdigit() else names.get(said, 0)


def ranging(deck: Deck, one: str, other: str) -> Rivals:
    """`5..9`, from either end. A range that ends on the ace may run up through the king."""
    start, end = _worth(deck, one), _worth(deck, other)
    if start < end:
        return f"{one}..{other}"
    number, down = the_number(deck), f"{other}..{one}"
    if number is None or other != ACE:
        return down
    values = sorted(map(int, number.values))
    if start <= values[1] or start >= values[-1]:
        return None  # one way round it is the whole deck, and the other only its two ends
    up = f"{{{one}..{number.word(values[-1])}, {other}}}"
    # From a low card, or where aces never rank high, it may as well count down.
    return up if start > values[len(values) // 2] and "high_rank" in deck.attributes else [up, down]


def descending(deck: Deck, one: str, other: str) -> str | None:
    """`From 5 down to the ace`."""
    return f"{other}..{one}" if _worth(deck, other) < _worth(deck, one) else None


def opened(ends: str) -> str:
    """The condition that the number lies in a range, without its ends."""
    if through := re.fullmatch(r"\{(\w+)\.\.(\w+), \w+\}", ends):  # its far end is the ace
        return "~ > {} and ~ <= {}".format(*through.groups())
    return "~ > {} and ~ < {}".format(*ends.split(".."))


def inclusive(amount: str) -> str:
    """Strict limits made inclusive: `above 7, inclusive`."""
    return re.sub("([<>]) ", r"\1= ", amount)


def multiples(divisors: Sequence[str]) -> str:
    """The condition that the number is a multiple of any of these."""
    return any_of([f"~ % {divisor} == 0" for divisor in divisors])


def between(cards: Sequence[str]) -> Rivals:
    """The condition that the number lies between two cards', with or without the ends."""
    if "card" in cards:
        return None
    ends = ", ".join(f"{card}.#" for card in cards)
    return [f"~ >{equal} min({ends}) and ~ <{equal} max({ends})" for equal in ("", "=")]


def half_and_half(deck: Deck) -> list[str]:
    """`Alternate high and low`, wherever the line is drawn."""
    kinds = [about(low, "@.#") for low in vague(deck, "low")]
    return [f"({kind}) != ({of(kind, 'prev')})" for kind in kinds]


def wrapping(deck: Deck, remark: str, *ends: str) -> str | None:
    """A remark that the numbers go round, if it names the deck's two ends or its length."""
    if remark != "wrap" or not (number := the_number(deck)):
        return None
    said = {str(number.names.get(end, end)) for end in ends}
    return remark if said in ({span(deck)}, {str(min(number.values)), str(max(number.values))}) else None


def digits(count: str) -> str | None:
    """The condition that the number is written with so many digits."""
    return {"1": "~ <= 9", "2": "~ in 10..99"}.get(count)


def compound(tens: str, units: str) -> str | None:
    """A numeral of two words: `décima quinta`, `twenty one`."""
    fits = re.fullmatch("[1-9]0 [1-9]", f"{tens} {units}")
    return tens[0] + units if fits else None


def either_way(amount: str, way: str, again: str, other_way: str) -> str | None:
    """A limit on the distance: `at most 2 up or 2 down`."""
    fits = {way, other_way} == {"<", ">"} and again in (amount, re.sub("[<>]=?", "==", amount))
    return about(amount, "abs(@.# - ?.#)") if fits else None


def restating(deck: Deck, name: str, value: str) -> str | None:
    """A remark that gives a named card a number: its own, as in `the queen counts as 12`, or another."""
    if name.isdigit() or not value.isdigit():
        return None
    return "idle" if _worth(deck, name) == int(value) else "void"


def placing(deck: Deck, card: str, end: str) -> str | None:
    """A remark that a card is the highest or the lowest. Only the ace can change ends."""
    if (number := the_number(deck)) is None:
        return None
    if (card, end) == (ACE, ">"):
        return "ace_high"
    return "idle" if _worth(deck, card) == (max if end == ">" else min)(number.values) else None


def bounded_step(way: str, amount: str) -> str | None:
    """`Go up, but by three at most`. A larger limit is more likely on the number itself."""
    if not re.fullmatch(r"~ <= [2-5]", amount) or len(way) > 1:
        return None
    return about(f"~ in 1..{amount[-1]}", "@.# - ?.#" if way == ">" else "?.# - @.#")


def beside_mean(operator: str, cards: Sequence[str]) -> str:
    """The condition that compares the number with the average of some cards."""
    return f"~ * {len(cards)} {operator} {combined('+', cards)}"


def with_ties(bound: str) -> str | None:
    """`Higher, and a tie is fine`, which `never lower` already allows."""
    if re.fullmatch(r"not \(@\.# [<>] \S+\.#\)", bound):
        return bound
    return inclusive(bound) if re.fullmatch(r"@\.# [<>] \S+\.#", bound) else None


def strictly(amount: str, way: str) -> Rivals:
    """`Higher than the last by 3 at most`, which does say that it is higher."""
    found = stepped(amount, way)
    return found[0] if isinstance(found, list) else found
