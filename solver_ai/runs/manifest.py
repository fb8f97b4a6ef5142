"""`manifest.json`: what a stored run is, and whether a run may continue it."""

import json
import platform
import re
import uuid
from collections.abc import Iterator
from importlib.metadata import version
from itertools import pairwise
from typing import Any

from .. import __version__
from ..game.setup import add_guess_test
from ..prior.grammar import prior_version
from ..support.errors import InputError
from ..support.messages import Message
from .plan import Plan, abridged
from .plugin_digests import digest_of
from .shards import Shard
from .store import Store

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
Manifest = dict[str, Any]
_NAMES = {
    ("agents", "name"): Message("runs.an_agent"),
    ("master", "source"): "master_source",
    ("master", "options"): "master_options",
    ("rule_lists", "name"): Message("runs.a_rule"),
    ("rule_lists", "rule"): Message("runs.a_rule"),
}
_CAUSES = {
    "configuration": Message("runs.changed_configuration"),
    "source": Message("runs.changed_source"),
    "options": Message("store.changed_options"),
    "master_source": Message("store.changed_master_source"),
    "master_options": Message("store.changed_master_options"),
    "judge_source": Message("runs.changed_judge_source"),
    "solver_ai": Message("runs.changed_version"),
}


def new_manifest(plan: Plan, shard_size: int | None = None, *, with_people: bool = False) -> Manifest:
    """The manifest of a run that is about to start."""
    # The same configuration gives the same shards anywhere, unless a service or a person makes the moves.
    specs = (spec for cell in plan.cells for spec in (*cell.seats, cell.master))
    unique = with_people or any(spec.plugin.load().costly for spec in specs)
    return {
        "format_version": FORMAT_VERSION,
        "run": digest_of(uuid.uuid4().hex if unique else plan.identity),
        "recorded": with_people,
        "seed": plan.seed,
        "rounds": plan.rounds,
        "extended_from": [],
        "shard_size": int(shard_size or 0) or min(cell.batch_size for cell in plan.cells),
        "versions": _versions(),
        "configuration": plan.configuration,
    }


def empty_logbook() -> Manifest:
    """The manifest of a folder for recorded rounds. `logbook` gives each round's key and cell."""
    return {
        "format_version": FORMAT_VERSION,
        "run": digest_of(uuid.uuid4().hex),
        "recorded": True,
        "seed": 0,
        "rounds": 0,
        "extended_from": [],
        "shard_size": 1,
        "versions": _versions(),
        "configuration": {"log": "turns", "cells": [], "decks": [], "rule_lists": []},
        "logbook": [],
    }


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "pyarrow")}
    return {
        "solver_ai": __version__,
        "prior": prior_version(),
        "python": platform.python_version(),
        **libraries,
    }


def extended(manifest: Manifest, plan: Plan) -> Manifest:
    """The manifest of a run with at least a plan's rounds, and the generated rules that they reach."""
    if plan.rounds <= manifest["rounds"]:
        return manifest
    earlier = [*manifest["extended_from"], manifest["rounds"]]
    return manifest | {"rounds": plan.rounds, "extended_from": earlier, "configuration": plan.configuration}


def stage_of(manifest: Manifest, cell: int) -> int | None:
    """After how many rounds a cell's Master chooses anew, if ever. No Master of format 1 did."""
    return manifest["configuration"]["cells"][cell].get("master", {}).get("stage")


def shards_of(manifest: Manifest, rounds: int) -> Iterator[Shard]:
    """In order, the shards that hold each cell's first `rounds`; the last may hold more.

    An extension starts a new shard, so a finished one is never rewritten and no crash can lose it.
    So does each stage of a Master who adapts.
    """
    if "logbook" in manifest:
        yield from (Shard(entry["cell"], n, n + 1) for n, entry in enumerate(manifest["logbook"][:rounds]))
        return
    size, ends = manifest["shard_size"], [0, *manifest["extended_from"], manifest["rounds"]]
    for cell in range(len(manifest["configuration"]["cells"])):
        stage = stage_of(manifest, cell)
        for first, end in pairwise(sorted({*ends, *range(0, ends[-1], stage or ends[-1] or 1)})):
            for start in range(first, min(end, rounds), size):
                yield Shard(cell, start, min(start + size, end))


def write_manifest(store: Store, manifest: Manifest) -> None:
    """Store a manifest. Unlike a shard, it can't be made again."""
    store.put(MANIFEST, json.dumps(manifest, indent=1).encode(), durable=True)
    store.manifest = manifest


def read_manifest(store: Store) -> Manifest | None:
    """The stored manifest, if there is one."""
    data = store.get(MANIFEST)
    if data is None:
        return None
    try:
        manifest = json.loads(data)
        if (found := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError.of("runs.newer_format", folder=store.folder, found=found, known=FORMAT_VERSION)
        configuration = manifest["configuration"]
        counts = [manifest["rounds"], manifest["shard_size"], *manifest["extended_from"]]
        counts += [len(configuration[key]) for key in ("log", "cells", "decks", "rule_lists")]
        if not all(isinstance(count, int) and count > 0 for count in counts):
            raise KeyError
        for cell in configuration["cells"]:
            add_guess_test(cell)
        if "run" in manifest and not re.fullmatch("[0-9a-f]{16}", manifest["run"]):
            raise KeyError
        if any(
            entry["cell"] not in range(len(configuration["cells"])) for entry in manifest.get("logbook", ())
        ):
            raise KeyError
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError.of("runs.damaged_manifest", folder=store.folder, name=MANIFEST) from None
    store.manifest = manifest
    return manifest


def refuse_if_different(manifest: Manifest, plan: Plan, store: Store) -> None:
    """Runs are never mixed: name the first thing that differs."""
    if manifest["format_version"] < FORMAT_VERSION:
        raise InputError.of("runs.earlier_release", folder=store.folder)
    if "logbook" in manifest:
        raise InputError.of("recorded.is_a_logbook", folder=store.folder)
    rounds = min(manifest["rounds"], plan.rounds)
    old, new = abridged(manifest["configuration"], rounds), abridged(plan.configuration, rounds)
    if change := _first_change(old, new, "configuration"):
        raise InputError.of("runs.different_run", folder=store.folder, change=change)


def _first_change(old: Any, new: Any, name: str) -> str | None:
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return next(
            filter(None, (_first_change(old[key], new[key], _NAMES.get((name, key)) or key) for key in old))
        )
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return next(
            filter(None, (_first_change(one, other, name) for one, other in zip(old, new, strict=True)))
        )
    if name in _CAUSES:
        return _CAUSES[name]
    if isinstance(old, list | dict):
        return Message("runs.changed", name=name.replace("_", " "))
    return Message("runs.changed_to", name=name, old=str(old), new=str(new))
