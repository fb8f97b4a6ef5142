"""`solver conform`: checks that a user's agent makes legal, reproducible moves and doesn't copy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..cards.deck_files import DeckLike, load_deck
from ..game.log import SCHEMAS, turns_table
from ..game.seats import play_out
from ..masters.generator import generate_rules
from ..support.errors import RunError
from ..support.messages import Message
from .experiment import load_experiment
from .plan import make_plan
from .plugins import PLAIN, AgentLike, agent_spec
from .runner import run
from .shards import Cell, dealt

ROUNDS = 4
_ODD_HOUSE = {"hand_size": 2, "guess_discards": 1, "public_guesses": False, "last_card_guess": False}
_TABLES: dict[str, dict[str, Any]] = {
    Message("runs.check_casual"): {"mode": "casual", "players": 3},
    Message("runs.check_competitive"): {"players": 6},
    Message("runs.check_cooperative"): {"mode": "cooperative"},
    Message("runs.check_solo"): {"mode": "solo"},
    Message("runs.check_house_rules"): {"house_rules": _ODD_HOUSE},
    Message("runs.check_extreme_rules"): {"rules": ["true", "false"]},
}


@dataclass(frozen=True)
class Conformance:
    """The outcome of each check: None where it passed, else what went wrong."""

    agent: str
    checks: dict[str, str | None]

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return not any(self.checks.values())

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = (f"FAIL  {key}: {fault}" if fault else f"ok    {key}" for key, fault in self.checks.items())
        return "\n".join(lines)


def check_agent(agent: AgentLike, *, deck: DeckLike = None) -> Conformance:
    """Play a few rounds in every mode, and see that the agent's moves are legal and can be reproduced."""
    name, cards = agent_spec(agent).name, load_deck(deck)
    rules = generate_rules(ROUNDS, 0, cards)

    def turns(**options: Any) -> Any:
        usual: dict[str, Any] = {"agents": [agent], "rounds": ROUNDS, "rules": rules}
        return run(deck=cards, **usual | options).turns

    def plays(options: dict[str, Any]) -> None:
        turns(**options)

    def repeats(fault: str, batch_size: int | None = None) -> str | None:
        return None if turns().equals(turns(batch_size=batch_size)) else fault

    cell = make_plan(*load_experiment(None, {"agents": [agent], "rules": rules, "deck": cards})).cells[0]
    checks = {key: _fault(plays, table) for key, table in _TABLES.items()}
    checks[Message("runs.check_seed")] = _fault(repeats, Message("runs.fails_seed"))
    checks[Message("runs.check_batch")] = _fault(repeats, Message("runs.fails_batch"), 1)
    checks[Message("runs.check_isolation")] = _fault(copying_fault, cell)
    return Conformance(name, checks)


def copying_fault(cell: Cell) -> str | None:
    """A message if the agent in a cell's first seat uses other rounds of its batch; otherwise None."""
    # Beside a solver, with one secret throughout, other rounds have the most to give away.
    pair = cell.seats[0], agent_spec("bayes")
    cell = replace(cell, seats=tuple(pair[seat % 2] for seat in range(len(cell.seats))), master=PLAIN)

    def turns(rounds: list[int]) -> pa.Table:
        batch = dealt(cell, [cell.rules[0].rule], np.zeros(len(rounds), np.int64), np.array(rounds))
        play_out(batch, [seat.load() for seat in cell.seats])
        return turns_table(batch, 0).cast(SCHEMAS["turns"])

    rounds = list(range(2 * ROUNDS))
    together = turns(rounds)
    if together.equals(pa.concat_tables([turns([round]) for round in rounds])):
        return None
    return Message("runs.fails_isolation" if together.equals(turns(rounds)) else "runs.fails_seed")


def _fault(check: Callable[..., str | None], *arguments: Any) -> str | None:
    try:
        return check(*arguments)
    except RunError as error:
        return error.message
