"""What a table shows, in the form that kernels need."""

import math
from typing import NamedTuple

import numpy as np

from ..game.table import Table
from ..support.kernels import Array, inline
from .library.library import Library

GUESS_ELEMENTS = 8  # of one guess that its feedback is read against
IMPOSSIBLE = 1000.0  # bits


class Facts(NamedTuple):
    """A batch's evidence."""

    opening_follows_rule: bool  # as in `Mode`
    use_feedback: bool
    last_card: int  # 0 where there is no limit
    slip_bits: float  # what a hypothesis pays for each card that it takes to be misjudged
    cards: Array  # these seven as in `Table`
    accepted: Array
    cards_played: Array
    main_trail: Array
    turns: Array
    guess: Array
    feedback: Array
    guess_codes: Array  # [guess, GUESS_ELEMENTS] its elements, numbered as in the library; 0 pads
    refuted: Array  # [guess] its behaviour. A guess that is on the table of a round in play was wrong.


class Evidence:
    """Keeps `facts` in step with a table."""

    def __init__(
        self, table: Table, library: Library, use_feedback: bool = True, slip_rate: float = 0.0
    ) -> None:
        self.table, self.library, mode = table, library, table.setup.traits
        self.generous = table.setup.house_rules.feedback == "attribute"
        self.facts = Facts(
            mode.opening_follows_rule,
            use_feedback and mode.feedback_cards,
            table.setup.last_card or 0,
            slip_bits(slip_rate),
            *(table.cards, table.accepted, table.cards_played, table.main_trail),
            *(table.turns, table.guess, table.feedback),
            guess_codes=np.zeros((64, GUESS_ELEMENTS), np.uint32),
            refuted=np.zeros(64, np.int64),
        )
        self._guesses_read = 0

    def read(self) -> Facts:
        """The facts, with every guess made so far."""
        start, stop = self._guesses_read, len(self.table.guesses)
        if stop > len(self.facts.refuted):
            self.facts = self.facts._replace(
                guess_codes=np.resize(self.facts.guess_codes, (2 * stop, GUESS_ELEMENTS)),
                refuted=np.resize(self.facts.refuted, 2 * stop),
            )
        if guesses := self.table.guesses[start:]:
            self.facts.refuted[start:stop] = [guess.fingerprint for guess in guesses]
            if self.facts.use_feedback:
                rows = [guess.working_rows for guess in guesses]
                codes = self.library.element_codes(rows, self.generous, GUESS_ELEMENTS)
                self.facts.guess_codes[start:stop] = codes
        self._guesses_read = stop
        return self.facts


def slip_bits(rate: float) -> float:
    """How much less likely a misjudged card is than a sound one. Past even odds, nothing more is assumed."""
    return max(math.log2((1 - rate) / rate), 1.0) if 0 < rate < 1 else 1.0 if rate else IMPOSSIBLE


@inline
def is_refuted(facts: Facts, row: int, since: int, behaviour: int) -> bool:
    """Whether a guess from turn `since` on had this behaviour."""
    refuted = False
    for turn in range(since, facts.turns[row]):
        refuted |= facts.guess[row, turn] >= 0 and facts.refuted[facts.guess[row, turn]] == behaviour
    return refuted


@inline
def main_length(facts: Facts, row: int, turns: int) -> int:
    """The length of a round's main trail after so many turns."""
    length = 0
    for turn in range(turns):
        length += facts.accepted[row, turn]
    return length


@inline
def lay_trail(facts: Facts, row: int, turns: int, trail: Array) -> int:
    """Copy that much of the main trail into `trail`, and return its length."""
    length = main_length(facts, row, turns)
    for place in range(length):
        trail[place] = facts.main_trail[row, place]
    return length
