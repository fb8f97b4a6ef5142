"""What `solver check` and `solver compare` do: explain and lint a rule, and answer a guess."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..cards.deck_files import DeckLike
from ..cards.layout import Layout, parse_layout
from ..rules import equivalence
from ..rules.rule import Cards, Rule
from ..rules.warnings import lint, warnings_of
from ..support.document import Amount, Cell, Code, Heading, Line, Part, Shown, Table, Text
from ..support.messages import Lang, Message
from ..words.describe.explanations import explain_elements, explain_warning, warning_names
from ..words.parse_input import take_rule


@dataclass(frozen=True)
class Check(Shown):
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

    def parts(self) -> Iterator[Part]:
        """The rule in words, its elements and warnings, and the cards that it would judge otherwise."""
        yield Heading(Code(self.rule.in_language))
        yield Line(Text(self.rule.describe))
        rate = "studies.of_cards" if self.exact else "studies.of_cards_sampled"
        rows: list[tuple[Cell, Cell]] = [
            (Message("studies.accepts"), Message(rate, share=Amount(self.acceptance_rate, ".1%")))
        ]
        for place in range(len(self.rule.elements)):
            rows.append((Message("studies.element"), Text(partial(self._element, place))))
        for code, name in zip(self.warnings, warning_names(self.warnings), strict=True):
            explained = Message("studies.named", name=name, text=Text(partial(explain_warning, code)))
            rows.append((Message("studies.warning"), explained))
        if not self.warnings:
            rows.append((Message("studies.warnings"), Message("studies.none")))
        if self.layout is not None:
            verdict = "studies.layout_differs" if self.misjudged else "studies.layout_matches"
            rows.append((Message("studies.layout"), Message(verdict)))
            for place in self.misjudged:
                card, accepted = self.layout[place]
                belongs = "studies.belongs_on_error" if accepted else "studies.belongs_on_main"
                rows.append((None, Message(belongs, place=place + 1, card=self.rule.deck.label(card))))
        yield Table(rows)

    def _element(self, place: int, lang: Lang) -> str:
        return explain_elements(self.rule, lang)[place]


def check(
    rule: Rule | str, layout: Layout | str | None = None, *, deck: DeckLike = None, lang: Lang = "en"
) -> Check:
    """Describe a rule, find its acceptance rate and warnings, and judge a layout by it."""
    rule = take_rule(rule, deck)
    if isinstance(layout, str):
        layout = parse_layout(layout, rule.deck, lang)
    found, misjudged = lint(rule), () if layout is None else tuple(rule.misjudged(layout))
    rate, warnings = found.acceptance_rate, warnings_of(rule)
    return Check(rule, rule.describe(lang), rate, warnings, found.exact, layout, misjudged)


def compare(
    secret: Rule | str,
    guess: Rule | str,
    deck: DeckLike = None,
    *,
    feedback: Literal["exact", "attribute"] = "exact",
    main_trail: Cards = (),
) -> equivalence.Answer:
    """Answer `guess` as the Master of `secret`. With a `main_trail`, only its continuations count."""
    secret = take_rule(secret, deck)
    guess = take_rule(guess, secret.deck)
    return equivalence.compare(secret, guess, feedback=feedback, main_trail=main_trail)
