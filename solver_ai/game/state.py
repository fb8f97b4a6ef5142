"""The state of a batch of rounds as arrays, one row per round, and the views of it that the kernels take.

A move touches one turn and one seat of every round. So the arrays that only the engine writes keep the rounds
side by side in memory, and `State` has them transposed. Cards and guesses are read round by round, and don't.
"""

from typing import NamedTuple

import numpy as np

from ..rules.automaton import LOST
from ..support.jit import Array
from .setup import Setup

NONE = -1  # no card, seat, action, guess or feedback
PHASES = ("play", "act", "final", "over")  # what a round waits for
PLAY, ACT, FINAL, OVER = range(4)
ACTIONS = ("draw", "swap", "guess", "final_guess")
DRAW, SWAP, GUESS, FINAL_GUESS = range(4)
ENDS = ("solved", "card_limit", "all_out", "no_lives")
SOLVED, CARD_LIMIT, ALL_OUT, NO_LIVES = range(4)
CARDS_PER_WORD = 4  # a hand has room for whole words of 64 bits


class TurnLimits(NamedTuple):
    """The part of a `Setup` that the turn kernels need."""

    last_card: int  # 0 for no limit
    guess_discards: int
    final_guesses: bool  # these two as in `Mode`
    guess_costs_card: bool


class Trails(NamedTuple):
    """The cards on the table, in the order played."""

    cards: Array  # [round, turn] uint8
    accepted: Array  # [round, turn] False is the error trail
    cards_played: Array  # [round] on both trails, the opening card included
    main_trail: Array  # [round, place] uint8
    main_length: Array  # [round]


class Log(NamedTuple):
    """What was done on each turn. Turn 0 is the opening card; final guesses come after the last card."""

    turns: Array  # [round] how many are logged
    seat: Array  # [round, turn]
    action: Array  # [round, turn]
    guess: Array  # [round, turn] a place in the game's list of guesses
    feedback: Array  # [round, turn]
    confidence: Array  # [round, turn] what the agent said of its guess, or NaN
    hand_size: Array  # [round, turn]
    slip: Array  # [round, turn] the card lies on the other trail than the secret says


class Progress(NamedTuple):
    """Where each round stands."""

    phase: Array  # [round]
    seat: Array  # [round] whose move it is; at the end of a solved round, the winner
    hand_sizes: Array  # [round, seat]
    may_swap: Array  # [round, seat]
    lives: Array  # [round]
    last_player: Array  # [round] who played the card that reached the limit
    end: Array  # [round]
    wrong_guesses: Array  # [round]


class Hidden(NamedTuple):
    """What only the Master, or nobody, sees."""

    deck: Array  # [round, place] uint8, a ring that starts at `top`
    top: Array  # [round]
    left: Array  # [round] cards in the deck
    hands: Array  # [round, seat, place] int16, NONE past the end
    life_cards: Array  # [round, life] uint8
    secret_state: Array  # [round] where the main trail stands in its secret's automaton


class State(NamedTuple):
    """All the arrays of a batch."""

    trails: Trails
    log: Log
    progress: Progress
    hidden: Hidden

    def copy(self) -> "State":
        """A deep copy."""
        return State._make(type(part)(*map(np.copy, part)) for part in self)


