"""The idioms for how one card stands to another: the same suit, higher, three steps up."""

from ...cards.deck import Attribute
from ...rules import nodes as n
from ..lexicon import Words
from .cards import Claim, is_the_number, trait

MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
# The card that a claim is about comes before the one that it is compared with.
_PRECEDENCE = ("it", "card", "prev", "prev2", "prev3", "first")


def pair(w: Words, one: n.Node, other: n.Node) -> tuple[Attribute, str, str, bool] | None:
    """For one attribute of two cards: it, the two cards in speaking order, and whether they swapped."""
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
    """What a number is, given how it compares with `other`."""
    if other.lstrip("-").isdigit() and operator in ("<=", ">=", "=="):
        limit = {"<=": ("at most ", "no máximo "), ">=": ("at least ", "no mínimo "), "==": ("", "")}
        return w.say(*limit[operator]) + other
    return {
        "==": w.say("equal ", "igual ") + w.to(other),
        "!=": w.say(f"different from {other}", f"diferente {w.of(other)}"),
        "<": w.say("lower than ", "menor que ") + other,
        ">": w.say("higher than ", "maior que ") + other,
        "<=": w.say("lower than or equal ", "menor ou igual ") + w.to(other),
        ">=": w.say("higher than or equal ", "maior ou igual ") + w.to(other),
    }[operator]


def likeness(w: Words, left: n.Node, operator: str, right: n.Node) -> Claim | None:
    """One attribute of two cards, compared."""
    if not (found := pair(w, left, right)) or found[0].kind == "flag":
        return None
    attribute, who, whom, swapped = found
    operator = MIRRORED[operator] if swapped else operator
    (name, feminine), other = w.name(attribute), w.card(whom, compared=True)
    if operator == "==":
        brief = w.say(f"of the same {name}", f"{'da mesma' if feminine else 'do mesmo'} {name}")
        full = w.say(f"{brief} as {other}", f"{brief} que {other}")
    elif operator == "!=":
        brief = w.say(f"of a different {name}", f"de {'outra' if feminine else 'outro'} {name}")
        full = w.say(f"{brief} from {other}", f"de {name} diferente {w.of(other)}")
    else:
        level = w.say(*(("lower", "menor") if "<" in operator else ("higher", "maior")))
        level = w.say(f"equal or {level}", f"{level} ou igual") if "=" in operator else level
        brief, full = w.say(f"of {level} {name}", f"de {name} {level}"), compared(w, operator, other)
        full += "" if is_the_number(w, attribute) else w.say(f" in {name}", f" em {name}")
    return trait(w, who, full, brief if (who, whom) == ("card", "prev") else "")


def steps(w: Words, value: n.Node, spans: list[tuple[int | None, int | None]]) -> Claim | None:
    """That a difference between two cards, perhaps wrapping around, lies in `spans`; None is no limit."""
    divided = operands(value, "%")
    difference = operands(divided[0] if divided else value, "-")
    if not difference or not (found := pair(w, *difference)) or not is_the_number(w, found[0]):
        return None
    attribute, who, whom, down = found
    (low, high), ways, note = spans[0], [w.say("above", "acima"), w.say("below", "abaixo")], ""
    way = ways[down]
    if divided:
        least, most = min(map(int, attribute.values)), max(map(int, attribute.values))
        span = most - least + 1
        if divided[1].text != str(span) or low is None or high is None or not 0 <= low <= high < span:
            return None
        if spans[1:] == [(span - high, span - max(low, 1))]:
            way, spans = w.either(ways), spans[:1]
        top, bottom = (w.the(w.noun(w.value(attribute, end))) for end in (most, least))
        note = w.say(f" ({bottom} comes after {top})", f" (depois {w.of(top)} vem {bottom})")
    if len(spans) > 1:
        return None
    if low is None and high is not None and high >= 0:
        beyond = steps(w, value, [(high + 1, None)])
        return beyond and beyond.opposite()
    if low is None or low < 0 or high == 0 or (low, high) == (0, None):
        return None
    if high is None:
        size = w.say(f"at least {low}", f"pelo menos {low}")
    elif low == high:
        size = w.say(f"exactly {low}", f"exatamente {low}")
    elif low == 0:
        size = w.say(f"level with or up to {high}", f"igual ou até {high}")
    else:
        size = w.say(f"{low} to {high}", f"de {low} a {high}")
    other, name = w.card(whom, compared=True), w.say(w.name(attribute).word, "número")
    size += (
        " " + (name if (high or low) == 1 else w.plural(name)) if attribute.names or w.lang == "pt" else ""
    )
    return trait(w, who, w.say(f"{size} {way} {other}{note}", f"{size} {way} {w.of(other)}{note}"))


def joint(w: Words, value: n.Node) -> Claim | None:
    """A number made from two cards, as the subject of a claim whose complement is still to be said."""
    gap = operands(value.operands[0], "-") if isinstance(value, n.Call) and value.name == "abs" else None
    common = isinstance(value, n.Call) and value.name == "gcd" and len(value.parts) == 2
    for parts, english, portuguese, link in (
        (operands(value, "+"), "sum with", "soma", "com"),
        (gap, "difference from", "diferença", "para"),
        (operands(value, "*"), "product with", "produto", "com"),
        (value.parts if common else None, "greatest common divisor with", "máximo divisor comum", "com"),
    ):
        if parts and (found := pair(w, *parts)) and is_the_number(w, found[0]):
            one, other, noun = w.card(found[1]), w.card(found[2], compared=True), w.noun(portuguese)
            if parts is gap:
                subject = w.say("the difference between ", "a diferença entre ") + w.both([one, other])
            else:
                subject = w.say(
                    f"the {english.rpartition(' ')[0]} of {one} and {other}",
                    f"{w.the(noun)} {w.of(one)} com {other}",
                )
            whose = f"{'cuja' if noun.feminine else 'cujo'} {portuguese} {link} {other}"
            return Claim(subject, "", who=found[1], whose=w.say(f"whose {english} {other}", whose))
    return None


def next_in_loop(w: Words, node: n.Follows) -> Claim:
    """`follows`."""
    feature = node.operands[0]
    assert isinstance(feature, n.Feature)
    name, loop = w.name(w.deck.attributes[feature.attribute]), cycle(w, node)
    said = w.say(
        f"of the next {name.word} in the cycle {loop}", f"{w.of(w.the(name))} seguinte no ciclo {loop}"
    )
    return trait(w, "card", said)


def cycle(w: Words, node: n.Follows) -> str:
    """`spades → hearts → clubs`."""
    return " → ".join(constant(w, value, node.operands[0]) for value in node.loop)


def constant(w: Words, value: n.Constant, beside: n.Node | None = None) -> str:
    """A constant, agreeing with the attribute that it stands beside."""
    if value.is_condition:
        return w.say(*(("true", "verdadeiro") if value.value else ("false", "falso")))
    if isinstance(beside, n.Feature) and isinstance(value.value, str):
        attribute = w.deck.attributes[beside.attribute]
        return w.value(attribute, value.value, w.name(attribute).feminine)
    named = isinstance(value.value, str) or isinstance(beside, n.Feature)
    return w.word(value.word) if named and not value.word.isdigit() else str(value.value)
