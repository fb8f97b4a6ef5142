"""A round that people played: the ordinary columns, who sat there, the time they took, and their vote."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from ..game.log import SCHEMAS
from ..game.setup import Setup

PERSON = "person"
AT_TABLE, ON_PAPER = "table", "paper"  # the values of `origin`
Row = dict[str, Any]  # a column that it lacks is unknown
_TEXT, _TEXTS, _COUNT = pa.string(), pa.list_(pa.string()), pa.int32()
_EXTRA_COLUMNS = {
    "rounds": {
        **{"origin": _TEXT, "label": _TEXT, "agents": _TEXTS, "nicknames": _TEXTS},
        **{"master_agent": _TEXT, "master_nickname": _TEXT},
        **{"votes_deducible": _COUNT, "votes_impossible": _COUNT, "minutes": pa.float64()},
    },
    "turns": {
        **{"agent": _TEXT, "nickname": _TEXT, "guess_as_noted": _TEXT},
        **{"play_seconds": pa.float32(), "act_seconds": pa.float32()},
    },
}
RECORDED_SCHEMAS = {
    name: pa.schema([*SCHEMAS[name], *(pa.field(*column) for column in more.items())])
    for name, more in _EXTRA_COLUMNS.items()
}


class Player(NamedTuple):
    """Who sat in a seat, or was Master: a person, perhaps with a nickname, or an agent."""

    agent: str = PERSON
    nickname: str | None = None

    @classmethod
    def named(cls, name: str) -> "Player":
        """The player with a stored name, such as `bayes` or `person:Ana`."""
        agent, _, nickname = name.partition(":")
        return cls(PERSON, nickname or None) if agent == PERSON else cls(name)

    @property
    def name(self) -> str:
        """The name stored in `winner_agent`: `bayes`, `person` or `person:Ana`."""
        return f"{self.agent}:{self.nickname}" if self.nickname else self.agent


@dataclass(frozen=True)
class RecordedRound:
    """The rows of one round that people played, before a logbook gives them a cell and a number."""

    setup: Setup
    outcome: Row  # its row of `rounds`
    turns: list[Row]
    agents_tables: dict[str, pa.Table] = field(default_factory=dict)  # what agents wrote with `view.record`

    def tables(self, cell: int, round: int) -> dict[str, pa.Table]:
        """The round's tables, by name."""
        place = {"cell": cell, "round": round}
        return self.agents_tables | {
            name: pa.Table.from_pylist([row | place for row in rows], RECORDED_SCHEMAS[name])
            for name, rows in (("rounds", [self.outcome]), ("turns", self.turns))
        }


def player_columns(players: Sequence[Player], master: Player | None) -> Row:
    """The columns of `rounds` that say who was there."""
    return {
        "agents": [player.agent for player in players],
        "nicknames": [player.nickname for player in players],
        "master_agent": master and master.agent,
        "master_nickname": master and master.nickname,
    }


def players_in(outcome: Row, agents: Sequence[str]) -> list[Player]:
    """[seat] who played a row of `rounds`; its cell's `agents` if the row doesn't say."""
    if "nicknames" in outcome:  # `agents` alone is a swept key
        return list(map(Player, outcome["agents"], outcome["nicknames"]))
    return list(map(Player.named, agents))


def vote_columns(votes: tuple[int, int] | None) -> Row:
    """The columns of `rounds` that hold the table's vote."""
    return {"votes_deducible": votes[0], "votes_impossible": votes[1]} if votes else {}
