"""Describing a rule as one sentence of English or Brazilian Portuguese.

Common shapes have idioms. Whatever has none is spelt out by `clauses.py`.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...cards.deck import Deck
from ...rules import nodes as n
from ...rules.editing import flattened, inverted
from ...support.messages import Lang
from ..lexicon import Noun, Words, sentence
from .card_kinds import Claim, kind
from .clauses import branches, claim, claims, clause, groups, pattern
from .relations import cycle, operands, pair, repetition


def describe(node: n.Node, deck: Deck, lang: Lang, every_case: bool = False) -> str:
    """The sentence for a rule. With `every_case`, it also names the cases in which any card will do."""
    w, node = Words(deck, lang), _plain(node)
    if every_case and not _whole(w, node) and _branches(w, node):
        return sentence(_choice(w, _as_choice(w, node), every_case))
    return sentence(_whole(w, node) or _demand(w, node))


def state(condition: n.Node, deck: Deck, lang: Lang) -> str:
    """A condition as a statement, without capital or full stop: `the previous card is black`."""
    return clause(Words(deck, lang), condition)


def _plain(node: n.Node) -> n.Node:
    """A condition with nested `and` and `or` flattened and `not` pushed inward."""
    while isinstance(node, n.Not) and isinstance(node.operands[0], n.And | n.Or | n.Not | n.Comparison):
        node = inverted(node.operands[0])
    if not isinstance(node, n.And | n.Or):
        return node
    return type(node)(tuple(flattened(type(node), [_plain(part) for part in node.operands])))


def _whole(w: Words, node: n.Node) -> str | None:
    """Idioms that speak of the whole trail, and so can't be one branch of a rule."""
    if (repeated := repetition(w, node)) and not repeated[1]:
        return w.phrase("never_again", name=w.name(repeated[0]))
    match node:
        case n.Follows((n.Feature(_, attribute), _), loop) if len({value.number for value in loop}) > 1:
            return w.phrase("follows_cycle", name=w.name(w.deck.attributes[attribute]), cycle=cycle(w, node))
        case n.Repeats() if runs := pattern(w, node):
            return w.phrase("repeats", runs=runs)
        case n.Comparison((left, right), "!=") if "prev" in node.reads and (sides := groups(w, left, right)):
            is_a_list = f" {w.lexicon.or_word} " in sides[0].removesuffix(w.lexicon.open_end)
            return w.phrase("alternate_groups" if is_a_list else "alternate", one=sides[0], other=sides[1])
        case n.Comparison((n.Tally((n.Comparison(cards, "=="),), tally), n.Constant(int() as most)), "<"):
            alike = pair(w, *cards)
            if alike and alike[1:3] == ("it", "card") and alike[0].kind != "flag" and most > 1:
                same = w.phrase("same", name=w.name(alike[0]))
                return w.phrase(
                    "streak_at_most" if tally == "streak" else "count_at_most", most=most, same=same
                )
        case n.Or((n.Comparison(first, "!="), n.Comparison(second, "!="))):
            near, far = pair(w, *first), pair(w, *second)
            if near and far and (near[1:3], far[:3]) == (("card", "prev"), (near[0], "prev", "prev2")):
                if near[0].kind == "flag":
                    return w.phrase("never_three_flagged", name=w.name(near[0]))
                return w.phrase("never_three", same=w.phrase("same", name=w.name(near[0])))
    if run := _barred_run(w, node):
        return w.phrase("run_at_most", most=len(node.parts) - 1, cards=_plural_noun(w, run))
    options = _options(w, node, "card") if w.style.lists_in_plural and node.reads == {"card"} else None
    if options and not any(found.negative or found.whose for option in options for found in option):
        return w.phrase("play_only", kinds=_kinds(w, options, many=True))
    return None


