"""Weighing the secret against its rivals, for whoever knows it: when do the cards single it out?

A rule is *singled out* once it outweighs every other rule that fits the table. Its weight is that of its
cheapest wording: the one given, or an equivalent one that the search finds. So the search need not find the
secret, and a rival that it misses can only make the secret look easier.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from ..cards.layout import Layout
from ..game.referee import is_right
from ..game.setup import Setup
from ..game.views import HeardGuess, Table, typed_table
from ..prior.grammar import Grammar, Prior
from ..rules.machine import values_after
from ..rules.probes import fingerprint
from ..rules.rule import Rule
from ..support.jit import Array, lean_kernel
from .belief import Belief
from .effort import CAREFUL, Effort
from .evidence import Facts
from .library import packed
from .posterior import unpacked
from .survivors import FingerprintCache, Survivors, classify

TIE = 0.02  # bits; a rival within this of the secret still stands
MEASURING = CAREFUL._replace(margin=6.0, enough=16)
# A verdict asks only whether any rival is as cheap, and is given for every unsolved round of a run.
JUDGING = CAREFUL._replace(
    enough=1, margin=0.5, step=5.0, most_bits=28.0, steps=2, room=32, feedback_bits=10.0
)


class Standing(NamedTuple):
    """How the secret stands in some rounds."""

    lead: Array  # [i] bits by which it outweighs the heaviest rival found
    unsearched: Array  # [i] bits by which it costs more than the search reached
    share: Array  # [i] of the weight of all that fits
    chances: Array  # [i, card] that each card is accepted next, by all that fits
    truth: Array  # [i, card] whether the secret accepts it
    rival: Array  # [i] the heaviest rival's place among the survivors, or -1
    behind: Array  # [i, survivor] bits by which a rival is lighter than the secret; infinite if it is none

    @property
    def singled_out(self) -> Array:
        """[i] whether the secret outweighs every rival, and the search went as deep as its price."""
        return (self.lead > TIE) & (self.unsearched == 0)


class SecretWeigher:
    """Follows a table whose round `r` has the secret `secrets[secret_of[r]]`. `options` go to `Belief`."""

    def __init__(
        self,
        table: Table,
        secrets: Sequence[Rule],
        secret_of: Array,
        prior: Prior | None = None,
        effort: Effort = MEASURING,
        **options: Any,
    ) -> None:
        self.table, self.secrets, self.secret_of = table, secrets, secret_of
        self.belief = Belief(table, effort=effort, prior=prior, **{"proposers": [], **options})
        self._price = self.belief.prior.bits if prior else _standard_bits
        self._given = np.array([self._price(secret) for secret in secrets])
        self._fingerprints = np.array([secret.fingerprint for secret in secrets])
        self._openers = np.array([secret.accepted_after(np.zeros(0)).mean() or 1.0 for secret in secrets])
        # [secret] the cheapest wording so far with its bits, and whether the search has found any at all.
        self.wordings = list(zip(self._given.tolist(), secrets, strict=True))
        self.found = np.zeros(len(secrets), bool)

    def weigh(self, rows: Array) -> Standing:
        """How the secret stands in `rows`."""
        guessed = (self.table.guess[rows] >= 0).any(axis=1)
        self.belief.update(rows[~guessed], 0)
        self.belief.update(rows[guessed], 2)  # ranking drops the leaders that were guessed
        truth = self._truth(rows)
        own, costs, cost = self._own(rows, truth)
        with np.errstate(invalid="ignore"):  # a prior may rule the secret out
            behind = np.where(own | np.isinf(costs), np.inf, costs - cost[:, None])
        least = np.minimum(costs.min(axis=1), cost).clip(max=1e3)
        weights = np.exp2(least[:, None] - costs)
        mass, rivals = np.maximum((weights * own).sum(axis=1), np.exp2(least - cost)), weights * ~own
        total = mass + rivals.sum(axis=1) + 1e-300
        accepting = np.einsum("ih,ihc->ic", rivals, self.accepts(rows)) + mass[:, None] * truth
        lead, reached = behind.min(axis=1), self.belief.posterior.held.rounds["budget"][rows]
        unsearched = np.where(own.any(axis=1) | np.isfinite(lead), 0, np.maximum(cost - reached, 0))
        rival = np.where(lead < np.inf, behind.argmin(axis=1), -1)
        return Standing(lead, unsearched, mass / total, accepting / total[:, None], truth, rival, behind)

    def twins(self, rows: Array, standing: Standing) -> Iterator[tuple[int, Rule]]:
        """The rounds in which no card can refute the heaviest rival any more, each with that rival.

        Only rounds count in which no rival that outweighs the secret differs from it on the next card.
        """
        heavier, table = standing.behind <= TIE, self.table
        differ = (self.belief.posterior.held.accepts[rows] != packed(standing.truth)[:, None]).any(axis=2)
        settled = heavier.any(axis=1) & ~(heavier & differ).any(axis=1)
        for row, place in zip(rows[settled].tolist(), standing.rival[settled].tolist(), strict=True):
            trail = table.main_trail[row, : table.main_length[row]].copy()
            pair = self.secrets[self.secret_of[row]], self.rule(row, place)
            if len({fingerprint(one.code, one.deck.table, trail) for one in pair}) == 1:
                yield row, pair[1]

    def accepts(self, rows: Array) -> Array:
        """[i, survivor, card] whether each survivor accepts each card next."""
        return unpacked(self.belief.posterior.held.accepts[rows], len(self.table.setup.deck.cards))

    def rule(self, row: int, survivor: int) -> Rule:
        """One of a round's survivors."""
        posterior = self.belief.posterior
        return posterior.rules(posterior.held.records[row, survivor : survivor + 1])[0]

    def _own(self, rows: Array, truth: Array) -> tuple[Array, Array, Array]:
        """[i, survivor] whether it is the secret in other words, and its cost; and [i] the secret's cost."""
        posterior, secrets = self.belief.posterior, self.secret_of[rows]
        own = np.zeros((len(rows), posterior.held.each.shape[1]), np.bool_)
        marks = packed(truth)[:, 0].copy(), self._fingerprints[secrets]
        _mark(posterior.evidence.facts, posterior.workspace().fingerprints, posterior.held, rows, *marks, own)
        (costs, bits), cost = self.belief.costs(rows), self._cost(rows)
        own &= np.isfinite(costs)
        alike = (posterior.held.accepts[rows, :, 0] == marks[0][:, None]) & (costs < cost[:, None] + TIE)
        for i in np.flatnonzero((alike & ~own).any(axis=1)).tolist():
            # By the leniency a right guess may differ on an opening card, and so in its fingerprint.
            for rival in np.argsort(costs[i], kind="stable").tolist():
                if not (alike[i, rival] and is_right(self.secrets[secrets[i]], self.rule(rows[i], rival))):
                    break
                own[i, rival] = True
        for i in np.flatnonzero(own.any(axis=1)).tolist():
            cheapest, secret = int(np.where(own[i], costs[i], np.inf).argmin()), secrets[i]
            if costs[i, cheapest] < cost[i] - TIE:  # equal fingerprints are no proof
                rule = self.rule(rows[i], cheapest)
                own[i] &= is_right(self.secrets[secret], rule)
                cost[i] = costs[i, cheapest] if own[i, cheapest] else cost[i]
                if own[i, cheapest] and bits[i, cheapest] < self.wordings[secret][0]:
                    self.wordings[secret] = float(bits[i, cheapest]), rule
            self.found[secret] |= own[i, cheapest]
        return own, costs, cost

    def _truth(self, rows: Array) -> Array:
        """[i, card] whether the secret accepts each card next."""
        trails, lengths, deck = (
            self.table.main_trail[rows],
            self.table.main_length[rows],
            self.table.setup.deck,
        )
        truth = np.empty((len(rows), len(deck.cards)), bool)
        for secret in np.unique(self.secret_of[rows]).tolist():
            own = self.secret_of[rows] == secret
            truth[own] = values_after(self.secrets[secret].code, deck.table, trails[own], lengths[own]) != 0
        return truth

    def _cost(self, rows: Array) -> Array:
        """[i] the bits of the secret as worded, and of the cards under it, as the survivors pay them."""
        table, facts, secrets = self.table, self.belief.posterior.evidence.facts, self.secret_of[rows]
        drawn_to_follow = facts.opening_follows_rule & table.accepted[rows, 0]
        cost = self._given[secrets] + np.log2(self._openers[secrets]) * drawn_to_follow
        if table.setup.house_rules.slip_rate:
            layouts = zip(secrets.tolist(), table.layouts(rows), strict=True)
            cost += facts.slip_bits * np.array([len(self.secrets[s].misjudged(one)) for s, one in layouts])
        return cost


