"""The rulebook's moves, as kernels that advance many rounds at once."""

import numpy as np

from ..rules.equivalence import CORRECT
from ..rules.machine import evaluate
from ..support.kernels import Array, inline, kernel, lean_kernel
from ..support.randomness import below, mix
from .state import (
    ACT,
    ALL_OUT,
    CARD_LIMIT,
    DRAW,
    FINAL,
    FINAL_GUESS,
    GUESS,
    NO_LIVES,
    NONE,
    OVER,
    PLAY,
    SOLVED,
    SWAP,
    Hidden,
    Limits,
    Log,
    Progress,
    Secrets,
    State,
    Trails,
)


@kernel
def shuffled(cards: Array, keys: Array) -> Array:
    """[key, place] one shuffle of `cards` for each key."""
    decks = np.empty((len(keys), len(cards)), np.uint8)
    for row in range(len(keys)):
        for place in range(len(cards)):
            other = below(mix(keys[row], place), place + 1)
            decks[row, place] = decks[row, other]
            decks[row, other] = cards[place]
    return decks


@kernel
def waiting(progress: Progress, phase: int, seat: int) -> Array:
    """The rows that wait for this seat in this phase."""
    rows, count = np.empty(len(progress.phase), np.int64), 0
    for row in range(len(rows)):
        rows[count] = row
        count += (progress.phase[row] == phase) & (progress.seat[row] == seat)
    return rows[:count]


@kernel
def seen_by(progress: Progress, hidden: Hidden, rows: Array, seat: int) -> tuple[Array, Array, Array]:
    """Copies of a seat's [i, place] hands, their [i] sizes, and [i] whether it can swap."""
    hands = np.empty((len(rows), hidden.hands.shape[2]), np.int16)
    sizes, can_swap = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
    for i in range(len(rows)):
        row = rows[i]
        for place in range(hands.shape[1]):
            hands[i, place] = hidden.hands[row, seat, place]
        sizes[i] = progress.hand_sizes[row, seat]
        can_swap[i] = progress.may_swap[row, seat] and sizes[i] > 0 and progress.phase[row] != FINAL
    return hands, sizes, can_swap


@inline
def _take_top(hidden: Hidden, row: int) -> int:
    top = hidden.top[row]
    hidden.top[row] = top + 1 if top + 1 < hidden.deck.shape[1] else 0
    hidden.left[row] -= 1
    return hidden.deck[row, top]


@inline
def _put_under(hidden: Hidden, row: int, card: int) -> None:
    hidden.deck[row, (hidden.top[row] + hidden.left[row]) % hidden.deck.shape[1]] = card
    hidden.left[row] += 1


@inline
def _draw(progress: Progress, hidden: Hidden, row: int, seat: int) -> None:
    if hidden.left[row]:
        hidden.hands[row, seat, progress.hand_sizes[row, seat]] = _take_top(hidden, row)
        progress.hand_sizes[row, seat] += 1


@inline
def _take_from_hand(progress: Progress, hidden: Hidden, row: int, seat: int, place: int) -> int:
    card, last = hidden.hands[row, seat, place], progress.hand_sizes[row, seat] - 1
    for later in range(last):
        hidden.hands[row, seat, later] = hidden.hands[row, seat, later + (later >= place)]
    hidden.hands[row, seat, last] = NONE
    progress.hand_sizes[row, seat] = last
    return card


@inline
def _follows_rule(secrets: Secrets, trails: Trails, stack: Array, row: int, card: int) -> bool:
    code, trail = secrets.code[secrets.start[row] : secrets.stop[row]], trails.main_trail[row]
    return evaluate(code, secrets.attributes, trail, trails.main_length[row], card, stack) != 0


@kernel
def follow_rule(secrets: Secrets, trails: Trails, rows: Array, cards: Array) -> Array:
    """[i] whether each card follows its round's secret."""
    follows, stack = np.empty(len(rows), np.bool_), np.empty(secrets.longest + 2, np.int64)
    for i in range(len(rows)):
        follows[i] = _follows_rule(secrets, trails, stack, rows[i], cards[i])
    return follows


@inline
def _lay(trails: Trails, log: Log, row: int, card: int, accepted: bool) -> None:
    turn = trails.cards_played[row]
    trails.cards[row, turn], trails.accepted[row, turn] = card, accepted
    trails.main_trail[row, trails.main_length[row]] = card * accepted
    trails.main_length[row] += accepted
    trails.cards_played[row] = log.turns[row] = turn + 1


@inline
def _end(progress: Progress, row: int, end: int) -> None:
    progress.phase[row], progress.end[row] = OVER, end


