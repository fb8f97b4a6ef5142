"""A rule as one sentence of English or Brazilian Portuguese.

Common shapes have idioms. Whatever has none is spelt out by `describe_clauses`.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...cards.deck import Deck
from ...rules import nodes as n
from ...support.messages import Lang
from ..lexicon import Words, sentence
from .cards import Claim, kind
from .clauses import branches, claim, claims, clause, groups, opposite, pattern
from .relations import cycle, operands, pair


def describe(node: n.Node, deck: Deck, lang: Lang) -> str:
    """What a rule asks of the players."""
    w, node = Words(deck, lang), _plain(node)
    return sentence(_whole(w, node) or _demand(w, node))


def state(condition: n.Node, deck: Deck, lang: Lang) -> str:
    """A condition as a statement, without capital or full stop: `the previous card is black`."""
    return clause(Words(deck, lang), condition)


def _plain(node: n.Node) -> n.Node:
    """The same condition, with nested `and` and `or` flattened and `not` pushed inward."""
    while isinstance(node, n.Not) and isinstance(node.operands[0], n.And | n.Or | n.Not | n.Comparison):
        node = opposite(node.operands[0])
    if not isinstance(node, n.And | n.Or):
        return node
    parts = [_plain(part) for part in node.operands]
    return type(node)(
        tuple(x for part in parts for x in (part.parts if type(part) is type(node) else [part]))
    )


def _whole(w: Words, node: n.Node) -> str | None:
    """Idioms that speak of the whole trail, and so can't be one branch of a rule."""
    match node:
        case n.Follows((n.Feature(_, attribute), _), loop) if len({value.number for value in loop}) > 1:
            name = w.the(w.name(w.deck.attributes[attribute]))
            return w.say(f"{name} follows the cycle ", f"{name} segue o ciclo ") + cycle(w, node)
        case n.Repeats() if runs := pattern(w, node):
            return w.say("the trail repeats this pattern: ", "a trilha repete este padrão: ") + runs
        case n.Comparison((left, right), "!=") if "prev" in node.reads and (sides := groups(w, left, right)):
            if any(w.say(" or ", " ou ") in side.removesuffix(" or lower") for side in sides[:1]):
                start = w.say("alternate between two groups:", "alterne entre dois grupos:")
                return f"{start} {w.say('; and ', '; e ').join(sides)}"
            return w.say("alternate between ", "alterne entre ") + w.say(" and ", " e ").join(sides)
        case n.Comparison((n.Tally((n.Comparison(cards, "=="),), tally), n.Constant(int() as most)), "<"):
            alike = pair(w, *cards)
            if alike and alike[1:3] == ("it", "card") and alike[0].kind != "flag" and most > 1:
                name, feminine = w.name(alike[0])
                same = w.say("of the same", "da mesma" if feminine else "do mesmo")
                run = w.say(" in a row", " seguidas") if tally == "streak" else ""
                return w.say(
                    f"the trail may hold at most {most} cards {same} {name}{run}",
                    f"a trilha pode ter no máximo {most} cartas{run} {same} {name}",
                )
        case n.Or((n.Comparison(first, "!="), n.Comparison(second, "!="))):
            near, far = pair(w, *first), pair(w, *second)
            if near and far and (near[1:3], far[:3]) == (("card", "prev"), (near[0], "prev", "prev2")):
                name, feminine = w.name(near[0])
                if near[0].kind == "flag":
                    return w.say(
                        f"never play three {name} cards in a row, nor three others in a row",
                        f"nunca três cartas seguidas do tipo {name}, nem três seguidas que não sejam",
                    )
                return w.say(
                    f"never play three cards of the same {name} in a row",
                    f"não valem três cartas seguidas {'da mesma' if feminine else 'do mesmo'} {name}",
                )
    options = _options(w, node, "card") if w.lang == "en" and node.reads == {"card"} else None
    if options and not any(found.negative or found.whose for option in options for found in option):
        return "play only " + _kinds(w, options, many=True)
    return None


