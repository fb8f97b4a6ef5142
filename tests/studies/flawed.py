"""`bayes`, each time with one flaw."""

import numpy as np

from solver_agents.bayes import Bayes
from solver_ai import Actions, Belief
from solver_ai.cards.layout import Layout
from solver_ai.game.views import typed_table


class RandomCards(Bayes):
    def __init__(self):
        super().__init__(informative=False)


class Forgetful(Bayes):
    """Guesses when `bayes` would, but as if every third card had never been played."""

    def act(self, view):
        seen = [
            Layout(
                *zip(*(pair for place, pair in enumerate(layout) if place % 3 != 2), strict=True), view.deck
            )
            for layout in view.table.layouts(view.rows)
        ]
        table = typed_table(view.setup, seen, view.table.heard_in(view.rows))
        leaders = Belief(table).leaders(np.arange(len(view)))
        wanted = super().act(view)
        return Actions(leaders.guesses(np.isin(np.arange(len(view)), [*wanted.guesses])), wanted.swap)


class Late(Bayes):
    """Makes a guess only five cards after `bayes` first would have made it."""

    def __init__(self):
        super().__init__()
        self.due = {}

    def act(self, view):
        wanted, guesses = super().act(view), {}
        for i, (row, cards) in enumerate(zip(view.rows, view.cards_played, strict=True)):
            guess = wanted.guesses.get(i)
            if guess and cards >= self.due.setdefault((row, guess.fingerprint), cards + 5):
                guesses[i] = guess
        return Actions(guesses, wanted.swap, wanted.confidence)
