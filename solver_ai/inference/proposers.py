"""The interface for proposers of hypotheses, and bringing their rules and a user's prior into a posterior."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple, SupportsFloat

import numpy as np

from ..cards.layout import Layout
from ..game.master import NamedRule
from ..prior.grammar import Prior
from ..rules.rule import Rule, rule_of_deck
from ..support.jit import Array
from ..support.messages import Message
from .posterior import MOST_BITS, Hypothesis, Posterior


@dataclass
class Standing:
    """How a round stands when a proposer is asked."""

    layout: Layout
    cost: float  # of all the survivors together, in bits: a rule that costs much more would be outweighed
    _likeliest: Callable[[], list[Hypothesis]]

    @cached_property
    def likeliest(self) -> list[Hypothesis]:
        """The likeliest few behaviours so far."""
        return self._likeliest()


class Priced(NamedTuple):
    """A proposal whose bits under the belief's grammar are known, which saves deriving it."""

    rule: Rule
    bits: float


class Proposer:
    """Thinks of rules that the enumerator may lack. A `Belief` weighs them with the rest, by its prior."""

    first_card = 0  # it is asked once a round has so many cards,
    least_cost = -math.inf  # if the survivors then cost more than this,
    every = 1  # and again after so many more cards

    def propose(self, standing: Standing, rng: np.random.Generator) -> Iterable[Rule | str | Priced]:
        """Rules worth weighing.

        They must depend on these arguments alone, so that a round is the same in any batch.
        """
        raise NotImplementedError("a proposer needs a propose method")


MOST_KEPT = 32  # of a round's proposed rules, from one search to the next


class Proposals:
    """With `reweighs`, `prior` weighs the enumerator's hypotheses too, in place of its own grammar."""

    def __init__(
        self, posterior: Posterior, prior: Prior, proposers: Sequence[Proposer], reweighs: bool
    ) -> None:
        self._posterior, self._proposers, self._reweighs = posterior, proposers, reweighs
        self.proposed: dict[int, dict[Rule, float]] = {}  # by row, those that still stand, with their bits
        rounds = len(posterior.table.cards)
        self._seen_at, self._admitted_at = np.full((2, rounds), -1)  # by the count of cards, and of searches
        self._due_at = [np.full(rounds, one.first_card) for one in proposers]  # by the count of cards
        self.bits = cache(partial(_checked_bits, prior))

    def give(self, rows: Array, likeliest: Callable[[int], list[Hypothesis]]) -> Array:
        """Bring `rows` up to date, and return the places of those that may have changed."""
        now, changed = self._posterior.held.rounds[rows], np.full(len(rows), self._reweighs)
        for row in rows.tolist() if self._reweighs else ():
            self._reweigh(row)
        searched = np.flatnonzero(now["searches"] != self._admitted_at[rows]) if self.proposed else ()
        for i in searched:  # a search starts the survivors afresh
            if earlier := self.proposed.pop(int(rows[i]), None):
                self._admit(int(rows[i]), earlier)
                changed[i] = True
        self._admitted_at[rows] = now["searches"]
        new = np.flatnonzero(now["cards"] != self._seen_at[rows])
        self._seen_at[rows] = now["cards"]
        for proposer, due_at in zip(self._proposers, self._due_at, strict=True):
            due = new[now["cards"][new] >= due_at[rows[new]]]
            costs = self._posterior.costs(rows[due])
            wanted = costs > proposer.least_cost
            for i, cost in zip(due[wanted].tolist(), costs[wanted].tolist(), strict=True):
                row, layout = int(rows[i]), self._posterior.table.layout(rows[i])
                due_at[row] = len(layout) + proposer.every
                rng = np.random.default_rng(zlib.crc32(str(layout).encode()))
                standing = Standing(layout, cost, partial(likeliest, row))
                self._admit(row, self._offered(proposer, standing, rng))
                changed[i] = True
        return np.flatnonzero(changed)

    def _offered(self, proposer: Proposer, standing: Standing, rng: np.random.Generator) -> dict[Rule, float]:
        """A proposer's rules that fit the table well enough, with their bits."""
        given, layout, offered = proposer.propose(standing, rng), standing.layout, {}
        if isinstance(given, str | NamedRule) or not isinstance(given, Iterable):
            name = type(proposer).__name__
            raise TypeError(Message("hypotheses.bad_proposal", proposer=name, given=repr(given)))
        for one in given:
            rule = rule_of_deck(one.rule if isinstance(one, NamedRule | Priced) else one, layout.deck)
            if self._slips(rule, layout) is not None:
                known = one.bits if isinstance(one, Priced) and not self._reweighs else None
                offered[rule] = self.bits(rule) if known is None else known
        return offered

    def _slips(self, rule: Rule, layout: Layout) -> int | None:
        """How many cards a rule takes to be misjudged; None if that is past believing."""
        slips = len(rule.misjudged(layout))
        return slips if slips * self._posterior.evidence.facts.slip_bits < MOST_BITS else None

    def _admit(self, row: int, given: dict[Rule, float]) -> None:
        kept, layout = self.proposed.pop(row, {}), self._posterior.table.layout(row)
        for rule, bits in given.items():
            if rule not in kept and bits < math.inf and (slips := self._slips(rule, layout)) is not None:
                self._posterior.admit(row, rule, bits, slips)
                kept[rule] = bits
        if kept:
            self.proposed[row] = dict(sorted(kept.items(), key=lambda item: item[1])[:MOST_KEPT])
            if self._reweighs:
                self._reweigh(row)

    def _reweigh(self, row: int) -> None:
        each, records = self._posterior.survivors(row)
        bits = np.array([self.bits(rule) for rule in self._posterior.rules(records)])
        each["weight"] *= np.isfinite(bits)
        if not (alive := each["weight"] > 0).any():
            return
        weights, bits = each["weight"][alive].astype(float), bits[alive]
        likelihoods, least = weights * np.exp2(each["bits"][alive], dtype=float), bits.min()
        # The search and the calibrator take a light total for a table that nothing explains. So a prior
        # that is costlier all round only shares the weight out anew.
        floor = min(least, math.log2(likelihoods @ np.exp2(least - bits) / weights.sum()))
        kept = np.minimum(bits - least + floor, MOST_BITS).astype(np.float32)
        each["weight"][alive], each["bits"][alive] = likelihoods * np.exp2(-kept, dtype=float), kept


def _checked_bits(prior: Prior, rule: Rule) -> float:
    if not (isinstance(bits := prior.bits(rule), SupportsFloat) and float(bits) >= 0):
        raise ValueError(Message("hypotheses.bad_bits", bits=bits, rule=rule.text))
    return float(bits)