def _barred_run(w: Words, node: n.Node) -> list[Claim] | None:
    """The kind of card, if the condition is that the newest three or four are not all of it."""
    if not isinstance(node, n.Or) or len(node.operands) < 3:
        return None
    own = next((part for part in node.operands if part.reads == {"card"}), None)
    if own is None:
        return None
    twins = [own.text.replace("card.", f"{who}.") for who in ("card", "prev", "prev2", "prev3")]
    if sorted(part.text for part in node.operands) != sorted(twins[: len(node.operands)]):
        return None
    found = claims(w, inverted(own), "card")
    # After `that are not…` or `whose…`, `in a row` would seem to belong to the relative.
    if not found or any(c.negative or c.whose for c in found):
        return None
    return None if kind(w, found, many=True)[0].isdigit() else found  # `at most 2 7s`


def _plural_noun(w: Words, found: list[Claim]) -> Noun:
    """A kind of card in the plural, with the gender that words around it agree with."""
    cards = kind(w, found, many=True)
    if cards.startswith(w.plural(w.phrase("card"))):  # `cartas 7`, though a 7 is masculine
        return Noun(cards, w.noun(w.phrase("card")).feminine)
    return Noun(cards, all(noun.feminine for c in found if not c.negative for noun in c.nouns))


def _demand(w: Words, node: n.Node, after: bool = False) -> str:
    """The words for what must be played. `after` says that the previous card has just been named."""
    node = _as_choice(w, _plain(node))
    if isinstance(node, n.Constant):
        return w.phrase("any_card" if node.value else "no_card")
    if isinstance(node, n.If | n.Case):
        return _choice(w, node)
    options = _options(w, node, "card", after)
    if not options or (len(options) == len(options[0]) == 1 and options[0][0].whose):
        # Alternatives are always listed: `a must be b, or…` reads as a demand until its `or` comes.
        if isinstance(node, n.Or) or (isinstance(node, n.And) and not all(claim(w, p) for p in node.parts)):
            parts = [f"({place}) {_listed_clause(w, part)}" for place, part in enumerate(node.operands, 1)]
            return w.phrase("all_of" if isinstance(node, n.And) else "one_of", parts="; ".join(parts))
        return clause(w, node, "must")
    if len(options) == 1 and all(found.negative for found in options[0]):
        barred = [kind(w, [found.opposite()], article=not w.style.bare_kinds) for found in options[0]]
        either, neither = w.either(barred), f" {w.phrase('nor')} ".join(barred)
        return w.phrase("then_anything_but" if after else "anything_but", either=either, neither=neither)
    return _allowed(w, options, after)


def _allowed(w: Words, options: list[list[Claim]], after: bool) -> str:
    """`Play this or that`, naming the previous card only once."""
    likenesses, leads = [c for option in options for c in option if c.brief], False
    if len(likenesses) > 1 and not after:
        if all(c.alike for c in likenesses) and len(likenesses) == sum(map(len, options)):
            likenesses.pop()
        else:
            leads = True
        options = [[replace(c, complement=c.brief) if c in likenesses else c for c in o] for o in options]
    if all(len(option) == 1 and option[0].brief and not option[0].negative for option in options):
        kinds = w.phrase("a_card", quality=w.either([option[0].complement for option in options]))
    else:
        kinds = _kinds(w, options, article=not w.style.bare_kinds)
    demand = w.phrase("play", kinds=kinds)
    return w.phrase("beside_previous", demand=demand) if leads else demand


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
    """Rewrite as an `if` a condition with a part that the player can't choose, which reads better so."""
    if isinstance(node, n.Or):
        given = [part for part in node.operands if "card" not in part.reads]
        if len(given) == 1 and claim(w, given[0]):
            rest = tuple(part for part in node.operands if part is not given[0])
            return n.If((inverted(given[0]), n.Or(rest) if len(rest) > 1 else rest[0], n.TRUE))
    if isinstance(node, n.Comparison) and node.operands[0].is_condition and not claim(w, node):
        test, body = sorted(node.operands, key=lambda side: "card" in side.reads)
        if claim(w, test) and claim(w, body):
            arms = (body, inverted(body))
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


