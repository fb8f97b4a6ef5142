"""The panel of simulated tables that plays a rule in order to rate it, and the scale of difficulty."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from ..game.batch import Batch
from ..game.scoring import score
from ..game.seats import Agent, play_out
from ..game.setup import Setup
from ..people.ideas import ideas_of
from ..people.person import Person
from ..people.profile import Profile
from ..rules.equivalence import CORRECT
from ..rules.rule import Rule
from ..runs.judges import judge_plugin, load_judge
from ..support.jit import Array
from .statistics import Estimate

SKILLS = (0.25, 0.5, 0.75)  # of the panel's tables
PANEL = tuple(f"human,skill={skill}" for skill in SKILLS)
WAVE, MOST_WAVES = 20, 16  # rounds for each table at a time
LAST_CARD_SCORE, UNSOLVED_SCORE = 80.0, 100.0
# A rule of this price has half the greatest obscurity. So chosen, obscurity runs close to the cards' score.
HALFWAY_BITS = 13.5
# Each tier ends below its number. A rule of 30 is solved at about the 11th card, and one of 55 at the 17th.
TIERS = {"easy": 30.0, "medium": 55.0, "hard": 85.0, "impossible": math.inf}


def tier_of(difficulty: float) -> str:
    """`easy`, `medium`, `hard` or `impossible`."""
    return next(tier for tier, end in TIERS.items() if difficulty < end)


@dataclass
class Trial:
    """What the panel's rounds of one rule showed."""

    waves: dict[str, list[Array]] = field(default_factory=dict)  # measure to a [table, round] array per wave
    mistakes: Counter[int] = field(default_factory=Counter)  # by fingerprint, the rounds that guessed it
    # Early guesses are shots in the dark, so each also gets a weight that grows with the cards it explained.
    weights: Counter[str] = field(default_factory=Counter)

    def __getitem__(self, measure: str) -> Array:
        return np.concatenate(self.waves[measure], axis=1)

    def mean(self, measure: str) -> Estimate:
        """The mean over the panel, whose tables have equally many rounds."""
        values = self[measure]
        errors = 1.96 + 2.6 / (values.size - len(values))  # close to Student's t
        mean, half = float(values.mean()), errors * math.sqrt(values.var(axis=1, ddof=1).mean() / values.size)
        return Estimate(mean, mean - half, mean + half, values.size)


def play_panel(
    rules: Sequence[Rule], setup: Setup, seed: int, precision: float, profile: Profile
) -> list[Trial]:
    """Play each rule until its difficulty is known to within `precision`. Every rule meets the same deals."""
    trials, unsettled, deals = [Trial() for _ in rules], np.arange(len(rules)), WAVE * len(SKILLS)
    for wave in range(MOST_WAVES):
        tables = []
        for table, skill in enumerate(SKILLS):
            rounds = np.tile(wave * deals + table * WAVE + np.arange(WAVE), len(unsettled))
            game = Batch(setup, rules, np.repeat(unsettled, WAVE), rounds, seed)
            tables.append(
                _played(game, Agent("human", Person, {"skill": skill, "profile": profile}), profile)
            )
            _count_mistakes(game, trials)
        for measure in tables[0]:
            values = np.stack([table[measure].reshape(-1, WAVE) for table in tables], axis=1)
            for rule, own in zip(unsettled.tolist(), values, strict=True):
                trials[rule].waves.setdefault(measure, []).append(own)
        widths = np.array([np.ptp(trials[rule].mean("difficulty").interval) for rule in unsettled.tolist()])
        if not len(unsettled := unsettled[widths > 2 * precision]):
            break
    return trials


def _played(game: Batch, player: Agent, profile: Profile) -> dict[str, Array]:
    """Let one table play a wave, just as in a run, and return [round] measures."""
    seats, name = [player] * game.setup.seats, game.setup.house_rules.judge
    play_out(game, seats)
    game.drop_conclusions()
    outcome = score(game, load_judge(name, judge_plugin(name), seats))
    cards, prices = game.trails.cards_played, _prices(game, profile)
    obscure = obscurity(prices)
    # The price is what laboratory studies vouch for. The cards add what a layout shows or hides.
    solved = (effort_of(cards, game.setup) + UNSOLVED_SCORE * obscure) / 2
    unsolved = LAST_CARD_SCORE + obscure * (UNSOLVED_SCORE - LAST_CARD_SCORE)
    return {
        "difficulty": np.where(outcome.solved, solved, unsolved),
        "price": prices,
        "solved": outcome.solved,
        "cards": cards,
        "bracket": np.where(outcome.solved, outcome.bracket, -1),
        "master_points": outcome.master_points,
    }


def effort_of(cards: Array, setup: Setup) -> Array:
    """The score of a solution with so many cards. Two are the fewest that can solve."""
    return LAST_CARD_SCORE * np.maximum(cards - 2, 0) / max((setup.last_card or 0) - 2, 1)


def obscurity(price: Array) -> Array:
    """How far from people's minds a rule of some price is, from 0 to 1."""
    return price**3 / (price**3 + HALFWAY_BITS**3)


def _prices(game: Batch, profile: Profile) -> Array:
    """[round] the secret's price, or that of a winning guess at it, if one says the same more simply."""
    price = cache(partial(ideas_of(game.setup.deck).price, profile=profile))
    prices = np.array([price(secret) for secret in game.secrets])
    rows, turns = np.nonzero(game.log.feedback == CORRECT)
    won = [price(game.guesses[guess]) for guess in game.log.guess[rows, turns].tolist()]
    np.minimum.at(prices, game.secret_of[rows], won)
    return prices[game.secret_of]


def _count_mistakes(game: Batch, trials: list[Trial]) -> None:
    rows, turns = np.nonzero((game.log.guess >= 0) & (game.log.feedback != CORRECT))
    guesses, secrets = game.log.guess[rows, turns].tolist(), game.secret_of[rows].tolist()
    for secret, guess, turn in zip(secrets, guesses, turns.tolist(), strict=True):
        trial, text = trials[secret], game.guesses[guess].text
        trial.weights[text] += min(turn, 10) ** 3
    # A round may hear one behaviour many times, from players who forget or who word it differently.
    for row, behaviour in set(
        zip(rows.tolist(), (game.guesses[g].fingerprint for g in guesses), strict=True)
    ):
        trials[game.secret_of[row]].mistakes[behaviour] += 1
