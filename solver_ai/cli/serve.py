"""The options of `solver serve`; the server itself is in `solver_ai/web`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import options as o



@o.examples('solver serve', 'solver serve --host 0.0.0.0 --lang pt --rules guide --out playtests')
def serve_command(
    port: Annotated[int, o.number(help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets phones on your network in.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, Option(metavar="ADDRESS", help="The https://name of a tunnel or proxy that leads here.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to store the rounds. [default: results/runs/serve]"),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(
            metavar="SPEC", help="An agent to offer; repeat it. [default: human, bayes, confirmer and random]"
        ),
    ] = None,
    rules: o.Rules = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    pause: Annotated[float, Option(metavar="SECONDS", help="How long an agent waits before its card.")] = 1.0,
    lang: Annotated[
        o.Language | None, Option("--lang", help="The language of the pages. [default: each browser's]")
    ] = None,
) -> None:
    """The table and the workbench, in a browser."""
    given = o.arguments(locals(), "lang")
    from ..web.server import serve

    serve(**given, lang=lang.value if lang else None)
