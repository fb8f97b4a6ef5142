"""How well sentences are read: `python -m experiments.sentences FILE.csv [--show]`.

The file has the columns `sentence`, `rule` and `kind` (`clear`, or anything else for a sentence with no
single meaning), and perhaps `lang` and `deck`. Intervals are Wilson's, at 95%.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path
from typing import Any, cast

from scipy.stats import binomtest

from solver_ai import Rule, compare, parse_rule, read_rule
from solver_ai.support.messages import Lang


def readings_of(row: dict[str, Any]) -> list[Rule]:
    """What a row's sentence is read as."""
    return read_rule(row["sentence"], cast(Lang | None, row.get("lang") or None), row.get("deck") or None)


def outcome(row: dict[str, Any], readings: list[Rule]) -> str:
    """`right`, `misread` (a single meaning that is not the label's) or `refused` (none, or several)."""
    if len(readings) != 1:
        return "refused"
    right = (
        row["kind"] == "clear" and compare(parse_rule(row["rule"], readings[0].deck), readings[0]).equivalent
    )
    return "right" if right else "misread"


def share(count: int, total: int) -> str:
    """A count with its share and interval."""
    if not total:
        return "none"
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count}/{total} = {count / total:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    """Print the shares."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="list the sentences that went wrong")
    given = parser.parse_args()
    counts: Counter[tuple[bool, str]] = Counter()
    with given.file.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            readings = readings_of(row)
            clear, result = row["kind"] == "clear", outcome(row, readings)
            counts[clear, result] += 1
            if given.show and result != ("right" if clear else "refused"):
                print(f"{result}: {row['sentence']} -> {[rule.text for rule in readings]}")
    clear_ones = sum(count for (is_clear, _), count in counts.items() if is_clear)
    for result in ("right", "misread", "refused"):
        print(f"clear, {result}: {share(counts[True, result], clear_ones)}")
    print(f"others, given a single meaning: {share(counts[False, 'misread'], counts.total() - clear_ones)}")
    print(f"all, misread: {share(counts[True, 'misread'] + counts[False, 'misread'], counts.total())}")


if __name__ == "__main__":
    main()
