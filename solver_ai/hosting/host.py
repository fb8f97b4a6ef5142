"""One round with people at it: the `Host` that runs it, and the events that it reports.

No event names a card that is in a hand or in the deck, and only `Ended` holds the secret.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from ..cards.deck import Card
from ..game.game import Game
from ..game.investigator import Action, Draw, Swap
from ..game.log import rounds_table, turns_table
from ..game.scoring import score
from ..game.seats import Agent, Seat
from ..game.state import NONE, PHASES, SWAP
from ..game.views import HeardGuess
from ..rules.equivalence import FEEDBACK
from ..rules.rule import Rule
from ..runs.recorded_rounds import AT_TABLE, Player, RecordedRound, Row, player_columns, vote_columns
from ..support.errors import InputError

MASTER = -1  # in place of a seat: turns the opening card, and hears every guess


@dataclass(frozen=True)
class SeatEvent:
    """Something that one seat did."""

    seat: int


@dataclass(frozen=True)
class CardJudged(SeatEvent):
    """A card went on the main trail or the error trail. The opening card's seat is `MASTER`."""

    card: Card
    accepted: bool


@dataclass(frozen=True)
class Guessed(SeatEvent):
    """An investigator guessed. The rule and the feedback are None for whoever may not hear them."""

    rule: Rule | None
    feedback: str | None
    final: bool
    private: bool


class Drew(SeatEvent):
    """An investigator ended the turn with a draw."""


class Swapped(SeatEvent):
    """An investigator swapped the whole hand."""


class Passed(SeatEvent):
    """An investigator made no final guess."""


class WentOut(SeatEvent):
    """An investigator has no cards left, and takes no more turns."""


@dataclass(frozen=True)
class Ended:
    """The round is over and its secret is revealed. The other fields are those of its row of `rounds`."""

    secret: Rule
    end: str
    winner: int | None
    cards: int
    winner_points: int | None
    master_points: int | None  # this and the verdict are None until the round is settled
    verdict: str | None
    score: int | None


Event = SeatEvent | Ended


