"""Stored rounds as chats for fine-tuning, in the words of the text protocol."""

import json
import mmap
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..cards.deck import Card
from ..cards.notation import read_card
from ..game.investigator import Action, Draw, Guess, Swap
from ..game.state import PLAY
from ..game.text_protocol import TextProtocol
from ..game.views import View, typed_table
from ..inference.belief import Belief
from ..runs.replay import Decision, Replay, played_again, stored_rounds
from ..runs.results import Results, load
from ..support.errors import InputError
from ..support.outputs import PathLike, check_output, write_output

PROTOCOL = TextProtocol(running_chat=True)
EXPLAINED, LISTED = "bayes", 3  # the agent whose replies give reasons, and the hypotheses in each


def export(results: Results | PathLike, out: PathLike) -> dict[str, int]:
    """Write a JSON line for each round and seat. Counts the `chats`, and the rounds `left_out`."""
    check_output(out, "chats")
    chats = left_out = 0
    with tempfile.TemporaryFile() as file:
        for batch in stored_rounds(results if isinstance(results, Results) else load(results)):
            for played, decisions in zip(batch, played_again(batch), strict=True):
                seats = sorted({one.view.seat for one in decisions})
                file.writelines(f"{json.dumps(_chat(played, seat, decisions))}\n".encode() for seat in seats)
                chats, left_out = chats + len(seats), left_out + (not seats)
        if not chats:
            raise InputError.of("export.nothing")
        file.flush()
        with mmap.mmap(file.fileno(), 0) as content:  # it may not fit in memory
            write_output({Path(out): content}, "chats")
    return {"chats": chats, "left_out": left_out}


def _chat(played: Replay, seat: int, decisions: list[Decision]) -> dict[str, object]:
    chat, agent, own = PROTOCOL.chat(), played.agents[seat], [d for d in decisions if d.view.seat == seat]
    views, moves = [one.view for one in own], [_move(played, one) for one in own]
    reasons = _reasons(views, moves) if agent == EXPLAINED else [""] * len(views)
    for view, move, reason in zip(views, moves, reasons, strict=True):
        chat.ask(view)
        chat.messages.append({"role": "assistant", "content": reason + PROTOCOL.write(move, view)})
    cell, round = played.outcome["cell"], played.outcome["round"]
    return {"cell": cell, "round": round, "seat": seat, "agent": agent, "messages": chat.messages}


def _move(played: Replay, decision: Decision) -> Card | Action:
    rest = played.turns[decision.turn :]
    if not rest or (turn := rest[0])["seat"] != decision.view.seat:  # a pass has no row
        return Draw()
    if decision.phase == PLAY:
        return read_card(turn["card"], played.setup.deck)
    if turn["guess"]:
        return Guess(turn["guess"], turn["confidence"])
    return Swap() if turn["action"] == "swap" else Draw()


def _reasons(views: list[View], moves: list[Card | Action]) -> Iterator[str]:
    """For each move, the leading hypotheses and what a card could teach, worked out from its view alone."""
    table = typed_table(views[0].setup, [v.layout for v in views], [v.guesses for v in views])
    belief = Belief(table)
    for row, (view, move) in enumerate(zip(views, moves, strict=True)):
        leading = [f"- {one.rule.text} ({one.probability:.0%})" for one in belief.hypotheses(row, LISTED)]
        lines = ["The likeliest rules:", *leading] if leading else ["No rule that I can think of fits."]
        if isinstance(move, Card):
            [chances] = belief.accept_chances(table.checked_rows([row]))
            held = ", ".join(f"{card.code} {chances[card.index]:.0%}" for card in view.hand)
            lines.append(f"Chances of acceptance: {held}. An even chance teaches most, so I try {move.code}.")
        yield "\n".join(lines) + "\n"
