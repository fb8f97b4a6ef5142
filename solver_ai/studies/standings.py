"""What `solver match` does: many matches between the same players, and their standings."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..cards.deck_files import DeckLike
from ..game.log import as_frame
from ..masters.rule_files import RulesLike
from ..rules.rule import Rule
from ..runs.experiment import load_experiment
from ..runs.match import DECIDERS, play_all, play_and_store
from ..runs.plan import make_plan
from ..runs.plugins import AgentLike, MasterLike, Roster, agent_spec, is_with_options, master_spec
from ..runs.runner import Progress
from ..runs.shards import with_master
from ..support.document import Amount, Heading, Line, Note, Part, Shown, Table, titles
from ..support.errors import InputError
from ..support.messages import Message
from .statistics import Estimate, columns_of, estimate, estimate_in

MAX_MATCHES = 1_000_000  # they are kept in memory


@dataclass(frozen=True)
class Matches(Shown):
    """What `match` played."""

    standings: pd.DataFrame  # one row per player, best first, with 95% intervals
    matches: pd.DataFrame  # one row per match: its winner, what decided it, and each player's points
    rounds: pd.DataFrame  # as in a run, with the match and its Master; seat 0 is on the Master's left
    mean_cards: Estimate  # of a whole match, on both trails
    mean_turns: Estimate  # each turn plays a card, and nobody plays a round's opening card

    def parts(self) -> Iterator[Part]:
        """The standings, a match's length, and how ties were settled."""
        rows = []
        for row in self.standings.to_dict("records"):
            figures = Amount(estimate_in(row, "win_rate"), ".1%"), Amount(estimate_in(row, "points"), ".1f")
            rows.append([row["player"], row["agent"], row["master"], *figures])
        deciders = self.matches.decided_by.value_counts()
        yield Heading(Message("studies.matches", matches=len(self.matches), players=len(rows)))
        yield Table(rows, titles("player", "agent", "as_master", "matches_won", "points"))
        cards, turns = self.mean_cards, self.mean_turns
        yield Line(Message("studies.match_length", cards=cards, turns=turns, each=turns.mean / len(rows)))
        yield Line(Message("studies.ties", votes=deciders.get("vote", 0), lots=deciders.get("lot", 0)))
        yield Note(Message("studies.this_list"))


def match(
    matches: int = 1000,
    *,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] = "bayes",
    masters: MasterLike | Sequence[MasterLike] = "plain",
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Matches:
    """Play competitive matches. Players go round `agents` and `masters`. The folder `out` keeps them."""
    if not 1 <= matches <= MAX_MATCHES:
        raise InputError.of("studies.bad_matches", most=MAX_MATCHES, matches=matches)
    options = {"players": players, "rule": rule, "rules": rules, "rule_count": rule_count}
    stated = load_experiment(None, options | {"deck": deck, "house_rules": house_rules, "seed": seed})
    cell = make_plan(*stated).cells[0]
    count = cell.setup.players
    seated, ruling = Roster(), Roster()
    specs = [agent_spec(agent).among(seated) for agent in _one_each(agents, count, "studies.too_many_agents")]
    kinds = [master_spec(one).among(ruling) for one in _one_each(masters, count, "studies.too_many_masters")]
    tables = [
        with_master(replace(cell, seats=(*specs[player + 1 :], *specs[:player])), kinds[player])
        for player in range(count)
    ]
    played, play = [], play_all if out is None else partial(play_and_store, out=Path(out))
    for batch in play(tables, matches, workers):
        played.append(batch)
        if progress:
            progress(sum(len(done.winner) for done in played), matches)
    points, winner, decider = (np.concatenate([batch[part] for batch in played]) for part in range(3))
    standings = pd.DataFrame(
        {"player": player, "agent": specs[player].name, "master": kinds[player].name}
        | columns_of("win_rate", estimate(winner == player))
        | columns_of("points", estimate(points[:, player]))
        for player in range(count)
    )
    outcomes = {"match": range(matches), "winner": winner, "decided_by": np.array(DECIDERS)[decider]}
    rounds = pa.concat_tables(batch.rounds for batch in played)
    cards = np.bincount(rounds["match"].to_numpy(), rounds["cards"].to_numpy())
    plain = [f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in rounds.schema]
    return Matches(
        standings.sort_values("win_rate", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(outcomes | {f"points_{player}": points[:, player] for player in range(count)}),
        as_frame(rounds.cast(pa.schema(plain)).sort_by("round"), "rounds"),
        estimate(cards),
        estimate(cards - count),
    )


def _one_each(choices: Any, players: int, error: str) -> list[Any]:
    """One agent or Master for each player, going round the choices."""
    listed = [choices] if isinstance(choices, str | type) or is_with_options(choices) else list(choices)
    if not 1 <= len(listed) <= players:
        raise InputError.of(error, count=len(listed), players=players)
    return [listed[player % len(listed)] for player in range(players)]
