"""`solver import`: store playtests from a spreadsheet."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..support.messages import Message
from . import options as o
from .output import show_result



@o.examples('solver import games.csv --out playtests', 'solver import partidas.xlsx --out testes --lang pt')
def import_command(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A CSV, XLSX or ODS sheet with a row for each game.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to store them. [default: results/playtests/NAME]")
    ] = None,
    mode: Annotated[
        str | None,
        Option(metavar="MODE", help="For rows that state none. [default: competitive; cooperative for two]"),
    ] = None,
    players: Annotated[int | None, o.number(help="For rows that state none; Master included.")] = None,
    rules: Annotated[str | None, Option(metavar="R", help="The guide whose names stand for rules.")] = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Bring in playtests from a spreadsheet, and find the Master's slips."""
    from ..runs.playtest_sheets import import_playtests
    from ..studies.summary import summarize

    out = out or Path("results", "playtests", file.stem)
    game: dict[str, Any] = {"deck": deck, "house_rules": o.house_rules(settings)}
    imported = import_playtests(file, out, mode=mode, players=players, rules=rules, **game)
    slips = [slip._asdict() for slip in imported.slips]
    data = {"rounds": imported.results.planned_rounds, "slips": len(slips), "slips_found": slips, "out": out}
    times = [line for summary in summarize(imported.results) for line in summary.playing_time]
    show_result(as_json, data, [*imported.parts(), *times, Message("commands.stored", out=out)], lang.value)
