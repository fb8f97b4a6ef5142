"""Comparing agents on the same deals.

The sections that a benchmark shows, each made from one of its frames.
"""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cards.deck import Deck
from ..cards.deck_files import DeckLike
from ..game.setup import HouseRules, Setup, make_setup
from ..masters.rule_files import RulesLike, load_rules
from ..rules.rule import Rule, parse_rule
from ..runs.conformance import copying_fault
from ..runs.experiment import load_experiment
from ..runs.plan import Plan, make_plan
from ..runs.plugins import AgentLike
from ..runs.results import Results
from ..runs.runner import Progress, execute
from ..support.document import Amount, Code, Heading, Line, Note, Part, Shown, Table, titles
from ..support.errors import InputError, RunError
from ..support.messages import Message
from .forfeits import Forfeits, forfeits_of, forfeits_section
from .reliability import calibration_of
from .statistics import columns_of, estimate, estimate_in, intervals_note, possible

MOST_RULES_SHOWN, HARDEST_SHOWN = 60, 10
MODELS_CREDIT = Message("studies.models_credit")
_FORMATS = {"solved": ".1%", "cards": ".1f", "score": ".2f"}


def agents_table(agents: pd.DataFrame, measures: dict[str, str]) -> Table:
    """Each agent's figures."""
    rows = [[row["agent"], *_figures(row, measures)] for row in agents.to_dict("records")]
    return Table(rows, titles("agent", *measures.values()))


def models_section(models: pd.DataFrame) -> Iterator[Part]:
    """The published scores."""
    if len(models):
        yield Heading(Message("studies.models"))
        yield Table([(row.model, Amount(row.mean_score, ".2f")) for row in models.itertuples()])
        yield Note(Message("studies.models_source", credit=MODELS_CREDIT))


def differences_section(differences: pd.DataFrame, measures: dict[str, str]) -> Iterator[Part]:
    """Each pair of agents."""
    rows = [
        [f"{r['agent']} - {r['minus']}", *_figures(r, measures, "+")] for r in differences.to_dict("records")
    ]
    if rows:
        yield Heading(Message("studies.differences"))
        yield Table(rows, titles("agents", *measures.values()))


def mixed_section(mixed: pd.DataFrame, differences: pd.DataFrame) -> Iterator[Part]:
    """Wins at shared tables, and each pair of agents there."""
    rows = [
        (row["agent"], Amount(estimate_in(row, "win_rate"), ".1%"), Amount(row["seats_played"]))
        for row in mixed.to_dict("records")
    ]
    if rows:
        yield Heading(Message("studies.mixed"))
        yield Table(rows, titles("agent", "rounds_won", "seats_played"))
    pairs = [
        (f"{row['agent']} - {row['minus']}", Amount(estimate_in(row, "win_rate"), "+.1%"))
        for row in differences.to_dict("records")
    ]
    if pairs:
        yield Heading(Message("changes.mixed"))
        yield Table(pairs, titles("agents", "rounds_won"))


def calibration_section(calibration: pd.DataFrame) -> Iterator[Part]:
    """How often guesses were right, by their confidence."""
    rows = [
        (
            r["agent"],
            Amount(r["confidence"], ".0%"),
            Amount(estimate_in(r, "right"), ".0%"),
            Amount(r["guesses"]),
        )
        for r in calibration.to_dict("records")
    ]
    if rows:
        yield Heading(Message("studies.calibration"))
        yield Table(rows, titles("agent", "confidence", "right", "guesses"))


def rules_section(rules: pd.DataFrame, names: Sequence[str], deck: Deck) -> Iterator[Part]:
    """Each agent's score or solve rate on each rule, hardest first."""
    scored = "mean_score" in rules
    measure, spec = ("mean_score", _FORMATS["score"]) if scored else ("solve_rate", _FORMATS["solved"])
    table = rules.pivot_table(measure, ["rule_name", "rule"], "agent", sort=False)[list(names)]
    if len(table) <= 1:
        return
    whole = len(table) <= MOST_RULES_SHOWN
    table = table.loc[table.mean(axis=1).sort_values(kind="stable").index[: None if whole else HARDEST_SHOWN]]
    title = Message("studies.mean_score" if scored else "studies.solved")
    code = "studies.by_rule" if whole else "studies.by_rule_cut"
    yield Heading(Message(code, measure=title, shown=HARDEST_SHOWN, rounds=rules.rounds.mean()))
    rows = []
    for (name, text), row in table.iterrows():
        rule = Code(parse_rule(text, deck).in_language)
        label = rule if name == text else Message("studies.named", name=name, text=rule)
        rows.append([*(Amount(value, spec) for value in row), label])
    yield Table(rows, [*names, *titles("rule")])


