"""A bounded thinker's few hypotheses at each table of a batch: the counterpart of `Belief`."""

from functools import cache

import numpy as np

from ..game.views import BatchView
from ..hypotheses.weights import standard_weights
from ..support.kernels import Array
from .classes import new_sorter
from .evidence import Evidence
from .feedback import new_hearing
from .leaders import Leaders, unpacked
from .library.library import Library, library_of
from .readings import new_readings
from .records import FIELD, RECORD
from .sampling.revision import IDEA_BITS, Mind, Study, Thoughts, think
from .wording import wording_of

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
            table.shared[key] = Evidence(table, library_of(view.deck, standard_weights()), feedback)
        self._evidence: Evidence = table.shared[key]
        self._library = library = self._evidence.library
        shape, hearing = (len(table.cards), count), new_hearing(library.elements[self._evidence.generous])
        self._mind = Mind(int(ideas), float(memory), *_idea_pools(library))
        self._study = Study(
            library.costs,
            new_readings(library, table.cards.shape[1]),
            hearing,
            new_sorter(library, table, count),
        )
        self._thoughts = Thoughts(
            records=np.zeros((*shape, RECORD), FIELD),
            bits=np.zeros(shape),
            support=np.zeros(shape, np.int64),
            accepts=np.zeros((*shape, library.words), np.int64),
            draft=np.zeros(RECORD, FIELD),
        )

    def think(self, view: BatchView) -> None:
        """Revise the hypotheses in the view's rounds."""
        evidence, rows = self._evidence, np.array(view.rows)
        think(evidence.read(rows), self._study, self._mind, self._thoughts, rows, view.random_keys())

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the share of the hypotheses that accept each card."""
        accepts = unpacked(self._thoughts.accepts[rows], len(self._library.deck.cards))
        return accepts.mean(axis=1, dtype=np.float32)

    def leaders(self, rows: Array) -> Leaders:
        """Each best hypothesis. Confidence weighs the cards it explains against its length."""
        thoughts = self._thoughts
        support, bits = thoughts.support[rows], thoughts.bits[rows]
        odds = np.where(support > 0, np.exp2(np.minimum(support + 1 - bits, 30)), 0)
        best = np.where(support > 0, bits, bits + 1000).argmin(axis=1)
        chosen = odds[np.arange(len(rows)), best]
        records, wording = thoughts.records[rows, best], wording_of(self._library)
        cards = len(self._library.deck.cards)
        return Leaders(
            chosen / (1 + chosen),
            thoughts.accepts[rows, best],
            cards,
            lambda places: wording.rules(records[places]),
        )


@cache
def _idea_pools(library: Library) -> tuple[Array, Array]:
    literals = library.costs.literals[: library.costs.literals_within[int(4 * IDEA_BITS)]]
    return _pool(literals["body_bits"]), _pool(literals["test_bits"])


def _pool(bits: Array) -> Array:
    reached = np.cumsum(np.exp2(-CURIOSITY * bits))
    return np.searchsorted(reached, (np.arange(POOL) + 0.5) / POOL * reached[-1])
