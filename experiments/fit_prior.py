"""Fit the standard prior, and then the calibrators that go with it: `python -m experiments.fit_prior`."""

import json
import math
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp

import solver_ai
from solver_agents.bayes import Bayes
from solver_ai import Actions, BatchView, Belief, Grammar, Layout, Rule
from solver_ai.game.batch import Batch
from solver_ai.game.referee import is_right
from solver_ai.game.seats import Agent, play_out
from solver_ai.game.setup import Setup, make_setup
from solver_ai.game.views import typed_table
from solver_ai.inference.calibration import FEATURES, FITTED, most_boost
from solver_ai.inference.effort import ADVICE, CAREFUL, Effort
from solver_ai.masters.rule_files import SUITES
from solver_ai.prior.weights import STANDARD, standard_weights
from solver_ai.studies.advice import SLIP_RATE

PEOPLES_SUITES = ("published", "more-published", "eleusis-llm")
SEED, RIVALS, RIDGE = 1300, 8, 6.0
GENERATED, ROUNDS = 1600, 4000
GUESS_WEIGHT = 6.0  # of an action in the fit, if it was a guess
# Of the secrets. Advice is for real tables, where new kinds of rule are common.
IN_PLAY = {"generated": 0.45, "people": 0.31, "easy": 0.2, "novel": 0.04}
FROM_TRAIL = {"generated": 0.25, "people": 0.25, "easy": 0.5}  # that house rule is for `eleusis-llm`
IN_ADVICE = {"generated": 0.3, "people": 0.3, "novel": 0.4}


def peoples_rules() -> pd.DataFrame:
    """The rules that people wrote, each with the author or site that it came from."""
    rules = pd.concat(pd.read_csv(SUITES / f"{suite}.csv").assign(suite=suite) for suite in PEOPLES_SUITES)
    source = rules.source.fillna(rules.suite).str.replace(r"^https?://([^/]+).*|:.*", r"\1", regex=True)
    return rules.assign(source=source)[["name", "rule", "suite", "source"]].reset_index(drop=True)


def fit_grammar(rules: pd.DataFrame) -> str:
    """The content of the prior's weights file, fitted to some of `peoples_rules`."""
    about = f"Fitted to the {len(rules)} rules of the suites {', '.join(rules.suite.unique())}."
    return Grammar.fit(rules.rule).weights.text(about)


@cache
def pools(generated: int) -> dict[str, list[Rule]]:
    """Secrets as Masters might set them: from the generator, from people, easy ones, and of new kinds."""
    seeds = range(SEED, SEED + math.ceil(generated / 200))
    return {
        "generated": [
            rule for seed in seeds for _, rule in solver_ai.generate(min(generated, 200), seed=seed)
        ],
        "people": [solver_ai.parse_rule(text) for text in peoples_rules().rule],
        "easy": [rule for _, rule in solver_ai.load_rules("eleusis-llm")],
        "novel": [rule for _, rule in solver_ai.load_rules("novel-practice")],
    }


def practice_rules(count: int, shares: dict[str, float], rng: np.random.Generator) -> list[Rule]:
    """So many secrets, drawn from the pools in these shares."""
    kinds = rng.choice(list(shares), count, p=list(shares.values()))
    own = pools(min(count, GENERATED))
    return [own[kind][rng.integers(len(own[kind]))] for kind in kinds]


def outcomes(belief: Belief, rows: Any, secrets: list[Rule]) -> pd.DataFrame:
    """The calibrator's features in `rows`, and whether the secret led (0), was a rival (1) or neither (2)."""
    masses, signs, slipped = belief.posterior.features(rows, belief.update(rows, 1))
    found = belief.behaviours(rows, RIVALS) == np.array([secrets[row].fingerprint for row in rows])[:, None]
    outcome = np.where(found[:, 0], 0, np.where(found.any(axis=1), 1, 2))
    return pd.DataFrame(signs, columns=FEATURES).assign(
        leader=masses[:, 0], slipped=slipped, outcome=outcome, weight=1.0
    )


