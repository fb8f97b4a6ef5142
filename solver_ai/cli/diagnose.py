"""`solver diagnose`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options as o
from .output import progress_bar, show_result



@o.examples('solver diagnose my-run', 'solver diagnose my-run --rounds 1000 --json')
def diagnose_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    rounds: Annotated[int, o.number(help="Diagnose the first N rounds of each cell.")] = 100,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Say what each agent of a stored run does wrong: its cards, its guesses or its timing."""
    from ..studies.diagnosis import diagnose, sentence
    from .json_output import records

    with progress_bar("deduce.measuring", lang.value) as progress:
        found = diagnose(folder, rounds, progress=progress)
    agents = [row | {"sentence": sentence(row).worded(lang.value)} for row in records(found.agents)]
    show_result(as_json, {"agents": agents}, found.parts(), lang.value)
