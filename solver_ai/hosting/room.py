"""Several people and agents, round after round. Like the host, a room never waits and keeps no clock.

One round of a room: which chair has which seat, how long each move took, and the table's vote.
"""

import random
import warnings
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..game.game import ROW, Game
from ..game.master import NamedRule
from ..game.scoring import Outcome, score
from ..game.seats import Agent
from ..masters.generator import generate_rules
from ..rules.rule import parse_rule
from ..runs.judges import judge_plugin, load_judge
from ..runs.match import winners
from ..runs.plugins import agent_spec
from ..runs.recorded_rounds import PERSON, Player, RecordedRound, hosted_round
from ..support.errors import InputError, RunError
from ..support.randomness import LOT, round_keys, uniforms
from ..support.text import fold, plain_line
from .commands import MOVES, Command
from .events import MASTER
from .host import Host
from .members import Charter, Member, Supplies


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


Stage = Literal["lobby", "secret", "playing", "voting", "ended"]
LAST_RESORT = "random"  # plays for an agent that failed, or that is no longer on offer
MAX_NICKNAME = 24


class Room:
    """`do` takes people's deeds, and repeats those on record; `step` does those that need no person."""

    def __init__(self, charter: Charter, supplies: Supplies) -> None:
        self.charter, self.setup, self._supplies = charter, charter.setup, supplies
        self.members = [*(Member() for _ in range(charter.people)), *map(Member, charter.agents)]
        self.rounds: list[RoomRound] = []
        self.stage: Stage = "lobby"

    @property
    def round(self) -> RoomRound:
        """The round last dealt."""
        return self.rounds[-1]

    @property
    def next_master(self) -> int | None:
        """The chair of the next round's Master; None if the program has none."""
        return {"program": None, "person": 0, "rotating": len(self.rounds)}[self.charter.master]

    @property
    def moment(self) -> str:
        """Where play stands. A deed that was meant for another moment is a repeat, or comes too late."""
        moves = len(self.round.host.events) if self.stage == "playing" else 0
        return f"{self.stage}-{len(self.rounds)}-{moves}"

    @property
    def champion(self) -> int | None:
        """The chair that won the match, once everyone has been Master."""
        if self.stage != "ended" or self.next_master != len(self.members):
            return None
        points, best_rule = np.array([[[one.points, one.best_rule] for one in self.members]]).transpose(
            2, 0, 1
        )
        lots = uniforms(round_keys(self.charter.seed, ROW, LOT), len(self.members))
        return int(winners(points, best_rule, lots)[0][0])

    @property
    def waits_for(self) -> list[int]:
        """The chairs of the people without whom this round can't go on."""
        if self.stage == "secret" and (master := self.next_master) is not None:
            return [master] if self.members[master].player.agent == PERSON else []
        if self.stage == "playing" and (seat := self.round.host.waits_for) is not None:
            return [self.round.chairs[seat]]
        return self.round.yet_to_vote if self.stage == "voting" else []

    @property
    def can_step(self) -> bool:
        """Whether there is something for `step` to do."""
        return self.stage in ("secret", "playing", "voting") and not self.waits_for

    def do(self, deed: Command) -> None:
        """Do a deed. One that is refused raises `InputError` and changes nothing."""
        if deed.kind in MOVES:
            self._move(deed)
        else:
            getattr(self, f"_{deed.kind}")(deed)

    def step(self) -> Command:
        """Do the next thing that needs no person: the program's secret, an agent's move or the verdict."""
        if self.stage == "secret":
            name, rule = self._own_secret()
            deed = Command("deal", text=rule.text, name=name)
        elif self.stage == "voting":
            deed = Command("verdict", deducible=self._found_deducible())
        else:
            try:
                events = self.round.host.step()
            except RunError as error:
                warnings.warn(error.message, stacklevel=1)
                deed = Command("replace", self.round.chairs[self.round.host.game.seat], LAST_RESORT)
            else:
                self._reveal_if_over()
                return Command.behind(events[0])
        self.do(deed)
        return deed

    def _expect(self, *stages: Stage, chair: int | None = None) -> None:
        if self.stage not in stages:
            raise InputError.of("hosting.not_now")
        if chair is not None and chair not in self.waits_for:
            raise InputError.of("hosting.not_your_turn")

    def _sit(self, deed: Command) -> None:
        # A chair that an agent took because nobody came is still there for a latecomer.
        free = [one for one in self.members if one.agent == PERSON and one.key is None]
        nickname = plain_line(deed.text)
        if not free:
            raise InputError.of("hosting.full")
        if not 0 < len(nickname) <= MAX_NICKNAME:
            raise InputError.of("hosting.bad_nickname", most=MAX_NICKNAME)
        if fold(nickname) in (fold(one.nickname or "") for one in self.members):
            raise InputError.of("hosting.nickname_taken", nickname=nickname)
        free[0].nickname, free[0].key, free[0].stand_in = nickname, deed.key, None

    def _replace(self, deed: Command) -> None:
        assert deed.chair is not None
        self.members[deed.chair].stand_in = deed.text
        if self.stage in ("playing", "voting") and deed.chair in self.round.chairs:
            seat = self.round.chairs.index(deed.chair)
            since, _ = self.round.stand_ins.get(seat, (self.round.turn, ""))
            self.round.stand_ins[seat] = since, deed.text
            self.round.host.hand_over(seat, self._agent(deed.text))

    def _return(self, deed: Command) -> None:
        """From the next deal: the agent finishes the round that it took over."""
        assert deed.chair is not None
        self.members[deed.chair].stand_in = None

    def _begin(self, deed: Command) -> None:
        self._expect("lobby", "ended")
        if self.champion is not None:
            raise InputError.of("hosting.match_over")
        for member in self.members:
            if member.vacant:
                member.stand_in = deed.text
        self.stage = "secret"

    def _deal(self, deed: Command) -> None:
        self._expect("secret", chair=deed.chair)
        secret, master, number = parse_rule(deed.text, self.setup.deck), self.next_master, len(self.rounds)
        # Play starts at the Master's left. When the Master stays, the lead goes round instead.
        others = [chair for chair in range(len(self.members)) if chair != master]
        lead = number % len(others)
        chairs = others[lead:] + others[:lead]
        players = [self.members[chair].player for chair in chairs]
        game = Game.dealt(self.setup, secret, self.charter.seed, number)
        game.batch.progress.may_swap[0] &= [self.members[chair].may_swap for chair in chairs]
        agents = {seat: self._agent(one.agent) for seat, one in enumerate(players) if one.agent != PERSON}
        maker = None if master is None else self.members[master].player
        name = deed.name or secret.text
        self.rounds.append(RoomRound(number, Host(game, agents), name, master, maker, chairs, players))
        self.stage = "playing"

    def _move(self, deed: Command) -> None:
        self._expect("playing", chair=deed.chair)
        round, turn = self.round, self.round.turn
        if deed.chair is None:
            round.host.repeat(deed.move)
        else:
            round.host.move(round.chairs.index(deed.chair), deed.move)
        if deed.seconds is not None:
            round.seconds[turn, "play" if deed.kind == "play" else "act"] = deed.seconds
        self._reveal_if_over()

    def _vote(self, deed: Command) -> None:
        assert deed.chair is not None
        self._expect("voting", chair=deed.chair)
        self.round.votes[deed.chair] = deed.deducible

    def _verdict(self, deed: Command) -> None:
        round, game = self.round, self.round.host.game
        round.outcome = outcome = round.scored(deed.deducible)
        self.stage = "ended"
        if self.setup.traits.points and round.master is not None:
            self.members[round.master].points += int(outcome.master_points[0])
            self.members[round.master].best_rule = len(game.layout) * (game.winner is not None)
        whole_match = self.charter.master == "rotating" and self.setup.house_rules.swap_limit == "match"
        for seat, (chair, reward) in enumerate(zip(round.chairs, game.rewards, strict=True)):
            self.members[chair].points += reward
            self.members[chair].may_swap = not whole_match or bool(game.batch.progress.may_swap[0, seat])

    def _reveal_if_over(self) -> None:
        if self.round.host.game.over:
            self.round.host.step()
            self.stage = "voting"
            if not self.round.is_judged:
                self._verdict(Command("verdict"))

    def _found_deducible(self) -> bool:
        """By the majority. With a tie, or nobody to vote, as a simulated table would judge."""
        ayes, noes = self.round.tally
        if ayes != noes:
            return ayes > noes
        name = self.setup.house_rules.judge
        return bool(score(self.round.host.game.batch, load_judge(name, judge_plugin(name))).verdict[0])

    def _own_secret(self) -> NamedRule:
        deck, number = self.setup.deck, len(self.rounds)
        rules = self._supplies.rules
        if not rules or rules[0].rule.deck != deck:
            return generate_rules(1, random.Random(f"{self.charter.seed} {number}").getrandbits(62), deck)[0]
        order = random.Random(self.charter.seed).sample(range(len(rules)), len(rules))
        return rules[order[number % len(rules)]]

    def _agent(self, name: str) -> Agent:
        return (self._supplies.agents.get(name) or agent_spec(LAST_RESORT)).load()
