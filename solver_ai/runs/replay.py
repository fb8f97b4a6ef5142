"""One stored round, turn by turn."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..cards.faces import layout_html
from ..cards.layout import Layout
from ..cards.notation import read_cards
from ..game.house_rules import Setup
from ..game.table import HeardGuess
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.markup import Shown
from ..support.messages import Message
from ..support.parts import Cell, Code, Drawing, Heading, Line, Part, Table, Text, titles
from .results import Results, open_run


@dataclass(frozen=True)
class Replay(Shown):
    """A round as it was stored."""

    setup: Setup
    agents: list[str]  # [seat]
    outcome: dict[str, Any]  # its row of `rounds`
    turns: list[dict[str, Any]]  # its rows of `turns`

    @property
    def rule(self) -> Rule:
        """The secret."""
        return parse_rule(self.outcome["rule"], self.setup.deck)

    @property
    def layout(self) -> Layout:
        """The cards at the end."""
        played = [turn for turn in self.turns if turn["card"] is not None]
        cards = read_cards([turn["card"] for turn in played], self.setup.deck)
        return Layout(tuple(cards), tuple(turn["accepted"] for turn in played), self.setup.deck)

    @property
    def guesses(self) -> tuple[HeardGuess, ...]:
        """Every guess, with its answer."""
        return tuple(
            HeardGuess(
                turn["seat"], parse_rule(turn["guess"], self.setup.deck), turn["feedback"], turn["turn"]
            )
            for turn in self.turns
            if turn["guess"] is not None
        )

    def parts(self) -> Iterator[Part]:
        """The secret, every turn, the layout and the outcome."""
        outcome, rule, layout = self.outcome, self.rule, self.layout
        mode = Message(f"terms.mode_{outcome['mode']}")
        yield Heading(
            Message("results.round", round=outcome["round"], mode=mode, rule=Code(rule.in_language))
        )
        yield Line(Text(rule.describe))
        labels = {card.code: layout.deck.label(card) for card in layout.cards}
        header = titles("turn", "seat", "card", "trail", "hand", "action", "feedback", "guess")
        yield Table([self._row(turn, labels) for turn in self.turns], header)
        yield Drawing(layout.text(layout.deck.label), layout_html(layout))
        yield from map(Line, self._ending())

    def _row(self, turn: dict[str, Any], labels: dict[str, str]) -> list[Cell]:
        trail = {True: "results.on_main", False: "results.on_error"}.get(turn["accepted"])
        return [
            turn["turn"],
            turn["seat"],
            labels.get(turn["card"]),
            trail and Message(trail),
            turn["hand_size"],
            turn["action"] and Message(f"results.action_{turn['action']}"),
            turn["feedback"] and Message(f"terms.feedback_{turn['feedback']}"),
            turn["guess"] and Code(parse_rule(turn["guess"], self.setup.deck).in_language),
        ]

    def _ending(self) -> Iterator[Message]:
        outcome = self.outcome
        cards, points = outcome["cards"], outcome["master_points"]
        if outcome["solved"]:
            yield Message(
                "results.solved", seat=outcome["winner"], agent=outcome["winner_agent"], cards=cards
            )
        else:
            yield Message(f"results.end_{outcome['end']}", cards=cards)
        if outcome["verdict"]:
            verdict = Message(f"terms.verdict_{outcome['verdict']}")
            yield Message("results.points_and_verdict", points=points, verdict=verdict)
        elif points is not None:
            yield Message("results.points", points=points)
        if outcome["score"] is not None:
            yield Message("results.score", score=outcome["score"])


def replay(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> Replay:
    """One round of a run, or of the run stored in a folder."""
    results = results if isinstance(results, Results) else open_run(results)
    if not 0 <= cell < len(results.cells):
        raise InputError.of("results.no_cell", cell=cell, last=len(results.cells) - 1)
    if not 0 <= round < results.planned_rounds:
        raise InputError.of("results.no_round", round=round, last=results.planned_rounds - 1)
    if results.manifest["configuration"]["log"] != "turns":
        raise InputError.of("results.no_turns")
    rows: dict[str, list[dict[str, Any]]] = {"rounds": [], "turns": []}
    for name in rows:
        for _, _, table in results.scan(name, cells=[cell], round=round):
            rows[name] += table.filter(table["round"].to_numpy() == round).to_pylist()
        if not rows[name]:
            raise InputError.of("results.not_stored", round=round)
    return Replay(results.setup(cell), results.agents(cell), rows["rounds"][0], rows["turns"])
