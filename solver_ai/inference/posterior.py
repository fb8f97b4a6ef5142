"""The weighed hypotheses of each round of a batch. `updating.py` has the kernels behind it."""

import numpy as np

from ..game.table import Table
from ..rules.rule import Rule
from ..support.kernels import Array
from .calibration import signs_of
from .classes import new_sorter
from .effort import Effort
from .enumeration.search import new_search
from .evidence import Evidence
from .feedback import new_hearing
from .guesses import guesses_of
from .manuscript import Manuscript
from .readings import new_readings
from .records import DEPTH, WRITTEN
from .survivors import new_survivors
from .updating import CLASS, Thinker, admit, update

MOST_BITS = 100.0  # a dearer rule counts as this dear, so that its weight can be held


class Posterior:
    """Prior times likelihood for the survivors of each round; not yet probabilities."""

    def __init__(self, evidence: Evidence, effort: Effort) -> None:
        library, self.evidence, self._effort = evidence.library, evidence, effort
        self.held = new_survivors(len(evidence.table.cards), effort.room + 1, library.words)
        self._manuscript = Manuscript(library, evidence.generous if evidence.facts.use_feedback else None)
        self._working: Thinker | None = None

    @property
    def table(self) -> Table:
        """What it is about."""
        return self.evidence.table

    def update(self, rows: Array, count: int, searching: bool = True) -> Array:
        """Take in what is new in `rows`, and return their [i, rank] leading classes, as CLASS."""
        facts, classes = self.evidence.read(), np.empty((len(rows), count), CLASS)
        update(facts, self._thinker(searching), rows, classes)
        return classes

    def signs(self, rows: Array, classes: Array) -> tuple[Array, Array, Array]:
        """Those classes' [i, rank] shares of the survivors' weight, and what `signs_of` finds."""
        masses = classes["mass"].copy()
        return masses, *signs_of(self.evidence.facts, self.held, rows, masses)

    def costs(self, rows: Array) -> Array:
        """[i] minus the base-2 logarithm of the survivors' weight."""
        alive = np.arange(self.held.each.shape[1]) < self.held.rounds["size"][rows, None]
        with np.errstate(divide="ignore"):
            return -np.log2(np.where(alive, self.held.each["weight"][rows], 0).sum(axis=1, dtype=float))

    def survivors(self, row: int) -> tuple[Array, Array]:
        """One round's [hypothesis] SURVIVOR, which may be changed, and its [hypothesis, field] records."""
        size = self.held.rounds["size"][row]
        return self.held.each[row, :size], self.held.records[row, :size]

    def rules(self, records: Array, behaviours: Array | None = None) -> list[Rule]:
        """[i, field] records as rules. Their `behaviours`, if known, save fingerprints."""
        written = records[:, DEPTH] == WRITTEN
        known = None if behaviours is None else behaviours[~written]
        rules = guesses_of(self.evidence.library).rules(records[~written], known)
        for place in np.flatnonzero(written).tolist():
            rules.insert(place, self._manuscript.rule(records[place]))
        return rules

    def admit(self, row: int, rule: Rule, bits: float, slips: int) -> None:
        """Weigh one more rule in a round, which takes so many of its cards to be misjudged."""
        record = self._manuscript.record(rule)
        admit(self.evidence.facts, self._thinker(), row, record, min(bits, MOST_BITS), slips)

    def _thinker(self, searching: bool = True) -> Thinker:
        """The working space, with the rules that have been written so far."""
        if self._working is None:
            self._working = self._new_thinker()
        thinker, written = self._working, self._manuscript.written
        if written is not thinker.sorter.lookout.written:
            lookout = thinker.sorter.lookout._replace(written=written)
            thinker = self._working = thinker._replace(sorter=thinker.sorter._replace(lookout=lookout))
        return thinker if searching else thinker._replace(effort=self._effort._replace(work=0))

    def _new_thinker(self) -> Thinker:
        library, table = self.evidence.library, self.table
        readings = new_readings(library, table.cards.shape[1])
        search = new_search(library.costs, readings, new_hearing(library.elements[self.evidence.generous]))
        sorter = new_sorter(library, table, self._effort.room + 1, self._manuscript.written)
        openings = np.zeros(2 * len(library.deck.cards), np.int64)
        return Thinker(self._effort, self.held, readings, search, sorter, openings)
