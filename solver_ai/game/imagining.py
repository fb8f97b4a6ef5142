"""Rebuilding a round from what one seat sees of it."""

from collections.abc import Sequence

import numpy as np

from ..cards.deck import Card
from ..cards.layout import Layout, layout_of_deck
from ..rules.equivalence import CORRECT, FEEDBACK
from ..rules.rule import Rule
from ..support.kernels import Array
from .batch import Batch
from .house_rules import Setup
from .state import FINAL, NONE, PLAY, empty_state
from .table import HeardGuess, Standing, lay_out
from .views import View


def batch_like(view: View, secret: Rule, rng: np.random.Generator) -> Batch:
    """A batch of one round in which `view.seat` sees `view`, with the cards it can't see shuffled."""
    setup, standing, layout = view.setup, view._standing, view.layout
    turns = len(standing.seats)
    room = max(setup.most_turns, turns + setup.seats), max(setup.hand_size, len(view.hand))
    state, guesses = empty_state(setup, _unseen(view, rng)[None], *room), list[Rule]()
    _, log, progress, hidden = state

    lay_out(state, 0, layout, view.guesses, guesses)
    log.turns[0], log.seat[0, :turns], log.action[0, :turns] = turns, standing.seats, standing.actions
    log.slip[0, secret.misjudged(layout)] = True

    progress.phase[0], progress.seat[0], progress.end[0] = standing.phase, standing.mover, standing.end
    progress.hand_sizes[0], progress.may_swap[0] = view.hand_sizes, standing.may_swap
    progress.lives[0], progress.wrong_guesses[0] = view.lives or 0, standing.wrong_guesses
    progress.last_player[0] = standing.seats[len(layout) - 1] if view.final and layout else NONE

    # The unseen cards fill the other hands, then the lives, and the rest are the deck.
    dealt, pile = 0, hidden.deck[0]
    for seat, size in enumerate(view.hand_sizes):
        own = seat == view.seat
        hidden.hands[0, seat, :size] = (
            [card.index for card in view.hand] if own else pile[dealt : dealt + size]
        )
        dealt += 0 if own else size
    hidden.life_cards[0, : progress.lives[0]] = pile[dealt : dealt + progress.lives[0]]
    hidden.top[0] = (dealt + progress.lives[0]) % len(pile)
    hidden.left[0] = max(setup.deck.size - len(layout) - len(view.hand) - dealt - progress.lives[0], 0)
    return Batch.resumed(setup, secret, state, guesses, int(rng.integers(2**63)))


def _unseen(view: View, rng: np.random.Generator) -> Array:
    """[place] the cards that the seat can't see, shuffled, with room after them for the whole deck."""
    deck, seen = view.deck, [card.index for card in (*view.layout.cards, *view.hand)]
    copies = np.maximum(deck.copies - np.bincount(np.array(seen, int), minlength=len(deck.cards)), 0)
    unseen = rng.permutation(np.repeat(np.arange(len(deck.cards), dtype=np.uint8), copies))
    return np.concatenate([unseen, np.zeros(deck.size - len(unseen), np.uint8)])


def onlookers_view(setup: Setup, layout: Layout, hand: Sequence[Card], guesses: Sequence[HeardGuess]) -> View:
    """Seat 0's view of a table of which only the cards and guesses are known. All else is as at the deal."""
    layout = layout_of_deck(layout, setup.deck)
    setup.deck.check_cards(hand)
    turns = max([len(layout), *(heard.turn + 1 for heard in guesses)])
    seats = np.full(turns, NONE, np.int8)
    seats[[heard.turn for heard in guesses]] = [heard.seat for heard in guesses]
    final = setup.last_card is not None and len(layout) >= setup.last_card
    standing = Standing(
        phase=FINAL if final else PLAY,
        mover=0,
        end=NONE,
        wrong_guesses=sum(heard.feedback != FEEDBACK[CORRECT] for heard in guesses),
        may_swap=[False] * setup.seats,
        seats=tuple(seats.tolist()),
        actions=(NONE,) * turns,
    )
    hand = tuple(hand) or (setup.deck.cards * setup.hand_size)[: setup.hand_size]
    sizes = (len(hand), *[setup.hand_size] * (setup.seats - 1))
    return View(
        setup,
        0,
        hand,
        layout,
        tuple(guesses),
        sizes,
        False,
        setup.lives or None,
        final,
        0,
        _standing=standing,
        _notebook=([], 0),
    )
