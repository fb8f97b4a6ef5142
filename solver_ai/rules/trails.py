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
def value_of_last(code: Array, table: Array, cards: Array) -> int:
    """The value for the last of `cards` when the others are the main trail."""
    return evaluate(code, table, cards, len(cards) - 1, cards[-1], np.empty(stack_size(code), np.int64))
