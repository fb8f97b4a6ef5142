"""Detecting sentences that state no rule: they tell of the play, hedge, or leave a comparison hanging."""

import re

from ...rules.rule import Rule
from .chart_parser import Edge
from .formulas import tallies
from .parsed_sentence import ParsedSentence
from .table_talk import PAUSES

RARE = 0.1  # the share of the deck under which a rule is too strict to play
_LIKENESS = ("Cmp", "Same", "Diff")
_COMPLETING = ("And", "Or", "But", "If", "Must", "Cannot", "Num", "Position", "Adj", "Noun")


def states_no_rule(parsed: ParsedSentence) -> bool:
    """Whether a sentence is talk, or a matter of degree, or compares with something not on the trail."""
    if parsed.insists_on("Usually") and not parsed.has("But", "Except", "Unless"):
        return True
    if parsed.has("Superlative") and not parsed.has("Num") and not _names_an_earlier_card(parsed):
        return True
    return parsed.insists_on("Talk") or parsed.insists_on("Hedge") or _points(parsed) or _hangs(parsed)


def is_a_remark(rule: Rule, parsed: ParsedSentence) -> bool:
    """Whether a kind of card is spoken of, and not demanded: `is the king any good?`, `damn, it was red`."""
    if parsed.has("Only") or parsed.insists_on("Must"):
        return False
    permits = parsed.has("Too") or (parsed.has("Repeat") and not parsed.has("Not", "Cannot"))
    if permits and parsed.has("Ok") and re.fullmatch(r"card\.\w+( == [\w.]+)?", rule.text):
        return True  # `you can repeat the suit` and `faces work too` forbid nothing
    if rule.node.reads != {"card"} or tallies([rule]):
        return False
    if _names_a_card(rule, len(parsed.typed)):
        return True
    if parsed.has("Stating", "Dismiss", "If", "Except", "Any", "Rest"):
        return False
    bare = bool(re.fullmatch(r"card\.\w+( == \w+)?", rule.text)) and not parsed.has("Ok", "Not")
    return parsed.insists_on("Story") or (bare and parsed.has("Outcry"))


def _names_a_card(rule: Rule, words: int) -> bool:
    """Whether a rule accepts one card, or one number in a sentence of several words."""
    accepted = len(rule.accepted_cards())
    one_value = words > 2 and bool(re.match(r"card\.\w+ == \w+($| and \()", rule.text))
    return (accepted == 1 or one_value) and accepted < RARE * len(rule.deck.cards)


def _points(parsed: ParsedSentence) -> bool:
    """Whether a sentence points at a card on the table: `my seven`, `that queen`."""
    numbers = {edge.start for edge in parsed.standing("Num")}
    steps = {edge.start - 1 for edge in parsed.edges if edge.category in ("Cmp", "Unit", "Away", "Or", "To")}
    return not parsed.has("If") and any(edge.end in numbers - steps for edge in parsed.standing("Pointing"))


def _names_an_earlier_card(parsed: ParsedSentence) -> bool:
    named = ("Ref", "Last", "Back", "Consecutive")
    return any(edge.category in named and edge.meaning != "card" for edge in parsed.edges)


def _hangs(parsed: ParsedSentence) -> bool:
    """Whether a comparison names no earlier card: `higher than the next`, `than mine`."""
    if _names_an_earlier_card(parsed):
        return False
    for later in (*parsed.standing("Next"), *parsed.standing("Ref")):
        opened = [edge for edge in parsed.edges if edge.category in _LIKENESS and edge.end <= later.start]
        if any(_runs_into(edge, later, parsed) for edge in opened):
            return True
    return False


def _runs_into(edge: Edge, later: Edge, parsed: ParsedSentence) -> bool:
    """Whether two phrases are in one clause, with a `than` or an `of` between them."""
    between = {one.category for one in parsed.edges if edge.start <= one.start < later.start}
    paused = PAUSES.intersection(parsed.typed[edge.end : later.start])
    return "Than" in between and not paused and not between.intersection(_COMPLETING)
