"""`solver conform`: check that an agent keeps the interface's contract."""

from typing import Annotated

from typer import Argument

from ..support.errors import RunError
from ..support.messages import Message
from . import options as o
from .output import progress_bar, show_result



@o.examples('solver conform my_agent.py:MyAgent')
def conform_command(
    agent: Annotated[str, Argument(metavar="SPEC", help="NAME, FILE.py:Class or module:Class.")],
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Check that an agent's moves are legal and reproducible in every mode."""
    from ..runs.conformance import check_agent

    with progress_bar("commands.checking", lang.value):
        found = check_agent(agent, deck=deck)
    lines = [
        Message("commands.check_failed" if fault else "commands.check_passed", name=name, fault=fault)
        for name, fault in found.checks.items()
    ]
    data = {"agent": found.agent, "passed": found.passed, "checks": found.checks}
    show_result(as_json, data, lines, lang.value)
    if not found:
        raise RunError.of("commands.nonconforming", agent=found.agent)
