"""The small stack machine that runs compiled rules, in three-valued logic.

Throughout, `table` is the deck's [attribute, card] values, and a `trail` is [place] cards, oldest first.
`code` is a row of instructions, each an operation and then its arguments:

    CONSTANT number | POSITION 0 | FEATURE whose attribute      push a value
    PEEK depth                                                  push an inner tally's result
    NOT to PRIME; AND, OR; EQUAL to GCD                         replace the top value, or the top two
    MEMBER size (low high)... | REPEATS size value... | FOLLOWS size value...
    CASE size arms (low high arm)...                            the subject lies under its arms, from 1
    BEGIN_TALLY body, the body, END_TALLY body streak inner     a loop over the trail

`size` counts the words after it, and `body` the words of the body.
"""

import math

import numpy as np

from ..support.kernels import Array, helper, inline, kernel
from .primes import is_prime

UNKNOWN = -(2**63)  # otherwise a condition is 0 or 1

(CONSTANT, FEATURE, POSITION, PEEK, NOT, MINUS, ABS, PRIME, MEMBER, REPEATS) = range(10)
(AND, OR, CASE, BEGIN_TALLY, END_TALLY) = range(10, 15)
(EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, ADD, SUBTRACT, MULTIPLY) = range(15, 24)
(MODULO, MIN, MAX, GCD, FOLLOWS) = range(24, 29)
CARD, FIRST, IT = 0, 4, 5  # as in `nodes.CARDS`; 1 to 3 count back along the main trail
# Where an instruction's words lie, counted from its operation.
ARGUMENT = SIZE = WHOSE = BODY = 1
LIST = ATTRIBUTE = ARMS = IS_STREAK = 2
LABELS = INNER_TALLIES = 3


@helper
def evaluate(code: Array, table: Array, trail: Array, length: int, card: int, stack: Array) -> int:
    """The value of `code` for `card` after `trail[:length]`. `stack` needs a place for each word of code."""
    at, top = 0, -1  # the instruction, and the stack's last value
    it, frame = 0, 0  # in a tally: the place of `it` on the trail, and of the running sum on the stack
    while at < len(code):
        op = code[at]
        if op == FEATURE:
            whose, attribute = code[at + WHOSE], code[at + ATTRIBUTE]
            place = it if whose == IT else 0 if whose == FIRST else length - whose
            top += 1
            if whose == CARD:
                stack[top] = table[attribute, card]
            else:
                stack[top] = table[attribute, trail[place]] if 0 <= place < length else UNKNOWN
            at += 3
        elif op == CONSTANT or op == POSITION or op == PEEK:
            top += 1
            argument = code[at + ARGUMENT]
            stack[top] = (
                argument if op == CONSTANT else length + 1 if op == POSITION else stack[frame - argument]
            )
            at += 2
        elif op >= EQUAL:
            top -= 1
            a, b = stack[top], stack[top + 1]
            stack[top] = UNKNOWN if a == UNKNOWN or b == UNKNOWN else _binary(code, at, a, b)
            at = _past_list(code, at) if op == FOLLOWS else at + 1
        elif op <= REPEATS:
            if stack[top] != UNKNOWN:
                stack[top] = _unary(code, at, stack[top], length)
            at = _past_list(code, at) if op >= MEMBER else at + 1
        elif op <= OR:
            top -= 1
            a, b, decisive = stack[top], stack[top + 1], 1 if op == OR else 0
            stack[top] = decisive if a == decisive or b == decisive else min(a, b)
            at += 1
        elif op == CASE:
            top -= code[at + ARMS]
            stack[top] = _case(code, at, stack, top)
            at = _past_list(code, at)
        elif op == BEGIN_TALLY:  # the trail is read newest first, so that a streak can stop early
            frame, it = top + 1, length - 1
            stack[frame], stack[frame + 1] = 0, 0
            top = frame if length else frame + 1
            at += 2 if length else 2 + code[at + BODY]
        else:  # END_TALLY
            body, streak, inner_tallies = code[at + BODY], code[at + IS_STREAK], code[at + INNER_TALLIES]
            value = stack[top]
            stack[frame] = UNKNOWN if value == UNKNOWN else stack[frame] + value
            it -= 1
            if it < 0 or value == UNKNOWN or (streak and value == 0):
                top = frame - inner_tallies
                stack[top] = stack[frame]
                at += 4
            else:
                top = frame
                at -= body
    return stack[0]


@inline
def _past_list(code: Array, at: int) -> int:
    """Where the next instruction starts, after one that has a `size`."""
    return at + LIST + code[at + SIZE]


@inline
def past_instruction(code: Array, at: int) -> int:
    """Where the next instruction starts. A whole tally counts as one."""
    op = code[at]
    if op == MEMBER or op == REPEATS or op == CASE or op == FOLLOWS:
        return _past_list(code, at)
    if op == BEGIN_TALLY:
        return at + 2 + code[at + BODY] + 4
    return at + (3 if op == FEATURE else 2 if op <= PEEK else 1)


@inline
def _binary(code: Array, at: int, a: int, b: int) -> int:
    op = code[at]
    if op <= AT_LEAST:
        if op <= UNEQUAL:
            return int((a == b) == (op == EQUAL))
        return int(a < b if op == LESS else a <= b if op == AT_MOST else a > b if op == GREATER else a >= b)
    if op <= MULTIPLY:
        return a + b if op == ADD else a - b if op == SUBTRACT else a * b
    if op == MODULO:
        return a % b if b else UNKNOWN
    if op == FOLLOWS:
        loop, size = at + LIST, code[at + SIZE]
        for i in range(size):
            if code[loop + i] == b and code[loop + (i + 1) % size] == a:
                return 1
        return 0
    return min(a, b) if op == MIN else max(a, b) if op == MAX else math.gcd(a, b)


@inline
def _unary(code: Array, at: int, a: int, length: int) -> int:
    op = code[at]
    if op == MEMBER:
        for span in range(at + LIST, _past_list(code, at), 2):
            low, high = code[span], code[span + 1]
            if low <= a <= high:
                return 1
        return 0
    if op == REPEATS:
        return int(a == code[at + LIST + length % code[at + SIZE]])
    return 1 - a if op == NOT else -a if op == MINUS else abs(a) if op == ABS else int(is_prime(a))


@inline
def _case(code: Array, at: int, stack: Array, top: int) -> int:
    subject, arms = stack[top], code[at + ARMS]
    if subject == UNKNOWN:
        for arm in range(2, arms + 1):
            if stack[top + arm] != stack[top + 1]:
                return UNKNOWN
        return stack[top + 1]
    for label in range(at + LABELS, _past_list(code, at), 3):
        low, high, arm = code[label], code[label + 1], code[label + 2]
        if low <= subject <= high:
            return stack[top + arm]
    return stack[top + arms]


@inline
def stack_size(code: Array) -> int:
    """Enough room for `evaluate`."""
    return len(code) + 2


@kernel
def values_after(code: Array, table: Array, trails: Array, lengths: Array) -> Array:
    """[i, card] values after each `trails[i, :lengths[i]]`."""
    stack = np.empty(stack_size(code), np.int64)
    values = np.empty((len(trails), table.shape[1]), np.int64)
    for i in range(len(trails)):
        for card in range(table.shape[1]):
            values[i, card] = evaluate(code, table, trails[i], lengths[i], card, stack)
    return values
