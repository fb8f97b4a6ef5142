"""Whether the standard prior can think of a rule at all, and about what a rule costs under it."""

from functools import cache

import numpy as np

from ..cards.layout import Layout
from ..game.house_rules import HouseRules, Setup
from ..game.table import typed_table
from ..rules import nodes as n
from ..rules.elements import conditions
from ..rules.equivalence import difference
from ..rules.rule import Rule
from ..rules.signatures import signature
from .belief import CAREFUL, Belief
from .enumeration.search import AND, CASE, IF_ELSE, IF_THEN, OPPOSITE_BRANCH, OR, SINGLE
from .space.space import Space, space_of

LESSONS = (28, 12, 12, 11)  # cards shown before each look at the posterior
UNKNOWN_BITS, BITS_PER_WORD = 10.0, 1.2  # for a condition that no family has


def in_reach(rule: Rule) -> bool:
    """Whether the search finds the rule when a teacher lays out the cards that expose each wrong idea."""
    deck, rng = rule.deck, np.random.default_rng(0)
    setup = Setup("casual", 3, deck, HouseRules(hand_size=1))
    cards, verdicts, trail, rivals = list[int](), list[bool](), list[int](), list[Rule]()
    for lesson in LESSONS:
        for _ in range(lesson):
            truth = rule.accepted_after(np.array(trail))
            wrong = [rival.accepted_after(np.array(trail)) != truth for rival in rivals]
            exposing = sum(wrong, 0.0 * truth)
            card = int(
                np.argmax(exposing + 0.5 * (truth == (rng.random() < 0.6)) + 0.4 * rng.random(len(truth)))
            )
            cards.append(card)
            verdicts.append(bool(truth[card]))
            trail += [card] * verdicts[-1]
            rivals = [rival for rival, errs in zip(rivals, wrong, strict=True) if not errs[card]]
        layout = Layout(tuple(deck.cards[card] for card in cards), tuple(verdicts), deck)
        belief = Belief(typed_table(setup, [layout], [()]), effort=CAREFUL)
        rivals = [hypothesis.rule for hypothesis in belief.hypotheses(0, 12)]
        if any(r.fingerprint == rule.fingerprint and difference(rule, r)[0] is None for r in rivals):
            return True
        if not rivals:
            break
    return False


def description_bits(rule: Rule) -> float:
    """Roughly the rule's cost under the prior, as it is worded; defined for any rule."""
    return SINGLE + _bits(rule.node, space_of(rule.deck), False)


def _bits(node: n.Node, space: Space, test: bool) -> float:
    whole = _literal_costs(space).get(_elements_of(node, space), (np.inf, np.inf))
    listed = min(whole[test], whole[not test] + 4)
    match node:
        case n.Constant():
            return 0.0
        case n.And(parts) | n.Or(parts):
            form = AND if isinstance(node, n.And) else OR
            return form * (len(parts) - 1) + sum(_bits(part, space, test) for part in parts)
        case n.If((subject, then, otherwise)):
            start = _bits(subject, space, True) + _bits(then, space, test)
            if otherwise is n.TRUE:
                return IF_THEN - SINGLE + start
            mirrored = _elements_of(then, space) == {code ^ 1 for code in _elements_of(otherwise, space)}
            return IF_ELSE - SINGLE + start + (OPPOSITE_BRANCH if mirrored else _bits(otherwise, space, test))
        case n.Case((_, *arms)):
            return CASE + sum(_bits(arm, space, test) for arm in arms)
        case n.Comparison((left, right)) if left.is_condition:
            splits = (
                _bits(a, space, True) + _bits(b, space, False) for a, b in ((left, right), (right, left))
            )
            return (
                min(listed, IF_ELSE + OPPOSITE_BRANCH - SINGLE + min(splits))
                if len(node.text) < 200
                else 60.0
            )
        case n.Not((inner,)) if np.isinf(listed):
            return 1 + _bits(inner, space, test)
    return min(listed, UNKNOWN_BITS + BITS_PER_WORD * len(node.text.split()))


def _elements_of(node: n.Node, space: Space) -> frozenset[int]:
    return frozenset(signature(part, space.deck) for part, _ in conditions(node))


@cache
def _literal_costs(space: Space) -> dict[frozenset[int], tuple[float, float]]:
    """The cheapest body and test with each set of elements."""
    prior, costs = space.prior, dict[frozenset[int], tuple[float, float]]()
    for codes, body, test in zip(
        prior.elements.tolist(), prior.body_bits.tolist(), prior.bits_as_test.tolist(), strict=True
    ):
        key = frozenset(space.signatures[code >> 2] + (code >> 1 & 1) for code in codes if code)
        known = costs.get(key, (body, test))
        costs[key] = min(body, known[0]), min(test, known[1])
    return costs
