"""One round with people at it. The host never waits: a front asks whose move it is, and brings that move."""

from collections.abc import Callable, Iterator, Mapping

from ..cards.deck import Card
from ..game.game import Game
from ..game.investigator import Action, Draw, Swap
from ..game.scoring import VERDICTS, Outcome, deducible_if_solved, score
from ..game.seats import Agent, Seat
from ..game.state import NONE, PHASES, SWAP
from ..game.views import HeardGuess
from ..inference.hindsight import Hindsight, hindsight
from ..rules.equivalence import FEEDBACK
from ..support.errors import InputError
from .events import MASTER, CardJudged, Drew, Ended, Event, Guessed, Passed, Swapped, WentOut, as_seen_by


def _scored(game: Game) -> Outcome:
    return score(game.batch, deducible_if_solved)


class Host:
    """Runs a freshly dealt game. `agents` is by seat, and every other seat is a person's.

    `settle` scores the finished round, and may store it. The secret is revealed only once it has returned.
    `events`, and those that the moves return, are the Master's; a seat is shown `seen_by`.
    """

    def __init__(
        self, game: Game, agents: Mapping[int, Agent], settle: Callable[[Game], Outcome] = _scored
    ) -> None:
        self.game, self._settle = game, settle
        self._agents = {seat: Seat(game.batch, seat, agent) for seat, agent in agents.items()}
        self.events: list[Event] = [CardJudged(MASTER, *game.layout[0])]

    @property
    def ended(self) -> bool:
        """Whether the round has been settled and revealed."""
        return isinstance(self.events[-1], Ended)

    @property
    def waits_for(self) -> int | None:
        """The seat of the person who must choose a move, if anyone must."""
        game = self.game
        forced = game.phase == "act" and not game.can_guess  # an empty hand that can only draw
        return None if game.over or forced or game.seat in self._agents else game.seat

    def seen_by(self, seat: int | None, since: int = 0) -> list[Event]:
        """The events from number `since` on, as a seat, the `MASTER` or an onlooker (None) may know them."""
        return [as_seen_by(event, seat) for event in self.events[since:]]

    def move(self, seat: int, move: Card | str | Action) -> list[Event]:
        """Take a person's card or action. One that is refused raises `InputError` and changes nothing."""
        game, phase = self.game, self.game.phase
        if game.over:
            raise InputError.of("game.waits_for_over")
        if self.waits_for is None or seat != self.waits_for:
            raise InputError.of("hosting.out_of_turn", seat=seat)
        if isinstance(move, Swap) and phase == "final":  # the game would take it for a pass
            raise InputError.of("game.waits_for_final", seat=seat)
        return self.repeat(move)

    def repeat(self, move: Card | str | Action) -> list[Event]:
        """Make again a move that is on record, whoever made it, without asking any agent."""
        game = self.game
        return self._told(lambda: game.act(move) if isinstance(move, Action) else game.play(move))

    def hand_over(self, seat: int, agent: Agent) -> None:
        """Let an agent play a seat for the rest of the round."""
        self._agents[seat] = Seat(self.game.batch, seat, agent)

    def step(self) -> list[Event]:
        """Do the next thing that needs no person, if any: an agent's move, a forced draw or the reveal."""
        game = self.game
        if self.ended or self.waits_for is not None:
            return []
        if game.over:
            self.events.append(_reveal(game, self._settle(game)))
            return self.events[-1:]
        if agent := self._agents.get(game.seat):
            return self._told(lambda: agent.move(PHASES.index(game.phase)))
        return self._told(lambda: game.act(Draw()))

    def advance(self) -> Iterator[Event]:
        """Step until a person must move or the round has ended."""
        while events := self.step():
            yield from events

    def hindsight(self, seat: int | None) -> Hindsight:
        """When the secret could have been known from the cards, and the guesses that `seat` heard."""
        if not self.ended:
            raise InputError.of("hosting.not_ended")
        return hindsight(self.game.setup, self.game.rule, self.game.layout, self.heard_by(seat))

    def heard_by(self, seat: int | None) -> list[HeardGuess]:
        """The guesses that a seat, the `MASTER` or an onlooker (None) heard."""
        heard, turn = [], -1
        for event in self.seen_by(seat):
            turn += isinstance(event, CardJudged) or (isinstance(event, Guessed) and event.final)
            if isinstance(event, Guessed) and event.rule is not None and event.feedback is not None:
                heard.append(HeardGuess(event.seat, event.rule, event.feedback, turn))
        return heard

    def _told(self, move: Callable[[], object]) -> list[Event]:
        """Make a move, and read what happened from the game's log, so that all players are told alike."""
        game, log, told = self.game, self.game.batch.log, len(self.events)
        seat, phase, turns = game.seat, game.phase, int(log.turns[0])
        move()
        if phase == "play":
            self.events.append(CardJudged(seat, *game.layout[-1]))
        elif phase == "final" and log.turns[0] == turns:
            self.events.append(Passed(seat))
        else:
            self.events.append(_last_action(game, seat, phase == "final"))
        if phase == "act" and game.end in (None, "all_out") and not game.batch.table.hand_sizes[0, seat]:
            self.events.append(WentOut(seat))
        return self.events[told:]


def _last_action(game: Game, seat: int, final: bool) -> Event:
    log = game.batch.log
    turn = log.turns[0] - 1
    if log.guess[0, turn] == NONE:
        return Swapped(seat) if log.action[0, turn] == SWAP else Drew(seat)
    rule, feedback = game.batch.guesses[log.guess[0, turn]], FEEDBACK[log.feedback[0, turn]]
    return Guessed(seat, rule, feedback, final, private=not game.setup.house_rules.public_guesses)


def _reveal(game: Game, outcome: Outcome) -> Ended:
    mode = game.setup.traits
    return Ended(
        end=str(game.end),
        winner=game.winner,
        cards=len(game.layout),
        secret=game.rule,
        winner_points=int(outcome.winner_points[0]) if mode.points else None,
        master_points=int(outcome.master_points[0]) if mode.points else None,
        verdict=None if outcome.verdict[0] == NONE else VERDICTS[outcome.verdict[0]],
        score=int(outcome.score[0]) if mode.score else None,
    )
