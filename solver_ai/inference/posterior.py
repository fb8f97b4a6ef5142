"""The posterior over rules in each round of a batch: cards and feedback reweigh it, and searches refill it.

The survivors are the hypotheses whose whole cost is within the round's budget of bits. When they grow few
or explain the table badly, the budget rises and the search runs again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..game.views import Table
from ..rules.rule import Rule
from ..support.jit import Array, helper, inline, lean_kernel, popcount
from .calibration import features_of
from .effort import NEAR_BITS, Effort
from .evidence import (
    WINDOW,
    ConditionMasks,
    Evidence,
    Facts,
    is_refuted,
    lay_trail,
    load_round,
    new_condition_masks,
    read_within,
)
from .feedback import counted, index_feedback, new_feedback_index, record_hits, surprise_bits
from .guesses import CompiledRules, guesses_of
from .records import DEPTH, WRITTEN, copy_record, predict
from .search import Search, find_cases, find_chains, list_matched, new_search, tighten
from .survivors import (
    FingerprintCache,
    Survivors,
    classify,
    copy_survivors,
    drop_light,
    new_fingerprint_cache,
    new_survivors,
    rank,
    weigh_cards,
)


@dataclass(frozen=True)
class Hypothesis:
    """A behaviour, in its simplest wording, and the chance that it is the secret's."""

    rule: Rule
    probability: float


@dataclass(frozen=True)
class Leaders:
    """The likeliest behaviour in each of some rounds."""

    confidence: Array  # [i] 0 where nothing fits the table
    _accepts: Array  # [i, word]
    _cards: int
    _worded: Callable[[Array], list[Rule]]  # the leaders at some places

    @property
    def accepts(self) -> Array:
        """[i, card] whether the leader would accept each card next; all false where nothing fits."""
        return unpacked(self._accepts, self._cards)

    def guesses(self, where: Array) -> dict[int, Rule]:
        """The leaders as rules, for `Actions`, wherever [i] `where` is true and there is one."""
        places = np.flatnonzero(where & (self.confidence > 0))
        return dict(zip(places.tolist(), self._worded(places), strict=True))


def unpacked(words: Array, count: int) -> Array:
    """The last axis, of 64-bit words, as so many truths."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), -1, count, "little").astype(bool)


FIRST_BUDGET = 12.0
MOST_REFILLS = 12  # in one update, after refuted leaders
PATIENCE = 3  # cards between searches at the limit, where a new card can still open a step
CLASS = np.dtype([("simplest", np.int64), ("mass", np.float64)])  # its simplest member, or -1 for none


class Workspace(NamedTuple):
    """A batch's survivors, and the working arrays for updating them."""

    effort: Effort
    held: Survivors
    masks: ConditionMasks
    search: Search
    fingerprints: FingerprintCache
    opened: Array  # [opening card, accepted] a round that has been worked out for it, or -1


@lean_kernel
def update(facts: Facts, workspace: Workspace, rows: Array, classes: Array) -> None:
    """Take in what is new in `rows`, and fill [i, rank] `classes` with their leading ones."""
    held, opened, ranking = workspace.held, workspace.opened, classes.shape[1] > 0
    for opening in range(len(opened)):
        opened[opening] = -1
    for i in range(len(rows)):
        row = rows[i]
        now = held.rounds[row]
        if facts.turns[row] == 1 and facts.guess[row, 0] < 0 and now["budget"] == 0 and not ranking:
            # Rounds that have only their opening card have all their evidence in common.
            opening = 2 * int(facts.cards[row, 0]) + facts.accepted[row, 0]
            if opened[opening] >= 0:
                copy_survivors(held, opened[opening], row)
                continue
            opened[opening] = row
        if now["size"] and now["cards"] < facts.cards_played[row]:
            weigh_cards(facts, workspace.fingerprints.evaluator, held, row, now["cards"])
        now["cards"] = facts.cards_played[row]
        _weigh_guesses(facts, workspace, row)
        # The leaders may all turn out to be refuted, and leave the survivors thin again.
        for refill in range(MOST_REFILLS + 1):
            searched = _is_worth_searching(facts, workspace, row) and _refill(facts, workspace, row)
            if not ranking or (refill and not searched):
                break
            if not rank(facts, workspace.fingerprints, held, row, workspace.effort.negligible, classes[i]):
                break


@inline
def _weigh_guesses(facts: Facts, workspace: Workspace, row: int) -> None:
    """Weigh the survivors by the guesses made since they last were."""
    held, feedback = workspace.held, workspace.search.feedback
    since = until = held.rounds[row]["turns"]
    for turn in range(since, facts.turns[row]):
        until = turn + 1 if facts.guess[row, turn] >= 0 else until
    if until == since:
        return
    held.rounds[row]["turns"] = until
    index_feedback(facts, feedback, row, since)
    for i in range(held.rounds[row]["size"]):
        one = held.each[row, i]
        before = one["surprises"]
        one["surprises"] += counted(
            feedback, record_hits(feedback, workspace.fingerprints.evaluator.written, held.records[row, i])
        )["surprises"]
        if one["surprises"] > before:
            one["weight"] *= np.exp2(surprise_bits(before) - surprise_bits(one["surprises"]))
        if one["behaviour"] and is_refuted(facts, row, since, one["behaviour"]):
            one["weight"] = 0  # the others are checked if they come to matter
    drop_light(held, row)


