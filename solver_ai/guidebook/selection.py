"""Choosing the guide's rules: many are screened by the difficulty model, and the best of them are played."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..cards.deck import Deck
from ..game.master import NamedRule
from ..masters.generator import checked_seed, invented_rules
from ..rules import nodes as n
from ..rules.rule import Rule
from ..rules.warnings import lint
from ..runs.runner import Progress
from ..studies.difficulty_model import predict_difficulty, shape_of
from ..studies.panel import tier_of
from ..studies.ratings import PRECISION, Rating
from ..support.errors import InputError
from ..words.describe.sentences import state

GUIDE_TIERS = ("easy", "medium", "hard")
CANDIDATES_PER_RULE, FEWEST_CANDIDATES = 20, 200  # three times as many give rules that are no easier to read
SPARE, MOST_PASSES = 1.3, 5  # play so many times the rules that a tier lacks, at most so often
# Costs, which only rank candidates against each other.
BRACKET, ROUNDABOUT, ATTRIBUTE_TWICE, NEARLY_IDLE = 30, 60, 25, 60
RECALL = {"prev2": 15, "prev3": 40, "trail": 25}  # of cards far back
LONG, LETTER = 100, 0.4  # up to this length, a letter costs only this much
SAME_SHAPE, SAME_IDEA, SAME_ELEMENT = 14, 30, 7
Rater = Callable[..., Sequence[Rating]]  # `rate`, with the game already given


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule that might go in the guide."""

    named: NamedRule
    predicted: str  # its tier
    cost: float  # how much of a chore it is to read and to run
    likenesses: dict[object, float]  # what it may share with other entries, and the cost each time
    trial: Rating | None = None  # an earlier rating, perhaps rough


def choose(count: int, deck: Deck, seed: int, rate: Rater, progress: Progress | None = None) -> list[Rating]:
    """`count` of the generating Master's rules, for the study edition."""
    if progress:
        progress(0, count)
    candidates = _candidates(deck, seed, max(CANDIDATES_PER_RULE * count, FEWEST_CANDIDATES))
    return choose_among(candidates, count, rate, progress)


def choose_among(
    waiting: list[Candidate],
    count: int,
    rate: Rater,
    progress: Progress | None = None,
    is_fit: Callable[[Rating], bool] = bool,
) -> list[Rating]:
    """`count` rules in reach, a third for each tier. A tier that the deck can't fill yields to the others.

    A rule stays only if its rating `is_fit`.
    """
    report = progress or (lambda done, total: None)
    shares = {tier: len(range(place, count, len(GUIDE_TIERS))) for place, tier in enumerate(GUIDE_TIERS)}
    fit: dict[Candidate, Rating] = {}
    for _ in range(MOST_PASSES if len(waiting) >= count else 0):
        found, batch = Counter(rating.tier for rating in fit.values()), list[Candidate]()
        for tier, share in shares.items():
            wanted = int(SPARE * (share - found[tier])) + 1 if found[tier] < share else 0
            batch += varied([c for c in waiting if c.predicted == tier], wanted, [*fit, *batch])
        lacking = int(SPARE * (count - len(fit))) - len(batch)
        batch += varied([c for c in waiting if c not in batch], lacking, [*fit, *batch])
        if not batch:
            break
        waiting = [candidate for candidate in waiting if candidate not in batch]
        for candidate, rating in _rated(batch, rate).items():
            if rating.in_reach and not rating.warnings and rating.tier in shares and is_fit(rating):
                fit[candidate] = rating
        report(sum((Counter(rating.tier for rating in fit.values()) & Counter(shares)).values()), count)
    if len(fit) < count:
        raise InputError.of("guidebook.too_few_found", count=count)
    chosen: list[Candidate] = []
    for tier, share in shares.items():
        chosen += varied([c for c, rating in fit.items() if rating.tier == tier], share, chosen)
    chosen += varied([c for c in fit if c not in chosen], count - len(chosen), chosen)
    return [fit[candidate] for candidate in chosen]


def _rated(batch: list[Candidate], rate: Rater) -> dict[Candidate, Rating]:
    """Every rating meets the same deals, so a trial that was precise enough would only be played again."""
    ratings = {c: c.trial for c in batch if c.trial and np.ptp(c.trial.difficulty_ci) <= 2 * PRECISION}
    if rough := [c for c in batch if c not in ratings]:
        ratings.update(zip(rough, rate([c.named for c in rough]), strict=True))
    return {c: ratings[c] for c in batch}


def _candidates(deck: Deck, seed: int, count: int) -> list[Candidate]:
    rules = list(islice(invented_rules(deck, checked_seed(seed)), count))
    plainest: dict[int, int] = {}  # a condition's meaning to the fewest letters that say it
    for _, rule in rules:
        for element in rule.elements:
            letters = len(state(element.condition, deck, "en"))
            plainest[element.signature] = min(letters, plainest.get(element.signature, letters))
    return [
        Candidate(named, tier_of(difficulty), _cost(named.rule, plainest), _likenesses(named.rule))
        for named, difficulty in zip(rules, predict_difficulty(rules), strict=True)
    ]


def _cost(rule: Rule, plainest: dict[int, int]) -> float:
    """Both languages count, so that both get the same rules."""
    said = rule.describe("en") + rule.describe("pt")
    # `a heart or a diamond` is a roundabout way to say `red`.
    roundabout = any(
        len(state(e.condition, rule.deck, "en")) > plainest[e.signature] + 8 for e in rule.elements
    )
    patterns = ([v.number for v in part.pattern] for part in rule.node.walk() if isinstance(part, n.Repeats))
    roundabout |= any(p == p[k:] + p[:k] for p in patterns for k in range(1, len(p)))
    roundabout |= any(isinstance(part, n.Repeats) and len(part.pattern) == 2 for part in rule.node.walk())
    # Two conditions on one attribute are mostly a simpler rule in disguise.
    sources = [
        rule.deck.attributes[name].source or name
        for e in rule.elements
        for name in e.attributes - {"position"}
    ]
    twice = isinstance(rule.node, n.And | n.Or) and len(set(sources)) < len(sources)
    # A condition that nearly every card meets is found by luck, not by thought.
    parts = rule.node.parts if isinstance(rule.node, n.And) else ()
    idle = any("too_loose" in lint(Rule(part, rule.deck)).warnings for part in parts)
    letters = len(said) / 2
    reading = LETTER * letters + max(letters - LONG, 0) + BRACKET * said.count("(") / 2
    recall = sum(RECALL.get(card, 0) for card in rule.node.reads)
    return reading + recall + ROUNDABOUT * roundabout + ATTRIBUTE_TWICE * twice + NEARLY_IDLE * idle


def _likenesses(rule: Rule) -> dict[object, float]:
    shape, attributes = shape_of(rule), frozenset(name for e in rule.elements for name in e.attributes)
    elements: dict[object, float] = {element.signature | 1: SAME_ELEMENT for element in rule.elements}
    return elements | {shape: SAME_SHAPE, (shape, attributes): SAME_IDEA}


def varied(pool: list[Candidate], count: int, beside: Sequence[Candidate]) -> list[Candidate]:
    """The cheapest `count`, each costing more for whatever it shares with those before it."""
    used, pool, chosen = Counter(key for c in beside for key in c.likenesses), list(pool), list[Candidate]()
    while pool and len(chosen) < count:
        best = min(pool, key=lambda c: c.cost + sum(used[key] * cost for key, cost in c.likenesses.items()))
        pool.remove(best)
        chosen.append(best)
        used.update(best.likenesses.keys())
    return chosen
