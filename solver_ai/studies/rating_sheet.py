"""Ratings as a spreadsheet: a row for each row that was given, with its figures or why it has none."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from ..masters.rule_lists import ListedRule
from ..runs.store import write_atomically
from ..support.errors import InputError
from ..support.messages import Lang, Message, say
from ..support.outputs import check_replaceable
from ..support.parts import titles
from ..support.sheets.writing import Cell, is_unedited, sheet_bytes, sheet_format
from ..words.explaining import explain_warning
from .ratings.rated import Rating, shown_difficulty

SEAL = "ratings"
COLUMNS = (
    *("name", "rule", "read_as", "difficulty", "tier", "reason", "difficulty_low", "difficulty_high"),
    *("solved_percent", "mean_cards", "master_points", "accepted_percent", "rounds", "warnings", "formula"),
    *("ideal", "why"),
)


def check_rating_sheet(path: Path, source: str | None) -> None:
    """Refuse, before any rule is played, a file that can't take the ratings of `source`."""
    sheet_format(path)
    if path.is_dir():
        raise InputError.of("rating_sheet.folder", path=path)
    if source and path.exists() and os.path.exists(source) and path.samefile(source):
        raise InputError.of("rating_sheet.is_the_source", path=path)
    check_replaceable(path, partial(is_unedited, SEAL))


def write_rating_sheet(path: Path, rows: Sequence[ListedRule], ratings: Iterable[Rating], lang: Lang) -> None:
    """`ratings` are those of the rows that have a rule, in order."""
    rated = iter(ratings)
    table: list[Sequence[Cell]] = [titles(*COLUMNS)]
    for row in rows:
        cells: dict[str, Cell] = {"name": row.name, "rule": row.text}
        cells |= {"reason": row.error.message} if row.error else _figures(next(rated), lang)
        table.append([cells.get(column) for column in COLUMNS])
    write_atomically(path, sheet_bytes(sheet_format(path), table, lang, SEAL))


def _figures(rating: Rating, lang: Lang) -> dict[str, Cell]:
    difficulty = shown_difficulty(rating, places=1)
    warnings = [explain_warning(code, lang) for code in rating.warnings]
    if not rating.in_reach:
        warnings.append(say("rating_sheet.estimated", lang))
    return {
        "read_as": rating.rule.describe(lang),
        "difficulty": difficulty.mean,
        "tier": Message(f"terms.tier_{rating.tier}"),
        "difficulty_low": difficulty.low,
        "difficulty_high": difficulty.high,
        "solved_percent": round(100 * rating.solve_rate.mean, 1),
        "mean_cards": round(rating.mean_cards.mean, 1),
        "master_points": round(rating.master_points.mean, 1),
        "accepted_percent": round(100 * rating.acceptance_rate, 1),
        "rounds": rating.rounds,
        "warnings": "; ".join(warnings),
        "ideal": round(rating.ideal_difficulty.mean, 1),
        "why": rating.why(lang),
        "formula": rating.rule.in_language(lang),
    }
