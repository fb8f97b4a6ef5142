"""Why agents did as they did in stored rounds: their cards, their guesses and their timing."""

import math
import os
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtr

from ..game.referee import is_right
from ..inference.hindsight import SecretWeigher
from ..rules.rule import Rule, parse_rule
from ..runs.match import MASTER_PLAYER
from ..runs.recorded_rounds import ON_PAPER, PERSON, Player, Row
from ..runs.replay import Hands, Replay, hands_in, played_again, stored_rounds
from ..runs.results import Results, load
from ..runs.runner import Progress
from ..support.document import Amount, Heading, Line, Note, Part, Shown, Table, titles
from ..support.errors import InputError
from ..support.messages import Message
from .statistics import NO_ESTIMATE, Estimate, columns_of, estimate, estimate_in, from_moments, intervals_note
from .story import Onlooker

ROUNDS = 100
SHARES = "contradicting_guesses", "repeated_guesses"
FORMATS = dict.fromkeys(["information", *SHARES], ".0%") | {"cards_late": ".1f", "overconfidence": "+z.0%"}
# A figure's flawless value, and the limit that its whole interval must pass to be called a flaw.
LIMITS = {"information": (1, 0.85), **dict.fromkeys(SHARES, (0, 0.1)), "cards_late": (0, 3)}
Observation = tuple[str, str, float, float]  # an agent, a figure, and what to add above and below its ratio


@dataclass(frozen=True)
class Diagnosis(Shown):
    """What `diagnose` found. Each figure is the sum of its `total` in `rounds` over that of its `weight`."""

    rounds: pd.DataFrame  # a row for each agent, round and figure
    sample: int  # the most rounds of a cell

    @cached_property
    def agents(self) -> pd.DataFrame:
        """A row for each agent, and in a sweep for each setting. `flaws` names figures, the worst first."""
        rows = []
        for (swept, agent), own in self.rounds.groupby(["swept", "agent"], sort=False):
            found = {name: _ratio(name, own[(own.figure == name) & (own.weight > 0)]) for name in FORMATS}
            row = {"agent": agent, "swept": swept, "rounds": len(own.groupby(["cell", "round"]))}
            for name, figure in found.items():
                row |= columns_of(name, figure)
            rows.append(row | {"flaws": _flaws(found)})
        return pd.DataFrame(rows)

    def parts(self) -> Iterator[Part]:
        """The figures, a sentence for each agent, and what the figures mean."""
        agents = self.agents.to_dict("records")
        rows = [
            [name_of(row), Amount(row["rounds"]), *(_shown(row, name) for name in FORMATS)] for row in agents
        ]
        yield Heading(Message("diagnose.heading", rounds=self.sample))
        yield Table(rows, [*titles("agent", "rounds"), *(Message(f"diagnose.{name}") for name in FORMATS)])
        yield from (Line(sentence(row)) for row in agents)
        yield from (Note(Message("diagnose.key")), intervals_note(self.rounds.rule.nunique()))


def name_of(row: Row) -> str:
    """The label of a row of `Diagnosis.agents`."""
    return ", ".join(filter(None, [row["agent"], row["swept"]]))


def sentence(row: Row) -> Message:
    """The main flaw in a row of `Diagnosis.agents`, or that there is none."""
    flaw = next(iter(row["flaws"]), "none")
    return Message(f"diagnose.flaw_{flaw}", agent=name_of(row), figure=row.get(flaw))


def _shown(row: Row, name: str) -> Amount:
    return Amount(NO_ESTIMATE if math.isnan(row[name]) else estimate_in(row, name), FORMATS[name])


def _ratio(name: str, rounds: pd.DataFrame) -> Estimate:
    """A figure over one agent's rounds. Its interval is Wilson's for a share, and else the delta method's."""
    if name in SHARES or rounds.empty:
        by_rule = rounds.groupby("rule")[["weight", "total", "total"]].sum()
        return from_moments(by_rule.to_numpy().T, share=True)
    ratio = rounds.total.sum() / rounds.weight.sum()
    found = estimate(ratio + (rounds.total - ratio * rounds.weight) / rounds.weight.mean(), rounds.rule)
    return found.clipped(-1 if name == "overconfidence" else 0, math.inf if name == "cards_late" else 1)


def _flaws(found: dict[str, Estimate]) -> list[str]:
    """The figures whose intervals lie past their limits, the furthest first."""
    past = {
        name: min((end - flawless) / (limit - flawless) for end in found[name].interval)
        for name, (flawless, limit) in LIMITS.items()
    }
    return sorted((name for name in past if past[name] > 1), key=lambda name: -past[name])


