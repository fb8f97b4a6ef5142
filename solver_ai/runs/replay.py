"""Stored rounds: reading them, showing one turn by turn, and playing them again to recover the hands."""

import os
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..cards.deck import Card
from ..cards.layout import Layout, layout_html
from ..cards.notation import read_card, read_cards
from ..game.batch import Batch, IllegalMove
from ..game.investigator import Actions
from ..game.setup import Setup
from ..game.state import ACT, FINAL, NONE, PLAY
from ..game.views import HeardGuess, View
from ..inference.decisions import guess_threshold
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
from .recorded_rounds import PERSON, Player, Row, players_in
from .results import Results, open_run

BATCH = 200  # rounds that are read and played again at once
Hands = dict[int, tuple[Card, ...]]  # by turn, the cards that its player chose from


class Deal(NamedTuple):
    """What it takes to deal a stored round again."""

    seed: int
    number: int
    may_swap: list[bool]  # [seat] False where an earlier round of the match used the swap up


class Decision(NamedTuple):
    """A moment at which a seat was asked for a card, an action or a final guess."""

    phase: int
    turn: int  # the place of its answer in `Replay.turns`; a pass has none, and takes the next
    view: View
    threshold: float  # the confidence that the mode's costs ask of a guess


@dataclass(frozen=True)
class Replay(Shown):
    """A round as it was stored."""

    setup: Setup
    agents: list[str]  # [seat]
    outcome: dict[str, Any]  # its row of `rounds`
    turns: list[dict[str, Any]]  # its rows of `turns`
    deal: Deal | None = None  # a logbook keeps no seeds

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
    for (played,) in stored_rounds(results, [cell or results.cell_of(round)], round):
        return played
    raise InputError.of("results.not_stored", round=round)


def stored_rounds(
    results: Results, cells: Container[int] | None = None, round: int | None = None
) -> Iterator[list[Replay]]:
    """The stored rounds of all cells or some, or only one `round`, in batches that share a setup."""
    if results.manifest["configuration"]["log"] != "turns":
        raise InputError.of("results.no_turns")
    for cell, start, turns in results.scan("turns", cells=cells, round=round):
        setup, swapped = results.setup(cell), _swaps_used(results, cell, start)
        for _, _, outcomes in results.scan("rounds", cells=[cell], round=start):
            outcomes = outcomes if round is None else outcomes.slice(round - start, 1)
            for some in outcomes.to_batches(BATCH):
                batch, numbers = [], turns["round"].to_numpy()
                for row in some.to_pylist():
                    first, stop = numbers.searchsorted([row["round"], row["round"] + 1])
                    names = [player.name for player in players_in(row, results.agents(cell))]
                    table, deal = replace(setup, players=row["players"]), _deal(results, row, swapped)
                    batch.append(Replay(table, names, row, turns[first:stop].to_pylist(), deal))
                yield batch


def _swaps_used(results: Results, cell: int, start: int) -> set[tuple[int, int]]:
    """In a shard of matches, each round and seat whose player swapped under an earlier Master."""
    setup = results.setup(cell)
    if "matches" not in results.manifest["configuration"] or setup.house_rules.swap_limit != "match":
        return set()
    earlier = results.scan("turns", ["round", "seat", "action"], cells=range(cell), round=start)
    swaps = ((master, turns.filter(pc.equal(turns["action"], "swap"))) for master, _, turns in earlier)
    moves = ((master, turn) for master, turns in swaps for turn in turns.to_pylist())
    return {(turn["round"], (master + turn["seat"] - cell) % setup.players) for master, turn in moves}


def _deal(results: Results, outcome: dict[str, Any], swapped: set[tuple[int, int]]) -> Deal | None:
    if "logbook" in results.manifest:
        return None
    cell, round, players = outcome["cell"], outcome["round"], outcome["players"]
    number = round * players + cell if "matches" in results.manifest["configuration"] else round
    return Deal(results.seed(cell), number, [(round, seat) not in swapped for seat in range(players - 1)])


def played_again(rounds: Sequence[Replay]) -> list[list[Decision]]:
    """[round] the decisions of a batch from `stored_rounds`; none where the moves fit no known deal."""
    decisions = [list[Decision]() for _ in rounds]
    if not (deals := [one.deal for one in rounds if one.deal]):
        return decisions
    seeds, numbers, may_swap = map(np.array, zip(*deals, strict=True))
    setup, secrets = rounds[0].setup, [one.rule for one in rounds]
    batch = Batch(setup, secrets, np.arange(len(rounds)), numbers, seeds, may_swap=may_swap)
    try:
        while not batch.over:
            for seat, phase in product(range(setup.seats), (PLAY, ACT, FINAL)):
                for row, decision in _move_again(batch, rounds, seat, phase):
                    decisions[row].append(decision)
    except IllegalMove as move:  # it leaves the batch halfway through a move, so the others start over
        others = played_again([*rounds[: move.row], *rounds[move.row + 1 :]])
        return [*others[: move.row], [], *others[move.row :]]
    fits = [one.layout == batch.table.layout(row) for row, one in enumerate(rounds)]
    return [own if fit else [] for own, fit in zip(decisions, fits, strict=True)]


def _move_again(
    batch: Batch, rounds: Sequence[Replay], seat: int, phase: int
) -> Iterator[tuple[int, Decision]]:
    """In the rows that wait for a seat, yield what it saw if it had a choice, and make its stored moves."""
    if not len(rows := batch.waiting(phase, seat)):
        return
    turns, deck = batch.log.turns - (phase == ACT), batch.setup.deck
    if len(asked := rows[batch.can_guess(rows, seat)]):
        views = batch.view(asked, seat)
        for row, view, threshold in zip(asked.tolist(), views, guess_threshold(views).tolist(), strict=True):
            yield row, Decision(phase, int(turns[row]), view, threshold)
    stored = (rounds[row].turns[turns[row] :] for row in rows)  # a pass has no row
    moves: list[Row] = [rest[0] if rest and rest[0]["seat"] == seat else {} for rest in stored]
    if phase == PLAY:
        cards = [read_card(move["card"], deck).index if move.get("card") else NONE for move in moves]
        batch.play(rows, np.array(cards), np.array([bool(move.get("accepted")) for move in moves]))
    else:
        guesses = {i: move["guess"] for i, move in enumerate(moves) if move.get("guess")}
        batch.act(rows, seat, Actions(guesses, np.array([move.get("action") == "swap" for move in moves])))


def hands_in(decisions: Sequence[Decision]) -> Hands:
    """The hands behind one round's decisions."""
    return {one.turn: one.view.hand for one in decisions if one.phase == PLAY}
