"""Following stored rounds as an onlooker: the information in each play, and one round's posteriors."""

import math
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from ..cards.deck import Card
from ..game.views import LaidTable, Table
from ..inference.belief import Belief
from ..inference.effort import CAREFUL
from ..inference.posterior import Hypothesis
from ..rules.probes import fingerprint
from ..rules.rule import Rule, parse_rule
from ..runs.replay import Hands, Replay, hands_in, played_again, replay
from ..runs.results import Results
from ..support.errors import InputError
from ..support.jit import Array

LISTED = 50  # hypotheses after each card


class Play(NamedTuple):
    """A card that was played, beside the best in its hand. Information is in bits."""

    hand: str | None = None
    best_card: str | None = None
    accept_chance: float = math.nan
    information: float = math.nan
    best_information: float = math.nan


class Onlooker:
    """Follows rounds of one setup, and never reads their secrets. With a `seat`, it watches from there."""

    def __init__(self, rounds: Sequence[Replay], hands: Sequence[Hands], seat: int | None = None) -> None:
        self.rounds, self.hands, self.seat = rounds, hands, seat
        self.layouts = [one.layout for one in rounds]
        self.laid = LaidTable(rounds[0].setup, len(rounds), max(map(len, self.layouts)) + 1)
        self.belief = Belief(self.laid.table, effort=CAREFUL)

    def watches(self, turn: dict[str, Any]) -> bool:
        """Whether a row of `turns` is of the seat that it watches from; with none, every row is."""
        return self.seat in (None, turn["seat"])

    def hears(self, turn: dict[str, Any]) -> bool:
        """Whether it may hear the guess in a row of `turns`."""
        is_own = self.seat is not None and self.watches(turn)
        return is_own or self.laid.table.setup.house_rules.public_guesses

    def follow(self) -> Iterator[tuple[Array, dict[int, Play]]]:
        """After each card and before its guess: the rows still in play, and the plays from known hands."""
        lengths = np.array([len(layout) for layout in self.layouts])
        for number in range(lengths.max()):
            rows = np.flatnonzero(lengths > number)
            turns = {row: self.rounds[row].turns[number] for row in rows.tolist()}
            known = [row for row, turn in turns.items() if number in self.hands[row] and self.watches(turn)]
            plays = {
                row: _valued(self.layouts[row].cards[number], self.hands[row][number], chances)
                for row, chances in zip(known, self.belief.accept_chances(np.array(known)), strict=True)
            }
            cards = np.array([self.layouts[row].cards[number].index for row in turns])
            self.laid.lay(rows, cards, np.array([turn["accepted"] for turn in turns.values()]))
            yield rows, plays
            for row, turn in turns.items():
                if turn["guess"] and turn["feedback"] and self.hears(turn):
                    self.laid.hear(row, parse_rule(turn["guess"], self.layouts[row].deck), turn["feedback"])


def _valued(card: Card, hand: Sequence[Card], chances: Array) -> Play:
    """A play, given the [card] chances of acceptance. A card's information is the entropy of its answer."""
    chances = chances.astype(float).clip(0, 1)
    bits = (entr(chances) + entr(1 - chances)) / math.log(2)
    best, codes = max([card, *hand], key=lambda held: bits[held.index]), " ".join(held.code for held in hand)
    return Play(codes, best.code, chances[card.index], bits[card.index], bits[best.index])


def story(results: Results | str | os.PathLike[str], round: int, cell: int = 0) -> pd.DataFrame:
    """One row per card: what its play could be expected to teach, and what the table could believe after it.

    `information` is the entropy, in bits, of the Master's answer to the card. `best_information` is that of
    the best card in the same hand, which is rebuilt from the run's seed and the logged moves. Beliefs are
    those just after the card was judged, before that turn's guess, on public evidence alone.
    """
    played = replay(results, round, cell)
    if not (hands := hands_in(*played_again([played]))):
        raise InputError.of("runs.another_deal" if played.deal else "recorded.no_hands")
    return pd.DataFrame(_rows(played, hands)).astype({"seat": "Int64"}).set_index("cards")


def _rows(played: Replay, hands: Hands) -> Iterator[dict[str, Any]]:
    onlooker = Onlooker([played], [hands])
    for turn, (_, plays) in zip(played.turns, onlooker.follow(), strict=False):
        play, found = plays.get(0, Play()), onlooker.belief.hypotheses(0, LISTED)
        yield {
            "cards": turn["turn"] + 1,
            **{name: turn[name] for name in ("seat", "card", "accepted")},
            **play._asdict(),
            "given_away": play.best_information - play.information,
            "leader": found[0].rule.text if found else None,
            "leader_probability": found[0].probability if found else math.nan,
            "secret_probability": _chance_of(played.rule, found, onlooker.laid.table),
            "uncertainty": _uncertainty(found),
            "guess": turn["guess"],
            "feedback": turn["feedback"],
            "hypotheses": found,
        }


def _chance_of(secret: Rule, found: list[Hypothesis], table: Table) -> float:
    """The secret's probability. Where guesses are judged from the trail, any rule that would win counts."""
    trail = table.layout(0).main_trail if table.setup.guess_from_trail else ()
    start = np.array([card.index for card in trail], np.uint8)
    wanted = fingerprint(secret.code, secret.deck.table, start)
    alike = [h for h in found if fingerprint(h.rule.code, secret.deck.table, start) == wanted]
    return math.fsum(h.probability for h in alike)


def _uncertainty(found: list[Hypothesis]) -> float:
    """A lower bound on the posterior's entropy: each unlisted rule is as likely as it could be."""
    if not (chances := [h.probability for h in found if h.probability > 0]):
        return math.nan
    rest = max(1 - sum(chances), 1e-12)
    return float(entr(chances).sum() - rest * math.log(min(chances[-1], rest))) / math.log(2)
