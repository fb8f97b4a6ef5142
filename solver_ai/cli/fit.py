"""`solver fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import show_result



@o.examples('solver fit playtests --out my-table.json')
def fit_command(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders of recorded rounds.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the profile.")] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Fit the simulated people to recorded play."""
    from ..studies.fitting import fit

    fitted = fit(folders, out)
    found = {name: {"value": x.mean, "interval": x.interval} for name, x in fitted.parameters.items()}
    counts = {"rounds": fitted.rounds, "moves": fitted.moves, "simulated": fitted.simulated}
    findings = [finding.worded(lang.value) for finding in fitted.findings()]
    show_result(
        as_json, counts | {"parameters": found, "findings": findings, "out": out}, fitted.parts(), lang.value
    )
