"""The engine: a batch of rounds in progress, with all that the Master knows of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..rules.automaton import LOST, automata
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.randomness import DEAL, FIRST_SEAT, JUDGING, round_keys
from . import turns
from .investigator import Actions
from .master import JudgingMaster, slips
from .referee import GuessList, Referee
from .setup import Setup
from .state import (
    ACT,
    DRAW,
    FINAL,
    GUESS,
    NONE,
    OVER,
    SWAP,
    Judging,
    State,
    TurnLimits,
    empty_state,
    laid_out,
)
from .views import BatchView, Note, SeatTables, Table, read_only

WORTH_TABLING = 50  # a secret with so many rounds in a batch is worth building an automaton for


class IllegalMove(ValueError):
    """A move that the rules don't allow, in one row of the batch."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row, self.reason = row, reason


def keys_of(seed: int | Array, rounds: Array, purpose: int) -> Array:
    """[round] keys of the random streams for one purpose, under one seed or a [round] seed for each."""
    if not isinstance(seed, np.ndarray):
        return round_keys(seed, rounds, purpose)
    edges = [0, *(np.flatnonzero(np.diff(seed)) + 1).tolist(), len(seed)]
    return np.concatenate([round_keys(int(seed[a]), rounds[a:b], purpose) for a, b in pairwise(edges)])


