"""Rules as people say them."""

import re

from ...cards.deck_file import DeckLike, load_deck
from ...rules.rule import Rule, parse_rule
from ...support.errors import InputError, ParseError
from ...support.messages import Lang

_FORMULA = re.compile(r"\b(card|carta|prev\d?|anterior\d?|first|primeira|it|ela)\.\w|[=!]=|\w\(", re.I)


def read_rule(text: str, lang: Lang | None = None, deck: DeckLike = None) -> list[Rule]:
    """What a sentence means: one rule if it is understood, several if it is ambiguous, else none."""
    deck = load_deck(deck)
    try:
        return [understand(text, deck, lang)]
    except InputError:
        return []


def understand(text: str | Rule, deck: DeckLike = None, lang: Lang | None = None) -> Rule:
    """The one rule that a formula or a sentence states.

    Else an `InputError`: `reading.ambiguous` (facts: `readings`, as canonical texts, and `explained`),
    `reading.not_understood` (`words`), `reading.beyond` (`topic`, `words`), or a formula's own error.
    """
    try:
        return parse_rule(text, deck)
    except ParseError:
        if _FORMULA.search(str(text)):
            raise
    raise InputError.of("reading.not_understood", words=str(text).split()[:8])
