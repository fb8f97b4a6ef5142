"""`solver fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..support.console import show
from ..support.document import Line
from ..support.messages import Message
from . import options as o
from .output import show_json

EXAMPLES = ("solver fit playtests --out my-table.json",)


def command(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders of recorded rounds.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the profile.")] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Fit the simulated people to recorded play."""
    from ..studies.fitting import fit

    fitted = fit(folders, out)
    if as_json:
        found = {name: {"value": x.mean, "interval": x.interval} for name, x in fitted.parameters.items()}
        counts = {"rounds": fitted.rounds, "moves": fitted.moves, "simulated": fitted.simulated}
        show_json(counts | {"parameters": found, "out": out})
    else:
        show([*fitted.parts(), *([Line(Message("commands.wrote", out=out))] if out else [])], lang.value)