@inline
def _reach(effort: Effort, budget: float, cards: int, matched: bool) -> float:
    """The costliest condition worth reading. A few cards can't tell one much costlier from its many rivals.

    Once a guess has earned a card, a costly one must leave room for a matched element, or pay for its lack.
    """
    return min(budget, max(NEAR_BITS, min(cards + effort.daring, budget - matched * effort.feedback_bits)))


@inline
def _limit(effort: Effort, cards: int) -> float:
    """The most bits worth searching: a rule far costlier than the cards can tell fits them by chance."""
    return min(max(effort.most_bits, min(cards, effort.slipping_bits)), cards + effort.headroom)


@inline
def _is_thin(held: Survivors, row: int, effort: Effort) -> bool:
    strong, mass, floor = 0, 0.0, np.exp2(-held.rounds[row]["budget"])
    for one in held.each[row, : held.rounds[row]["size"]]:
        strong, mass = strong + (one["weight"] >= floor), mass + one["weight"]
    return strong < effort.enough and mass < floor * np.exp2(effort.margin)


@inline
def _is_worth_searching(facts: Facts, workspace: Workspace, row: int) -> bool:
    held, effort = workspace.held, workspace.effort
    now = held.rounds[row]
    waited, at_limit = now["cards"] - now["searched_at"], now["budget"] >= _limit(effort, now["searched_at"])
    patience = effort.patience if now["budget"] > effort.deep_bits else PATIENCE * at_limit
    too_soon = at_limit if waited == 0 else waited < patience and now["cards"] != facts.last_card
    return effort.work > 0 and not too_soon and _is_thin(held, row, effort)


@helper
def _refill(facts: Facts, workspace: Workspace, row: int) -> bool:
    """Search deeper and deeper until the survivors are enough."""
    effort, held, search, masks = workspace.effort, workspace.held, workspace.search, workspace.masks
    now, aim = held.rounds[row], search.aim[0]
    load_round(facts, masks, row)
    index_feedback(facts, search.feedback, row, 0)
    while True:
        wanted = min(max(now["budget"] + effort.step, FIRST_BUDGET), _limit(effort, now["cards"]))
        reach = _reach(effort, wanted, now["cards"], search.feedback.now[0]["matched"] != 0)
        read_within(workspace.fingerprints.evaluator.judging, search.costs, masks, reach)
        list_matched(search)
        aim["budget"], aim["slip_bits"], aim["steps"] = wanted, facts.slip_bits, effort.steps
        aim["found"], aim["work"], aim["search"] = 0, effort.work, aim["search"] + 1
        find_chains(search)
        now["work"] += effort.work - aim["work"]
        aim["work"] = effort.work // 4
        find_cases(search)
        now["work"] += effort.work // 4 - aim["work"]
        tighten(search.aim, search.found, search.found_records, effort.room)
        now["size"], now["budget"], now["searched_at"] = 0, aim["budget"], facts.cards_played[row]
        now["searches"] += 1
        _take_in(facts, workspace, row)
        if now["budget"] < wanted or not _is_worth_searching(facts, workspace, row):
            break
    return True


@inline
def _take_in(facts: Facts, workspace: Workspace, row: int) -> None:
    """Add what the search has found to a round's survivors."""
    held, search, evaluator = workspace.held, workspace.search, workspace.fingerprints.evaluator
    count = held.rounds[row]["size"] = search.aim[0]["found"]
    for i in range(count):
        one, found = held.each[row, i], search.found[i]
        one["bits"], one["surprises"], one["behaviour"] = found["bits"], found["surprises"], 0
        one["weight"], one["slipped"] = np.exp2(-found["cost"]), found["slips"] > 0
        copy_record(search.found_records[i], held.records[row, i])
    if facts.opening_follows_rule and facts.accepted[row, 0]:
        predict(evaluator, held.records[row, :count], 0, held.accepts[row])
        for i in range(count):
            held.each[row, i]["weight"] *= _as_opener(held.accepts[row, i], evaluator.judging.circuit.cards)
    read = min(facts.cards_played[row], WINDOW)
    predict(
        evaluator,
        held.records[row, :count],
        lay_trail(facts, row, read, evaluator.scratch.trail),
        held.accepts[row],
    )
    if read < facts.cards_played[row]:
        weigh_cards(facts, evaluator, held, row, read)


