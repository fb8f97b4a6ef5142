"""Users' agents, as the tests of runs need them."""

import numpy as np

from solver_ai import Actions, BatchInvestigator, Draw, Guess, Investigator, Swap

RED = "card.color == red"
RULES = [RED, "card.color != prev.color", "card.rank >= 5"]


class Dabbler(BatchInvestigator):
    """Makes every kind of move at random, so that every column is filled."""

    def play(self, view):
        return view.held((view.random() * view.hand_size).astype(int))

    def act(self, view):
        luck = view.random()
        guesses = {int(i): RULES[int(luck[i] * 1000) % 3] for i in np.flatnonzero(luck < 0.1)}
        return Actions(guesses, view.can_swap & (luck > 0.9), luck)


class RedFan(Investigator):
    def __init__(self, at=6):
        self.at = at

    def play(self, view):
        return view.hand[view.rng.integers(len(view.hand))]

    def act(self, view):
        return Guess(RED) if view.final or view.cards_played == self.at else Draw()


class Faulty(Investigator):
    """Errs in the rare rounds that open with the queen of spades."""

    def __init__(self, fault):
        self.fault = fault

    def errs(self, view, *faults):
        return self.fault in faults and view.layout.cards[0].code == "QS"

    def play(self, view):
        if self.errs(view, "raises"):
            raise KeyError("oops")
        if self.errs(view, "exits"):
            raise SystemExit(0)
        if self.errs(view, "cheats"):
            return next(card for card in view.deck.cards if card not in view.hand)
        return 17 if self.errs(view, "no card") else view.hand[0]

    def act(self, view):
        actions = {
            "no action": "draw",
            "no rule": Guess("card.colr"),
            "swaps": Swap(),
            "boasts": Guess(RED, 7),
        }
        return actions[self.fault] if self.errs(view, *actions) else Draw()


class FaultyBatch(BatchInvestigator):
    """Errs in the same rounds as `Faulty`."""

    def __init__(self, fault):
        self.fault = fault

    def play(self, view):
        queen = next(card.index for card in view.deck.cards if card.code == "QS")
        errs = view.table.cards[view.rows, 0] == queen
        if self.fault == "raises" and errs.any():
            raise KeyError("oops")
        if self.fault == "crowded" and len(view) > 9:
            raise MemoryError("too many")
        if self.fault == "no card":
            return view.hand[:, 0] / 2
        return np.where(errs, 200, view.hand[:, 0])