def observe_play(mode: str, secrets: list[Rule], seed: int, **house_rules: str) -> pd.DataFrame:
    """The `outcomes` at each action of `bayes`."""
    seen: list[pd.DataFrame] = []

    class Watched(Bayes):
        def act(self, view: BatchView) -> Actions:
            actions = super().act(view)
            seen.append(outcomes(self.belief(view), np.array(view.rows), secrets))
            seen[-1].loc[list(actions.guesses), "weight"] = GUESS_WEIGHT
            if setup.guess_from_trail:
                leaders = self.belief(view).leaders(view.rows).guesses(np.ones(len(view), bool))
                for i, leader in leaders.items():
                    trail = [card.index for card in view.table.layout(view.rows[i]).main_trail]
                    if is_right(secrets[view.rows[i]], leader, np.array(trail, np.uint8)):
                        seen[-1].loc[i, "outcome"] = 0
            return actions

    setup, rounds = make_setup(mode, None, None, house_rules), np.arange(len(secrets))
    play_out(Batch(setup, secrets, rounds, rounds, seed), [Agent("bayes", Watched)] * setup.seats)
    return pd.concat(seen)


def random_layout(secret: Rule, rng: np.random.Generator) -> Layout:
    """Up to 50 cards, from players who aim at an accepted one never, sometimes or often."""
    cards, trail, aim = secret.deck.cards, list[int](), rng.choice([0.0, 0.25, 0.5])
    played = []
    for _ in range(rng.integers(1, 51)):
        accepted = secret.accepted_after(np.array(trail))
        aiming = accepted.any() and rng.random() < aim
        card = int(rng.choice(np.flatnonzero(accepted) if aiming else len(cards)))
        played.append(cards[card])
        trail += [card] * bool(accepted[card])
    return secret.judge(played)


def observe_layouts(secrets: list[Rule], effort: Effort, slip_rate: float, seed: int) -> pd.DataFrame:
    """The `outcomes` of honest layouts. Unlike play, these go on after the secret is clear."""
    rng = np.random.default_rng(seed)
    table = typed_table(Setup(), [random_layout(secret, rng) for secret in secrets], [()] * len(secrets))
    seen = outcomes(Belief(table, effort=effort, slip_rate=slip_rate), np.arange(len(secrets)), secrets)
    return seen.assign(weight=GUESS_WEIGHT)


def observe(rounds: int, seed: int) -> dict[str, list[pd.DataFrame]]:
    """What each calibrator is fitted to."""
    rng = np.random.default_rng(seed)
    usual, new = (practice_rules(rounds, shares, rng) for shares in (IN_PLAY, IN_ADVICE))
    easy = practice_rules(rounds // 2, FROM_TRAIL, rng)
    return {
        "quick": [observe_play("competitive", usual, seed)],
        "careful": [
            observe_play("solo", usual[::2], seed),
            observe_play("cooperative", usual[1::4], seed),
            observe_layouts(usual, CAREFUL, 0.0, seed),
        ],
        "from_trail": [observe_play("solo", easy, seed, guess_test="from_trail")],
        "advice": [observe_layouts(new, ADVICE, SLIP_RATE, seed)],
    }


def fitted(seen: pd.DataFrame) -> Any:
    """[rivals | unknown, feature] a calibrator's weights, by ridge-penalised likelihood of the outcomes."""
    seen = seen[(seen.leader > 0) & (seen.slipped < 0.5)]  # the calibrator allows for slips by itself
    signs, leader = seen[list(FEATURES)].to_numpy(), seen.leader.to_numpy().clip(1e-6, 1 - 1e-4)
    outcome, weight = np.eye(3)[seen.outcome].T, seen.weight.to_numpy()

    def loss(flat: Any) -> tuple[float, Any]:
        rivals, unknown = flat.reshape(2, -1) @ signs.T
        logs = np.array(
            [np.log(leader), np.log(most_boost(leader) * (1 - leader)) + log_expit(rivals), unknown]
        )
        logs -= logsumexp(logs, axis=0)
        misses = weight * (np.exp(logs) - outcome)
        slope = np.array([misses[1] * expit(-rivals), misses[2]]) @ signs
        return RIDGE * flat @ flat - weight @ (logs * outcome).sum(axis=0), 2 * RIDGE * flat + slope.ravel()

    return minimize(loss, np.zeros(2 * len(FEATURES)), jac=True, method="L-BFGS-B").x.reshape(2, -1)


def fit_calibrators(rounds: int) -> str:
    """The content of the calibrators' file. `bayes` plays by the last fit, which decides when it guesses."""
    content = {}
    for kind, seen in observe(rounds, SEED).items():
        parts = zip(("rivals", "unknown"), fitted(pd.concat(seen)).round(3).tolist(), strict=True)
        content[kind] = {part: dict(zip(FEATURES, row, strict=True)) for part, row in parts}
    return json.dumps(content, indent=1) + "\n"


if __name__ == "__main__":
    STANDARD.write_text(fit_grammar(peoples_rules()), "utf-8")
    standard_weights.cache_clear()
    FITTED.write_text(fit_calibrators(ROUNDS), "utf-8")