def _demand(w: Words, node: n.Node, after: bool = False) -> str:
    """What must be played. `after` says that the previous card has just been named."""
    node = _as_choice(w, _plain(node))
    if isinstance(node, n.Constant):
        if node.value:
            return w.say("any card may be played", "vale qualquer carta")
        return w.say("no card may be played", "não vale carta nenhuma")
    if isinstance(node, n.If | n.Case):
        return _choice(w, node)
    options = _options(w, node, "card", after)
    if not options or (len(options) == len(options[0]) == 1 and options[0][0].whose):
        if isinstance(node, n.And | n.Or) and not all(claim(w, part) for part in node.operands):
            every = w.say("all of these must hold", "tudo isto tem que valer")
            some = w.say("at least one of these must hold", "pelo menos uma destas condições tem que valer")
            parts = [f"({place}) {_listed_clause(w, part)}" for place, part in enumerate(node.operands, 1)]
            return f"{every if isinstance(node, n.And) else some}: {'; '.join(parts)}"
        return clause(w, node, "must")
    if len(options) == 1 and all(found.negative for found in options[0]):
        barred = [kind(w, [found.opposite()], article=w.lang == "en") for found in options[0]]
        return w.say(
            f"play anything but {w.either(barred)}", "só " * (not after) + f"não vale {' nem '.join(barred)}"
        )
    return _allowed(w, options, after)


def _allowed(w: Words, options: list[list[Claim]], after: bool) -> str:
    """`Play this or that`, naming the previous card only once."""
    start, likenesses = w.say("play ", "só vale "), [c for option in options for c in option if c.brief]
    if len(likenesses) > 1 and not after:
        alike = all(c.brief.startswith(("of the same", "do mesmo", "da mesma")) for c in likenesses)
        if alike and len(likenesses) == sum(map(len, options)):
            likenesses.pop()
        else:
            start = w.say("compared with the previous card, ", "em relação à anterior, ") + start
        options = [[replace(c, complement=c.brief) if c in likenesses else c for c in o] for o in options]
    if all(len(option) == 1 and option[0].brief and not option[0].negative for option in options):
        return start + w.say("a card ", "carta ") + w.either([option[0].complement for option in options])
    return start + _kinds(w, options, article=w.lang == "en")


def _kinds(w: Words, options: list[list[Claim]], article: bool = True, many: bool = False) -> str:
    """Short kinds come first, so that nothing said of one seems to be said of the next."""
    options = sorted(
        options, key=lambda o: (len(o), o[0].negative or bool(o[0].whose), not o[0].nouns, bool(o[0].brief))
    )
    loose = any(len(o) > 1 for o in options) or any(o[0].negative or o[0].whose for o in options[:-1])
    return w.either([kind(w, option, article=article, many=many) for option in options], fenced=loose)


def _listed_clause(w: Words, node: n.Node) -> str:
    return f"({clause(w, node)})" if isinstance(node, n.If | n.Case) else clause(w, node)


def _as_choice(w: Words, node: n.Node) -> n.Node:
    """A condition with a part that the player can't choose reads better as an `if`."""
    if isinstance(node, n.Or):
        given = [part for part in node.operands if "card" not in part.reads]
        if len(given) == 1 and claim(w, given[0]):
            rest = tuple(part for part in node.operands if part is not given[0])
            return n.If((opposite(given[0]), n.Or(rest) if len(rest) > 1 else rest[0], n.TRUE))
    if isinstance(node, n.Comparison) and node.operands[0].is_condition and not claim(w, node):
        test, body = sorted(node.operands, key=lambda side: "card" in side.reads)
        if claim(w, test) and claim(w, body):
            arms = (body, opposite(body))
            return n.If((test, *(arms if node.operator == "==" else arms[::-1])))
    return node


def _options(w: Words, node: n.Node, who: str, after: bool = False) -> list[list[Claim]] | None:
    """The kinds of card that meet a condition, if it is an `or` of `and`s about that card."""
    options = [claims(w, part, who) for part in (node.operands if isinstance(node, n.Or) else [node])]
    if not all(options):
        return None
    return [
        [replace(c, complement=c.brief) if after and c.brief else c for c in option or ()]
        for option in options
    ]


def _choice(w: Words, node: n.Node) -> str:
    tested, otherwise = branches(node)
    tested = [(_plain(test), arm) for test, arm in tested]
    if isinstance(node, n.If) and otherwise is not n.TRUE and otherwise is not None:
        reverse = opposite(tested[0][0])
        if _has_a_name(w, reverse) and not _branches(w, otherwise):
            tested, otherwise = [*tested, (reverse, otherwise)], None
    if said := _by_card(w, tested, otherwise):
        return said
    parts, after = [], False
    for test, arm in tested:
        start, after = _when(w, test)
        said = _demand(w, arm, after)
        parts.append(f"{start}, ({said})" if _branches(w, arm) else f"{start}, {said}")
    if otherwise is not None and (otherwise is not n.TRUE or len(parts) > 1):
        lead = ("after any other", "depois de qualquer outra") if after else ("otherwise", "nos outros casos")
        if _branches(w, otherwise):
            lead, after = ("apart from that", "fora isso"), False
        parts.append(f"{w.say(*lead)}, {_demand(w, otherwise, after)}")
    return "; ".join(parts)


