"""The rulebook's moves (deal, play, draw, swap, guess), as kernels that advance many rounds at once."""

import numpy as np

from ..rules.automaton import LOST, REJECTED, UNEXPLORED
from ..rules.equivalence import CORRECT
from ..rules.machine import evaluate
from ..support.jit import Array, inline, kernel, lean_kernel, unsigned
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
    Effects,
    Judging,
    Moves,
    Piles,
    Trails,
    TurnLimits,
)

# What the Master says of a card. Bit 0 is the verdict if it breaks the secret, and bit 1 if it follows it.
ALWAYS_NO, OPPOSITE, TRUTH, ALWAYS_YES = range(4)
_EACH = 0x0001_0001_0001_0001  # the lowest bit of each card in a word of a hand
_NINE_BITS = 0x1FF * _EACH  # enough to tell every card from NONE


@kernel
def shuffled(cards: Array, keys: Array) -> Array:
    """[key, place] one Fisher-Yates shuffle of `cards` for each key."""
    decks = np.empty((len(keys), len(cards)), np.uint8)
    for row in range(len(keys)):
        key = keys[row]
        for place in range(len(cards)):
            other = unsigned(below(mix(key, place), place + 1))
            decks[row, place] = decks[row, other]
            decks[row, other] = cards[place]
    return decks


@inline
def _put_under(piles: Piles, row: int, card: int) -> None:
    piles.deck[row, (piles.top[row] + piles.left[row]) % piles.deck.shape[1]] = card
    piles.left[row] += 1


@inline
def _draw(piles: Piles, row: int, seat: int) -> None:
    left = piles.left[row]
    if left:
        held, top = unsigned(piles.hand_sizes[seat, row]), unsigned(piles.top[row])
        piles.hands[seat, row, held], piles.hand_sizes[seat, row] = piles.deck[row, top], held + 1
        piles.top[row], piles.left[row] = top + 1 if top + 1 < piles.deck.shape[1] else 0, left - 1


@inline
def _take_out(hand: Array, card: int) -> bool:
    """Take a card's first copy from the [word] of a hand, and close the gap. False if there is none."""
    before = -1  # the bits of a word that lie before the card
    for at in range(len(hand)):
        word, following = hand[at], hand[at + 1] if at + 1 < len(hand) else NONE
        others = ((word ^ card * _EACH) & _NINE_BITS) + _NINE_BITS  # carries wherever another card lies
        same = ~others >> 9 & _EACH
        before = before >> 63 & (same & -same) - 1
        hand[at] = word & before | (word >> 16 & (1 << 48) - 1 | following << 48) & ~before
    return before >= 0


@inline
def _state_after(judging: Judging, trails: Trails, row: int, card: int) -> int:
    """The state of the secret's automaton once a card is accepted, or `REJECTED` if it breaks the secret."""
    state = judging.following[unsigned(judging.secret_state[row]), card]
    if state == UNEXPLORED:
        code, trail = judging.code[judging.start[row] : judging.stop[row]], trails.main_trail[row]
        follows = evaluate(code, judging.attributes, trail, trails.main_length[row], card, judging.stack)
        return LOST if follows else REJECTED
    return state


@inline
def _lay(judging: Judging, trails: Trails, row: int, card: int, accepted: bool, state: int) -> int:
    """Put a card on a trail, and return its turn. A branch on `accepted` would be mispredicted."""
    turn, length = unsigned(trails.cards_played[row]), unsigned(trails.main_length[row])
    before = judging.secret_state[row]
    trails.cards[row, turn], trails.accepted[row, turn], trails.cards_played[row] = card, accepted, turn + 1
    trails.main_trail[row, length], trails.main_length[row] = card * accepted, length + accepted
    judging.secret_state[row] = before + accepted * ((state if state >= 0 else LOST) - before)
    return turn


@lean_kernel
def turn_opening_card(deck: Array, top: Array, trails: Trails, judging: Judging, must_follow: bool) -> None:
    """Lay each deck's top card; with `must_follow`, the first that follows the secret, if any does."""
    for row in range(len(deck)):
        place, state = top[row], REJECTED
        stop = deck.shape[1] if must_follow else place + 1
        for later in range(place, stop):
            state = _state_after(judging, trails, row, deck[row, later])
            if state != REJECTED:
                place = later
                break
        _lay(judging, trails, row, deck[row, place], state != REJECTED, state)
        top[row] = place + 1


