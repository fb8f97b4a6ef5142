"""How a person revises the idea that they hold: a stochastic local search over ideas.

An edit keeps up to two conditions of the idea in hand, or one that comes to mind unprompted. It then draws,
by price and by fit to the cards, among the ideas that join those with at most one more. Of all that it draws,
the person keeps the one with the fewest mistakes, and then the cheapest (Bramley and Xu, 2023, model people
alike).
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from ..game.views import Table
from ..inference.circuit import surely
from ..inference.evidence import (
    WINDOW,
    ConditionMasks,
    Evidence,
    Facts,
    is_refuted,
    lay_trail,
    load_round,
    new_condition_masks,
)
from ..inference.feedback import FeedbackIndex, counted, index_feedback, new_feedback_index, record_hits
from ..inference.guesses import CompiledRules
from ..inference.library import ALWAYS, NEVER
from ..inference.records import FIELD, RECORD, predict, predicted
from ..inference.survivors import FingerprintCache, behaviour_of, new_fingerprint_cache
from ..rules.rule import Rule
from ..support.jit import Array, helper, inline, lean_kernel, popcount
from ..support.randomness import below, mix, uniform
from .ideas import (
    FORMS,
    ROLE_OF,
    SIZES,
    UNTHINKABLE,
    Ideas,
    idea_of,
    ideas_of,
    interactions,
    part,
    spell,
    spelt,
)
from .profile import Profile, coefficients

EDITS_IN_AN_IDEA = 3
AFRESH, UNPROMPTED = 0.2, 0.3  # the shares of edits that keep no condition, and that start from a random one
NEGLIGIBLE = 0.1  # an idea with less than this share of the best score in sight is passed over
DEPTH = 20  # an edit tries at least so many of the cheapest conditions, and k times as many with chance 1 / k
UNPROMPTED_AMONG = 64  # of the cheapest conditions
MIND = np.dtype(
    [
        ("key", np.int64),  # of this person's random numbers in this round
        ("moment", np.int64),  # at which they last thought
        ("idea", np.int64),
        ("rival", np.int64),  # the next best that came to mind
        ("weight", np.float64),  # the idea's prior and feedback; 0 if they see a card against it
        ("rival_weight", np.float64),
        ("confidence", np.float64),  # that the idea is the secret
        ("noticed", np.int64),  # the turns whose card they have noticed, as bits
        ("excused", np.int64),  # those that go against the idea, and that they have explained away
    ]
)
NEW, EMPTY = 2, 3  # beside 0 and 1, the conditions kept: where the condition in a slot comes from


def _edits() -> Iterator[tuple[int, ...]]:
    """How many conditions are kept, a form, and the source of each slot, for every way to fill a form."""
    for number, form in enumerate(FORMS.values()):
        size = len(form.roles)
        for kept in range(size - 1, min(size, 2) + 1):
            for order in permutations([*range(kept), NEW][:size]):
                alike = [order[slot] for slot in form.alike]
                if alike == sorted(alike) and not (form.partner and order[-1] == NEW):
                    yield kept, number, *(*order, EMPTY, EMPTY)[:3]


EDITS = np.array(list(_edits()))


class Leanings(NamedTuple):
    """A profile as kernels read it."""

    conditions: Array  # [condition] as in `Ideas`
    prices: Array  # [role, condition] bits
    forms: Array  # [form, 5] bits for the form, and for each of its `interactions`
    order: Array  # [role, rank] conditions, cheapest first
    literals: Array  # [role, rank] their numbers in the library
    weights: Array  # [role, rank] 2 ** -price
    misfit: Array  # [accepted, age] what is left of an idea's weight for getting that card wrong
    heed: float
    overlooking: float
    holding: float
    wariness: float
    suspicion: float


class Workspace(NamedTuple):
    """Room to think about one round at a time."""

    masks: ConditionMasks
    feedback: FeedbackIndex
    fingerprints: FingerprintCache
    stamps: Array  # [pair of literals] the clock at which their masks were last computed
    records: Array  # [2, field]
    fading: Array  # [byte of turns, its value] the product of `misfit` over eight cards


def leanings_of(ideas: Ideas, profile: Profile, surcharges: Array | float = 0.0) -> Leanings:
    """`surcharges` are [condition] bits on top of the profile's prices, as after a hint."""
    prices, forms = ideas.features @ coefficients(profile) + surcharges, ideas.forms @ coefficients(profile)
    forms[:, 0] += ideas.excess(profile)
    order, trust = np.argsort(prices, axis=1, kind="stable"), profile["trust"]
    noise = (1 - trust) * np.array([1 - profile["yes_bias"], profile["yes_bias"]])
    misfit = np.power.outer(noise / (trust + noise), (1.0 + np.arange(WINDOW)) ** -profile["forgetting"])
    weights = np.exp2(-np.take_along_axis(prices, order, axis=1))
    habits = (profile[name] for name in ("heed", "overlooking", "holding", "wariness", "suspicion"))
    literals = ideas.conditions["literal"][order].astype(np.uint32)
    return Leanings(ideas.conditions, prices, forms, order, literals, weights, misfit, *habits)


