"""Running an experiment: play the shards that its store still lacks."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..cards.deck_file import DeckLike
from ..errors import InputError
from ..masters.rule_lists import RulesLike
from ..rules.rule import Rule
from .experiment import load_experiment
from .manifest import Manifest, new_manifest, read_manifest, refuse_if_different, write_manifest
from .plan import MAX_BATCH, Plan, make_plan
from .plugins import AgentLike
from .results import Results
from .shards import Job, Shard, shards_of
from .store import LOCK, PARTIAL, Damaged, FolderStore, Store
from .workers import all_cores, play_locally

Progress = Callable[[int, int], None]  # so many done, of so many
MAX_WORKERS = 1024


def run(
    experiment: str | os.PathLike[str] | None = None,
    *,
    rounds: int | None = None,
    mode: str | None = None,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] | None = None,
    master: str | None = None,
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
    `workers=None` uses every core.
    """
    if isinstance(rule, Rule) and deck is None:
        deck = rule.deck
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
    for name, value, most in (("workers", workers, MAX_WORKERS), ("the batch size", batch_size, MAX_BATCH)):
        if value is not None and not 1 <= value <= most:
            raise InputError(f"{name} must be from 1 to {most:,}, not {value}")
    fresh = new_manifest(plan, batch_size or min(cell.batch_size for cell in plan.cells))
    if out is None:
        return _fill(Store(), fresh, plan, workers, scheduler, progress)
    store = FolderStore(out)
    _stored_manifest(store, plan)  # refuse before the lock makes a file
    with store.locked():
        manifest = _stored_manifest(store, plan) or fresh
        manifest["rounds"] = max(manifest["rounds"], plan.rounds)
        write_manifest(store, manifest)
        return _fill(store, manifest, plan, workers, scheduler, progress)


def _stored_manifest(store: FolderStore, plan: Plan) -> Manifest | None:
    folder = store.folder
    if os.path.exists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    names = (
        os.listdir(folder) if os.path.isdir(folder) else []
    )  # listed first: a manifest precedes its shards
    if manifest := read_manifest(store):
        refuse_if_different(manifest, plan, store)
    elif any(name != LOCK and not name.startswith(PARTIAL) for name in names):
        raise InputError(f"{folder} holds other files and no Solver run; choose a new or empty folder")
    return manifest


def _fill(
    store: Store,
    manifest: Manifest,
    plan: Plan,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Results:
    # Shards keep their stored bounds, so that asking for fewer rounds never cuts one short.
    shards = (
        s
        for s in shards_of(len(plan.cells), manifest["rounds"], manifest["shard_size"])
        if s.start < plan.rounds
    )
    missing = [shard for shard in shards if not _is_stored(store, shard)]
    total = plan.rounds * len(plan.cells)
    done = total - sum(min(shard.stop, plan.rounds) - shard.start for shard in missing)
    report = progress or (lambda done, total: None)
    report(done, total)
    jobs = (Job.of(shard, plan.cells[shard.cell], plan.log) for shard in missing)
    if scheduler and missing:
        raise InputError("no cluster yet")
    else:
        played = play_locally(jobs, min(workers or all_cores(), len(missing)))
    with closing(played):
        for shard, files in played:
            store.write(shard, files)
            report(done := done + min(shard.stop, plan.rounds) - shard.start, total)
    return Results(store, manifest, plan.rounds)


def _is_stored(store: Store, shard: Shard) -> bool:
    try:
        return store.rounds_in(shard) == shard.stop - shard.start
    except Damaged as damage:
        warnings.warn(f"{damage}; playing it again", stacklevel=2)
        return False
