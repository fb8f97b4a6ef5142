"""`solver replay`: show one stored round."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options as o
from .output import show_result



@o.examples('solver run --rounds 100 --out my-run', 'solver replay my-run 17')
def replay_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    number: Annotated[int, Argument(metavar="ROUND", parser=o.whole, help="The round, from 0.")],
    cell: Annotated[int, o.number(help="The cell of a sweep.")] = 0,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Show one stored round, turn by turn."""
    from ..runs.replay import replay

    played = replay(folder, number, cell)
    about = {"description": played.rule.describe(lang.value), "layout": str(played.layout)}
    show_result(as_json, played.outcome | about | {"turns": played.turns}, played.parts(), lang.value)
