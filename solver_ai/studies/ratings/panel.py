"""The panel of simulated tables that plays a rule in order to rate it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...game.batch import Batch
from ...game.house_rules import Setup
from ...game.master import NamedRule
from ...game.scoring import Outcome
from ...rules.equivalence import CORRECT
from ...rules.rule import Rule
from ...runs.cell import Cell
from ...runs.judges import judge_plugin
from ...runs.plugins import agent_spec
from ...runs.shards import play_rounds
from ...support.kernels import Array
from ..statistics import Estimate

PANEL = ("human,skill=0.25", "human,skill=0.5", "human,skill=1", "bayes")
WAVE, MOST_WAVES = 40, 6  # rounds for each table at a time
LAST_CARD_SCORE, UNSOLVED_SCORE = 80.0, 100.0
# Each tier ends below its number. 30 is a solution at about the 11th card and 55 at the 18th.
TIERS = {"easy": 30.0, "medium": 55.0, "hard": 85.0, "impossible": math.inf}


def tier_of(difficulty: float) -> str:
    """`easy`, `medium`, `hard` or `impossible`."""
    return next(tier for tier, end in TIERS.items() if difficulty < end)


@dataclass
class Trial:
    """What the panel's rounds of one rule showed."""

    waves: dict[str, list[Array]] = field(default_factory=dict)  # measure to a [table, round] array per wave
    mistakes: Counter[str] = field(default_factory=Counter)  # wrong guess to the rounds in which it was made
    # Early guesses are shots in the dark, so each also gets a weight that grows with the cards it explained.
    weights: Counter[str] = field(default_factory=Counter)

    def __getitem__(self, measure: str) -> Array:
        return np.concatenate(self.waves[measure], axis=1)

    def mean(self, measure: str) -> Estimate:
        """The mean over the panel. Its tables share their deals, so each deal counts once in the interval."""
        deals = self[measure].mean(axis=0)
        mean, half = float(deals.mean()), 1.98 * float(deals.std(ddof=1)) / math.sqrt(len(deals))
        return Estimate(mean, mean - half, mean + half, self[measure].size)


def play_panel(rules: Sequence[Rule], setup: Setup, seed: int, precision: float) -> list[Trial]:
    """Play each rule until its difficulty is known to within `precision`. Every rule meets the same deals."""
    named, judge = [NamedRule("", rule) for rule in rules], judge_plugin(setup.house_rules.judge)
    cells = [Cell(0, {}, setup, seed, named, (agent_spec(agent),) * setup.seats, judge) for agent in PANEL]
    trials, unsettled = [Trial() for _ in rules], np.arange(len(rules))
    for wave in range(MOST_WAVES):
        rule_of, rounds = np.repeat(unsettled, WAVE), np.tile(wave * WAVE + np.arange(WAVE), len(unsettled))
        tables = []
        for cell in cells:
            game, outcome = play_rounds(cell, rule_of, rounds)
            tables.append(_measures(game, outcome))
            _count_mistakes(game, trials)
        for measure in tables[0]:
            values = np.array([table[measure] for table in tables]).reshape(len(cells), -1, WAVE)
            for place, rule in enumerate(unsettled.tolist()):
                trials[rule].waves.setdefault(measure, []).append(values[:, place])
        widths = np.array([np.ptp(trials[rule].mean("difficulty").interval) for rule in unsettled.tolist()])
        if not len(unsettled := unsettled[widths > 2 * precision]):
            break
    return trials


def _measures(game: Batch, outcome: Outcome) -> dict[str, Array]:
    cards, last_card = game.trails.cards_played, game.setup.last_card or 0
    effort = LAST_CARD_SCORE * (cards - 2) / max(last_card - 2, 1)  # two cards are the fewest that can solve
    return {
        "difficulty": np.where(outcome.solved, effort, UNSOLVED_SCORE),
        "solved": outcome.solved,
        "cards": cards,
        "bracket": np.where(outcome.solved, outcome.bracket, -1),
        "master_points": outcome.master_points,
    }


def _count_mistakes(game: Batch, trials: list[Trial]) -> None:
    rows, turns = np.nonzero((game.log.guess >= 0) & (game.log.feedback != CORRECT))
    guesses, secrets = game.log.guess[rows, turns].tolist(), game.secret_of[rows].tolist()
    for secret, guess, turn in zip(secrets, guesses, turns.tolist(), strict=True):
        trial, text = trials[secret], game.guesses[guess].text
        trial.mistakes[text] += 1
        trial.weights[text] += min(turn, 10) ** 3
