"""Benchmarks: comparing agents on the same deals, at tables of their own and at mixed ones."""

import json
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import __version__
from ..cards.deck_files import DeckLike
from ..game.setup import HouseRules, Setup, make_setup
from ..masters.behaviours import Behaviours
from ..masters.rule_files import RulesLike, load_rules
from ..rules.rule import Rule, parse_rule
from ..runs.conformance import copying_fault
from ..runs.experiment import load_experiment
from ..runs.plan import Plan, make_plan
from ..runs.plugins import AgentLike, Spec, option_text
from ..runs.results import Results
from ..runs.runner import Progress, execute
from ..runs.shards import Cell
from ..support.document import Amount, Code, Heading, Line, Note, Part, Shown, Table, titles
from ..support.errors import InputError, RunError
from ..support.messages import Message
from ..support.outputs import write_output
from .accumulator import Accumulator, Source, accumulate, paired_differences
from .benchmark import SMALL, BenchmarkScore, Protocol, benchmark_score, protocol_of
from .diagnosis import Diagnosis, diagnose
from .forfeits import Forfeits, forfeits_of, forfeits_section
from .reliability import reliability
from .statistics import Estimate, columns_of, estimate_in, from_moments, intervals_note

MOST_RULES_SHOWN, HARDEST_SHOWN = 60, 10
LANGUAGE_MODELS = Path(__file__).parent / "data" / "language-models.csv"
MODELS_CREDIT = Message("studies.models_credit")
_SHOWN = {  # the title and format of each column of the frames that is printed
    "benchmark_score": ("benchmark_score", ".1f"),
    "solve_rate": ("solved", ".1%"),
    "mean_cards": ("cards", ".1f"),
    "mean_score": ("score", ".2f"),
    "win_rate": ("rounds_won", ".1%"),
    "seats_played": ("seats_played", ","),
    "confidence": ("confidence", ".0%"),
    "right": ("right", ".0%"),
    "guesses": ("guesses", ","),
}


