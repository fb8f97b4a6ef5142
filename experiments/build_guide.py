"""Rebuild the guide under results/ and the suite `guide`: `python -m experiments.build_guide`."""

import argparse
import csv
from pathlib import Path

import solver_ai

ROOT = Path(__file__).parent.parent
RESULTS, SUITE = ROOT / "results", ROOT / "solver_ai" / "masters" / "suites" / "guide.csv"


def build(workers: int | None = None) -> None:
    """Choose and rate 60 rules once, and write them in both languages."""
    guide = solver_ai.guide(workers=workers)
    for lang in ("en", "pt"):
        for suffix in ("html", "md", "csv"):
            print(guide.in_language(lang).save(RESULTS / f"guide-{lang}.{suffix}").relative_to(ROOT))
    with SUITE.open("w", encoding="utf-8", newline="") as file:
        rows = [(entry.rating.name, entry.rule.text, entry.rating.tier) for entry in guide.entries]
        csv.writer(file, lineterminator="\n").writerows([("name", "rule", "tier"), *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, help="processes; all cores by default")
    build(parser.parse_args().workers)
