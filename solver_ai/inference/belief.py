"""The posterior over rules at each table of a batch, under the standard prior."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..cards.deck_file import DeckLike, load_deck
from ..game.table import Table, typed_table
from ..game.views import BatchView, View
from ..rules.rule import Rule
from ..support.kernels import Array
from .classes import new_desk
from .enumeration.search import new_search
from .evidence import Evidence
from .posterior import Effort, update
from .space.build import unpacked
from .space.space import Space, space_of
from .space.tables import FREE
from .survivors import accept_chances, new_survivors

ROOM, QUICK_ROOM = 128, 48  # the most hypotheses that a round holds at once
# Where a guess costs only a card and earns feedback, asking the Master beats thinking longer.
QUICK = Effort(enough=2, margin=1.0, step=3.5, most_bits=29.5, doubt=0.65, long_rules=2.0, negligible=1 / 64)
# Before so many cards its confidence rests mostly on the prior, which no Master follows, and is damped.
EARLY_CARDS, EARLY_DAMPING = 8, 1.3
CAREFUL = Effort(enough=24, margin=10.0, step=3.0, most_bits=40.0, doubt=1.4)
# Rivals that outlast many cards mostly differ only where no card can test, and are seldom the secret.
# So many cards, and the share by which the leader's odds rise there; fitted on generated rules.
LATE_CARDS, LATE_GAIN = (18, 25, 31, 36, 60), (0.0, 0.6, 0.6, 1.0, 2.0)


@dataclass(frozen=True)
class Hypothesis:
    """A behaviour, in its simplest wording, and the chance that it is the secret's."""

    rule: Rule
    probability: float


@dataclass(frozen=True)
class Leaders:
    """The likeliest behaviour in each of some rounds."""

    confidence: Array  # [i] 0 where nothing fits the table
    _accepts: Array
    _records: Array
    _behaviours: Array | None
    _space: Space

    @property
    def accepts(self) -> Array:
        """[i, card] whether the leader would accept each card next; all false where nothing fits."""
        return unpacked(self._accepts, len(self._space.deck.cards))

    def guesses(self, where: Array) -> dict[int, Rule]:
        """The leaders as rules, for `Actions`, wherever [i] `where` is true and there is one."""
        places = np.flatnonzero(where & (self.confidence > 0))
        behaviours = None if self._behaviours is None else self._behaviours[places]
        return dict(zip(places.tolist(), self._space.rules(self._records[places], behaviours), strict=True))


class Belief:
    """Eliminates hypotheses by the cards, guesses and feedback on a table. It reads nothing else.

    Agents get one from `Belief.of(view)`. Asking about a round may deepen its search, so whether an agent
    asks must depend on that round alone.
    """

    def __init__(
        self,
        table: Table,
        *,
        feedback: bool = True,
        effort: Effort | None = None,
        verdicts: Array | None = None,
    ) -> None:
        setup = table.setup
        cheap_guesses = feedback and setup.traits.race and setup.house_rules.public_guesses
        self._effort = effort or (QUICK if cheap_guesses else CAREFUL)
        self._evidence = Evidence(table, feedback, verdicts)
        self._space = self._evidence.space
        room = QUICK_ROOM if self._effort is QUICK else ROOM
        self._held = new_survivors(len(table.cards), room, self._space.tables)
        self._search = new_search(self._evidence.prior)
        self._desk = new_desk(self._space, table, room)

    @classmethod
    def of(cls, view: BatchView, *, feedback: bool = True) -> "Belief":
        """The belief at the view's table, shared by every seat that has the same evidence."""
        key = cls, feedback
        if key not in view.table.shared:
            view.table.shared[key] = cls(view.table, feedback=feedback)
        return view.table.shared[key]

    def accept_chances(self, rows: Array) -> Array:
        """[i, card] the chance that each card would be accepted next in each of `rows`."""
        self._update(rows, 0)
        chances = np.empty((len(rows), len(self._space.deck.cards)), np.float32)
        accept_chances(self._held, np.array(rows, np.int64), np.empty(64, np.float32), chances)
        return chances

    def leaders(self, rows: Array) -> Leaders:
        """The likeliest behaviour in each of `rows` that no guess has refuted."""
        best, chances = self._update(rows, 1)
        behaviours = None if self._evidence.facts.guess_from_trail else self._held.behaviour[rows, best[:, 0]]
        return Leaders(
            chances[:, 0],
            self._held.accepts[rows, best[:, 0]] * (best >= 0),
            self._held.records[rows, best[:, 0]],
            behaviours,
            self._space,
        )

    def hypotheses(self, row: int, count: int = 5) -> list[Hypothesis]:
        """The `count` likeliest behaviours in one round."""
        (best,), (chances,) = self._update(np.array([row]), count)
        rules = self._space.rules(self._held.records[row, best[best >= 0]])
        return [Hypothesis(rule, chance) for rule, chance in zip(rules, chances.tolist(), strict=False)]

    def behaviours(self, rows: Array, count: int) -> Array:
        """[i, rank] the fingerprints of the likeliest behaviours; 0 past the last."""
        best, _ = self._update(rows, count)
        return np.where(best >= 0, self._held.behaviour[rows[:, None], best], 0)

    def weights(self, row: int) -> Array:
        """[hypothesis] prior times likelihood of each that survives in one round."""
        self._update(np.array([row]), 0)
        return self._held.weight[row, : self._held.size[row]].astype(float)

    def _update(self, rows: Array, leaders: int) -> tuple[Array, Array]:
        rows, evidence = np.array(rows, np.int64), self._evidence
        best, chances = np.empty((len(rows), leaders), np.int64), np.empty((len(rows), leaders))
        fixed = self._space.tables, evidence.prior, evidence.read(rows), evidence.scratch
        update(*fixed, self._search, self._held, self._desk, self._effort, rows, best, chances)
        cards, leader = evidence.table.cards_played[rows, None], chances[:, :1]
        early = EARLY_DAMPING * np.clip(EARLY_CARDS - cards, 0, 3) * (self._effort is QUICK)
        late = np.interp(cards, LATE_CARDS, LATE_GAIN)
        return best, chances * (1 + late) / (1 + (early + late) * leader)


def likeliest_rules(view: View, count: int = 5) -> list[Hypothesis]:
    """The `count` likeliest behaviours that fit what a simple investigator sees."""
    return Belief(typed_table(view.setup, [view.layout], [view.guesses]), effort=CAREFUL).hypotheses(0, count)


def simple_conditions(deck: DeckLike = None, count: int = 40) -> list[Rule]:
    """Building blocks for an agent's own hypotheses: the likeliest bodies and tests, without opposites."""
    return list(_simple_conditions(space_of(load_deck(deck)), count))


@cache
def _simple_conditions(space: Space, count: int) -> list[Rule]:
    bodies = range(FREE + 1, int(space.prior.within[-1]))
    costs = [
        *zip(space.prior.body_bits[bodies], bodies, strict=True),
        *zip(space.prior.test_bits + 2, space.prior.tests.tolist(), strict=True),
    ]
    chosen: dict[int, int] = {}
    for _, literal in sorted(costs):
        chosen.setdefault(min(literal, int(space.tables.opposite[literal])), literal)
    return [Rule(space.node(literal), space.deck) for literal in list(chosen.values())[:count]]
