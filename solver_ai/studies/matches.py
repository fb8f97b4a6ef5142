"""Many matches between the same players, and their standings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..cards.deck_file import DeckLike
from ..masters.rule_lists import RulesLike
from ..rules.rule import Rule
from ..runs.experiment import load_experiment
from ..runs.match import DECIDERS, play_matches
from ..runs.parallel import in_parallel
from ..runs.plan import make_plan, strategically
from ..runs.plugins import AgentLike, agent_spec
from ..runs.results import as_frame
from ..runs.runner import Progress
from ..support.errors import InputError
from ..support.messages import quoted
from .bench import columns_of
from .statistics import estimate

MAX_MATCHES = 1_000_000  # they are kept in memory


@dataclass(frozen=True)
class Matches:
    """What `match` played."""

    standings: pd.DataFrame  # one row per player, best first, with 95% intervals
    matches: pd.DataFrame  # one row per match: its winner, what decided it, and each player's points
    rounds: pd.DataFrame  # as in a run, with the match and its Master; seat 0 is on the Master's left


def match(
    matches: int = 1000,
    *,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] = "bayes",
    masters: str | Sequence[str] = "plain",
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Matches:
    """Play competitive matches. Players go round `agents`, and `masters`: plain or strategic."""
    if not 1 <= matches <= MAX_MATCHES:
        raise InputError(f"the number of matches must be from 1 to {MAX_MATCHES:,}, not {matches:,}")
    options = {"players": players, "rule": rule, "rules": rules, "rule_count": rule_count}
    stated = load_experiment(None, options | {"deck": deck, "house_rules": house_rules, "seed": seed})
    cell = make_plan(*stated).cells[0]
    count = cell.setup.players
    specs = [agent_spec(agent) for agent in _one_each(agents, count, "agents")]
    kinds = _one_each(masters, count, "Masters")
    if unknown := set(kinds) - {"plain", "strategic"}:
        raise InputError(f"a Master is plain or strategic, not {quoted(min(unknown))}")
    tables = [replace(cell, seats=(*specs[player + 1 :], *specs[:player])) for player in range(count)]
    tables = [strategically(t) if kind == "strategic" else t for t, kind in zip(tables, kinds, strict=True)]
    size = min(table.batch_size for table in tables)
    batches = [range(start, min(start + size, matches)) for start in range(0, matches, size)]
    done = {}
    for place, batch in in_parallel(partial(play_matches, tables), batches, workers):
        done[place] = batch
        if progress:
            progress(min(len(done) * size, matches), matches)
    played = [done[place] for place in sorted(done)]
    points, winner, decider = (np.concatenate([batch[part] for batch in played]) for part in range(3))
    standings = pd.DataFrame(
        {"player": player, "agent": specs[player].name, "master": kinds[player]}
        | columns_of("win_rate", estimate(winner == player))
        | columns_of("points", estimate(points[:, player]))
        for player in range(count)
    )
    outcomes = {"match": range(matches), "winner": winner, "decided_by": np.array(DECIDERS)[decider]}
    rounds = pa.concat_tables(batch.rounds for batch in played)
    plain = pa.schema(
        (f.name, pa.string() if pa.types.is_dictionary(f.type) else f.type) for f in rounds.schema
    )
    return Matches(
        standings.sort_values("win_rate", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(outcomes | {f"points_{player}": points[:, player] for player in range(count)}),
        as_frame(rounds.cast(plain).sort_by("round"), "rounds"),
    )


def _one_each(choices: Any, players: int, what: str) -> list[Any]:
    listed = [choices] if isinstance(choices, str | type) else list(choices)
    if not 1 <= len(listed) <= players:
        raise InputError(f"there are {len(listed)} {what} for {players} players")
    return [listed[player % len(listed)] for player in range(players)]
