"""Rebuild the rated rules that the difficulty model is fitted on: `python -m experiments.build_model`."""

from typing import Any

import pandas as pd

import solver_ai
from solver_ai.game.setup import HouseRules, Setup
from solver_ai.runs.workers import in_parallel
from solver_ai.studies.difficulty_model import RATED_RULES, features_of, shape_of
from solver_ai.studies.panel import play_panel

RULES = {"standard": 350, "shapes": 25, "iberian": 25}
SEED = 1000  # not one that the guide or the studies use
AT_ONCE = 25


def rated(rules: list[solver_ai.Rule]) -> list[dict[str, Any]]:
    """Each rule's difficulty from one wave of the panel, and its features."""
    deck = rules[0].deck
    setup = Setup(deck=deck, house_rules=HouseRules(judge="solved"))  # the verdict is no part of difficulty
    return [
        {"deck": deck.name, "rule": rule.text, "shape": shape_of(rule)}
        | {"difficulty": round(trial.mean("difficulty").mean, 1), **features_of(rule)}
        for rule, trial in zip(rules, play_panel(rules, setup, SEED, 100, solver_ai.Profile()), strict=True)
    ]


def build(workers: int | None = None) -> None:
    """Rate generated rules and store them."""
    lists = [[rule for _, rule in solver_ai.generate(n, seed=SEED, deck=deck)] for deck, n in RULES.items()]
    groups = [rules[start : start + AT_ONCE] for rules in lists for start in range(0, len(rules), AT_ONCE)]
    rows = [row for _, group in sorted(in_parallel(rated, groups, workers)) for row in group]
    pd.DataFrame(rows).to_csv(RATED_RULES, index=False, float_format="%g", lineterminator="\n")


if __name__ == "__main__":
    build()
