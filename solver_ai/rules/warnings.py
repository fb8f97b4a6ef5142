"""A rule's acceptance rate, and warnings that it plays badly: dead ends, lock-in, too strict or too loose.

`lint` reads them off the rule's automaton, which takes copies to be endless. `warnings_of` adds the one that
depends on the deck's real copies.
"""

from dataclasses import dataclass

import numpy as np

from ..cards.deck import Deck
from ..support.jit import Array, kernel
from ..support.randomness import below, mix
from .automaton import MAX_STEPS, REJECTED, START, UNEXPLORED, Exploration, explore, step_cost
from .bytecode import compiled
from .elements import conditions
from .machine import evaluate, stack_size, values_after
from .nodes import Node, Repeats, per_node
from .probes import sampled_walks
from .rule import Rule

DRAWS = 24
TOO_STRICT, TOO_LOOSE = 0.10, 0.85
SAMPLED_ROUNDS = 20_000
_EVERY_KIND = -1  # a word with all its bits set
WARNINGS = ("dead_end", "lock_in", "too_strict", "too_loose", "opening_clause")
RUNS_OUT = "runs_out"
TRAILS, HALF_A_ROUND = 16, 12
EARLY, STRANDED = 0.2, 0.4  # shares of the deck
_SAYS_AS_MUCH = {"dead_end", "lock_in", "too_strict"}


@dataclass(frozen=True)
class Lint:
    """A rule's acceptance rate and warnings, which are found without playing it."""

    acceptance_rate: float  # the expected share accepted of 24 draws made after the first accepted card
    warnings: tuple[str, ...]  # some of `WARNINGS`
    exact: bool  # False when there were too many states, and sampling stood in


def warnings_of(rule: Rule) -> tuple[str, ...]:
    """The codes of all a rule's warnings. The catalogue words each as `rules.warning_CODE`."""
    found = lint(rule).warnings
    if _SAYS_AS_MUCH.isdisjoint(found) and _runs_out(rule.node, rule.deck):
        return (*found, RUNS_OUT)
    return found


def is_plainly_playable(rule: Rule, cells: int) -> bool:
    """Whether a search of so many cells is enough to show that a rule has no warning."""
    explored = explore([rule.node], rule.deck, cells=cells)
    return (
        explored.complete
        and not _lint_explored(rule, explored).warnings
        and not _runs_out(rule.node, rule.deck)
    )


def lint(rule: Rule) -> Lint:
    """The rule's acceptance rate and warnings."""
    return _lint(rule.node, rule.deck)


@per_node
def _lint(node: Node, deck: Deck) -> Lint:
    return _lint_explored(Rule(node, deck), explore([node], deck))


