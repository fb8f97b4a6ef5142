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
from .manuscript import Manuscript
from .readings import new_readings
from .records import DEPTH, WRITTEN
from .survivors import new_survivors
from .updating import CLASS, Thinker, admit, update
from .wording import wording_of

MOST_BITS = 100.0  # a dearer rule counts as this dear, so that its weight can be held


class Posterior:
    """Prior times likelihood for the survivors of each round; not yet probabilities."""

    def __init__(self, evidence: Evidence, effort: Effort) -> None:
        library, table, places = evidence.library, evidence.table, effort.room + 1
        self.evidence, self.held = evidence, new_survivors(len(table.cards), places, library.words)
        readings, sorter = new_readings(library, table.cards.shape[1]), new_sorter(library, table, places)
        search = new_search(library.costs, readings, new_hearing(library.elements[evidence.generous]))
        openings = np.zeros(4 * len(library.deck.cards), np.int64)
        self._thinker = Thinker(effort, library.dearest, self.held, readings, search, sorter, openings)
        generous = evidence.generous if evidence.facts.use_feedback else None
        self._manuscript = Manuscript(library, sorter.lookout.written, generous)

    @property
    def table(self) -> Table:
        """What it is about."""
        return self.evidence.table

    def update(self, rows: Array, count: int, searching: bool = True) -> Array:
        """Take in what is new in `rows`, and return their [i, rank] leading classes, as CLASS."""
        classes, thinker = np.empty((len(rows), count), CLASS), self._thinker
        if not searching:
            thinker = thinker._replace(effort=thinker.effort._replace(work=0))
        update(self.evidence.read(rows), thinker, rows, classes)
        return classes

    def signs(self, rows: Array, classes: Array) -> tuple[Array, Array]:
        """Those classes' [i, rank] shares of the survivors' weight, and the calibrator's [i, sign]."""
        masses = classes["mass"].copy()
        return masses, signs_of(self.evidence.facts, self.held, rows, masses)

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
        known = None if behaviours is None or self.evidence.facts.guess_from_trail else behaviours[~written]
        rules = wording_of(self.evidence.library).rules(records[~written], known)
        for place in np.flatnonzero(written).tolist():
            rules.insert(place, self._manuscript.rule(records[place]))
        return rules

    def admit(self, row: int, rule: Rule, bits: float, slips: int) -> None:
        """Weigh one more rule in a round, which takes so many of its cards to be misjudged."""
        record, sorter = self._manuscript.record(rule), self._thinker.sorter
        lookout = sorter.lookout._replace(written=self._manuscript.written)
        self._thinker = self._thinker._replace(sorter=sorter._replace(lookout=lookout))
        admit(self.evidence.facts, self._thinker, row, record, min(bits, MOST_BITS), slips)
