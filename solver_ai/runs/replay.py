"""One stored round, turn by turn."""

import os
from dataclasses import dataclass
from typing import Any

from ..cards.layout import Layout
from ..cards.notation import read_cards
from ..game.house_rules import Setup
from ..game.table import HeardGuess
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from .displays import replay_html
from .results import Results, open_run


@dataclass(frozen=True)
class Replay:
    """A round as it was stored."""

    setup: Setup
    agents: list[str]  # [seat]
    outcome: dict[str, Any]  # its row of `rounds`
    turns: list[dict[str, Any]]  # its rows of `turns`

    @property
    def rule(self) -> Rule:
        """The secret."""
        return parse_rule(self.outcome["rule"], self.setup.deck)

    @property
    def layout(self) -> Layout:
        """The cards at the end."""
        played = [turn for turn in self.turns if turn["card"] is not None]
        cards = read_cards([turn["card"] for turn in played], self.setup.deck)
        return Layout(tuple(cards), tuple(turn["accepted"] for turn in played), self.setup.deck)

    @property
    def guesses(self) -> tuple[HeardGuess, ...]:
        """Every guess, with its answer."""
        return tuple(
            HeardGuess(
                turn["seat"], parse_rule(turn["guess"], self.setup.deck), turn["feedback"], turn["turn"]
            )
            for turn in self.turns
            if turn["guess"] is not None
        )

    def _repr_html_(self) -> str:
        return replay_html(self)


def replay(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> Replay:
    """One round of a run, or of the run stored in a folder."""
    results = results if isinstance(results, Results) else open_run(results)
    rounds = results._rounds
    if not 0 <= cell < len(results.cells):
        raise InputError(f"there is no cell {cell}; the run has cells 0 to {len(results.cells) - 1}")
    if not 0 <= round < rounds:
        raise InputError(f"there is no round {round}; the run has rounds 0 to {rounds - 1}")
    if results.manifest["configuration"]["log"] != "turns":
        raise InputError("the run has no turn log: it was made with --log rounds")
    shard = next(shard for shard in results._shards() if shard.cell == cell and round < shard.stop)
    rows = {}
    for name in ("rounds", "turns"):
        table = results._read(shard, name)
        rows[name] = [] if table is None else table.filter(table["round"].to_numpy() == round).to_pylist()
        if not rows[name]:
            raise InputError(f"round {round} is not stored; run the same command again to play it")
    return Replay(results.setup(cell), results.agents(cell), rows["rounds"][0], rows["turns"])
