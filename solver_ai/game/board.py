"""A batch's arrays as the turn kernels hold them.

A move touches one turn and one seat of every round. So the arrays that only the engine writes keep the rounds
side by side in memory, and `State` has them transposed. Cards and guesses are read round by round, and don't.
"""

from typing import NamedTuple

import numpy as np

from ..support.kernels import Array
from .state import Secrets, State


class Piles(NamedTuple):
    """The cards that are not on the table."""

    deck: Array
    top: Array
    left: Array
    hands: Array  # [seat, round, place]
    hand_words: Array  # [seat, round, word] the same memory as int64
    hand_sizes: Array  # [seat, round]


class Laid(NamedTuple):
    """The cards that are."""

    cards: Array
    accepted: Array
    cards_played: Array
    main_trail: Array
    main_length: Array
    secret_state: Array


class Judging(NamedTuple):
    """All that it takes to judge a card."""

    following: Array  # [state, card] the secrets' automata
    code: Array
    start: Array
    stop: Array
    attributes: Array
    stack: Array  # room for the machine


class Moves(NamedTuple):
    """Who did what, and who is to move."""

    turns: Array
    seat: Array  # [turn, round]
    hand_size: Array  # [turn, round]
    slip: Array  # [turn, round]
    phase: Array
    mover: Array  # `Progress.seat`
    last_player: Array


class Deeds(NamedTuple):
    """What only actions change."""

    action: Array  # [turn, round]
    feedback: Array
    may_swap: Array  # [seat, round]
    lives: Array
    life_cards: Array
    wrong_guesses: Array
    end: Array


class Board(NamedTuple):
    """Views of a `State`, whose parts say what each holds; only other axes than theirs are noted.

    They come in small groups, since a kernel takes longer to compile with each array that it is passed.
    """

    piles: Piles
    laid: Laid
    judging: Judging
    moves: Moves
    deeds: Deeds


_TURNED = {"seat", "action", "hand_size", "slip", "hand_sizes", "may_swap", "hands"}


def laid_out(state: State, secrets: Secrets, following: Array) -> tuple[State, Board]:
    """A state and its board. An array that lies otherwise in memory, as after a pickle, is copied."""
    arrays = secrets._asdict() | {"following": following, "stack": np.empty(secrets.longest + 2, np.int64)}

    def on_board(name: str, array: Array) -> Array:
        if name in _TURNED and array.ndim > 1:
            arrays[name] = np.ascontiguousarray(array.swapaxes(0, 1))
            return arrays[name].swapaxes(0, 1)
        arrays["mover" if name == "seat" else name] = array
        return array

    state = State._make(type(part)(*map(on_board, part._fields, part)) for part in state)
    arrays["hand_words"] = arrays["hands"].view(np.int64)
    groups = Piles, Laid, Judging, Moves, Deeds
    return state, Board._make(group._make(arrays[name] for name in group._fields) for group in groups)
