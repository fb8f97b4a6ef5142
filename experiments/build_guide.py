"""Rebuild the guides under results/, the suite `box`, and the figures in docs/guide.md.

`python -m experiments.build_guide`
"""

import argparse
import csv
import re
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

import solver_ai
from solver_ai.guidebook.families import needs_arithmetic
from solver_ai.guidebook.guide import Guide
from solver_ai.studies.statistics import estimate
from solver_ai.support.messages import LANGUAGES

from .hint_trial import cards_played
from .studies.common import cleared

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "guide.md"
SUITE = ROOT / "solver_ai" / "masters" / "suites" / "box.csv"
FRESH_SEED = 1  # the rounds that chose the rules would flatter them


def build(workers: int | None = None) -> None:
    """Rebuild both editions."""
    build_box(workers)
    build_study(workers)


def build_box(workers: int | None = None) -> None:
    """Choose and rate the box edition's 60 rules, and write its files, its suite and its figures."""
    book = solver_ai.guide(edition="box", workers=workers)
    _save(book, "guide-box", ("pdf", "html", "csv"))
    with SUITE.open("w", encoding="utf-8", newline="") as file:
        rows = [(entry.name, entry.rule.text, entry.level) for entry in book.entries]
        csv.writer(file, lineterminator="\n").writerows([("name", "rule", "tier"), *rows])
    _fill("levels", _levels(book, workers))
    _fill("hints", _hints(book))


def build_study(workers: int | None = None) -> None:
    """Lay out the suite `guide`, whose rules never change."""
    _save(solver_ai.guide("guide", workers=workers), "guide", ("html", "md", "csv"))


def _save(guide: Guide, stem: str, suffixes: tuple[str, ...]) -> None:
    for lang in LANGUAGES:
        for suffix in suffixes:
            print(guide.in_language(lang).save(cleared(f"{stem}-{lang}.{suffix}")).relative_to(ROOT))


def _levels(book: Guide, workers: int | None) -> list[str]:
    lines = [
        "| Level | Rules | Rounds | Solved, % | Usual cards | Cards accepted | Need arithmetic |",
        "|---|---|---|---|---|---|---|",
    ]
    for level, entries in book.levels():
        again = solver_ai.rate([entry.rule for entry in entries], seed=FRESH_SEED, workers=workers)
        cards = [rating.median_cards or book.setup.last_card or 0 for rating in again]
        accepted = [rating.acceptance_rate for rating in again]
        cells = [
            level,
            len(again),
            f"{sum(rating.rounds for rating in again):,}",
            _mean([100 * rating.solve_rate.mean for rating in again], most=100),
            f"{median(cards):g} (from {min(cards)} to {max(cards)})",
            f"{min(accepted):.0%} to {max(accepted):.0%}",
            sum(needs_arithmetic(entry.rule) for entry in entries),
        ]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return lines


def _hints(book: Guide) -> list[str]:
    lines = [
        "| Level | Cards with no hint | Saved by hint 1 | Then by hint 2 | Rules helped by 1, by 2 "
        "| Solved within 3 cards after hint 1, % |",
        "|---|---|---|---|---|---|",
    ]
    for level, entries in book.levels():
        cards, at_once = cards_played([entry.rule for entry in entries], book.setup, FRESH_SEED)
        saved = -np.diff(cards).T  # [hint, rule]
        helped = f"{(saved[0] > 0).sum()}, {(saved[1] > 0).sum()} of {len(entries)}"
        cells = [level, *map(_mean, (cards[:, 0], *saved)), helped, _mean(100 * at_once[:, 1], least=0)]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def _mean(values: ArrayLike, least: float = -np.inf, most: float = np.inf) -> str:
    found = estimate(np.array(values, float))
    return f"{found.mean:.1f} ({max(found.low, least):.1f} to {min(found.high, most):.1f})"


def _fill(table: str, lines: list[str]) -> None:
    """Put a table between its two marks in docs/guide.md."""
    start, end = f"<!-- {table} -->\n", f"<!-- end of {table} -->"
    filled = start + "\n".join(["", *lines, "", end])
    page = re.sub(f"{start}.*?{end}", lambda _: filled, PAGE.read_text("utf-8"), flags=re.DOTALL)
    PAGE.write_text(page, "utf-8")
    print(*lines, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edition", choices=["box", "study"], help="only this one")
    parser.add_argument("--workers", type=int, help="processes; all cores by default")
    given = parser.parse_args()
    {"box": build_box, "study": build_study, None: build}[given.edition](given.workers)
