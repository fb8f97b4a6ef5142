"""Fit the standard prior, and then the calibrator that goes with it: `python -m experiments.fit_prior`."""

import argparse
import json
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp

import solver_ai
from solver_agents.bayes import Bayes
from solver_ai import Actions, BatchView, Grammar, Rule
from solver_ai.game.batch import Batch
from solver_ai.game.house_rules import make_setup
from solver_ai.game.seats import Agent, play_out
from solver_ai.hypotheses.weights import STANDARD, standard_weights
from solver_ai.inference.calibration import FITTED, SIGNS, calibrator_for, most_boost
from solver_ai.masters.rule_lists import SUITES
from solver_ai.rules.fingerprint import fingerprint

PEOPLES_SUITES = ("published", "more-published", "eleusis-llm")
TABLES = {"quick": ("competitive", 8000), "careful": ("cooperative", 4000), "solo": ("solo", 6000)}
SEED, RIVALS, RIDGE = 1300, 8, 6.0
GUESS_WEIGHT = 6.0  # of an action in the fit, if it was a guess
SHARES = {"generated": 0.64, "people": 0.32, "novel": 0.04}  # of the secrets


def peoples_rules() -> pd.DataFrame:
    """The rules that people wrote, each with the author or site that it came from."""
    rules = pd.concat(pd.read_csv(SUITES / f"{suite}.csv").assign(suite=suite) for suite in PEOPLES_SUITES)
    source = rules.source.fillna(rules.suite).str.replace(r"^https?://([^/]+).*|:.*", r"\1", regex=True)
    return rules.assign(source=source)[["name", "rule", "suite", "source"]].reset_index(drop=True)


def fit_grammar() -> None:
    rules = peoples_rules()
    about = f"Fitted to the {len(rules)} rules of the suites {', '.join(PEOPLES_SUITES)}."
    Grammar.fit(rules.rule).save(STANDARD, about)
    standard_weights.cache_clear()


def practice_rules(count: int) -> list[Rule]:
    """Secrets as Masters might set them: from the generator, from people, and a few of new kinds."""
    wanted = {kind: round(share * count) for kind, share in SHARES.items()}
    seeds = range(SEED, SEED + wanted["generated"] // 200 + 1)
    pools = {
        "generated": [rule for seed in seeds for _, rule in solver_ai.generate(200, seed=seed)],
        "people": [solver_ai.parse_rule(text) for text in peoples_rules().rule],
        "novel": [rule for _, rule in solver_ai.load_rules("novel-practice")],
    }
    return [rule for kind, pool in pools.items() for rule in islice(cycle(pool), wanted[kind])]


def observe(mode: str, secrets: list[Rule], seed: int) -> pd.DataFrame:
    """One row for each action of `bayes`: what its calibrator read, and where the secret turned out to be."""
    seen: list[pd.DataFrame] = []

    class Watched(Bayes):
        def act(self, view: BatchView) -> Actions:
            actions, belief, rows = super().act(view), self.belief(view), np.array(view.rows)
            masses, signs = belief._posterior.signs(rows, belief._update(rows, 1))
            table, from_trail = view.table, view.setup.traits.guess_from_trail
            starts = (np.array(table.main_trail[row, : table.main_length[row] * from_trail]) for row in rows)
            own = [
                fingerprint(secrets[row].code, view.deck.table, s)
                for row, s in zip(rows, starts, strict=True)
            ]
            found = belief.behaviours(rows, RIVALS) == np.array(own)[:, None]
            frame = pd.DataFrame(signs, columns=SIGNS).assign(
                leader=masses[:, 0],
                outcome=np.where(found[:, 0], 0, np.where(found.any(axis=1), 1, 2)),
                guessed=np.isin(np.arange(len(rows)), list(actions.guesses)),
            )
            seen.append(frame[masses[:, 0] > 0])
            return actions

    setup, rounds = make_setup(mode, None, None, None), np.arange(len(secrets))
    play_out(Batch(setup, secrets, rounds, rounds, seed), [Agent("bayes", Watched)] * setup.seats)
    return pd.concat(seen)


def fitted(seen: pd.DataFrame) -> Any:
    """[rivals | unknown, sign] by the likelihood of the three outcomes."""
    signs, leader = seen[list(SIGNS)].to_numpy(), seen.leader.to_numpy().clip(1e-6, 1 - 1e-4)
    outcome, weight = np.eye(3)[seen.outcome].T, np.where(seen.guessed, GUESS_WEIGHT, 1.0)

    def loss(flat: Any) -> tuple[float, Any]:
        rivals, unknown = flat.reshape(2, -1) @ signs.T
        logs = np.array(
            [np.log(leader), np.log(most_boost(leader) * (1 - leader)) + log_expit(rivals), unknown]
        )
        logs -= logsumexp(logs, axis=0)
        misses = weight * (np.exp(logs) - outcome)
        slope = np.array([misses[1] * expit(-rivals), misses[2]]) @ signs
        return RIDGE * flat @ flat - weight @ (logs * outcome).sum(axis=0), 2 * RIDGE * flat + slope.ravel()

    return minimize(loss, np.zeros(2 * len(SIGNS)), jac=True, method="L-BFGS-B").x.reshape(2, -1)


def fit_calibrator(passes: int) -> None:
    """Confidence decides when `bayes` guesses and so what it sees: each pass plays by the last one's fit."""
    secrets = practice_rules(max(rounds for _, rounds in TABLES.values()))
    seen: dict[str, list[pd.DataFrame]] = {kind: [] for kind in TABLES}
    for number in range(passes):
        content, rng = json.loads(FITTED.read_text("utf-8")), np.random.default_rng(number)
        for kind, (mode, rounds) in TABLES.items():
            some = [secrets[i] for i in rng.permutation(len(secrets))[:rounds]]
            seen[kind].append(observe(mode, some, SEED + number))
            parts = zip(("rivals", "unknown"), fitted(pd.concat(seen[kind])).round(3).tolist(), strict=True)
            content[kind] = {part: dict(zip(SIGNS, row, strict=True)) for part, row in parts}
            print(
                f"pass {number + 1}, {kind}: {len(seen[kind][-1]):,} actions in {rounds:,} rounds", flush=True
            )
        FITTED.write_text(json.dumps(content, indent=1) + "\n", "utf-8")
        calibrator_for.cache_clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=1, help="of the calibrator's fit")
    fit_grammar()
    fit_calibrator(parser.parse_args().passes)
