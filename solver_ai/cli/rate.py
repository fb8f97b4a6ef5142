"""`solver rate`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..support.errors import InputError
from . import options as o
from .output import heading, progress_bar, say, show_json, show_table

if TYPE_CHECKING:
    from ..studies.ratings.rating import Rating

EXAMPLES = (
    "solver rate 'if prev.color == black then card.face'",
    "solver rate --rules my-rules.csv --players 5 --json",
)
IN_FULL = 3  # more rules than this get a line each
OUT_OF_REACH = (
    "Our agents can't think of this rule, so its difficulty is the model's estimate from its features."
)


def command(
    rule: Annotated[list[str] | None, Argument(help="Rules to rate.")] = None,
    one: Annotated[str | None, Option("--rule", metavar="TEXT", help="The same as a RULE.")] = None,
    rules: o.Rules = None,
    players: o.Players = None,
    settings: o.Settings = None,
    precision: Annotated[
        float, Option(metavar="POINTS", help="Play until the interval is this tight.")
    ] = 3.0,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Rate how hard rules are to deduce, from 0 to 100."""
    from ..masters.rule_lists import load_rules
    from ..rules.rule import parse_rule
    from ..studies.ratings.rating import rate

    texts = [*(rule or ()), *([] if one is None else [one])]
    if not texts and not rules:
        raise InputError("give a rule to rate, or --rules with a file or a suite")
    house = o.house_rules(settings)
    deck = house.pop("deck", deck)
    listed = [*(parse_rule(text, deck) for text in texts), *(load_rules(rules, deck) if rules else ())]
    with progress_bar("Rating") as progress:
        ratings = rate(
            listed,
            deck=deck,
            players=players,
            house_rules=house,
            precision=precision,
            seed=seed or 0,
            workers=workers,
            progress=progress,
        )
    if as_json:
        show_json({"rules": [_json(rating, lang) for rating in ratings]})
        return
    if len(ratings) <= IN_FULL:
        for rating in ratings:
            _show(rating, lang)
    else:
        rows = [_row(rating) for rating in sorted(ratings, key=lambda rating: rating.difficulty)]
        show_table(
            rows,
            ["difficulty", "tier", "solved", "cards", "Master", "rounds", "warnings", "rule"],
            [2, 3, 4, 5],
        )
        if not all(rating.in_reach for rating in ratings):
            say(f"\n* {OUT_OF_REACH}")
    say(
        "\nIn brackets: 95% intervals. The panel is simulated; it is not evidence about people.",
        "dim",
    )


def _json(r: "Rating", lang: o.Language) -> dict[str, Any]:
    from .summaries import figures

    plain = (
        "name",
        "rule",
        "difficulty",
        "difficulty_ci",
        "tier",
        "in_reach",
        "warnings",
        "acceptance_rate",
        "rounds",
    )
    return {
        **{key: getattr(r, key) for key in plain},
        **figures(solve_rate=r.solve_rate, mean_cards=r.mean_cards, master_points=r.master_points),
        "description": r.rule.describe(lang.value),
        "median_cards": r.median_cards,
        "solved_by": r.solved_by,
        "brackets": {name: share.mean for name, share in r.brackets.items()},
        "tables": {agent: share.mean for agent, share in r.tables.items()},
        "mistaken_for": [{"rule": rule, "share": share} for rule, share in r.mistaken_for],
    }


def _difficulty(r: "Rating") -> str:
    return f"{r.difficulty:.0f} ({r.difficulty_ci[0]:.0f} to {r.difficulty_ci[1]:.0f})" + "*" * (
        not r.in_reach
    )


def _row(r: "Rating") -> list[object]:
    means = f"{r.solve_rate.mean:.0%}", f"{r.mean_cards.mean:.1f}", f"{r.master_points.mean:.1f}"
    return [_difficulty(r), r.tier, *means, r.rounds, " ".join(r.warnings), r.name]


def _show(r: "Rating", lang: o.Language) -> None:
    heading(r.name if r.name == r.rule.text else f"{r.name}: {r.rule}")
    say(r.rule.describe(lang.value))
    steps = [cards for cards in r.solved_by if cards % 4 == 0 or cards == max(r.solved_by)][:12]
    rows = [
        ("Difficulty", f"{_difficulty(r)}, {r.tier}"),
        ("Solved", f"{r.solve_rate:.0%} of {r.rounds} rounds"),
        *((f"  by {agent}", f"{share:.0%}") for agent, share in r.tables.items()),
        ("Solved within", ", ".join(f"{cards} cards {r.solved_by[cards]:.0%}" for cards in steps)),
        *((f"Bracket {name}", f"{share:.0%}") for name, share in r.brackets.items()),
        ("Master's points", f"{r.master_points:.1f}"),
        ("Accepts", f"{r.acceptance_rate:.0%} of cards"),
        ("Warnings", ", ".join(r.warnings) or "none"),
        *(("Mistaken for", f"{rule} (in {share:.0%} of rounds)") for rule, share in r.mistaken_for),
    ]
    show_table(rows)
    if not r.in_reach:
        say(f"* {OUT_OF_REACH}")