@kernel
def deal(limits: Limits, state: State, secrets: Secrets) -> None:
    """Deal the hands and the lives, and turn the opening card."""
    trails, log, progress, hidden = state
    stack = np.empty(secrets.longest + 2, np.int64)
    rounds, seats, hand_size = hidden.hands.shape
    for row in range(rounds):
        for seat in range(seats):
            for _ in range(hand_size):
                _draw(progress, hidden, row, seat)
        for life in range(hidden.life_cards.shape[1]):
            hidden.life_cards[row, life] = _take_top(hidden, row)
        for aside in range(hidden.left[row] if limits.opening_follows_rule else 0):
            if _follows_rule(secrets, trails, stack, row, hidden.deck[row, hidden.top[row] + aside]):
                hidden.top[row] += aside
                hidden.left[row] -= aside
                break
        card = _take_top(hidden, row)
        _lay(trails, log, row, card, _follows_rule(secrets, trails, stack, row, card))


@kernel
def places_in_hand(progress: Progress, hidden: Hidden, rows: Array, cards: Array) -> Array:
    """[i] where each card is in the hand of the seat to move; NONE if it isn't held."""
    places = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        row, place = rows[i], NONE
        seat = progress.seat[row]
        for held in range(progress.hand_sizes[row, seat] - 1, -1, -1):
            place = held if hidden.hands[row, seat, held] == cards[i] else place
        places[i] = place
    return places


@lean_kernel
def play(limits: Limits, state: State, rows: Array, places: Array, accepted: Array) -> None:
    """In each of `rows`, lay the card at [i] `places` of the hand on the trail that the Master says."""
    trails, log, progress, hidden = state
    for i in range(len(rows)):
        row = rows[i]
        seat, turn = progress.seat[row], log.turns[row]
        _lay(trails, log, row, _take_from_hand(progress, hidden, row, seat, places[i]), accepted[i])
        log.seat[row, turn], log.hand_size[row, turn] = seat, progress.hand_sizes[row, seat]
        progress.phase[row] = ACT
        if turn + 1 == limits.last_card and limits.final_guesses:
            progress.phase[row], progress.last_player[row] = FINAL, seat


@inline
def _hear_answer(progress: Progress, hidden: Hidden, row: int, feedback: int) -> None:
    if feedback == CORRECT:
        _end(progress, row, SOLVED)
        return
    progress.wrong_guesses[row] += 1
    if progress.lives[row]:
        progress.lives[row] -= 1
        _put_under(hidden, row, hidden.life_cards[row, progress.lives[row]])
        if progress.lives[row] == 0:
            _end(progress, row, NO_LIVES)


@inline
def _pass_turn(progress: Progress, row: int, stop: int) -> bool:
    """Move clockwise to the next investigator who is still in. False on meeting `stop`, or nobody."""
    seats, seat = progress.hand_sizes.shape[1], int(progress.seat[row])
    for _ in range(seats):
        seat = seat + 1 if seat + 1 < seats else 0
        if seat == stop:
            return False
        if progress.hand_sizes[row, seat]:
            progress.seat[row] = seat
            return True
    return False


@lean_kernel
def act(limits: Limits, state: State, rows: Array, actions: Array, feedback: Array) -> None:
    """End the turn in each of `rows` with a draw, a swap, or a guess that earned [i] `feedback`."""
    _, log, progress, hidden = state
    for i in range(len(rows)):
        row, action = rows[i], actions[i]
        seat, turn = progress.seat[row], log.turns[row] - 1
        held = progress.hand_sizes[row, seat]
        if action == DRAW or not limits.guess_costs_card:
            _draw(progress, hidden, row, seat)
        if action != DRAW:
            for _ in range(held if action == SWAP else min(held, limits.guess_discards)):
                _put_under(hidden, row, _take_from_hand(progress, hidden, row, seat, 0))
        if action == SWAP:
            progress.may_swap[row, seat] = False
            for _ in range(held):
                _draw(progress, hidden, row, seat)
        elif action == GUESS:
            log.feedback[row, turn] = feedback[i]
            _hear_answer(progress, hidden, row, feedback[i])
        log.action[row, turn], log.hand_size[row, turn] = action, progress.hand_sizes[row, seat]
        if progress.phase[row] == OVER:
            continue
        progress.phase[row] = PLAY
        if turn + 1 == limits.last_card:  # only solo has an action after the last card
            _end(progress, row, CARD_LIMIT)
        elif not _pass_turn(progress, row, NONE):
            _end(progress, row, ALL_OUT)


@lean_kernel
def guess_finally(state: State, rows: Array, feedback: Array) -> None:
    """Take one final guess in each of `rows`; a feedback of NONE is a pass."""
    _, log, progress, hidden = state
    for i in range(len(rows)):
        row = rows[i]
        if feedback[i] != NONE:
            seat, turn = progress.seat[row], log.turns[row]
            log.seat[row, turn], log.hand_size[row, turn] = seat, progress.hand_sizes[row, seat]
            log.action[row, turn], log.feedback[row, turn] = FINAL_GUESS, feedback[i]
            log.turns[row] += 1
            _hear_answer(progress, hidden, row, feedback[i])
        if progress.phase[row] != OVER and not _pass_turn(progress, row, progress.last_player[row]):
            _end(progress, row, CARD_LIMIT)
