"""Rating how hard a rule is to deduce."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...cards.deck_file import DeckLike
from ...game.house_rules import Setup, make_setup
from ...game.master import NamedRule
from ...inference.reach import in_reach
from ...masters.generator import checked_seed
from ...masters.rule_lists import RulesLike, deck_of, load_rules, suite_names
from ...rules.lint import lint
from ...rules.rule import Rule, parse_rule
from ...runs.parallel import in_parallel
from ...runs.runner import Progress
from ...support.errors import InputError
from ...support.kernels import Array
from ..displays import rating_html, ratings_html
from ..statistics import Estimate, estimate
from .panel import PANEL, Trial, play_panel, tier_of

if TYPE_CHECKING:
    import pandas as pd

RULES_AT_ONCE = 24
MISTAKES_KEPT = 3


@dataclass(frozen=True)
class Rating:
    """One rule's difficulty, and what the panel's rounds of it showed. Intervals are 95%."""

    name: str
    rule: Rule
    difficulty: float  # 0 to 100
    difficulty_ci: tuple[float, float]
    in_reach: bool  # False: our agents can't think of it, and `difficulty` is the model's estimate
    rounds: int
    solve_rate: Estimate
    mean_cards: Estimate  # on the table when the round ended, solved or not
    solved_by: dict[int, float]  # cards to the chance of a solution by then; unsolved rounds are censored
    brackets: dict[str, Estimate]  # share of all rounds
    master_points: Estimate
    tables: dict[str, Estimate]  # the solve rate of each table of the panel
    acceptance_rate: float
    warnings: tuple[str, ...]
    mistaken_for: tuple[tuple[Rule, float], ...]  # wrong guesses, with the share of rounds that made each
    setup: Setup  # the game that it was rated in

    @property
    def tier(self) -> str:
        """`easy`, `medium`, `hard` or `impossible`."""
        return tier_of(self.difficulty)

    @property
    def median_cards(self) -> int | None:
        """The cards by which half of all tables have solved it; None if half never do."""
        return next((cards for cards, chance in self.solved_by.items() if chance >= 0.5), None)

    def _repr_html_(self) -> str:
        return rating_html(self)


class Ratings(tuple[Rating, ...]):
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
            }
            for r in self
        )

    def _repr_html_(self) -> str:
        return ratings_html(self)


def rate(
    rules: RulesLike | Rule,
    *,
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    precision: float = 3.0,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Ratings:
    """Rate one rule, a list of them, a rules file or a suite, by competitive play.

    Each rule is played until its interval is within `precision` points either way, or for 960 rounds.
    """
    if not precision > 0:
        raise InputError(f"the precision must be above 0, not {precision}")
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    if isinstance(rules, str) and not (
        rules in suite_names() or os.path.exists(rules) or rules.lower().endswith((".csv", ".tsv", ".txt"))
    ):
        rules = parse_rule(rules, setup.deck)
    listed = load_rules(rules, setup.deck)
    groups = [listed[start : start + RULES_AT_ONCE] for start in range(0, len(listed), RULES_AT_ONCE)]
    task, done = partial(_rate_group, setup, checked_seed(seed), precision), dict[int, list[Rating]]()
    for place, ratings in in_parallel(task, groups, workers):
        done[place] = ratings
        if progress:
            progress(sum(map(len, done.values())), len(listed))
    return Ratings(rating for place in sorted(done) for rating in done[place])


def _rate_group(setup: Setup, seed: int, precision: float, rules: Sequence[NamedRule]) -> list[Rating]:
    trials = play_panel([rule for _, rule in rules], setup, seed, precision)
    return [_rating(name, rule, trial, setup) for (name, rule), trial in zip(rules, trials, strict=True)]


def _rating(name: str, rule: Rule, trial: Trial, setup: Setup) -> Rating:
    solved, difficulty, found = trial["solved"], trial.mean("difficulty"), lint(rule)
    reachable = bool(solved.any()) or in_reach(rule)
    if not reachable:
        from .difficulty_model import estimated_difficulty

        difficulty = estimated_difficulty(rule)
    return Rating(
        name=name,
        rule=rule,
        difficulty=difficulty.mean,
        difficulty_ci=(max(difficulty.low, 0.0), min(difficulty.high, 100.0)),
        in_reach=reachable,
        rounds=solved.size,
        solve_rate=estimate(solved.ravel()),
        mean_cards=trial.mean("cards"),
        solved_by=kaplan_meier(trial["cards"].ravel(), solved.ravel()),
        brackets={
            name: estimate(trial["bracket"].ravel() == i) for i, name in enumerate(setup.bracket_names())
        },
        master_points=trial.mean("master_points"),
        tables={agent: estimate(row) for agent, row in zip(PANEL, solved, strict=True)},
        acceptance_rate=found.acceptance_rate,
        warnings=found.warnings,
        mistaken_for=_mistakes(trial, rule, solved.size),
        setup=setup,
    )


def kaplan_meier(cards: Array, solved: Array, rounds: Array | int = 1) -> dict[int, float]:
    """The chance of a solution within so many cards, where a round that ended unsolved is censored.

    Each entry stands for so many `rounds`.
    """
    weights = np.broadcast_to(rounds, cards.shape)
    still_playing = np.cumsum(np.bincount(cards, weights)[::-1])[::-1]
    chances = 1 - np.cumprod(1 - np.bincount(cards, solved * weights) / still_playing)
    return {count: float(chances[count]) for count in range(2, len(chances))}


def _mistakes(trial: Trial, secret: Rule, rounds: int) -> tuple[tuple[Rule, float], ...]:
    """The wrong behaviours most often guessed once the table had had a fair look."""
    wordings, weights, counts = dict[int, Rule](), Counter[int](), Counter[int]()
    for text in sorted(trial.weights, key=lambda text: (-trial.weights[text], text))[: 5 * MISTAKES_KEPT]:
        guess = parse_rule(text, secret.deck)
        wordings.setdefault(guess.fingerprint, guess)
        weights[guess.fingerprint] += trial.weights[text]
        counts[guess.fingerprint] += trial.mistakes[text]
    kept = sorted((key for key, _ in weights.most_common(MISTAKES_KEPT)), key=lambda key: -counts[key])
    return tuple((wordings[key], counts[key] / rounds) for key in kept)
