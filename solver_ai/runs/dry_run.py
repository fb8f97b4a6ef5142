"""A dry run: an experiment's cells, and what playing them would cost."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..support.document import Heading, Line, Part, Shown, Table, titles
from ..support.messages import Message
from .experiment import load_experiment
from .manifest import new_manifest
from .plan import Plan, make_plan
from .runner import missing_shards, stored_manifest
from .shards import Cell, Job, Shard, play_shard
from .store import open_store
from .workers import WORTH_SHARING, all_cores, check_limits

MOST_SAMPLED = 6  # cells; the others are taken to cost the mean of these
SAMPLE_SECONDS = 0.25  # a cell's sample grows until it takes this long


@dataclass(frozen=True)
class DryRun(Shown):
    """What a run would do. The estimates leave out start-up, and are None where no round may be tried."""

    cells: list[dict[str, Any]]  # each cell's swept values
    rounds: int  # over all cells
    stored: int  # those of them that `out` already holds
    out: Path | None
    workers: int
    sampled: int  # rounds played for the estimates
    seconds: float | None  # for the rounds still to play, on so many workers
    disk_bytes: int | None

    def parts(self) -> Iterator[Part]:
        """The cells, and what is left to play."""
        cells, out = self.cells, self.out or Message("results.memory")
        code = "results.planned_sweep" if len(cells) > 1 else "results.planned"
        yield Heading(Message(code, cells=len(cells), rounds=self.rounds // len(cells), out=out))
        if cells[0]:
            rows = [[cell, *map(str, swept.values())] for cell, swept in enumerate(cells)]
            yield Table(rows, [*titles("cell"), *cells[0]], may_cut=True)
        yield Line(Message("results.to_play", left=self.rounds - self.stored, stored=self.stored))
        if self.seconds is None or self.disk_bytes is None:
            yield Line(Message("results.no_estimate"))
        elif self.sampled:
            span = _scaled(self.seconds, {"s": 1, "min": 60, "h": 3600, Message("results.days"): 86_400})
            disk = _scaled(self.disk_bytes, {"kB": 10**3, "MB": 10**6, "GB": 10**9})
            cost = {"time": span, "disk": disk, "workers": self.workers}
            yield Line(Message("results.cost", **cost, sampled=self.sampled))


def _scaled(amount: float, units: dict[str, int]) -> Message:
    """An amount to two digits, in the largest of the ascending `units` that it fills."""
    unit = [name for place, name in enumerate(units) if not place or units[name] <= amount][-1]
    return Message("results.in_units", amount=float(f"{amount / units[unit]:.2g}"), unit=unit)


def dry_run(
    experiment: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = 1,
    batch_size: int | None = None,
    **options: Any,
) -> DryRun:
    """Check an experiment, list its cells, and estimate time and disk from a sample. Nothing is written.

    It takes the arguments of `run`, but for `scheduler` and `progress`.
    """
    stated, folder = load_experiment(experiment, options)
    return preview(make_plan(stated, folder), stated.out, workers, batch_size)


def preview(plan: Plan, out: Path | None, workers: int | None, batch_size: int | None) -> DryRun:
    """The dry run of a plan."""
    check_limits(workers, batch_size)
    store = open_store(out)
    manifest = stored_manifest(store, plan) or new_manifest(plan, batch_size)
    missing, left = missing_shards(store, manifest, plan), np.zeros(len(plan.cells), int)
    for shard in missing:
        left[shard.cell] += min(shard.stop, plan.rounds) - shard.start
    asked, workers = workers, max(1, min(workers or all_cores(), len(missing)))
    total, unfinished = plan.rounds * len(plan.cells), np.flatnonzero(left)
    known = [cell.swept for cell in plan.cells], total, total - int(left.sum()), out
    if not missing:
        return DryRun(*known, workers, 0, 0.0, 0)
    if any(plan.cells[cell].costly for cell in unfinished):
        return DryRun(*known, workers, 0, None, None)
    sampled = np.random.default_rng(0).permutation(unfinished)[:MOST_SAMPLED]
    size = min(manifest["shard_size"], plan.rounds)
    samples = np.array([_sample(plan.cells[cell], plan.log, size) for cell in sampled])
    costs = np.tile(samples[:, 1:].mean(axis=0), (len(left), 1))
    costs[sampled] = samples[:, 1:]
    seconds, disk = left @ costs
    if asked is None and seconds <= WORTH_SHARING:
        workers = 1
    return DryRun(*known, workers, int(samples[:, 0].sum()), float(seconds / workers), int(disk))


def _sample(cell: Cell, log: str, size: int) -> tuple[int, float, float]:
    """Play a sample of a cell. Return its rounds, and the seconds and bytes a round in shards of `size`."""

    def cost(start: int, count: int) -> np.ndarray:
        began = time.perf_counter()
        _, files = play_shard(Job.of(Shard(cell.number, start, start + count), cell, log))
        return np.array([time.perf_counter() - began, sum(map(len, files.values()))])

    cost(0, min(size, 4))  # loads the kernels
    fixed, played, count = cost(0, 1), 0, min(size, 4)
    while (spent := cost(played, count))[0] < SAMPLE_SECONDS and count < size:
        played, count = played + count, min(4 * count, size)
    # Part of a file's size doesn't grow with its rounds.
    disk = fixed[1] + (spent[1] - fixed[1]) * (size - 1) / max(count - 1, 1)
    return played + count, spent[0] / count, disk / size
