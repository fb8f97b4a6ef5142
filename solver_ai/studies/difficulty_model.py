"""Predicting a rule's difficulty without playing it, by a forest of trees over the rule's features.

The model is fitted on first use, in a fraction of a second, from a shipped table of rated rules.
`python -m experiments.build_model` rebuilds that table.
"""

import csv
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..cards.deck_files import DeckLike, load_deck
from ..game.master import NamedRule
from ..masters.behaviours import Behaviours
from ..masters.generator import checked_count, checked_seed, generate_rules, invented_rules
from ..masters.rule_files import RulesLike, load_rules
from ..people.ideas import ideas_of
from ..people.profile import Profile
from ..rules import nodes as n
from ..rules.automaton import NO_CARDS
from ..rules.probes import NO_GOAL, walk
from ..rules.rule import Rule, parse_rule
from ..rules.warnings import lint
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import suggestion
from .panel import TIERS, tier_of

WALK_STEPS = 60


def features_of(rule: Rule) -> dict[str, float]:
    """Numbers that mean the same on any deck."""
    node, rate = rule.node, lint(rule).acceptance_rate
    parts = list(node.walk())
    ideas, profile = ideas_of(rule.deck), Profile()
    costs = [ideas.price(Rule(element.condition, rule.deck), profile) for element in rule.elements[:20]] or [
        0.0
    ]
    shares = (walk(rule.code, rule.deck.table, NO_CARDS, WALK_STEPS, 0, 0, NO_GOAL)[1] != 0).mean(axis=1)
    features = {
        "bits": ideas.price(rule, profile),
        "dearest_element": max(costs),
        "cheapest_element": min(costs),
        "elements": len(rule.elements),
        "tests": sum(element.test for element in rule.elements),
        "attributes": len({name for element in rule.elements for name in element.attributes}),
        "parts": len(parts),
        "ands": sum(isinstance(part, n.And) for part in parts),
        "ors": sum(isinstance(part, n.Or) for part in parts),
        "branches": sum(len(part.parts) - 1 for part in parts if isinstance(part, n.If | n.Case)),
        "arithmetic": sum(isinstance(part, n.Arithmetic | n.Call) for part in parts),
        "memory": memory_of(rule),
        "position": "position" in node.reads,
        "acceptance_rate": rate,
        "balance": min(rate, 1 - rate),
        "turn_balance": np.minimum(shares, 1 - shares).mean(),
        "acceptance_spread": shares.std(),
    }
    return {name: round(float(value), 3) for name, value in features.items()}


def memory_of(rule: Rule) -> int:
    """How far back a rule looks: 0 to 3 cards, or 4 for the first card or the whole trail."""
    depths = {"prev": 1, "prev2": 2, "prev3": 3, "first": 4, "trail": 4}
    return max((depths.get(name, 0) for name in rule.node.reads), default=0)


def shape_of(rule: Rule) -> str:
    """A rule without its attributes, constants and operators, as in `if(prev, card, true)`."""
    return _shape(rule.node)


def _shape(node: n.Node) -> str:
    if isinstance(node, n.Not):
        return _shape(node.operands[0])
    if isinstance(node, n.And | n.Or):
        return f"{type(node).__name__.lower()}({', '.join(sorted(map(_shape, node.parts)))})"
    if isinstance(node, n.If | n.Case) or (isinstance(node, n.Comparison) and node.parts[0].is_condition):
        form = "same" if isinstance(node, n.Comparison) else type(node).__name__.lower()
        return f"{form}({', '.join(map(_shape, node.parts))})"
    kinds = {n.Follows: " loop", n.Repeats: " pattern", n.Arithmetic: " sum", n.Call: " sum"}
    kind = next((kinds[type(part)] for part in node.walk() if type(part) in kinds), "")
    return ("+".join(sorted(node.reads)) or node.text) + kind


RATED_RULES = Path(__file__).parent / "data" / "rated-rules.csv"
LABELS = ("deck", "rule", "shape", "difficulty")  # the table's other columns are features
SCREENED_AT_ONCE, MOST_SCREENED = 100, 60  # the second is for each rule asked for


def new_model() -> Any:
    """The unfitted model."""
    from sklearn.ensemble import ExtraTreesRegressor

    return ExtraTreesRegressor(60, min_samples_leaf=3, max_features=0.6, bootstrap=True, random_state=0)


@cache
def _fitted() -> tuple[Any, list[str]]:
    with RATED_RULES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = [name for name in rows[0] if name not in LABELS]
    known = np.array([float(row["difficulty"]) for row in rows])
    model = new_model().fit([[float(row[name]) for name in names] for row in rows], known)
    return model, names


def predict_difficulty(rules: Iterable[Rule | str | NamedRule], deck: DeckLike = None) -> Array:
    """[rule] the difficulty that `rate` would likely find at a table of four."""
    model, names = _fitted()
    listed = [rules] if isinstance(rules, Rule | str | NamedRule) else rules
    found = [features_of(parse_rule(r.rule if isinstance(r, NamedRule) else r, deck)) for r in listed]
    return model.predict([[features[name] for name in names] for features in found]) if found else np.zeros(0)


def generate(
    count: int = 10, *, tier: str | None = None, seed: int = 0, deck: DeckLike = None, exclude: RulesLike = ()
) -> list[NamedRule]:
    """New rules, predicted to be of `tier`. None has a warning, or behaves as another or as `exclude`."""
    cards, seed = load_deck(deck), checked_seed(seed)
    excluded = Behaviours(rule for _, rule in load_rules(exclude, cards)) if exclude else ()
    if tier is None:
        return generate_rules(count, seed, cards, excluded)
    if tier not in TIERS:
        hint = suggestion(tier, TIERS) or Message("studies.the_tiers", tiers=list(TIERS))
        raise InputError.of("studies.unknown_tier", tier=tier, hint=hint)
    candidates = islice(invented_rules(cards, seed, excluded), 2_000 + MOST_SCREENED * checked_count(count))
    rules: list[NamedRule] = []
    while len(rules) < count and (some := list(islice(candidates, SCREENED_AT_ONCE))):
        rules += [
            one for one, found in zip(some, predict_difficulty(some), strict=True) if tier_of(found) == tier
        ]
    if len(rules) < count:
        named = Message(f"terms.tier_{tier}")
        raise InputError.of("studies.too_few_rules", found=len(rules), tier=named, count=count)
    return rules[:count]
