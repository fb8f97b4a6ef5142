"""A batch of rounds in progress, as the Master holds it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..rules.equivalence import WRONG
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.messages import Message
from ..support.randomness import DEAL, FIRST_SEAT, JUDGING, round_keys
from . import turns
from .guesses import GuessList
from .house_rules import Setup
from .investigator import Actions
from .judging import JudgingMaster, slips
from .notes import Note
from .referee import feedback_cards, referee
from .refuting import refuted
from .state import ACT, DRAW, FINAL, GUESS, NONE, OVER, SWAP, Limits, State, compiled_secrets, empty_state
from .table import Table, Tables, read_only
from .views import BatchView


class IllegalMove(ValueError):
    """A move that the rules don't allow, in one row of the batch."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row, self.reason = row, reason


def keys_of(seed: int | Array, rounds: Array, purpose: int) -> Array:
    """[round] keys, under one seed or under a [round] seed for each."""
    if not isinstance(seed, np.ndarray):
        return round_keys(seed, rounds, purpose)
    edges = [0, *(np.flatnonzero(np.diff(seed)) + 1).tolist(), len(seed)]
    return np.concatenate([round_keys(int(seed[a]), rounds[a:b], purpose) for a, b in pairwise(edges)])


class Batch:
    """Rounds `rounds` of a run. Row `r` plays `secrets[secret_of[r]]`.

    `seed` may be [round], for rounds of several runs.
    `decks`, [round, place] with the top first, replaces the shuffle. `may_swap`, [round, seat], carries
    used swaps over from earlier rounds of a match. Without a `master`, cards are judged by the secret.
    """

    def __init__(
        self,
        setup: Setup,
        secrets: Sequence[Rule],
        secret_of: Array,
        rounds: Array,
        seed: int | Array = 0,
        *,
        decks: Array | None = None,
        may_swap: Array | None = None,
        master: JudgingMaster | None = None,
    ) -> None:
        self._agree(setup, secrets, secret_of, np.array(rounds, np.int64), seed)
        if decks is None:
            cards = np.repeat(np.arange(len(setup.deck.cards), dtype=np.uint8), setup.deck.copies)
            decks = turns.shuffled(cards, keys_of(seed, self.rounds, DEAL))
        self._master = master
        self._take_up(empty_state(setup, decks), [])
        if may_swap is not None:
            self.progress.may_swap[:] &= may_swap
        turns.deal(self._limits, self.state, self._compiled)

    @classmethod
    def resumed(cls, setup: Setup, secret: Rule, state: State, guesses: list[Rule], seed: int) -> "Batch":
        """One round that is already under way; `state.log.guess` points into `guesses`."""
        batch, row = cls.__new__(cls), np.zeros(1, np.int64)
        batch._agree(setup, [secret], row, row, seed)
        batch._master = None
        batch._take_up(state, guesses)
        return batch

    def copy(self) -> "Batch":
        """An independent batch in the same state."""
        twin = Batch.__new__(Batch)
        vars(twin).update(vars(self), _keys=[keys.copy() for keys in self._keys])
        twin.notes = [list(own) for own in self.notes]
        twin._take_up(self.state.copy(), self.guesses)
        return twin

    def _agree(
        self, setup: Setup, secrets: Sequence[Rule], secret_of: Array, rounds: Array, seed: int | Array
    ) -> None:
        """All that is settled before the deal."""
        self.setup, self.secrets, self.secret_of, self.rounds = setup, list(secrets), secret_of, rounds
        self.notes: list[list[Note]] = [[] for _ in range(setup.seats)]  # [seat] what its agent recorded
        self._limits, self._compiled = Limits.of(setup), compiled_secrets(secrets, secret_of)
        self._keys = [keys_of(seed, rounds, FIRST_SEAT + seat) for seat in range(setup.seats)]
        self._masters_keys = keys_of(seed, rounds, JUDGING)

    def _take_up(self, state: State, guesses: list[Rule]) -> None:
        self.state = self.trails, self.log, self.progress, self.hidden = state
        self.guess_list = GuessList(guesses)
        self.guesses = self.guess_list.rules  # what `log.guess` points into
        self._tables = Tables(self.setup, state, self.guesses)

    def __getstate__(self) -> dict[str, Any]:
        # Tables are views of the state's arrays, which a pickle would turn into stale copies.
        return vars(self) | {"_tables": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take_up(self.state, self.guesses)

    @property
    def table(self) -> Table:
        """The public evidence."""
        return self._tables.public

    def drop_conclusions(self) -> None:
        """Free what the agents kept on their tables: their beliefs are large."""
        for table in self._tables.of_seat:
            table.shared.clear()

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
        table = self._tables.of_seat[seat]
        return BatchView(table, read_only(rows), seat, hand, hand_size, can_swap, final, *own)

    def peek(self, rows: Array, seat: int) -> BatchView:
        """The same, but drawing its random numbers leaves the seat's streams as they are."""
        return replace(self.view(rows, seat), _keys=self._keys[seat].copy())

    def play(self, rows: Array, cards: Array, accepted: Array | None = None) -> None:
        """Play one card in each of `rows`. The Master judges it, unless [i] `accepted` says where it goes."""
        deck, cards = self.setup.deck, np.array(cards, np.int64)
        places = turns.places_in_hand(self.progress, self.hidden, rows, cards)
        if places.min() == NONE:
            card = int(cards[places.argmin()])
            name = (
                deck.cards[card].code
                if 0 <= card < len(deck.cards)
                else Message("game.card_number", number=card)
            )
            raise IllegalMove(rows[places.argmin()], Message("game.not_held", card=name))
        follows = turns.follow_rule(self._compiled, self.trails, rows, cards)
        if accepted is None:
            accepted = self._verdicts(rows, cards, follows)
        if accepted is not follows:
            self.log.slip[rows, self.log.turns[rows]] = accepted != follows
        turns.play(self._limits, self.state, rows, places, accepted)

    def _verdicts(self, rows: Array, cards: Array, follows: Array) -> Array:
        """[i] what the Master says of cards that do or don't follow the secret."""
        said, keys = follows, self._masters_keys
        if master := self._master:
            played = zip(rows.tolist(), map(self.setup.deck.cards.__getitem__, cards.tolist()), strict=True)
            said = np.array(
                [
                    master.verdict(
                        int(self.rounds[row]), int(keys[row]), self.secret(row), card, self.table.layout(row)
                    )
                    for row, card in played
                ]
            )
        if rate := self.setup.house_rules.slip_rate:
            said = said ^ slips(keys[rows], self.log.turns[rows], rate)
        return said

    def act(self, rows: Array, seat: int, actions: Actions) -> None:
        """Take a seat's action, or its final guess, in each of `rows`, which are all in one phase."""
        final = self.progress.phase[rows[0]] == FINAL
        kinds = np.full(len(rows), DRAW, np.int8)
        if actions.swap is not None and not final:
            kinds[actions.swap] = SWAP
        guessing = sorted(actions.guesses)
        kinds[guessing] = GUESS
        if actions.swap is not None:
            self._check_swaps(rows[kinds == SWAP], seat)
        places, confidence = np.zeros(0, np.int64), None
        if guessing:
            places = self._numbered(rows[guessing], seat, [actions.guesses[i] for i in guessing])
            confidence = None if actions.confidence is None else actions.confidence[guessing]
        self.act_by_number(rows, seat, kinds, places, confidence)

    def act_by_number(
        self, rows: Array, seat: int, kinds: Array, places: Array, confidence: Array | None = None
    ) -> None:
        """The same for legal [i] `kinds` of action. Each `GUESS` in turn has its number in `guess_list`."""
        final, feedback = self.progress.phase[rows[0]] == FINAL, np.full(len(rows), NONE, np.int8)
        if len(places):
            guessing = kinds == GUESS
            asking = rows[guessing]
            feedback[guessing] = answers = self._feedback(asking, places)
            turn = self.log.turns[asking] - (not final)
            self.log.guess[asking, turn] = places
            if confidence is not None:
                self.log.confidence[asking, turn] = confidence
            self._tables.hear(seat, asking, turn, answers)
        if final:
            turns.guess_finally(self.state, rows, feedback)
        else:
            turns.act(self._limits, self.state, rows, kinds, feedback)

    def _check_swaps(self, rows: Array, seat: int) -> None:
        for row in rows[~self.progress.may_swap[rows, seat]]:
            code = "game.swapped_twice" if self.setup.traits.swaps else "game.mode_has_no_swap"
            raise IllegalMove(row, Message(code, mode=self.setup.mode))
        for row in rows[self.progress.hand_sizes[rows, seat] == 0]:
            raise IllegalMove(row, Message("game.swapped_nothing"))

    def _numbered(self, rows: Array, seat: int, given: list[Rule | str]) -> Array:
        for row in rows[~self.can_guess(rows, seat)]:
            raise IllegalMove(row, Message("game.must_draw"))
        deck = self.setup.deck
        guesses = [
            guess if isinstance(guess, Rule) and guess.deck is deck else self._read_guess(rows[i], guess)
            for i, guess in enumerate(given)
        ]
        return self.guess_list.places(guesses)

    def _feedback(self, rows: Array, places: Array) -> Array:
        if not self.setup.traits.feedback_cards:
            return self._right_or_wrong(rows, places)
        secrets, asked = np.unique(self.secret_of[rows], return_inverse=True)
        referees = [referee(self.secrets[secret]) for secret in secrets.tolist()]
        guesses = list(map(self.guesses.__getitem__, places.tolist()))
        return feedback_cards(referees, asked, guesses, self.setup.house_rules.feedback == "attribute")

    def _right_or_wrong(self, rows: Array, places: Array) -> Array:
        answers, trails, guesses = (
            np.full(len(rows), WRONG, np.int8),
            self.trails,
            self.guess_list.compiled(places),
        )
        for i in np.flatnonzero(
            ~refuted(self._compiled, trails, rows, guesses, self.setup.deck.size)
        ).tolist():
            main_trail = trails.main_trail[rows[i], : trails.main_length[rows[i]]]
            answers[i] = referee(self.secret(rows[i])).solo_feedback(self.guesses[places[i]], main_trail)
        return answers

    def _read_guess(self, row: int, guess: Rule | str) -> Rule:
        try:
            return parse_rule(guess, self.setup.deck)
        except InputError as error:
            raise IllegalMove(row, Message("game.not_a_rule", error=error)) from None
