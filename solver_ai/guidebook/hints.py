"""Two graded hints for a rule: first where to look, then what to look at."""

from ..rules import nodes as n
from ..rules.rule import Rule
from ..support.messages import Lang
from ..words.lexicon import Words, sentence

_PLACES = {
    "prev": ("the previous card", "a carta anterior"),
    "prev2": ("the second-to-last card", "a penúltima carta"),
    "prev3": ("the third-to-last card", "a antepenúltima carta"),
    "first": ("the first card of the trail", "a primeira carta da trilha"),
    "trail": ("the whole main trail", "a Trilha Principal inteira"),
    "position": ("the position on the trail", "a posição na trilha"),
}


def hints(rule: Rule, lang: Lang) -> tuple[str, str]:
    """Neither names a value, so neither gives the rule away."""
    w = Words(rule.deck, lang)
    gentle = [_where(w, rule.node), _form(w, rule.node)]
    strong = [_what(w, rule.node), _method(w, rule.node)]
    first, second = (" ".join(sentence(part) for part in hint if part) for hint in (gentle, strong))
    return first, second


def _where(w: Words, node: n.Node) -> str:
    places = [w.say(*words) for name, words in _PLACES.items() if name in node.reads]
    if not places:
        return w.say("the order of the cards doesn't matter", "a ordem das cartas não importa")
    verb = w.say(*(("matters", "importa") if len(places) == 1 else ("matter", "importam")))
    return f"{w.both(places)} {verb}"


def _form(w: Words, node: n.Node) -> str:
    match node:
        case n.And():
            return w.say("a card must pass more than one test", "a carta tem que passar em mais de um teste")
        case n.Or():
            return w.say("there is more than one way to be accepted", "há mais de um jeito de ser aceita")
        case n.If((_, _, n.TRUE)):
            return w.say(
                "the restriction applies only some of the time", "a restrição só vale em certos casos"
            )
        case n.If() | n.Case():
            return w.say("the rule has separate cases", "a regra se divide em casos")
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
        return w.say("what is on the cards doesn't matter", "o que está nas cartas não importa")
    places = [f"{aspects} {w.both([w.of(card) for card in cards])}" for aspects, cards in owners.items()]
    return w.say("look at ", "observe ") + w.both(places)


def _owner(w: Words, who: str) -> str:
    if who == "card":
        return w.say("the card played", "a carta jogada")
    return w.say("every card on the trail", "cada carta da trilha") if who == "it" else w.card(who)


def _aspect(w: Words, name: str) -> str:
    attribute = w.deck.attributes[name]
    if attribute.kind == "flag":
        word = w.word(name)
        return w.say(f"the kind ({word} card or not)", f"o tipo ({word} ou não)")
    return w.the(w.name(attribute))


def _method(w: Words, node: n.Node) -> str:
    parts = list(node.walk())
    operators = {sign for part in parts if isinstance(part, n.Arithmetic) for sign in part.operators}
    if any(isinstance(part, n.Follows | n.Repeats) for part in parts):
        return w.say("something goes round in a cycle", "há um ciclo que se repete")
    if any(isinstance(part, n.Call) and part.name in ("prime", "gcd") for part in parts):
        return w.say("think of divisors", "pense em divisores")
    if any(isinstance(part, n.Tally) for part in parts):
        return w.say("keep count", "vá fazendo a conta")
    if operators & {"+", "-"}:
        return w.say("try adding or subtracting", "tente somar ou subtrair")
    return ""
