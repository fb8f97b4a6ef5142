"""Choosing a guide's new rules: readable, varied, and a third in each tier as rated by play.

The box edition's candidates are plain rules, and the study edition's come from the generating Master.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice

import numpy as np

from ..cards.deck import Deck
from ..masters.generator import checked_seed, invented_rules
from ..rules import nodes as n
from ..rules.rule import Rule
from ..rules.warnings import lint
from ..runs.runner import Progress
from ..studies.difficulty_model import predict_difficulty
from ..studies.panel import TIERS, tier_of
from ..studies.ratings import PRECISION, Rating
from ..support.errors import InputError
from ..support.messages import LANGUAGES
from ..words.describe.sentences import state
from .edits import means, stock_sentence
from .families import family_of, gist_of, needs_arithmetic, outline_of
from .hint_check import HintCheck
from .plain_rules import plain_rules

GUIDE_TIERS = ("easy", "medium", "hard")
SPARE, MOST_PASSES = 1.3, 5  # a pass rates 1.3 times the rules that a tier still lacks
GENERATED_PER_RULE, FEWEST_GENERATED = 20, 200  # three times as many give rules that are no easier to read
TRIED_PER_RULE, FEWEST_TRIED, TWINS_TRIED = 5, 30, 3  # plain rules that get a short trial
TRIAL_PRECISION = 100.0  # so loose that the panel's first rounds meet it
RULES_PER_SUM = 10  # in the box, at most one rule in so many needs arithmetic
USUALLY, AT_ONCE = (
    0.5,
    4,
)  # for the box: the least chance of a solution, and the cards by which it is too soon
# Costs, which only rank candidates against each other. A plain rule also costs its bits.
WORD, BRACKET, WHIM = 0.6, 12, 3  # the last is the most that is added at random, so that seeds differ
ROUNDABOUT, ATTRIBUTE_TWICE, NEARLY_IDLE = 20, 8, 20
RECALL = {"prev2": 5, "prev3": 13, "trail": 8}  # for looking far back
SAME_KIND = {family_of: 5, gist_of: 15, outline_of: 40}  # for each rule already picked that shares one
SAME_ELEMENT = 1.5
Rater = Callable[..., Sequence[Rating]]  # `rate`, with the game already given


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule that might go in the guide."""

    rule: Rule
    cost: float  # how much of a chore it is to read and to judge
    tier: str = ""  # the tier that it is expected to get
    trial: Rating | None = None  # an earlier rating, perhaps rough

    @cached_property
    def likenesses(self) -> dict[object, float]:
        """What the rule may share with other entries, and what each such entry adds to its cost."""
        elements: dict[object, float] = {e.signature | 1: SAME_ELEMENT for e in self.rule.elements}
        return elements | {(kind, kind(self.rule)): cost for kind, cost in SAME_KIND.items()}


def choose(
    edition: str, count: int, deck: Deck, seed: int, rate: Rater, progress: Progress | None = None
) -> list[Rating]:
    """The ratings of `count` new rules, easiest first. Where a tier has too few, the others fill in."""
    report = progress or (lambda done, total: None)
    report(0, count)
    is_box, seed = edition == "box", checked_seed(seed)
    waiting = (
        _plain_candidates(count, deck, seed, rate) if is_box else _generated_candidates(count, deck, seed)
    )
    shares = Counter(GUIDE_TIERS[place % len(GUIDE_TIERS)] for place in range(count))
    fit: dict[Candidate, Rating] = {}
    found = Counter[str]()
    for _ in range(MOST_PASSES if len(waiting) >= count else 0):
        batch: list[Candidate] = []
        for tier, lacking in (shares - found).items():
            batch += _varied([c for c in waiting if c.tier == tier], int(SPARE * lacking) + 1, [*fit, *batch])
        lacking = int(SPARE * (count - len(fit))) - len(batch)
        batch += _varied([c for c in waiting if c not in batch], lacking, [*fit, *batch])
        if not batch:
            break
        waiting = [candidate for candidate in waiting if candidate not in batch]
        for candidate, rating in _rated(batch, rate).items():
            is_playable = rating.in_reach and not rating.warnings and rating.tier in GUIDE_TIERS
            if is_playable and (_suits_the_box(rating) or not is_box):
                fit[candidate] = rating
                found[rating.tier] += 1
        report((found & shares).total(), count)
    if len(fit) < count:
        raise InputError.of("guidebook.too_few_found", count=count)
    chosen: list[Candidate] = []
    for tier, share in shares.items():
        chosen += _varied([c for c, rating in fit.items() if rating.tier == tier], share, chosen)
    chosen += _varied([c for c in fit if c not in chosen], count - len(chosen), chosen)
    return _in_order([fit[candidate] for candidate in chosen])