def _outright(accepted: Array) -> Array:
    """[i] the codes that make `turns.play` accept or reject each card, whatever the secret says."""
    return np.where(accepted, turns.ALWAYS_YES, turns.ALWAYS_NO).astype(np.int8)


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
        self._configure(setup, secrets, secret_of, np.array(rounds, np.int64), seed)
        if decks is None:
            cards = np.repeat(np.arange(len(setup.deck.cards), dtype=np.uint8), setup.deck.copies)
            decks = turns.shuffled(cards, keys_of(seed, self.rounds, DEAL))
        self._master = master
        self._adopt(empty_state(setup, decks), [])
        if may_swap is not None:
            self.progress.may_swap[:] &= may_swap
        self.hidden.secret_state[:] = self._first_states[secret_of]
        self._deal()

    def _deal(self) -> None:
        """Deal the hands and the lives, and turn the opening card."""
        setup, hidden, board = self.setup, self.hidden, self._board
        held = setup.seats * setup.hand_size
        hidden.hands[:, :, : setup.hand_size] = hidden.deck[:, :held].reshape(
            -1, setup.seats, setup.hand_size
        )
        hidden.life_cards[:] = hidden.deck[:, held : held + setup.lives]
        self.progress.hand_sizes[:], hidden.top[:], self.log.turns[:] = setup.hand_size, held + setup.lives, 1
        must_follow = setup.traits.opening_follows_rule
        turns.turn_opening_card(hidden.deck, hidden.top, board.trails, board.judging, must_follow)
        hidden.left[:] -= hidden.top
        hidden.top[hidden.left == 0] = 0

    @classmethod
    def resumed(cls, setup: Setup, secret: Rule, state: State, guesses: list[Rule], seed: int) -> "Batch":
        """One round that is already under way; `state.log.guess` points into `guesses`."""
        batch, row = cls.__new__(cls), np.zeros(1, np.int64)
        batch._configure(setup, [secret], row, row, seed)
        batch._master = None
        batch._adopt(state, guesses)
        return batch

    def copy(self) -> "Batch":
        """An independent batch in the same state."""
        twin = Batch.__new__(Batch)
        vars(twin).update(vars(self), _keys=[keys.copy() for keys in self._keys])
        twin.notes = [list(own) for own in self.notes]
        twin._adopt(self.state.copy(), self.guesses)
        return twin

    def _configure(
        self, setup: Setup, secrets: Sequence[Rule], secret_of: Array, rounds: Array, seed: int | Array
    ) -> None:
        """Store all that is settled before the deal: the setup, the compiled secrets and the random keys."""
        self.setup, self.secrets, self.secret_of, self.rounds = setup, list(secrets), secret_of, rounds
        self.notes: list[list[Note]] = [[] for _ in range(setup.seats)]  # [seat] what its agent recorded
        mode, discards = setup.traits, setup.house_rules.guess_discards
        self._limits = TurnLimits(setup.last_card or 0, discards, mode.final_guesses, mode.guess_costs_card)
        self._referee = Referee(setup, self.secrets, secret_of)
        tabled = np.flatnonzero(np.bincount(secret_of) >= WORTH_TABLING).tolist()
        self._first_states = np.full(len(secrets), LOST, np.int32)
        self._following, self._first_states[tabled] = automata([secrets[s].node for s in tabled], setup.deck)
        self._every_row = np.arange(len(rounds))
        self._keys = [keys_of(seed, rounds, FIRST_SEAT + seat) for seat in range(setup.seats)]
        self._masters_keys = keys_of(seed, rounds, JUDGING)

    def _adopt(self, state: State, guesses: list[Rule]) -> None:
        """Adopt a state, and build the kernels' and the seats' views of its arrays."""
        code, starts = self._referee.codes()
        spans, stack = (starts[self.secret_of], starts[self.secret_of + 1]), np.empty(len(code) + 2, np.int64)
        judging = Judging(
            self._following, state.hidden.secret_state, code, *spans, self.setup.deck.table, stack
        )
        state, self._board = laid_out(state, judging)
        self.state = self.trails, self.log, self.progress, self.hidden = state
        self._hand_room = max(self.setup.hand_size, int(self.progress.hand_sizes.max()))
        self.guess_list = GuessList(guesses)
        self.guesses = self.guess_list.rules  # what `log.guess` points into
        self._tables = SeatTables(self.setup, state, self.guesses)

    def __getstate__(self) -> dict[str, Any]:
        # These are views of the state's arrays, which a pickle would turn into stale copies.
        return vars(self) | {"_tables": None, "_board": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self.state, self.guesses)

    @property
    def table(self) -> Table:
        """The public record of cards and guesses."""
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
        waits = (self.progress.phase == phase) & (self.progress.seat == seat)
        return self._every_row if np.count_nonzero(waits) == len(waits) else waits.nonzero()[0]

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
        (piles, *_, effects), final = self._board, bool(self.progress.phase[rows[0]] == FINAL)
        hand, hand_size, can_swap = (
            array[seat].copy() if rows is self._every_row else array[seat].take(rows, axis=0)
            for array in (piles.hands, piles.hand_sizes, effects.may_swap)
        )
        hand = np.ascontiguousarray(hand[:, : self._hand_room])
        can_swap &= not final and hand_size > 0
        own = self._keys[seat], self.notes[seat]
        table = self._tables.of_seat[seat]
        return BatchView(table, read_only(rows), seat, hand, hand_size, can_swap, final, *own)

    def peek(self, rows: Array, seat: int) -> BatchView:
        """What a seat sees of `rows`, as `view`, but with copies of the seat's random streams."""
        return replace(self.view(rows, seat), _keys=self._keys[seat].copy())

    def play(self, rows: Array, cards: Array, accepted: Array | None = None) -> None:
        """Play one seat's [i] `cards`. The Master judges each, unless [i] `accepted` says where it goes."""
        cards = np.array(cards, np.int64)
        says = self._verdicts(rows, cards) if accepted is None else _outright(accepted)
        (piles, trails, judging, moves, _), seat = self._board, self.progress.seat[rows[0]]
        own = piles.hand_words[seat], piles.hand_sizes[seat]
        if (i := turns.play(self._limits, *own, trails, judging, moves, rows, cards, says)) != NONE:
            raise self._not_held(rows[i], int(cards[i]))

    def _not_held(self, row: int, card: int) -> IllegalMove:
        known = self.setup.deck.cards
        name = known[card].code if 0 <= card < len(known) else Message("game.card_number", number=card)
        return IllegalMove(row, Message("game.not_held", card=name))

    def _verdicts(self, rows: Array, cards: Array) -> Array:
        """[i] what the Master says of each card, as `turns.play` takes it."""
        says = np.full(len(rows), turns.TRUTH, np.int8)
        if master := self._master:
            played = zip(rows.tolist(), cards.tolist(), strict=True)
            says = _outright(np.array([self._verdict(master, row, card) for row, card in played]))
        if rate := self.setup.house_rules.slip_rate:
            says[slips(self._masters_keys[rows], self.log.turns[rows], rate)] ^= turns.ALWAYS_YES
        return says

    def _verdict(self, master: JudgingMaster, row: int, card: int) -> bool:
        if card == NONE or card not in self.hidden.hands[row, self.progress.seat[row]].tolist():
            raise self._not_held(row, card)
        round, key = int(self.rounds[row]), int(self._masters_keys[row])
        return master.verdict(
            round, key, self.secret(row), self.setup.deck.cards[card], self.table.layout(row)
        )

    def act(self, rows: Array, seat: int, actions: Actions) -> None:
        """Take a seat's action, or its final guess, in each of `rows`, which are all in one phase."""
        final = self.progress.phase[rows[0]] == FINAL
        kinds = np.full(len(rows), DRAW, np.int8)
        if actions.swap is not None and not final:
            kinds[actions.swap] = SWAP
        if guessing := sorted(actions.guesses):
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
        """Take legal [i] `kinds` of action. `places` has each `GUESS`'s number in `guess_list`, in order."""
        final, feedback = self.progress.phase[rows[0]] == FINAL, np.full(len(rows), NONE, np.int8)
        if len(places):
            guessing = kinds == GUESS
            asking = rows[guessing]
            feedback[guessing] = answers = self._referee.answers(self.trails, asking, self.guess_list, places)
            turn = self.log.turns[asking] - (not final)
            self.log.guess[asking, turn] = places
            if confidence is not None:
                self.log.confidence[asking, turn] = confidence
            self._tables.hear(seat, asking, turn, answers)
        piles, *_, moves, effects = self._board
        turns.act(self._limits, piles, moves, effects, rows, kinds, feedback)

    def _check_swaps(self, rows: Array, seat: int) -> None:
        for row in rows[~self.progress.may_swap[rows, seat]]:
            code = "game.swapped_twice" if self.setup.traits.swaps else "game.mode_has_no_swap"
            raise IllegalMove(row, Message(code, mode=self.setup.mode))
        for row in rows[self.progress.hand_sizes[rows, seat] == 0]:
            raise IllegalMove(row, Message("game.swapped_nothing"))

    def _numbered(self, rows: Array, seat: int, given: list[Rule | str]) -> Array:
        for row in rows[~self.can_guess(rows, seat)]:
            raise IllegalMove(row, Message("game.must_draw"))
        return self.guess_list.places(list(map(self._read_guess, rows, given)))

    def _read_guess(self, row: int, guess: Rule | str) -> Rule:
        try:
            return parse_rule(guess, self.setup.deck)
        except InputError as error:
            raise IllegalMove(row, Message("game.not_a_rule", error=error)) from None
