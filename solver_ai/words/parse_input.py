"""Parsing what people type: a rule, as a formula or a sentence, and the name of a feedback card."""

import re

from ..cards.deck_files import DeckLike
from ..rules.rule import Rule, parse_rule
from ..support.document import Code, Text
from ..support.errors import InputError
from ..support.messages import Message, listener
from ..support.text import fold, plain_line

# Each answer without the words that any Feedback Card may have: `Um elemento está correto` is `um`.
_SHARED = re.compile(r"element(o?s?)|corret[oa]s?|cert[oa]s?|correct|right|esta|estao|is|are")
_ANSWERS = {
    "nothing": r"nothing|none|0|nada|nenhum",
    "one": r"one|1|uma?",
    "two_or_more": r"(two|2|dois|duas)( or more| ou mais)?",
    "correct": r"acertou",
    "wrong": r"wrong|errado|errou",
}


def feedback_in(text: str) -> str | None:
    """The feedback that the text names, by its card's name or a short form, in either language."""
    words = re.findall(r"-?[^\W_]+", fold(text[:100]))
    gist = " ".join(word for word in words if not _SHARED.fullmatch(word))
    if words and not gist and not any(word.startswith("element") for word in words):
        return "correct"
    return next((answer for answer, pattern in _ANSWERS.items() if re.fullmatch(pattern, gist)), None)


def take_rule(text: str | Rule, deck: DeckLike = None) -> Rule:
    """The one rule that the text states. Both languages are tried, so `--lang` never changes a meaning."""
    try:
        return parse_rule(text, deck)
    except InputError:
        if not isinstance(text, str):
            raise
    from .read.reader import understand

    rule = understand(text, deck)
    if tell := listener.get():
        tell(Message("taking.read_as", text=plain_line(text), reading=reading_of(rule)))
    return rule


def is_formula(text: str, deck: DeckLike = None) -> bool:
    """Whether the text is in the formal language, which leaves nothing to confirm."""
    try:
        parse_rule(text, deck)
    except InputError:
        return False
    return True


def is_rule(text: str, deck: DeckLike = None) -> bool:
    """Whether the text parses to at least one rule, as a formula or a sentence."""
    from .read.reader import read_rule

    return bool(read_rule(text, deck=deck))


def reading_of(rule: Rule) -> Message:
    """The message that says a rule back, in our own words and then as a formula."""
    return Message("taking.reading", sentence=Text(rule.describe), formula=Code(rule.in_language))
