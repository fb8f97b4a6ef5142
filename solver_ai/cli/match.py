"""`solver match`."""

from typing import Annotated

from typer import Option

from . import options as o
from .frames import figure, records
from .output import progress_bar, say, show_json, show_table

EXAMPLES = (
    "solver match --matches 500 --agent bayes --agent human",
    "solver match --master strategic --master plain --set swap_limit=round",
)


def command(
    matches: Annotated[int, o.number("--matches", "--rounds", help="Matches to play.")] = 1000,
    players: o.Players = None,
    agent: o.Agents = None,
    master: Annotated[
        list[str] | None, Option(metavar="SPEC", help="As for run; players go round the list.")
    ] = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    as_json: o.Json = False,
) -> None:
    """Play whole competitive matches, with the Master rotating."""
    from ..studies.matches import match

    with progress_bar("Playing") as progress:
        played = match(
            matches, players=players, agents=agent or "bayes", masters=master or "plain", rule=rule,
            rules=rules, rule_count=rule_count, deck=deck, house_rules=o.house_rules(settings), seed=seed,
            workers=workers, progress=progress,
        )  # fmt: skip
    deciders = played.matches.decided_by.value_counts().to_dict()
    if as_json:
        show_json({"matches": matches, "standings": records(played.standings), "decided_by": deciders})
        return
    say(f"{matches:,} match{'es' * (matches != 1)} of {len(played.standings)} players", "bold")
    rows = [
        (
            row["player"],
            row["agent"],
            row["master"],
            figure(row, "win_rate", ".1%"),
            figure(row, "points", ".1f"),
        )
        for row in played.standings.to_dict("records")
    ]
    show_table(rows, ["player", "agent", "as Master", "matches won", "points"], right=[0])
    say(f"\nTies: {deciders.get('vote', 0):,} settled by the vote, {deciders.get('lot', 0):,} by lot.")
    say("In brackets: 95% intervals, for this list of rules.", "dim")
