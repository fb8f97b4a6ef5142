"""Replaying one stored round, turn by turn."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from ..cards.layout import Layout, layout_html
from ..cards.notation import read_cards
from ..game.setup import Setup
from ..game.views import HeardGuess
from ..rules.rule import Rule, parse_rule
from ..support.document import (
    Amount,
    Cell,
    Code,
    Drawing,
    Heading,
    Line,
    Note,
    Part,
    Shown,
    Table,
    Text,
    titles,
)
from ..support.errors import InputError
from ..support.messages import Message
from .recorded_rounds import PERSON, Player, players_in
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
        """Every guess, with its feedback. A round on paper gives only those that were noted in full."""
        return tuple(
            HeardGuess(
                turn["seat"], parse_rule(turn["guess"], self.setup.deck), turn["feedback"], turn["turn"]
            )
            for turn in self.turns
            if None not in (turn["guess"], turn["seat"], turn["feedback"], turn["turn"])
        )

    def parts(self) -> Iterator[Part]:
        """The secret, every turn, the layout and the outcome."""
        outcome, rule, layout = self.outcome, self.rule, self.layout
        mode = Message(f"terms.mode_{outcome['mode']}")
        yield Heading(
            Message("results.round", round=outcome["round"], mode=mode, rule=Code(rule.in_language))
        )
        yield Line(Text(rule.describe))
        if outcome.get("label"):
            yield Line(Message("recorded.label", label=outcome["label"]))
        yield self._table({card.code: layout.deck.label(card) for card in layout.cards})
        yield Drawing(layout.text(layout.deck.label), layout_html(layout))
        yield Line(self._ending())
        yield from map(Line, self._points())
        if outcome.get("origin"):
            yield Note(Message(f"recorded.origin_{outcome['origin']}"))

    def _table(self, labels: dict[str, str]) -> Table:
        rows = [self._row(turn, labels) for turn in self.turns]
        header = titles("turn", "seat", "player", "card", "trail", "hand", "action", "feedback", "guess")
        header.insert(-2, Message("recorded.seconds"))
        filled = [any(cell is not None for cell in column) for column in zip(*rows, strict=True)]
        return Table([list(compress(row, filled)) for row in rows], list(compress(header, filled)))

    def _row(self, turn: dict[str, Any], labels: dict[str, str]) -> list[Cell]:
        code = {True: "results.on_main", False: "results.on_error"}.get(turn["accepted"])
        trail = code and Message(code)
        seconds = [turn[move] for move in ("play_seconds", "act_seconds") if turn.get(move) is not None]
        guess = turn["guess"] and Code(parse_rule(turn["guess"], self.setup.deck).in_language)
        return [
            turn["turn"],
            turn["seat"],
            turn.get("nickname") if turn.get("agent") == PERSON else turn.get("agent"),
            labels.get(turn["card"]),
            Message("recorded.slipped", trail=trail) if turn.get("slip") else trail,
            turn["hand_size"],
            turn["action"] and Message(f"results.action_{turn['action']}"),
            Amount(sum(seconds), ".0f") if seconds else None,
            turn["feedback"] and Message(f"terms.feedback_{turn['feedback']}"),
            guess or turn.get("guess_as_noted"),
        ]

    def _ending(self) -> Message:
        outcome, cards = self.outcome, self.outcome["cards"]
        if outcome["solved"] is None:
            return Message("recorded.end_unknown", cards=cards)
        if not outcome["solved"]:
            code = f"results.end_{outcome['end']}" if outcome["end"] else "recorded.unsolved"
            return Message(code, cards=cards)
        if outcome["winner"] is None:
            return Message("recorded.solved", cards=cards)
        if nickname := Player.named(outcome["winner_agent"]).nickname:
            return Message("recorded.solved_by", name=nickname, cards=cards)
        return Message("results.solved", seat=outcome["winner"], agent=outcome["winner_agent"], cards=cards)

    def _points(self) -> Iterator[Message]:
        outcome, points = self.outcome, self.outcome["master_points"]
        if outcome["verdict"]:
            verdict = Message(f"terms.verdict_{outcome['verdict']}")
            code = "recorded.verdict" if points is None else "results.points_and_verdict"
            yield Message(code, points=points, verdict=verdict)
        elif points is not None:
            yield Message("results.points", points=points)
        if (deducible := outcome.get("votes_deducible")) is not None:
            yield Message("recorded.votes", deducible=deducible, impossible=outcome["votes_impossible"])
        if outcome["score"] is not None:
            yield Message("results.score", score=outcome["score"])


def ending_in_brief(outcome: dict[str, Any]) -> Message:
    """Whether a row of `rounds` was solved, unsolved or unknown, in a word."""
    codes = {True: "recorded.brief_solved", False: "recorded.brief_unsolved", None: "recorded.brief_unknown"}
    return Message(codes[outcome["solved"]])


def replay(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> Replay:
    """One round of a run, or of the run stored in a folder. A logbook's round needs no `cell`."""
    results = results if isinstance(results, Results) else open_run(results)
    if not 0 <= cell < len(results.cells):
        raise InputError.of("results.no_cell", cell=cell, last=len(results.cells) - 1)
    if not 0 <= round < results.planned_rounds:
        raise InputError.of("results.no_round", round=round, last=results.planned_rounds - 1)
    if results.manifest["configuration"]["log"] != "turns":
        raise InputError.of("results.no_turns")
    cell = cell or results.cell_of(round)
    rows: dict[str, list[dict[str, Any]]] = {"rounds": [], "turns": []}
    for name in rows:
        for _, _, table in results.scan(name, cells=[cell], round=round):
            rows[name] += table.filter(table["round"].to_numpy() == round).to_pylist()
        if not rows[name]:
            raise InputError.of("results.not_stored", round=round)
    outcome = rows["rounds"][0]
    setup = replace(results.setup(cell), players=outcome["players"])
    return Replay(
        setup, [player.name for player in players_in(outcome, results.agents(cell))], outcome, rows["turns"]
    )