def _figures(row: dict[str, Any], measures: dict[str, str], sign: str = "") -> list[Amount]:
    return [Amount(estimate_in(row, name), sign + _FORMATS[column]) for name, column in measures.items()]


LANGUAGE_MODELS = Path(__file__).parent / "data" / "language-models.csv"


@dataclass(frozen=True)
class Bench(Shown):
    """What `bench` found. A figure `x` has a 95% interval, clustered by rule, in `x_low` and `x_high`."""

    results: Results  # cell i is agent i's own table; any later cells are the mixed ones
    names: list[str]
    copying: dict[str, str] = field(default_factory=dict)  # agents that fail the check for it, and how

    @property
    def measures(self) -> dict[str, str]:
        """Each figure, to the column of `rounds` that it averages."""
        solo = {"mean_score": "score"} if self.results.setup().traits.score else {}
        return {"solve_rate": "solved", "mean_cards": "cards", **solo}

    @cached_property
    def agents(self) -> pd.DataFrame:
        """One row per agent."""
        return pd.DataFrame({"agent": name, **self._figures(rounds)} for name, rounds in self._own.items())

    @cached_property
    def rules(self) -> pd.DataFrame:
        """One row per agent and rule."""
        return pd.DataFrame(
            {"agent": name, "rule_name": rule_name, "rule": rule, **self._figures(part)}
            for name, rounds in self._own.items()
            for (rule_name, rule), part in rounds.groupby(["rule_name", "rule"], sort=False)
        )

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each agent minus each later one, deal by deal."""
        rows = []
        for (name, one), (other_name, other) in combinations(self._own.items(), 2):
            columns = list(self.measures.values())
            gaps = (one[columns].astype(float) - other[columns].astype(float)).assign(rule=one.rule).dropna()
            rows.append({"agent": name, "minus": other_name, **self._figures(gaps, paired=True)})
        return pd.DataFrame(rows)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The share of guesses that were right, by agent and tenth of reported confidence."""
        return pd.DataFrame(
            {"agent": self.names[cell], "from": one.start, "to": one.stop, "confidence": one.confidence}
            | columns_of("right", one.right)
            | {"guesses": one.right.n}
            for cell, bins in calibration_of(self.results, range(len(self.names))).items()
            for one in bins
        )

    @cached_property
    def mixed(self) -> pd.DataFrame:
        """At tables shared in rotated seats, the share of rounds that one seat of each agent wins."""
        return pd.DataFrame(
            {"agent": name, **columns_of("win_rate", estimate(s.won, s.rule)), "seats_played": len(s)}
            for name, s in self._shared.items()
        )

    @cached_property
    def mixed_differences(self) -> pd.DataFrame:
        """Each agent's `win_rate` minus each later one's, deal by deal, over all rotations of a deal."""
        wins = {name: seats.groupby(["round", "rule"]).won.mean() for name, seats in self._shared.items()}
        rows = []
        for name, other in combinations([name for name in self.names if name in wins], 2):
            gaps = (wins[name] - wins[other]).dropna()
            gap = estimate(gaps, gaps.index.get_level_values("rule"))
            rows.append({"agent": name, "minus": other, "rounds": gap.n, **columns_of("win_rate", gap)})
        return pd.DataFrame(rows)

    @cached_property
    def language_models(self) -> pd.DataFrame:
        """The published scores, when this is the very benchmark that they were measured on; else empty."""
        setup, models = self.results.setup(), pd.read_csv(LANGUAGE_MODELS)
        suite = sorted(rule.text for _, rule in load_rules("eleusis-llm"))
        same_game = setup == Setup("solo", 2, house_rules=HouseRules(guess_test="from_trail"))
        return (
            models if same_game and sorted(rule for _, rule in self.results.rules()) == suite else models[:0]
        )

    @cached_property
    def forfeits(self) -> list[Forfeits]:
        """The moves that agents forfeited, by cell and cause."""
        return [one for cell in range(len(self.results.cells)) for one in forfeits_of(self.results, cell)]

    def parts(self) -> Iterator[Part]:
        """The agents' figures, then each of the other frames that has rows."""
        setup = self.results.setup()
        mode = Message(f"terms.mode_{setup.mode}")
        yield Heading(Message("studies.bench", rounds=self.agents.rounds[0], mode=mode))
        yield agents_table(self.agents, self.measures)
        yield from forfeits_section(self.forfeits, by_cell=len(self.results.cells) > len(self.names))
        yield from (
            Line(Message("store.copies", agent=name, fault=how)) for name, how in self.copying.items()
        )
        yield from models_section(self.language_models)
        yield from differences_section(self.differences, self.measures)
        yield from mixed_section(self.mixed, self.mixed_differences)
        yield from calibration_section(self.calibration)
        yield from rules_section(self.rules, self.names, setup.deck)
        yield intervals_note(len(self.rules) // len(self.names))

    @cached_property
    def _own(self) -> dict[str, pd.DataFrame]:
        rounds = self.results.rounds
        return {name: rounds[rounds.cell == cell].set_index("round") for cell, name in enumerate(self.names)}

    @cached_property
    def _shared(self) -> dict[str, pd.DataFrame]:
        """For each agent, a row for each seat that it took in a round at a mixed table."""
        rounds, seats = self.results.rounds, dict[str, list[pd.DataFrame]]()
        for cell in range(len(self.names), len(self.results.cells)):
            table = rounds[rounds.cell == cell]
            for seat, name in enumerate(self.results.agents(cell)):
                won = (table.winner == seat).fillna(False).astype(bool)
                seats.setdefault(name, []).append(table[["round", "rule"]].assign(won=won))
        return {name: pd.concat(parts) for name, parts in seats.items()}

    def _figures(self, rounds: pd.DataFrame, paired: bool = False) -> dict[str, Any]:
        figures: dict[str, Any] = {"rounds": len(rounds)}
        setup = self.results.setup()
        for name, column in self.measures.items():
            values = rounds[column].to_numpy(bool if rounds[column].dtype == bool else np.float64)
            found = estimate(values, rounds.rule)
            figures |= columns_of(name, found if paired else possible(found, column, setup))
        return figures


def bench_plan(agents: Sequence[AgentLike], mixed: bool, options: Mapping[str, Any]) -> Plan:
    """The run behind a benchmark: a table for each agent, and if `mixed` every rotation of them."""
    tables = [[agent] for agent in agents]
    if mixed:
        stated = load_experiment(None, options)[0]
        seats = make_setup(stated.mode, stated.players, stated.deck, stated.house_rules).seats
        if seats < 2 or len(agents) < 2:
            raise InputError.of("studies.cannot_mix")
        tables += [
            [agents[(turn + seat) % len(agents)] for seat in range(seats)] for turn in range(len(agents))
        ]
    plan = make_plan(*load_experiment(None, {**options, "sweep": {"agents": tables}}))
    names = [cell.seats[0].name for cell in plan.cells[: len(agents)]]
    if len(set(names)) < len(names):
        raise InputError.of("studies.named_twice", agent=max(names, key=names.count))
    return plan


def bench_of(plan: Plan, results: Results, agents: int) -> Bench:
    """The benchmark in the run of a `bench_plan`. Users' agents are checked for copying, if that is free."""
    copying = {}
    for cell in plan.cells[:agents]:
        agent = cell.seats[0]
        if agent.plugin.is_shipped or agent.plugin.load().costly:
            continue
        try:
            fault = copying_fault(cell)
        except RunError as error:
            fault = Message("store.unchecked", error=error)
        if fault:
            copying[agent.name] = fault
    return Bench(results, [results.agents(cell)[0] for cell in range(agents)], copying)


def bench(
    agents: Sequence[AgentLike],
    *,
    mixed: bool = False,
    rounds: int | None = None,
    mode: str | None = None,
    players: int | None = None,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    log: str | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: Progress | None = None,
) -> Bench:
    """Let each agent fill the table on the same deals; with `mixed`, also share it. Options are `run`'s."""
    agents = [agents] if isinstance(agents, str | type) else agents
    options = {
        **{"rounds": rounds, "mode": mode, "players": players, "rule": rule, "rules": rules, "log": log},
        **{"rule_count": rule_count, "deck": deck, "house_rules": house_rules, "seed": seed},
    }
    folder = None if out is None else Path(out)
    plan = bench_plan(agents, mixed, options)
    found = bench_of(plan, execute(plan, folder, workers, scheduler, batch_size, progress), len(agents))
    for name, fault in found.copying.items():
        warnings.warn(Message("store.copies", agent=name, fault=fault), stacklevel=2)
    return found
