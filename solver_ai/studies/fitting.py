"""Fitting the model of people to recorded play."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..people.moves import Moves
from ..people.profile import PLAYING, Profile, ProfileLike, profile_text
from ..runs.results import Results, open_run
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.markup import Shown
from ..support.messages import Message
from ..support.outputs import check_output, write_output
from ..support.parts import Amount, Cell, Line, Note, Part, Table
from .statistics import Estimate
from .stored_moves import moves_in, stored_rounds

FITTED = ("ideas", "confirming", "curiosity", "caution")
Source = Results | str | os.PathLike[str]


@dataclass(frozen=True)
class Fitted(Shown):
    """A profile fitted to some rounds. Intervals are 95%."""

    profile: Profile
    parameters: dict[str, Estimate]  # those that were fitted
    rounds: int
    moves: int
    simulated: bool  # some of the rounds were played by agents

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the profile, for `human,profile=FILE`, `rate` and `guide`."""
        about = (
            f"Fitted to {self.rounds} {'rounds, not all by people' if self.simulated else 'recorded rounds'}."
        )
        intervals = {name: (found.low, found.high) for name, found in self.parameters.items()}
        write_output({Path(path): profile_text(self.profile, intervals, about).encode()}, "profile")
        return Path(path)

    def parts(self) -> Iterator[Part]:
        """The parameters beside the shipped ones."""
        yield Line(Message("people.fitted", rounds=self.rounds, moves=self.moves))
        rows: list[list[Cell]] = [
            [Message(f"people.parameter_{name}"), Amount(found, ".2f"), Amount(Profile()[name], ".2f")]
            for name, found in self.parameters.items()
        ]
        yield Table(rows, [Message(f"people.{title}") for title in ("parameter", "found", "shipped")])
        if self.simulated:
            yield Note(Message("people.simulated"))


def fit(results: Source | Iterable[Source], out: str | os.PathLike[str] | None = None) -> Fitted:
    """Fit how `human` plays to the rounds of one folder or several, shrunk toward the shipped parameters."""
    from scipy.optimize import minimize

    if out is not None:
        check_output(out, "profile")
    sources, shipped = _opened(results), Profile()
    rounds = [moves for source in sources for moves in _rounds(source, shipped)]
    if not rounds:
        raise InputError.of("people.no_moves")
    start = np.array([PLAYING[name].free(shipped[name]) for name in FITTED])
    doubt = np.array([PLAYING[name].doubt for name in FITTED])

    def values(free: Array) -> dict[str, float]:
        return {name: PLAYING[name].bound(x) for name, x in zip(FITTED, free, strict=True)}

    def loss(free: Array) -> float:
        profile = shipped.but(**values(free))
        likelihood = sum(moves.log_likelihoods(profile).sum() for moves in rounds)
        return float((((free - start) / doubt) ** 2).sum() / 2 - likelihood)

    best = minimize(
        loss, start, method="L-BFGS-B", bounds=np.c_[start - 6 * doubt, start + 6 * doubt], tol=1e-8
    ).x
    steps, here = np.eye(len(start)) * 1e-3, loss(best)
    along = [loss(best + step) for step in steps]
    curvature = np.array([[loss(best + one + other) for one in steps] for other in steps])
    curvature = (curvature - np.add.outer(along, along) + here) / 1e-6
    errors = np.minimum(np.sqrt(np.abs(np.diag(np.linalg.inv(curvature)))), doubt)
    low, found, high = (values(best + z * errors) for z in (-1.96, 0, 1.96))
    fitted = Fitted(
        profile=shipped.but(**found),
        parameters={name: Estimate(found[name], low[name], high[name], len(rounds)) for name in FITTED},
        rounds=len(rounds),
        moves=sum(len(moves.log_likelihoods(shipped)) for moves in rounds),
        simulated=not all(source.recorded for source in sources),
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
    for round, seed in stored_rounds(results):
        plays, chances = moves_in(round, seed)
        if plays:
            yield Moves(round.setup, plays, chances, profile)
