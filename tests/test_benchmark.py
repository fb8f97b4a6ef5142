"""How the speed benchmark takes and reports its figures."""

import json
import sys
from pathlib import Path

from experiments import measures
from experiments.benchmark import Figure, markdown, quotient, record
from experiments.calls import COMMANDS
from solver_ai.cli.main import app


def test_an_interval_stays_in_the_possible_range():
    assert record(Figure("% solved", [2.0, 99.0]))["ci"] == [0, 100]
    assert record(Figure("Rounds per second", [2.0, 99.0]))["ci"][1] > 100


def test_a_time_is_compared_as_a_ratio_and_a_share_as_a_difference():
    figures = [Figure("Seconds", [1.0, 4.0], [2.0, 8.0]), Figure("% solved", [90.0, 70.0], [91.0, 71.0])]
    table = markdown({"one": {"command": "", "machine": "", "figures": list(map(record, figures))}})
    assert "| 5 | × 0.5 (0.5 to 0.5) | 2 |" in table
    assert "| 81 | -1 (-1 to -1) points | 2 |" in table


def test_the_committed_table_is_that_of_the_committed_figures():
    figures = Path(__file__).parents[1] / "results" / "benchmark.json"
    assert figures.with_suffix(".md").read_text("utf-8") == markdown(json.loads(figures.read_text("utf-8")))


def test_a_quotient_has_a_baseline_only_if_both_figures_do():
    both, ours = Figure("", [6.0], [8.0]), Figure("", [2.0])
    assert quotient("", both, both) == Figure("", [1.0], [1.0])
    assert quotient("", both, ours) == Figure("", [3.0])


def test_every_command_is_timed():
    timed = {name.split()[0] for name in COMMANDS} | {"serve"}
    assert timed == {command.name for command in app.registered_commands}


def test_a_measurement_that_fills_the_cache_is_taken_again(tmp_path):
    installation = measures.Installation(sys.executable, tmp_path / "cache", tmp_path / "work")
    (tmp_path / "cache").mkdir()
    compile_once = (
        "import os, pathlib; pathlib.Path(os.environ['SOLVER_CACHE'], 'kernel.nbc').touch();"
        f"open({str(tmp_path / 'tries')!r}, 'a').write('x')"
    )
    installation.take(measures.cost, [sys.executable, "-c", compile_once])
    assert (tmp_path / "tries").read_text() == "xx"
