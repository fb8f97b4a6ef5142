"""Rating how hard a rule is to deduce."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...cards.deck_file import DeckLike
from ...game.house_rules import Setup, make_setup
from ...game.master import NamedRule
from ...inference.reach import in_reach
from ...masters.generator import checked_seed
from ...masters.rule_lists import RulesLike, deck_of, load_rules, suite_names
from ...people.profile import Profile, ProfileLike
from ...people.repertoire import repertoire_of
from ...rules.lint import lint
from ...rules.playability import warnings_of
from ...rules.rule import Rule, parse_rule
from ...runs.parallel import in_parallel
from ...runs.runner import Progress
from ...support.errors import InputError
from ...support.sheets.reading import SUFFIXES
from ...words.taking import take_rule
from ..statistics import Estimate, estimate, kaplan_meier, possible
from .panel import IDEAL, IDEAL_ROUNDS, PANEL, Trial, play_ideal, play_panel, tier_of
from .rated import Rating, Ratings
from .reasons import reason_for

PRECISION = 3.0  # points either way
RULES_AT_ONCE = 16
MISTAKES_KEPT = 3


def rate(
    rules: RulesLike | Rule,
    *,
    deck: DeckLike = None,
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    precision: float = PRECISION,
    profile: ProfileLike = None,
    seed: int = 0,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Ratings:
    """Rate one rule, a list of them, a rules file or a suite, by competitive play.

    Each rule is played until its interval is within `precision` points either way, or for 960 rounds.
    `profile` gives the panel other parameters, as from `fit`.
    """
    if not precision > 0:
        raise InputError.of("studies.bad_precision", precision=precision)
    setup = make_setup("competitive", players, deck or deck_of(rules), house_rules)
    if isinstance(rules, str) and not (
        rules in suite_names() or os.path.exists(rules) or rules.lower().endswith((*SUFFIXES, ".txt"))
    ):
        rules = take_rule(rules, setup.deck)
    listed = load_rules(rules, setup.deck)
    groups = [listed[start : start + RULES_AT_ONCE] for start in range(0, len(listed), RULES_AT_ONCE)]
    task, done = (
        partial(_rate_group, setup, checked_seed(seed), precision, Profile(profile)),
        dict[int, list[Rating]](),
    )
    for place, ratings in in_parallel(task, groups, workers):
        done[place] = ratings
        if progress:
            progress(sum(map(len, done.values())), len(listed))
    return Ratings(rating for place in sorted(done) for rating in done[place])


def _rate_group(
    setup: Setup, seed: int, precision: float, profile: Profile, rules: Sequence[NamedRule]
) -> list[Rating]:
    plain = [rule for _, rule in rules]
    trials = play_panel(plain, setup, seed, precision, profile), play_ideal(plain, setup, seed)
    return [
        _rating(name, rule, one, ideal, setup)
        for (name, rule), one, ideal in zip(rules, *trials, strict=True)
    ]


def _rating(name: str, rule: Rule, trial: Trial, ideal: Trial, setup: Setup) -> Rating:
    solved, difficulty, found = trial["solved"], trial.mean("difficulty"), lint(rule)
    repertoire, mistakes = repertoire_of(setup.deck), _mistakes(trial, rule, solved.size)
    reachable = bool(ideal["solved"].any()) or repertoire.place(rule) >= 0 or in_reach(rule)
    reason, rival = "easy", None
    if tier_of(difficulty.mean) != "easy":
        reason, rival = reason_for(rule, trial["price"].mean(), found.acceptance_rate, mistakes)
    best = ideal.mean("difficulty")
    return Rating(
        name=name,
        rule=rule,
        difficulty=difficulty.mean,
        difficulty_ci=(max(difficulty.low, 0.0), min(difficulty.high, 100.0)),
        in_reach=reachable,
        rounds=solved.size,
        solve_rate=estimate(solved.ravel()),
        mean_cards=possible(trial.mean("cards"), "cards", setup),
        solved_by=kaplan_meier(trial["cards"].ravel(), solved.ravel()),
        brackets={
            name: estimate(trial["bracket"].ravel() == i) for i, name in enumerate(setup.bracket_names())
        },
        master_points=possible(trial.mean("master_points"), "master_points", setup),
        tables={
            agent: estimate(row)
            for agent, row in zip((*PANEL, IDEAL), (*solved, *ideal["solved"]), strict=True)
        },
        acceptance_rate=found.acceptance_rate,
        warnings=warnings_of(rule),
        mistaken_for=mistakes,
        setup=setup,
        ideal_difficulty=Estimate(best.mean, max(best.low, 0.0), min(best.high, 100.0), IDEAL_ROUNDS),
        reason=reason,
        rival=rival,
    )


def _mistakes(trial: Trial, secret: Rule, rounds: int) -> tuple[tuple[Rule, float], ...]:
    """The wrong behaviours most often guessed once the table had had a fair look."""
    wordings, weights, counts = dict[int, Rule](), Counter[int](), trial.mistakes
    for text in sorted(trial.weights, key=lambda text: (-trial.weights[text], text))[: 5 * MISTAKES_KEPT]:
        guess = parse_rule(text, secret.deck)
        wordings.setdefault(guess.fingerprint, guess)
        weights[guess.fingerprint] += trial.weights[text]
    kept = sorted((key for key, _ in weights.most_common(MISTAKES_KEPT)), key=lambda key: -counts[key])
    return tuple((wordings[key], counts[key] / rounds) for key in kept)
