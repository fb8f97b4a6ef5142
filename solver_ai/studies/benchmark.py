"""The benchmark `solver-1`: its fixed rounds, and scores against the reference that is frozen with them.

`python -m experiments.build_benchmark` made its files. Any change to them, or to the deals, is a new version.
"""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..game.setup import Setup
from ..masters.generator import checked_seed
from ..masters.suite_names import SUITES
from ..runs.results import Results
from ..support.document import Amount, Heading, Note, Part, Table, titles
from ..support.errors import InputError
from ..support.messages import Message
from .statistics import Estimate, columns_of, estimate

NAME, VERSION = "solver-1", 1
FILES = {split: SUITES / f"{NAME}-{split}.csv" for split in ("train", "dev", "test")}
FILES["reserve"] = Path(__file__).parent / "data" / f"{NAME}-reserve.csv"
SETUP, SEED, DEALS = Setup("solo", 2), 0, 2  # the last is for each rule
SMALL, RESERVES = 100, 4  # rounds; rules that can stand in for each one of the test split
_CHOICES = {"benchmark": [NAME], "split": ["dev", "test"], "size": ["small", "full"]}
_AS_FIXED = {"mode": "solo", "players": 2, "house_rules": {}, "mixed": False}


class BenchmarkScore(NamedTuple):
    """Solo points as a percentage of the reference's on the same deals: in all, and for parts of them."""

    score: Estimate
    levels: dict[int, Estimate]
    kinds: dict[str, Estimate]  # `familiar`, and `new` for the kinds that training lacks

    def json(self) -> dict[str, Any]:
        """The figures as a result card holds them."""
        levels = [{"level": level, **_json(one)} for level, one in self.levels.items()]
        kinds = [{"kind": kind, **_json(one)} for kind, one in self.kinds.items()]
        return {**_json(self.score), "levels": levels, "kinds": kinds}

    def columns(self) -> dict[str, Any]:
        """The figures as columns of a table."""
        return columns_of("benchmark_score", self.score) | {key: self.json()[key] for key in self._fields[1:]}


def _json(score: Estimate) -> dict[str, Any]:
    return {"benchmark_score": score.mean, "benchmark_score_ci": score.interval, "rounds": score.n}


class Protocol(NamedTuple):
    """Which of the benchmark's rounds are played. A seed other than 0 draws a private test set."""

    benchmark: str = NAME
    split: str = "test"
    size: str = "full"
    seed: int = 0

    def run_options(self) -> dict[str, Any]:
        """The options of `run` that play these rounds. A small run is the start of the full one."""
        full = benchmark_rounds(*self._replace(size="full"))
        rules = list(dict.fromkeys(zip(full.rule_name, full.rule, strict=True)))
        return {"mode": SETUP.mode, "rules": rules, "seed": SEED, "rounds": len(benchmark_rounds(*self))}

    def identity(self) -> dict[str, Any]:
        """The protocol for a result card, with the SHA-256 of all the files, whatever their line endings."""
        text = "".join(file.read_text("utf-8") for file in FILES.values())
        return self._asdict() | {"version": VERSION, "digest": hashlib.sha256(text.encode()).hexdigest()}

    def parts(self, scores: Mapping[str, BenchmarkScore]) -> Iterator[Part]:
        """A table of agents' scores by level and by kind."""
        by_agent = [
            {Message("benchmark.level", level=level): one for level, one in score.levels.items()}
            | {Message(f"benchmark.{kind}_kinds"): one for kind, one in score.kinds.items()}
            for score in scores.values()
        ]
        rows = [[part, *(Amount(own[part], ".1f") for own in by_agent)] for part in by_agent[0]]
        yield Heading(Message("benchmark.by_level", **self._asdict()))
        yield from (Table(rows, [*titles("rules"), *scores]), Note(Message("benchmark.scale")))


