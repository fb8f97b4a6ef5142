"""A room: people and agents who play round after round. The terminal is a room with one person.

Members keep their chairs, while seats are those of one round and start at the Master's left. In the browser
every change is a `Command`, so a room can be rebuilt from its settings and its commands.
"""

import random
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..game.game import ROW, Game
from ..game.investigator import Draw, Guess, Swap
from ..game.master import NamedRule
from ..game.scoring import score
from ..game.seats import Agent
from ..game.setup import Setup
from ..game.views import note_tables
from ..masters.generator import generate_rules
from ..rules.rule import Rule, parse_rule
from ..runs.judges import judge_plugin, load_judge
from ..runs.match import DECIDERS, winners
from ..runs.playtests import Logbook
from ..runs.plugins import Spec, agent_spec
from ..runs.recorded_rounds import PERSON, Player
from ..support.errors import InputError, RunError
from ..support.randomness import LOT, round_keys, uniforms
from ..support.text import fold, plain_line
from .host import MASTER, CardJudged, Guessed, Host, Swapped

FALLBACK_AGENT = "random"  # plays for an agent that failed, or that is no longer on offer
MAX_NICKNAME = 24
MOVES = ("play", "draw", "swap", "guess")  # in place of a final guess, a draw is a pass
MasterKind = Literal["program", "person", "rotating"]  # the person is in chair 0; rotating makes a match
Stage = Literal["lobby", "secret", "playing", "voting", "ended"]
Kind = Literal[
    "sit", "replace", "return", "begin", "deal", "play", "draw", "swap", "guess", "vote", "verdict"
]


class Command(NamedTuple):
    """One change to a room, by or to the member in `chair`. Journals store these field names."""

    kind: Kind
    chair: int | None = None  # a move with none is an agent's, or is forced
    text: str = ""  # the nickname, the agent, the rule or the card
    key: str | None = None  # of a person who sits
    name: str | None = None  # of the rule that is dealt
    deducible: bool = False
    seconds: float | None = None  # that a person's move took


class RoomSettings(NamedTuple):
    """What is fixed when a room opens."""

    setup: Setup
    master: MasterKind
    players: Sequence[Player]  # [chair]
    seed: int  # decides the deals and the program's secrets, so no player may know it
    # To compare with a run: seats stay put, rules come in order, the judge gives the verdict with no vote,
    # and rounds are numbered on from the logbook's and stored there before the reveal.
    like_a_run: bool = False


class Resources(NamedTuple):
    """What rooms share: the store of rounds, agents by name, and secrets. With none, they are generated."""

    logbook: Logbook
    agents: Mapping[str, Spec]
    rules: Sequence[NamedRule] = ()


class Contender(NamedTuple):
    """Whoever earns points. A chair's person, and an agent that played it, each keep their own."""

    chair: int
    player: Player


@dataclass
class Standing:
    """What a contender has earned so far."""

    points: int = 0
    best_rule: int = 0  # the cards that their rule took, if it was solved; this breaks a match's tie


@dataclass
class Member:
    """Whoever has one chair of a room."""

    agent: str
    nickname: str | None
    key: str | None = None  # identifies the browser of the person who sat down
    stand_in: str | None = None  # the agent that plays for the person
    may_swap: bool = True

    @property
    def unclaimed(self) -> bool:
        """Whether the chair is for a person and nobody has sat in it, though an agent may be playing it."""
        return self.agent == PERSON and self.key is None

    @property
    def vacant(self) -> bool:
        """Whether neither a person nor an agent has the chair."""
        return self.unclaimed and self.stand_in is None

    @property
    def player(self) -> Player:
        """Who would play the chair in a round dealt now."""
        return Player(self.stand_in) if self.stand_in else Player(self.agent, self.nickname)

    @property
    def holder(self) -> Player:
        """The chair's person even while they are away, or else its agent."""
        return Player(self.agent, self.nickname) if self.nickname else self.player


