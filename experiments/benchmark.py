"""The speed benchmark: `python -m experiments.benchmark [SECTION ...] [--baseline PYTHON] [--out results]`.

With a baseline, each measurement is taken under both installations in turn, and the two are compared.
It needs Linux or macOS, and a quiet machine.
"""

import argparse
import json
import math
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import solver_ai

from . import measures
from .calls import CALLS, COMMANDS, call_times, command_names, command_time
from .learning_speed import ENVS, steps_per_second, text_steps_per_second
from .measures import Installation, command_cost
from .serving import answer_times

SPEED_RULES = str(Path(__file__).with_name("speed-rules.txt"))  # stay the same when the generator changes
PROGRAM = "python -m experiments.benchmark"
SUITES = ("published", "novel-practice")
TUNED = (
    "`bayes` was fitted or tuned on `speed-rules.txt`, `published` and `novel-practice`, "
    "so the shares solved there flatter it."
)
Runs = list[list[Any]]  # [installation, repeat] measurements; ours come first


class Figure(NamedTuple):
    """One value for each repeat, or each rule, and the baseline's beside them."""

    name: str
    values: Sequence[float]
    baseline: Sequence[float] = ()


@dataclass(frozen=True)
class Effort:
    """What the benchmark measures, and how much. Repeat `i` plays seed `i`."""

    installations: list[Installation]
    repeats: int
    scale: float
    agent: str
    rule_files: list[str]

    def rounds(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def runs(self, take: Callable[[Installation, int], Any]) -> Runs:
        """The installations take turns, so that a change in the machine's load falls on both."""
        taken = [[take(one, seed) for one in self.installations] for seed in range(self.repeats)]
        return [list(own) for own in zip(*taken, strict=True)]

    def speeds(self, **options: Any) -> Runs:
        options = {"agents": self.agent} | options
        return self.runs(lambda one, seed: one.take(measures.speed, seed=seed, **options))

    def commands(self, *arguments: str) -> Runs:
        """The costs of `solver run`."""
        command = "run", "--agent", self.agent, *arguments
        return self.runs(lambda one, seed: one.take(command_cost, *command, "--seed", str(seed)))

    def without_baseline(self) -> "Effort":
        return replace(self, installations=self.installations[:1])


def figure(name: str, runs: Runs, key: str | int, unit: float = 1) -> Figure:
    """The figure that one key of each measurement makes, in the given unit."""
    return Figure(name, *([run[key] / unit for run in own] for own in runs))


def quotient(name: str, above: Figure, below: Figure) -> Figure:
    """One figure over another, repeat by repeat."""
    pairs = (above.values, below.values), (above.baseline, below.baseline)
    return Figure(name, *(np.divide(*pair).tolist() for pair in pairs if all(pair)))


def solved(runs: Runs) -> Figure:
    """The share of rounds solved, by rule, so that its interval treats the rules as a sample."""
    return Figure("% solved", *(np.mean([run["solved"] for run in own], axis=0).tolist() for own in runs))


def table(effort: Effort) -> Iterator[Figure]:
    """The default table, with its turn log, and how well it plays."""
    rounds = effort.rounds(10_000)
    whole = effort.commands("--workers", "1", "--rules", SPEED_RULES, "--rounds", str(rounds))
    alone = effort.speeds(rules=SPEED_RULES, rounds=rounds)
    yield figure(
        f"`solver run --workers 1`, {rounds:,} rounds of `speed-rules.txt`: CPU-seconds", whole, "cpu"
    )
    yield figure("Its rounds alone, CPU-seconds", alone, "cpu")
    yield solved(alone)


def suites(effort: Effort) -> Iterator[Figure]:
    """The default table and solo mode on other rules."""
    for rules in (*SUITES, *effort.rule_files):
        for name, mode, rounds in (("Default table", "competitive", 3_000), ("Solo", "solo", 400)):
            rounds = effort.rounds(rounds)
            runs = effort.speeds(rules=rules, mode=mode, rounds=rounds)
            title = f"{name}, {rounds:,} rounds of `{Path(rules).name}`: CPU-milliseconds a round"
            yield figure(title, runs, "cpu", rounds / 1e3)
            yield solved(runs)


def engine(effort: Effort) -> Iterator[Figure]:
    """The engine alone: random play in casual mode."""
    rounds = effort.rounds(500_000)
    for log in ("rounds", "turns"):
        runs = effort.speeds(agents="random", mode="casual", rules="eleusis-llm", log=log, rounds=rounds)
        title = f"Engine, `--log {log}`, {rounds:,} rounds: CPU-microseconds a round"
        yield figure(title, runs, "cpu", rounds / 1e6)


def workers(effort: Effort) -> Iterator[Figure]:
    """Two workers against one, on the default table."""
    ours, short, long = effort.without_baseline(), str(effort.rounds(10_000)), effort.rounds(40_000)
    usual, alone = (
        figure("", ours.commands("--rounds", short, *flags), "clock") for flags in ([], ["--workers", "1"])
    )
    yield quotient("The default `solver run`, time over `--workers 1`", usual, alone)

    def rates(count: int) -> Runs:
        options = {"workers": count, "rounds": long, "agents": effort.agent}
        return ours.runs(lambda one, seed: one.take(measures.steady_rate, seed=seed, **options))

    yield (one := Figure(f"One worker, {long:,} rounds: per second", *rates(1)))
    yield quotient("Two workers, as a multiple of one", Figure("", *rates(2)), one)


def memory(effort: Effort) -> Iterator[Figure]:
    """The whole of `solver run` in one process, at two lengths. The baseline is spared the longer."""
    peaks, times = [], []
    for rounds, who in ((effort.rounds(10**5), effort), (effort.rounds(10**6), effort.without_baseline())):
        runs = who.commands("--workers", "1", "--rounds", str(rounds))
        peaks.append(figure(f"Peak MB at {rounds:,} rounds", runs, "peak"))
        times.append(figure("", runs, "cpu", rounds))
    yield from peaks
    yield quotient("Peak memory, long run over short", peaks[1], peaks[0])
    yield quotient("CPU time per round, long run over short", times[1], times[0])


def startup(effort: Effort) -> Iterator[Figure]:
    """The time of importing the package, of `--help`, and of a run of one round."""
    runs = {
        "import pandas": effort.runs(lambda one, _: one.take(measures.import_cost, "pandas")),
        "import solver_ai": effort.runs(lambda one, _: one.take(measures.import_cost, "solver_ai")),
        "solver --help": effort.runs(lambda one, _: one.take(command_cost, "--help")),
        "solver run --rounds 1": effort.commands("--workers", "1", "--rounds", "1"),
    }
    for name, own in runs.items():
        yield figure(f"`{name}`, CPU-seconds", own, "cpu")


def first_run(effort: Effort) -> Iterator[Figure]:
    """`solver run --rounds 200` on an empty cache."""
    command = "run", "--agent", effort.agent, "--rounds", "200"
    runs = effort.runs(lambda one, _: one.take(measures.cold_cost, *command))
    yield figure("First `solver run --rounds 200`, seconds", runs, "clock")
    yield figure("The same, CPU-seconds", runs, "cpu")
    yield figure("Kernels and libraries that a second run makes", runs[:1], "added")


def vector(effort: Effort) -> Iterator[Figure]:
    """The vector and text environments against the PettingZoo one, in solo mode with random moves."""
    runs = effort.runs(lambda one, seed: one.take(steps_per_second, effort.rounds(400), seed))
    yield (single := figure("PettingZoo environment: steps per CPU-second", runs, "single"))
    yield (many := figure(f"Vector environment of {ENVS:,}: steps per CPU-second", runs, "vector"))
    yield quotient("The vector, as a multiple", many, single)
    yield quotient("The same with guesses built at random", figure("", runs, "built"), single)
    steps = effort.rounds(8_000)
    runs = effort.without_baseline().runs(lambda one, seed: one.take(text_steps_per_second, steps, seed))
    yield (text := figure("`text_env`: steps per CPU-second", runs, "text"))
    yield quotient(
        "`text_env`, as a multiple of the PettingZoo environment", text, figure("", runs, "single")
    )


def judging(effort: Effort) -> Iterator[Figure]:
    """Many parsed rules on a layout of 25 cards: one call against a loop over `Rule.accepts`."""
    count = effort.rounds(10_000)
    runs = effort.runs(lambda one, seed: one.take(measures.judging_times, count, seed))
    yield (
        call := figure(f"`judge_rules`, {count:,} rules on 25 cards: CPU-milliseconds", runs, "call", 1e-3)
    )
    yield quotient("A loop over `Rule.accepts`, as a multiple", figure("", runs, "loop", 1e-3), call)


def serving(effort: Effort) -> Iterator[Figure]:
    """How soon `solver serve` answers a move, with one table in play and with fifty."""
    crowds = {1: 9 * effort.scale, 50: 16 * effort.scale}
    one, many = (1e3 * np.array(answer_times(crowds, effort.repeats, effort.agent))).tolist()
    yield Figure("A move's answer at one table: 95th percentile, milliseconds", one)
    yield Figure("The same with 50 tables in play", many)
    yield Figure("50 tables, as a multiple of one", np.divide(many, one).tolist())


def commands(effort: Effort) -> Iterator[Figure]:
    """Every command on a small input and a large one, start-up included."""
    known = effort.installations[-1].take(command_names)  # the baseline may lack some

    def times(name: str, size: int) -> Runs:
        compared = effort if name.split()[0] in known else effort.without_baseline()
        return compared.runs(lambda one, _: one.take(command_time, name, size))

    for name, case in COMMANDS.items():
        for size in case.sizes(effort.scale):
            yield Figure(f"`solver {name}`, {case.unit}: {size:,}. CPU-seconds", *times(name, size))


def calls(effort: Effort) -> Iterator[Figure]:
    """Each public call that no command stands for, at two sizes. The small one pays for the first use."""

    def times(name: str, sizes: list[int]) -> Runs:
        return effort.runs(lambda one, _: one.take(call_times, name, sizes))

    for name, case in CALLS.items():
        runs = times(name, sizes := case.sizes(effort.scale))
        for place, size in enumerate(sizes):
            yield figure(f"{name}, {case.unit}: {size:,}. CPU-seconds", runs, place)


# Each section, and how often it is repeated unless told otherwise.
SECTIONS: dict[str, tuple[Callable[[Effort], Iterator[Figure]], int]] = {
    "table": (table, 3),
    "suites": (suites, 3),
    "engine": (engine, 3),
    "workers": (workers, 2),
    "memory": (memory, 1),
    "startup": (startup, 3),
    "first-run": (first_run, 1),
    "vector": (vector, 2),
    "judging": (judging, 2),
    "serving": (serving, 3),
    "commands": (commands, 1),
    "calls": (calls, 1),
}


def record(figure: Figure) -> dict[str, Any]:
    """A figure with its mean and 95% interval, and how it stands to the baseline's."""
    name, values, baseline = figure
    share = name.startswith("%")
    found = {"name": name, **_summary(values, 0, 100 if share else math.inf), "values": values}
    if not baseline:
        return found
    paired = _summary(np.subtract(values, baseline), -100, 100) if share else _ratio(values, baseline)
    return found | {"baseline": baseline, "difference" if share else "ratio": paired}


def _summary(values: Any, least: float, most: float) -> dict[str, Any]:
    mean, low, high, _ = solver_ai.estimate(values)
    return {"mean": mean, "ci": None if math.isnan(low) else [max(low, least), min(high, most)]}


def _ratio(values: Sequence[float], baseline: Sequence[float]) -> dict[str, Any]:
    """The geometric mean of the paired ratios, which treats both installations alike."""
    logs = _summary(np.log(np.divide(values, baseline)), -math.inf, math.inf)
    return {"mean": math.exp(logs["mean"]), "ci": logs["ci"] and np.exp(logs["ci"]).tolist()}


def markdown(sections: dict[str, Any]) -> str:
    """Every section's figures as one table."""
    lines = ["| Figure | Mean (95% interval) | Baseline | Over the baseline | n |", "|---|--:|--:|--:|--:|"]
    for one in (figure for section in sections.values() for figure in section["figures"]):
        baseline = against = ""
        if "baseline" in one:
            baseline = _number(np.mean(one["baseline"]))
            against = f"× {_shown(one['ratio'])}" if "ratio" in one else f"{_shown(one['difference'])} points"
        lines.append(f"| {one['name']} | {_shown(one)} | {baseline} | {against} | {len(one['values'])} |")
    sources = dict.fromkeys(f"`{s['command']}` on {s['machine']}" for s in sections.values())
    return "\n".join([*lines, "", TUNED, "", f"From {'; '.join(sources)}.", ""])


def _shown(summary: dict[str, Any]) -> str:
    interval = f" ({' to '.join(map(_number, summary['ci']))})" if summary["ci"] else ""
    return _number(summary["mean"]) + interval


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def machine() -> str:
    """The hardware and the versions."""
    details = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    processor = next(iter(re.findall(r"model name\s*: (.*)", details)), platform.machine())
    versions = f"Python {platform.python_version()}, solver-investigator {solver_ai.__version__}"
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, {versions}"


def main(arguments: list[str]) -> None:
    """Measure the chosen sections, print them, and perhaps store them."""
    given, measured = parse_arguments(arguments), {}
    if given.baseline and not shutil.which(given.baseline):
        raise solver_ai.InputError(f"there is no program {given.baseline}")
    for file in given.rules:
        if not os.path.isfile(file):
            raise solver_ai.InputError(f"there is no file {file}")
    # The record names no folder of this machine.
    named = (Path(word).name if os.path.isabs(word) else word for word in arguments)
    about = {"command": " ".join([PROGRAM, *named]), "machine": machine()}
    with tempfile.TemporaryDirectory() as folder:
        cache = solver_ai.cache_folder().absolute()
        installations = [Installation(sys.executable, cache, Path(folder, "ours"))]
        if given.baseline:
            # Not `realpath`: following the link would leave its virtual environment.
            python = os.path.abspath(shutil.which(given.baseline) or "")
            installations.append(Installation(python, Path(f"{cache}-baseline"), Path(folder, "baseline")))
        files = [os.path.abspath(file) for file in given.rules]
        for name in given.sections or SECTIONS:
            section, repeats = SECTIONS[name]
            start = time.monotonic()
            figures = section(
                Effort(installations, given.repeats or repeats, given.scale, given.agent, files)
            )
            measured[name] = about | {"figures": list(map(record, figures))}
            print(f"Measured {name} in {time.monotonic() - start:.0f} s", file=sys.stderr)
            if given.out:
                save(given.out, measured)
    print(markdown(measured))


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    """The benchmark's options. An unknown section or option ends the program."""
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    add("--baseline", metavar="PYTHON", help="the Python of another installation, to compare with")
    add("--rules", action="append", default=[], metavar="FILE", help="more rules for `suites`; repeat it")
    add("--repeats", type=int, help="default: each section's own")
    add("--scale", type=float, default=1.0, help="multiplies rounds and large inputs; 0.1 for a quick look")
    add("--agent", default="bayes", help="who sits at the default table")
    add("--out", type=Path, help="the folder in which to update benchmark.json and benchmark.md")
    given = parser.parse_args(arguments)
    for name in set(given.sections) - SECTIONS.keys():
        parser.error(f"there is no section {name}; use {', '.join(SECTIONS)}")
    if not 0 < given.scale < math.inf or (given.repeats is not None and given.repeats < 1):
        parser.error("--repeats and --scale must be above 0")
    return given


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