@lean_kernel
def play(
    limits: TurnLimits, hands: Array, hand_sizes: Array, trails: Trails, judging: Judging, moves: Moves,
    rows: Array, cards: Array, says: Array,
) -> int:  # fmt: skip
    """In `rows`, lay a card of one seat's [round, word] `hands` on the trail that the Master [i] `says`.

    Stops at the first card that is not held, and returns its `i`; else NONE.
    """
    seat = moves.mover[rows[0]]
    for i in range(len(rows)):
        row, card = unsigned(rows[i]), cards[i]
        if not (0 <= card < judging.following.shape[1] and _take_out(hands[row], card)):
            return i
        state = _state_after(judging, trails, row, card)
        follows = state != REJECTED
        accepted = says[i] >> follows & 1 != 0
        turn = _lay(judging, trails, row, card, accepted, state)
        hand_sizes[row] = moves.hand_size[turn, row] = hand_sizes[row] - 1
        moves.seat[turn, row], moves.turns[row], moves.phase[row] = seat, turn + 1, ACT
        if accepted != follows:
            moves.slip[turn, row] = True
        if turn + 1 == limits.last_card and limits.final_guesses:
            moves.phase[row], moves.last_player[row] = FINAL, seat
    return NONE


@inline
def _next_in(hand_sizes: Array, row: int, seat: int, stop: int) -> int:
    """The next investigator clockwise who is still in. NONE on meeting `stop`, or nobody."""
    for _ in range(len(hand_sizes)):
        seat = seat + 1 if seat + 1 < len(hand_sizes) else 0
        if seat == stop:
            break
        if hand_sizes[seat, row]:
            return seat
    return NONE


@inline
def _discard(piles: Piles, row: int, seat: int, count: int) -> None:
    for _ in range(count):
        card = piles.hands[seat, row, 0]
        piles.hand_sizes[seat, row] -= _take_out(piles.hand_words[seat, row], card)
        _put_under(piles, row, card)


@inline
def _hear_answer(piles: Piles, effects: Effects, row: int, turn: int, feedback: int) -> int:
    """Log a guess's feedback, and charge for a wrong one. Returns how that ends the round, or NONE."""
    effects.feedback[row, turn] = feedback
    if feedback == CORRECT:
        return SOLVED
    effects.wrong_guesses[row] += 1
    lives = effects.lives[row]
    if lives:
        effects.lives[row] = lives - 1
        _put_under(piles, row, effects.life_cards[row, lives - 1])
    return NO_LIVES if lives == 1 else NONE


@lean_kernel
def act(
    limits: TurnLimits,
    piles: Piles,
    moves: Moves,
    effects: Effects,
    rows: Array,
    actions: Array,
    feedback: Array,
) -> None:
    """End one seat's turn in each of `rows` with a draw, a swap, or a guess that earned [i] `feedback`.

    If the rows are in the final phase, a guess is a final guess and anything else is a pass.
    """
    seat, sizes = unsigned(moves.mover[rows[0]]), piles.hand_sizes
    if moves.phase[rows[0]] == FINAL:
        for i in range(len(rows)):
            row, end = rows[i], NONE
            if actions[i] == GUESS:
                turn = moves.turns[row]
                moves.seat[turn, row], moves.hand_size[turn, row] = seat, sizes[seat, row]
                effects.action[turn, row], moves.turns[row] = FINAL_GUESS, turn + 1
                end = _hear_answer(piles, effects, row, turn, feedback[i])
            following = _next_in(sizes, row, seat, moves.last_player[row])
            if end == NONE and following != NONE:
                moves.mover[row] = following
            else:
                moves.phase[row], effects.end[row] = OVER, CARD_LIMIT if end == NONE else end
        return
    neighbour = unsigned(seat + 1 if seat + 1 < len(sizes) else 0)
    for i in range(len(rows)):
        row, action, end = unsigned(rows[i]), actions[i], NONE
        turn, held = unsigned(moves.turns[row] - 1), sizes[seat, row]
        if action == DRAW or not limits.guess_costs_card:
            _draw(piles, row, seat)
        if action != DRAW:
            discards = held if action == SWAP else min(held, limits.guess_discards)
            _discard(piles, row, seat, discards)
            if action == GUESS:
                end = _hear_answer(piles, effects, row, turn, feedback[i])
            else:
                effects.may_swap[seat, row] = False
                for _ in range(held):
                    _draw(piles, row, seat)
        effects.action[turn, row], moves.hand_size[turn, row] = action, sizes[seat, row]
        if end == NONE and turn + 1 == limits.last_card:  # only solo has an action after the last card
            end = CARD_LIMIT
        following = neighbour if sizes[neighbour, row] else _next_in(sizes, row, seat, NONE)
        if end == NONE and following != NONE:
            moves.phase[row], moves.mover[row] = PLAY, following
        else:
            moves.phase[row], effects.end[row] = OVER, ALL_OUT if end == NONE else end
