"""`solver conform`."""

from typing import Annotated

from typer import Argument

from ..support.errors import RunError
from . import options as o
from .output import progress_bar, say, show_json

EXAMPLES = ("solver conform my_agent.py:MyAgent",)


def command(
    agent: Annotated[str, Argument(metavar="SPEC", help="NAME, FILE.py:Class or module:Class.")],
    deck: o.Deck = None,
    as_json: o.Json = False,
) -> None:
    """Check that an agent's moves are legal and reproducible in every mode."""
    from ..runs.conformance import check_agent

    with progress_bar("Checking"):
        found = check_agent(agent, deck=deck)
    if as_json:
        show_json({"agent": found.agent, "passed": found.passed, "checks": found.checks})
    else:
        say(repr(found))
    if not found:
        raise RunError(f"the agent {found.agent} does not conform")
