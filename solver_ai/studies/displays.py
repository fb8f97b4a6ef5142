"""Summaries, ratings, benchmarks and advice as HTML."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..cards.faces import layout_html
from ..support.markup import Html, code, note, shown, table, tag
from .statistics import Estimate

if TYPE_CHECKING:
    from .advice import Advice
    from .bench import Bench
    from .ratings.rating import Rating
    from .summary import Summary

MOST_ROWS = 60
CLUSTERED = "In brackets: 95% intervals, treating the rules as a sample."
_PANEL = "In brackets: 95% intervals. The panel is simulated; it is not evidence about people."
_ESTIMATED = " * Out of our agents' reach: the difficulty is the model's estimate."
_BENCH = {"solve_rate": ("solved", ".1%"), "mean_cards": ("cards", ".1f"), "mean_score": ("score", ".2f")}


def summary_html(s: "Summary") -> Html:
    """One cell in full."""
    seats = [f"seat {seat} ({agent})" for seat, agent in enumerate(s.agents)]
    figures: list[tuple[str, Estimate | None, str]] = [
        ("Solved", s.solve_rate, ".1%"),
        ("Cards", s.mean_cards, ".1f"),
        ("Wrong guesses", s.wrong_guesses, ".1f"),
        ("Solo score", s.mean_score, ".2f"),
        *((f"Solved with {name} cards", share, ".1%") for name, share in s.brackets.items()),
        *((f"Judged {name}", share, ".1%") for name, share in s.verdicts.items()),
        ("Master's points", s.master_points, ".2f"),
        *((f"Won by {seat}", share, ".1%") for seat, share in zip(seats, s.wins, strict=True) if seats[1:]),
    ]
    rows = [(name, format(figure, spec)) for name, figure, spec in figures if figure]
    size = f"{s.rounds:,} {s.setup.mode}; rules: {len(s.rules):,}"
    return shown(table([*s.swept.items(), ("Rounds", size), *rows]), note(CLUSTERED))


def summaries_html(summaries: Sequence["Summary"], most: int = MOST_ROWS) -> Html:
    """A line for each cell of a sweep, or the only cell in full."""
    if len(summaries) <= 1:
        return shown(*map(summary_html, summaries))
    titles = {"master_points": "Master's points", "mean_score": "solo score"}
    extra = [name for name in titles if any(getattr(s, name) for s in summaries)]
    rows = [
        [
            *(s.cell, *s.swept.values(), f"{s.rounds:,}", f"{s.solve_rate:.1%}", f"{s.mean_cards:.1f}"),
            *(getattr(s, name) and f"{getattr(s, name):.2f}" for name in extra),
        ]
        for s in summaries[:most]
    ]
    header = ["cell", *summaries[0].swept, "rounds", "solved", "cards", *map(titles.get, extra)]
    return shown(table(rows, header), note(_cut(len(summaries), most) + CLUSTERED))


def ratings_html(ratings: Sequence["Rating"]) -> Html:
    """A line for each rule."""
    rows = [
        [
            *(_named(r), _difficulty(r), r.tier, f"{r.solve_rate:.0%}", f"{r.master_points:.1f}"),
            *(f"{r.acceptance_rate:.0%}", r.rounds, ", ".join(r.warnings)),
        ]
        for r in ratings[:MOST_ROWS]
    ]
    header = ["rule", "difficulty", "tier", "solved", "Master's points", "accepts", "rounds", "warnings"]
    estimated = _ESTIMATED * any(not r.in_reach for r in ratings[:MOST_ROWS])
    return shown(table(rows, header), note(_cut(len(ratings), MOST_ROWS) + _PANEL + estimated))


def rating_html(r: "Rating") -> Html:
    """One rule in full."""
    rows = [
        ("Rule", _named(r)),
        ("Difficulty", f"{_difficulty(r)}, {r.tier}"),
        ("Solved", f"{r.solve_rate:.0%} of {r.rounds} rounds"),
        *((f"Solved by {agent}", f"{share:.0%}") for agent, share in r.tables.items()),
        *((f"Solved with {name} cards", f"{share:.0%}") for name, share in r.brackets.items()),
        ("Master's points", f"{r.master_points:.1f}"),
        ("Accepts", f"{r.acceptance_rate:.0%} of cards"),
        ("Warnings", ", ".join(r.warnings) or "none"),
        *((f"Wrongly guessed in {share:.0%} of rounds", code(rule)) for rule, share in r.mistaken_for),
    ]
    return shown(table(rows), note(_PANEL + _ESTIMATED * (not r.in_reach)))


def bench_html(bench: "Bench") -> Html:
    """The agents, their paired differences and their mixed tables."""

    def figures(row: dict[str, Any], sign: str = "") -> list[object]:
        return [
            *(_figure(row, name, sign + _BENCH[name][1]) for name in bench.measures),
            f"{row['rounds']:,}",
        ]

    titles = [*(_BENCH[name][0] for name in bench.measures), "rounds"]
    agents = [[row["agent"], *figures(row)] for row in bench.agents.to_dict("records")]
    gaps = [[f"{r['agent']} − {r['minus']}", *figures(r, "+")] for r in bench.differences.to_dict("records")]
    wins = [
        [row["agent"], _figure(row, "win_rate", ".1%"), f"{row['seats_played']:,}"]
        for row in bench.mixed.to_dict("records")
    ]
    return shown(
        table(agents, ["agent", *titles]),
        table(gaps, ["on the same deals", *titles]) if gaps else None,
        table(wins, ["at mixed tables", "rounds won by one seat", "seats played"]) if wins else None,
        note(CLUSTERED),
    )


def advice_html(advice: "Advice") -> Html:
    """The layout, the likeliest rules and the move."""
    label, moves = advice.layout.deck.label, list[tuple[str, object]]()
    if slip := advice.misjudged:
        moves.append(
            ("Perhaps misjudged", f"card {slip.place + 1}, {label(slip.card)} ({slip.probability:.0%})")
        )
        moves.append(("The rule if so", code(slip.rule)))
    if advice.play and advice.accept_chance is not None:
        moves.append(
            ("Play", f"{label(advice.play)}, with a {advice.accept_chance:.0%} chance of acceptance")
        )
        moves.append(("Guess", code(advice.guess) if advice.guess else "not yet; draw"))
    rules = [(f"{h.probability:.1%}", code(h.rule)) for h in advice.hypotheses]
    return shown(
        layout_html(advice.layout),
        table(rules, ["chance", "rule"])
        if rules
        else tag("p", "No rule that we can think of fits this table."),
        table(moves) if moves else None,
    )


def _cut(count: int, most: int) -> str:
    return f"The first {most} of {count:,}. " * (count > most)


def _named(r: "Rating") -> Html:
    return code(r.rule) if r.name == r.rule.text else tag("div", tag("div", r.name), code(r.rule))


def _difficulty(r: "Rating") -> str:
    return f"{Estimate(r.difficulty, *r.difficulty_ci, r.rounds):.0f}" + "*" * (not r.in_reach)


def _figure(row: dict[str, Any], name: str, spec: str) -> str:
    return format(Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], 1), spec)