def _varied(pool: list[Candidate], count: int, beside: Sequence[Candidate]) -> list[Candidate]:
    """Greedily pick `count` cheap candidates. Each costs more for what it shares with those picked before."""
    used, pool, chosen = Counter(key for c in beside for key in c.likenesses), list(pool), list[Candidate]()
    while pool and len(chosen) < count:
        best = min(pool, key=lambda c: c.cost + sum(used[key] * cost for key, cost in c.likenesses.items()))
        pool.remove(best)
        chosen.append(best)
        used.update(best.likenesses.keys())
    return chosen


def _rated(batch: list[Candidate], rate: Rater) -> dict[Candidate, Rating]:
    """Each candidate's full rating. A trial that is precise enough is kept: it would meet the same deals."""
    ratings = {c: c.trial for c in batch if c.trial and np.ptp(c.trial.difficulty_ci) <= 2 * PRECISION}
    if rough := [c for c in batch if c not in ratings]:
        ratings.update(zip(rough, rate([c.rule for c in rough]), strict=True))
    return {c: ratings[c] for c in batch}


def _in_order(ratings: Sequence[Rating]) -> list[Rating]:
    """Sort by difficulty, but keep two rules of one family apart where their tier allows."""
    waiting, ordered = sorted(ratings, key=lambda rating: rating.difficulty), list[Rating]()
    while waiting:
        last = family_of(ordered[-1].rule) if ordered else ""
        unlike = (r for r in waiting if r.tier == waiting[0].tier and family_of(r.rule) != last)
        ordered.append(next(unlike, waiting[0]))
        waiting = [rating for rating in waiting if rating is not ordered[-1]]
    return ordered


def _reading_cost(rule: Rule) -> float:
    """The cost of a rule's sentence: the mean over the languages, so that all get the same rules."""
    said = " ".join(stock_sentence(rule, lang) for lang in LANGUAGES)
    return (WORD * len(said.split()) + BRACKET * said.count("(")) / len(LANGUAGES)


def _generated_candidates(count: int, deck: Deck, seed: int) -> list[Candidate]:
    """The generating Master's rules, each with the tier that the difficulty model predicts."""
    generated = islice(invented_rules(deck, seed), max(GENERATED_PER_RULE * count, FEWEST_GENERATED))
    rules = [rule for _, rule in generated]
    shortest: dict[int, int] = {}  # a condition's signature to the fewest letters that say it
    for element in (element for rule in rules for element in rule.elements):
        letters = len(state(element.condition, deck, "en"))
        shortest[element.signature] = min(letters, shortest.get(element.signature, letters))
    return [
        Candidate(rule, _reading_cost(rule) + _awkwardness(rule, shortest), tier_of(difficulty))
        for rule, difficulty in zip(rules, predict_difficulty(rules), strict=True)
    ]


