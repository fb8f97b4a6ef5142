"""Fitting the model of people to recorded play, and saying what the fit found."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..cards.layout import Layout
from ..game.state import ACT
from ..people.likelihood import NO_GUESS, RIGHT, WRONG, Move, Moves
from ..people.profile import PARAMETERS, Profile, ProfileLike, profile_text
from ..runs.recorded_rounds import ON_PAPER, PERSON
from ..runs.replay import Decision, Replay, hands_in, played_again, stored_rounds
from ..runs.results import Results, open_run
from ..support.document import Amount, Cell, Line, Note, Part, Shown, Table
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.outputs import check_output, write_output
from .statistics import Estimate


def moves_in(round: Replay, decisions: list[Decision]) -> list[Move]:
    """A round's moves, but for final guesses and for those of agents who sat among people."""
    layout, guesses, deck = round.layout, round.guesses, round.setup.deck
    turns = [turn for turn in round.turns if turn["card"] is not None]
    hands, public = hands_in(decisions), round.setup.house_rules.public_guesses
    thresholds = {one.turn: one.threshold for one in decisions if one.phase == ACT}
    # On paper only guesses are noted, and counting those alone would make people look rash.
    noted = all(turn["action"] for turn in turns[1:-1]) and round.outcome.get("origin") != ON_PAPER
    moves = []
    for number, turn in enumerate(turns):
        if number == 0 or turn.get("agent") not in (None, PERSON):
            continue
        heard = tuple(one for one in guesses if one.turn < number and (public or one.seat == turn["seat"]))
        before, after = (Layout(layout.cards[:n], layout.accepted[:n], deck) for n in (number, number + 1))
        hand, needed = hands.get(number), thresholds.get(number) if decisions else 0.0
        moves.append(Move(turn["seat"], before, heard, layout.cards[number], hand))
        if noted and turn["action"] and needed is not None:
            action = RIGHT if turn["feedback"] == "correct" else WRONG if turn["guess"] else NO_GUESS
            moves.append(Move(turn["seat"], after, heard, needed=needed, action=action))
    return moves


FITTED = ("ideas", "confirming", "curiosity", "caution")
SETTLED = 1 / 3  # the games are enough for a parameter once its doubt has shrunk to this share
Source = Results | str | os.PathLike[str]


