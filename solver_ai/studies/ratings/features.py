"""What can be measured of a rule without playing it: the difficulty model's inputs."""

import numpy as np

from ...people.profile import Profile
from ...people.repertoire import repertoire_of
from ...rules import nodes as n
from ...rules.lint import lint
from ...rules.rule import Rule
from ...rules.search import NO_CARDS
from ...rules.walks import NO_GOAL, walk

WALK_STEPS = 60


def features_of(rule: Rule) -> dict[str, float]:
    """Numbers that mean the same on any deck."""
    node, rate = rule.node, lint(rule).acceptance_rate
    parts = list(node.walk())
    repertoire, profile = repertoire_of(rule.deck), Profile()
    costs = [
        repertoire.price(Rule(element.condition, rule.deck), profile) for element in rule.elements[:20]
    ] or [0.0]
    shares = (walk(rule.code, rule.deck.table, NO_CARDS, WALK_STEPS, 0, 0, NO_GOAL)[1] != 0).mean(axis=1)
    features = {
        "bits": repertoire.price(rule, profile),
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
