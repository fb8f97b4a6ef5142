"""Where commands and files take a rule, as a formula or a sentence, and say back how a sentence was read."""

from ..cards.deck_file import DeckLike
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.messages import Message
from ..support.parts import Code, Text
from ..support.readings import listener
from ..support.text import plain_line


def take_rule(text: str | Rule, deck: DeckLike = None) -> Rule:
    """The one rule that the text states. Both languages are tried, so `--lang` never changes a meaning."""
    try:
        return parse_rule(text, deck)
    except InputError:
        if not isinstance(text, str):
            raise
    from .reading.reader import understand  # formulas don't pay for loading it

    rule = understand(text, deck)
    if tell := listener.get():
        tell(Message("taking.read_as", text=plain_line(text), reading=reading_of(rule)))
    return rule


def is_formula(text: str, deck: DeckLike = None) -> bool:
    """Whether it is in the formal language, which leaves nothing to confirm."""
    try:
        parse_rule(text, deck)
    except InputError:
        return False
    return True


def is_rule(text: str, deck: DeckLike = None) -> bool:
    """Whether it has any reading."""
    from .reading.reader import read_rule

    return bool(read_rule(text, deck=deck))


def reading_of(rule: Rule) -> Message:
    """A rule in our own words, then as a formula."""
    return Message("taking.reading", sentence=Text(rule.describe), formula=Code(rule.in_language))
