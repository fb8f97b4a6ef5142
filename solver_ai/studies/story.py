"""The story of a stored round: the posterior after each card, and the information in each play."""

import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from ..game.game import ROW, Game
from ..game.investigator import Draw, Guess, Swap
from ..inference.belief import Belief
from ..inference.effort import CAREFUL
from ..inference.posterior import Hypothesis
from ..rules.probes import fingerprint
from ..rules.rule import Rule
from ..runs.replay import Replay, replay
from ..runs.results import Results, open_run
from ..support.errors import InputError
from ..support.jit import Array

LISTED = 50  # hypotheses after each card


def story(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> pd.DataFrame:
    """One row per card: what its play could be expected to teach, and what the table could believe after it.

    `information` is the entropy, in bits, of the Master's answer to the card. `best_information` is that of
    the best card in the same hand, which is rebuilt from the run's seed and the logged moves. Beliefs are
    those just after the card was judged, before that turn's guess, on public evidence alone.
    """
    results = results if isinstance(results, Results) else open_run(results)
    played = replay(results, round, cell)
    if "logbook" in results.manifest:
        raise InputError.of("recorded.no_hands")
    cell, number = played.outcome["cell"], round
    if "matches" in results.manifest["configuration"]:
        number = round * played.setup.players + cell  # as the match dealt it
    game = Game.dealt(played.setup, played.rule, results.seed(cell), number)
    try:
        frame = pd.DataFrame(_rows(played, game))
    except InputError:
        raise InputError.of("runs.another_deal") from None
    if game.layout != played.layout:
        raise InputError.of("runs.another_deal")
    return frame.astype({"seat": "Int64"}).set_index("cards")


def _rows(played: Replay, game: Game) -> Iterator[dict[str, Any]]:
    belief, secret = Belief(game.batch.table, effort=CAREFUL), played.rule
    for turn, (card, accepted) in zip(played.turns, played.layout, strict=False):
        seat, move = turn["seat"], dict[str, Any].fromkeys(["hand", "best_card"])
        move |= dict.fromkeys(["accept_chance", "information", "best_information", "given_away"], math.nan)
        if seat is not None:
            hand, chances = game.view().hand, belief.accept_chances(ROW)[0]
            bits = _binary_entropy(chances.astype(float).clip(0, 1))
            best = max([card, *hand], key=lambda held: bits[held.index])
            move = {
                "hand": " ".join(held.code for held in hand),
                "best_card": best.code,
                "accept_chance": float(chances[card.index]),
                "information": bits[card.index],
                "best_information": bits[best.index],
                "given_away": bits[best.index] - bits[card.index],
            }
            game.play(card, accepted=accepted)
        found = belief.hypotheses(0, LISTED)
        yield {
            **{"cards": turn["turn"] + 1, "seat": seat, "card": card.code, "accepted": accepted, **move},
            "leader": found[0].rule.text if found else None,
            "leader_probability": found[0].probability if found else math.nan,
            "secret_probability": _chance_of(secret, found, game),
            "uncertainty": _uncertainty(found),
            "guess": turn["guess"],
            "feedback": turn["feedback"],
            "hypotheses": found,
        }
        if turn["guess"]:
            game.act(Guess(turn["guess"]))
        elif turn["action"]:
            game.act(Swap() if turn["action"] == "swap" else Draw())


def _chance_of(secret: Rule, found: list[Hypothesis], game: Game) -> float:
    """The secret's probability. Where guesses are judged from the trail, any rule that would win counts."""
    trail = game.layout.main_trail if game.setup.guess_from_trail else ()
    start = np.array([card.index for card in trail], np.uint8)
    wanted = fingerprint(secret.code, secret.deck.table, start)
    alike = [h for h in found if fingerprint(h.rule.code, secret.deck.table, start) == wanted]
    return math.fsum(h.probability for h in alike)


def _binary_entropy(chances: Array) -> Array:
    return (entr(chances) + entr(1 - chances)) / math.log(2)


def _uncertainty(found: list[Hypothesis]) -> float:
    """A lower bound on the posterior's entropy: each unlisted rule is as likely as it could be."""
    if not (chances := [h.probability for h in found if h.probability > 0]):
        return math.nan
    rest = max(1 - sum(chances), 1e-12)
    return float(entr(chances).sum() - rest * math.log(min(chances[-1], rest))) / math.log(2)