@dataclass(frozen=True)
class Fitted(Shown):
    """A profile fitted to some rounds. Intervals are 95%."""

    profile: Profile
    parameters: dict[str, Estimate]  # those that were fitted
    rounds: int
    moves: int
    simulated: bool  # some of the rounds were played by agents
    rounds_needed: dict[str, float]  # in all, to settle each parameter; infinite if such rounds never would
    out: Path | None = None

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the profile, for `human,profile=FILE`, `rate` and `guide`."""
        about = (
            f"Fitted to {self.rounds} {'rounds, not all by people' if self.simulated else 'recorded rounds'}."
        )
        intervals = {name: (found.low, found.high) for name, found in self.parameters.items()}
        write_output({Path(path): profile_text(self.profile, intervals, about).encode()}, "profile")
        return Path(path)

    def parts(self) -> Iterator[Part]:
        """What was learnt, whether the games were enough, the parameters, and what to do next."""
        yield Line(Message("people.fitted", rounds=self.rounds, moves=self.moves))
        yield from (Line(finding) for finding in self.findings())
        rows: list[list[Cell]] = [
            [Message(f"people.parameter_{name}"), Amount(found, ".2f"), Amount(Profile()[name], ".2f")]
            for name, found in self.parameters.items()
        ]
        yield Table(rows, [Message(f"people.{title}") for title in ("parameter", "found", "shipped")])
        if self.simulated:
            yield Note(Message("people.simulated"))
        yield Line(Message("people.use_it", out=self.out) if self.out else Message("people.save_it"))

    def findings(self) -> list[Message]:
        """How these players surely differ from the shipped ones, and whether more rounds are needed."""
        shipped = Profile()
        said = [
            Message(f"people.{'more' if found.low > shipped[name] else 'less'}_{name}")
            for name, found in self.parameters.items()
            if not found.low <= shipped[name] <= found.high
        ] or [Message("people.no_difference")]
        silent = [
            Message(f"people.parameter_{name}") for name, n in self.rounds_needed.items() if n == math.inf
        ]
        needed = [n for n in self.rounds_needed.values() if n < math.inf]
        if needed and (more := math.ceil((max(needed) - self.rounds) / 10) * 10) > 0:
            said.append(Message("people.too_few", more=more))
        elif needed:
            said.append(Message("people.enough"))
        return said + ([Message("people.silent", names=silent)] if silent else [])


def fit(results: Source | Iterable[Source], out: str | os.PathLike[str] | None = None) -> Fitted:
    """Fit how `human` plays to the rounds of one folder or several, shrunk toward the shipped parameters."""
    from scipy.optimize import minimize

    if out is not None:
        check_output(out, "profile")
    sources, shipped = _opened(results), Profile()
    rounds = [moves for source in sources for moves in _rounds(source, shipped)]
    if not rounds:
        raise InputError.of("people.no_moves")
    start = np.array([PARAMETERS[name].free(shipped[name]) for name in FITTED])
    doubt = np.array([PARAMETERS[name].doubt for name in FITTED])

    def values(free: Array) -> dict[str, float]:
        return {name: PARAMETERS[name].bound(x) for name, x in zip(FITTED, free, strict=True)}

    def likelihoods(free: Array) -> Array:
        profile = shipped.but(**values(free))
        return np.array([moves.log_likelihoods(profile).sum() for moves in rounds])

    def loss(free: Array) -> float:
        return float((((free - start) / doubt) ** 2).sum() / 2 - likelihoods(free).sum())

    best = minimize(
        loss, start, method="L-BFGS-B", bounds=np.c_[start - 3 * doubt, start + 3 * doubt], tol=1e-8
    ).x
    steps, here = np.eye(len(start)) * 1e-3, loss(best)
    along = [loss(best + step) for step in steps]
    curvature = np.array([[loss(best + one + other) for one in steps] for other in steps])
    curvature = (curvature - np.add.outer(along, along) + here) / 1e-6
    # The moves of one round hang together, so the variance is the larger of the plain and the sandwich one.
    plain, scores = (
        np.linalg.inv(curvature),
        np.array([likelihoods(best + step) - likelihoods(best) for step in steps]) / 1e-3,
    )
    variances = np.maximum(np.abs(np.diag(plain)), np.diag(plain @ scores @ scores.T @ plain))
    errors = np.minimum(np.sqrt(variances), doubt)
    gained, told = np.maximum((doubt / errors) ** 2 - 1, 0.01), np.abs(scores).max(axis=1) > 1e-6
    needed = np.where(told, len(rounds) * (SETTLED**-2 - 1) / gained, math.inf)
    low, found, high = (values(best + z * errors) for z in (-1.96, 0, 1.96))
    fitted = Fitted(
        profile=shipped.but(**found),
        parameters={name: Estimate(found[name], low[name], high[name], len(rounds)) for name in FITTED},
        rounds=len(rounds),
        moves=sum(len(moves.log_likelihoods(shipped)) for moves in rounds),
        simulated=not all(source.recorded for source in sources),
        rounds_needed=dict(zip(FITTED, needed.tolist(), strict=True)),
        out=None if out is None else Path(out),
    )
    if out is not None:
        fitted.save(out)
    return fitted


def log_likelihood(results: Source | Iterable[Source], profile: ProfileLike = None) -> Array:
    """[round] the natural logarithm of the chance of its plays and guesses, for rounds that have any."""
    chosen = Profile(profile)
    rounds = (moves for source in _opened(results) for moves in _rounds(source, chosen))
    return np.array([moves.log_likelihoods(chosen).sum() for moves in rounds])


def _opened(results: Source | Iterable[Source]) -> list[Results]:
    sources = [results] if isinstance(results, Results | str | os.PathLike) else results
    return [source if isinstance(source, Results) else open_run(source) for source in sources]


def _rounds(results: Results, profile: Profile) -> Iterator[Moves]:
    for batch in stored_rounds(results):
        for round, decisions in zip(batch, played_again(batch), strict=True):
            if moves := moves_in(round, decisions):
                yield Moves(round.setup, round.rule, moves, profile)
