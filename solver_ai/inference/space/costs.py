"""The standard prior as arrays: what each literal costs, and which observations it agrees with."""

from typing import NamedTuple

from ...support.kernels import Array

ELEMENTS = 3  # of a literal that feedback is matched against


class Prior(NamedTuple):
    """Literals are numbered in order of their cost as a body, after the three constants."""

    body_bits: Array  # [literal] infinite if it is never a body
    within: Array  # [quarter bits] the end of the literals that cost no more
    tests: Array  # [test] literals, cheapest first; each stands for its opposite too
    test_bits: Array  # [test]
    bits_as_test: Array  # [literal] the same costs; infinite if it is never a test
    topic: Array  # [literal] equal for those about the same attribute of the same cards
    sample: Array  # [literal, word] what it allows on random tables, to spot one that implies another
    selectors: Array  # [selector, arm] the test of each arm, NEVER past the end; cheapest selector first
    selector_bits: Array  # [selector]
    set_bits: Array  # [listable attribute, size] the cost of a free set of values
    pattern_bits: Array  # [listable attribute, period]
    value_counts: Array  # [listable attribute]
    row_of: Array  # [lens value, card] a row of `rows`
    rows: Array  # [row, word] the literals of that lens that allow that card
    elements: Array  # [literal, ELEMENTS] 2 * element + is a test; elements pair with their opposites; 0 pads
    holders: Array  # [pair of opposite elements, word] the literals that have either