usual_leanings = lru_cache(maxsize=16)(leanings_of)


def confidence_in(leanings: Leanings, weight: Array, cards: Array, rival: Array | float = 0.0) -> Array:
    """How sure a person is of an idea that explains so many cards, each at even odds for another rule."""
    return weight / (weight + leanings.wariness * rival + leanings.suspicion * 0.5**cards)


class Thinking:
    """What the people at a batch's tables think with. It holds only what is public, so they share it."""

    def __init__(self, table: Table, feedback: bool) -> None:
        self.ideas = ideas_of(table.setup.deck)
        library = self.ideas.library
        self._evidence = Evidence(table, library, feedback)
        self._work = Workspace(
            new_condition_masks(library, table.cards.shape[1]),
            new_feedback_index(library.elements[self._evidence.generous]),
            new_fingerprint_cache(library, table, 1, CompiledRules(library, None).written),
            np.zeros(len(library.signatures) // 2, np.int64),
            np.zeros((2, RECORD), FIELD),
            np.ones((WINDOW // 8, 256)),
        )

    @classmethod
    def of(cls, table: Table, feedback: bool = True) -> "Thinking":
        """The one for a table."""
        if (cls, feedback) not in table.shared:
            table.shared[cls, feedback] = cls(table, feedback)
        return table.shared[cls, feedback]

    def think(self, leanings: Leanings, rows: Array, minds: Array, ideas: Array, eager: bool) -> None:
        """Bring [i] `minds` up to date with `rows`, trying [i] so many `ideas` in each.

        One who is `eager` looks for a better idea even when nothing speaks against their own.
        """
        _think(self._evidence.read(), self._work, leanings, rows, minds, ideas * EDITS_IN_AN_IDEA, eager)
        explained = np.bitwise_count((minds["noticed"] & ~minds["excused"]).view(np.uint64))
        minds["confidence"] = confidence_in(leanings, minds["weight"], explained, minds["rival_weight"])

    def accepts(self, rows: Array, minds: Array) -> Array:
        """[i, idea | rival, word] the cards that each would accept next, as bits."""
        accepts = np.empty((len(rows), 2, self.ideas.library.words), np.int64)
        _foresee(self._evidence.facts, self._work, self.ideas.conditions, rows, minds, accepts)
        return accepts

    def fingerprints(self, ideas: Array) -> Array:
        """[i] those of some ideas."""
        records, fingerprints = spelt(self.ideas.conditions, ideas.copy())[0], np.empty(len(ideas), np.int64)
        _fingerprint(self._work.fingerprints, records, fingerprints)
        return fingerprints

    def were_guessed(self, rows: Array, ideas: Array) -> Array:
        """[i] whether each idea behaves as a guess that was heard in its round."""
        facts = self._evidence.facts
        heard = facts.guess[rows]
        return np.asarray(
            ((facts.refuted[heard] == self.fingerprints(ideas)[:, None]) & (heard >= 0)).any(axis=1)
        )

    def guesses(self, ideas: Array) -> list[Rule]:
        """[i] ideas as rules."""
        return self.ideas.rules(ideas, self.fingerprints(ideas))


@lean_kernel
def _fingerprint(cache: FingerprintCache, records: Array, fingerprints: Array) -> None:
    for i in range(len(records)):
        fingerprints[i] = behaviour_of(cache, records[i])


@lean_kernel
def _foresee(
    facts: Facts, work: Workspace, conditions: Array, rows: Array, minds: Array, accepts: Array
) -> None:
    evaluator = work.fingerprints.evaluator
    for i in range(len(rows)):
        spell(conditions, minds[i]["idea"], work.records[0])
        spell(conditions, minds[i]["rival"], work.records[1])
        length = lay_trail(facts, rows[i], facts.cards_played[rows[i]], evaluator.scratch.trail)
        predict(evaluator, work.records, length, accepts[i])


@lean_kernel
def _think(
    facts: Facts, work: Workspace, leanings: Leanings, rows: Array, minds: Array, edits: Array, eager: bool
) -> None:
    for i in range(len(rows)):
        row, mind = rows[i], minds[i]
        moment = 2 * facts.turns[row] + eager
        if moment == mind["moment"]:
            continue
        stuck = mind["weight"] == 0 and mind["moment"] > 0
        mind["moment"], mind["noticed"], key = moment, 0, mix(mind["key"], moment)
        load_round(facts, work.masks, row)
        work.masks.scratch.setting[0]["clock"] += 1
        index_feedback(facts, work.feedback, row, 0)
        for turn in range(min(facts.cards_played[row], WINDOW)):
            mind["noticed"] |= int(uniform(mix(~mind["key"], turn)) >= leanings.overlooking) << turn
        weight, wrong = _weighed(work, leanings, mind["idea"])
        weight *= mind["weight"] > 0 and not _was_guessed(facts, work, row)
        if wrong & mind["noticed"] & ~mind["excused"] and weight > 0:
            weight *= uniform(key) < leanings.holding * mind["confidence"]
            mind["excused"] = wrong
        mind["weight"] = weight
        if (weight == 0 or not mind["excused"]) if eager else (weight == 0 and not stuck):
            _fade(work, leanings, mind["noticed"])
            _revise(facts, work, leanings, row, mind, int(edits[i] + uniform(mix(key, 0))), key)


@inline
def _fade(work: Workspace, leanings: Leanings, noticed: int) -> None:
    """Fill `work.fading`. A card ages along its own trail, so a rare answer stays fresh among the others."""
    now = work.masks.so_far[0]
    for turn in range((popcount(now["all"]) + 7) // 8 * 8):
        fading, bit, accepted = work.fading[turn // 8], 1 << turn % 8, now["yes"] >> turn & 1
        later = (now["yes"] if accepted else now["all"] & ~now["yes"]) & -2 << turn
        left = leanings.misfit[accepted, popcount(later)] if noticed >> turn & 1 else 1.0
        for lower in range(bit):
            fading[bit + lower] = fading[lower] * left


@inline
def _fit(work: Workspace, wrong: int) -> float:
    """What is left of an idea's weight for misjudging these turns' cards."""
    left = 1.0
    for byte in range(4):
        left *= work.fading[byte, np.uint8(wrong >> 8 * byte & 255)]
    for byte in range(4, 8 if wrong >> 32 else 0):
        left *= work.fading[byte, np.uint8(wrong >> 8 * byte & 255)]
    return left


@inline
def _read(work: Workspace, literal: int) -> None:
    """Compute the masks of a literal and its opposite, once for each thought."""
    judging, scratch = work.fingerprints.evaluator.judging, work.masks.scratch
    if work.stamps[literal >> 1] != scratch.setting[0]["clock"]:
        work.stamps[literal >> 1] = scratch.setting[0]["clock"]
        wire, every = judging.wires[literal], work.masks.so_far[0]["all"]
        work.masks.allows[literal ^ 1] = ~surely(judging.circuit, scratch, wire) & every
        work.masks.allows[literal] = ~scratch.sure[wire ^ 1] & every


@inline
def _allowed(work: Workspace, conditions: Array, idea: int) -> int:
    """The turns whose card an idea accepts. It leaves the idea in `work.records[0]`."""
    spell(conditions, idea, work.records[0])
    for field in range(1, RECORD):
        _read(work, int(work.records[0, field]))
    return predicted(work.masks.allows, work.records[0])


@inline
def _weighed(work: Workspace, leanings: Leanings, idea: int) -> tuple[float, int]:
    """An idea's weight by its price and the feedback cards, and the turns whose card it misjudges."""
    wrong, form = _allowed(work, leanings.conditions, idea) ^ work.masks.so_far[0]["yes"], idea & 255
    price, terms = leanings.forms[form, 0], interactions(leanings.conditions, idea)
    for term in range(len(terms)):
        price += terms[term] * leanings.forms[form, 1 + term]
    for slot in range(SIZES[form]):
        price += leanings.prices[ROLE_OF[form, slot], part(idea, slot)]
    hits = record_hits(work.feedback, work.fingerprints.evaluator.written, work.records[0])
    weight = np.exp2(-price) / leanings.heed ** counted(work.feedback, hits)["surprises"]
    return weight * (price < UNTHINKABLE / 2), wrong


@helper
def _was_guessed(facts: Facts, work: Workspace, row: int) -> bool:
    """Whether the idea in `work.records[0]` behaves as a wrong guess at this table did."""
    any_guess = False
    for turn in range(facts.turns[row]):
        any_guess |= facts.guess[row, turn] >= 0
    return any_guess and is_refuted(facts, row, 0, behaviour_of(work.fingerprints, work.records[0]))


@inline
def _revise(
    facts: Facts, work: Workspace, leanings: Leanings, row: int, mind: Any, edits: int, key: int
) -> None:
    """Walk from the idea held, by Metropolis steps, and keep the best two ideas that are met."""
    current = drawn = mind["idea"]
    score, best, second, total = 0.0, -np.inf, -np.inf, 1.0
    mind["weight"], mind["rival_weight"], mind["rival"], mind["excused"] = 0, 0, drawn, 0
    for edit in range(edits + 1):
        if edit:
            drawn, total = _edited(work, leanings, current, score, mix(key, 2 * edit))
        if total == 0:
            continue
        weight, wrong = _weighed(work, leanings, drawn)
        own, mistakes = weight * _fit(work, wrong), popcount(wrong & mind["noticed"])
        merit = np.log2(weight) - UNTHINKABLE * mistakes
        if merit > best and not mistakes and _was_guessed(facts, work, row):  # which is slow to tell
            score = max(score, NEGLIGIBLE * own)
            continue
        if uniform(mix(key, 2 * edit + 1)) * (score + total) < total:
            current, score = drawn, own
        if merit > best:
            mind["rival"], mind["rival_weight"], second = mind["idea"], mind["weight"], best
            mind["idea"], mind["weight"], best = drawn, weight * (mistakes == 0), merit
        elif best > merit > second:
            mind["rival"], mind["rival_weight"], second = drawn, weight * (mistakes == 0), merit


@inline
def _kept(leanings: Leanings, idea: int, key: int) -> tuple[int, int, int]:
    """How many conditions an edit starts from, and those."""
    chance, size = uniform(key), SIZES[idea & 255]
    if chance < AFRESH:
        return 0, 0, 0
    if chance < AFRESH + UNPROMPTED or part(idea, 0) <= ALWAYS:
        role, rank, total = below(mix(key, 0), 2), 0, 0.0
        for other in range(min(UNPROMPTED_AMONG, leanings.order.shape[1])):
            total += leanings.weights[role, other]
            rank = other if uniform(mix(~key, other)) * total < leanings.weights[role, other] else rank
        return 1, leanings.order[role, rank], 0
    slot = below(mix(key, 0), size)
    return 1 + int(below(mix(key, 1), 3) < size - 1), part(idea, slot), part(idea, (slot + 1) % size)


@inline
def _edited(work: Workspace, leanings: Leanings, idea: int, score: float, key: int) -> tuple[int, float]:
    """Draw a neighbour of an idea whose `score` is known. Returns it, and the score of all the neighbours."""
    count, one, other = _kept(leanings, idea, key)
    conditions, allows, yes = leanings.conditions, work.masks.allows, work.masks.so_far[0]["yes"]
    drawn, total, least = idea, 0.0, NEGLIGIBLE * score
    depth = int(min(DEPTH * (1 if count else 8) / (1 - uniform(mix(key, 2))), leanings.order.shape[1]))
    for edit in EDITS:
        if edit[0] != count or (count and one <= ALWAYS):
            continue
        form, frame, shift, role = edit[1], idea_of(edit[1], 0, 0, 0), 0, 0
        own = leanings.forms[form]
        price = own[0] + min(own[2], 0.0) + min(own[3], 0.0)  # with any discount that its conditions may earn
        for slot in range(SIZES[form]):
            if edit[2 + slot] == NEW:
                shift, role = 16 * (slot + 1), ROLE_OF[form, slot]
            else:
                kept = other if edit[2 + slot] else one
                frame |= kept << 16 * (slot + 1)
                price += leanings.prices[ROLE_OF[form, slot], kept]
        # The new condition decides some turns. The others bound how well any choice of it can fit.
        if_true = _allowed(work, conditions, frame | (ALWAYS << shift if shift else 0))
        if_false = _allowed(work, conditions, frame | NEVER)
        most = np.exp2(-price)
        bound = most * _fit(work, (if_true ^ yes) & (if_false ^ yes))
        for rank in range(depth if shift else 1):
            literal, weight = leanings.literals[role, rank], leanings.weights[role, rank] if shift else 1.0
            if weight * bound <= least:
                break
            _read(work, int(literal))
            wrong = (allows[literal] & if_true | allows[literal ^ np.uint32(1)] & if_false) ^ yes
            if most * weight * _fit(work, wrong) < least:
                continue
            new = leanings.order[role, rank] if shift else 0
            if frame | new << shift == idea:
                continue
            if shift and count and (new <= ALWAYS or new >> 1 == one >> 1 or new >> 1 == other >> 1):
                continue
            weight = _weighed(work, leanings, frame | new << shift)[0] * _fit(work, wrong)
            key = mix(key, rank)
            drawn = frame | new << shift if uniform(key) * (total + weight) < weight else drawn
            total, least = total + weight, max(least, NEGLIGIBLE * weight)
    return drawn, total
