"""Two graded hints for a rule: first where to look, then what to look at."""

from ..rules import nodes as n
from ..rules.rule import Rule
from ..support.messages import Lang, say
from ..words.lexicon import Words, sentence

_PLACES = ("prev", "prev2", "prev3", "first", "trail", "position")


def hints(rule: Rule, lang: Lang) -> tuple[str, str]:
    """Neither names a value, so neither gives the rule away."""
    w = Words(rule.deck, lang)
    gentle = [_where(w, rule.node), _form(w, rule.node)]
    strong = [_what(w, rule.node), _method(w, rule.node)]
    first, second = (" ".join(sentence(part) for part in hint if part) for hint in (gentle, strong))
    return first, second


def _where(w: Words, node: n.Node) -> str:
    places = [say(f"hints.reads_{name}", w.lang) for name in _PLACES if name in node.reads]
    if not places:
        return say("hints.no_order", w.lang)
    return say("hints.matters", w.lang, places=w.both(places), count=len(places))


def _form(w: Words, node: n.Node) -> str:
    match node:
        case n.And():
            return say("hints.several_tests", w.lang)
        case n.Or():
            return say("hints.several_ways", w.lang)
        case n.If((_, _, n.TRUE)):
            return say("hints.sometimes", w.lang)
        case n.If() | n.Case():
            return say("hints.cases", w.lang)
        case n.Comparison((left, right)) if left.is_condition and left.attributes != right.attributes:
            return say("hints.cases", w.lang)  # an `if` with opposite branches, in other words
    return ""


def _what(w: Words, node: n.Node) -> str:
    read: dict[str, dict[str, None]] = {}  # card to its attributes, in the rule's order
    for part in node.walk():
        if isinstance(part, n.Feature):
            read.setdefault(part.card, {})[part.attribute] = None
    owners: dict[str, list[str]] = {}  # the same attributes of several cards are named once
    for who, attributes in read.items():
        owners.setdefault(w.both([_aspect(w, name) for name in attributes]), []).append(_owner(w, who))
    if not owners:
        return say("hints.no_attribute", w.lang)
    places = [
        f"{aspects} {w.both([w.after('of', card) for card in cards])}" for aspects, cards in owners.items()
    ]
    return say("hints.look_at", w.lang, places=w.both(places))


def _owner(w: Words, who: str) -> str:
    if who == "card":
        return say("hints.card_played", w.lang)
    return say("hints.every_card", w.lang) if who == "it" else w.card(who)


def _aspect(w: Words, name: str) -> str:
    attribute = w.deck.attributes[name]
    if attribute.kind == "flag":
        return say("hints.kind", w.lang, flag=w.word(name))
    return w.after("the", w.name(attribute))


def _method(w: Words, node: n.Node) -> str:
    parts = list(node.walk())
    operators = {sign for part in parts if isinstance(part, n.Arithmetic) for sign in part.operators}
    if any(isinstance(part, n.Follows | n.Repeats) for part in parts):
        return say("hints.cycle", w.lang)
    if any(isinstance(part, n.Call) and part.name in ("prime", "gcd") for part in parts):
        return say("hints.divisors", w.lang)
    if any(isinstance(part, n.Tally) for part in parts):
        return say("hints.count", w.lang)
    if operators & {"+", "-"}:
        return say("hints.add", w.lang)
    return ""
