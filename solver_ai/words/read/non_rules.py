"""Why a sentence gave no single rule.

Whether a sentence states a rule at all. It may tell of the play, hedge, or leave a comparison hanging.
"""

import re

from ...rules.rule import Rule
from .chart_parser import Edge
from .formulas import tallies
from .parsed_sentence import ParsedSentence
from .table_talk import PAUSES

RARE = 0.1  # the share of the deck under which a rule is too strict to play
_LIKENESS = ("Cmp", "Same", "Diff")
_COMPLETING = ("And", "Or", "But", "If", "Must", "Cannot", "Num", "Position", "Adj", "Noun")


def states_no_rule(hearing: ParsedSentence) -> bool:
    """Whether it is talk, or a matter of degree, or compares with something that isn't on the trail."""
    if hearing.insists_on("Usually") and not hearing.has("But", "Except", "Unless"):
        return True
    if hearing.has("Superlative") and not hearing.has("Num") and not _names_an_earlier_card(hearing):
        return True
    return hearing.insists_on("Talk") or hearing.insists_on("Hedge") or _points(hearing) or _hangs(hearing)


def is_a_remark(rule: Rule, hearing: ParsedSentence) -> bool:
    """Whether a kind of card is spoken of, and not demanded: `is the king any good?`, `damn, it was red`."""
    if hearing.has("Only") or hearing.insists_on("Must"):
        return False
    permits = hearing.has("Too") or (hearing.has("Repeat") and not hearing.has("Not", "Cannot"))
    if permits and hearing.has("Ok") and re.fullmatch(r"card\.\w+( == [\w.]+)?", rule.text):
        return True  # `you can repeat the suit` and `faces work too` forbid nothing
    if rule.node.reads != {"card"} or tallies([rule]):
        return False
    if _names_a_card(rule, len(hearing.typed)):
        return True
    if hearing.has("Stating", "Dismiss", "If", "Except", "Any", "Rest"):
        return False
    bare = bool(re.fullmatch(r"card\.\w+( == \w+)?", rule.text)) and not hearing.has("Ok", "Not")
    return hearing.insists_on("Story") or (bare and hearing.has("Outcry"))


def _names_a_card(rule: Rule, words: int) -> bool:
    """Whether it accepts one card, or one number among other words."""
    accepted = len(rule.accepted_cards())
    one_value = words > 2 and bool(re.match(r"card\.\w+ == \w+($| and \()", rule.text))
    return (accepted == 1 or one_value) and accepted < RARE * len(rule.deck.cards)


def _points(hearing: ParsedSentence) -> bool:
    """`My seven` and `that queen` are cards at the table."""
    numbers = {edge.start for edge in hearing.standing("Num")}
    steps = {edge.start - 1 for edge in hearing.edges if edge.category in ("Cmp", "Unit", "Away", "Or", "To")}
    return not hearing.has("If") and any(edge.end in numbers - steps for edge in hearing.standing("Pointing"))


def _names_an_earlier_card(hearing: ParsedSentence) -> bool:
    named = ("Ref", "Last", "Back", "Consecutive")
    return any(edge.category in named and edge.meaning != "card" for edge in hearing.edges)


def _hangs(hearing: ParsedSentence) -> bool:
    """`Higher than the next`, `than mine`: with no earlier card named, the last would take its place."""
    if _names_an_earlier_card(hearing):
        return False
    for later in (*hearing.standing("Next"), *hearing.standing("Ref")):
        opened = [edge for edge in hearing.edges if edge.category in _LIKENESS and edge.end <= later.start]
        if any(_runs_into(edge, later, hearing) for edge in opened):
            return True
    return False


def _runs_into(edge: Edge, later: Edge, hearing: ParsedSentence) -> bool:
    """Whether they are in one clause, with a `than` or an `of` between them."""
    between = {one.category for one in hearing.edges if edge.start <= one.start < later.start}
    paused = PAUSES.intersection(hearing.typed[edge.end : later.start])
    return "Than" in between and not paused and not between.intersection(_COMPLETING)
