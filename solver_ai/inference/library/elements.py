"""Numbering elements as a library does, so that the search can hold rules against feedback cards."""

import numpy as np

from ...rules.elements import ATTRIBUTES, IS_TEST, SIGNATURE
from ...support.kernels import Array, kernel


@kernel
def element_codes(rows: Array, starts: Array, known: Array, generous: bool, most: int) -> Array:
    """[rule, place] the codes of the first `most` elements of some rules, whose `rows` lie end to end.

    A code is 4 * a pair of opposite elements + 2 * its side + is a test, with pairs numbered from 1 as in the
    sorted `known`. For a `generous` Master it is 4 * its attributes. 0 pads, and stands for the unknown.
    """
    codes = np.zeros((len(starts) - 1, most), np.uint32)
    for rule in range(len(codes)):
        for place in range(min(starts[rule + 1] - starts[rule], most)):
            row, low, high = rows[starts[rule] + place], 0, len(known) - 1
            key = row[ATTRIBUTES] if generous else row[SIGNATURE] >> 1
            while low < high:  # numba's own `searchsorted` takes a second to compile
                middle = (low + high) // 2
                low, high = (middle + 1, high) if known[middle] < key else (low, middle)
            if known[low] == key:
                side, test = row[SIGNATURE] & 1, row[IS_TEST]
                codes[rule, place] = 4 * (low + 1) + (0 if generous else 2 * side + test)
    return codes