@inline
def _as_opener(accepts: Array, cards: int) -> float:
    """The opening card was drawn from those that follow the rule, which favours a rule with few."""
    openers = 0
    for word in accepts:
        openers += popcount(word)
    return cards / openers if openers else 1.0


@lean_kernel
def admit(facts: Facts, workspace: Workspace, row: int, record: Array, bits: float, slips: int) -> None:
    """Add a written rule to a round's survivors, unless it is refuted or one of them behaves as it does."""
    held, fingerprints, feedback = workspace.held, workspace.fingerprints, workspace.search.feedback
    now, evaluator = held.rounds[row], fingerprints.evaluator
    new = now["size"]  # each round has one spare place
    copy_record(record, held.records[row, new])
    index_feedback(facts, feedback, row, 0)
    one, heard = held.each[row, new], counted(feedback, record_hits(feedback, evaluator.written, record))
    one["bits"], one["surprises"], one["behaviour"] = bits, heard["surprises"], 0
    one["weight"], one["slipped"] = np.exp2(-bits - slips * facts.slip_bits - heard["whole_bits"]), slips > 0
    records, accepts = held.records[row, new : new + 1], held.accepts[row, new:]
    if facts.opening_follows_rule and facts.accepted[row, 0]:
        predict(evaluator, records, 0, accepts)
        one["weight"] *= _as_opener(accepts[0], evaluator.judging.circuit.cards)
    predict(
        evaluator, records, lay_trail(facts, row, facts.cards_played[row], evaluator.scratch.trail), accepts
    )
    own, lightest = classify(facts, fingerprints, held, row, new), new
    for i in range(new):
        if (
            own
            and held.accepts[row, i, 0] == accepts[0, 0]
            and classify(facts, fingerprints, held, row, i) == own
        ):
            lighter = i if held.each[row, i]["weight"] < one["weight"] else new
            held.each[row, lighter]["weight"] = 0
        lightest = i if held.each[row, i]["weight"] < held.each[row, lightest]["weight"] else lightest
    if new == workspace.effort.room:
        held.each[row, lightest]["weight"] = 0
    now["size"] += 1
    drop_light(held, row)


MOST_BITS = 100.0  # a costlier rule counts as this costly, so that its weight can be held


class Posterior:
    """Prior times likelihood for the survivors of each round; not yet probabilities."""

    def __init__(self, evidence: Evidence, effort: Effort) -> None:
        library, self.evidence, self._effort = evidence.library, evidence, effort
        self.held = new_survivors(len(evidence.table.cards), effort.room + 1, library.words)
        self._compiled = CompiledRules(library, evidence.generous if evidence.facts.use_feedback else None)
        self._working: Workspace | None = None

    @property
    def table(self) -> Table:
        """The table whose evidence is weighed."""
        return self.evidence.table

    def update(self, rows: Array, count: int, searching: bool = True) -> Array:
        """Take in what is new in `rows`, and return their [i, rank] leading classes, as CLASS."""
        facts, classes = self.evidence.read(), np.empty((len(rows), count), CLASS)
        update(facts, self.workspace(searching), rows, classes)
        return classes

    def features(self, rows: Array, classes: Array) -> tuple[Array, Array, Array]:
        """Those classes' [i, rank] shares of the survivors' weight, and what `features_of` finds."""
        masses = classes["mass"].copy()
        return masses, *features_of(self.evidence.facts, self.held, rows, masses)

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
            rules.insert(place, self._compiled.rule(records[place]))
        return rules

    def admit(self, row: int, rule: Rule, bits: float, slips: int) -> None:
        """Weigh one more rule in a round, which takes so many of its cards to be misjudged."""
        record = self._compiled.record(rule)
        admit(self.evidence.facts, self.workspace(), row, record, min(bits, MOST_BITS), slips)

    def workspace(self, searching: bool = True) -> Workspace:
        """The working space, with the rules that have been written so far."""
        if self._working is None:
            self._working = self._new_workspace()
        workspace, written = self._working, self._compiled.written
        if written is not workspace.fingerprints.evaluator.written:
            evaluator = workspace.fingerprints.evaluator._replace(written=written)
            workspace = self._working = workspace._replace(
                fingerprints=workspace.fingerprints._replace(evaluator=evaluator)
            )
        return workspace if searching else workspace._replace(effort=self._effort._replace(work=0))

    def _new_workspace(self) -> Workspace:
        library, table = self.evidence.library, self.table
        masks = new_condition_masks(library, table.cards.shape[1])
        search = new_search(
            library.costs, masks, new_feedback_index(library.elements[self.evidence.generous])
        )
        fingerprints = new_fingerprint_cache(library, table, self._effort.room + 1, self._compiled.written)
        openings = np.zeros(2 * len(library.deck.cards), np.int64)
        return Workspace(self._effort, self.held, masks, search, fingerprints, openings)
