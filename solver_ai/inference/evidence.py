"""What a table shows, in the form that searches need: cards as bit sets of literals, guesses as elements."""

from typing import NamedTuple

import numpy as np

from ..game.table import Table, read_only
from ..rules.fingerprint import fingerprint
from ..support.blocks import BLOCK, filled, load, store, toggled
from ..support.kernels import Array, helper, inline
from .space.costs import Prior
from .space.space import GUESS_ELEMENTS, space_of
from .space.tables import DEPTH, FIRST_VALUE, LAST, Tables, lens_value

WINDOW = 64  # the cards that fit in one bit set; a longer round's later cards are checked one by one
COUNTED = 128  # slots of `Scratch.counted`


class Facts(NamedTuple):
    """A batch's evidence."""

    guess_from_trail: bool  # these two as in `Mode`
    opening_follows_rule: bool
    cards: Array  # these seven as in `Table`
    accepted: Array
    cards_played: Array
    main_trail: Array
    turns: Array
    guess: Array
    feedback: Array
    verdicts: (
        Array  # [round, turn] what the secret says: `accepted`, unless the Master is taken to have erred
    )
    use_feedback: bool
    guess_codes: Array  # [guess, GUESS_ELEMENTS] its elements, numbered as in `Prior.elements`
    refuted: Array  # [round, turn] the behaviour of a wrong guess
    agree: Array  # [round, turn, word] the literals that judge the card played as the Master did
    known: Array  # [round] how many turns `agree` covers


class Scratch(NamedTuple):
    """Working space for the round in hand."""

    seen: Array  # [literal] the turns whose card it allows, as bits
    stamps: Array  # [literal] `seen` is valid where this equals `clock[0]`
    clock: Array  # [a new number for each round in hand | its rejected turns | one for each `listen`]
    slots: Array  # [element code] the guessed elements that it matches, as bits
    heard: Array  # [guess, its bits in `slots` | feedback | its place in `guess_codes`]
    mentioned: Array  # [word] the literals that share an element, or its opposite, with a partly right guess
    counted: Array  # [slot, hits | clock | surprises]; most hypotheses share their hits
    costs: Array  # [slot, whole rule | partial rule] the bits that those surprises cost
    starts: Array  # [lens] where its row for the card in hand starts in `Prior.rows`


class Evidence:
    """Keeps `facts` in step with a table."""

    def __init__(self, table: Table, use_feedback: bool = True, verdicts: Array | None = None) -> None:
        self.table, self.space = table, space_of(table.setup.deck)
        self.generous = table.setup.house_rules.feedback == "attribute"
        self.prior = self.space.generous_prior if self.generous else self.space.prior
        (rounds, turns), literals = table.cards.shape, len(self.prior.topic)
        self.facts = Facts(
            table.setup.traits.guess_from_trail,
            table.setup.traits.opening_follows_rule,
            *(table.cards, table.accepted, table.cards_played, table.main_trail),
            *(table.turns, table.guess, table.feedback),
            verdicts=table.accepted if verdicts is None else read_only(verdicts),
            use_feedback=use_feedback and table.setup.traits.feedback_cards,
            guess_codes=np.zeros((64, GUESS_ELEMENTS), np.int32),
            refuted=np.zeros((rounds, turns), np.int64),
            agree=np.empty((rounds, min(turns, WINDOW), self.prior.rows.shape[1]), np.int64),
            known=np.zeros(rounds, np.int64),
        )
        seen, stamps = np.zeros((2, literals), np.int64)
        slots = np.zeros(self.prior.elements.max() + 4, np.int64)
        self.scratch = Scratch(
            seen,
            stamps,
            np.zeros(3, np.int64),
            slots,
            np.zeros((64, 3), np.int64),
            np.zeros(self.prior.rows.shape[1], np.int64),
            np.zeros((COUNTED, 3), np.int64),
            np.zeros((COUNTED, 2)),
            np.zeros(len(self.space.tables.lenses), np.int64),
        )
        self._behaviours, self._guesses_read = np.zeros(64, np.int64), 0
        self._turns_read = np.zeros(rounds, np.int64)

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
            codes = b"".join([self.space.element_codes(guess, self.generous) for guess in guesses])
            self.facts.guess_codes[start:stop] = np.frombuffer(codes, np.int32).reshape(-1, GUESS_ELEMENTS)
            self._behaviours[start:stop] = [guess.fingerprint for guess in guesses]

    def _refuted(self, rows: Array, turns: Array, guesses: Array) -> Array | list[int]:
        table = self.table
        if not self.facts.guess_from_trail:
            return self._behaviours[guesses]
        starts = (
            table.main_trail[r, : table.accepted[r, : t + 1].sum()] for r, t in zip(rows, turns, strict=True)
        )
        codes = (table.guesses[guess].code for guess in guesses)
        return [
            fingerprint(code, table.setup.deck.table, start.copy())
            for code, start in zip(codes, starts, strict=True)
        ]


@helper
def take_up(tables: Tables, prior: Prior, facts: Facts, scratch: Scratch, row: int) -> tuple[int, int]:
    """Make `row` the round in hand. Returns its turns, and those whose card was accepted, as bits."""
    played, length, yes = min(facts.cards_played[row], WINDOW), 0, 0
    for turn in range(played):
        if turn >= facts.known[row]:
            agree, card = facts.agree[row, turn], facts.cards[row, turn]
            for lens in range(len(tables.lenses)):
                value = lens_value(tables, lens, facts.main_trail[row], length, card)
                scratch.starts[lens] = prior.row_of[tables.lenses[lens, FIRST_VALUE] + value, card] * len(
                    agree
                )
            for word in range(0, len(agree), BLOCK):
                block = filled(facts.verdicts[row, turn] - 1)
                for lens in range(len(tables.lenses)):
                    block = toggled(block, load(prior.rows, scratch.starts[lens] + word))
                store(agree, word, block)
        length += facts.accepted[row, turn]
        yes |= int(facts.verdicts[row, turn]) << turn
    facts.known[row] = played
    scratch.clock[0] += 1
    scratch.clock[1] = rejected = ~yes & ((1 << played) - 1 if played < WINDOW else -1)
    return yes | rejected, yes


@inline
def seen(agree: Array, scratch: Scratch, literal: int) -> int:
    """The turns whose card a literal allows. `agree` is the round's own, cut to the turns played."""
    if scratch.stamps[literal] != scratch.clock[0]:
        turns = scratch.clock[1]
        for turn in range(len(agree)):
            turns ^= (agree[turn, literal >> 6] >> (literal & 63) & 1) << turn
        scratch.seen[literal], scratch.stamps[literal] = turns, scratch.clock[0]
    return scratch.seen[literal]


@inline
def predicted(opposite: Array, agree: Array, scratch: Scratch, record: Array) -> int:
    """The turns whose card a hypothesis made of literals accepts."""
    turns = seen(agree, scratch, int(record[LAST]))
    for step in range(int(record[DEPTH]) - 1, -1, -1):
        test, arm = int(record[2 * step + 1]), int(record[2 * step + 2])
        turns &= seen(agree, scratch, int(opposite[test]))
        turns |= seen(agree, scratch, test) & seen(agree, scratch, arm)
    return turns
