"""A batch of rounds in progress, as the Master holds it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.randomness import DEAL, FIRST_SEAT, round_keys
from . import turns
from .house_rules import Setup
from .investigator import Actions
from .notes import Note
from .referee import feedback_cards, referee
from .state import ACT, DRAW, FINAL, GUESS, NONE, OVER, SWAP, Limits, empty_state
from .table import Table, open_table, read_only
from .views import BatchView


class IllegalMove(ValueError):
    """A move that the rules don't allow, in one row of the batch."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


class Batch:
    """Rounds `rounds` of a run. Row `r` plays `secrets[secret_of[r]]`.

    `decks`, [round, place] with the top first, replaces the shuffle. `may_swap`, [round, seat], carries
    used swaps over from earlier rounds of a match.
    """

    def __init__(
        self,
        setup: Setup,
        secrets: Sequence[Rule],
        secret_of: Array,
        rounds: Array,
        seed: int = 0,
        *,
        decks: Array | None = None,
        may_swap: Array | None = None,
    ) -> None:
        self.setup, self.secrets, self.secret_of = setup, list(secrets), secret_of
        self.rounds = rounds = np.array(rounds, np.int64)
        deck = setup.deck
        if decks is None:
            cards = np.repeat(np.arange(len(deck.cards), dtype=np.uint8), deck.copies)
            decks = turns.shuffled(cards, round_keys(seed, rounds, DEAL))
        ends = np.cumsum([0, *(len(secret.code) for secret in secrets)])
        code = np.concatenate([secret.code for secret in secrets])
        spans = np.stack([ends[secret_of], ends[secret_of + 1]], axis=1)
        self.trails, self.log, self.progress, self.hidden = empty_state(setup, decks, code, spans)
        if may_swap is not None:
            self.progress.may_swap[:] &= may_swap
        self.guesses: list[Rule] = []  # what `log.guess` points into
        self.notes: list[list[Note]] = [[] for _ in range(setup.seats)]  # [seat] what its agent recorded
        self._guess_places: dict[str, int] = {}
        self._keys = [round_keys(seed, rounds, FIRST_SEAT + seat) for seat in range(setup.seats)]
        self._limits = Limits.of(setup)
        self._stack = np.empty(int(np.diff(ends).max()) + 2, np.int64)
        self._open_tables()
        turns.deal(self._limits, self.trails, self.log, self.progress, self.hidden, deck.table, self._stack)

    def __getstate__(self) -> dict[str, Any]:
        # Tables are views of the state's arrays, which a pickle would turn into stale copies.
        return {
            name: value for name, value in vars(self).items() if name not in ("table", "_tables", "_heard")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open_tables()

    @property
    def over(self) -> bool:
        """Whether every round has ended."""
        return bool(self.progress.phase.min() == OVER)

    def waiting(self, phase: int, seat: int) -> Array:
        """The rows that wait for this seat in this phase."""
        return turns.waiting(self.progress, phase, seat)

    def secret(self, row: int) -> Rule:
        """One round's secret."""
        return self.secrets[self.secret_of[row]]

    def can_guess(self, rows: Array, seat: int) -> Array:
        """[i] False where the seat just played its last card and the house rule says that it must draw."""
        if self.setup.last_card_guess:
            return np.ones(len(rows), bool)
        return (self.progress.hand_sizes[rows, seat] > 0) | (self.progress.phase[rows] != ACT)

    def view(self, rows: Array, seat: int) -> BatchView:
        """What a seat sees of `rows`, which are all in one phase."""
        progress, final = self.progress, bool(self.progress.phase[rows[0]] == FINAL)
        hand, hand_size, can_swap = turns.seen_by(progress, self.hidden, rows, seat)
        own = self._keys[seat], self.notes[seat]
        return BatchView(self._tables[seat], read_only(rows), seat, hand, hand_size, can_swap, final, *own)

    def play(self, rows: Array, cards: Array) -> None:
        """Play one card in each of `rows`."""
        deck = self.setup.deck
        state = self._limits, self.trails, self.log, self.progress, self.hidden
        refused = turns.play(*state, deck.table, self._stack, rows, np.array(cards, np.int64))
        if refused != NONE:
            card = int(cards[refused])
            name = deck.cards[card].code if 0 <= card < len(deck.cards) else f"card number {card}"
            raise IllegalMove(rows[refused], f"played {name}, which it doesn't hold")

    def act(self, rows: Array, seat: int, actions: Actions) -> None:
        """Take a seat's action, or its final guess, in each of `rows`, which are all in one phase."""
        final = self.progress.phase[rows[0]] == FINAL
        kinds, feedback = np.full(len(rows), DRAW, np.int8), np.full(len(rows), NONE, np.int8)
        guessing = np.fromiter(actions.guesses, np.int64, len(actions.guesses))
        if actions.swap is not None and not final:
            kinds[actions.swap] = SWAP
            kinds[guessing] = GUESS
            self._check_swaps(rows[kinds == SWAP], seat)
        if len(guessing):
            kinds[guessing] = GUESS
            confidence = np.nan if actions.confidence is None else actions.confidence[guessing]
            feedback[guessing] = self._answer(
                rows[guessing], seat, list(actions.guesses.values()), confidence
            )
        if final:
            turns.guess_finally(self.log, self.progress, self.hidden, rows, feedback)
        else:
            turns.act(self._limits, self.log, self.progress, self.hidden, rows, kinds, feedback)

    def _check_swaps(self, rows: Array, seat: int) -> None:
        for row in rows[~self.progress.may_swap[rows, seat]]:
            raise IllegalMove(
                row, "swapped twice" if self.setup.traits.swaps else "swapped, but solo play has no swap"
            )
        for row in rows[self.progress.hand_sizes[rows, seat] == 0]:
            raise IllegalMove(row, "swapped an empty hand")

    def _answer(self, rows: Array, seat: int, given: list[Rule | str], confidence: Array | float) -> Array:
        for row in rows[~self.can_guess(rows, seat)]:
            raise IllegalMove(row, "guessed with no cards, when it must draw")
        deck, known = self.setup.deck, self._guess_places
        guesses = [
            guess if isinstance(guess, Rule) and guess.deck is deck else self._read_guess(rows[i], guess)
            for i, guess in enumerate(given)
        ]
        places = []
        for guess in guesses:
            places.append(place := known.setdefault(guess.text, len(known)))
            if place == len(self.guesses):
                self.guesses.append(guess)
        answers = self._feedback(rows, guesses)
        turn = self.log.turns[rows] - (self.progress.phase[rows] == ACT)
        self.log.guess[rows, turn], self.log.confidence[rows, turn] = places, confidence
        if self._heard:
            self._hear_privately(seat, rows, turn, answers)
        return answers

    def _feedback(self, rows: Array, guesses: list[Rule]) -> Array:
        secrets, asked = np.unique(self.secret_of[rows], return_inverse=True)
        referees = [referee(self.secrets[secret]) for secret in secrets.tolist()]
        if self.setup.traits.feedback_cards:
            return feedback_cards(referees, asked, guesses, self.setup.house_rules.feedback == "attribute")
        trails, lengths = self.trails.main_trail, self.trails.main_length
        each = zip(asked, guesses, rows, strict=True)
        return np.array(
            [referees[i].solo_feedback(guess, trails[row, : lengths[row]]) for i, guess, row in each]
        )

    def _read_guess(self, row: int, guess: Rule | str) -> Rule:
        try:
            return parse_rule(guess, self.setup.deck)
        except InputError as error:
            raise IllegalMove(
                row, f"guessed something that is not a rule: {getattr(error, 'one_line', error)}"
            ) from None

    def _open_tables(self) -> None:
        """`table` holds the public evidence. With private guesses each seat has a table of its own too."""
        log, seats = self.log, range(self.setup.seats)
        state = self.setup, self.trails, log, self.progress
        if self.setup.house_rules.public_guesses:
            self.table = open_table(*state, log.guess, log.feedback)
            self.table.guesses = self.guesses
            self._tables: list[Table] = [self.table for _ in seats]
            self._heard: list[tuple[Array, Array]] = []
            return
        *self._heard, unheard = (
            (np.full_like(log.guess, NONE), np.full_like(log.feedback, NONE)) for _ in range(len(seats) + 1)
        )
        self.table = open_table(*state, *unheard)
        self._tables = [open_table(*state, *heard) for heard in self._heard]
        for seat in seats:
            rows, turn = np.nonzero((log.seat == seat) & (log.guess != NONE))
            self._hear_privately(seat, rows, turn, log.feedback[rows, turn])

    def _hear_privately(self, seat: int, rows: Array, turn: Array, answers: Array) -> None:
        (guess, feedback), guesses = self._heard[seat], self._tables[seat].guesses
        guess[rows, turn], feedback[rows, turn] = len(guesses) + np.arange(len(rows)), answers
        guesses.extend(self.guesses[place] for place in self.log.guess[rows, turn].tolist())