@lru_cache(maxsize=1024)
def _standard_bits(rule: Rule) -> float:
    return Grammar().bits(rule)


@lean_kernel
def _mark(
    facts: Facts,
    cache: FingerprintCache,
    held: Survivors,
    rows: Array,
    accepts: Array,
    secrets: Array,
    own: Array,
) -> None:
    """Set [i, survivor] `own` where it has the fingerprint in [i] `secrets`. `accepts` is a quick test."""
    for i in range(len(rows)):
        for survivor in range(held.rounds[rows[i]]["size"]):
            if held.accepts[rows[i], survivor, 0] == accepts[i]:
                own[i, survivor] = classify(facts, cache, held, rows[i], survivor) == secrets[i]


def deducible_if_singled_out(table: Table, rows: Array, secrets: Sequence[Rule], solved: Array) -> Array:
    """The judge named `plausible`: solved, or singled out by the public evidence."""
    deducible, unsolved = solved.copy(), np.flatnonzero(~solved)
    if len(unsolved):
        numbers: dict[Rule, int] = {}
        secret_of = np.array([numbers.setdefault(secrets[i], len(numbers)) for i in unsolved.tolist()])
        # A search of its own, so that the verdict doesn't depend on what any agent looked into.
        weigher = SecretWeigher(table.only(rows[unsolved]), list(numbers), secret_of, effort=JUDGING)
        deducible[unsolved] = weigher.weigh(np.arange(len(unsolved))).singled_out
    return deducible


