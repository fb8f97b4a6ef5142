"""The speed benchmark: `python -m experiments.benchmark [SECTION ...] [--out results]`.

Its yardstick H is the rounds per CPU-second of OpenSpiel's `hearts` stepped from Python, measured beside
every repeat. It needs the `benchmark` extra, Linux or macOS, and a quiet machine.
"""

import argparse
import json
import math
import os
import platform
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import solver_ai
from solver_ai.support.extras import require

from .learning_speed import ENVS, steps_per_second
from .measures import SOLVER, cold_cost, compilations, cost, fresh, judging_times, speed, steady_rate
from .profiling import rating_costs, shares_of_time
from .serving import answer_times

SPEED_RULES = str(Path(__file__).with_name("speed-rules.txt"))  # stay the same when the generator changes


class Figure(NamedTuple):
    """One value for each repeat, and the target for their mean."""

    name: str
    values: list[float]
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Effort:
    """How much to measure. Repeat `i` plays seed `i`."""

    repeats: int
    scale: float
    agent: str

    def rounds(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def speeds(self, rounds: int, **options: Any) -> dict[str, list[float]]:
        options = {"rounds": self.rounds(rounds), "agents": self.agent} | options
        runs = [fresh(speed, min(self.scale, 1), seed=seed, **options) for seed in range(self.repeats)]
        return {key: [run[key] for run in runs] for key in runs[0]}


def table(effort: Effort) -> list[Figure]:
    """The default table, with its turn log, and how well it plays."""
    fixed, generated = effort.speeds(10_000, rules=SPEED_RULES), effort.speeds(10_000)
    long, rounds = effort.speeds(50_000, rules=SPEED_RULES), effort.rounds(10_000)
    return [
        Figure("H, rounds per CPU-second", fixed["h"]),
        Figure(f"Default table, {rounds:,} rounds of `speed-rules.txt`: per CPU-second", fixed["rate"]),
        Figure("The same in H", fixed["ratio"], at_least=1.2),
        Figure(f"The same over {effort.rounds(50_000):,} rounds", long["ratio"], at_least=1.2),
        Figure("% solved", fixed["solved"], at_least=96),
        Figure(f"Default table, {rounds:,} rounds of generated rules: per CPU-second", generated["rate"]),
        Figure("The same in H", generated["ratio"]),
        Figure("% solved", generated["solved"]),
        Figure("Generating its 200 rules beforehand, CPU-seconds", generated["planning"]),
    ]


def engine(effort: Effort) -> list[Figure]:
    """The engine alone: random play in casual mode."""
    figures = []
    for log, target in (("rounds", 60), ("turns", 8)):
        runs = effort.speeds(500_000, agents="random", mode="casual", rules="eleusis-llm", log=log)
        name = f"Engine, `--log {log}`"
        figures += [
            Figure(f"{name}, {effort.rounds(500_000):,} rounds: per CPU-second", runs["rate"]),
            Figure(f"{name}, in H", runs["ratio"], at_least=target),
        ]
    return figures


def workers(effort: Effort) -> list[Figure]:
    """Two workers against one, on the default table."""
    options = {"rounds": effort.rounds(60_000), "agents": effort.agent}
    pairs = [
        [fresh(steady_rate, workers=count, seed=seed, **options) for count in (1, 2)]
        for seed in range(effort.repeats)
    ]
    command = [*SOLVER, "run", "--agent", effort.agent, "--rounds", str(effort.rounds(10_000))]
    short = [
        [cost([*command, "--seed", str(seed), *flags])["clock"] for flags in ([], ["--workers", "1"])]
        for seed in range(effort.repeats)
    ]
    return [
        Figure(
            "The default `solver run`, time over `--workers 1`", [own / one for own, one in short], at_most=1
        ),
        Figure(f"One worker, {options['rounds']:,} rounds: per second", [one for one, _ in pairs]),
        Figure("Two workers, as a multiple of one", [two / one for one, two in pairs], at_least=1.8),
    ]


def memory(effort: Effort) -> list[Figure]:
    """The whole of `solver run` in one process, summary included, at two lengths."""
    short, long = effort.rounds(100_000), effort.rounds(1_000_000)
    command = [*SOLVER, "run", "--workers", "1", "--agent", effort.agent]
    cost([*command, "--rounds", "200"])  # compiling takes memory of its own
    # From a small process, since a child's peak starts at its parent's size.
    pairs = [
        [fresh(cost, [*command, "--seed", str(seed), "--rounds", str(n)]) for n in (short, long)]
        for seed in range(effort.repeats)
    ]
    return [
        Figure(f"Peak MB at {short:,} rounds", [a["peak"] for a, _ in pairs], at_most=600),
        Figure(f"Peak MB at {long:,} rounds", [b["peak"] for _, b in pairs], at_most=600),
        Figure("Peak memory, long run over short", [b["peak"] / a["peak"] for a, b in pairs], at_most=1.25),
        Figure(
            "CPU time per round, long run over short",
            [b["cpu"] / long / (a["cpu"] / short) for a, b in pairs],
            at_most=1.1,
        ),
    ]


def startup(effort: Effort) -> list[Figure]:
    """What is paid before the first round."""
    run = ["run", "--workers", "1", "--agent", effort.agent]
    fresh(compilations, [*run, "--rounds", "200"])
    compiled = fresh(compilations, [*run, "--rounds", "200", "--seed", "1"])
    commands = {
        "import pandas": [sys.executable, "-c", "import pandas"],
        "import solver_ai": [sys.executable, "-c", "import solver_ai"],
        "solver --help": [*SOLVER, "--help"],
        "solver run --rounds 1": [*SOLVER, *run, "--rounds", "1"],
    }
    times = [{name: cost(line)["clock"] for name, line in commands.items()} for _ in range(effort.repeats)]
    return [
        *(Figure(f"`{name}`, seconds", [one[name] for one in times]) for name in commands),
        *(
            Figure(f"`{name}` over `import pandas`", [t[name] / t["import pandas"] for t in times], at_most=1)
            for name in ("import solver_ai", "solver --help")
        ),
        Figure("Functions compiled by a second run", [compiled], at_most=0),
    ]


def first_run(effort: Effort) -> list[Figure]:
    """`solver run --rounds 200` on an empty cache; against the `solver` in `SOLVER_BASELINE`, if set."""
    arguments, baseline = (
        ["run", "--agent", effort.agent, "--rounds", "200"],
        os.environ.get("SOLVER_BASELINE"),
    )
    runs = [cold_cost([*SOLVER, *arguments]) for _ in range(effort.repeats)]
    figures = [
        Figure("First `solver run --rounds 200`, seconds", [run["clock"] for run in runs]),
        Figure("The same, CPU-seconds", [run["cpu"] for run in runs]),
    ]
    if baseline:
        ratios = [run["clock"] / cold_cost([baseline, *arguments])["clock"] for run in runs]
        figures.append(Figure("The first run's time, over the baseline's", ratios, at_most=0.4))
    return figures


def vector(effort: Effort) -> list[Figure]:
    """The vector environment against the PettingZoo one, in solo mode with random moves."""
    runs = [fresh(steps_per_second, effort.rounds(400), seed) for seed in range(effort.repeats)]
    return [
        Figure("PettingZoo environment: steps per CPU-second", [run["single"] for run in runs]),
        Figure(f"Vector environment of {ENVS:,}: steps per CPU-second", [run["vector"] for run in runs]),
        Figure("The vector, as a multiple", [run["vector"] / run["single"] for run in runs], at_least=50),
        Figure("The same with guesses built at random", [run["built"] / run["single"] for run in runs]),
    ]


def rating(effort: Effort) -> list[Figure]:
    """What it costs to rate one rule by itself, against 5,000 rounds of the default table."""
    runs = [fresh(rating_costs, effort.rounds(5_000), seed) for seed in range(effort.repeats)]
    return [
        Figure("Rating one rule, CPU-seconds: mean of 12 generated", [run["mean"] for run in runs]),
        Figure("The dearest of them, over 5,000 default rounds", [run["worst"] for run in runs], at_most=1),
    ]


def judging(effort: Effort) -> list[Figure]:
    """Many parsed rules on a layout of 25 cards: one call against a loop over `Rule.accepts`."""
    count = effort.rounds(10_000)
    runs = [fresh(judging_times, count, seed) for seed in range(effort.repeats)]
    return [
        Figure(
            f"`judge_rules`, {count:,} rules on 25 cards: CPU-milliseconds", [1e3 * r["call"] for r in runs]
        ),
        Figure(
            "A loop over `Rule.accepts`, as a multiple", [r["loop"] / r["call"] for r in runs], at_least=20
        ),
    ]


def serving(effort: Effort) -> list[Figure]:
    """How soon `solver serve` answers a move, with one table in play and with fifty."""
    crowds = {1: 9 * effort.scale, 50: 16 * effort.scale}
    runs = list(zip(*answer_times(crowds, effort.repeats, effort.agent), strict=True))
    return [
        Figure("A move's answer at one table: 95th percentile, milliseconds", [1e3 * one for one, _ in runs]),
        Figure("The same with 50 tables in play", [1e3 * many for _, many in runs]),
        Figure("50 tables, as a multiple of one", [many / one for one, many in runs], at_most=10),
    ]


def profile(effort: Effort) -> list[Figure]:
    """Where the default table's time goes, once the guesses that recur have been met."""
    runs = [fresh(shares_of_time, effort.rounds(10_000), seed) for seed in range(effort.repeats)]
    return [Figure(name, [run[name] for run in runs]) for name in runs[0]]


# Each section, and how often it is repeated unless told otherwise.
SECTIONS: dict[str, tuple[Callable[[Effort], list[Figure]], int]] = {
    "table": (table, 3),
    "engine": (engine, 5),
    "workers": (workers, 3),
    "memory": (memory, 1),
    "startup": (startup, 5),
    "first-run": (first_run, 2),
    "vector": (vector, 5),
    "rating": (rating, 3),
    "judging": (judging, 5),
    "serving": (serving, 3),
    "profile": (profile, 3),
}


def record(figure: Figure) -> dict[str, Any]:
    """A figure with its mean, its 95% interval over the repeats, and whether the mean meets its target."""
    mean, low, high, _ = solver_ai.estimate(figure.values)
    low = 0.0 if low < 0 <= min(figure.values) else low  # no time, size or ratio is negative
    high = min(high, 100.0) if figure.name.startswith("%") else high
    target, met = None, None
    if figure.at_least is not None:
        target, met = f"at least {figure.at_least}", mean >= figure.at_least
    if figure.at_most is not None:
        target, met = f"at most {figure.at_most}", mean <= figure.at_most
    summary = {"mean": mean, "ci": None if math.isnan(low) else [low, high], "target": target, "met": met}
    return {"name": figure.name, **summary, "values": figure.values}


def markdown(sections: dict[str, Any]) -> str:
    """Every section's figures as one table."""

    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    lines = ["| Figure | Mean | 95% interval | Repeats | Target |", "|---|--:|--:|--:|---|"]
    for one in (figure for section in sections.values() for figure in section["figures"]):
        interval = " to ".join(map(number, one["ci"] or ()))
        target = f"{one['target']}: {'met' if one['met'] else '**missed**'}" if one["target"] else ""
        lines.append(
            f"| {one['name']} | {number(one['mean'])} | {interval} | {len(one['values'])} | {target} |"
        )
    sources = dict.fromkeys(f"`{s['command']}` on {s['machine']}" for s in sections.values())
    return "\n".join([*lines, "", f"From {'; '.join(sources)}.", ""])


def machine() -> str:
    """The hardware and the versions."""
    details = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    processor = next(iter(re.findall(r"model name\s*: (.*)", details)), platform.machine())
    versions = f"Python {platform.python_version()}, solver-investigator {solver_ai.__version__}"
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, {versions}"


def main(arguments: list[str]) -> None:
    """Measure the chosen sections, print them, and perhaps store them."""
    parser = argparse.ArgumentParser(prog="python -m experiments.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    parser.add_argument("--repeats", type=int, help="default: each section's own")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="multiplies the rounds; 0.1 for a quick look"
    )
    parser.add_argument("--agent", default="bayes", help="who sits at the default table")
    parser.add_argument(
        "--out", type=Path, help="the folder in which to update benchmark.json and benchmark.md"
    )
    given = parser.parse_args(arguments)
    for name in set(given.sections) - SECTIONS.keys():
        parser.error(f"there is no section {name}; use {', '.join(SECTIONS)}")
    if not 0 < given.scale < math.inf or (given.repeats is not None and given.repeats < 1):
        parser.error("--repeats and --scale must be above 0")
    if {"table", "engine"} & set(given.sections or SECTIONS):
        require("pyspiel", "benchmark")
    measured = {}
    for name in given.sections or SECTIONS:
        print(f"Measuring {name}", file=sys.stderr)
        section, repeats = SECTIONS[name]
        figures = section(Effort(given.repeats or repeats, given.scale, given.agent))
        command = " ".join([parser.prog, *arguments])
        measured[name] = {"command": command, "machine": machine(), "figures": list(map(record, figures))}
        if given.out:
            save(given.out, measured)
    print(markdown(measured))


def save(folder: Path, measured: dict[str, Any]) -> None:
    """Store the sections measured, and keep the others."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "benchmark.json"
    known = (json.loads(file.read_text()) if file.exists() else {}) | measured
    sections = {name: known[name] for name in SECTIONS if name in known}
    file.write_text(json.dumps(sections, indent=1) + "\n")
    file.with_suffix(".md").write_text(markdown(sections))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except solver_ai.SolverError as error:
        sys.exit(f"error: {error}")
