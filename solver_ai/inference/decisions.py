"""What a card, a guess and a swap are worth, from the real costs of each mode."""

import numpy as np

from ..game.setup import WRONG_GUESS_PENALTY
from ..game.views import BatchView
from ..support.jit import Array, kernel

# Tuned on generated rules.
SOLO_CONFIDENCE = 0.33  # under the break-even 2/3, because a wrong guess also rules its behaviour out
COOPERATIVE_CONFIDENCE, LAST_CHANCE_CONFIDENCE = 0.6, 0.95
SPARE_CARD_PRICE, NEEDED_CARD_PRICE = 0.015, 0.12  # as chances of winning the round
LEAN = 0.1  # towards cards that will be accepted, which move the trail on and so open new questions
# A swap is worth its one use when the hand's best card teaches this much less than a fresh hand's would.
SWAP_GAIN = 0.35


def most_informative(view: BatchView, chances: Array) -> Array:
    """[i] the held card whose answer is least predictable, given [i, card] `chances` of acceptance."""
    return most_informative_of(view.hand, _checked(view, chances), view.random())


def _checked(view: BatchView, chances: Array) -> Array:
    """Kernels check no bounds, and users' agents supply these."""
    chances, shape = np.asarray(chances, np.float32), (len(view), len(view.deck.cards))
    if chances.shape != shape:
        raise ValueError(f"chances must be [i, card], of shape {shape}, not {chances.shape}")
    return chances


@kernel
def most_informative_of(hands: Array, chances: Array, noise: Array) -> Array:
    """[i] the most informative card of [i, place] `hands`, with [i] `noise` from 0 to 1 to break ties."""
    cards = np.empty(len(hands), np.int64)
    for i in range(len(hands)):
        best, cards[i] = -1.0, hands[i, 0]
        for place in range(hands.shape[1]):
            card = hands[i, place]
            if card >= 0:
                p = chances[i, card]
                worth = p * (1 - p) + LEAN * p * (0.1 + p * (1 - p)) + 1e-6 * (noise[i] * (card + 1) * 97 % 1)
                if worth > best:
                    best, cards[i] = worth, card
    return cards


def guess_threshold(view: BatchView, fixed: float | None = None) -> Array:
    """[i] the confidence from which a guess now is worth more than a draw.

    A `fixed` confidence replaces the mode's costs, but for a final guess and for the hand's last card.
    """
    if view.final:
        return np.zeros(len(view))
    priced = _priced_threshold(view)
    last_card = view.hand_size <= view.setup.house_rules.guess_discards
    return priced if fixed is None else np.where(last_card, np.maximum(priced, fixed), fixed)


def _priced_threshold(view: BatchView) -> Array:
    setup = view.setup
    if setup.traits.score:
        # Waiting costs a point if the guess is right; a wrong one costs two, until there are none to lose.
        wrong = (view.table.guess[view.rows] >= 0).sum(axis=1)
        worth = (setup.last_card or 0) - view.cards_played - WRONG_GUESS_PENALTY * wrong
        return np.clip(worth / 10, 0.0, SOLO_CONFIDENCE)
    cost = 1 + setup.house_rules.guess_discards
    kept = view.hand_size + 1 - cost  # after a guess; a draw would keep one more than now
    if setup.traits.lives:
        stakes = np.where((view.lives == 1) | (kept <= 0), LAST_CHANCE_CONFIDENCE, COOPERATIVE_CONFIDENCE)
        deck_empty = view.cards_played + view.hand_size + view.lives >= view.deck.size
        return np.where(deck_empty & (view.hand_size < view.lives * cost), 0.0, stakes)
    # In a race a rival may win first, so a guess is worth its card unless the hand would run out.
    still_in = (view.table.hand_sizes[view.rows] > 0).sum(axis=1) + (view.hand_size == 0)
    needed = ((setup.last_card or 0) - view.cards_played) // still_in * cost + 1
    shortage = np.maximum(needed - kept, 0) / needed / np.maximum(kept, 1)
    # The last card forfeits this seat's share of all later chances.
    return np.where(
        kept <= 0, LAST_CHANCE_CONFIDENCE / still_in, SPARE_CARD_PRICE + NEEDED_CARD_PRICE * shortage
    )


def worth_swapping(view: BatchView, chances: Array) -> Array:
    """[i] whether a fresh hand would likely hold a much more informative card than this one does."""
    return view.can_swap & _better_elsewhere(view.hand, view.hand_size, _checked(view, chances), SWAP_GAIN)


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
