"""The benchmark's single measurements, and the installations that take them.

They use only the public API and the command line, so that any release can take them.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import solver_ai

SOLVER = [sys.executable, "-m", "solver_ai"]
WARM_UP_SEED = 10**6  # apart from the seeds measured, so that their deals are new
MOST_TRIES = 3
ANSWER = "answer.json"


class Installation:
    """A Python with `solver_ai`, its cache, and a folder for its inputs."""

    def __init__(self, python: str, cache: Path, folder: Path) -> None:
        self.python, self.cache, self.folder = python, cache, folder
        # Only this package is put on its path. The whole clone would bring our `solver_ai` along.
        folder.mkdir()
        (folder / __package__).symlink_to(Path(__file__).parent)

    def take(self, measure: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """A measurement from a fresh process. One that had to fill the cache is taken again."""
        request = json.dumps([measure.__module__, measure.__name__, arguments, options])
        command = [self.python, "-m", __name__, request]
        environment = os.environ | {"SOLVER_CACHE": str(self.cache)}
        for _ in range(MOST_TRIES):
            before = cached_files(self.cache)
            if subprocess.run(command, cwd=self.folder, env=environment).returncode:
                raise solver_ai.RunError(f"{measure.__name__} failed under {self.python}")
            if cached_files(self.cache) <= before:
                return json.loads((self.folder / ANSWER).read_text())
        raise solver_ai.RunError(f"{measure.__name__} keeps adding to the cache {self.cache}")


def cached_files(cache: Path) -> set[Path]:
    """The compiled kernels and the libraries in a cache."""
    return {*cache.rglob("*.nbc"), *cache.glob("*.npz")}


def seconds(work: Callable[[], object]) -> float:
    """The CPU time of some work."""
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(**options: Any) -> dict[str, Any]:
    """The CPU time of a run that is stored and summarised, without start-up, and [rule] the % solved."""
    if options.get("mode") == "solo" and "guess_test" in dict(solver_ai.Game("true").setup.house_rules):
        options["house_rules"] = {"guess_test": "from_trail"}  # as releases without that house rule judge
    warm_up: dict[str, Any] = options | {
        "rounds": min(options["rounds"] // 10 + 1, 200),
        "seed": WARM_UP_SEED,
    }
    solver_ai.summarize(solver_ai.run(**warm_up))
    # Only a secret with many rounds loads the kernels that make its automaton.
    solver_ai.run(rounds=200, rule="card.rank > 4", agents="random", mode="casual")
    with tempfile.TemporaryDirectory() as folder:
        cpu = seconds(lambda: solver_ai.summarize(solver_ai.run(**options, out=folder)))
        rounds = solver_ai.load(folder).table("rounds", ["rule", "solved"])
    solved = rounds.groupby("rule", observed=True, sort=False).solved.mean()
    return {"cpu": cpu, "solved": (100 * solved).tolist()}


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
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=quiet, stdout=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        clock = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise solver_ai.RunError(f"{' '.join(command)} ended with {process.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"clock": clock, "cpu": usage.ru_utime + usage.ru_stime, "peak": peak}


def command_cost(*arguments: str) -> dict[str, float]:
    """The `cost` of a `solver` command."""
    return cost([*SOLVER, *arguments])


def cold_cost(*arguments: str) -> dict[str, float]:
    """The `cost` of a `solver` command on an empty cache, and how many files a second run adds to it."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"SOLVER_CACHE": cache}
        first, before = cost([*SOLVER, *arguments], environment), cached_files(Path(cache))
        cost([*SOLVER, *arguments, "--seed", "1"], environment)
        return first | {"added": len(cached_files(Path(cache)) - before)}


def import_cost(module: str) -> dict[str, float]:
    """The `cost` of a Python that only imports a module."""
    return cost([sys.executable, "-c", f"import {module}"])


def distinct_rules(count: int, seed: int = 0) -> list[str]:
    """The texts of many rules, joined from those of a suite."""
    rng, conditions = random.Random(seed), [str(named.rule) for named in solver_ai.load_rules("eleusis-llm")]
    forms = ("({}) and ({})", "({}) or ({})", "if ({}) then ({}) else ({})")
    texts: dict[str, None] = {}
    while len(texts) < count:
        texts[rng.choice(forms).format(*rng.sample(conditions, 3))] = None
    return list(texts)


def judging_times(count: int, seed: int) -> dict[str, float]:
    """CPU-seconds to judge `count` distinct parsed rules on 25 cards, by `judge_rules` and by a loop."""
    rng, rules = random.Random(seed), [solver_ai.parse_rule(text) for text in distinct_rules(count, seed)]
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
    times = {"call": middle - start, "loop": time.process_time() - middle}
    if at_once.tolist() != one_by_one:
        raise solver_ai.RunError("judge_rules and Rule.accepts disagree")
    return times


if __name__ == "__main__":
    module, name, arguments, options = json.loads(sys.argv[1])
    Path(ANSWER).write_text(json.dumps(getattr(import_module(module), name)(*arguments, **options)))
