"""Choosing rules that a family would enjoy."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...cards.deck import Deck
from ...game.master import NamedRule
from ...masters.generator import checked_seed, has_idle_part
from ...rules.rule import Rule
from ...rules.warnings import lint, warnings_of
from ...runs.runner import Progress
from ...studies.panel import TIERS
from ...studies.ratings import Rating
from ...support.errors import InputError
from ...support.messages import LANGUAGES
from ..edits import means, stock_sentence
from ..selection import Candidate, Rater, choose_among, varied
from .entries import opens_freely
from .families import family_of, gist_of, needs_arithmetic, outline_of
from .ideas import ideas
from .listening import Listener

LEAST_ACCEPTED, MOST_ACCEPTED = 0.20, 0.65
ONE_BREATH = 26  # words
USUALLY, AT_ONCE = 0.5, 4  # the least chance of a solution, and the cards by which one is too soon
RULES_PER_SUM = 10
TWINS_TRIED = 3
TRIED_PER_RULE, FEWEST_TRIED, ROUGHLY = 5, 30, 100.0  # a first trial, at a precision that one wave meets
# Costs, which only rank candidates against each other.
BIT, WORD, BRACKET, WHIM = 1.0, 0.6, 12, 3
SAME_FAMILY, SAME_GIST, SAME_OUTLINE, SAME_ELEMENT = 5, 15, 40, 1.5


def choose(count: int, deck: Deck, seed: int, rate: Rater, progress: Progress | None = None) -> list[Rating]:
    """`count` rules, a third for each level where the deck allows, in the booklet's order."""
    if progress:
        progress(0, count)
    known, rng = _playable_ideas(deck), np.random.default_rng(checked_seed(seed))
    candidates = []
    for rule in filter(_is_plain, known):
        cost = BIT * known[rule] + _cost_of_saying(rule) + WHIM * rng.random()
        candidates.append(Candidate(NamedRule(rule.text, rule), "", cost, _likenesses(rule)))
    sums = sorted((c for c in candidates if needs_arithmetic(c.named.rule)), key=lambda c: c.cost)
    candidates = [c for c in candidates if c not in sums[count // RULES_PER_SUM :]]
    if len(candidates) < count:
        raise InputError.of("guidebook.too_few_found", count=count)
    # Rules that are hard and yet usually solved are rare, and the difficulty model is too rough to find them.
    tried = varied(
        _without_twins(candidates, TWINS_TRIED, 2 * count), max(TRIED_PER_RULE * count, FEWEST_TRIED), []
    )
    listener = Listener(deck)
    tried = [c for c in tried if listener.help_from_hints(c.named.rule, seed).is_sound]
    trials = zip(tried, rate([c.named for c in tried], precision=ROUGHLY), strict=True)
    promising = [replace(c, predicted=r.tier, trial=r) for c, r in trials if _plays_well(r)]
    leaders = _leaders(promising, count + count // 4)
    return _in_order(choose_among(leaders, count, rate, progress, is_fit=_plays_well))


def _without_twins(candidates: list[Candidate], most: int, enough: int) -> list[Candidate]:
    """At most so many of one outline, unless it takes more to have `enough`."""
    ranks = _ranks(candidates, outline_of)
    within = sum(rank <= most for rank in ranks.values())
    return sorted(ranks, key=ranks.__getitem__)[: max(within, enough)]


def _leaders(candidates: list[Candidate], enough: int) -> list[Candidate]:
    """The most distinct of those that read back. Reading is slow and seldom fails, so it comes last."""
    reads_back = cache(_reads_back)
    while True:
        leaders = _most_distinct(candidates, enough)
        if not (misread := [c for c in leaders if not reads_back(c.named.rule)]):
            return leaders
        candidates = [c for c in candidates if c not in misread]


def _most_distinct(candidates: list[Candidate], enough: int) -> list[Candidate]:
    """One of each gist. To have `enough`, others come back: twins last, and the easier before the harder."""
    twins = _ranks(candidates, outline_of)
    gists = _ranks([c for c in twins if twins[c] == 1], gist_of)
    ranked = sorted(twins, key=lambda c: (gists.get(c) != 1, twins[c], TIERS[c.predicted], gists.get(c, 0)))
    return ranked[: max(sum(rank == 1 for rank in gists.values()), enough)]


def _ranks(candidates: list[Candidate], kind: Callable[[Rule], object]) -> dict[Candidate, int]:
    """Each one's place among those of its kind, from 1: the scarcest level's first, then the cheapest."""
    levels, seen, ranks = Counter(c.predicted for c in candidates), Counter[object](), {}
    for candidate in sorted(candidates, key=lambda c: (levels[c.predicted], c.cost)):
        seen[key := kind(candidate.named.rule)] += 1
        ranks[candidate] = seen[key]
    return ranks


def _playable_ideas(deck: Deck) -> dict[Rule, float]:
    """The ideas that draw no warning, with their description lengths."""
    return {rule: bits for rule, bits in ideas(deck).items() if not warnings_of(rule)}


def _is_plain(rule: Rule) -> bool:
    if not LEAST_ACCEPTED <= lint(rule).acceptance_rate <= MOST_ACCEPTED or has_idle_part(rule):
        return False
    if rule.node.reads - {"card", "position"} and not opens_freely(rule):
        return False
    return all(len(stock_sentence(rule, lang).split()) <= ONE_BREATH for lang in LANGUAGES)


def _cost_of_saying(rule: Rule) -> float:
    """Both languages count, so that both get the same rules."""
    said = " ".join(stock_sentence(rule, lang) for lang in LANGUAGES)
    return (WORD * len(said.split()) + BRACKET * said.count("(")) / len(LANGUAGES)


def _likenesses(rule: Rule) -> dict[object, float]:
    elements: dict[object, float] = {element.signature | 1: SAME_ELEMENT for element in rule.elements}
    kinds = {family_of: SAME_FAMILY, gist_of: SAME_GIST, outline_of: SAME_OUTLINE}
    return elements | {(kind, kind(rule)): cost for kind, cost in kinds.items()}


def _reads_back(rule: Rule) -> bool:
    return all(means(stock_sentence(rule, lang), rule, lang) for lang in LANGUAGES)


def _plays_well(rating: Rating) -> bool:
    if rating.tier == "easy" and needs_arithmetic(rating.rule):
        return False
    return rating.solve_rate.mean >= USUALLY and (rating.median_cards or 0) > AT_ONCE


def _in_order(ratings: Sequence[Rating]) -> list[Rating]:
    """Easiest first, but a rule waits while it is of the same family as the one before."""
    waiting, ordered = sorted(ratings, key=lambda rating: rating.difficulty), list[Rating]()
    while waiting:
        last = family_of(ordered[-1].rule) if ordered else ""
        unlike = (r for r in waiting if r.tier == waiting[0].tier and family_of(r.rule) != last)
        ordered.append(next(unlike, waiting[0]))
        waiting = [rating for rating in waiting if rating is not ordered[-1]]
    return ordered
