"""A bounded thinker's few hypotheses at each table of a batch: the counterpart of `Belief`."""

from functools import cache

import numpy as np

from ..game.views import BatchView
from ..support.kernels import Array
from .belief import Leaders
from .classes import new_desk
from .evidence import Evidence
from .sampling.revision import Mind, Thoughts, think
from .space.build import unpacked
from .space.space import Space
from .space.tables import RECORD

POOL = 1 << 14  # draws in which each literal comes up about as often as its prior says
CURIOSITY = 0.8  # a power under 1, so that unusual ideas come up a little more


class Hunches:
    """Holds `count` hypotheses per round and tries `ideas` edits on each whenever it thinks.

    It looks at a card played `age` turns ago with chance `memory ** age`.
    """

    def __init__(
        self, view: BatchView, count: int = 3, ideas: int = 20, memory: float = 0.9, feedback: bool = True
    ) -> None:
        table, key = view.table, (Evidence, feedback)
        if key not in table.shared:
            table.shared[key] = Evidence(table, feedback)
        self._evidence: Evidence = table.shared[key]
        self._space, shape = self._evidence.space, (len(table.cards), count)
        self._mind = Mind(int(ideas), float(memory), *_idea_pools(self._space))
        self._desk = new_desk(self._space, table, count)
        self._thoughts = Thoughts(
            records=np.zeros((*shape, RECORD), np.int16),
            bits=np.zeros(shape),
            support=np.zeros(shape, np.int64),
            accepts=np.zeros((*shape, self._space.tables.words), np.int64),
            draft=np.zeros(RECORD, np.int16),
        )

    def think(self, view: BatchView) -> None:
        """Revise the hypotheses in the view's rounds."""
        evidence, rows = self._evidence, np.array(view.rows)
        fixed = self._space.tables, evidence.prior, evidence.read(rows), evidence.scratch, self._desk
        think(*fixed, self._mind, self._thoughts, rows, view.random_keys())

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the share of the hypotheses that accept each card."""
        accepts = unpacked(self._thoughts.accepts[rows], len(self._space.deck.cards))
        return accepts.mean(axis=1, dtype=np.float32)

    def leaders(self, rows: Array) -> Leaders:
        """Each best hypothesis. Confidence weighs the cards it explains against its length."""
        thoughts = self._thoughts
        support, bits = thoughts.support[rows], thoughts.bits[rows]
        odds = np.where(support > 0, np.exp2(np.minimum(support + 1 - bits, 30)), 0)
        best = np.where(support > 0, bits, bits + 1000).argmin(axis=1)
        chosen = odds[np.arange(len(rows)), best]
        return Leaders(
            chosen / (1 + chosen),
            thoughts.accepts[rows, best],
            thoughts.records[rows, best],
            None,
            self._space,
        )


@cache
def _idea_pools(space: Space) -> tuple[Array, Array]:
    return _pool(space.prior.body_bits), _pool(space.prior.bits_as_test)


def _pool(bits: Array) -> Array:
    reached = np.cumsum(np.exp2(-CURIOSITY * bits))
    return np.searchsorted(reached, (np.arange(POOL) + 0.5) / POOL * reached[-1])