@dataclass(frozen=True)
class Bench(Shown):
    """What `bench` found. A figure `x` has a 95% interval, clustered by rule, in `x_low` and `x_high`."""

    results: Results  # cell i is agent i's own table; any later cells are the mixed ones
    names: list[str]
    copying: dict[str, str] = field(default_factory=dict)  # agents that fail the check for it, and how
    marks: dict[str, dict[str, int]] = field(default_factory=dict)  # by agent, as `_marks` gives them
    protocol: Protocol | None = None
    specs: Sequence[Spec] = field(default=(), repr=False)  # [agent]; an option may be a secret

    @cached_property
    def measures(self) -> dict[str, str]:
        """The column of `rounds` that each figure averages."""
        solo = {"mean_score": "score"} if self.results.setup().traits.score else {}
        return {"solve_rate": "solved", "mean_cards": "cards", **solo}

    @cached_property
    def agents(self) -> pd.DataFrame:
        """One row per agent."""
        scores = {name: one.columns() for name, one in self.scores.items()}
        return pd.DataFrame(
            {"agent": name, **scores.get(name, {}), **self._means(own.pooled()), **self.marks.get(name, {})}
            for name, own in self._totals.items()
        )

    @cached_property
    def scores(self) -> dict[str, BenchmarkScore]:
        """Each agent's score on the benchmark; empty if other rounds were played."""
        cells = enumerate(self.names if self.protocol else ())
        return {name: benchmark_score(self.results, cell) for cell, name in cells}

    @cached_property
    def cards(self) -> list[dict[str, Any]]:
        """Each agent's result card, ready for JSON; empty if the benchmark wasn't played."""
        if not self.protocol:
            return []
        cards, played = [], {**self.protocol.identity(), "solver_ai": __version__}
        for cell, (spec, score) in enumerate(zip(self.specs, self.scores.values(), strict=True)):
            # The name shows the options that were given and may be recorded.
            options = {key: option_text(one) for key, one in spec.options.items() if f"{key}=" in spec.name}
            agent = {"agent": spec.name, "options": options, "source": spec.plugin.digest}
            forfeits = sum(one.moves for one in forfeits_of(self.results, cell))
            marks = {**self.marks[spec.name], "copies": spec.name in self.copying, "forfeits": forfeits}
            cards.append(played | agent | marks | score.json())
        return cards

    @cached_property
    def rules(self) -> pd.DataFrame:
        """One row per agent and rule."""
        rows = []
        for agent, own in self._totals.items():
            for place in own.played:
                name, rule = own.rules[place]
                rows.append({"agent": agent, "rule_name": name, "rule": rule, **self._means(own, place)})
        return pd.DataFrame(rows)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each agent minus each later one, deal by deal."""
        own_tables = {name: [(cell, [*self.measures.values()])] for cell, name in enumerate(self.names)}
        pairs = self._pairs(own_tables, [*self.measures])
        if not self.protocol:
            return pairs
        tables = [own.drop(columns="cell").reset_index() for _, own in self.results.rounds.groupby("cell")]
        gaps = (benchmark_score(a.assign(score=a.score - b.score)) for a, b in combinations(tables, 2))
        return pairs.join(pd.DataFrame(columns_of("benchmark_score", gap.score) for gap in gaps))

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The share of guesses that were right, by agent and tenth of reported confidence."""
        cells = enumerate(self.names)
        return pd.DataFrame(
            {"agent": name, **row} for cell, name in cells for row in reliability(self.results, cell)
        )

    @cached_property
    def mixed(self) -> pd.DataFrame:
        """At tables shared in rotated seats, the share of rounds that one seat of each agent wins."""
        rows = []
        for name, seats in self._mixed_seats.items():
            wins = [accumulate(self.results, cell, won).pooled().moments[won[0]] for cell, won in seats]
            rate = from_moments(np.sum(wins, axis=0), share=True)
            rows.append({"agent": name, **columns_of("win_rate", rate), "seats_played": rate.n})
        return pd.DataFrame(rows)

    @cached_property
    def mixed_differences(self) -> pd.DataFrame:
        """Each agent's `win_rate` minus each later one's, deal by deal, over all rotations of a deal."""
        return self._pairs(self._mixed_seats, ["win_rate"])

    @cached_property
    def language_models(self) -> pd.DataFrame:
        """The published scores, when this is the very benchmark that they were measured on; else empty."""
        same_game = self.results.setup() == Setup("solo", 2, house_rules=HouseRules(guess_test="from_trail"))
        suite = sorted(rule.text for _, rule in load_rules("eleusis-llm"))
        same_rules = sorted(rule for _, rule in self.results.rules()) == suite
        return pd.read_csv(LANGUAGE_MODELS)[: None if same_game and same_rules else 0]

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """What each agent does wrong, from the first rounds at its own table; None without a turn log."""
        logged = self.results.manifest["configuration"]["log"] == "turns"
        return diagnose(self.results, cells=range(len(self.names))) if logged else None

    @cached_property
    def forfeits(self) -> list[Forfeits]:
        """The moves that agents forfeited, by cell and cause."""
        return [one for cell in range(len(self.results.cells)) for one in forfeits_of(self.results, cell)]

    def parts(self) -> Iterator[Part]:
        """The agents' figures, then each of the other frames that has rows."""
        mode = Message(f"terms.mode_{self.results.setup().mode}")
        yield from _section(Message("studies.bench", rounds=self.agents.rounds[0], mode=mode), self.agents)
        for name, marks in self.marks.items():
            yield from (Note(Message(f"benchmark.{m}", agent=name, count=n)) for m, n in marks.items() if n)
        yield from self.protocol.parts(self.scores) if self.protocol else ()
        yield from forfeits_section(self.forfeits, by_cell=bool(self._mixed_seats))
        for name, fault in self.copying.items():
            yield Line(Message("store.copies", agent=name, fault=fault))
        if len(models := self.language_models):
            yield Heading(Message("studies.models"))
            yield Table([(row.model, Amount(row.mean_score, ".2f")) for row in models.itertuples()])
            yield Note(Message("studies.models_source", credit=MODELS_CREDIT))
        yield from _section(Message("studies.differences"), self.differences)
        yield from _section(Message("studies.mixed"), self.mixed)
        yield from _section(Message("studies.mixed_differences"), self.mixed_differences)
        yield from self.diagnosis.parts() if self.diagnosis else ()
        yield from _section(Message("studies.calibration"), self.calibration)
        yield from self._hardest_rules()
        yield intervals_note(len(self.rules) // len(self.names))

    def _hardest_rules(self) -> Iterator[Part]:
        """Each agent's score or solve rate on each rule, hardest first."""
        figure = "mean_score" if "mean_score" in self.measures else "solve_rate"
        table = self.rules.pivot_table(figure, ["rule_name", "rule"], "agent", sort=False)[self.names]
        if len(table) <= 1 or self.protocol:  # the benchmark has too few rounds of each rule
            return
        most = None if len(table) <= MOST_RULES_SHOWN else HARDEST_SHOWN
        title = Message("studies.mean_score" if figure == "mean_score" else "studies.solved")
        code = "studies.by_rule_cut" if most else "studies.by_rule"
        yield Heading(Message(code, measure=title, shown=most, rounds=self.rules.rounds.mean()))
        rows, deck = [], self.results.setup().deck
        for name, text in table.mean(axis=1).sort_values(kind="stable").index[:most]:
            rule = Code(parse_rule(text, deck).in_language)
            label = rule if name == text else Message("studies.named", name=name, text=rule)
            rows.append([*(Amount(value, _SHOWN[figure][1]) for value in table.loc[name, text]), label])
        yield Table(rows, [*self.names, *titles("rule")])

    @cached_property
    def _totals(self) -> dict[str, Accumulator]:
        measures, cells = [*self.measures.values()], enumerate(self.names)
        return {name: accumulate(self.results, cell, measures).pooled(same_name=True) for cell, name in cells}

    @cached_property
    def _mixed_seats(self) -> dict[str, list[Source]]:
        """For each agent, where to read the wins of each seat that it took at a mixed table."""
        seats = defaultdict[str, list[Source]](list)
        for cell in range(len(self.names), len(self.results.cells)):
            for seat, name in enumerate(self.results.agents(cell)):
                seats[name].append((cell, [("winner", seat)]))
        return seats

    def _means(self, totals: Accumulator, rule: int | None = None) -> dict[str, float]:
        return _columns([*self.measures], [totals.mean(measure, rule) for measure in totals.measures])

    def _pairs(self, sources: Mapping[str, Sequence[Source]], figures: list[str]) -> pd.DataFrame:
        rows = []
        for one, other in combinations(sources, 2):
            gaps = paired_differences(self.results, sources[one], sources[other], pooled=True)
            assert gaps  # every table of a benchmark plays the same rules
            rows.append({"agent": one, "minus": other, **_columns(figures, gaps)})
        return pd.DataFrame(rows)


def _columns(figures: list[str], estimates: list[Estimate]) -> dict[str, float]:
    row: dict[str, float] = {"rounds": estimates[0].n}
    for name, one in zip(figures, estimates, strict=True):
        row |= columns_of(name, one)
    return row


def _section(title: Message, frame: pd.DataFrame) -> Iterator[Part]:
    """One of a benchmark's frames under a heading, if it has rows."""
    paired, columns, rows = "minus" in frame, [name for name in frame if name in _SHOWN], []
    for row in frame.to_dict("records"):
        values = {name: estimate_in(row, name) if f"{name}_low" in row else row[name] for name in columns}
        amounts = [Amount(value, "+" * paired + _SHOWN[name][1]) for name, value in values.items()]
        rows.append([f"{row['agent']} - {row['minus']}" if paired else row["agent"], *amounts])
    if rows:
        yield Heading(title)
        yield Table(rows, titles("agents" if paired else "agent", *(_SHOWN[name][0] for name in columns)))


def bench_plan(
    agents: Sequence[AgentLike], mixed: bool, options: Mapping[str, Any], protocol: Protocol | None = None
) -> Plan:
    """The plan of a benchmark's run: a table for each agent, and if `mixed` every rotation of them."""
    options = {**options, **(protocol.run_options() if protocol else {})}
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


def _marks(cell: Cell, rounds: int) -> dict[str, int]:
    """What flatters a cell's agent: the generator's grammar, and how many rules played it was fitted to."""
    agent = cell.seats[0].plugin.load()
    sources = [agent.fitted_to] if isinstance(agent.fitted_to, str) else agent.fitted_to
    fitted = Behaviours(rule for source in sources for _, rule in load_rules(source))
    played = {rule for _, rule in cell.rules[:rounds]} if sources else set()
    return {"shares_grammar": agent.shares_grammar, "fitted_rules": sum(rule in fitted for rule in played)}


def play_bench(
    plan: Plan,
    agents: int,
    protocol: Protocol | None,
    folder: Path | None,
    workers: int | None,
    scheduler: str | None,
    batch_size: int | None,
    progress: Progress | None,
) -> Bench:
    """Play a `bench_plan`, and store any result cards with it. Users' free agents are checked for copying."""
    specs = [cell.seats[0] for cell in plan.cells[:agents]]
    marks, copying = {cell.seats[0].name: _marks(cell, plan.rounds) for cell in plan.cells[:agents]}, {}
    if protocol and batch_size is None:  # else one shard could hold the run, and a stop would lose it all
        batch_size = min(SMALL, *(cell.batch_size for cell in plan.cells))
    results = execute(plan, folder, workers, scheduler, batch_size, progress)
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
    found = Bench(results, [*marks], copying, marks, protocol, specs)
    for number, card in enumerate(found.cards if folder else ()):
        path = Path(folder or "", f"card-{number}-{card['size']}.json")
        write_output({path: json.dumps(card, indent=1).encode() + b"\n"}, "card")
    return found


def bench(
    agents: Sequence[AgentLike],
    *,
    benchmark: str | None = None,
    split: str | None = None,
    size: str | None = None,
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
    protocol = protocol_of(benchmark, split, size, {**options, "mixed": mixed})
    plan = bench_plan(agents, mixed, options, protocol)
    found = play_bench(plan, len(agents), protocol, folder, workers, scheduler, batch_size, progress)
    for name, fault in found.copying.items():
        warnings.warn(Message("store.copies", agent=name, fault=fault), stacklevel=2)
    return found
