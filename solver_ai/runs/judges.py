"""Who decides whether a rule was deducible: one of ours, or a user's function."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from ..game.scoring import Judge, deducible_if_solved
from ..game.seats import Agent
from ..game.views import Table
from ..rules.rule import Rule
from ..support.errors import InputError, RunError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import suggestion
from .plugins import Plugin, find

JUDGES = ("plausible", "solved")


def judge_plugin(name: str, folder: Path = Path()) -> Plugin | None:
    """A user's judge, given as `FILE.py:function` or `module:function`; None for a built-in one."""
    if name in JUDGES:
        return None
    if ":" not in name:
        hint = suggestion(name, JUDGES) or Message("runs.use_a_function", names=JUDGES)
        raise InputError.of("runs.unknown_plugin", role=Message("runs.judge"), name=name, hint=hint)
    return find(name, folder, Message("runs.judge"))


def load_judge(name: str, plugin: Plugin | None, agents: Sequence[Agent] = ()) -> Judge:
    """The judge for a batch. A user's is called per round: `judge(secret, layout, guesses, solved)`."""
    if name == "solved":
        return deducible_if_solved
    if plugin is None:
        return _plausible(agents)
    function = plugin.load()

    def judge(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
        rounds = zip(secrets, rows, solved.tolist(), strict=True)
        try:
            verdicts = [
                function(secret, table.layout(row), table.heard(row), won) for secret, row, won in rounds
            ]
            return np.array(verdicts, bool)
        except Exception as error:
            raise RunError.of(
                "runs.judge_failed", name=name, kind=type(error).__name__, error=error
            ) from error

    return judge


def _plausible(agents: Sequence[Agent]) -> Judge:
    """A table judges as people would if at least half of its seats hold people, and else by the evidence."""
    from ..inference.hindsight import deducible_if_singled_out
    from ..people.ideas import ideas_of
    from ..people.person import Person
    from ..people.profile import Profile
    from ..people.revision import confidence_in, usual_leanings

    people = [agent for agent in agents if issubclass(agent.kind, Person)]
    if 2 * len(people) < len(agents):
        return deducible_if_singled_out
    profile = Profile(people[0].options.get("profile") if people else None)

    def judge(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
        # People must also find it believable: so dear a rule may explain the cards by chance.
        ideas = ideas_of(table.setup.deck)
        price = cache(partial(ideas.price, profile=profile))
        weights = np.array(
            [1.0 if won else 2 ** -price(secret) for secret, won in zip(secrets, solved, strict=True)]
        )
        noticed = table.cards_played[rows] * (1 - profile["overlooking"])
        doubted = ~solved & (confidence_in(usual_leanings(ideas, profile), weights, noticed) < 0.5)
        return deducible_if_singled_out(table, rows, secrets, solved | doubted) & ~doubted

    return judge
