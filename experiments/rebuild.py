"""Rebuild everything in `results/`: `python -m experiments.rebuild [PART ...]`."""

import argparse
import sys
import time
from importlib import import_module

from . import benchmark, build_guide
from .studies.common import RESULTS

STUDIES = (
    "ladder",
    "leaderboard",
    "imagination",
    "calibration",
    "ratings",
    "deducibility",
    "deduction",
    "brackets",
    "seats",
    "guessing",
    "worth",
    "swapping",
    "cooperative",
    "rulings",
    "language_models",
)
PARTS = ("guide", *STUDIES, "benchmark")  # the guide first: `ratings` rates its rules


def rebuild(part: str, workers: int | None) -> None:
    """Rebuild the files in `results/` of one of `PARTS`."""
    if part == "guide":
        build_guide.build(workers)
    elif part == "benchmark":
        benchmark.main(["--out", RESULTS.name])
    else:
        import_module(f".studies.{part}", __package__).study(workers)


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    """The parts to rebuild, and the workers. An unknown part or option ends the program."""
    parser = argparse.ArgumentParser(prog="python -m experiments.rebuild", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all")
    parser.add_argument("--workers", type=int, help="processes; all cores by default")
    given = parser.parse_args(arguments)
    for name in set(given.parts) - set(PARTS):
        parser.error(f"there is no part {name}")
    return given


if __name__ == "__main__":
    given = parse_arguments(sys.argv[1:])
    for name in given.parts or PARTS:
        start = time.monotonic()
        rebuild(name, given.workers)
        print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)
