"""Ratings as a spreadsheet: a row for each row that was given, with its figures or why it has none."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..masters.rule_lists import ListedRule
from ..support.messages import Lang, Message, say
from ..support.outputs import suffix_of, write_output
from ..support.parts import titles
from ..support.sheets.writing import Cell, sheet_bytes
from ..words.explaining import explain_warning
from .ratings.rated import Rating, shown_difficulty

COLUMNS = (
    *("name", "rule", "read_as", "difficulty", "tier", "reason", "difficulty_low", "difficulty_high"),
    *("solved_percent", "mean_cards", "master_points", "accepted_percent", "rounds", "warnings", "formula"),
    *("ideal", "why"),
)


def write_rating_sheet(path: Path, rows: Sequence[ListedRule], ratings: Iterable[Rating], lang: Lang) -> None:
    """`ratings` are those of the rows that have a rule, in order."""
    rated = iter(ratings)
    table: list[Sequence[Cell]] = [titles(*COLUMNS)]
    for row in rows:
        cells: dict[str, Cell] = {"name": row.name, "rule": row.text}
        cells |= {"reason": row.error.message} if row.error else _figures(next(rated), lang)
        table.append([cells.get(column) for column in COLUMNS])
    write_output({path: sheet_bytes(suffix_of(path)[1:], table, lang)}, "ratings")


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