def empty_state(
    setup: Setup, decks: Array, turn_room: int | None = None, hand_room: int | None = None
) -> State:
    """The state before the deal; `decks` is [round, place], top first."""
    rounds, turns, seats = len(decks), turn_room or setup.most_turns, setup.seats
    hand_words = -(-(hand_room or setup.hand_size) // CARDS_PER_WORD)

    def filled(value: float, dtype: type, *shape: int) -> Array:
        return np.full((rounds, *shape), value, dtype)

    def transposed(value: float, dtype: type, first: int, *others: int) -> Array:  # as a `Board` needs it
        return np.full((first, rounds, *others), value, dtype).swapaxes(0, 1)

    trails = Trails(
        cards=filled(0, np.uint8, turns),
        accepted=filled(False, np.bool_, turns),
        cards_played=filled(0, np.int64),
        main_trail=filled(0, np.uint8, turns),
        main_length=filled(0, np.int64),
    )
    log = Log(
        turns=filled(0, np.int64),
        seat=transposed(NONE, np.int8, turns),
        action=transposed(NONE, np.int8, turns),
        guess=filled(NONE, np.int32, turns),
        feedback=filled(NONE, np.int8, turns),
        confidence=filled(np.nan, np.float32, turns),
        hand_size=transposed(NONE, np.int8, turns),
        slip=transposed(False, np.bool_, turns),
    )
    progress = Progress(
        phase=filled(PLAY, np.int8),
        seat=filled(0, np.int8),
        hand_sizes=transposed(0, np.int64, seats),
        may_swap=transposed(setup.traits.swaps, np.bool_, seats),
        lives=filled(setup.lives, np.int64),
        last_player=filled(NONE, np.int8),
        end=filled(NONE, np.int8),
        wrong_guesses=filled(0, np.int64),
    )
    hidden = Hidden(
        deck=decks,
        top=filled(0, np.int64),
        left=filled(decks.shape[1], np.int64),
        hands=transposed(NONE, np.int16, seats, hand_words * CARDS_PER_WORD),
        life_cards=filled(0, np.uint8, setup.lives),
        secret_state=filled(LOST, np.int32),
    )
    return State(trails, log, progress, hidden)


class Piles(NamedTuple):
    """The cards that are not on the table."""

    deck: Array  # [round, place]
    top: Array  # [round]
    left: Array  # [round]
    hands: Array  # [seat, round, place]
    hand_words: Array  # [seat, round, word] the same memory as int64
    hand_sizes: Array  # [seat, round]


class Judging(NamedTuple):
    """The secrets as automata and bytecode, for judging a card."""

    following: Array  # [state, card] the secrets' automata
    secret_state: Array  # [round]
    code: Array  # [word] every secret's bytecode, end to end
    start: Array  # [round] where its secret's bytecode starts
    stop: Array  # [round]
    attributes: Array  # [attribute, card] the deck's table
    stack: Array  # [place] working space for the stack machine


class Moves(NamedTuple):
    """Who moved on each turn, and who is to move."""

    turns: Array  # [round]
    seat: Array  # [turn, round]
    hand_size: Array  # [turn, round]
    slip: Array  # [turn, round]
    phase: Array  # [round]
    mover: Array  # [round] `Progress.seat`
    last_player: Array  # [round]


class Effects(NamedTuple):
    """The arrays that only a draw, a swap or a guess changes."""

    action: Array  # [turn, round]
    feedback: Array  # [round, turn]
    may_swap: Array  # [seat, round]
    lives: Array  # [round]
    life_cards: Array  # [round, life]
    wrong_guesses: Array  # [round]
    end: Array  # [round]


class Board(NamedTuple):
    """A `State` as the turn kernels take it: views of the same memory, some of them transposed.

    They come in small groups, since a kernel takes longer to compile with each array that it is passed.
    """

    piles: Piles
    trails: Trails
    judging: Judging
    moves: Moves
    effects: Effects


_TRANSPOSED = {"seat", "action", "hand_size", "slip", "hand_sizes", "may_swap", "hands"}


def laid_out(state: State, judging: Judging) -> tuple[State, Board]:
    """A state and its `Board`. An array in the wrong memory order, as after a pickle, is copied."""
    arrays: dict[str, Array] = {}

    def on_board(name: str, array: Array) -> Array:
        if name in _TRANSPOSED and array.ndim > 1:
            arrays[name] = np.ascontiguousarray(array.swapaxes(0, 1))
            return arrays[name].swapaxes(0, 1)
        arrays["mover" if name == "seat" else name] = array
        return array

    state = State._make(type(part)(*map(on_board, part._fields, part)) for part in state)
    arrays["hand_words"] = arrays["hands"].view(np.int64)
    piles = Piles._make(arrays[name] for name in Piles._fields)
    moves = Moves._make(arrays[name] for name in Moves._fields)
    effects = Effects._make(arrays[name] for name in Effects._fields)
    return state, Board(piles, state.trails, judging, moves, effects)
