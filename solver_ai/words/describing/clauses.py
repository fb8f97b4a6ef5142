"""Any condition as a clause, and any value as a phrase. Brackets keep nested ones unambiguous."""

import operator as op
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import groupby
from typing import Any, TypeVar, cast

from ...rules import nodes as n
from ...rules.caches import per_arguments
from ..lexicon import Mood, Noun, Words
from .cards import Claim, having, kind, trait
from .relations import MIRRORED, compared, constant, joint, likeness, next_in_loop, operands, pair, steps

_COMPARE = {"==": op.eq, "!=": op.ne, "<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge}
_OPERATORS = {"+": ("plus", "mais"), "-": ("minus", "menos"), "*": ("times", "vezes")}
_FUNCTIONS = {
    "abs": ("the absolute value of ", "o módulo de "),
    "-": ("the negative of ", "o oposto de "),
    "min": ("the lowest of ", "o menor entre "),
    "max": ("the highest of ", "o maior entre "),
    "gcd": ("the greatest common divisor of ", "o máximo divisor comum entre "),
}
LAST_TWO = ("prev", "prev2")
Function = TypeVar("Function", bound=Callable[..., Any])


def _remembered(function: Function) -> Function:
    """Idioms are tried in turn, which would otherwise take time exponential in a rule's depth."""
    kept = per_arguments(wraps(function)(lambda node, w: function(w, node)))
    return cast(Function, wraps(function)(lambda w, node: kept(node, w)))


def opposite(node: n.Node) -> n.Node:
    """The opposite condition, with `not` pushed through `and` and `or`."""
    if isinstance(node, n.And | n.Or):
        return (n.Or if isinstance(node, n.And) else n.And)(tuple(map(opposite, node.operands)))
    return n.negated(node)


def equal(subject: n.Node, *spans: n.Span) -> n.Node:
    """The condition that `subject` has one of these values."""
    if not subject.is_condition:
        return n.Member((subject,), spans)
    truths = {low.value for low, _ in spans}
    return n.TRUE if len(truths) > 1 else subject if True in truths else opposite(subject)


def claims(w: Words, node: n.Node, who: str) -> list[Claim] | None:
    """The parts of an `and`, if each says something of that card."""
    parts = node.operands if isinstance(node, n.And) else ()
    found = [claim(w, part) or _alternatives(w, part, who) for part in parts] or [claim(w, node)]
    return cast(list[Claim], found) if all(c and c.who == who for c in found) else None


def _alternatives(w: Words, node: n.Node, who: str) -> Claim | None:
    found = [claim(w, part) for part in node.operands] if isinstance(node, n.Or) else [None]
    said = [c.complement for c in found if c and c.who == who and not c.negative and not c.whose]
    if len(said) < len(found):
        return None
    return replace(trait(w, who, w.say("either ", "ou ") + w.either(said)), relative=True)


@_remembered
def claim(w: Words, node: n.Node) -> Claim | None:
    """A condition that has no `and`, `or`, `if` or `case` at its top."""
    if values := _values(w, node):
        return having(w, *values)
    match node:
        case n.Not((inner,)):
            plain = claim(w, n.negated(inner)) if isinstance(inner, n.Comparison | n.Member) else None
            return plain or ((found := claim(w, inner)) and found.opposite())
        case n.Feature(who, flag):
            return having(w, who, w.deck.attributes[flag], [True])
        case n.Follows():
            return next_in_loop(w, node)
        case n.Repeats((subject,)):
            if runs := pattern(w, node):
                start = w.say("in keeping with the repeating pattern", "compatível com o padrão repetido")
                return trait(w, "card", f"{start} ({runs})")
            listed = ", ".join(constant(w, item, subject) for item in node.pattern)
            start = w.say("the one for its position in the repeating list", "o item da vez na lista repetida")
            return _about(w, subject, f"{start} ({listed})")
        case n.Call((number,), "prime"):
            if isinstance(number, n.Feature):
                name = w.name(w.deck.attributes[number.attribute])
                said = w.say(f"of prime {name.word}", f"de {name.word} prim{'oa'[name.feminine]}")
                return trait(w, number.card, said)
            return _about(w, number, w.say("a prime number", "um número primo"))
        case n.Member((subject,), spans, outside):
            found = _within(w, subject, spans)
            return found.opposite() if outside else found
        case n.Comparison((left, right), operator) if not left.is_condition:
            if isinstance(left, n.Constant) and not isinstance(right, n.Constant):
                left, right, operator = right, left, MIRRORED[operator]
            return likeness(w, left, operator, right) or _comparison(w, left, operator, right)
        case n.Comparison((left, right), operator) if sides := groups(w, left, right):
            other = w.card(min(node.reads - {"card"}), compared=True)
            same = w.say(f"of the same group as {other}", f"do mesmo grupo que {other}")
            differ = w.say(f"of the other group from {other}", f"do grupo oposto ao {w.of(other)}")
            return trait(w, "card", f"{same if operator == '==' else differ} ({' / '.join(sides)})")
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
    outside, others = claims(w, opposite(left), "card"), w.say("other cards", "outras cartas")
    if outside and not outside[0].negative:
        others = kind(w, outside, many=True)
        if inside[0].negative:  # `kings and other cards` reads better than its reverse
            return others, w.say("other cards", "outras cartas")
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
        whose = f"{w.say('whose', 'cuja' if name.feminine else 'cujo')} {name.word}"
        return Claim(value(w, subject), complement, who=subject.card, whose=whose)
    return replace(joint(w, subject) or Claim(value(w, subject), ""), complement=complement)


def _quality(w: Words, number: n.Node, quality: str) -> Claim:
    """`carta de valor par`, where the language allows it."""
    if isinstance(number, n.Feature) and not quality.startswith("a "):
        name = w.name(w.deck.attributes[number.attribute]).word
        return trait(w, number.card, w.say(f"of {quality} {name}", f"de {name} {quality}"))
    return _about(w, number, f"um {quality}" if quality.startswith("múltiplo") else quality)


def _within(w: Words, subject: n.Node, spans: tuple[n.Span, ...]) -> Claim:
    if found := steps(w, subject, [(low.number, high.number) for low, high in spans]):
        return found
    divided, (first, last) = operands(subject, "%"), spans[0]
    if divided and len(spans) == 1 and first.number == last.number:
        number, divisor = divided
        if divisor.text == "2" and first.number in (0, 1):
            return _quality(w, number, w.say(*(("odd", "ímpar") if first.number else ("even", "par"))))
        if first.number == 0:
            return _quality(w, number, w.say("a multiple ", "múltiplo ") + w.of(_operand(w, divisor)))
    items = []
    for low, high in spans:
        start, end = constant(w, low, subject), constant(w, high, subject)
        items.append(start if start == end else w.say(f"from {start} to {end}", f"de {start} a {end}"))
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
    """`2 red cards, 1 black card`, if each item is a kind of card."""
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
    """Any condition."""
    if found := claim(w, node):
        return found.clause(w, mood)
    match node:
        case n.Constant():
            return w.say(*(("always", "sempre") if node.value else ("never", "nunca")))
        case n.Not((n.And() | n.Or() | n.Not() | n.Constant() | n.Comparison() as inner,)):
            return clause(w, opposite(inner), mood)
        case n.Not((inner,)):
            said = clause(w, inner)
            return f"{w.say('it ', '')}{w.be(mood)} {w.say('false that', 'falso que')} ({said})"
        case n.And(parts) | n.Or(parts):
            return (w.both if isinstance(node, n.And) else w.either)([_part(w, p, mood) for p in parts])
        case n.Comparison((left, right), operator):
            same = w.say("both true or both false", "ambas verdadeiras ou ambas falsas")
            differ = w.say("one true and one false", "uma verdadeira e a outra falsa")
            verb = w.say(*(("must be", "têm que ser") if mood == "must" else ("are", "são")))
            verb = w.say(verb, "forem") if mood == "if" else verb
            sides = f"“{clause(w, left)}” {w.say('and', 'e')} “{clause(w, right)}”"
            start = w.say("the statements", "as afirmações")
            return f"{start} {sides} {verb} {same if operator == '==' else differ}"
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
    parts = [f"{w.say('if', 'se')} {_part(w, test, 'if')}, {say(arm)}" for test, arm in tested]
    return "; ".join(parts + ([f"{w.say('otherwise', 'senão')}, {say(otherwise)}"] if otherwise else []))


@_remembered
def value(w: Words, node: n.Node) -> str:
    """Any value, as a noun phrase."""
    if found := joint(w, node):
        return found.subject
    match node:
        case n.Constant():
            return constant(w, node)
        case _ if node.is_condition:
            return w.say("the truth of", "a veracidade de") + f" “{clause(w, node)}”"
        case n.Feature(who, attribute):
            name = w.name(w.deck.attributes[attribute])
            return w.say(f"{w.card(who)}'s {name.word}", f"{w.the(name)} {w.of(w.card(who))}")
        case n.Position():
            return w.say("the card's position on the trail", "a posição da carta na trilha")
        case n.Tally():
            return _tally(w, node)
        case n.Call((one, other), "min" | "max") if (last := pair(w, one, other)) and last[1:3] == LAST_TWO:
            (called, feminine), lower = w.name(last[0]), node.name == "min"
            end = w.say("lower", "menor") if lower else w.say("higher", "maior")
            cards = w.say("of the last two cards", "das duas últimas cartas")
            return f"{w.the(Noun(f'{end} {called}', feminine))} {cards}"
        case n.Call(parts, function):
            return w.say(*_FUNCTIONS[function]) + w.both([_operand(w, part) for part in parts])
        case n.Arithmetic((first, *rest), operators):
            said = _operand(w, first)
            for place, (sign, part) in enumerate(zip(operators, rest, strict=True)):
                said = f"({said})" if place and "%" in operators[place - 1 : place + 1] else said
                if sign == "%":
                    start = w.say("the remainder on dividing " + said, "o resto da divisão " + w.of(said))
                    said = f"{start} {w.by(_operand(w, part))}"
                else:
                    said = f"{said} {w.say(*_OPERATORS[sign])} {_operand(w, part)}"
            return said
    return f"({_choice(w, node, lambda arm: value(w, arm))})"


def _operand(w: Words, node: n.Node) -> str:
    return f"({value(w, node)})" if isinstance(node, n.Arithmetic | n.Call) else value(w, node)


def _tally(w: Words, node: n.Tally) -> str:
    body = node.operands[0]
    if node.name == "total":
        if isinstance(body, n.Feature) and body.card == "it":
            name = w.name(w.deck.attributes[body.attribute]).word
            return w.say(
                f"the trail's total {name}", f"a soma {w.of(w.the(w.noun(name)))} das cartas da trilha"
            )
        each = value(w, body)
        start = w.say("the total, over each card on the trail,", "a soma, para cada carta da trilha,")
        return f"({start} {w.of(each)})"
    if found := claims(w, body, "it"):
        cards = kind(w, found, many=True)
    else:
        cards = f"{w.say('cards', 'cartas')} ({w.say('those where', 'aquelas em que')} {clause(w, body)})"
    if node.name == "count":
        return w.say(f"the number of {cards} on the trail", f"a quantidade de {cards} na trilha")
    return w.say(
        f"the length of the trail's final run of {cards}", f"o tamanho da sequência final de {cards}"
    )
