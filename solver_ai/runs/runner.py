"""Running an experiment: play the shards that its store still lacks, which also resumes and extends a run."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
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
from .experiment import Experiment, load_experiment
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
from .plan import Plan, make_plan
from .plugins import AgentLike, MasterLike
from .results import Results, warn_of_unexpected_files
from .shards import Job, Shard, with_chosen_secrets
from .store import LIVE, LOCK, Damaged, Store, open_store
from .workers import all_cores, check_limits, local_workers

Progress = Callable[[int, int], None]  # so many done, of so many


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
    options = {key: value for key, value in locals().items() if key in Experiment.model_fields}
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
    check_limits(workers, batch_size)
    store = open_store(out)
    report = progress or (lambda done, total: None)
    with ExitStack() as stack:
        stored_manifest(store, plan)  # refuse another run's folder before the lock makes a file in it
        cluster = None if scheduler is None else stack.enter_context(connected(scheduler))
        stack.enter_context(store.locked())
        stored = stored_manifest(store, plan)
        manifest = extended(stored or new_manifest(plan, batch_size), plan)
        if manifest != stored:
            write_manifest(store, manifest)
        warn_of_unexpected_files(store, manifest)
        missing, total = missing_shards(store, manifest, plan), plan.rounds * len(plan.cells)
        done = total - sum(min(shard.stop, plan.rounds) - shard.start for shard in missing)
        report(done, total)
        if any(cell.costly for cell in plan.cells):  # it mostly waits, so workers always pay
            workers = workers or all_cores()
        play = cluster or stack.enter_context(local_workers(workers, len(missing)))
        for jobs in stages(plan, manifest, store, missing):
            with closing(play(jobs)) as played:
                for shard, files in played:
                    store.write(shard, files)
                    report(done := done + min(shard.stop, plan.rounds) - shard.start, total)
    return Results(store, manifest, plan.rounds)


def stages(plan: Plan, manifest: Manifest, store: Store, missing: list[Shard]) -> Iterator[Iterator[Job]]:
    """The jobs for the missing shards, one stage at a time.

    A Master who adapts chooses from the stored rounds, so store each stage before asking for the next.
    """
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
                cells[cell.number] = with_chosen_secrets(cell, first, partial(history, cell.number, first))
        yield (Job.of(shard, cells[shard.cell], plan.log) for shard in shards)


def stored_manifest(store: Store, plan: Plan) -> Manifest | None:
    """The manifest that a plan would continue; None if it starts afresh. Another run's folder is refused."""
    if (manifest := manifest_in(store)) is not None:
        refuse_if_different(manifest, plan, store)
        if manifest.get("recorded"):  # people played there, perhaps with these very options
            raise InputError.of("recorded.is_a_logbook", folder=store.folder)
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
    missing = []
    for shard in shards_of(extended(manifest, plan), plan.rounds):
        try:
            if store.holds(shard):
                continue
        except Damaged as damage:
            warnings.warn(Message("runs.playing_again", damage=damage), stacklevel=2)
        missing.append(shard)
    return missing