def protocol_of(
    benchmark: str | None, split: str | None, size: str | None, options: Mapping[str, Any]
) -> Protocol | None:
    """The protocol that `bench` was asked for, if any. `options` that would change it are refused."""
    chosen = {key: value for key, value in (("split", split), ("size", size)) if value is not None}
    if benchmark is None:
        if chosen:
            raise InputError.of("benchmark.not_named", option=min(chosen), name=NAME)
        return None
    for key, value in options.items():
        if value is not None and key not in ("seed", "log") and (key, value) not in _AS_FIXED.items():
            raise InputError.of("benchmark.fixed", name=NAME, option=key)
    return Protocol(benchmark, seed=options["seed"] or 0, **chosen)


def benchmark_rounds(
    benchmark: str = NAME, split: str = "test", size: str = "full", seed: int = 0
) -> pd.DataFrame:
    """A row for each round. `Game(rule, "solo", seed=seed, round=round)` deals it from those columns."""
    for (option, known), given in zip(_CHOICES.items(), (benchmark, split, size), strict=True):
        if given not in known:
            raise InputError.of("benchmark.unknown", option=option, given=given, known=known)
    if checked_seed(seed) and split != "test":
        raise InputError.of("benchmark.only_test_is_drawn")
    rounds = _rounds_in("reserve" if seed else split)
    if seed:  # by a hash, since numpy's streams may change between its versions
        drawn = [hashlib.sha256(f"{seed} {place}".encode()).digest()[0] % RESERVES for place in rounds.place]
        rounds = rounds[rounds.reserve == drawn]
    columns = ["round", "seed", "rule_name", "rule", "level", "new_kind", "reference"]
    return rounds[columns].reset_index(drop=True)[: SMALL if size == "small" else None]


@cache
def _rounds_in(file: str) -> pd.DataFrame:
    rules = pd.read_csv(FILES[file]).rename(columns={"name": "rule_name"}).assign(seed=SEED)
    return pd.concat(
        rules.assign(round=rules.place + deal * rules.place.nunique(), reference=rules[f"reference_{deal}"])
        for deal in range(DEALS)
    )


def benchmark_score(rounds: Results | pd.DataFrame, cell: int = 0) -> BenchmarkScore:
    """Score any of the benchmark's rounds: one cell of a run, or a frame with `rule`, `round` and `score`."""
    if isinstance(rounds, Results):
        if cell not in range(len(rounds.cells)) or (rounds.setup(cell), rounds.seed(cell)) != (SETUP, SEED):
            raise InputError.of("benchmark.other_game", name=NAME, cell=cell, seed=SEED)
        rounds = rounds.rounds
    if isinstance(rounds, pd.DataFrame) and "cell" in rounds:
        rounds = rounds[rounds.cell == cell]
    if not isinstance(rounds, pd.DataFrame) or not {"rule", "round", "score"} <= {*rounds} or rounds.empty:
        raise InputError.of("benchmark.no_rounds")
    known = pd.concat(map(_rounds_in, ("dev", "test", "reserve")))
    played = rounds[["rule", "round", "score"]].astype({"rule": str}).merge(known, "left", ["rule", "round"])
    for stray in played[played.reference.isna() | played.score.isna()].itertuples():
        raise InputError.of("benchmark.stray_round", name=NAME, round=stray.round, rule=stray.rule)
    levels = {int(level): _percentage(own) for level, own in played.groupby("level")}
    kinds = {"new" if new else "familiar": _percentage(own) for new, own in played.groupby("new_kind")}
    return BenchmarkScore(_percentage(played), levels, kinds)


def _percentage(rounds: pd.DataFrame) -> Estimate:
    """The ratio of the totals, with an interval by the delta method, clustered by rule."""
    score, reference = rounds.score.to_numpy(float), rounds.reference.to_numpy(float)
    if not reference.any():  # only among a handful of rounds
        return estimate([])
    ratio = score.sum() / reference.sum()
    found = estimate(ratio + (score - ratio * reference) / reference.mean(), rounds.rule).times(100)
    return found if score.min() < 0 else found.clipped(0, float("inf"))  # a difference may be negative
