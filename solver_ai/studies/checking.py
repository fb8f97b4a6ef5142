"""Explaining and linting one rule, and judging a layout by it."""

from dataclasses import dataclass

from ..cards.deck_file import DeckLike
from ..cards.layout import Layout, parse_layout
from ..rules.lint import TOO_LOOSE, TOO_STRICT, WARNINGS, lint
from ..rules.rule import Rule, parse_rule
from ..support.messages import Lang
from ..words.describing.sentences import state

_AVISOS = {
    "dead_end": "a trilha pode chegar a um ponto em que nenhuma carta vale",
    "lock_in": "a trilha pode chegar a um ponto em que uma carta que valeria nunca mais é aceita",
    "too_strict": f"aceita menos de {TOO_STRICT:.0%} das cartas",
    "too_loose": f"aceita mais de {TOO_LOOSE:.0%} das cartas",
    "opening_clause": "trata a posição 1 à parte, o que os Investigadores mal conseguem testar",
}


@dataclass(frozen=True)
class Check:
    """What `check` found."""

    rule: Rule
    description: str
    acceptance_rate: float
    warnings: tuple[str, ...]
    exact: bool  # False when the rate and warnings rest on sampling
    layout: Layout | None
    misjudged: tuple[int, ...]  # places in the layout, from 0, that the rule would judge the other way

    @property
    def layout_matches(self) -> bool | None:
        """Whether the rule would have made this layout; None without one."""
        return None if self.layout is None else not self.misjudged


def check(
    rule: Rule | str, layout: Layout | str | None = None, *, deck: DeckLike = None, lang: Lang = "en"
) -> Check:
    """Describe a rule, find its acceptance rate and warnings, and hold a layout against it."""
    rule = parse_rule(rule, deck)
    if isinstance(layout, str):
        layout = parse_layout(layout, rule.deck, lang)
    found, misjudged = lint(rule), () if layout is None else tuple(rule.misjudged(layout))
    rate, warnings = found.acceptance_rate, found.warnings
    return Check(rule, rule.describe(lang), rate, warnings, found.exact, layout, misjudged)


def explain_warning(code: str, lang: Lang = "en") -> str:
    """What a warning's code means."""
    return (_AVISOS if lang == "pt" else WARNINGS)[code]


def explain_elements(rule: Rule, lang: Lang = "en") -> list[str]:
    """A rule's elements in words, saying which also match their opposite."""
    either_way = " (ou o contrário)" if lang == "pt" else " (or the opposite)"
    return [
        state(element.condition, rule.deck, lang) + either_way * element.test for element in rule.elements
    ]
