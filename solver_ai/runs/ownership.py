"""Whether a shard belongs to a run."""

from typing import Any

import pyarrow.parquet as pq

from .shards import RUN, TIE, Shard


def is_own(rounds: pq.ParquetFile, shard: Shard, manifest: dict[str, Any]) -> bool:
    """Whether a `rounds` file was written by the manifest's run, as far as can be told."""
    tie = rounds.metadata.metadata.get(RUN.encode())
    if tie or "run" in manifest:
        return tie == TIE + manifest.get("run", "").encode()
    return _fits(rounds, shard, manifest["configuration"])


def _fits(rounds: pq.ParquetFile, shard: Shard, configuration: dict[str, Any]) -> bool:
    """A shard of format 1 names no run, so its rows are held against the manifest. They show no seed."""
    if shard.cell >= len(configuration["cells"]):
        return False
    cell = configuration["cells"][shard.cell]
    fixed = cell["swept"] | {"cell": shard.cell, "mode": cell["mode"], "players": cell["players"]}
    fixed.pop("rule", None)  # this column holds the canonical text, not what was swept
    if not fixed.keys() <= set(rounds.schema.names):
        return False
    table = rounds.read(use_threads=False)
    if any(table[key].unique().to_pylist() != [value] for key, value in fixed.items()):
        return False
    rules, agents = configuration["rule_lists"][cell["rules"]], [agent["name"] for agent in cell["agents"]]
    columns = (table[name].to_pylist() for name in ("round", "rule_name", "rule", "winner", "winner_agent"))
    return all(
        rules[round % len(rules)] == {"name": name, "rule": rule}
        and (winner is None or agents[winner : winner + 1] == [agent])
        for round, name, rule, winner, agent in zip(*columns, strict=True)
    )
