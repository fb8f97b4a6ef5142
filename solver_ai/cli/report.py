"""`solver report`: write the HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..support.messages import Message
from . import options as o
from .output import show_result



@o.examples('solver run --rounds 1000 --out my-run', 'solver report my-run --out my-run.html', 'solver report monday tuesday --out playtests.html')
def report_command(
    folder: Annotated[list[Path], Argument(metavar="DIR...", help="Stored runs or playtests.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page to write. [default: DIR/report.html]")
    ] = None,
    agent: Annotated[
        str, Option(metavar="SPEC", help="Who simulates the recorded rounds that no DIR has simulated.")
    ] = "human",
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Write runs, and people's rounds beside simulated ones, as one self-contained HTML page."""
    from ..display.report import report

    path = report(folder, out, lang=lang.value, agent=agent)
    show_result(as_json, {"out": path}, [Message("commands.wrote", out=path)], lang.value)
