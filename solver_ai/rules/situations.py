"""A condition's values in a sample of situations, as bit sets. A situation is a card after a trail.

One situation proves that a part of a guess changes its answer, so most guesses need no search.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..cards.deck import Deck
from . import nodes as n
from .caches import per_arguments, per_node
from .signatures import sampled

# The situations in which a condition is true, and false; elsewhere it is unknown. Then, for logic, the same
# for each part.
Values = tuple[int, int, "list[Values] | None"]
EVERYWHERE = -1


def values(node: n.Node, deck: Deck) -> Values:
    """Where a condition is true, and where false. Only the smallest conditions, which are shared, keep it."""
    form = type(node)
    if form is n.And or form is n.Or or form is n.If or form is n.Not:
        return _joined(node, [values(part, deck) for part in node.parts])
    if form is n.Case and len(node.parts) > 2 and not node.parts[0].is_condition:
        assert isinstance(node, n.Case)
        arms = [values(arm, deck) for arm in node.operands[1:]]
        return _chosen(_label_values(node.operands[0], node.labels, deck), arms, arms)
    return _of_comparison_or_smallest(node, deck)


def _joined(node: n.Node, parts: list[Values]) -> Values:
    form, (true, false, _) = type(node), parts[0]
    if form is n.If:
        return _chosen(parts[:1], parts[1:], parts)
    if form is n.Not:
        return false, true, parts
    for also_true, also_false, _ in parts[1:]:
        if form is n.And:
            true, false = true & also_true, false | also_false
        else:
            true, false = true | also_true, false & also_false
    return true, false, parts


@per_node
def _of_comparison_or_smallest(node: n.Node, deck: Deck) -> Values:
    if not (isinstance(node, n.Comparison) and node.parts[0].is_condition):
        return _measured(node, deck)
    one, other = parts = [values(part, deck) for part in node.parts]
    same, different = one[0] & other[0] | one[1] & other[1], _opposed(one, other)
    return (same, different, parts) if node.operator == "==" else (different, same, parts)


def shows_every_part_at_work(guess: n.Node, deck: Deck) -> bool:
    """Whether the sample proves that no part could be `true` or `false` instead. If not, a search may."""
    return _is_shown(guess, values(guess, deck), EVERYWHERE, deck)


def _is_shown(node: n.Node, own: Values, decides: int, deck: Deck) -> bool:
    """`decides` are situations in which the guess's answer turns on whether `node` is true or false."""
    form, (true, false, parts) = type(node), own
    if not (decides & true and decides & false):
        return form is n.Constant
    if parts is None:
        effects = _inner_effects(node, deck)
        return not effects or all(decides & one for one in effects)
    if form is n.If:
        turns = [_opposed(parts[1], parts[2]), parts[0][0], parts[0][1]]
    elif form is n.Comparison:
        turns = [true | false] * 2
    elif isinstance(node, n.Case):
        return _is_case_shown(node, own, parts, decides, deck)
    else:  # a lone operand decides, as does one whose fellows are all true in an `and`, or false in an `or`
        turns = _without_each([part[1] if form is n.Or else part[0] for part in parts])
    for place, part in enumerate(node.parts):
        if not _is_shown(part, parts[place], decides & turns[place], deck):
            return False
    return True


def _is_case_shown(case: n.Case, own: Values, results: list[Values], decides: int, deck: Deck) -> bool:
    subject, *arms = case.operands
    labels = _label_values(subject, case.labels, deck)
    for arm, result, (here, elsewhere, _) in zip(arms[:-1], results, labels, strict=False):
        # Without its label the last arm would answer here. With `true` for it, this arm would from here on.
        without, always = here & _opposed(result, results[-1]), elsewhere & _opposed(result, own)
        if not (decides & without and decides & always and _is_shown(arm, result, decides & here, deck)):
            return False
        decides &= elsewhere
    return len(arms) > 1 and not holds_conditions(subject) and _is_shown(arms[-1], results[-1], decides, deck)


@per_node
def _inner_effects(condition: n.Node, deck: Deck) -> list[int]:
    """Where a smallest condition is reversed, for each way to put `true` or `false` inside it."""
    if not holds_conditions(condition):
        return []
    if any(isinstance(part, n.Case) for part in condition.walk()):
        return [0]  # its labels are left to the slower way
    own = _measured(condition, deck)
    return [_opposed(own, _measured(changed, deck)) for changed in _with_a_constant(condition)]


def _with_a_constant(node: n.Node) -> Iterator[n.Node]:
    if not isinstance(node, n.Compound) or not holds_conditions(node):
        return
    for place, part in enumerate(node.operands):
        constants = (n.TRUE, n.FALSE) if part.is_condition and not isinstance(part, n.Constant) else ()
        for other in (*constants, *_with_a_constant(part)):
            yield replace(node, operands=(*node.operands[:place], other, *node.operands[place + 1 :]))


@per_node
def holds_conditions(node: n.Node) -> bool:
    """Whether there are conditions among its parts, outside any tally, as in `(if a then 1 else 2) < b`."""
    if isinstance(node, n.Tally | n.Follows):
        return False
    return isinstance(node, n.Case) or any(part.is_condition or holds_conditions(part) for part in node.parts)


def _opposed(one: Values, other: Values) -> int:
    return one[0] & other[1] | one[1] & other[0]


def _without_each(sets: list[int]) -> list[int]:
    """[i] what all the sets but the one at i have in common."""
    if len(sets) == 2:
        return sets[::-1]
    common, before, after = [], EVERYWHERE, EVERYWHERE
    for one in sets:
        common.append(before)
        before &= one
    for place in reversed(range(len(sets))):
        common[place] &= after
        after &= sets[place]
    return common


def _chosen(tests: list[Values], arms: list[Values], parts: list[Values]) -> Values:
    """The first arm whose test is true, else the last. Under an unknown test, what the arms share."""
    true, false, _ = arms[-1]
    for place in range(len(arms) - 2, -1, -1):
        (holds, fails, _), (arm_true, arm_false, _) = tests[place], arms[place]
        true = arm_true & (holds | true) | fails & true
        false = arm_false & (holds | false) | fails & false
    return true, false, parts


@per_arguments
def _label_values(subject: n.Node, labels: tuple[tuple[n.Span, ...], ...], deck: Deck) -> list[Values]:
    return [_measured(n.Member((subject,), spans), deck) for spans in labels]


def _measured(condition: n.Node, deck: Deck) -> Values:
    _, true, false = sampled(condition, deck)
    return true, false, None
