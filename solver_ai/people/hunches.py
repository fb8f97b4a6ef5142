"""A bounded thinker's few hypotheses at each table of a batch: the counterpart of `Belief`."""

import numpy as np

from ..game.views import BatchView
from ..inference.posterior import Leaders
from ..support.jit import Array
from .mind import Mind
from .profile import Profile

USUAL_MEMORY = 0.9


class Hunches:
    """The model of people, for agents that make their own decisions.

    Each `think` brings `count` times `ideas` rules to mind, and keeps the best that fits every card.
    `memory` is 0.9 for the fitted rate of forgetting, and 1 for none.
    """

    def __init__(
        self, view: BatchView, count: int = 3, ideas: int = 20, memory: float = 0.9, feedback: bool = True
    ) -> None:
        forgetting = Profile()["forgetting"] * (1 - memory) / (1 - USUAL_MEMORY)
        self._mind = Mind.of(view.table, Profile({"forgetting": max(forgetting, 1e-9)}), feedback)
        self._ideas, self._cards = count * max(ideas, 1), np.arange(len(view.deck.cards))
        rounds = len(view.table.cards)
        self._best, self._confidence = np.zeros(rounds, np.int64), np.zeros(rounds)

    def think(self, view: BatchView) -> None:
        """Revise the hypotheses in the view's rounds."""
        found, each = self._mind.candidates(view.rows), np.arange(len(view))
        chosen = (np.cumsum(found.chances(self._ideas), axis=1) <= view.random()[:, None]).sum(axis=1)
        self._best[view.rows] = np.pad(found.places, [(0, 0), (0, 1)])[each, chosen]
        self._confidence[view.rows] = np.pad(found.confidence, [(0, 0), (0, 1)])[each, chosen]

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the chance that one idea accepts each card."""
        rows = np.asarray(rows)
        return self._mind.outlook(rows, np.tile(self._cards, (len(rows), 1))).expected(1).astype(np.float32)

    def leaders(self, rows: Array) -> Leaders:
        """Each best hypothesis."""
        best, confidence, cards = self._best[rows], self._confidence[rows], self._cards
        accepts = self._mind.accepts(rows, best[:, None], np.tile(cards, (len(best), 1)))[:, 0]
        accepts = np.pad(accepts & (confidence > 0)[:, None], [(0, 0), (0, -len(cards) % 64)])
        words, rule = np.packbits(accepts, axis=1, bitorder="little").view("<i8"), self._mind.repertoire.rule
        return Leaders(confidence, words, len(cards), lambda places: [*map(rule, best[places].tolist())])
