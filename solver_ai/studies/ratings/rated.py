"""A rule's rating, and how one or many are shown."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...game.house_rules import Setup
from ...rules.rule import Rule
from ...support.markup import Shown
from ...support.messages import Lang, Message, say
from ...support.parts import Amount, Cell, Code, Heading, Line, Note, Part, Table, Text, titles
from ...words.explaining import warning_names
from ..statistics import Estimate
from .panel import tier_of

if TYPE_CHECKING:
    import pandas as pd

IN_FULL = 3  # more ratings than this are shown a line each


@dataclass(frozen=True)
class Rating(Shown):
    """One rule's difficulty, and what the panel's rounds of it showed. Intervals are 95%."""

    name: str
    rule: Rule
    difficulty: float  # 0 to 100
    difficulty_ci: tuple[float, float]
    in_reach: bool  # False: neither `human` nor `bayes` would ever guess it
    rounds: int
    solve_rate: Estimate
    mean_cards: Estimate  # on the table when the round ended, solved or not
    solved_by: dict[int, float]  # cards to the chance of a solution by then; unsolved rounds are censored
    brackets: dict[str, Estimate]  # share of all rounds
    master_points: Estimate
    tables: dict[str, Estimate]  # the solve rate of each table of the panel, and of the ideal investigators
    acceptance_rate: float
    warnings: tuple[str, ...]
    mistaken_for: tuple[tuple[Rule, float], ...]  # wrong guesses, with the share of rounds that made each
    setup: Setup  # the game that it was rated in
    ideal_difficulty: Estimate  # by cards alone, for a table of `bayes`
    reason: str  # `easy`, `unlikely`, `seldom_shown` or `near_rival`
    rival: Rule | None  # the near rival

    @property
    def tier(self) -> str:
        """`easy`, `medium`, `hard` or `impossible`."""
        return tier_of(self.difficulty)

    @property
    def median_cards(self) -> int | None:
        """The cards by which half of all tables have solved it; None if half never do."""
        return next((cards for cards, chance in self.solved_by.items() if chance >= 0.5), None)

    def why(self, lang: Lang = "en") -> str:
        """Why the rule is hard, or that it isn't, in a sentence."""
        return say(f"ratings.{self.reason}", lang, **_facts(self, lang))

    def parts(self) -> Iterator[Part]:
        """Every figure."""
        return Ratings([self]).parts()


class Ratings(tuple[Rating, ...], Shown):
    """Ratings in the order of their rules."""

    @property
    def frame(self) -> "pd.DataFrame":
        """One row per rule."""
        import pandas as pd

        return pd.DataFrame(
            {
                "name": r.name,
                "rule": r.rule.text,
                "difficulty": r.difficulty,
                "low": r.difficulty_ci[0],
                "high": r.difficulty_ci[1],
                "tier": r.tier,
                "solve_rate": r.solve_rate.mean,
                "mean_cards": r.mean_cards.mean,
                "master_points": r.master_points.mean,
                "acceptance_rate": r.acceptance_rate,
                "in_reach": r.in_reach,
                "warnings": " ".join(r.warnings),
                "rounds": r.rounds,
                "ideal_difficulty": r.ideal_difficulty.mean,
                "reason": r.reason,
            }
            for r in self
        )

    def parts(self) -> Iterator[Part]:
        """A few ratings in full; of more, a line each, easiest first."""
        if len(self) <= IN_FULL:
            for rating in self:
                yield from _in_full(rating)
        else:
            rows = [_in_a_line(rating) for rating in sorted(self, key=lambda rating: rating.difficulty)]
            names = (
                "difficulty",
                "tier",
                "ideal",
                "solved",
                "cards",
                "master_points",
                "rounds",
                "warnings",
                "rule",
            )
            yield Table(rows, titles(*names), may_cut=True)
        if not all(rating.in_reach for rating in self):
            yield Note(Message("studies.out_of_reach"))
        yield Note(Message("studies.panel"))


def shown_difficulty(rating: Rating, places: int = 0) -> Estimate:
    """The difficulty rounded down, so that the number shown lies in the rule's tier: 29.5 is an easy 29."""
    figures = rating.difficulty, *rating.difficulty_ci
    mean, low, high = (math.floor(figure * 10**places) / 10**places for figure in figures)
    return Estimate(mean, low, high, rating.rounds)


def _facts(r: Rating, lang: Lang) -> dict[str, str]:
    return {
        "share": f"{r.acceptance_rate:.0%}",
        "rival": r.rival.describe(lang).rstrip(".") if r.rival else "",
    }


def _in_full(r: Rating) -> Iterator[Part]:
    yield Heading(_named(r))
    yield Line(Text(r.rule.describe))
    yield Line(Text(r.why))
    steps = [cards for cards in r.solved_by if cards % 4 == 0 or cards == max(r.solved_by)][:12]
    within = [Message("studies.within", cards=cards, share=r.solved_by[cards]) for cards in steps]
    mistakes = [
        Message("studies.mistake", rule=Code(rule.in_language), share=s) for rule, s in r.mistaken_for
    ]
    rows = [
        (Message("studies.difficulty"), _difficulty(r)),
        (Message("ratings.ideal"), Amount(r.ideal_difficulty, ".0f")),
        (Message("studies.solved"), Message("studies.of_rounds", share=r.solve_rate, rounds=r.rounds)),
        *((Message("studies.by_agent", agent=agent), Amount(s, ".0%")) for agent, s in r.tables.items()),
        (Message("studies.solved_within"), within),
        *((Message("studies.in_bracket", name=name), Amount(s, ".0%")) for name, s in r.brackets.items()),
        (Message("studies.master_points"), Amount(r.master_points, ".1f")),
        (Message("studies.accepts"), Message("studies.of_cards", share=Amount(r.acceptance_rate, ".0%"))),
        (Message("studies.warnings"), warning_names(r.warnings) or Message("studies.none")),
        *((Message("studies.mistaken_for"), mistake) for mistake in mistakes),
    ]
    yield Table(rows)


def _in_a_line(r: Rating) -> list[Cell]:
    means = (
        Amount(r.solve_rate.mean, ".0%"),
        Amount(r.mean_cards.mean, ".1f"),
        Amount(r.master_points.mean, ".1f"),
    )
    return [
        *_difficulty(r),
        Amount(r.ideal_difficulty.mean, ".0f"),
        *means,
        r.rounds,
        warning_names(r.warnings),
        _named(r),
    ]


def _named(r: Rating) -> Cell:
    rule = Code(r.rule.in_language)
    return rule if r.name == r.rule.text else Message("studies.named", name=r.name, text=rule)


def _difficulty(r: Rating) -> list[Cell]:
    figure = Amount(shown_difficulty(r), ".0f")
    return [
        figure if r.in_reach else Message("studies.starred", figure=figure),
        Message(f"terms.tier_{r.tier}"),
    ]