class Moment(NamedTuple):
    """The heaviest rule just after one card, if any is known to fit."""

    cards: int
    leader: Rule | None
    probability: float  # its share of the weight of all that fits
    right: bool  # it is the secret, singled out


class Hindsight(NamedTuple):
    """When the secret could have been known."""

    leading_at: int | None  # the number of cards from which it was always singled out
    known_at: int | None  # the first of those at which it outweighed all its rivals together
    leader: Rule | None  # the heaviest rule at the end
    probability: float  # the leader's


def moments(setup: Setup, secret: Rule, layout: Layout, guesses: Sequence[HeardGuess]) -> list[Moment]:
    """How the secret stood just after each card of a round, the last first."""
    counts, rows = range(len(layout), 0, -1), np.arange(len(layout))
    layouts = [Layout(layout.cards[:cards], layout.accepted[:cards], layout.deck) for cards in counts]
    heard = [tuple(guess for guess in guesses if guess.turn < cards - 1) for cards in counts]
    weigher = SecretWeigher(typed_table(setup, layouts, heard), [secret], 0 * rows)
    standing, found = weigher.weigh(rows), []
    for row, cards in enumerate(counts):
        if standing.singled_out[row]:
            found.append(Moment(cards, secret, float(standing.share[row]), True))
        elif likeliest := [h for h in weigher.belief.hypotheses(row, 2) if not is_right(secret, h.rule)]:
            found.append(Moment(cards, likeliest[0].rule, likeliest[0].probability, False))
        else:
            found.append(Moment(cards, None, 0.0, False))
    return found


def hindsight(setup: Setup, secret: Rule, layout: Layout, guesses: Sequence[HeardGuess]) -> Hindsight:
    """Go back from the last card for as long as the secret was singled out."""
    backwards = moments(setup, secret, layout, guesses)
    leading = list(takewhile(lambda moment: moment.right, backwards))
    known = [moment.cards for moment in leading if moment.probability > 0.5]
    last = backwards[0]
    return Hindsight(
        leading[-1].cards if leading else None, min(known, default=None), last.leader, last.probability
    )
