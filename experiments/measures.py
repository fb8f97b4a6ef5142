"""The benchmark's single measurements. Each is taken in a fresh process, so that no cache flatters it."""

import contextlib
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import solver_ai
from solver_ai.support.extras import require

Value = TypeVar("Value")
SOLVER = [sys.executable, "-m", "solver_ai"]
WARM_UP_SEED = 10**6  # apart from the seeds measured, so that their rules and guesses are new


def fresh(measure: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
    """Take a measurement in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, *arguments, **options).result()


def yardstick(seconds: float) -> float:
    """H: rounds per CPU-second of OpenSpiel's `hearts`, stepped from Python with random moves."""
    game = require("pyspiel", "benchmark").load_game("hearts")
    start, rounds = time.process_time(), 0
    while (spent := time.process_time() - start) < seconds or not rounds:
        for _ in range(50):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))
        rounds += 50
    return rounds / spent


def speed(yardstick_seconds: float, **options: Any) -> dict[str, float]:
    """Rounds per CPU-second of a run that is stored and summarised, with H just before and after it."""
    from solver_ai.runs.experiment import load_experiment
    from solver_ai.runs.plan import make_plan
    from solver_ai.runs.runner import execute

    warm_up: dict[str, Any] = options | {"rounds": min(options["rounds"], 200), "seed": WARM_UP_SEED}
    solver_ai.summarize(solver_ai.run(**warm_up))
    # Only a secret with many rounds loads the kernels that make its automaton.
    solver_ai.run(rounds=200, rule="card.rank > 4", agents="random", mode="casual")
    start = time.process_time()
    plan = make_plan(*load_experiment(None, options))
    planning, before = time.process_time() - start, yardstick(yardstick_seconds)
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        [summary] = solver_ai.summarize(execute(plan, Path(folder)))
        rate = summary.rounds / (time.process_time() - start)
    h = (before + yardstick(yardstick_seconds)) / 2
    figures = {"h": h, "rate": rate, "ratio": rate / h, "planning": planning}
    figures |= {"solved": 100 * summary.solve_rate.mean, "cards": summary.mean_cards.mean}
    return figures | ({"score": summary.mean_score.mean} if summary.mean_score else {})


def steady_rate(**options: Any) -> float:
    """Rounds per clock second, from a tenth of the way into a stored run to the end of its summary."""
    marks: list[tuple[int, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        results = solver_ai.run(
            **options, out=folder, progress=lambda done, total: marks.append((done, time.perf_counter()))
        )
        solver_ai.summarize(results)
        end = time.perf_counter()
    done, start = next((mark for mark in marks[:-1] if mark[0] >= options["rounds"] / 10), marks[0])
    return (options["rounds"] - done) / (end - start)


def cost(command: list[str], environment: dict[str, str] | None = None) -> dict[str, float]:
    """A command's seconds on the clock and on the CPU, and the peak megabytes of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        clock = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise solver_ai.RunError(f"{' '.join(command)} ended with {process.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"clock": clock, "cpu": usage.ru_utime + usage.ru_stime, "peak": peak}


def cold_cost(command: list[str]) -> dict[str, float]:
    """The same with nothing in the cache."""
    with tempfile.TemporaryDirectory() as cache:
        return cost(command, os.environ | {"SOLVER_CACHE": cache})


def judging_times(count: int, seed: int) -> dict[str, float]:
    """CPU-seconds to judge `count` distinct parsed rules on 25 cards, by `judge_rules` and by a loop."""
    rng, conditions = random.Random(seed), [str(named.rule) for named in solver_ai.load_rules("eleusis-llm")]
    forms = ("({}) and ({})", "({}) or ({})", "if ({}) then ({}) else ({})")
    texts: dict[str, None] = {}
    while len(texts) < count:
        texts[rng.choice(forms).format(*rng.sample(conditions, 3))] = None
    rules = [solver_ai.parse_rule(text) for text in texts]
    secret = solver_ai.parse_rule("card.color != prev.color")
    layout = secret.judge(rng.sample(secret.deck.cards, 25))
    plays = [
        (card, layout.main_trail[: sum(layout.accepted[:turn])]) for turn, card in enumerate(layout.cards)
    ]
    solver_ai.judge_rules([secret], layout)  # both kernels are loaded before the clock starts
    secret.accepts(*plays[0])
    start = time.process_time()
    at_once = solver_ai.judge_rules(rules, layout)
    middle = time.process_time()
    one_by_one = [[rule.accepts(card, trail) for card, trail in plays] for rule in rules]
    seconds = {"call": middle - start, "loop": time.process_time() - middle}
    if at_once.tolist() != one_by_one:
        raise solver_ai.RunError("judge_rules and Rule.accepts disagree")
    return seconds


def compilations(arguments: list[str]) -> int:
    """How many functions a `solver` command compiles."""
    from numba.core import event

    from solver_ai.cli.main import main

    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(io.StringIO()),
        event.install_recorder("numba:compile") as recorder,
    ):
        if code := main([*arguments, "--out", folder]):
            raise solver_ai.RunError(f"solver {' '.join(arguments)} ended with {code}")
    return sum(compiling.is_start for _, compiling in recorder.buffer)
