"""Comparing real rounds that people played with simulated rounds of the same rule and table size."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..game.master import NamedRule
from ..game.setup import Setup
from ..rules.rule import parse_rule
from ..runs.plugins import AgentLike, agent_spec
from ..runs.recorded_rounds import PERSON, Player
from ..runs.replay import Replay, ending_in_brief, replay
from ..runs.results import Results
from ..runs.shards import Cell, play_rounds
from ..support.document import Amount, Code, Line, Note, Part, Shown, Table, titles
from ..support.jit import Array
from ..support.messages import Message
from .statistics import FEWEST_CLUSTERS, Estimate, estimate
from .summary import playing_time

SIMULATED_ROUNDS = 200  # of each rule at each table
FEWEST_ROUNDS = 20  # with fewer, a mean rank's interval is wider than a quarter of its range
QUANTILES = (0.1, 0.5, 0.9)


class Spread(NamedTuple):
    """The cards that simulated rounds of one rule took at one table."""

    agents: str
    cards: Array  # [round] at the solution; infinite if there was none

    @property
    def quantiles(self) -> list[float]:
        """The first decile, the median and the last decile of the cards."""
        return np.quantile(self.cards, QUANTILES, method="inverted_cdf").tolist()


class RealRound(NamedTuple):
    """A recorded round, and the simulated ones that it is compared with."""

    folder: str
    played: Replay
    spread: Spread

    @property
    def name(self) -> str:
        """The sheet's name for the game, or else its number in its folder."""
        label = self.played.outcome.get("label") or f"#{self.played.outcome['round']}"
        return f"{self.folder} {label}".strip()

    @property
    def rank(self) -> float | None:
        """The percentile rank: the share of simulated rounds that were solved sooner, ties counting half.

        None if the ending is unknown, play stopped early, or an agent took part.
        """
        outcome, cards = self.played.outcome, self.spread.cards
        agents = {Player.named(name).agent for name in self.played.agents}
        agents |= {turn.get("agent") or PERSON for turn in self.played.turns}
        if outcome["end"] is None or agents != {PERSON}:
            return None
        own = outcome["cards"] if outcome["solved"] else np.inf
        return float((cards < own).mean() + (cards == own).mean() / 2)


@dataclass(frozen=True)
class RealPlay(Shown):
    """Recorded rounds beside simulated ones."""

    rounds: list[RealRound]

    @cached_property
    def counted(self) -> list[RealRound]:
        """The rounds that have a rank."""
        return [one for one in self.rounds if one.rank is not None]

    @property
    def mean_rank(self) -> Estimate:
        """The mean percentile rank: one half if people play as the simulation does, more if slower."""
        return estimate([one.rank or 0.0 for one in self.counted], self._rules).clipped(0, 1)

    @property
    def finding(self) -> Message:
        """Whether people were slower, faster or alike, or that the rounds are too few to tell."""
        rounds, rules, rank = len(self.counted), len(set(self._rules)), self.mean_rank
        if rounds < FEWEST_ROUNDS:
            return Message("real_play.too_few", rounds=rounds, fewest=FEWEST_ROUNDS)
        code = "slower" if rank.low > 0.5 else "faster" if rank.high < 0.5 else "alike"
        return Message(f"real_play.{code}", rounds=rounds, rules=rules, rank=Amount(rank, ".0%"))

    @property
    def _rules(self) -> list[str]:
        return [one.played.outcome["rule"] for one in self.counted]

    def parts(self) -> Iterator[Part]:
        """A line for each round, the minutes that they took, and how to read them."""
        own = [Message("recorded.game"), *titles("rule", "players", "cards"), Message("recorded.ending")]
        simulated = [Message(f"real_play.{name}") for name in ("spread", "solved", "sooner")]
        yield Table([_row(one) for one in self.rounds], [*own, *simulated], may_cut=True)
        if left_out := len(self.rounds) - len(self.counted):
            yield Line(Message("real_play.left_out", count=left_out))
        yield from playing_time(one.played.outcome for one in self.rounds)
        agents = sorted({one.spread.agents for one in self.rounds})
        fewest = min(len(one.spread.cards) for one in self.rounds)
        yield Note(Message("real_play.note", agents=agents, rounds=fewest))
        if unsolved := sum(not np.isfinite(one.spread.cards).any() for one in self.counted):
            yield Note(Message("real_play.never_solved", count=unsolved))
        if len(self.counted) >= FEWEST_ROUNDS and len(set(self._rules)) < FEWEST_CLUSTERS:
            yield Note(Message("studies.these_rules"))


