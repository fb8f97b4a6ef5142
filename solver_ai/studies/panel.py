"""The panel of simulated tables that plays a rule in order to rate it.

The panel's player: `human`, who may also think of a secret that is too dear for the repertoire.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from ..game.batch import Batch
from ..game.master import NamedRule
from ..game.scoring import Outcome, deducible_if_solved, score
from ..game.seats import Agent, play_out
from ..game.setup import Setup
from ..game.views import BatchView
from ..people.judge import deducible_if_plausible
from ..people.mind import Candidates
from ..people.person import Person
from ..people.profile import Profile
from ..people.repertoire import repertoire_of
from ..rules.equivalence import CORRECT
from ..rules.machine import values_after
from ..rules.rule import Rule
from ..runs.judges import judge_plugin, load_judge
from ..runs.plugins import agent_spec
from ..runs.shards import Cell, dealt
from ..support.jit import Array
from .statistics import Estimate


class Panellist(Person):
    """The repertoire is only the cheap end of the grammar, and cutting it off would put a cliff in the scale.

    So an unlisted secret joins it, at its own price: it comes to mind no more readily than any rule as dear.
    `secrets` and `skills` are [round].
    """

    def __init__(self, secrets: Sequence[Rule], skills: Array, profile: Profile) -> None:
        super().__init__(profile=profile)
        self._secrets, self._skill_of = secrets, skills
        repertoire = repertoire_of(secrets[0].deck)
        self._unlisted = [rule for rule in dict.fromkeys(secrets) if repertoire.place(rule) < 0]
        places = {rule: place for place, rule in enumerate(self._unlisted)}
        self._which = np.array([places.get(rule, -1) for rule in secrets])
        self._priors = np.array([*(2 ** -repertoire.price(rule, profile) for rule in places), 0])[self._which]

    def _skills(self, view: BatchView) -> Array:
        return self._skill_of[view.rows]

    def _candidates(self, view: BatchView) -> Candidates:
        return self._mind(view).candidates(view.rows, self._priors[view.rows])

    def _expected(self, view: BatchView) -> Array:
        outlook = self._mind(view).outlook(view.rows, view.hand, self._priors[view.rows])
        outlook.accepts[np.nonzero(outlook.candidates.places < 0)] = self._unlisted_accepts(view)
        return outlook.expected(self.profile["ideas"])

    def _unlisted_accepts(self, view: BatchView) -> Array:
        """[i, place] whether each round's unlisted rule, if it has one, accepts the cards in hand."""
        accepts, table = np.zeros(view.hand.shape, bool), view.table
        for place, rule in enumerate(self._unlisted):
            own = np.flatnonzero(self._which[view.rows] == place)
            trails, lengths = table.main_trail[view.rows[own]], table.main_length[view.rows[own]]
            values = values_after(rule.code, rule.deck.table, trails, lengths.astype(np.int64))
            accepts[own] = np.take_along_axis(values != 0, view.hand[own].clip(0), axis=1)
        return accepts

    def _worded(self, view: BatchView, i: int, place: int) -> Rule:
        return self._secrets[view.rows[i]] if place < 0 else super()._worded(view, i, place)


SKILLS = (0.25, 0.5, 0.75)  # of the panel's tables
PANEL, IDEAL = tuple(f"human,skill={skill}" for skill in SKILLS), "bayes"
WAVE, MOST_WAVES = 20, 16  # rounds for each table at a time
IDEAL_ROUNDS = 12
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
        rule_of, rounds = (
            np.repeat(unsettled, deals),
            np.tile(wave * deals + np.arange(deals), len(unsettled)),
        )
        game = Batch(setup, rules, rule_of, rounds, seed)
        for measure, values in _played(game, [rules[rule] for rule in rule_of.tolist()], profile).items():
            for rule, own in zip(unsettled.tolist(), values.reshape(-1, len(SKILLS), WAVE), strict=True):
                trials[rule].waves.setdefault(measure, []).append(own)
        _count_mistakes(game, trials)
        widths = np.array([np.ptp(trials[rule].mean("difficulty").interval) for rule in unsettled.tolist()])
        if not len(unsettled := unsettled[widths > 2 * precision]):
            break
    return trials


def play_ideal(rules: Sequence[Rule], setup: Setup, seed: int) -> list[Trial]:
    """The same for one table of ideal investigators, who play a few rounds of each rule."""
    seats = (agent_spec(IDEAL),) * setup.seats
    cell = Cell(0, {}, setup, seed, [NamedRule("", rule) for rule in rules], seats, None)
    game = dealt(cell, rules, *np.divmod(np.arange(len(rules) * IDEAL_ROUNDS), IDEAL_ROUNDS))
    play_out(game, [seat.load() for seat in seats])
    game.drop_conclusions()
    measures = _measures(game, score(game, deducible_if_solved))
    rows = np.arange(len(rules) * IDEAL_ROUNDS).reshape(len(rules), 1, -1)
    return [Trial({name: [values[own]] for name, values in measures.items()}) for own in rows]


def _played(game: Batch, secrets: list[Rule], profile: Profile) -> dict[str, Array]:
    """Let people play a wave. `secrets` is [round]."""
    skills = np.resize(np.repeat(SKILLS, WAVE), len(secrets))
    options = {"secrets": secrets, "skills": skills, "profile": profile}
    play_out(game, [Agent("human", Panellist, options)] * game.setup.seats)
    game.drop_conclusions()
    name = game.setup.house_rules.judge
    plausible = partial(deducible_if_plausible, profile=profile)
    outcome = score(game, plausible if name == "plausible" else load_judge(name, judge_plugin(name)))
    measures, prices = _measures(game, outcome), _prices(game, secrets, profile)
    obscure = obscurity(prices)
    # The price is what laboratory studies vouch for. The cards add what a layout shows or hides.
    solved = (measures["difficulty"] + UNSOLVED_SCORE * obscure) / 2
    unsolved = LAST_CARD_SCORE + obscure * (UNSOLVED_SCORE - LAST_CARD_SCORE)
    return measures | {"difficulty": np.where(outcome.solved, solved, unsolved), "price": prices}


def obscurity(price: Array) -> Array:
    """How far from people's minds a rule of some price is, from 0 to 1."""
    return price**3 / (price**3 + HALFWAY_BITS**3)


def _prices(game: Batch, secrets: list[Rule], profile: Profile) -> Array:
    """[round] the secret's price, or the winning guess's if that says the same more simply."""
    price = cache(partial(repertoire_of(game.setup.deck).price, profile=profile))
    prices = np.array([price(secret) for secret in secrets])
    rows, turns = np.nonzero(game.log.feedback == CORRECT)
    won = [price(game.guesses[guess]) for guess in game.log.guess[rows, turns].tolist()]
    prices[rows] = np.minimum(prices[rows], won)
    return prices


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
        trial.weights[text] += min(turn, 10) ** 3
    # A round may hear one behaviour many times, from players who forget or who word it differently.
    for row, behaviour in set(
        zip(rows.tolist(), (game.guesses[g].fingerprint for g in guesses), strict=True)
    ):
        trials[game.secret_of[row]].mistakes[behaviour] += 1
