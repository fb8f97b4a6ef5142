"""A condition's values in a sample of situations, as bit sets. A situation is a card after a trail.

One situation proves that a part of a guess changes its answer, so most guesses need no search.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from . import nodes as n
from .bytecode import compiled
from .caches import per_arguments, per_node
from .machine import values_after
from .signatures import sample_trails

Values = tuple[int, int]  # the situations in which a condition is true, and false; elsewhere it is unknown
EVERYWHERE = -1
REMEMBERED_TEXTS = 5000  # agents make some conditions, such as patterns, afresh for each guess
_by_text: dict[tuple[str, Deck], Values] = {}


def values(node: n.Node, deck: Deck) -> Values:
    """Where a condition is true, and where false. Only the smallest conditions, which are shared, keep it."""
    if not _is_logic(node):
        return _measured(node, deck)
    if isinstance(node, n.Case):
        return _chosen(_label_values(node.operands[0], node.labels, deck), _each(node.operands[1:], deck))
    parts = _each(node.parts, deck)
    true, false = parts[0]
    if isinstance(node, n.And):
        for also_true, also_false in parts[1:]:
            true, false = true & also_true, false | also_false
    elif isinstance(node, n.Or):
        for also_true, also_false in parts[1:]:
            true, false = true | also_true, false & also_false
    elif isinstance(node, n.If):
        return _chosen(parts[:1], parts[1:])
    elif isinstance(node, n.Comparison):
        same, different = true & parts[1][0] | false & parts[1][1], _opposed(*parts)
        return (same, different) if node.operator == "==" else (different, same)
    else:
        return false, true
    return true, false


def shows_every_part_at_work(guess: n.Node, deck: Deck) -> bool:
    """Whether the sample proves that no part could be `true` or `false` instead. If not, a search may."""
    return _is_shown(guess, values(guess, deck), EVERYWHERE, deck)


def _is_shown(node: n.Node, own: Values, decides: int, deck: Deck) -> bool:
    """`decides` are situations in which the guess's answer turns on whether `node` is true or false."""
    if isinstance(node, n.Constant):
        return True
    if not (decides & own[0] and decides & own[1]):
        return False
    if not _is_logic(node):
        return not holds_conditions(node) or all(decides & one for one in _inner_effects(node, deck))
    if isinstance(node, n.Case):
        return _is_case_shown(node, own, decides, deck)
    parts = _each(node.parts, deck)
    if isinstance(node, n.If):
        turns = [_opposed(parts[1], parts[2]), *parts[0]]
    elif isinstance(node, n.Comparison):
        turns = [own[0] | own[1]] * 2
    else:  # a lone operand decides, as does one whose fellows are all true in an `and`, or false in an `or`
        turns = _without_each([part[isinstance(node, n.Or)] for part in parts])
    for part, its_values, turn in zip(node.parts, parts, turns, strict=True):
        if not _is_shown(part, its_values, decides & turn, deck):
            return False
    return True


def _is_case_shown(case: n.Case, own: Values, decides: int, deck: Deck) -> bool:
    subject, *arms = case.operands
    labels, results = _label_values(subject, case.labels, deck), _each(case.operands[1:], deck)
    for arm, result, (here, elsewhere) in zip(arms[:-1], results, labels, strict=False):
        # Without its label the last arm would answer here. With `true` for it, this arm would from here on.
        without, always = here & _opposed(result, results[-1]), elsewhere & _opposed(result, own)
        if not (decides & without and decides & always and _is_shown(arm, result, decides & here, deck)):
            return False
        decides &= elsewhere
    return len(arms) > 1 and not holds_conditions(subject) and _is_shown(arms[-1], results[-1], decides, deck)


@per_node
def _inner_effects(condition: n.Node, deck: Deck) -> list[int]:
    """Where a smallest condition is reversed, for each way to put `true` or `false` inside it."""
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


def _is_logic(node: n.Node) -> bool:
    """Whether its values follow from those of the conditions in it."""
    form = type(node)
    if form is n.Comparison:
        return node.parts[0].is_condition
    if form is n.Case:
        return not node.parts[0].is_condition and len(node.parts) > 2
    return form is n.And or form is n.Or or form is n.If or form is n.Not


def _each(conditions: tuple[n.Node, ...], deck: Deck) -> list[Values]:
    return [values(condition, deck) for condition in conditions]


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


def _chosen(tests: list[Values], arms: list[Values]) -> Values:
    """The first arm whose test is true, else the last. Under an unknown test, what the arms share."""
    true, false = arms[-1]
    for (holds, fails), (arm_true, arm_false) in reversed(list(zip(tests, arms[:-1], strict=False))):
        true = arm_true & (holds | true) | fails & true
        false = arm_false & (holds | false) | fails & false
    return true, false


@per_arguments
def _label_values(subject: n.Node, labels: tuple[tuple[n.Span, ...], ...], deck: Deck) -> list[Values]:
    return [_measured(n.Member((subject,), spans), deck) for spans in labels]


@per_node
def _measured(condition: n.Node, deck: Deck) -> Values:
    trails, lengths, everywhere = _sample(deck)
    if isinstance(condition, n.Constant):
        return (everywhere, 0) if condition.value else (0, everywhere)
    if (known := _by_text.get((condition.text, deck))) is None:
        if len(_by_text) >= REMEMBERED_TEXTS:
            _by_text.clear()
        needed = 1 if condition.reads == {"card"} else len(trails)  # then every trail gives the same
        found = values_after(compiled(condition), deck.table, trails[:needed], lengths[:needed])
        found = found.repeat(len(trails) // needed, axis=0)
        known = _by_text[condition.text, deck] = _as_bits(found == 1), _as_bits(found == 0)
    return known


@cache
def _sample(deck: Deck) -> tuple[Array, Array, int]:
    """The trails no longer than the deck, their lengths, and the set of all situations."""
    trails, lengths = sample_trails(deck)
    possible = lengths <= deck.size
    return trails[possible], lengths[possible], (1 << int(possible.sum()) * len(deck.cards)) - 1


def _as_bits(holds: Array) -> int:
    return int.from_bytes(np.packbits(holds, bitorder="little").tobytes(), "little")