class Room:
    """Deals rounds, each as a `Host`, and keeps the score. It never waits and has no clock.

    Either call `deal` and play at its host, or give people's commands to `do` and `step` for the rest.
    """

    def __init__(self, settings: RoomSettings, resources: Resources) -> None:
        self.settings, self.setup = settings, settings.setup
        self.logbook, self._agents, self._rules = resources
        self.members = [Member(*player) for player in settings.players]
        self.rounds: list[Host] = []
        self.chairs: list[int] = []  # [seat] in the round last dealt
        self.seatings: list[list[int]] = []  # [round] its `chairs`
        self.standings: dict[Contender, Standing] = defaultdict(Standing)  # of all who ended a round
        self.master: int | None = None  # the chair of the last round's Master; the program has none
        self._awaits_secret = False

    @property
    def host(self) -> Host:
        """The round last dealt."""
        return self.rounds[-1]

    @property
    def stage(self) -> Stage:
        """What the room is doing."""
        if self._awaits_secret or not self.rounds:
            return "secret" if self._awaits_secret else "lobby"
        return "ended" if self.host.settled else "voting" if self.host.ended else "playing"

    @property
    def moment(self) -> str:
        """A text that changes with each move. A request that names another is a repeat, or is too late."""
        moves = len(self.host.events) if self.stage == "playing" else 0
        return f"{self.stage}-{len(self.rounds)}-{moves}"

    @property
    def next_master(self) -> int | None:
        """The chair of the next round's Master; None for the program."""
        return {"program": None, "person": 0, "rotating": len(self.rounds)}[self.settings.master]

    @property
    def asks_secret(self) -> bool:
        """Whether a person gives the next round's rule."""
        return self.next_master is not None and self.members[self.next_master].player.agent == PERSON

    @property
    def champion(self) -> tuple[Contender, str] | None:
        """Once everyone has been Master: who won the match, and which of `DECIDERS` settled that."""
        if self.stage != "ended" or self.next_master != len(self.members):
            return None
        contenders = sorted(self.standings, key=lambda one: one.chair)
        points = np.array([[self.standings[one].points for one in contenders]])
        best_rule = np.array([[self.standings[one].best_rule for one in contenders]])
        lots = uniforms(round_keys(self.settings.seed, ROW, LOT), len(contenders))
        (winner,), (decider,) = winners(points, best_rule, lots)
        return contenders[winner], DECIDERS[decider]

    @property
    def waits_for(self) -> list[int]:
        """The chairs of the people without whom this round can't go on."""
        if self.stage == "secret" and (master := self.next_master) is not None:
            return [master] if self.asks_secret else []
        if self.stage == "playing" and (seat := self.host.waits_for) is not None:
            return [self.chairs[seat]]
        return [self.chairs[seat] for seat in self.host.yet_to_vote] if self.stage == "voting" else []

    @property
    def can_step(self) -> bool:
        """Whether there is something for `step` to do."""
        return self.stage in ("secret", "playing", "voting") and not self.waits_for

    def seat_of(self, chair: int | None) -> int | None:
        """The seat, or `MASTER`, that a chair's person was dealt into. Whoever came later only looks on."""
        if chair is None:
            return None
        seat = MASTER if chair == self.master else self.chairs.index(chair)
        dealt_to = self.host.master if seat == MASTER else self.host.players[seat]
        return seat if dealt_to and dealt_to.agent == PERSON else None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Be the logbook's only writer. A round that was played out is stored, even after Ctrl-C."""
        with self.logbook.opened():
            try:
                yield
            except KeyboardInterrupt:
                self._reveal_if_over()
                raise
            self._reveal_if_over()

    def next_round(self) -> int:
        """The number of the round that `deal` would deal."""
        self._reveal_if_over()
        return self.logbook.first_missing() if self.settings.like_a_run else len(self.rounds)

    def deal(self, secret: Rule | None = None) -> Host:
        """Start the next round. `secret` is given exactly if the room `asks_secret`."""
        if (secret is not None) != self.asks_secret:
            raise InputError.of("hosting.needs_secret" if self.asks_secret else "hosting.has_secrets")
        name, rule = self._own_secret() if secret is None else (secret.text, secret)
        self._start_round(name, rule)
        return self.host

    def do(self, command: Command) -> None:
        """Carry out a command. One that is refused raises `InputError` and changes nothing."""
        handler = self._move if command.kind in MOVES else getattr(self, f"_{command.kind}")
        handler(command)

    def step(self) -> Command:
        """Do the next thing that needs no person, and return it as a command for the journal."""
        if self.stage == "secret":
            host = self.deal()
            return Command("deal", text=host.game.rule.text, name=host.rule_name)
        if self.stage == "voting":
            self.do(command := Command("verdict", deducible=self._found_deducible()))
            return command
        try:
            event, *_ = self.host.step()
        except RunError as error:
            warnings.warn(error.message, stacklevel=1)
            self.do(command := Command("replace", self.chairs[self.host.game.seat], FALLBACK_AGENT))
            return command
        self._reveal_if_over()
        if isinstance(event, CardJudged):
            return Command("play", text=event.card.code)
        if isinstance(event, Guessed) and event.rule is not None:
            return Command("guess", text=event.rule.text)
        return Command("swap" if isinstance(event, Swapped) else "draw")

    def _sit(self, command: Command) -> None:
        free, nickname = [member for member in self.members if member.unclaimed], plain_line(command.text)
        if not free:
            raise InputError.of("hosting.full")
        if not 0 < len(nickname) <= MAX_NICKNAME:
            raise InputError.of("hosting.bad_nickname", most=MAX_NICKNAME)
        if fold(nickname) in (fold(member.nickname or "") for member in self.members):
            raise InputError.of("hosting.nickname_taken", nickname=nickname)
        free[0].nickname, free[0].key, free[0].stand_in = nickname, command.key, None

    def _replace(self, command: Command) -> None:
        assert command.chair is not None
        self.members[command.chair].stand_in = command.text
        if self.stage in ("playing", "voting") and command.chair in self.chairs:
            self.host.hand_over(self.chairs.index(command.chair), command.text, self._agent(command.text))

    def _return(self, command: Command) -> None:
        """The person plays again from the next deal: the agent finishes the round that it took over."""
        assert command.chair is not None
        self.members[command.chair].stand_in = None

    def _begin(self, command: Command) -> None:
        self._expect("lobby", "ended")
        if self.champion is not None:
            raise InputError.of("hosting.match_over")
        for member in self.members:
            if member.vacant:
                member.stand_in = command.text
        self._awaits_secret = True

    def _deal(self, command: Command) -> None:
        self._expect("secret", chair=command.chair)
        secret = parse_rule(command.text, self.setup.deck)
        self._start_round(command.name or secret.text, secret)

    def _move(self, command: Command) -> None:
        self._expect("playing", chair=command.chair)
        host, turn, text = self.host, self.host.turn, command.text
        action = Guess(text) if command.kind == "guess" else Swap() if command.kind == "swap" else Draw()
        move = text if command.kind == "play" else action
        if command.chair is None:
            host.replay(move)
        else:
            host.move(self.chairs.index(command.chair), move)
        if command.seconds is not None:
            host.seconds[turn, "play" if command.kind == "play" else "act"] = command.seconds
        self._reveal_if_over()

    def _vote(self, command: Command) -> None:
        assert command.chair is not None
        self._expect("voting", chair=command.chair)
        self.host.votes[self.chairs.index(command.chair)] = command.deducible

    def _verdict(self, command: Command) -> None:
        host, game = self.host, self.host.game
        host.settle(command.deducible)
        if self.setup.traits.points and self.master is not None and host.master:
            standing = self.standings[Contender(self.master, host.master)]
            standing.points += host.outcome()["master_points"]
            standing.best_rule = len(game.layout) * (game.winner is not None)
        whole_match = self.settings.master == "rotating" and self.setup.house_rules.swap_limit == "match"
        for seat, (chair, reward) in enumerate(zip(self.chairs, game.rewards, strict=True)):
            self.standings[Contender(chair, host.last_players[seat])].points += reward
            self.members[chair].may_swap = not whole_match or bool(game.batch.progress.may_swap[0, seat])

    def _expect(self, *stages: Stage, chair: int | None = None) -> None:
        if self.stage not in stages:
            raise InputError.of("hosting.not_now")
        if chair is not None and chair not in self.waits_for:
            raise InputError.of("hosting.not_your_turn")

    def _start_round(self, name: str, secret: Rule) -> None:
        number, master = self.next_round(), self.next_master
        # Play starts at the Master's left. When the Master stays, the lead goes round instead.
        others = [chair for chair in range(len(self.members)) if chair != master]
        lead = 0 if self.settings.like_a_run else number % len(others)
        chairs = others[lead:] + others[:lead]
        players = [self.members[chair].player for chair in chairs]
        game = Game.dealt(self.setup, secret, self.settings.seed, number)
        game.batch.progress.may_swap[0] &= [self.members[chair].may_swap for chair in chairs]
        agents = {seat: self._agent(one.agent) for seat, one in enumerate(players) if one.agent != PERSON}
        maker = None if master is None else self.members[master].player
        self.rounds.append(Host(game, name, players, maker, agents, self._before_reveal))
        self.seatings.append(chairs)
        self.chairs, self.master, self._awaits_secret = chairs, master, False

    def _reveal_if_over(self) -> None:
        if self.rounds and self.host.game.over:
            self.host.step()

    def _before_reveal(self) -> None:
        """Settle a round that needs no vote, and store one of a run. After Ctrl-C this may be repeated."""
        host, batch, like_a_run = self.host, self.host.game.batch, self.settings.like_a_run
        always = self.setup.house_rules.verdict_when == "always"
        judged = self.setup.traits.points and (always or host.game.winner is None)
        if not host.settled and (like_a_run or not judged):
            self.do(Command("verdict", deducible=judged and self._found_deducible()))
        if like_a_run:
            round = replace(host.recorded(), agents_tables=note_tables(batch.notes, batch.rounds, 0))
            self.logbook.add({str(batch.rounds[0]): round})

    def _found_deducible(self) -> bool:
        """The majority's verdict. With a tie or no votes, that of the house rule `judge`."""
        ayes, noes = self.host.tally
        if ayes != noes:
            return ayes > noes
        name = self.setup.house_rules.judge
        return bool(score(self.host.game.batch, load_judge(name, judge_plugin(name))).verdict[0])

    def _own_secret(self) -> NamedRule:
        deck, seed, rules, number = self.setup.deck, self.settings.seed, self._rules, self.next_round()
        if not rules or rules[0].rule.deck != deck:
            return generate_rules(1, random.Random(f"{seed} {number}").getrandbits(62), deck)[0]
        return (rules if self.settings.like_a_run else shuffled(rules, seed))[number % len(rules)]

    def _agent(self, name: str) -> Agent:
        return (self._agents.get(name) or agent_spec(FALLBACK_AGENT)).load()


def shuffled(rules: Sequence[NamedRule], seed: int) -> list[NamedRule]:
    """Rules in the order that a seed gives them."""
    return random.Random(seed).sample(list(rules), len(rules))
