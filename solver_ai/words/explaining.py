"""A rule's warnings and elements in words."""

from ..rules.rule import Rule
from ..support.messages import Lang, say
from .describing.sentences import state


def explain_warning(code: str, lang: Lang = "en") -> str:
    """What a warning's code means."""
    return say(f"rules.warning_{code}", lang)


def explain_elements(rule: Rule, lang: Lang = "en") -> list[str]:
    """A rule's elements in words, saying which also match their opposite."""
    stated = [(state(element.condition, rule.deck, lang), element.test) for element in rule.elements]
    return [say("terms.or_the_opposite", lang, element=said) if test else said for said, test in stated]
