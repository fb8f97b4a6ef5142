"""`solver guide`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

from ..support.errors import InputError
from ..support.messages import Message, say
from ..support.parts import Line
from ..support.terminal import show
from . import options as o
from .output import complain, progress_bar, show_json

EXAMPLES = (
    "solver guide --lang pt --players 5 --out guia.html",
    "solver guide --rules my-rules.csv --out mine.html --out mine.md",
    "solver guide --deck shapes --count 12 --out shapes.csv",
)


def command(
    out: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Ends in .html, .md or .csv. Repeat it for more.")
    ] = None,
    rules: o.Rules = None,
    count: Annotated[int | None, o.number(help="How many new rules. [default: 60]")] = None,
    players: Annotated[int | None, o.number(help="3 to 6, Master included. [default: 4]")] = None,
    settings: o.Settings = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Make the printable guide of suggested rules."""
    if not out and not as_json:
        raise InputError.of("commands.guide_where")
    from ..guidebook.guide import guide

    with progress_bar("commands.rating", lang.value) as progress:
        made = guide(
            rules,
            out=out,
            count=count,
            lang=lang.value,
            deck=deck,
            players=players,
            house_rules=o.house_rules(settings),
            seed=seed or 0,
            workers=workers,
            progress=progress,
        )
    files = list(map(str, out or ()))
    if as_json:
        about = {
            "out": next(iter(files), None),
            "files": files,
            "lang": made.lang,
            "players": made.setup.players,
        }
        show_json(about | {"rules": [entry.as_dict() for entry in made.entries]})
        return
    tiers = Counter(entry.rating.tier for entry in made.entries)
    counts = [
        Message("commands.in_tier", count=n, tier=Message(f"terms.tier_{tier}")) for tier, n in tiers.items()
    ]
    show([Line(Message("commands.wrote_guide", files=files, tiers=counts))], lang.value)
    for entry in made.entries:
        rating = entry.rating
        if faults := [*rating.warnings, *[Message("commands.out_of_reach")] * (not rating.in_reach)]:
            complain(
                say(
                    "commands.rule_warning",
                    lang.value,
                    number=entry.number,
                    name=rating.name[:60],
                    faults=faults,
                )
            )
