"""A round that people played: the ordinary columns, who sat there, the time they took, and their vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from ..game.game import Game
from ..game.log import SCHEMAS, rounds_table, turns_table
from ..game.scoring import Outcome
from ..game.setup import Setup

PERSON = "person"
AT_TABLE, ON_PAPER = "table", "paper"  # the values of `origin`
Row = dict[str, Any]  # a column that it lacks is unknown
_TEXT, _TEXTS, _COUNT = pa.string(), pa.list_(pa.string()), pa.int32()
_MORE = {
    "rounds": {
        **{"origin": _TEXT, "label": _TEXT, "agents": _TEXTS, "nicknames": _TEXTS},
        **{"master_agent": _TEXT, "master_nickname": _TEXT},
        **{"votes_deducible": _COUNT, "votes_impossible": _COUNT},
    },
    "turns": {
        **{"agent": _TEXT, "nickname": _TEXT, "guess_as_noted": _TEXT},
        **{"play_seconds": pa.float32(), "act_seconds": pa.float32()},
    },
}
RECORDED_SCHEMAS = {
    name: pa.schema([*SCHEMAS[name], *(pa.field(*column) for column in more.items())])
    for name, more in _MORE.items()
}


class Player(NamedTuple):
    """Who sat in a seat, or was Master: a person, perhaps with a nickname, or an agent."""

    agent: str = PERSON
    nickname: str | None = None

    @classmethod
    def named(cls, name: str) -> "Player":
        """The player whose `name` this is."""
        agent, _, nickname = name.partition(":")
        return cls(PERSON, nickname or None) if agent == PERSON else cls(name)

    @property
    def name(self) -> str:
        """As in `winner_agent`: `bayes`, `person` or `person:Ana`."""
        return f"{self.agent}:{self.nickname}" if self.nickname else self.agent


@dataclass(frozen=True)
class RecordedRound:
    """One round, before a folder gives it its cell and number."""

    setup: Setup
    outcome: Row  # its row of `rounds`
    turns: list[Row]

    def tables(self, cell: int, round: int) -> dict[str, pa.Table]:
        """Its `rounds` and `turns`."""
        place = {"cell": cell, "round": round}
        return {
            name: pa.Table.from_pylist([row | place for row in rows], RECORDED_SCHEMAS[name])
            for name, rows in (("rounds", [self.outcome]), ("turns", self.turns))
        }


def hosted_round(
    game: Game,
    outcome: Outcome,
    players: Sequence[Player],
    *,
    master: Player | None = None,
    rule_name: str | None = None,
    label: str | None = None,
    seconds: Mapping[tuple[int, str], float] | None = None,
    stand_ins: Mapping[int, tuple[int, str]] | None = None,
    votes: tuple[int, int] | None = None,
) -> RecordedRound:
    """A finished game with `players` in its seats, scored as `outcome`.

    `seconds` says how long each move took, by its turn and `"play"` or `"act"`; a final guess is an `"act"`.
    `stand_ins` gives, by seat, the turn from which an agent played for an absent person, and its name.
    `votes` counts those for deducible and those for impossible. Score the game with the table's verdict.
    """
    seconds, stand_ins = seconds or {}, stand_ins or {}
    turns, last = turns_table(game.batch, 0).to_pylist(), list(players)
    for row in turns:
        if (seat := row["seat"]) is None:
            continue
        if seat in stand_ins and row["turn"] >= stand_ins[seat][0]:
            last[seat] = Player(stand_ins[seat][1])
        row |= last[seat]._asdict()
        row |= {f"{move}_seconds": seconds.get((row["turn"], move)) for move in ("play", "act")}
    names = [player.name for player in last]
    (row,) = rounds_table(game.batch, outcome, [rule_name or game.rule.text], names, 0).to_pylist()
    row |= {"origin": AT_TABLE, "label": label, **seating(players, master), **counted(votes)}
    return RecordedRound(game.setup, row, turns)


def seating(players: Sequence[Player], master: Player | None) -> Row:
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


def counted(votes: tuple[int, int] | None) -> Row:
    """The columns of `rounds` that hold the table's vote."""
    return {"votes_deducible": votes[0], "votes_impossible": votes[1]} if votes else {}
