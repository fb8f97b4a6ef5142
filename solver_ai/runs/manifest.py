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
from ..support.messages import Message, templates
from .plan import Plan, with_rules_reached
from .plugin_digests import digest_of
from .shards import Shard
from .store import Store

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
Manifest = dict[str, Any]
_NAMES = {  # what a refusal calls a key of the configuration, by its parent and itself
    ("agents", "name"): Message("runs.an_agent"),
    ("master", "source"): "master_source",
    ("master", "options"): "master_options",
    ("rule_lists", "name"): Message("runs.a_rule"),
    ("rule_lists", "rule"): Message("runs.a_rule"),
}


def new_manifest(plan: Plan, shard_size: int | None = None, *, with_people: bool = False) -> Manifest:
    """The manifest of a run that is about to start."""
    # The same configuration gives the same shards anywhere, unless a service or a person makes the moves.
    unique = with_people or any(cell.costly for cell in plan.cells)
    return _blank(uuid.uuid4().hex if unique else plan.identity, with_people) | {
        "seed": plan.seed,
        "rounds": plan.rounds,
        "shard_size": int(shard_size or 0) or min(cell.batch_size for cell in plan.cells),
        "configuration": plan.configuration,
    }


def empty_logbook() -> Manifest:
    """The manifest of a new folder for people's rounds. `logbook` lists each round's key and cell."""
    return _blank(uuid.uuid4().hex, recorded=True) | {"logbook": []}


def _blank(identity: str, recorded: bool) -> Manifest:
    ours = {"solver_ai": __version__, "prior": prior_version(), "python": platform.python_version()}
    return {
        "format_version": FORMAT_VERSION,
        "run": digest_of(identity),
        "recorded": recorded,
        "seed": 0,
        "rounds": 0,
        "extended_from": [],
        "shard_size": 1,
        "versions": ours | {name: version(name) for name in ("numpy", "numba", "pyarrow")},
        "configuration": {"log": "turns", "cells": [], "decks": [], "rule_lists": []},
    }


def extended(manifest: Manifest, plan: Plan) -> Manifest:
    """The manifest extended to a plan's rounds, if it has fewer, with the generated rules that they reach."""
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
    if (data := store.get(MANIFEST)) is None:
        return None
    try:
        manifest = json.loads(data)
        if (found := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError.of("runs.newer_format", folder=store.folder, found=found, known=FORMAT_VERSION)
        if not _is_sound(manifest):
            raise KeyError
        for cell in manifest["configuration"]["cells"]:
            add_guess_test(cell)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError.of("runs.damaged_manifest", folder=store.folder, name=MANIFEST) from None
    store.manifest = manifest
    return manifest


def _is_sound(manifest: Manifest) -> bool:
    configuration = manifest["configuration"]
    counts = [manifest["rounds"], manifest["shard_size"], *manifest["extended_from"]]
    counts += [len(configuration[key]) for key in ("log", "cells", "decks", "rule_lists")]
    return (
        all(isinstance(count, int) and count > 0 for count in counts)
        and ("run" not in manifest or bool(re.fullmatch("[0-9a-f]{16}", manifest["run"])))
        and all(entry["cell"] in range(len(configuration["cells"])) for entry in manifest.get("logbook", ()))
    )


def refuse_if_different(manifest: Manifest, plan: Plan, store: Store) -> None:
    """Refuse a plan that is not the stored run, and name the first difference."""
    if manifest["format_version"] < FORMAT_VERSION:
        raise InputError.of("runs.earlier_release", folder=store.folder)
    if "logbook" in manifest:
        raise InputError.of("recorded.is_a_logbook", folder=store.folder)
    rounds = min(manifest["rounds"], plan.rounds)
    old, new = (
        with_rules_reached(manifest["configuration"], rounds),
        with_rules_reached(plan.configuration, rounds),
    )
    if old != new:
        change = _first_change(old, new, "configuration")
        raise InputError.of("runs.different_run", folder=store.folder, change=change)


def _first_change(old: Any, new: Any, name: str) -> Message:
    """Describe the first place at which two unequal JSON values differ."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        key = next(key for key in old if old[key] != new[key])
        return _first_change(old[key], new[key], _NAMES.get((name, key), key))
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        place = next(place for place in range(len(old)) if old[place] != new[place])
        return _first_change(old[place], new[place], name)
    if f"changed_{name}" in templates("runs"):
        return Message(f"runs.changed_{name}")
    if isinstance(old, list | dict):
        return Message("runs.changed", name=name.replace("_", " "))
    return Message("runs.was_and_is", name=name, old=str(old), new=str(new))
