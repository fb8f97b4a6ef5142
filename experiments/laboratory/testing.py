"""Testing a rule oneself: a task like those of Bramley and Xu (2023) and Fränken and others (2022).

One `human` plays eight cards and must then name a rule, unanswered; after seven more they name one again.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from solver_ai import Actions, Estimate, Person, Rule, estimate
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.people.profile import TESTING
from solver_ai.people.revision import Thinking
from solver_ai.studies.deducibility import same_deals

FIRST, SECOND = 8, 15  # cards
# What is measured, with the fact in testing.csv that it is fitted to.
FACTS = {
    "contradicts": "first guess contradicts >=1 of 8 scenes seen",
    "idea_accepts": "tests that own stated guess would accept",
    "kept_refuted": "guess kept unchanged though new tests refute it",
}


def play_task(
    rules: Sequence[Rule], profile: Mapping[str, float], rounds: int, seed: int = 0
) -> dict[str, Estimate]:
    """The shares named in `FACTS`, and some others, over so many rounds of each rule."""
    batch = same_deals(rules, Setup("solo", 2, rules[0].deck, HouseRules(hand_size=8)), rounds, seed)
    person, rows, guesses, expected = Person(profile=profile), np.arange(len(batch.rounds)), [], []
    for cards in range(2, SECOND + 1):
        view = batch.view(rows, 0)
        played = person.play(view)
        expected += [person.accepts(view, person.minds(view))[rows, 0, played]] if cards <= FIRST else []
        batch.play(rows, played)
        ideas = person.minds(view := batch.view(rows, 0), eager=True)["idea"]
        guesses += [Thinking.of(view.table).guesses(ideas)] if cards in (FIRST, SECOND) else []
        batch.act(rows, 0, Actions())
    wrong, wrong_later = np.zeros((2, len(rows), SECOND), bool)
    for row, layout in enumerate(batch.table.layouts(rows)):
        wrong[row, guesses[0][row].misjudged(layout)] = wrong_later[
            row, guesses[1][row].misjudged(layout)
        ] = True
    first, second, secret = (
        np.array([rule.fingerprint for rule in own]) for own in (*guesses, map(batch.secret, rows.tolist()))
    )
    refuted, rule = wrong[:, FIRST:].any(axis=1), batch.secret_of
    return {
        "contradicts": estimate(wrong[:, :FIRST].any(axis=1), rule),
        "contradicts_later": estimate(wrong_later.any(axis=1), rule),
        "guess_accepts": estimate((wrong != batch.table.accepted[:, :SECOND])[:, 1:FIRST].mean(axis=1), rule),
        "idea_accepts": estimate(np.mean(expected, axis=0), rule),
        "kept_refuted": estimate((first == second)[refuted], rule[refuted]),
        "kept_otherwise": estimate((first == second)[~refuted], rule[~refuted]),
        "right": estimate(first == secret, rule),
    }


def fit_habits(
    folder: Path, rules: Sequence[Rule], profile: Mapping[str, float], rounds: int
) -> dict[str, Estimate]:
    """The parameters of `TESTING` by the method of simulated moments, with 95% intervals."""
    facts = pd.read_csv(folder / "testing.csv").set_index("fact").loc[list(FACTS.values())]
    wanted, errors = facts.value.to_numpy(), (facts.high - facts.low).to_numpy() / 3.92
    start, doubt = np.array([(one.free(one.start), one.doubt) for one in TESTING.values()]).T

    def values(free: np.ndarray) -> dict[str, float]:
        return {name: one.bound(x) for (name, one), x in zip(TESTING.items(), free, strict=True)}

    def misfit(free: np.ndarray) -> np.ndarray:
        found = play_task(rules, {**profile, **values(free)}, rounds)
        return np.r_[([found[name].mean for name in FACTS] - wanted) / errors, (free - start) / doubt]

    def slopes(free: np.ndarray) -> np.ndarray:  # in wide steps, since the simulation is noisy
        return np.array(
            [(misfit(free + step) - misfit(free - step)) / 0.8 for step in 0.4 * np.eye(len(free))]
        ).T

    best = least_squares(misfit, start, slopes, max_nfev=4)
    spread = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)))
    low, mean, high = (values(best.x + z * spread) for z in (-1.96, 0, 1.96))
    return {name: Estimate(mean[name], low[name], high[name], len(rules) * rounds) for name in TESTING}
