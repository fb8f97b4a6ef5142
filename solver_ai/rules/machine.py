"""The stack machine that interprets a rule's bytecode, in Kleene's three-valued logic.

Throughout, `table` is the deck's [attribute, card] values, and a `trail` is [place] cards, oldest first.
`code` is [word] instructions, each an operation and then its arguments:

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

from ..support.jit import Array, helper, inline, kernel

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
    """A size of stack on which `evaluate` can run this bytecode."""
    return len(code) + 2


@kernel
def values_after(code: Array, table: Array, trails: Array, lengths: Array) -> Array:
    """[i, card] the bytecode's value for every card, after each `trails[i, :lengths[i]]`."""
    stack = np.empty(stack_size(code), np.int64)
    values = np.empty((len(trails), table.shape[1]), np.int64)
    for i in range(len(trails)):
        for card in range(table.shape[1]):
            values[i, card] = evaluate(code, table, trails[i], lengths[i], card, stack)
    return values


@kernel
def values_along(code: Array, table: Array, cards: Array, laid: Array, judged: bool) -> Array:
    """[turn] each card's value. A card joins the main trail if `laid` and, when `judged`, accepted too."""
    stack = np.empty(stack_size(code), np.int64)
    trail, values, length = np.empty(len(cards), np.uint8), np.empty(len(cards), np.int64), 0
    for turn in range(len(cards)):
        trail[length] = cards[turn]
        values[turn] = evaluate(code, table, trail, length, cards[turn], stack)
        length += laid[turn] and not (judged and values[turn] == 0)
    return values


@kernel
def verdicts_along(codes: Array, ends: Array, table: Array, cards: Array, laid: Array) -> Array:
    """[rule, turn] whether each rule accepts each card, after those `laid` on the main trail before it.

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


SMALL = 64 * 64  # trial division settles these


@helper
def is_prime(number: int) -> bool:
    """Exact primality below 2**63, by trial division and Miller-Rabin. No negative number is prime."""
    divisor = 2
    while divisor * divisor <= number and divisor * divisor < SMALL:
        if number % divisor == 0:
            return False
        divisor += 1
    if number < SMALL:
        return number >= 2
    odd, halvings = number - 1, 0
    while odd % 2 == 0:
        odd, halvings = odd // 2, halvings + 1
    # Numbers are held in Montgomery form, times 2**64, in which a product needs no division.
    inverse = np.uint64(number)
    for _ in range(5):
        inverse *= np.uint64(2) - inverse * np.uint64(number)
    one = np.int64(~np.uint64(0) % np.uint64(number)) + 1
    # Miller-Rabin, which these bases make exact for 64 bits, and the first four for 31.
    for base in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37):
        if base > 7 and number < 2**31:
            break
        square, power, bits = np.int64(0), one, odd
        for _ in range(base):
            square += one - number if square >= number - one else one
        while bits:
            power = _times(power, square, number, inverse) if bits & 1 else power
            square, bits = _times(square, square, number, inverse), bits >> 1
        passed = power == one
        for _ in range(halvings):
            passed |= power == number - one
            power = _times(power, power, number, inverse)
        if not passed:
            return False
    return True


@inline
def _times(a: np.int64, b: np.int64, modulus: int, inverse: np.uint64) -> np.int64:
    """Montgomery multiplication."""
    multiple = np.uint64(a) * np.uint64(b) * inverse
    product = _upper_half(np.uint64(a), np.uint64(b)) - _upper_half(multiple, np.uint64(modulus))
    return product + modulus if product < 0 else product


@inline
def _upper_half(a: np.uint64, b: np.uint64) -> np.int64:
    """The upper 64 bits of a product."""
    shift, lower = np.uint64(32), np.uint64(2**32 - 1)
    middle = (a >> shift) * (b & lower) + ((a & lower) * (b & lower) >> shift)
    other = (a & lower) * (b >> shift) + (middle & lower)
    return np.int64((a >> shift) * (b >> shift) + (middle >> shift) + (other >> shift))
