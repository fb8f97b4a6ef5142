"""Describing any condition as a clause, and any value as a phrase. Brackets keep nested ones unambiguous."""

import operator as op
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

from ...rules import nodes as n
from ...rules.editing import inverted
from ..lexicon import Mood, Words
from .card_kinds import Claim, having, kind, trait
from .relations import MIRRORED, compared, constant, cycle, joint, likeness, operands, pair, repetition, steps

_COMPARE = {"==": op.eq, "!=": op.ne, "<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "%": "remainder"}
_FUNCTIONS = {"abs": "absolute", "-": "negative", "min": "lowest", "max": "highest", "gcd": "common_divisor"}
LAST_TWO = ("prev", "prev2")
# Idioms are tried in turn, which would otherwise take time exponential in a rule's depth.
_remembered = lru_cache(maxsize=4096)


def equal(subject: n.Node, *spans: n.Span) -> n.Node:
    """The condition that `subject` has one of these values."""
    if not subject.is_condition:
        return n.Member((subject,), spans)
    truths = {low.value for low, _ in spans}
    return n.TRUE if len(truths) > 1 else subject if True in truths else inverted(subject)


def claims(w: Words, node: n.Node, who: str) -> list[Claim] | None:
    """A claim for each operand of an `and`, if each says something of the card `who`."""
    parts = node.operands if isinstance(node, n.And) else ()
    found = [claim(w, part) or _alternatives(w, part, who) for part in parts] or [claim(w, node)]
    return cast(list[Claim], found) if all(c and c.who == who for c in found) else None


def _alternatives(w: Words, node: n.Node, who: str) -> Claim | None:
    found = [claim(w, part) for part in node.operands] if isinstance(node, n.Or) else [None]
    said = [c.complement for c in found if c and c.who == who and not c.negative and not c.whose]
    if len(said) < len(found):
        return None
    return replace(trait(w, who, w.phrase("alternatives", kinds=w.either(said))), relative=True)


@_remembered
def claim(w: Words, node: n.Node) -> Claim | None:
    """A condition as one claim; None if it has an `and`, `or`, `if` or `case` at its top."""
    if values := _values(w, node):
        return having(w, *values)
    if repeated := repetition(w, node):
        name = w.name(repeated[0])
        return trait(w, "card", w.phrase("seen_value" if repeated[1] else "new_value", name=name))
    match node:
        case n.Not((inner,)):
            plain = claim(w, n.negated(inner)) if isinstance(inner, n.Comparison | n.Member) else None
            return plain or ((found := claim(w, inner)) and found.opposite())
        case n.Feature(who, flag):
            return having(w, who, w.deck.attributes[flag], [True])
        case n.Follows((n.Feature(_, attribute), _)):
            name = w.name(w.deck.attributes[attribute])
            return trait(w, "card", w.phrase("next_in_cycle", name=name, cycle=cycle(w, node)))
        case n.Repeats((subject,)):
            if runs := pattern(w, node):
                return trait(w, "card", w.phrase("in_pattern", runs=runs))
            listed = ", ".join(constant(w, item, subject) for item in node.pattern)
            return _about(w, subject, w.phrase("in_list", items=listed))
        case n.Call((number,), "prime"):
            if isinstance(number, n.Feature):
                name = w.name(w.deck.attributes[number.attribute])
                return trait(w, number.card, w.phrase("of_prime", name=name))
            return _about(w, number, w.phrase("prime"))
        case n.Member((subject,), spans, outside):
            found = _within(w, subject, spans)
            return found.opposite() if outside else found
        case n.Comparison((left, right), operator) if not left.is_condition:
            if isinstance(left, n.Constant) and not isinstance(right, n.Constant):
                left, right, operator = right, left, MIRRORED[operator]
            return likeness(w, left, operator, right) or _comparison(w, left, operator, right)
        case n.Comparison((left, right), operator) if sides := groups(w, left, right):
            other = w.card(min(node.reads - {"card"}), compared=True)
            code = "same_group" if operator == "==" else "other_group"
            return trait(w, "card", w.phrase(code, other=other, groups=" / ".join(sides)))
    return None


def groups(w: Words, left: n.Node, right: n.Node) -> tuple[str, str] | None:
    """The two kinds of card, if both sides ask one two-way question: of the card, and of an earlier one."""
    left, right = (left, right) if "card" in left.reads else (right, left)
    twins = (left.text.replace("card.", f"{who}.") for who in ("prev", "prev2", "prev3", "first"))
    if left.reads != {"card"} or right.text not in twins:
        return None
    if isinstance(left, n.Feature) and len(values := w.deck.attributes[left.attribute].values) == 2:
        first = n.TRUE if left.flag else n.Constant(values[0], w.deck.number(values[0]), str(values[0]))
        left = equal(left, (first, first))
    if not left.is_condition or not (inside := claims(w, left, "card")):
        return None
    outside, others = claims(w, inverted(left), "card"), w.phrase("other_cards")
    if outside and not outside[0].negative:
        others = kind(w, outside, many=True)
        if inside[0].negative:  # `kings and other cards` reads better than its reverse
            return others, w.phrase("other_cards")
    return kind(w, inside, many=True), others


def _values(w: Words, node: n.Node) -> tuple[str, Any, list[Any]] | None:
    """The card, attribute and values, if the condition only picks some values of one attribute."""
    match node:
        case n.Member((n.Feature() as feature,), spans, outside):
            tests = [(low.number, high.number) for low, high in spans]
            holds = lambda number: any(low <= number <= high for low, high in tests) != outside  # noqa: E731
        case n.Comparison((n.Feature() as feature, n.Constant() as limit), operator):
            holds = lambda number: _COMPARE[operator](number, limit.number)  # noqa: E731
        case _:
            return None
    attribute = w.deck.attributes[feature.attribute]
    values = [value for value in attribute.values if holds(w.deck.number(value))]
    return (feature.card, attribute, values) if 0 < len(values) < len(attribute.values) else None


def _about(w: Words, subject: n.Node, complement: str) -> Claim:
    if isinstance(subject, n.Feature):
        name = w.name(w.deck.attributes[subject.attribute])
        whose = w.after("whose", name)
        return Claim(value(w, subject), complement, who=subject.card, whose=whose)
    return replace(joint(w, subject) or Claim(value(w, subject), ""), complement=complement)


def _quality(w: Words, number: n.Node, quality: str) -> Claim:
    """`of even rank`, where the number is a card's own."""
    if isinstance(number, n.Feature):
        name = w.name(w.deck.attributes[number.attribute])
        return trait(w, number.card, w.phrase("of_quality", quality=quality, name=name))
    return _about(w, number, quality)


def _within(w: Words, subject: n.Node, spans: tuple[n.Span, ...]) -> Claim:
    if found := steps(w, subject, [(low.number, high.number) for low, high in spans]):
        return found
    divided, (first, last) = operands(subject, "%"), spans[0]
    if divided and len(spans) == 1 and first.number == last.number:
        number, divisor = divided
        if divisor.text == "2" and first.number in (0, 1):
            return _quality(w, number, w.phrase("odd" if first.number else "even"))
        if first.number == 0:
            multiple = w.phrase("multiple", divisor=_operand(w, divisor))
            if isinstance(number, n.Feature) and w.style.multiple_is_adjective:
                name = w.name(w.deck.attributes[number.attribute])
                return _quality(w, number, w.phrase("multiple_of", name=name, divisor=_operand(w, divisor)))
            return _about(w, number, w.after("a", multiple))
    items = []
    for low, high in spans:
        start, end = constant(w, low, subject), constant(w, high, subject)
        items.append(start if start == end else w.phrase("between", low=start, high=end))
    return _about(w, subject, w.either(items))


def _comparison(w: Words, left: n.Node, operator: str, right: n.Node) -> Claim:
    for sign in "+-":  # `a == b + 1` is a step up
        if operator == "==" and (shifted := operands(right, sign)) and isinstance(shifted[1], n.Constant):
            ends = (left, shifted[0]) if sign == "+" else (shifted[0], left)
            if found := steps(w, n.Arithmetic(ends, ("-",)), [(shifted[1].number, shifted[1].number)]):
                return found
    if not isinstance(right, n.Constant):
        return _about(w, left, compared(w, operator, value(w, right)))
    if operator == "!=" and right.number in (0, 1) and (half := operands(left, "%")) and half[1].text == "2":
        operator, right = "==", n.Constant(1 - right.number, 1 - right.number, str(1 - right.number))
    if operator in ("==", "!="):
        found = _within(w, left, ((right, right),))
        return found if operator == "==" else found.opposite()
    limit = right.number + {"<": -1, ">": 1}.get(operator, 0)
    found = steps(w, left, [(None, limit) if "<" in operator else (limit, None)])
    return found or _about(w, left, compared(w, operator[0] + "=", str(limit)))


def pattern(w: Words, node: n.Repeats) -> str | None:
    """A `repeats` in words, as `2 red cards, 1 black card`, if each item is a kind of card."""
    runs = []
    for _, run in groupby(node.pattern, lambda item: item.number):
        items = list(run)
        if not (found := claims(w, equal(node.operands[0], (items[0], items[0])), "card")):
            return None
        said = kind(w, found, article=False, many=len(items) > 1)
        runs.append(f"{len(items)} {said}")
    numbers = any(type(item.value) is int for item in node.pattern)
    return None if numbers else ", ".join(runs)


def clause(w: Words, node: n.Node, mood: Mood = "is") -> str:
    """Any condition as a clause."""
    if found := claim(w, node):
        return found.clause(w, mood)
    match node:
        case n.Constant():
            return w.phrase("always" if node.value else "never")
        case n.Not((n.And() | n.Or() | n.Not() | n.Constant() | n.Comparison() as inner,)):
            return clause(w, inverted(inner), mood)
        case n.Not((inner,)):
            return w.phrase("false_that", be=w.be(mood), clause=clause(w, inner))
        case n.And(parts) | n.Or(parts):
            return (w.both if isinstance(node, n.And) else w.either)([_part(w, p, mood) for p in parts])
        case n.Comparison((left, right), operator):
            code = "statements_agree" if operator == "==" else "statements_differ"
            return w.phrase(code, one=clause(w, left), other=clause(w, right), are=w.be(mood, many=True))
    return _choice(w, node, lambda arm: _part(w, arm, mood))


def _part(w: Words, node: n.Node, mood: Mood) -> str:
    said = clause(w, node, mood)
    return said if claim(w, node) else f"({said})"


def branches(node: n.Node) -> tuple[list[tuple[n.Node, n.Node]], n.Node | None]:
    """The tests and arms of an `if` or a `case`, and its `else`."""
    subject, *arms = node.parts
    tests = [equal(subject, *spans) for spans in node.labels] if isinstance(node, n.Case) else [subject]
    return list(zip(tests, arms, strict=False)), arms[-1] if len(arms) > len(tests) else None


def _choice(w: Words, node: n.Node, say: Callable[[n.Node], str]) -> str:
    tested, otherwise = branches(node)
    parts = [f"{w.phrase('if', test=_part(w, test, 'if'))}, {say(arm)}" for test, arm in tested]
    return "; ".join(parts + ([f"{w.phrase('else')}, {say(otherwise)}"] if otherwise else []))


@_remembered
def value(w: Words, node: n.Node) -> str:
    """Any value, as a noun phrase."""
    if found := joint(w, node):
        return found.subject
    match node:
        case n.Constant():
            return constant(w, node)
        case _ if node.is_condition:
            return w.phrase("truth_of", clause=clause(w, node))
        case n.Feature(who, attribute):
            name = w.name(w.deck.attributes[attribute])
            return w.phrase("feature", card=w.card(who), name=name)
        case n.Position():
            return w.phrase("position")
        case n.Tally():
            return _tally(w, node)
        case n.Call((one, other), "min" | "max") if (last := pair(w, one, other)) and last[1:3] == LAST_TWO:
            level = w.phrase("lower" if node.name == "min" else "higher")
            return w.phrase("of_last_two", level=level, name=w.name(last[0]))
        case n.Call(parts, function):
            return w.phrase(_FUNCTIONS[function], values=w.both([_operand(w, part) for part in parts]))
        case n.Arithmetic((first, *rest), operators):
            said = _operand(w, first)
            for place, (sign, part) in enumerate(zip(operators, rest, strict=True)):
                said = f"({said})" if place and "%" in operators[place - 1 : place + 1] else said
                said = w.phrase(_OPERATORS[sign], left=said, right=_operand(w, part))
            return said
    return f"({_choice(w, node, lambda arm: value(w, arm))})"


def _operand(w: Words, node: n.Node) -> str:
    return f"({value(w, node)})" if isinstance(node, n.Arithmetic | n.Call) else value(w, node)


def _tally(w: Words, node: n.Tally) -> str:
    body = node.operands[0]
    if node.name == "total":
        if isinstance(body, n.Feature) and body.card == "it":
            return w.phrase("total", name=w.name(w.deck.attributes[body.attribute]))
        return w.phrase("total_of", value=value(w, body))
    found = claims(w, body, "it")
    cards = kind(w, found, many=True) if found else w.phrase("cards_where", clause=clause(w, body))
    return w.phrase("count" if node.name == "count" else "streak", cards=cards)
