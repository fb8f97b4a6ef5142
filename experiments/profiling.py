"""The benchmark's measures of where time goes, and of what a rating costs."""

import gc
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numba
import numpy as np

import solver_ai
from solver_ai.game.batch import Batch
from solver_ai.inference import belief, counsel, evidence, posterior, wording
from solver_ai.runs import shards
from solver_ai.runs.experiment import load_experiment
from solver_ai.runs.plan import make_plan
from solver_ai.runs.runner import execute
from solver_ai.support.kernels import Array, popcount

# Each part, and the functions whose time is counted toward it; a part called by another counts for the outer.
PARTS: dict[str, list[tuple[Any, str]]] = {
    "hypothesis updates and class mass": [(posterior, "update"), (belief, "accept_chances")],
    "proposers": [(counsel.Counsel, "give")],
    "wording guesses and reading them": [(wording.Wording, "rules"), (evidence.Evidence, "read")],
    "the Master's answers": [(Batch, "_feedback")],
    "the table's verdict": [(shards, "score")],
    "logging to Parquet": [(shards, "rounds_table"), (shards, "turns_table"), (shards, "_encoded")],
}


def seconds(work: Callable[[], object]) -> float:
    """The CPU time of some work."""
    start = time.process_time()
    work()
    return time.process_time() - start


def rating_costs(rounds: int, seed: int) -> dict[str, float]:
    """The CPU time of rating generated rules one at a time, and the worst against a run's."""
    solver_ai.rate([rule for _, rule in solver_ai.generate(20, seed=99)], precision=100)
    plan = make_plan(*load_experiment(None, {"rounds": rounds, "seed": seed}))
    table = seconds(lambda: execute(plan))
    costs = [seconds(lambda rule=rule: solver_ai.rate(rule)) for _, rule in solver_ai.generate(12, seed=seed)]  # type: ignore[misc]
    return {"mean": float(np.mean(costs)), "worst": max(costs) / table}


def shares_of_time(rounds: int, seed: int) -> dict[str, float]:
    """Each part's share of a run, and the cost of a card set against this machine's popcount rate."""
    plan = make_plan(*load_experiment(None, {"rounds": rounds, "seed": seed}))
    execute(plan)
    plan = replace(plan, cells=(replace(plan.cells[0], seed=seed + 1),))  # the same rules on new deals
    gc.collect()  # or a rare full collection may land in this short run
    spent: Counter[str] = Counter()
    running: list[str] = []

    def timed(part: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            start = time.process_time_ns()
            running.append(part)
            result = function(*arguments, **options)
            running.pop()
            spent[part] += 0 if running else time.process_time_ns() - start
            return result

        return call

    for part, functions in PARTS.items():
        for owner, name in functions:
            setattr(owner, name, timed(part, getattr(owner, name)))
    start, results = time.process_time_ns(), execute(plan)
    total, cards = time.process_time_ns() - start, results.rounds.cards.sum()
    rate, per_card = popcount_rate(), spent[next(iter(PARTS))] / cards
    return {
        **{f"% of time: {part}": 100 * spent[part] / total for part in PARTS},
        "% of time: the engine and the rest": 100 * (1 - spent.total() / total),
        "Hypothesis update, microseconds per card": per_card / 1e3,
        "Popcount limit, words per nanosecond": rate,
        "Words that could be ANDed and counted in one update": rate * per_card,
    }


def popcount_rate() -> float:
    """Words per nanosecond of AND and popcount over bit sets that fit the cache."""

    @numba.njit
    def count(one: Array, other: Array, passes: int) -> int:
        total = 0
        for turn in range(passes):
            for word in range(len(one)):
                total += popcount(one[word] & other[word] ^ turn)
        return total

    one, other = np.random.default_rng(0).integers(0, 2**62, (2, 2048))
    count(one, other, 1)
    return len(one) * 500_000 / seconds(lambda: count(one, other, 500_000)) / 1e9
