"""The idioms for how one card stands to another: the same suit, higher, three steps up."""

from dataclasses import replace

from ...cards.deck import Attribute
from ...rules import nodes as n
from ..lexicon import Words
from .card_kinds import Claim, is_the_number, trait

MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
# The card that a claim is about comes before the one that it is compared with.
_PRECEDENCE = ("it", "card", "prev", "prev2", "prev3", "first")
# The ways to say that a count is, or is not, above 0.
_IS_ANY = {
    ("==", 0): False,
    ("<", 1): False,
    ("<=", 0): False,
    ("!=", 0): True,
    (">", 0): True,
    (">=", 1): True,
}
_COMPARISONS = {
    "==": "equal_to",
    "!=": "different_from",
    "<": "lower_than",
    ">": "higher_than",
    "<=": "no_higher_than",
    ">=": "no_lower_than",
}


def pair(w: Words, one: n.Node, other: n.Node) -> tuple[Attribute, str, str, bool] | None:
    """For one attribute of two cards: the attribute, the cards in speaking order, and if they swapped."""
    if not (isinstance(one, n.Feature) and isinstance(other, n.Feature)):
        return None
    if one.attribute != other.attribute or one.card == other.card:
        return None
    who, whom = sorted([one.card, other.card], key=_PRECEDENCE.index)
    return w.deck.attributes[one.attribute], who, whom, who != one.card


def operands(node: n.Node, operator: str) -> tuple[n.Node, n.Node] | None:
    """`a` and `b`, if the node is `a operator b`; a longer chain is split at its last operator."""
    if not isinstance(node, n.Arithmetic) or node.operators[-1] != operator:
        return None
    *rest, last = node.operands
    return (n.Arithmetic(tuple(rest), node.operators[:-1]) if len(rest) > 1 else rest[0]), last


def compared(w: Words, operator: str, other: str) -> str:
    """The complement for a comparison with `other`: `at most 7`, `higher than…`."""
    if other.lstrip("-").isdigit() and operator in ("<=", ">=", "=="):
        return (
            other
            if operator == "=="
            else w.phrase("at_most" if operator == "<=" else "at_least", number=other)
        )
    return w.phrase(_COMPARISONS[operator], other=other)


def likeness(w: Words, left: n.Node, operator: str, right: n.Node) -> Claim | None:
    """The claim that compares one attribute of two cards: `of the same suit as the previous one`."""
    if not (found := pair(w, left, right)) or found[0].kind == "flag":
        return None
    attribute, who, whom, swapped = found
    operator = MIRRORED[operator] if swapped else operator
    name, other = w.name(attribute), w.card(whom, compared=True)
    if operator == "==":
        brief, full = w.phrase("same", name=name), w.phrase("same_as", name=name, other=other)
    elif operator == "!=":
        brief, full = w.phrase("another", name=name), w.phrase("another_than", name=name, other=other)
    else:
        level = w.phrase("lower" if "<" in operator else "higher")
        level = w.phrase("or_equal", level=level) if "=" in operator else level
        brief, full = w.phrase("of_quality", quality=level, name=name), compared(w, operator, other)
        if not is_the_number(w, attribute):
            full = w.phrase("compared_in", comparison=full, name=name)
    if (who, whom) != ("card", "prev"):
        return trait(w, who, full)
    return replace(trait(w, who, full, brief), alike=operator == "==")


def repetition(w: Words, node: n.Node) -> tuple[Attribute, bool] | None:
    """If a condition asks whether the card's value is on the trail: the attribute, and whether it must be."""
    match node:
        case n.Comparison((n.Tally((n.Comparison(cards, "=="),), "count"), n.Constant(int() as limit)), sign):
            found = pair(w, *cards)
            seen = _IS_ANY.get((sign, limit))
            if found and found[1:3] == ("it", "card") and found[0].kind != "flag" and seen is not None:
                return found[0], seen
    return None


def steps(w: Words, value: n.Node, spans: list[tuple[int | None, int | None]]) -> Claim | None:
    """The claim that two cards' difference, perhaps wrapping around, lies in `spans`; None is no limit."""
    divided = operands(value, "%")
    difference = operands(divided[0] if divided else value, "-")
    if not difference or not (found := pair(w, *difference)) or not is_the_number(w, found[0]):
        return None
    attribute, who, whom, down = found
    (low, high), ways = spans[0], [w.phrase("above"), w.phrase("below")]
    way = ways[down]
    least, most = min(map(int, attribute.values)), max(map(int, attribute.values))
    if divided:
        span = most - least + 1
        if divided[1].text != str(span) or low is None or high is None or not 0 <= low <= high < span:
            return None
        if spans[1:] == [(span - high, span - max(low, 1))]:
            way, spans = w.either(ways), spans[:1]
    if len(spans) > 1:
        return None
    if low is None and high is not None and high >= 0:
        beyond = steps(w, value, [(high + 1, None)])
        return beyond and beyond.opposite()
    if low is None or low < 0 or high == 0 or (low, high) == (0, None):
        return None
    if high is None:
        size = w.phrase("step_at_least", low=low)
    elif low == high:
        size = w.phrase("step_exactly", low=low)
    else:
        size = w.phrase("step_between" if low else "step_up_to", low=low, high=high)
    if attribute.names or w.style.counts_steps:
        unit = w.phrase("step_unit", name=w.name(attribute))
        size += " " + (unit if (high or low) == 1 else w.plural(unit))
    said = w.phrase("step", size=size, way=way, other=w.card(whom, compared=True))
    if divided:
        said = w.phrase(
            "step_around", step=said, top=w.value(attribute, most), bottom=w.value(attribute, least)
        )
    return trait(w, who, said)


def joint(w: Words, value: n.Node) -> Claim | None:
    """A number made from two cards, as the subject of a claim whose complement is still to be said."""
    gap = operands(value.operands[0], "-") if isinstance(value, n.Call) and value.name == "abs" else None
    common = isinstance(value, n.Call) and value.name == "gcd" and len(value.parts) == 2
    for parts, subject, whose in (
        (operands(value, "+"), "sum_of", "whose_sum"),
        (gap, "difference_of", "whose_difference"),
        (operands(value, "*"), "product_of", "whose_product"),
        (value.parts if common else None, "divisor_of", "whose_divisor"),
    ):
        if parts and (found := pair(w, *parts)) and is_the_number(w, found[0]):
            one, other = w.card(found[1]), w.card(found[2], compared=True)
            said = w.phrase(subject, one=one, other=other)
            return Claim(said, "", who=found[1], whose=w.phrase(whose, other=other))
    return None


def cycle(w: Words, node: n.Follows) -> str:
    """The loop of a `follows` in words: `spades → hearts → clubs`."""
    return " → ".join(constant(w, value, node.operands[0]) for value in node.loop)


def constant(w: Words, value: n.Constant, beside: n.Node | None = None) -> str:
    """A constant, agreeing with the attribute that it stands beside."""
    if value.is_condition:
        return w.phrase("true" if value.value else "false")
    if isinstance(beside, n.Feature) and isinstance(value.value, str):
        attribute = w.deck.attributes[beside.attribute]
        return w.value(attribute, value.value, w.name(attribute).feminine)
    named = isinstance(value.value, str) or isinstance(beside, n.Feature)
    return w.word(value.word) if named and not value.word.isdigit() else str(value.value)
