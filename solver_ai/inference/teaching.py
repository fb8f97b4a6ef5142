"""Teaching a rule: a Master lays the cards that single it out soonest (Goldman and Kearns, 1995).

The shortest lesson is a smallest set cover of the rivals. Greedy choice, from several starts, bounds it
above.
"""

from typing import Any, NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..game.setup import Setup
from ..game.views import LaidTable
from ..prior.grammar import Prior
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..support.jit import Array
from .effort import CAREFUL, Effort
from .hindsight import MEASURING, TIE, SecretWeigher, Standing

STARTS, LONGEST_LESSON = 8, 60
WHIM = 0.5  # the last start takes up to this share off each card's worth, at random; the first takes none


class Lesson(NamedTuple):
    """The shortest lesson found for a rule."""

    layout: Layout | None
    rival: Rule | None  # without a layout, a rival that no lesson refuted
    bits: float  # of the cheapest wording found
    wording: Rule


class Teacher:
    """Lays cards for one secret on several tables at once."""

    def __init__(
        self,
        secret: Rule,
        setup: Setup,
        tables: int,
        prior: Prior | None = None,
        effort: Effort = MEASURING,
        **options: Any,
    ) -> None:
        self.secret, self._laid = secret, LaidTable(setup, tables, LONGEST_LESSON + 1)
        self.table, self.left = self._laid.table, np.tile(secret.deck.copies, (tables, 1))  # [table, card]
        self.weigher = SecretWeigher(
            self.table, [secret], np.zeros(tables, int), prior, effort, slip_rate=0.0, **options
        )

    def lay(self, rows: Array, cards: Array, accepted: Array) -> None:
        """Put [i] cards on some of the tables."""
        self._laid.lay(rows, cards, accepted)
        self.left[rows, cards] -= 1

    def open(self, rng: np.random.Generator, accepted: bool) -> Array:
        """Lay a random card on each table, one so judged if there is any. Returns the tables' rows."""
        truth, rows = self.secret.accepted_after(np.zeros(0)), np.arange(len(self.left))
        cards = np.resize(
            rng.permutation(np.flatnonzero((truth == accepted) | (truth != accepted).all())), len(rows)
        )
        self.lay(rows, cards, truth[cards])
        return rows

    def worth(self, rows: Array, standing: Standing) -> Array:
        """[i, card] how many rivals each card refutes. One that is already outweighed counts for little."""
        counts = np.where(standing.behind <= TIE, 1.0, 0.02 * np.exp2(-standing.behind.clip(0) / 2))
        return np.einsum("ih,ihc->ic", counts, self.weigher.accepts(rows) != standing.truth[:, None])

    def towards(self, row: int, rival: Rule) -> int | None:
        """The next card on a shortest way to refute a rival; None if there is no way from this trail."""
        trail = self.table.main_trail[row, : self.table.main_length[row]].copy()
        way = difference(self.secret, rival, trail)[0]
        if way is None or len(way) <= len(trail) or (way[: len(trail)] != trail).any():
            return None
        return int(way[len(trail)]) if self.left[row, way[len(trail)]] else None


def teach(
    secret: Rule, setup: Setup, prior: Prior | None = None, effort: Effort = MEASURING, seed: int = 0
) -> Lesson:
    """The shortest of several greedy lessons. It opens with an accepted card, unless no such one works."""
    lesson = _greedy(secret, setup, prior, effort, seed, True)
    if lesson.layout or setup.traits.opening_follows_rule:
        return lesson
    other = _greedy(secret, setup, prior, effort, seed, False)
    return other if other.layout else lesson


def _greedy(
    secret: Rule, setup: Setup, prior: Prior | None, effort: Effort, seed: int, opening: bool
) -> Lesson:
    wider = effort._replace(enough=4 * effort.enough, margin=effort.margin + 6)  # a card can refute many
    teacher, rng = Teacher(secret, setup, STARTS, prior, wider), np.random.default_rng(seed)
    weigher, rows, layout, rival = teacher.weigher, teacher.open(rng, opening), None, None
    for _ in range(LONGEST_LESSON):
        standing = weigher.weigh(rows)
        if (done := rows[standing.lead > TIE]).size:
            layout, rival = teacher.table.layout(done[0]), None
            break
        worth = teacher.worth(rows, standing) * (teacher.left[rows] > 0)
        cards = (worth * (1 - WHIM * rows[:, None] / STARTS * rng.random(worth.shape))).argmax(axis=1)
        for i in np.flatnonzero(worth.max(axis=1) < 1).tolist():  # the trail must first lead somewhere else
            rival = weigher.rule(rows[i], standing.rival[i])
            card = teacher.towards(rows[i], rival)
            cards[i] = -1 if card is None else card
        going = cards >= 0
        teacher.lay(rows[going], cards[going], standing.truth[going, cards[going]])
        if not len(rows := rows[going]):
            break
    else:
        rival = weigher.rule(rows[0], max(weigher.weigh(rows).rival[0], 0))
    return Lesson(layout, rival, *weigher.wordings[0])


def in_reach(secret: Rule, setup: Setup) -> bool:
    """Whether `bayes` comes upon the secret by itself, if a teacher goes on refuting its wrong ideas."""
    teacher, rng = Teacher(secret, setup, STARTS, effort=CAREFUL, proposers=None), np.random.default_rng(0)
    for row in teacher.open(rng, True)[:, None]:  # another table is tried only after a dead end
        for _ in range(min(LONGEST_LESSON, secret.deck.size - 1)):
            standing = teacher.weigher.weigh(row)
            if teacher.weigher.found[0] or not standing.truth.any():
                break
            # With no idea left to refute, cards of both kinds keep the evidence telling.
            balance = 0.01 * (standing.truth == (rng.random() < 0.6)) + 0.005 * rng.random(
                standing.truth.shape
            )
            cards = np.where(teacher.left[row] > 0, teacher.worth(row, standing) + balance, -1).argmax(axis=1)
            teacher.lay(row, cards, standing.truth[0, cards])
        if teacher.weigher.found[0] or standing.truth.any():
            break
    return bool(teacher.weigher.found[0])
