"""Results as the JSON that the commands print. Its keys and values are the same in every language."""

from typing import TYPE_CHECKING, Any

from ..support.messages import Lang

if TYPE_CHECKING:
    from ..masters.rule_files import ListedRule
    from ..studies.deducibility import Deduction
    from ..studies.ratings import Rating
    from ..studies.statistics import Estimate
    from ..studies.summary import Summary


def summaries_json(summaries: "list[Summary]") -> dict[str, Any]:
    """One cell's figures at the top level; for a sweep, the totals there and each cell under `cells`."""
    cells = [_cell_json(summary) for summary in summaries]
    if len(cells) == 1:
        return cells[0]
    rounds = sum(summary.rounds for summary in summaries)
    means = {key: sum(c[key] * c["rounds"] for c in cells) / rounds for key in ("solve_rate", "mean_cards")}
    return {"rounds": rounds, **means, "cells": cells}


def figures(**estimates: "Estimate | None") -> dict[str, Any]:
    """Each estimate as `name` and `name_ci`."""
    means = {name: value and value.mean for name, value in estimates.items()}
    return means | {f"{name}_ci": value and value.interval for name, value in estimates.items()}


def _cell_json(s: "Summary") -> dict[str, Any]:
    from ..studies.measures import FIGURES

    return {
        **({"cell": s.cell, "swept": s.swept} if s.swept else {}),
        "rounds": s.rounds,
        "mode": s.setup.mode,
        **figures(**{name: getattr(s, name) for name in FIGURES}),
        **({"changes": figures(**s.changes)} if s.changes else {}),
        "cards_to_solve": s.cards_to_solve,
        "brackets": {name: share.mean for name, share in s.brackets.items()},
        "seat_wins": [share.mean for share in s.wins],
        "seat_points": [points.mean for points in s.seat_points],
        "verdicts": {name: share.mean for name, share in s.verdicts.items()},
        "forfeits": [one._asdict() for one in s.forfeits],
    }


def records(frame: Any) -> list[dict[str, Any]]:
    """A frame's rows, with each figure's `x_low` and `x_high` as one key."""
    rows = frame.to_dict("records")
    for row in rows:
        for name in [key.removesuffix("_low") for key in row if key.endswith("_low")]:
            row[f"{name}_ci"] = [row.pop(f"{name}_low"), row.pop(f"{name}_high")]
    return rows


def refusal_json(row: "ListedRule") -> dict[str, Any]:
    """A row of a rules file that could not be read as a rule, and why."""
    assert row.error
    reason = {"code": row.error.code, "reason": row.error.message}
    return {"place": row.place, "name": row.name, "text": row.text, **reason}


def deduction_json(d: "Deduction", lang: Lang) -> dict[str, Any]:
    """One rule's deducibility, with its sentence in `lang`."""
    keys = "name rule bits wording cards_watching cards_testing cards_taught lesson deducible searched_bits"
    intervals = {"cards_watching": d.watching, "cards_testing": d.testing, "deducible": d.within_limit}
    return {
        **{key: getattr(d, key) for key in keys.split()},
        **{f"{key}_ci": figure.interval for key, figure in intervals.items()},
        "rivals": [rival._asdict() for rival in d.rivals],
        "sentence": d.sentence(lang),
    }


def rating_json(r: "Rating", lang: Lang) -> dict[str, Any]:
    """One rating, with its description in `lang`."""
    measured = "difficulty", "difficulty_ci", "tier", "in_reach", "reason", "rival", "warnings"
    return {
        **{key: getattr(r, key) for key in ("name", "rule", *measured, "acceptance_rate", "rounds")},
        **figures(solve_rate=r.solve_rate, mean_cards=r.mean_cards, master_points=r.master_points),
        "description": r.rule.describe(lang),
        **figures(ideal_difficulty=r.ideal_difficulty),
        "why": r.why(lang),
        "median_cards": r.median_cards,
        "solved_by": r.solved_by,
        "brackets": {name: share.mean for name, share in r.brackets.items()},
        "tables": {agent: share.mean for agent, share in r.tables.items()},
        "mistaken_for": [{"rule": rule, "share": share} for rule, share in r.mistaken_for],
    }
