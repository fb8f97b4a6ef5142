"""The rule generator: seeded samples from the prior's grammar, filtered to be playable and distinct."""

import hashlib
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

import numpy as np

from ..cards.deck import Deck
from ..game.master import NamedRule
from ..prior.conditions import Conditions
from ..prior.grammar import Grammar, forms_of
from ..prior.productions import BODY, TEST
from ..rules import nodes as n
from ..rules.nodes import Node
from ..rules.rule import Rule
from ..rules.warnings import TOO_LOOSE, TOO_STRICT, is_plainly_playable, sampled_rate
from ..support.errors import InputError
from .rule_files import MAX_RULES, LazyRules

SUBJECTS, WORDINGS, MOST_REWORDING_BITS = 40, 1_000, 18.0  # limits on what counts as a familiar wording
MOST_TRIES = 5_000  # in a row without a new rule, before the deck is taken to have no more
FIRST_TRIES, FEWEST_FOUND = 1_000, 10  # give up early on a deck whose first samples yield so few rules
ROUGH_ROUNDS, ROUGHNESS = 200, 0.05  # the size and margin of a quick estimate of the acceptance rate
MOST_CELLS = 250_000  # states times kinds of card; two whole cards of the standard deck take 143,000
MOST_BITS = 26.0  # a round's cards can't tell a longer rule from its rivals


def invented_rules(deck: Deck, seed: int, excluded: Container = ()) -> Iterator[NamedRule]:
    """A seed's stream of rules with no warnings and distinct behaviours. It ends if the deck runs out."""
    grammar, rng, texts, behaviours, tries = Grammar(), np.random.default_rng(seed), set[str](), set[int](), 0
    drawn = found = 0
    while (tries := tries + 1) <= MOST_TRIES:
        if (drawn := drawn + 1) > FIRST_TRIES and found < FEWEST_FOUND:
            return
        rule = grammar.sample(rng, deck, most_bits=MOST_BITS)
        if rule.text in texts:
            continue
        texts.add(rule.text)
        if "card" not in rule.node.reads or _remembers_too_much(rule):
            continue
        # The exact check can take a second on a deck of many values, where most rules are far off.
        if not TOO_STRICT - ROUGHNESS < sampled_rate(rule, ROUGH_ROUNDS) < TOO_LOOSE + ROUGHNESS:
            continue
        rule = Rule(reworded(rule.node, forms_of(deck, grammar.weights).conditions), deck)
        if rule.fingerprint in behaviours or has_idle_part(rule):
            continue
        behaviours.add(rule.fingerprint)
        if is_plainly_playable(rule, MOST_CELLS):
            tries, found = 0, found + 1
            if rule not in excluded:
                yield NamedRule("rule-" + hashlib.sha256(rule.text.encode()).hexdigest()[:8], rule)


class GeneratedList(LazyRules):
    """The first `count` rules of a seed, each generated when first wanted. The `first` are made at once."""

    def __init__(self, count: int, seed: int, deck: Deck, first: int = 0, excluded: Container = ()) -> None:
        self._count, self._stream = checked_count(count), invented_rules(deck, seed, excluded)
        self._made: list[NamedRule] = []
        self._rule(min(max(first, FEWEST_FOUND), count) - 1)  # refuse a poor deck however short the run

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)  # a generator can't be pickled

    def _rule(self, place: int) -> NamedRule:
        self._made += islice(self._stream, max(place + 1 - len(self._made), 0))
        if len(self._made) <= place:
            raise InputError.of("masters.too_few_rules", found=len(self._made), count=self._count)
        return self._made[place]


def generate_rules(count: int, seed: int, deck: Deck, excluded: Container = ()) -> list[NamedRule]:
    """The first `count` rules that a seed generates."""
    return GeneratedList(count, seed, deck, excluded=excluded)[:]


def checked_count(count: int) -> int:
    """Return a number of rules to generate, or refuse one that is out of range."""
    if not 1 <= count <= MAX_RULES:
        raise InputError.of("masters.bad_count", most=MAX_RULES, count=count)
    return count


def checked_seed(seed: int) -> int:
    """Return a seed, or refuse one that doesn't fit the 63 bits of a random key."""
    if not 0 <= seed < 2**63:
        raise InputError.of("masters.bad_seed", seed=seed)
    return seed


def _remembers_too_much(rule: Rule) -> bool:
    """Whether a rule looks far back in several ways. No table could follow it, and linting it is slow."""
    far = rule.node.reads - {"card", "prev"}
    if "trail" in far:
        tallies = (part for part in rule.node.walk() if isinstance(part, n.Tally))
        if any(tally.name == "count" and "card" in tally.reads for tally in tallies):
            return True
    alone = not isinstance(rule.node, n.And | n.Or | n.If | n.Case)
    return not alone and (len(far) > 1 or "prev3" in far)


def has_idle_part(rule: Rule) -> bool:
    """Whether the rule behaves the same with one of its parts cut away."""
    return any(Rule(shorter, rule.deck).fingerprint == rule.fingerprint for shorter in _shortened(rule.node))


def _shortened(node: n.Node) -> Iterator[n.Node]:
    if isinstance(node, n.And | n.Or):
        for place, part in enumerate(node.parts):
            others = node.parts[:place] + node.parts[place + 1 :]
            yield type(node)(others) if len(others) > 1 else others[0]
            yield from (type(node)((*others, shorter)) for shorter in _shortened(part))
    elif isinstance(node, n.If | n.Case):
        yield from node.parts[1:]
        for place, constant in product(range(1, len(node.parts)), (n.TRUE, n.FALSE)):
            if node.parts[place] is not constant:
                yield node.with_parts([*node.parts[:place], constant, *node.parts[place + 1 :]])


def reworded(tree: Node, conditions: Conditions) -> Node:
    """Reword each condition as a person would: `card.rank == king` for `card.rank % 13 == 0`.

    Sameness is judged on the deck's sample of situations, so the result isn't proven equivalent.
    """
    if isinstance(tree, n.And | n.Or | n.If | n.Case):
        tree = tree.with_parts([reworded(part, conditions) for part in tree.parts])
    if isinstance(tree, n.Constant) or not tree.is_condition:
        return tree
    familiar = _familiar(conditions).get(conditions.sample.signature(tree), tree)
    return familiar if _steps(familiar, conditions.deck) <= _steps(tree, conditions.deck) else tree


@lru_cache(maxsize=4)
def _familiar(conditions: Conditions) -> dict[bytes, Node]:
    """For each signature of a condition, the likeliest of its wordings with the fewest steps."""
    found: dict[bytes, Node] = {}
    for role in (BODY, TEST):
        subjects = conditions.likeliest(role, SUBJECTS, MOST_REWORDING_BITS)
        for tree, *_ in islice(conditions.in_order(subjects), WORDINGS):
            known = found.setdefault(signature := conditions.sample.signature(tree), tree)
            if _steps(tree, conditions.deck) < _steps(known, conditions.deck):
                found[signature] = tree
    return found


def _steps(tree: Node, deck: Deck) -> int:
    """How many things a reader has to look up or work out. A number that isn't printed takes two."""
    if isinstance(tree, n.Feature):
        attribute = deck.attributes[tree.attribute]
        return 2 if attribute.kind == "number" and attribute.source else 1
    own = len(tree.parts) if isinstance(tree, n.Case) else not isinstance(tree, n.Constant | n.Not)
    return own + sum(_steps(part, deck) for part in tree.written_parts)