def _row(one: RealRound) -> list[object]:
    outcome, unsolved = one.played.outcome, Message("recorded.brief_unsolved")
    low, middle, high = (int(cards) if cards < np.inf else unsolved for cards in one.spread.quantiles)
    spread = unsolved if low is unsolved else Message("studies.interval", mean=middle, low=low, high=high)
    own = one.name, Code(one.played.rule.in_language), outcome["players"], outcome["cards"]
    solved = float(np.isfinite(one.spread.cards).mean())
    return [*own, ending_in_brief(outcome), spread, Amount(solved, ".0%"), Amount(one.rank, ".0%")]


def real_play(recorded: Sequence[Results], simulated: Sequence[Results], agent: AgentLike) -> RealPlay:
    """Each recorded round beside the first of `simulated` that played its rule at its table.

    Where none did, `agent` fills the table now.
    """
    played = []
    for results in recorded:
        folder = results.out.resolve().name if results.out and len(recorded) > 1 else ""
        played += [
            (folder, replay(results, start, cell)) for cell, start, _ in results.scan("rounds", ["round"])
        ]
    wanted = defaultdict[Setup, dict[str, Spread | None]](dict)
    for _, one in played:
        wanted[one.setup][one.outcome["rule"]] = None
    spreads = {setup: _spreads(setup, list(rules), simulated, agent) for setup, rules in wanted.items()}
    return RealPlay([RealRound(name, one, spreads[one.setup][one.outcome["rule"]]) for name, one in played])


def _spreads(setup: Setup, rules: list[str], runs: Sequence[Results], agent: AgentLike) -> dict[str, Spread]:
    found: dict[str, Spread] = {}
    for results in runs:
        for cell in range(len(results.cells)):
            if results.setup(cell) == setup:
                found = _stored(results, cell, rules) | found
    lacking = [rule for rule in rules if rule not in found]
    return found | _simulated(setup, lacking, agent) if lacking else found


def _simulated(setup: Setup, rules: list[str], agent: AgentLike) -> dict[str, Spread]:
    """Play every rule on the same deals, so that its spread doesn't depend on what else was played."""
    house = setup.house_rules.model_copy(update={"judge": "solved"})  # a folder's own judge is code to run
    secrets, seat = [NamedRule(rule, parse_rule(rule, setup.deck)) for rule in rules], agent_spec(agent)
    cell = Cell(0, {}, replace(setup, house_rules=house), 0, secrets, (seat,) * setup.seats, None)
    count, cards = len(rules) * SIMULATED_ROUNDS, []
    for start in range(0, count, cell.batch_size):
        rule_of, rounds = np.divmod(np.arange(start, min(start + cell.batch_size, count)), SIMULATED_ROUNDS)
        game, outcome = play_rounds(cell, rule_of, rounds)
        cards.append(np.where(outcome.solved, game.trails.cards_played, np.inf))
    by_rule = np.concatenate(cards).reshape(len(rules), -1)
    return {rule: Spread(seat.name, own) for rule, own in zip(rules, by_rule, strict=True)}


def _stored(results: Results, cell: int, rules: list[str]) -> dict[str, Spread]:
    """The spreads of those rules that a cell played often enough to have one."""
    cards = defaultdict[str, list[Array]](list)
    for _, _, table in results.scan("rounds", ["rule", "solved", "cards"], cells=[cell]):
        secrets = table["rule"].to_numpy()
        ends = np.where(table["solved"].to_numpy(), table["cards"].to_numpy(), np.inf)
        for rule in set(rules).intersection(secrets):
            cards[rule].append(ends[secrets == rule])
    agents = " + ".join(dict.fromkeys(results.agents(cell)))
    spreads = {rule: Spread(agents, np.concatenate(parts)) for rule, parts in cards.items()}
    return {rule: spread for rule, spread in spreads.items() if len(spread.cards) >= FEWEST_ROUNDS}
