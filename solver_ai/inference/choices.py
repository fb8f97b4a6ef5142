"""What a card, a guess and a swap are worth, from the real costs of each mode."""

import numpy as np

from ..game.house_rules import SOLO_PENALTY
from ..game.views import BatchView
from ..kernels import Array, kernel

COOPERATIVE_CONFIDENCE = 0.6
# A swap is worth its one use when the hand's best card teaches this much less than a fresh hand's would.
SWAP_GAIN = 0.35
P = {"solo": 0.47, "price": 0.02, "short": 0.1, "lean": 0.1, "last": 0.6, "swap": 0.35}


def most_informative(view: BatchView, chances: Array) -> Array:
    """[i] the held card whose answer is least predictable, given [i, card] `chances` of acceptance."""
    return _most_informative(view.hand, chances, view.random(), P["lean"])


@kernel
def _most_informative(hands: Array, chances: Array, noise: Array, lean: float) -> Array:
    cards = np.empty(len(hands), np.int64)
    for i in range(len(hands)):
        best = -1.0
        for place in range(hands.shape[1]):
            card = hands[i, place]
            if card >= 0:
                p = chances[i, card]
                # An accepted card also moves the trail on, which opens new questions.
                worth = p * (1 - p) + lean * p * (0.1 + p * (1 - p)) + 1e-6 * (noise[i] * (card + 1) * 97 % 1)
                if worth > best:
                    best, cards[i] = worth, card
    return cards


def turns_left(view: BatchView) -> Array:
    """[i] how many more cards this seat will play if nobody wins or drops out, and the deck lasts."""
    last_card = view.setup.last_card or view.deck.size
    still_in = np.maximum((view.table.hand_sizes[view.rows] > 0).sum(axis=1) + (view.hand_size == 0), 1)
    return (last_card - view.cards_played) // still_in


def guess_threshold(view: BatchView) -> Array:
    """[i] the confidence from which a guess now is worth more than a draw."""
    setup = view.setup
    if view.final:
        return np.zeros(len(view))
    if setup.solo:
        # Waiting costs a point if the guess is right; a wrong one costs two, until there are none to lose.
        wrong = (view.table.guess[view.rows] >= 0).sum(axis=1)
        worth = (setup.last_card or 0) - view.cards_played - SOLO_PENALTY * wrong
        return np.where(worth <= 0, 0.0, np.minimum(P["solo"], worth / 10))
    cost = 1 + setup.house_rules.guess_discards
    kept = view.hand_size + 1 - cost  # after a guess; a draw would keep one more than now
    if setup.mode == "cooperative":
        stakes = np.where((view.lives == 1) | (kept <= 0), 0.95, COOPERATIVE_CONFIDENCE)
        dealt = setup.hand_size + setup.lives
        ending = (view.cards_played + view.hand_size + view.lives >= view.deck.size) & (dealt > 0)
        return np.where(ending & (view.hand_size < view.lives * cost), 0.0, stakes)
    # A guess spends cards: each narrows the choice of play, and the last forfeits every later chance.
    left = turns_left(view)
    short = np.maximum(left * cost + 1 - kept, 0) / (left * cost + 1)
    return np.where(kept <= 0, P["last"], P["price"] + P["short"] * short / np.maximum(kept, 1) * 4)


def worth_swapping(view: BatchView, chances: Array) -> Array:
    """[i] whether a fresh hand would likely hold a much more informative card than this one does."""
    return view.can_swap & _better_elsewhere(view.hand, view.hand_size, chances, P["swap"])


@kernel
def _better_elsewhere(hands: Array, sizes: Array, chances: Array, gain: float) -> Array:
    better = np.zeros(len(hands), np.bool_)
    for i in range(len(hands)):
        best = 0.0
        for place in range(sizes[i]):
            p = chances[i, hands[i, place]]
            best = max(best, 4 * p * (1 - p))
        clearly_better = 0
        for p in chances[i]:
            clearly_better += 4 * p * (1 - p) > best + gain
        # A draw would bring one new card anyway.
        miss = 1 - clearly_better / chances.shape[1]
        better[i] = miss - miss ** sizes[i] > 0.3
    return better
