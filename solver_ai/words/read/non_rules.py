"""Why a sentence gave no single rule.

Whether a sentence states a rule at all. It may tell of the play, hedge, or leave a comparison hanging.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...rules.equivalence import difference
from ...rules.rule import Rule
from ...support.errors import InputError
from ...support.messages import Lang, Message, quoted
from .chart_parser import Edge
from .formulas import steps_per_search, tallies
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


MAX_WORDS_SHOWN = 8


@dataclass(frozen=True)
class _Described:
    """A rule as a fact of a message, worded in the message's language."""

    rule: Rule

    def worded(self, lang: Lang, spec: str = "") -> str:
        return self.rule.describe(lang)


def ambiguous(readings: Sequence[Rule]) -> InputError:
    """Each reading, with a card that tells it from another."""
    explained, steps = [], steps_per_search(len(readings))
    for place, rule in enumerate(readings):
        rival = 1 if place == 0 else 0
        found, _ = difference(rule, readings[rival], work=steps)
        if found is None:
            found, _ = difference(readings[rival], rule, work=steps)
        if found is None:  # they differ, but too far along the trail for the search
            return InputError.of("reading.too_intricate")
        *trail, card = (rule.deck.cards[index] for index in found)
        verdict = Message("reading.accepts") if rule.accepts(card, trail) else Message("reading.rejects")
        shown = " ".join(map(rule.deck.label, trail))
        where = Message("reading.after", trail=shown) if trail else Message("reading.at_the_start")
        facts = {"number": place + 1, "rival": rival + 1, "card": rule.deck.label(card), "where": where}
        explained.append(Message("reading.reading", sentence=_Described(rule), verdict=verdict, **facts))
    return InputError.of("reading.ambiguous", readings=[rule.text for rule in readings], explained=explained)


def unread(hearings: Sequence[ParsedSentence]) -> InputError:
    """In the language that knows most of the words: what rules can't see, or which words are at fault."""
    hearing = min(hearings, key=lambda one: len(one.unknown()) + len(one.corrected))
    if edge := hearing.beyond():
        words = " ".join(hearing.typed[edge.start : edge.end])
        reason = Message(f"reading.beyond_{edge.meaning}")
        return InputError.of("reading.beyond", topic=edge.meaning, words=[quoted(words)], reason=reason)
    unknown = (
        hearing.unknown() or hearing.stray_talk() or [hearing.typed[place] for place in hearing.corrected]
    )
    if unknown:
        shown = [quoted(word) for word in dict.fromkeys(unknown)][:MAX_WORDS_SHOWN]
        return InputError.of("reading.not_understood", words=shown, hint="")
    whole = quoted(" ".join(hearing.text.split()))
    return InputError.of("reading.not_understood", words=[whole], hint=Message("reading.words_make_no_rule"))
