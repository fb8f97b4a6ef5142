"""The plays and guesses of stored rounds, as the model of people weighs them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout
from ..game.game import Game
from ..game.investigator import Draw, Guess, Swap
from ..inference.decisions import guess_threshold
from ..people.moves import Chance, Play
from ..rules.rule import parse_rule
from ..runs.recorded import ON_PAPER, PERSON, players_in
from ..runs.replay import Replay
from ..runs.results import Results
from ..support.errors import InputError, SolverError

Dealt = dict[int, tuple[tuple[Card, ...], float | None]]  # by turn: the hand, and the confidence for a guess


def stored_rounds(results: Results) -> Iterator[tuple[Replay, int]]:
    """Each round, with its cell's seed."""
    if results.manifest["configuration"]["log"] != "turns":
        raise InputError.of("results.no_turns")
    turns: dict[tuple[int, int], list[dict[str, object]]] = {}
    for piece in results.scan("turns"):
        for row in piece.table.to_pylist():
            turns.setdefault((row["cell"], row["round"]), []).append(row)
    for piece in results.scan("rounds"):
        for row in piece.table.to_pylist():
            cell = row["cell"]
            setup = replace(results.setup(cell), players=row["players"])
            names = [player.name for player in players_in(row, results.agents(cell))]
            yield Replay(setup, names, row, turns.get((cell, row["round"]), [])), results.seed(cell)


def moves_in(round: Replay, seed: int) -> tuple[list[Play], list[Chance]]:
    """A round's moves, but for final guesses and for those of agents who sat among people."""
    layout, guesses, deck = round.layout, round.guesses, round.setup.deck
    turns = [turn for turn in round.turns if turn["card"] is not None]
    dealt, public = _dealt_again(round, seed), round.setup.house_rules.public_guesses
    # On paper only guesses are noted, and counting those alone would make people look rash.
    noted = all(turn["action"] for turn in turns[1:-1]) and round.outcome.get("origin") != ON_PAPER
    plays, chances = [], []
    for number, turn in enumerate(turns):
        if number == 0 or turn.get("agent") not in (None, PERSON):
            continue
        heard = tuple(one for one in guesses if one.turn < number and (public or one.seat == turn["seat"]))
        before, after = (Layout(layout.cards[:n], layout.accepted[:n], deck) for n in (number, number + 1))
        hand, needed = dealt.get(number, (None, 0.0))
        plays.append(Play(before, heard, hand, layout.cards[number]))
        if noted and turn["action"] and needed is not None:
            chances.append(Chance(after, heard, needed, turn["guess"] and parse_rule(turn["guess"], deck)))
    return plays, chances


def _dealt_again(round: Replay, seed: int) -> Dealt:
    """Hands aren't stored, but a round that was dealt from the seed can be played again. Else empty."""
    layout, dealt = round.layout, Dealt()
    try:
        game = Game.dealt(round.setup, round.rule, seed, round.outcome["round"])
        if round.outcome.get("origin") == ON_PAPER:
            return {}
        for number, turn in enumerate(round.turns[1 : len(layout)], 1):
            hand, needed = game.view().hand, None
            game.play(layout.cards[number], accepted=turn["accepted"])
            if turn["action"] and game.phase == "act":
                if game.can_guess:
                    needed = float(guess_threshold(game.batch.peek(np.zeros(1, np.int64), game.seat))[0])
                game.act(
                    Guess(turn["guess"]) if turn["guess"] else Swap() if turn["action"] == "swap" else Draw()
                )
            dealt[number] = hand, needed
    except SolverError:
        return {}
    return dealt if game.layout.cards == layout.cards else {}
