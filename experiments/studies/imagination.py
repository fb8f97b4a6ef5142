"""How `bayes` does on rules that its prior never saw, and with a Master who slips."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import GroupKFold

import solver_ai
from solver_ai import Grammar, estimate

from ..fit_prior import peoples_rules
from .common import row, write

ROUNDS_PER_RULE, SEED = 10, 7
FOLDS = 4  # of whole sources
Row = dict[str, Any]


def study(workers: int | None) -> None:
    def play(rules: Any, mode: str, each: int = ROUNDS_PER_RULE, **options: Any) -> solver_ai.Results:
        rounds = each * len(rules)
        return solver_ai.run(rules=rules, mode=mode, rounds=rounds, seed=SEED, workers=workers, **options)

    strength, novel = list[Row](), solver_ai.load_rules("novel")
    for mode in ("solo", "competitive"):
        strength += _strength(play(novel, mode, 4).rounds, rules="novel", mode=mode)
    slipping = play(solver_ai.load_rules("eleusis-llm"), "solo", house_rules={"slip_rate": 0.05}).rounds
    strength += _strength(slipping, rules="eleusis-llm, 5% of cards misjudged", mode="solo")
    people, left_out = peoples_rules(), []
    with tempfile.TemporaryDirectory() as folder:
        for number, (others, fold) in enumerate(GroupKFold(FOLDS).split(people, groups=people.source)):
            own = people.iloc[fold]
            Grammar.fit(people.rule.iloc[others]).save(prior := Path(folder, f"{number}.json"))
            agent, kind = f"bayes,prior={prior}", own.suite.replace("more-published", "published")
            left_out += [
                play(rules.tolist(), "solo", agents=agent).rounds.assign(suite=suite)
                for suite, rules in own.rule.groupby(kind)
            ]
    for suite, rounds in pd.concat(left_out).groupby("suite"):
        strength += _strength(rounds, rules=f"{suite}, its source left out", mode="solo")
    write("imagination", strength)


def _strength(rounds: pd.DataFrame, **names: str) -> Iterator[Row]:
    yield row(estimate(rounds.solved, rounds.rule), **names, measure="solved")
    if rounds.score.notna().all():
        yield row(estimate(rounds.score.astype(float), rounds.rule), **names, measure="score")
