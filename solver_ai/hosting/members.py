"""Who is in a room, and what they agreed to play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..game.master import NamedRule
from ..game.setup import Setup
from ..runs.plugins import Spec
from ..runs.recorded_rounds import PERSON, Player

# Who is Master: the program, the first person, or everyone in turn, which makes a match.
Mastering = Literal["program", "person", "rotating"]


class Charter(NamedTuple):
    """What is settled when a room opens. People take the first chairs, and `agents` the rest."""

    setup: Setup
    master: Mastering
    people: int
    agents: tuple[str, ...]
    seed: int  # decides the deals and the program's secrets, so no player may know it


class Supplies(NamedTuple):
    """What a room draws on: agents by name, and the program's secrets, which it invents if there are none."""

    agents: Mapping[str, Spec]
    rules: Sequence[NamedRule] = ()


@dataclass
class Member:
    """One chair of a room."""

    agent: str = PERSON
    nickname: str | None = None
    key: str | None = None  # whatever the front knows its person by; None until someone sits
    stand_in: str | None = None  # the agent that plays for its person
    points: int = 0
    may_swap: bool = True
    best_rule: int = 0  # the cards that their rule took, if it was solved; this breaks a match's tie

    @property
    def vacant(self) -> bool:
        """Whether the chair waits for a person."""
        return self.agent == PERSON and self.key is None and self.stand_in is None

    @property
    def player(self) -> Player:
        """Who would play the chair in a round dealt now."""
        return Player(self.stand_in) if self.stand_in else Player(self.agent, self.nickname)
