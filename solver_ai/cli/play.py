"""The options of `solver play`; the game itself is in `terminal.py`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import options as o



@o.examples('solver play', 'solver play --lang pt --rules guide --shuffle --name Ana', 'solver play --agent human --players 3 --deck shapes', 'solver play --as-master')
def play_command(
    mode: Annotated[
        str | None,
        Option(
            "--mode",
            metavar="MODE",
            parser=o.term("mode"),
            help="casual, competitive, cooperative or solo. [default: cooperative; competitive with agents]",
        ),
    ] = None,
    players: o.Players = None,
    agent: o.Agents = None,
    as_master: Annotated[
        bool, Option("--as-master", help="Make the rule, and watch agents attack it.")
    ] = False,
    seat: Annotated[int, o.number(help="Your seat; 0 plays first.")] = 0,
    name: Annotated[str | None, Option(metavar="TEXT", help="Your name in the stored rounds.")] = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Play the rules in a random order.")] = False,
    rounds: Annotated[int | None, o.number(help="Rounds to play now. [default: ask after each]")] = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: Annotated[int | None, o.number(help="[default: that of --out, or a new one]")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to store the rounds; the same game goes on there.")
    ] = None,
    lang: o.Lang = o.Language.en,
) -> None:
    """Play in the terminal, as an investigator or as the Master."""
    given = o.arguments(locals(), "out", "lang")
    from ..hosting.planning import NEW_FOLDER
    from .terminal import play

    play(**given, out=out or NEW_FOLDER, lang=lang.value)
