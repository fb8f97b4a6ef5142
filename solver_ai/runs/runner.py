"""Running an experiment: play the shards that its store still lacks.

The order of play: a Master who adapts must see all of one stage before choosing for the next.
"""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..cards.deck_files import DeckLike
from ..masters.rule_files import RulesLike
from ..rules.rule import Rule
from ..support.errors import InputError
from ..support.messages import Message
from ..support.outputs import PARTIAL, RECORDS
from ..support.text import system_reason
from .cluster import connected
from .experiment import load_experiment
from .manifest import (
    MANIFEST,
    Manifest,
    extended,
    new_manifest,
    read_manifest,
    refuse_if_different,
    shards_of,
    write_manifest,
)
from .plan import MAX_BATCH, Plan, make_plan
from .plugins import AgentLike, MasterLike
from .results import Results, warn_of_unexpected_files
from .shards import Job, Shard, chosen
from .store import LIVE, LOCK, Damaged, FolderStore, Store
from .workers import all_cores, local_workers


def stages(plan: Plan, manifest: Manifest, store: Store, missing: list[Shard]) -> Iterator[Iterator[Job]]:
    """The jobs for the missing shards. Each wave must be stored before the next is asked for."""
    read = cache(store.read)

    def history(cell: int, before: int) -> list[pa.Table]:
        own = (shard for shard in shards_of(manifest, before) if shard.cell == cell)
        return [read(shard) for shard in own]

    by_stage: dict[int, list[Shard]] = defaultdict(list)
    for shard in missing:
        stage = plan.cells[shard.cell].stage
        by_stage[shard.start // stage if stage else 0].append(shard)
    for number, shards in sorted(by_stage.items()):
        cells = {cell: plan.cells[cell] for cell in dict.fromkeys(shard.cell for shard in shards)}
        for cell in list(cells.values()):
            if cell.stage:
                first = number * cell.stage
                cells[cell.number] = chosen(cell, first, partial(history, cell.number, first))
        yield (Job.of(shard, cells[shard.cell], plan.log) for shard in shards)


Progress = Callable[[int, int], None]  # so many done, of so many
MAX_WORKERS = 1024


def run(
    experiment: str | os.PathLike[str] | None = None,
    *,
    rounds: int | None = None,
    mode: str | None = None,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] | None = None,
    master: MasterLike | None = None,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    seed: int | None = None,
    log: str | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Play rounds, as `solver run` does. They stay in memory unless `out` names a folder.

    An argument left at None takes the experiment file's value, or else the command's default.
    `workers=None` uses every core, if the run is long enough to gain by it.
    """
    options = {
        **{"rounds": rounds, "mode": mode, "players": players, "agents": agents, "master": master},
        **{"rule": rule, "rules": rules, "rule_count": rule_count, "deck": deck, "house_rules": house_rules},
        **{"sweep": sweep, "seed": seed, "log": log, "out": out},
    }
    stated, folder = load_experiment(experiment, options)
    return execute(make_plan(stated, folder), stated.out, workers, scheduler, batch_size, progress)


def execute(
    plan: Plan,
    out: Path | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Play a plan into a folder, resuming whatever is there, or into memory."""
    check_effort(workers, batch_size)
    store = Store() if out is None else FolderStore(Path(out))
    report = progress or (lambda done, total: None)
    with ExitStack() as stack:
        stored_manifest(store, plan)  # whatever can be refused is, before the lock makes a file
        cluster = None if scheduler is None else stack.enter_context(connected(scheduler))
        if isinstance(store, FolderStore):
            stack.enter_context(store.locked())
        stored = stored_manifest(store, plan)
        manifest = extended(stored or new_manifest(plan, batch_size), plan)
        if manifest != stored:
            write_manifest(store, manifest)
        warn_of_unexpected_files(store, manifest)
        missing, total = missing_shards(store, manifest, plan), plan.rounds * len(plan.cells)
        done = total - sum(min(shard.stop, plan.rounds) - shard.start for shard in missing)
        report(done, total)
        if plan.costly:  # its time goes on waiting, so there is no call to measure it first
            workers = workers or all_cores()
        play = cluster or stack.enter_context(local_workers(workers, len(missing)))
        for jobs in stages(plan, manifest, store, missing):
            with closing(play(jobs)) as played:
                for shard, files in played:
                    store.write(shard, files)
                    report(done := done + min(shard.stop, plan.rounds) - shard.start, total)
    return Results(store, manifest, plan.rounds)


def check_effort(workers: int | None, batch_size: int | None) -> None:
    """Refuse impossible values of the options that don't change the tables."""
    for code, value, most in (
        ("runs.workers_out_of_range", workers, MAX_WORKERS),
        ("runs.batch_out_of_range", batch_size, MAX_BATCH),
    ):
        if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
            raise InputError.of(code, most=most, given=repr(value))


def stored_manifest(store: Store, plan: Plan) -> Manifest | None:
    """The manifest that a plan would continue; None if it starts afresh. Another run's folder is refused."""
    if (manifest := manifest_in(store)) is not None:
        refuse_if_different(manifest, plan, store)
    return manifest


def manifest_in(store: Store) -> Manifest | None:
    """The manifest of a folder that holds rounds; None if it is free. One with other files is refused."""
    if (folder := store.folder) is None or not os.path.exists(folder):
        return None
    try:  # listed first, since a manifest is written before its shards
        names = {name for name in os.listdir(folder) if not name.startswith(PARTIAL)} - {LOCK, LIVE, RECORDS}
    except OSError as error:
        raise InputError.of("runs.unusable_folder", folder=folder, reason=system_reason(error)) from None
    manifest = read_manifest(store)
    if manifest is None and names:
        raise InputError.of("runs.foreign_folder", folder=folder)
    return None if names <= {MANIFEST} else manifest  # a run may store nothing, as when its agent has a bug


def missing_shards(store: Store, manifest: Manifest, plan: Plan) -> list[Shard]:
    """The shards that a plan needs and a store lacks, or holds damaged."""
    shards = shards_of(extended(manifest, plan), plan.rounds)
    return [shard for shard in shards if not _is_stored(store, shard)]


def _is_stored(store: Store, shard: Shard) -> bool:
    try:
        return store.holds(shard)
    except Damaged as damage:
        warnings.warn(Message("runs.playing_again", damage=damage), stacklevel=2)
        return False