class Host:
    """Runs a freshly dealt game. It never waits: ask `waits_for`, then call `move` or `step`.

    `agents` is by seat, and every other seat is a person's. `before_reveal` is called when play is over.
    `events`, and those that the moves return, hold private guesses; show a player `seen_by`.
    """

    def __init__(
        self,
        game: Game,
        rule_name: str,
        players: list[Player],
        master: Player | None,
        agents: Mapping[int, Agent],
        before_reveal: Callable[[], None],
    ) -> None:
        self.game, self.rule_name, self._before_reveal = game, rule_name, before_reveal
        self.players, self.master = players, master  # as at the deal
        self._agents = {seat: Seat(game.batch, seat, agent) for seat, agent in agents.items()}
        self.events: list[Event] = [CardJudged(MASTER, *game.layout[0])]
        self.stand_ins: dict[int, tuple[int, str]] = {}  # by seat: from which turn, and the agent's name
        self.movers: dict[int, Player] = {}  # by the number of each event that a seat's move made
        self.seconds: dict[tuple[int, str], float] = {}  # by turn, and `play` or `act`
        self.votes: dict[int, bool] = {}  # by seat; True is deducible
        self._deducible: bool | None = None

    @property
    def ended(self) -> bool:
        """Whether the secret has been revealed."""
        return isinstance(self.events[-1], Ended)

    @property
    def settled(self) -> bool:
        """Whether the points are final."""
        return self._deducible is not None

    @property
    def turn(self) -> int:
        """The number of the turn that the next move belongs to."""
        return int(self.game.batch.log.turns[0]) - (self.game.phase == "act")

    @property
    def waits_for(self) -> int | None:
        """The seat of the person who must choose a move, if anyone must."""
        game = self.game
        forced = game.phase == "act" and not game.can_guess  # an empty hand that can only draw
        return None if game.over or forced or game.seat in self._agents else game.seat

    @property
    def yet_to_vote(self) -> list[int]:
        """The seats of the people who haven't voted on the rule."""
        return sorted(set(range(len(self.players))) - self._agents.keys() - self.votes.keys())

    @property
    def tally(self) -> tuple[int, int]:
        """The number of votes for deducible, and for impossible."""
        ayes = sum(self.votes.values())
        return ayes, len(self.votes) - ayes

    @property
    def last_players(self) -> list[Player]:
        """[seat] who had it on the finished round's last turn."""
        return [self.player(seat, self.turn - 1) for seat in range(len(self.players))]

    def player(self, seat: int, turn: int) -> Player:
        """Who played a seat on a turn: whoever was dealt in, or the agent that took over."""
        since, agent = self.stand_ins.get(seat, (turn + 1, ""))
        return Player(agent) if turn >= since else self.players[seat]

    def seen_by(self, seat: int | None, since: int = 0) -> list[Event]:
        """The events from number `since` on, as a seat, the `MASTER` or an onlooker (None) may know them."""
        return [_as_seen_by(event, seat) for event in self.events[since:]]

    def heard_by(self, seat: int | None) -> list[HeardGuess]:
        """The guesses that a seat, the `MASTER` or an onlooker (None) heard."""
        heard, turn = [], -1
        for event in self.seen_by(seat):
            turn += isinstance(event, CardJudged) or (isinstance(event, Guessed) and event.final)
            if isinstance(event, Guessed) and event.rule is not None and event.feedback is not None:
                heard.append(HeardGuess(event.seat, event.rule, event.feedback, turn))
        return heard

    def move(self, seat: int, move: Card | str | Action) -> list[Event]:
        """Make a person's move. One that is refused raises `InputError` and changes nothing."""
        if self.game.over:
            raise InputError.of("game.waits_for_over")
        if self.waits_for is None or seat != self.waits_for:
            raise InputError.of("hosting.out_of_turn", seat=seat)
        if isinstance(move, Swap) and self.game.phase == "final":  # the game would take it for a pass
            raise InputError.of("game.waits_for_final", seat=seat)
        return self.replay(move)

    def replay(self, move: Card | str | Action) -> list[Event]:
        """Make a move that is on record, whoever made it, without asking any agent."""
        game = self.game
        return self._events_of(lambda: game.act(move) if isinstance(move, Action) else game.play(move))

    def step(self) -> list[Event]:
        """Do the next thing that needs no person, if any: an agent's move, a forced draw or the reveal."""
        game = self.game
        if self.ended or self.waits_for is not None:
            return []
        if game.over:
            self._before_reveal()
            self.events.append(self._reveal())
            return self.events[-1:]
        if agent := self._agents.get(game.seat):
            return self._events_of(lambda: agent.move(PHASES.index(game.phase)))
        return self.replay(Draw())

    def advance(self) -> Iterator[Event]:
        """Step until a person must move or the round has ended."""
        while events := self.step():
            yield from events

    def hand_over(self, seat: int, name: str, agent: Agent) -> None:
        """Let an agent play a seat for the rest of the round."""
        since, _ = self.stand_ins.get(seat, (self.turn, ""))
        self.stand_ins[seat], self._agents[seat] = (since, name), Seat(self.game.batch, seat, agent)

    def settle(self, deducible: bool) -> None:
        """Fix the points, by the table's verdict on the rule if the round has one."""
        self._deducible = deducible
        if self.ended:
            self.events[-1] = self._reveal()

    def outcome(self) -> Row:
        """The finished round's ordinary columns of `rounds`."""
        batch = self.game.batch
        scored = score(batch, lambda table, rows, *_: np.full(len(rows), bool(self._deducible)))
        names = [player.name for player in self.last_players]
        (row,) = rounds_table(batch, scored, [self.rule_name], names, 0).to_pylist()
        return row if self.settled else row | {"verdict": None, "master_points": None}

    def recorded(self, label: str | None = None) -> RecordedRound:
        """The finished round as it is stored."""
        turns = turns_table(self.game.batch, 0).to_pylist()
        for row in turns[1:]:  # the opening card is nobody's
            row |= self.player(row["seat"], row["turn"])._asdict()
            row |= {f"{move}_seconds": self.seconds.get((row["turn"], move)) for move in ("play", "act")}
        outcome = self.outcome() | {"origin": AT_TABLE, "label": label}
        outcome |= player_columns(self.players, self.master) | vote_columns(
            self.tally if self.votes else None
        )
        return RecordedRound(self.game.setup, outcome, turns)

    def _reveal(self) -> Ended:
        known: Row = self.outcome() | {"secret": self.game.rule}
        return Ended(*(known[field.name] for field in fields(Ended)))

    def _events_of(self, move: Callable[[], object]) -> list[Event]:
        """Make a move and read its events from the game's log, so that people's and agents' are alike."""
        game, log, known = self.game, self.game.batch.log, len(self.events)
        seat, phase, turns = game.seat, game.phase, int(log.turns[0])
        mover = self.player(seat, self.turn)
        move()
        last = log.turns[0] - 1
        if phase == "play":
            self.events.append(CardJudged(seat, *game.layout[-1]))
        elif phase == "final" and log.turns[0] == turns:
            self.events.append(Passed(seat))
        elif log.guess[0, last] == NONE:
            self.events.append(Swapped(seat) if log.action[0, last] == SWAP else Drew(seat))
        else:
            rule, feedback = game.batch.guesses[log.guess[0, last]], FEEDBACK[log.feedback[0, last]]
            private = not game.setup.house_rules.public_guesses
            self.events.append(Guessed(seat, rule, feedback, phase == "final", private))
        if phase == "act" and game.end in (None, "all_out") and not game.batch.table.hand_sizes[0, seat]:
            self.events.append(WentOut(seat))
        self.movers |= dict.fromkeys(range(known, len(self.events)), mover)
        return self.events[known:]


def _as_seen_by(event: Event, seat: int | None) -> Event:
    if isinstance(event, Guessed) and event.private and seat not in (event.seat, MASTER):
        return replace(event, rule=None, feedback=None)
    return event
