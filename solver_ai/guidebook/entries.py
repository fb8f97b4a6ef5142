"""What a guide holds: an entry for each rule."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..game.setup import Setup
from ..rules.equivalence import compare
from ..rules.rule import Rule
from ..studies.ratings import Rating
from ..studies.statistics import Estimate, estimate
from ..support.messages import Lang
from ..words.describe.explanations import explain_elements, explain_warning
from .edits import Edits
from .examples import example_layout
from .hints import hints


class WrongGuess(NamedTuple):
    """A rule that tables take for the secret, how often, and the feedback card that it earns."""

    rule: Rule
    share: Estimate  # of rounds in which someone guessed it
    feedback: str


@dataclass(frozen=True)
class BaseEntry:
    """A rated rule and what both editions say of it."""

    number: int
    rating: Rating
    example: Layout
    edits: Edits
    lang: Lang

    @property
    def rule(self) -> Rule:
        """The secret rule."""
        return self.rating.rule

    @property
    def sentence(self) -> str:
        """The rule in words."""
        return self.edits.sentence or self.rule.describe(self.lang)

    @property
    def hints(self) -> tuple[str, str]:
        """A gentle hint, then a strong one."""
        gentle, strong = hints(self.rule, self.lang)
        return self.edits.hint_1 or gentle, self.edits.hint_2 or strong

    @property
    def elements(self) -> list[str]:
        """What feedback cards count, in words."""
        return explain_elements(self.rule, self.lang)

    @property
    def remarks(self) -> list[str]:
        """What the designer should know before printing. The guide shows none of it."""
        return self.edits.remarks(self.rule, self.lang)

    @property
    def warnings(self) -> list[str]:
        """Its warnings, in words."""
        return [explain_warning(code, self.lang) for code in self.rating.warnings]

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return {
            "number": self.number,
            "name": self.rating.name,
            "rule": self.rule.text,
            "description": self.sentence,
            "tier": self.rating.tier,
            "acceptance_rate": self.rating.acceptance_rate,
            "warnings": list(self.rating.warnings),
            "remarks": self.remarks,
            "example": str(self.example),
            "hints": list(self.hints),
            "elements": self.elements,
        }


@dataclass(frozen=True)
class Entry(BaseEntry):
    """One rule of the study edition."""

    wrong_guesses: tuple[WrongGuess, ...]

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON. Each `_ci` is a 95% interval."""
        rating = self.rating
        figures: dict[str, Any] = {}
        for name in ("solve_rate", "mean_cards", "master_points"):
            figures |= {name: getattr(rating, name).mean, f"{name}_ci": getattr(rating, name).interval}
        guesses = [
            {
                "rule": rule.text,
                "description": rule.describe(self.lang),
                "share": share.mean,
                "feedback": card,
            }
            for rule, share, card in self.wrong_guesses
        ]
        return super().as_dict() | {
            "difficulty": rating.difficulty,
            "difficulty_ci": list(rating.difficulty_ci),
            **figures,
            "rounds": rating.rounds,
            "in_reach": rating.in_reach,
            "wrong_guesses": guesses,
        }


@dataclass(frozen=True)
class Contents:
    """All that a guide holds, whatever its format."""

    entries: tuple[Entry, ...]
    setup: Setup
    seed: int
    lang: Lang
    generated: bool  # False for a designer's own list, whose names are then shown
    source: Path | None = None  # the edited sheet that it was made from


def entry(number: int, rating: Rating, edits: Edits, setup: Setup, seed: int, lang: Lang) -> Entry:
    """Find a rated rule's example and the answers to its likely wrong guesses."""
    guesses = tuple(
        WrongGuess(
            guess,
            estimate(np.arange(rating.rounds) < round(share * rating.rounds)),
            compare(rating.rule, guess, feedback=setup.house_rules.feedback).feedback,
        )
        for guess, share in rating.mistaken_for
    )
    example = example_layout(rating.rule, [guess.rule for guess in guesses], seed)
    return Entry(number, rating, example, edits, lang, guesses)
