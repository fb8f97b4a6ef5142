"""What rules remember of a main trail. Trails that leave the same memory are one state of a search."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..cards.deck import Deck
from ..support.kernels import Array
from . import nodes as n
from .bounds import bounds
from .bytecode import compiled
from .machine import UNKNOWN, values_after

MAX_COUNTERS = 256
ENDLESS = 2**40
# A counter matters exactly below its cap, and from there only modulo its period.
Reach = tuple[int, int]
UNBOUNDED: Reach = (ENDLESS, 1)
# A state's memory is a row of numbers: these four cards, and from `COUNTERS` on, each counter's value.
PREV, PREV2, PREV3, FIRST, COUNTERS = range(5)


class Memory(NamedTuple):
    """What some rules need to remember of a trail."""

    cards: Array  # [kind] one card of each kind that the rules can tell apart
    kind_of: Array  # [card] its place in `cards`
    alike: Array  # [PREV to FIRST, card or none] the first card that looks the same there
    weights: Array  # [counter, card] what a card adds; position is a counter to which every card adds 1
    caps: Array  # [counter] its value matters exactly below this
    periods: Array  # [counter] and from there, only modulo this
    streaks: Array  # [counter] a card that adds nothing sets it back to 0
    whole_trail: bool  # no summary will do, so no two trails are merged


def memory(rules: Sequence[n.Node], deck: Deck) -> Memory:
    """A memory that serves all of `rules` at once."""
    none = len(deck.cards)
    seen = {whose: [np.zeros(none + 1, np.int64)] for whose in n.CARDS}
    for rule in rules:
        for whose, values in _views(rule, deck):
            seen[whose].append(values)
    # `prev` will be `prev2` next, so it must keep what `prev2` looks at.
    third = seen["prev3"]
    second = seen["prev2"] + third
    alike = [first_alike(views) for views in (seen["prev"] + second, second, third, seen["first"])]
    counters: dict[tuple[bytes, bool], Reach] = {}
    whole_trail = False
    rows_of: dict[str, list[Array] | None] = {}
    for counter, reach in (use for rule in rules for use in _counter_uses(rule, UNBOUNDED, deck)):
        rows = rows_of[counter.text] = rows_of.get(counter.text) or _weights(counter, seen, deck)
        if whole_trail := rows is None or len(counters) > MAX_COUNTERS:
            break
        for row in rows or ():
            key = row.tobytes(), isinstance(counter, n.Tally) and counter.name == "streak"
            counters[key] = _both(
                counters.get(key, (0, 1)), UNBOUNDED if reach[0] and row.min() < 0 else reach
            )
    if whole_trail or len(counters) > MAX_COUNTERS:
        whole_trail, counters = True, {}
    weights = np.array([np.frombuffer(row, np.int64) for row, _ in counters], np.int64).reshape(-1, none)
    caps = np.array([cap for cap, _ in counters.values()], np.int64)
    periods = np.array([period for _, period in counters.values()], np.int64)
    streaks = np.array([streak for _, streak in counters], np.bool_)
    everywhere = first_alike([view for views in seen.values() for view in views])[:none]
    cards = np.flatnonzero(everywhere == np.arange(none))
    return Memory(
        cards, cards.searchsorted(everywhere), np.array(alike), weights, caps, periods, streaks, whole_trail
    )


def first_alike(views: list[Array]) -> Array:
    """[i] the first place at which all the [i] `views` have the same values. It is shared."""
    return _first_alike(frozenset([view.astype(np.int64, copy=False).tobytes() for view in views]))


@lru_cache(maxsize=2048)
def _first_alike(views: frozenset[bytes]) -> Array:
    first: dict[tuple[int, ...], int] = {}
    columns = zip(*[memoryview(view).cast("q").tolist() for view in views], strict=True)
    return np.array([first.setdefault(column, place) for place, column in enumerate(columns)])


def _views(node: n.Node, deck: Deck) -> Iterator[tuple[str, Array]]:
    """The largest parts that look at a single card, each with its [card or none] values."""
    if len(node.reads) == 1 and (whose := min(node.reads)) in n.CARDS:
        yield whose, _view(node, whose, deck)
    else:
        for part in node.parts:
            yield from _views(part, deck)


def _view(node: n.Node, whose: str, deck: Deck) -> Array:
    code = compiled(_standing_in(node, {whose: None}, deck))
    values = values_after(code, deck.table, np.zeros((1, 1), np.uint8), np.zeros(1, np.int64))[0]
    # A missing card gets a value that no card has.
    return np.append(values, min(set(range(len(values) + 1)).difference(values.tolist())))


def _standing_in(node: n.Node, cards: dict[str, int | None], deck: Deck) -> n.Node:
    """`node` with each of `cards` fixed to a known card, or, for None, read from `card`."""
    if isinstance(node, n.Feature) and node.card in cards:
        if (card := cards[node.card]) is None:
            return n.Feature("card", node.attribute, node.row, node.flag)
        number = int(deck.table[node.row, card])
        return n.Constant(number, number, str(number))
    if not isinstance(node, n.Compound):
        return node
    return replace(node, operands=tuple([_standing_in(part, cards, deck) for part in node.parts]))


def _weights(counter: n.Node, seen: dict[str, list[Array]], deck: Deck) -> list[Array] | None:
    """One row of weights for each way in which the cards outside a tally can stand, if they are few."""
    none = len(deck.cards)
    if not isinstance(counter, n.Tally):
        return [np.ones(none, np.int64)]
    body = counter.operands[0]
    outside = sorted(body.reads - {"it"})
    if not {"card", "prev", "first"}.issuperset(outside):
        return None
    choices = [np.unique(first_alike(seen[whose])[:none]).tolist() for whose in outside]
    if math.prod(map(len, choices)) > MAX_COUNTERS:
        return None
    rows = [
        _view(_standing_in(body, dict(zip(outside, cards, strict=True)), deck), "it", deck)[:none]
        for cards in itertools.product(*choices)
    ]
    return None if any((row == UNKNOWN).any() for row in rows) else rows


def _both(one: Reach, other: Reach) -> Reach:
    caps, periods = zip(one, other, strict=True)
    period = math.lcm(*periods)
    return (max(caps), period) if period < ENDLESS else UNBOUNDED


def _up_to(largest: int) -> Reach:
    return min(max(largest + 1, 1), ENDLESS), 1


def _counter_uses(node: n.Node, reach: Reach, deck: Deck) -> Iterator[tuple[n.Node, Reach]]:
    """Each `position` and tally, with how much of its value matters where it stands."""
    reaches = [UNBOUNDED] * len(node.parts)
    match node:
        case n.Position() | n.Tally():
            yield node, reach
            return
        case n.Repeats(_, pattern):
            yield n.Position(), (0, len(pattern))
            reaches = [_up_to(max(value.number for value in pattern))]
        case n.Comparison((left, right)):
            reaches = [_up_to(bounds(right, deck)[1]), _up_to(bounds(left, deck)[1])]
        case n.Member(_, spans):
            reaches = [_up_to(max(high.number for _, high in spans))]
        case n.Case(_, labels):
            reaches[0] = _up_to(max((high.number for spans in labels for _, high in spans), default=0))
        case n.Arithmetic(operands, operators):
            # Sums and products keep remainders, so what stands left of `% k` matters only modulo k.
            reach = reach if reach[0] == 0 else UNBOUNDED
            for place in reversed(range(len(operands))):
                if place and operators[place - 1] == "%":
                    divisor = operands[place]
                    fixed = isinstance(divisor, n.Constant) and 0 < abs(divisor.number) < ENDLESS
                    reach = (0, abs(bounds(divisor, deck)[0])) if fixed else UNBOUNDED
                else:
                    reaches[place] = reach
    for part, part_reach in zip(node.parts, reaches, strict=True):
        if part.reads & {"position", "trail"}:
            yield from _counter_uses(part, part_reach, deck)
