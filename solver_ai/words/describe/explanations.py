"""A rule's warnings and elements in words."""

from collections.abc import Iterable

from ...rules.rule import Rule
from ...support.messages import Lang, Message, say
from .sentences import state


def explain_warning(code: str, lang: Lang = "en") -> str:
    """What a warning's code means."""
    return say(f"rules.warning_{code}", lang)


def warning_names(codes: Iterable[str]) -> list[Message]:
    """Warnings in a word or two each."""
    return [Message(f"terms.warning_{code}") for code in codes]


def explain_elements(rule: Rule, lang: Lang = "en") -> list[str]:
    """A rule's elements in words, saying which also match their opposite."""
    stated = [(state(element.condition, rule.deck, lang), element.test) for element in rule.elements]
    return [say("terms.or_the_opposite", lang, element=said) if test else said for said, test in stated]