def _choice(w: Words, node: n.Node, every_case: bool = False) -> str:
    tested, otherwise = branches(node)
    tested = [(_plain(test), arm) for test, arm in tested]
    if isinstance(node, n.If) and otherwise is not None and (otherwise is not n.TRUE or every_case):
        reverse = inverted(tested[0][0])
        if _has_a_name(w, reverse) and not _branches(w, otherwise):
            tested, otherwise = [*tested, (reverse, otherwise)], None
    if said := _by_card(w, tested, otherwise):
        return said
    parts, after = [], False
    for test, arm in tested:
        start, after = _when(w, test)
        said = _demand(w, arm, after)
        parts.append(f"{start}, ({said})" if _branches(w, arm) else f"{start}, {said}")
    if otherwise is not None and (otherwise is not n.TRUE or len(parts) > 1 or every_case):
        lead = "after_any_other" if after else "otherwise"
        if _branches(w, otherwise):
            lead, after = "apart_from_that", False
        parts.append(f"{w.phrase(lead)}, {_demand(w, otherwise, after)}")
    return "; ".join(parts)


def _has_a_name(w: Words, other_side: n.Node) -> bool:
    """Whether the other side of a test is better named than called `any other`."""
    other, test = claim(w, other_side), claim(w, inverted(other_side))
    if not other or not test or other.negative:
        return False
    limit = isinstance(other_side, n.Comparison) and other_side.operator not in ("==", "!=")
    one_card = other_side.reads in ({"prev"}, {"card"}) and bool(limit or test.negative)
    return one_card or bool(other.adjectives or _places(w, other_side, halves=True))


def _branches(w: Words, node: n.Node) -> bool:
    return isinstance(_as_choice(w, _plain(node)), n.If | n.Case)


def _by_card(w: Words, tested: Sequence[tuple[n.Node, n.Node]], otherwise: n.Node | None) -> str | None:
    """Branches that test the card itself: `A face card must be red; any other card must be black.`"""
    rows = []
    for test, arm in tested:
        if not (found := claims(w, test, "card")) or any(c.whose for c in found):
            return None
        rows.append((kind(w, found, article=not w.style.bare_kinds), arm, found))
    if otherwise is not None and otherwise is not n.TRUE:
        rows.append((w.phrase("any_other_card"), otherwise, []))
    parts = []
    for subject, arm, found in rows:
        needed = claim(w, _plain(arm))
        if not needed or needed.who != "card" or needed.whose:
            return None
        complement = needed.complement
        masculine = any(not noun.feminine for c in found if not c.negative for noun in c.nouns)
        if w.style.agreement and needed.adjectives and masculine:
            complement = kind(w, [replace(needed, negative=False)])
        must_be, be = w.be("must", needed.negative), w.be("if", needed.negative)
        parts.append(w.phrase("only_if", kind=subject, must_be=must_be, be=be, complement=complement))
    free = [w.phrase("others_are_free")] if otherwise is n.TRUE else []
    return "; ".join(parts + free)


def _when(w: Words, test: n.Node) -> tuple[str, bool]:
    """How a branch opens, and whether that names the previous card."""
    if test.reads == {"prev"} and (options := _options(w, test, "prev")):
        return w.phrase("after", kinds=_kinds(w, options)), True
    if isinstance(test, n.And) and len(test.operands) == 2:
        last, before = test.operands
        found = claims(w, last, "prev") if last.reads == {"prev"} else None
        if found and last.text.replace("prev.", "prev2.") == before.text:
            return w.phrase("after_two", cards=_plural_noun(w, found)), False
    return _places(w, test) or w.phrase("if", test=clause(w, test, "if")), False


def _places(w: Words, test: n.Node, halves: bool = False) -> str | None:
    """The words for a test of the position; with `halves`, only for odd or even."""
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
        return w.phrase("odd_positions" if number == (operator == "==") else "even_positions")
    if halves:
        return None
    if operator == "==" and 0 <= number < length:
        listed = ", ".join(str((number or length) + turn * length) for turn in range(3))
        return w.phrase("positions", places=listed)
    if period is None and (operator, number) == ("==", 1):
        return w.phrase("opening")
    if period is None and operator == "<=" and number > 1:
        return w.phrase("first_positions", number=number)
    return None
