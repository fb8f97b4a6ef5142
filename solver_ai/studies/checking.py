"""Explaining and linting one rule, and judging a layout by it."""

from dataclasses import dataclass

from ..cards.deck_file import DeckLike
from ..cards.layout import Layout, parse_layout
from ..rules.lint import lint
from ..rules.rule import Rule, parse_rule
from ..support.messages import Lang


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
