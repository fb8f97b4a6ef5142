"""`solver match`: play whole competitive matches."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..support.messages import Message
from . import options as o
from .json_output import figures, records
from .output import progress_bar, show_result



@o.examples('solver match --matches 500 --agent bayes --agent human', 'solver match --master strategic --master plain --set swap_limit=round')
def match_command(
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
    out: Annotated[Path | None, Option(metavar="DIR", help="Store every round and turn there.")] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play whole competitive matches, with the Master rotating."""
    given = o.arguments(locals(), "master", "lang")
    from ..studies.standings import match

    with progress_bar("commands.playing", lang.value) as progress:
        played = match(**given, masters=master or "plain", progress=progress)
    data = {"matches": matches, "standings": records(played.standings)}
    data |= {"decided_by": played.matches.decided_by.value_counts().to_dict()}
    data |= figures(mean_cards=played.mean_cards, mean_turns=played.mean_turns)
    stored = [Message("commands.stored", out=out)] if out else []
    show_result(as_json, data | ({"out": out} if out else {}), [*played.parts(), *stored], lang.value)
