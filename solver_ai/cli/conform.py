"""`solver conform`."""

from typing import Annotated

from typer import Argument

from ..support.console import show
from ..support.document import Line
from ..support.errors import RunError
from ..support.messages import Message
from . import options as o
from .output import progress_bar, show_json

EXAMPLES = ("solver conform my_agent.py:MyAgent",)


def command(
    agent: Annotated[str, Argument(metavar="SPEC", help="NAME, FILE.py:Class or module:Class.")],
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Check that an agent's moves are legal and reproducible in every mode."""
    from ..runs.conformance import check_agent

    with progress_bar("commands.checking", lang.value):
        found = check_agent(agent, deck=deck)
    if as_json:
        show_json({"agent": found.agent, "passed": found.passed, "checks": found.checks})
    else:
        lines = (
            Message("commands.check_failed" if fault else "commands.check_passed", name=name, fault=fault)
            for name, fault in found.checks.items()
        )
        show(map(Line, lines), lang.value)
    if not found:
        raise RunError.of("commands.nonconforming", agent=found.agent)
