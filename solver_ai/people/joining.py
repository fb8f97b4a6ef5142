"""The likeliest rules that up to three conditions make."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..prior.forms import Forms
from ..prior.situations import Situations
from ..prior.weights import GIVEN
from ..rules.editing import apply
from ..rules.nodes import TRUE, Node
from ..support.jit import Array
from .literals import ALWAYS, NEVER, UNUSED, Literals
from .prices import EXCEPTION, PLACES, attended, bill_of, branch_bill, relation_in, step_bill

MOST_RULES, MOST_TRIED = 6_000, 60_000
IN_PAIRS, IN_THREES = 200, 30  # how many of the cheapest literals are joined
SINGLE, AND, OR, IF_THEN, SAME, IF_ELSE, AND_OR, OR_AND, NOT_BOTH, ONLY_ONE = range(10)
_OPERATORS = {AND: "and", OR: "or", SAME: "==", ONLY_ONE: "!="}


class Joined(NamedTuple):
    """Rules, cheapest first. No two mean the same."""

    forms: Array  # [rule]
    parts: Array  # [rule, 3] literals; NEVER past the end
    clauses: Array  # [rule, 4] literals p, q, r, s: the rule is (p or q) and (r or s)
    bills: Array  # [rule, 1 + idea]


def form_bills(forms: Forms) -> dict[int, Array]:
    """What each form costs, without its conditions."""
    last = "rest", "single"
    return {
        SINGLE: step_bill(forms, ("rule", "single")),
        AND: step_bill(forms, ("rule", "and"), last, orders=2),
        OR: step_bill(forms, ("rule", "or"), last, orders=2),
        IF_THEN: step_bill(forms, ("rule", "if_then"), last),
        **dict.fromkeys(
            [SAME, ONLY_ONE], step_bill(forms, ("rule", "if_else"), ("else", "opposite"), orders=2)
        ),
        IF_ELSE: step_bill(forms, ("rule", "if_else"), ("else", "other"), last, orders=2),
        AND_OR: step_bill(forms, ("rule", "and"), ("rest", "or"), last, orders=2),
        OR_AND: step_bill(forms, ("rule", "or"), ("rest", "and"), last, orders=2),
        NOT_BOTH: step_bill(forms, ("rule", "and"), last, orders=2) + EXCEPTION,
    }


def tree_from(form: int, a: Node, b: Node, c: Node) -> Node:
    """A form filled with conditions."""
    if form in _OPERATORS:
        return apply(_OPERATORS[form], a, b)
    if form in (IF_THEN, IF_ELSE):
        return apply("if", a, b, TRUE if form == IF_THEN else c)
    if form in (AND_OR, OR_AND):
        outer, inner = ("and", "or") if form == AND_OR else ("or", "and")
        return apply(outer, a, apply(inner, b, c))
    return apply("not", apply("and", a, b)) if form == NOT_BOTH else a


def allowed_by(clauses: Array, allows: Array) -> Array:
    """[rule, ...] what rules allow, from what [literal, ...] `allows`."""
    p, q, r, s = (allows[literals] for literals in clauses.T)
    return (p | q) & (r | s)


def join(literals: Literals, grammar: Forms, tariff: Array) -> Joined:
    """The cheapest rules, each at its lowest price and in the grammar's usual wording."""
    groups = [
        Joined(*(column[order] for column in group)) for group, order in _groups(literals, grammar, tariff)
    ]
    every = Joined(*map(np.concatenate, zip(*groups, strict=True)))
    order = _cheapest(tariff, every.bills, MOST_TRIED)
    wordings: dict[bytes, list[int]] = {}
    for place, allows in zip(order, allowed_by(every.clauses[order], literals.allows), strict=True):
        wordings.setdefault(allows.tobytes(), []).append(place)
    kept = list(wordings.values())[:MOST_RULES]
    usual = [min(places, key=lambda place: every.bills[place, 0]) for places in kept]
    cheapest = every.bills[[places[0] for places in kept]]
    return Joined(every.forms[usual], every.parts[usual], every.clauses[usual], cheapest)


