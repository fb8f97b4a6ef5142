"""Why a sentence gave no single rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...rules.equivalence import difference
from ...rules.rule import Rule
from ...support.errors import InputError
from ...support.messages import Lang, Message, quoted
from .formulas import steps_per_search
from .hearing import Hearing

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


def unread(hearings: Sequence[Hearing]) -> InputError:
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
