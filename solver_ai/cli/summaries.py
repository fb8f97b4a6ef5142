"""A run's summary on the terminal and as JSON."""

from collections import Counter
from typing import Any

from ..cards.deck import Deck
from ..rules.rule import parse_rule
from ..studies.statistics import FEWEST_CLUSTERS, Estimate
from ..studies.summary import RuleResult, Summary
from ..support.messages import Lang
from ..support.text import counted
from .output import console, heading, say, show_table

BAR_WIDTH, MOST_BARS, RULES_SHOWN = 30, 13, 3


def summaries_json(summaries: list[Summary]) -> dict[str, Any]:
    """One cell's figures at the top level; for a sweep, the totals there and each cell under `cells`."""
    cells = [_cell_json(summary) for summary in summaries]
    if len(cells) == 1:
        return cells[0]
    rounds = sum(summary.rounds for summary in summaries)
    means = {key: sum(c[key] * c["rounds"] for c in cells) / rounds for key in ("solve_rate", "mean_cards")}
    return {"rounds": rounds, **means, "cells": cells}


def figures(**estimates: Estimate | None) -> dict[str, Any]:
    """Each estimate as `name` and `name_ci`."""
    means = {name: value and value.mean for name, value in estimates.items()}
    return means | {f"{name}_ci": value and value.interval for name, value in estimates.items()}


def _cell_json(s: Summary) -> dict[str, Any]:
    return {
        **({"cell": s.cell, "swept": s.swept} if s.swept else {}),
        "rounds": s.rounds,
        "mode": s.setup.mode,
        **figures(
            solve_rate=s.solve_rate,
            mean_cards=s.mean_cards,
            mean_score=s.mean_score,
            master_points=s.master_points,
        ),
        "cards_to_solve": s.cards_to_solve,
        "brackets": {name: share.mean for name, share in s.brackets.items()},
        "seat_wins": [share.mean for share in s.wins],
        "seat_points": [points.mean for points in s.seat_points],
        "verdicts": {name: share.mean for name, share in s.verdicts.items()},
    }


def show_summaries(summaries: list[Summary], lang: Lang) -> None:
    """One cell in full, or a line for each cell of a sweep."""
    if len(summaries) == 1:
        _show_cell(summaries[0], lang)
    else:
        _show_sweep(summaries)
    few = all(len(summary.rules) < FEWEST_CLUSTERS for summary in summaries)
    scope = "for more rounds like these" if few else "treating the rules as a sample"
    say(f"\nIn brackets: 95% intervals, {scope}.", "dim")


def _show_sweep(summaries: list[Summary]) -> None:
    say(f"{len(summaries)} cells of {summaries[0].rounds:,} rounds, on the same deals", "bold")
    columns = {
        "solved": [f"{s.solve_rate:.1%}" for s in summaries],
        "cards": [f"{s.mean_cards:.1f}" for s in summaries],
        "Master's points": [f"{s.master_points:.2f}" if s.master_points else "" for s in summaries],
        "score": [f"{s.mean_score:.2f}" if s.mean_score else "" for s in summaries],
    }
    shown = {name: column for name, column in columns.items() if any(column)}
    rows = ([s.cell, *s.swept.values(), *rest] for s, *rest in zip(summaries, *shown.values(), strict=True))
    show_table(rows, ["cell", *summaries[0].swept, *shown])


def _show_cell(s: Summary, lang: Lang) -> None:
    rounds, rules = counted([s.rounds], f"{s.setup.mode} round"), counted([len(s.rules)], "rule")
    say(f"{rounds} of {rules}; investigators: {', '.join(s.agents)}", "bold")
    rows = [
        ("Solved", f"{s.solve_rate:.1%}"),
        ("Cards", f"{s.mean_cards:.1f}"),
        ("Wrong guesses", f"{s.wrong_guesses:.1f}"),
    ]
    show_table(rows + ([("Mean score", f"{s.mean_score:.2f}")] if s.mean_score else []))
    if s.cards_to_solve:
        heading("Cards to solve")
        show_table(_histogram(s), right=[0, 1])
    if s.brackets:
        heading("Scoring brackets, as a share of all rounds")
        points = s.setup.house_rules.bracket_points
        show_table(
            (f"{name} cards", f"{worth} for the Master" if s.master_points else "", f"{share:.1%}")
            for (name, share), worth in zip(s.brackets.items(), points, strict=True)
        )
    if s.master_points:
        heading("Points per round")
        seats = [
            (f"Seat {seat} ({s.agents[seat]})", f"{points:.2f}") for seat, points in enumerate(s.seat_points)
        ]
        show_table([("Master", f"{s.master_points:.2f}"), *seats])
        heading("Verdicts")
        show_table((name, f"{share:.1%}") for name, share in s.verdicts.items())
    elif len(s.wins) > 1:
        heading("Wins")
        show_table((f"Seat {seat} ({s.agents[seat]})", f"{share:.1%}") for seat, share in enumerate(s.wins))
    if shown := min(RULES_SHOWN, len(s.rules) // 2):
        _show_rules("Easiest rules", s.rules[:shown], s.setup.deck, lang)
        _show_rules("Hardest rules", s.rules[: -shown - 1 : -1], s.setup.deck, lang)


def _histogram(s: Summary) -> list[tuple[str, str, str]]:
    width, counts = -(-max(s.cards_to_solve) // MOST_BARS), Counter[int]()
    for cards, rounds in s.cards_to_solve.items():
        counts[(cards - 1) // width] += rounds
    bars = {}
    for place in range(min(counts), max(counts) + 1):
        low, high = place * width + 1, min((place + 1) * width, max(s.cards_to_solve))
        bars[f"{low}–{high}" if low < high else str(low)] = counts[place]
    bars["unsolved"] = s.rounds - counts.total()
    room = max(1, min(BAR_WIDTH, console().width - len("  unsolved  100.0%  ")))
    return [
        (name, f"{n / s.rounds:.1%}", "█" * round(room * n / max(bars.values()))) for name, n in bars.items()
    ]


def _show_rules(title: str, rules: list[RuleResult], deck: Deck, lang: Lang) -> None:
    heading(title)
    rows = [
        (
            f"{r.solve_rate.mean:.0%}",
            f"{r.mean_cards.mean:.1f}",
            r.solve_rate.n,
            parse_rule(r.rule, deck).in_language(lang),
        )
        for r in rules
    ]
    show_table(rows, ["solved", "cards", "rounds", "rule"], right=[0, 1, 2])