def diagnose(
    results: Results | str | os.PathLike[str],
    rounds: int = ROUNDS,
    *,
    cells: Sequence[int] | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Measure each agent's cards, guesses and timing in the first `rounds` stored rounds of each cell."""
    if rounds < 1:
        raise InputError.of("diagnose.bad_rounds", rounds=rounds)
    results = results if isinstance(results, Results) else load(results)
    frames, cells = [], range(len(results.cells)) if cells is None else cells
    for done, cell in enumerate(cells):
        if cell not in range(len(results.cells)):
            raise InputError.of("results.no_cell", cell=cell, last=len(results.cells) - 1)
        swept = [f"{k}={v}" for k, v in results.cells[cell].items() if k not in ("agents", MASTER_PLAYER)]
        left = rounds
        for batch in stored_rounds(results, [cell]):
            hands = [hands_in(decisions) for decisions in played_again(batch[:left])]
            frames.append(observe(batch[:left], hands).assign(swept=", ".join(swept)))
            left -= len(hands)
            if progress:
                progress((done + 1) * rounds - left, len(cells) * rounds)
            if not left:
                break
    if not any(map(len, frames)):
        raise InputError.of("diagnose.nothing")
    return Diagnosis(pd.concat(frames, ignore_index=True), rounds)


def observe(rounds: Sequence[Replay], hands: Sequence[Hands]) -> pd.DataFrame:
    """The rows of `Diagnosis.rounds` for rounds of one setup. With private guesses, each seat is followed."""
    setup, rows = rounds[0].setup, []
    for seat in [None] if setup.house_rules.public_guesses or _on_paper(rounds[0]) else range(setup.seats):
        for played, observation in _observations(Onlooker(rounds, hands, seat)):
            rows.append((*(played.outcome[key] for key in ("cell", "round", "rule")), *observation))
    keys = ["cell", "round", "rule", "agent", "figure"]
    frame = pd.DataFrame(rows, columns=[*keys, "total", "weight"])
    return frame.groupby(keys, as_index=False, sort=False).sum()


def _observations(onlooker: Onlooker) -> Iterator[tuple[Replay, Observation]]:
    rounds, table = onlooker.rounds, onlooker.laid.table
    # The weigher has a belief of its own, so that the secret has no say in what a card is worth.
    weigher = SecretWeigher(table, [one.rule for one in rounds], np.arange(len(rounds)))
    led = np.full(len(rounds), np.inf)  # the turn on which the secret first led
    for number, (rows, plays) in enumerate(onlooker.follow()):
        for row, play in plays.items():
            agent = _mover(rounds[row], rounds[row].turns[number])
            yield rounds[row], (agent, "information", play.information, play.best_information)
        if len(rows := rows[led[rows] > number]):
            standing = weigher.weigh(rows)
            led[rows[standing.singled_out]] = number
            if table.setup.guess_from_trail:  # a leader that no card can tell from the secret would win too
                led[[row for row, _ in weigher.twins(rows, standing)]] = number
    for row, played in enumerate(rounds):
        yield from ((played, one) for one in (*_guesses(onlooker, row), *_delays(onlooker, row, led[row])))


def _on_paper(played: Replay) -> bool:
    """Whether several people's round was noted on paper, which doesn't say who played each card."""
    return played.outcome.get("origin") == ON_PAPER and played.setup.seats > 1


def _mover(played: Replay, turn: Row) -> str:
    if _on_paper(played):
        return PERSON
    return Player(turn["agent"], turn["nickname"]).name if turn.get("agent") else played.agents[turn["seat"]]


def _timed(onlooker: Onlooker, row: int) -> Iterator[tuple[int, Row]]:
    """A round's moves whose moment is known, each with the turn of the last card on the table."""
    last = len(onlooker.layouts[row]) - 1
    for number, turn in enumerate(onlooker.rounds[row].turns[1:], 1):
        if number <= last or turn["action"] == "final_guess":
            yield min(number, last), turn


def _guesses(onlooker: Onlooker, row: int) -> Iterator[Observation]:
    """Whether each guess contradicts more cards than slips can explain, and whether it was refuted."""
    played, layout, refuted = onlooker.rounds[row], onlooker.layouts[row], list[Rule]()
    for number, turn in _timed(onlooker, row):
        agent, wrong, own = _mover(played, turn), turn["feedback"] != "correct", onlooker.watches(turn)
        if own and turn["feedback"] and turn["confidence"] is not None:
            yield agent, "overconfidence", turn["confidence"] - (not wrong), 1
        guess = turn["guess"] and parse_rule(turn["guess"], layout.deck)
        if guess and own:
            misses, slips = (bisect(rule.misjudged(layout), number) for rule in (guess, played.rule))
            too_many = misses > slips and bdtr(misses - 1, number, played.setup.house_rules.slip_rate) > 0.95
            repeats = any(one.fingerprint == guess.fingerprint and is_right(one, guess) for one in refuted)
            yield agent, "contradicting_guesses", float(wrong and too_many), 1
            yield agent, "repeated_guesses", float(wrong and repeats), 1
        if guess and onlooker.hears(turn):
            refuted.append(guess)


def _delays(onlooker: Onlooker, row: int, led: float) -> Iterator[Observation]:
    """The cards from each agent's first move after the secret `led` to its next guess, or to the end."""
    moves, last = dict[str, list[tuple[int, Row]]](), len(onlooker.layouts[row]) - 1
    for number, turn in _timed(onlooker, row):
        if onlooker.watches(turn):
            moves.setdefault(_mover(onlooker.rounds[row], turn), []).append((number, turn))
    for agent, own in moves.items():
        chances = [(number, turn) for number, turn in own if number >= led or turn["feedback"] == "correct"]
        guessed = next((number for number, turn in chances if turn["action"] == "guess"), last)
        yield agent, "turns_before_lead", min(led, last), 1
        if chances:
            yield agent, "cards_late", guessed - chances[0][0], 1
