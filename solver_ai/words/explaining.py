"""A rule's warnings and elements in words."""

from ..rules.lint import TOO_LOOSE, TOO_STRICT, WARNINGS
from ..rules.rule import Rule
from ..support.messages import Lang, say
from .describing.sentences import state

_AVISOS = {
    "dead_end": "a trilha pode chegar a um ponto em que nenhuma carta vale",
    "lock_in": "a trilha pode chegar a um ponto em que uma carta que valeria nunca mais é aceita",
    "too_strict": f"aceita menos de {TOO_STRICT:.0%} das cartas",
    "too_loose": f"aceita mais de {TOO_LOOSE:.0%} das cartas",
    "opening_clause": "trata a posição 1 à parte, o que os Investigadores mal conseguem testar",
}


def explain_warning(code: str, lang: Lang = "en") -> str:
    """What a warning's code means."""
    return (_AVISOS if lang == "pt" else WARNINGS)[code]


def explain_elements(rule: Rule, lang: Lang = "en") -> list[str]:
    """A rule's elements in words, saying which also match their opposite."""
    stated = [(state(element.condition, rule.deck, lang), element.test) for element in rule.elements]
    return [say("terms.or_the_opposite", lang, element=said) if test else said for said, test in stated]
