"""Two graded hints for a rule: first where to look, then what to look at."""

import re
from collections.abc import Iterable

from ..rules import nodes as n
from ..rules.rule import Rule
from ..support.messages import LANGUAGES, Lang, say
from ..words.lexicon import Words, sentence

_PLACES = ("prev", "prev2", "prev3", "first", "trail", "position")
_WHOLE_SENTENCES = (
    *("no_order", "several_tests", "several_ways", "sometimes", "cases"),
    *("no_attribute", "cycle", "divisors", "count", "add"),
)


def hints(rule: Rule, lang: Lang) -> tuple[str, str]:
    """A rule's gentle hint and its strong one. Neither names a value, so neither gives the rule away."""
    w = Words(rule.deck, lang)
    gentle = [_where(w, rule.node), _form(w, rule.node)]
    strong = [_what(w, rule.node), _method(w, rule.node)]
    first, second = (" ".join(sentence(part) for part in hint if part) for hint in (gentle, strong))
    return first, second


def without_stale(hint: str, rule: Rule) -> str:
    """An edited hint without the generated sentences that don't fit `rule`; empty if all are generated."""
    true = " ".join(said for lang in LANGUAGES for said in hints(rule, lang))
    stock = re.compile("|".join(_any_sentence(Words(rule.deck, lang)) for lang in LANGUAGES), re.IGNORECASE)
    sentences = re.split(r"(?<=[.!?]) ", hint)
    if all(map(stock.fullmatch, sentences)):
        return ""
    return " ".join(said for said in sentences if said in true or not stock.fullmatch(said))


def _any_sentence(w: Words) -> str:
    """A regular expression that matches any sentence of a generated hint on this deck."""

    def some(phrases: Iterable[str]) -> str:
        return several("|".join(map(re.escape, phrases)))

    def several(pattern: str) -> str:
        return f"(?:{pattern})(?:(?:,|,? {w.lexicon.and_word}) (?:{pattern}))*"

    places = some(say(f"hints.reads_{name}", w.lang) for name in _PLACES)
    aspects = some(_aspect(w, name) for name in w.deck.attributes)
    owners = some(w.after("of", _owner(w, who)) for who in ("card", "it", "prev", "prev2", "prev3", "first"))
    fixed = [say(f"hints.{name}", w.lang) for name in _WHOLE_SENTENCES]
    patterns = [
        *map(re.escape, fixed),
        *(say("hints.matters", w.lang, places=places, count=count) for count in (1, 2)),
        say("hints.look_at", w.lang, places=several(f"{aspects} {owners}")),
    ]
    return rf"(?:{'|'.join(patterns)})\."


def _where(w: Words, node: n.Node) -> str:
    """Which earlier cards matter."""
    places = [say(f"hints.reads_{name}", w.lang) for name in _PLACES if name in node.reads]
    if not places:
        return say("hints.no_order", w.lang)
    return say("hints.matters", w.lang, places=w.both(places), count=len(places))


def _form(w: Words, node: n.Node) -> str:
    """How the rule's parts are joined; empty for a single condition."""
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
    """Which attributes of which cards matter."""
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
    """The cycle or arithmetic to try; empty if there is none."""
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
