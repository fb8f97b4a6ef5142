"""`solver rate`."""

from typing import Annotated

from typer import Argument, Option

from ..support.errors import InputError
from ..support.terminal import show
from . import options as o
from .as_json import rating_json
from .output import progress_bar, show_json

EXAMPLES = (
    "solver rate 'if prev.color == black then card.face'",
    "solver rate --rules my-rules.csv --players 5 --json",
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
        raise InputError.of("commands.nothing_to_rate")
    house = o.house_rules(settings)
    deck = house.pop("deck", deck)
    listed = [*(parse_rule(text, deck) for text in texts), *(load_rules(rules, deck) if rules else ())]
    with progress_bar("commands.rating", lang.value) as progress:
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
        show_json({"rules": [rating_json(rating, lang.value) for rating in ratings]})
    else:
        show(ratings.parts(), lang.value)
