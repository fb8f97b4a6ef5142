"""A rule's values for cards played one after another."""

import numpy as np

from ..support.kernels import Array, kernel
from .machine import evaluate, stack_size


@kernel
def values_along(code: Array, table: Array, cards: Array, laid: Array, judged: bool) -> Array:
    """[turn] values. A card joins the main trail where it is `laid` and, if `judged`, accepted too."""
    stack = np.empty(stack_size(code), np.int64)
    trail, values, length = np.empty(len(cards), np.uint8), np.empty(len(cards), np.int64), 0
    for turn in range(len(cards)):
        trail[length] = cards[turn]
        values[turn] = evaluate(code, table, trail, length, cards[turn], stack)
        length += laid[turn] and not (judged and values[turn] == 0)
    return values


@kernel
def verdicts_along(codes: Array, ends: Array, table: Array, cards: Array, laid: Array) -> Array:
    """[rule, turn] whether it accepts the card, after those `laid` on the main trail before it.

    The rules' codes lie end to end in `codes`, and `ends` is [rule]. `cards` and `laid` are [turn].
    """
    stack = np.empty(stack_size(codes), np.int64)
    trail = np.empty(len(cards), np.uint8)
    verdicts = np.empty((len(ends), len(cards)), np.bool_)
    start = 0
    for rule in range(len(ends)):
        code, length = codes[start : ends[rule]], 0
        for turn in range(len(cards)):
            verdicts[rule, turn] = evaluate(code, table, trail, length, cards[turn], stack) != 0
            trail[length] = cards[turn]
            length += laid[turn]
        start = ends[rule]
    return verdicts


@kernel
def value_of_last(code: Array, table: Array, cards: Array) -> int:
    """The value for the last of `cards` when the others are the main trail."""
    return evaluate(code, table, cards, len(cards) - 1, cards[-1], np.empty(stack_size(code), np.int64))


@kernel
def values_at(code: Array, table: Array, trails: Array, lengths: Array, cards: Array) -> Array:
    """[i] the value for `cards[i]` after `trails[i, :lengths[i]]`."""
    stack, values = np.empty(stack_size(code), np.int64), np.empty(len(cards), np.int64)
    for i in range(len(cards)):
        values[i] = evaluate(code, table, trails[i], lengths[i], cards[i], stack)
    return values
