"""What a table shows, in the form that kernels need."""

import math
from typing import NamedTuple

import numpy as np

from ..game.table import Table, read_only
from ..rules.fingerprint import fingerprint
from ..support.kernels import Array, inline
from .library.building import packed
from .library.library import Library

GUESS_ELEMENTS = 8  # of one guess that its feedback is read against
IMPOSSIBLE = 1000.0  # bits


class Facts(NamedTuple):
    """A batch's evidence."""

    guess_from_trail: bool  # these two as in `Mode`
    opening_follows_rule: bool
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
    verdicts: Array  # [round, turn] what the secret is taken to say; as a rule, `accepted`
    guess_codes: Array  # [guess, GUESS_ELEMENTS] its elements, numbered as in the library; 0 pads
    refuted: Array  # [round, turn] the behaviour of a wrong guess
    refuted_next: (
        Array  # [round, turn] where it is judged from the trail: the first 64 cards that it accepted next
    )


class Evidence:
    """Keeps `facts` in step with a table."""

    def __init__(
        self,
        table: Table,
        library: Library,
        use_feedback: bool = True,
        slip_rate: float = 0.0,
        verdicts: Array | None = None,
    ) -> None:
        self.table, self.library, mode = table, library, table.setup.traits
        self.generous = table.setup.house_rules.feedback == "attribute"
        self.facts = Facts(
            mode.guess_from_trail,
            mode.opening_follows_rule,
            use_feedback and mode.feedback_cards,
            table.setup.last_card or 0,
            slip_bits(slip_rate),
            *(table.cards, table.accepted, table.cards_played, table.main_trail),
            *(table.turns, table.guess, table.feedback),
            verdicts=table.accepted if verdicts is None else read_only(verdicts),
            guess_codes=np.zeros((64, GUESS_ELEMENTS), np.uint32),
            refuted=np.zeros(table.cards.shape, np.int64),
            refuted_next=np.zeros(table.cards.shape, np.int64),
        )
        self._behaviours, self._guesses_read = np.zeros(64, np.int64), 0
        self._turns_read = np.zeros(len(table.cards), np.int64)

    def read(self, rows: Array) -> Facts:
        """The facts, with every guess made in `rows` so far."""
        table = self.table
        if len(table.guesses) > self._guesses_read:
            self._read_new_guesses()
        # A turn's guess comes after its card, so the last turn read is read again.
        turn = np.maximum(self._turns_read[rows] - 1, 0)
        self._turns_read[rows] = table.turns[rows]
        while len(rows) and table.guesses:
            guess = table.guess[rows, turn]
            new = (guess >= 0) & (self.facts.refuted[rows, turn] == 0)
            self.facts.refuted[rows[new], turn[new]] = self._refuted(rows[new], turn[new], guess[new])
            more = turn + 1 < table.turns[rows]
            rows, turn = rows[more], turn[more] + 1
        return self.facts

    def _read_new_guesses(self) -> None:
        start, guesses = self._guesses_read, self.table.guesses[self._guesses_read :]
        self._guesses_read = stop = start + len(guesses)
        if stop > len(self._behaviours):
            self._behaviours = np.resize(self._behaviours, 2 * stop)
            self.facts = self.facts._replace(
                guess_codes=np.resize(self.facts.guess_codes, (2 * stop, GUESS_ELEMENTS))
            )
        if not self.facts.guess_from_trail:
            self._behaviours[start:stop] = [guess.fingerprint for guess in guesses]
        if self.facts.use_feedback:
            rows = [guess.working_rows for guess in guesses]
            codes = self.library.element_codes(rows, self.generous, GUESS_ELEMENTS)
            self.facts.guess_codes[start:stop] = codes

    def _refuted(self, rows: Array, turns: Array, guesses: Array) -> Array | list[int]:
        table = self.table
        if not self.facts.guess_from_trail:
            return self._behaviours[guesses]
        behaviours = []
        for row, turn, guess in zip(rows, turns, map(table.guesses.__getitem__, guesses), strict=True):
            start = table.main_trail[row, : table.accepted[row, : turn + 1].sum()].copy()
            behaviours.append(fingerprint(guess.code, table.setup.deck.table, start))
            self.facts.refuted_next[row, turn] = packed(guess.accepted_after(start))[0]
        return behaviours


def slip_bits(rate: float) -> float:
    """How much less likely a misjudged card is than a sound one. Past even odds, nothing more is assumed."""
    return max(math.log2((1 - rate) / rate), 1.0) if 0 < rate < 1 else 1.0 if rate else IMPOSSIBLE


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