def _lint_explored(rule: Rule, explored: Exploration) -> Lint:
    """The `Lint` of a rule whose trails have been explored already."""
    deck, following = rule.deck, explored.following
    dead_end = bool((following == REJECTED).all(axis=1).any())
    if explored.complete and deck.size > DRAWS:
        rate = _exact_rate(following, np.bincount(explored.kind_of, deck.copies) / deck.size)
    else:
        rounds = min(SAMPLED_ROUNDS, MAX_STEPS // (step_cost([rule.node], deck, DRAWS) * DRAWS) + 1)
        rate = sampled_rate(rule, rounds)
    if not explored.complete:
        dead_end = dead_end or any(not values[-1].any() for _, values in sampled_walks([rule.node], deck))
    found = {
        "dead_end": dead_end,
        "lock_in": (dead_end and len(following) > 1) or _locks_in(following),
        "too_strict": rate < TOO_STRICT - 1e-9,
        "too_loose": rate > TOO_LOOSE + 1e-9,
        "opening_clause": any(_singles_out_opening(part, deck) for part, _ in conditions(rule.node)),
    }
    return Lint(round(rate, 12), tuple(code for code in WARNINGS if found[code]), explored.complete)


def sampled_rate(rule: Rule, rounds: int) -> float:
    """The acceptance rate over so many seeded rounds."""
    deck, cards = rule.deck, np.arange(len(rule.deck.cards))
    openers = np.repeat(cards, deck.copies * rule.accepted_after(np.zeros(0)))
    return _sampled_rate(rule.code, deck.table, openers, np.repeat(cards, deck.copies), rounds)


def _singles_out_opening(condition: Node, deck: Deck) -> bool:
    if condition.reads != {"position"} or isinstance(condition, Repeats):
        return False
    lengths = np.arange(min(deck.size, 64))
    trails = np.zeros((len(lengths), len(lengths)), np.uint8)
    values = values_after(compiled(condition), deck.table[:, :1].copy(), trails, lengths)[:, 0]
    return bool((values[1:] != values[0]).all())


@kernel
def _exact_rate(following: Array, chances: Array) -> float:
    """The acceptance rate, by a Markov chain on [state, kind] `following`, with [kind] `chances`."""
    mass = np.zeros((DRAWS + 2, len(following)))  # [draw, state] the chance of being there
    opening = accepted = 0.0
    for kind in range(len(chances)):
        if following[START, kind] >= 0:
            mass[0, following[START, kind]] += chances[kind]
            opening += chances[kind]
    for draw in range(DRAWS):
        for state in range(len(following)):
            if mass[draw, state] > 0:
                for kind in range(len(chances)):
                    share, after = mass[draw, state] * chances[kind], following[state, kind]
                    accepted += share * (after != REJECTED)
                    mass[draw + 1, after if after >= 0 else state] += share
    return accepted / DRAWS / opening if opening else 0.0


@kernel
def _sampled_rate(code: Array, table: Array, openers: Array, cards: Array, rounds: int) -> float:
    """The acceptance rate, by Monte Carlo. `openers` and `cards` are [copy]: those that may open, and all."""
    stack = np.empty(stack_size(code), np.int64)
    trail = np.empty(DRAWS + 1, np.uint8)
    accepted = 0
    for number in range(rounds if len(openers) else 0):
        key, length = mix(0, number), 1
        trail[0] = openers[below(key, len(openers))]
        for draw in range(DRAWS):
            trail[length] = cards[below(mix(key, draw), len(cards))]
            length += evaluate(code, table, trail, length, trail[length], stack) != 0
        accepted += length - 1
    return accepted / (rounds * DRAWS)


@kernel
def _locks_in(following: Array) -> bool:
    """Whether from some state there is no way to a card that is accepted from the start."""
    states, kinds = following.shape
    words = (kinds + 63) // 64  # of a set of kinds, one bit for each
    ahead = np.zeros((states, words), np.int64)  # [state, word] the kinds that may yet be accepted
    anywhere = np.zeros(words, np.int64)  # [word] the kinds that some state accepts
    changed = True
    while changed:
        changed = False
        for state in range(states - 1, -1, -1):
            for kind in range(kinds):
                after = following[state, kind]
                for word in range(words if after != REJECTED else 0):
                    own = 1 << (kind & 63) if word == kind >> 6 else 0
                    anywhere[word] |= own if after >= 0 else 0
                    reachable = _EVERY_KIND if after == UNEXPLORED else own | ahead[after, word]
                    gained = reachable & ~ahead[state, word]
                    ahead[state, word] |= gained
                    changed |= gained != 0
    for state in range(states):
        for word in range(words):
            if anywhere[word] & ~ahead[state, word]:
                return True
    return False


def _runs_out(node: Node, deck: Deck) -> bool:
    """Whether most main trails, laid from the deck's own copies, soon leave next to nothing that fits.

    That is: so few copies fit that all could be on the table by then, and a hand will seldom hold one.
    """
    longest = min(HALF_A_ROUND, deck.size // 2)
    code, copies, rng = compiled(node), np.array(deck.copies), np.random.default_rng(0)
    trails, left = np.zeros((TRAILS, longest + 1), np.uint8), np.tile(copies, (TRAILS, 1))
    stuck, rows = np.zeros(TRAILS, bool), np.arange(TRAILS)
    ever_fitted = np.zeros(len(copies), bool)
    for length in range(longest + 1):
        fits = values_after(code, deck.table, trails, np.full(TRAILS, length)) != 0  # [trail, card]
        playable = np.cumsum(fits * left, axis=1)
        stuck |= playable[:, -1] == 0
        scarce = (fits @ copies <= length) & (playable[:, -1] < TOO_STRICT * (deck.size - length))
        ever_fitted |= fits.any(axis=0)
        # Any rule uses up its part of a small deck. That is a fault if it comes early, or strands cards.
        at_fault = (length <= EARLY * deck.size) | ((left * ~fits) @ ever_fitted > STRANDED * deck.size)
        if ((stuck | scarce) & at_fault).mean() > 0.5:
            return True
        trails[:, length] = (playable > rng.random((TRAILS, 1)) * playable[:, -1:]).argmax(axis=1)
        left[rows, trails[:, length]] -= ~stuck
    return False