def _has_a_name(w: Words, other_side: n.Node) -> bool:
    """Whether the other side of a test is better named than called `any other`."""
    other, test = claim(w, other_side), claim(w, opposite(other_side))
    if not other or not test or other.negative:
        return False
    limit = isinstance(other_side, n.Comparison) and other_side.operator not in ("==", "!=")
    one_card = other_side.reads in ({"prev"}, {"card"}) and bool(limit or test.negative)
    return one_card or bool(other.adjectives or _places(w, other_side, halves=True))


def _branches(w: Words, node: n.Node) -> bool:
    return isinstance(_as_choice(w, _plain(node)), n.If | n.Case)


def _by_card(w: Words, tested: Sequence[tuple[n.Node, n.Node]], otherwise: n.Node | None) -> str | None:
    """`A face card must be red; any other card must be black.`"""
    rows = []
    for test, arm in tested:
        if not (found := claims(w, test, "card")) or any(c.whose for c in found):
            return None
        rows.append((kind(w, found, article=w.lang == "en"), arm, found))
    if otherwise is not None and otherwise is not n.TRUE:
        rows.append((w.say("any other card", "qualquer outra carta"), otherwise, []))
    parts = []
    for subject, arm, found in rows:
        needed = claim(w, _plain(arm))
        if not needed or needed.who != "card" or needed.whose:
            return None
        complement = needed.complement
        if needed.adjectives and any(not noun.feminine for c in found if not c.negative for noun in c.nouns):
            complement = w.say(complement, kind(w, [replace(needed, negative=False)]))
        verb = w.say(w.be("must", needed.negative), f"só vale se {w.be('if', needed.negative)}")
        parts.append(f"{subject} {verb} {complement}")
    free = [w.say("any other card may be played", "as outras valem sempre")] if otherwise is n.TRUE else []
    return "; ".join(parts + free)


def _when(w: Words, test: n.Node) -> tuple[str, bool]:
    """How a branch opens, and whether that names the previous card."""
    if test.reads == {"prev"} and (options := _options(w, test, "prev")):
        return w.say("after ", "depois de ") + _kinds(w, options), True
    if isinstance(test, n.And) and len(test.operands) == 2:
        last, before = test.operands
        found = claims(w, last, "prev") if last.reads == {"prev"} else None
        if found and last.text.replace("prev.", "prev2.") == before.text:
            cards = kind(w, found, many=True)
            masculine = not found[0].negative and any(not noun.feminine for noun in found[0].nouns)
            portuguese = f"dois {cards} seguidos" if masculine else f"duas {cards} seguidas"
            return w.say(f"after two {cards} in a row", f"depois de {portuguese}"), False
    return _places(w, test) or f"{w.say('if', 'se')} {clause(w, test, 'if')}", False


def _places(w: Words, test: n.Node, halves: bool = False) -> str | None:
    """A test of the position; with `halves`, only one for odd or even."""
    match test:
        case n.Comparison((subject, n.Constant(int() as number)), operator):
            pass
        case n.Member((subject,), ((n.Constant(int() as number), high),), outside) if high.value == number:
            operator = "!=" if outside else "=="
        case _:
            return None
    place, period = operands(subject, "%") or (subject, None)
    if not isinstance(place, n.Position):
        return None
    length = period.number if isinstance(period, n.Constant) else 0
    if length == 2 and number in (0, 1) and operator in ("==", "!="):
        english, portuguese = ("odd", "ímpares") if number == (operator == "==") else ("even", "pares")
        return w.say(f"in {english} positions", f"nas posições {portuguese}")
    if halves:
        return None
    if operator == "==" and 0 <= number < length:
        listed = ", ".join(str((number or length) + turn * length) for turn in range(3))
        return w.say(f"in positions {listed} and so on", f"nas posições {listed} etc.")
    if period is None and (operator, number) == ("==", 1):
        return w.say("to open the trail", "para abrir a trilha")
    if period is None and operator == "<=" and number > 1:
        return w.say(f"in the first {number} positions", f"nas {number} primeiras posições")
    return None