def _awkwardness(rule: Rule, shortest: dict[int, int]) -> float:
    """The cost of faults that only generated rules have. `shortest` is each condition's fewest letters."""
    deck, elements = rule.deck, rule.elements
    # `a heart or a diamond` is a roundabout way to say `red`, as a pattern of two is to say `alternate`.
    roundabout = any(len(state(e.condition, deck, "en")) > shortest[e.signature] + 8 for e in elements)
    patterns = ([v.number for v in part.pattern] for part in rule.node.walk() if isinstance(part, n.Repeats))
    roundabout |= any(len(p) == 2 or p == p[k:] + p[:k] for p in patterns for k in range(1, len(p)))
    # Two conditions on one attribute are mostly a simpler rule in disguise.
    sources = [deck.attributes[name].source or name for e in elements for name in e.attributes - {"position"}]
    twice = isinstance(rule.node, n.And | n.Or) and len(set(sources)) < len(sources)
    # A condition that nearly every card meets is found by luck, not by thought.
    parts = rule.node.parts if isinstance(rule.node, n.And) else ()
    idle = any("too_loose" in lint(Rule(part, deck)).warnings for part in parts)
    recall = sum(RECALL.get(card, 0) for card in rule.node.reads)
    return recall + ROUNDABOUT * roundabout + ATTRIBUTE_TWICE * twice + NEARLY_IDLE * idle


def _plain_candidates(count: int, deck: Deck, seed: int, rate: Rater) -> list[Candidate]:
    """Distinct plain rules whose hints help, each with the tier that a short trial gives it."""
    rng = np.random.default_rng(seed)
    pool = [
        Candidate(rule, bits + _reading_cost(rule) + WHIM * rng.random())
        for rule, bits in plain_rules(deck).items()
    ]
    sums = sorted((c for c in pool if needs_arithmetic(c.rule)), key=lambda c: c.cost)
    pool = [c for c in pool if c not in sums[count // RULES_PER_SUM :]]
    if len(pool) < count:
        raise InputError.of("guidebook.too_few_found", count=count)
    twins = _ranks(pool, outline_of)
    few_twins = max(sum(rank <= TWINS_TRIED for rank in twins.values()), 2 * count)
    pool = sorted(twins, key=twins.__getitem__)[:few_twins]
    # Rules that are hard and yet usually solved are rare, and the difficulty model is too rough to find them.
    check, tried = HintCheck(deck), _varied(pool, max(TRIED_PER_RULE * count, FEWEST_TRIED), [])
    tried = [c for c in tried if check.is_sound(c.rule)]
    trials = zip(tried, rate([c.rule for c in tried], precision=TRIAL_PRECISION), strict=True)
    pool = [replace(c, tier=trial.tier, trial=trial) for c, trial in trials if _suits_the_box(trial)]
    # Reading a sentence back is slow and seldom fails, so only the finalists' are read.
    reads_back = cache(_reads_back)
    while True:
        finalists = _most_distinct(pool, count + count // 4)
        if not (misread := [c for c in finalists if not reads_back(c.rule)]):
            return finalists
        pool = [c for c in pool if c not in misread]


def _suits_the_box(rating: Rating) -> bool:
    """Whether a rule is usually solved but not at once, and needs no arithmetic if it is easy."""
    if rating.tier == "easy" and needs_arithmetic(rating.rule):
        return False
    return rating.solve_rate.mean >= USUALLY and (rating.median_cards or 0) > AT_ONCE


def _reads_back(rule: Rule) -> bool:
    return all(means(stock_sentence(rule, lang), rule, lang) for lang in LANGUAGES)


def _most_distinct(candidates: list[Candidate], enough: int) -> list[Candidate]:
    """One candidate of each gist. To have `enough`, others come back: the easier first, and twins last."""
    twins = _ranks(candidates, outline_of)
    gists = _ranks([c for c in twins if twins[c] == 1], gist_of)
    ranked = sorted(twins, key=lambda c: (gists.get(c) != 1, twins[c], TIERS[c.tier], gists.get(c, 0)))
    return ranked[: max(sum(rank == 1 for rank in gists.values()), enough)]


def _ranks(candidates: list[Candidate], kind: Callable[[Rule], object]) -> dict[Candidate, int]:
    """Each candidate's rank among those of its `kind`, from 1: the scarcest tier first, then the cheapest."""
    tiers, seen, ranks = Counter(c.tier for c in candidates), Counter[object](), {}
    for candidate in sorted(candidates, key=lambda c: (tiers[c.tier], c.cost)):
        seen[key := kind(candidate.rule)] += 1
        ranks[candidate] = seen[key]
    return ranks
