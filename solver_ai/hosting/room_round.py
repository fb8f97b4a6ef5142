"""One round of a room: which chair has which seat, how long each move took, and the table's vote."""

from dataclasses import dataclass, field

import numpy as np

from ..game.scoring import Outcome, score
from ..runs.recorded_rounds import PERSON, Player, RecordedRound, hosted_round
from .events import MASTER
from .host import Host


@dataclass
class RoomRound:
    """A round that was dealt. Chairs stay the same from round to round, and seats go with the Master."""

    number: int
    host: Host
    rule_name: str
    master: int | None  # the Master's chair, unless the program is Master and has none
    master_player: Player | None
    chairs: list[int]  # [seat]
    players: list[Player]  # [seat] at the deal
    stand_ins: dict[int, tuple[int, str]] = field(default_factory=dict)  # by seat: from which turn, and who
    seconds: dict[tuple[int, str], float] = field(default_factory=dict)  # by turn, and `play` or `act`
    votes: dict[int, bool] = field(default_factory=dict)  # by chair; True is deducible
    outcome: Outcome | None = None  # once the points are final

    def seat_of(self, chair: int | None) -> int | None:
        """The seat, or `MASTER`, that a chair's person was dealt into. Whoever came later only looks on."""
        if chair is None:
            return None
        seat = MASTER if chair == self.master else self.chairs.index(chair)
        dealt_to = self.master_player if seat == MASTER else self.players[seat]
        return seat if dealt_to and dealt_to.agent == PERSON else None

    def is_person(self, seat: int) -> bool:
        """Whether a person plays a seat now."""
        return self.players[seat].agent == PERSON and seat not in self.stand_ins

    @property
    def turn(self) -> int:
        """The turn that the next move belongs to."""
        game = self.host.game
        return int(game.batch.log.turns[0]) - (game.phase == "act")

    @property
    def is_judged(self) -> bool:
        """Whether the table judges the rule of this finished round."""
        game = self.host.game
        always = game.setup.house_rules.verdict_when == "always"
        return game.setup.traits.points and (always or game.winner is None)

    @property
    def yet_to_vote(self) -> list[int]:
        """The chairs of the people whose vote is awaited. The Master has none."""
        voters = (chair for seat, chair in enumerate(self.chairs) if self.is_person(seat))
        return [chair for chair in voters if chair not in self.votes]

    @property
    def tally(self) -> tuple[int, int]:
        """The votes for deducible, and for impossible."""
        ayes = sum(self.votes.values())
        return ayes, len(self.votes) - ayes

    def scored(self, deducible: bool) -> Outcome:
        """The points under a verdict."""
        return score(self.host.game.batch, lambda table, rows, *_: np.full(len(rows), deducible))

    def recorded(self, label: str) -> RecordedRound:
        """The finished round as it is stored. Until the vote is in, its verdict is unknown."""
        found = hosted_round(
            self.host.game, self.outcome or self.scored(True), self.players, master=self.master_player,
            rule_name=self.rule_name, label=label, seconds=self.seconds, stand_ins=self.stand_ins,
            votes=self.tally if self.votes else None,
        )  # fmt: skip
        if self.outcome is None:
            found.outcome.update(verdict=None, master_points=None)
        return found