def _cheapest(tariff: Array, bills: Array, most: int) -> Array:
    prices = (bills @ tariff).round(6)
    return np.argsort(prices, kind="stable")[: min(most, (bills[:, 0] < UNUSED).sum())]


def _groups(literals: Literals, grammar: Forms, tariff: Array) -> Iterator[tuple[Joined, Array]]:
    costs, body, test = form_bills(grammar), literals.as_body, literals.as_test
    bodies, tests = _cheapest(tariff, body, len(body)), _cheapest(tariff, test, IN_PAIRS)
    real = bodies[bodies > ALWAYS]
    two, three = real[:IN_PAIRS], real[:IN_THREES]
    relations = np.array([relation_in(tree) for tree in literals.trees])
    names = grammar.conditions.deck.attributes
    reads = np.array([[name in tree.attributes for name in names] for tree in literals.trees])
    choices = {
        SINGLE: (bodies,),
        **dict.fromkeys([AND, OR, NOT_BOTH], (two, two)),
        **dict.fromkeys([IF_THEN, SAME, ONLY_ONE], (tests, two)),
        IF_ELSE: (tests[:IN_THREES], three, three),
        **dict.fromkeys([AND_OR, OR_AND], (three, three, three)),
    }
    for form, lists in choices.items():
        parts = [grid.ravel() for grid in np.meshgrid(*lists, indexing="ij")]
        first = test if form in (IF_THEN, SAME, ONLY_ONE, IF_ELSE) else body
        bills = branch_bill(costs[form], first[parts[0]]) + sum(body[part] for part in parts[1:])
        if form in (AND, OR, NOT_BOTH):
            one, other = (relations[part] for part in parts)
            bills[:, PLACES["echo"]] = (one == other) & (one != "") & (parts[0] != parts[1])
        bills = attended(bills, reads[parts].any(axis=0).sum(axis=1))
        yield _filled(form, parts, bills), _cheapest(tariff, bills, MOST_TRIED // 3)
    stuck, ways = _ways_out(literals, two, grammar)
    bills = costs[SINGLE] + body[stuck] + bill_of(GIVEN, "way_out")
    yield _filled(OR, [stuck, ways], bills), np.arange(len(stuck))


def _filled(form: int, parts: list[Array], bills: Array) -> Joined:
    no, yes = np.full_like(parts[0], NEVER), np.full_like(parts[0], ALWAYS)
    a, b, c = [*parts, no, no][:3]
    pairs = (a, no, yes, yes), (a, no, b, no), (a, b, yes, yes), (a ^ 1, b, yes, yes), (a ^ 1, b, a, b ^ 1)
    threes = (a ^ 1, b, a, c), (a, no, b, c), (a, b, a, c)
    clauses = (*pairs, *threes, (a ^ 1, b ^ 1, yes, yes), (a ^ 1, b ^ 1, a, b))[form]
    return Joined(np.full_like(a, form), np.stack([a, b, c], 1), np.stack(clauses, 1), bills)


def _ways_out(literals: Literals, bodies: Array, grammar: Forms) -> Array:
    """[2, pair] conditions that no card can meet after some cards, and the test for those cards.

    A player who sees the dead end supposes that anything goes there, at hardly any cost.
    """
    deck = grammar.conditions.deck
    count = len(deck.cards)
    before, card = np.divmod(np.arange(count * count), count)
    pairs = Situations(deck, before[:, None].astype(np.uint8), np.ones_like(card), card)
    tests = {
        (pairs.truths(tree)[::count] > 0).tobytes(): place
        for place, tree in enumerate(literals.trees)
        if tree.reads == {"prev"}
    }
    found = []
    for body in bodies.tolist():
        if literals.trees[body].reads == {"card", "prev"}:
            dead = ~pairs.truths(literals.trees[body]).reshape(count, count).any(axis=1)
            found += [(body, tests[dead.tobytes()])] if dead.tobytes() in tests else []
    return np.array(found, np.int64).reshape(-1, 2).T
