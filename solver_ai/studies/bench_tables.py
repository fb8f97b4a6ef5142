"""The sections that a benchmark shows, each made from one of its frames."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ..cards.deck import Deck
from ..rules.rule import parse_rule
from ..support.messages import Message
from ..support.parts import Amount, Code, Heading, Note, Part, Table, titles
from .statistics import estimate_in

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
