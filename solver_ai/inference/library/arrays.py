"""A library as kernels read it."""

from typing import NamedTuple

import numpy as np

from ...support.kernels import Array
from .circuit import Circuit

NEVER, ALWAYS, FREE = 0, 1, 2  # the first literals; FREE is a branch that accepts anything
FIRST_REAL = 4
ELEMENTS = 3  # of a literal that feedback is matched against
QUARTERS = 256  # entries in a table by quarter bits
TEST_DELAY = 4.0  # a test needs a body too, so it is wanted that many bits later than a body of its cost
STEP = np.dtype([(name, np.float64) for name in ("single", "and", "or", "if_then", "if_else", "case")])
BRANCH = np.dtype([(name, np.float64) for name in ("opposite", "free", "alike", "other")])
LITERAL = np.dtype(
    [
        ("body_bits", np.float32),  # infinite if it is never a body
        ("test_bits", np.float32),
        ("predicate_bits", np.float32),  # once its subject is given
        ("subject", np.int32),
    ]
)


class Judging(NamedTuple):
    """What it takes to say which cards a literal allows."""

    circuit: Circuit
    wires: Array  # [literal]
    tabled: Array  # [literal] its place in `after_prev`, or -1 if it looks further back or is seldom needed
    after_prev: Array  # [place; previous card + 1, or 0 for none; word] the cards allowed, as bits


class Literals(NamedTuple):
    """Each literal as the referee reads a rule, so that guesses can be joined from them.

    After the literals come four labels for each selector, worded as in its `case`.
    """

    code: Array  # end to end
    code_starts: Array  # [literal] and one more, for the end
    rows: Array  # [element, COLUMNS] end to end
    row_starts: Array  # [literal] and one more


class Costs(NamedTuple):
    """The prior, in bits. Literals are numbered in the order that a deepening search needs them."""

    literals: Array  # [literal] LITERAL
    steps: Array  # [first step | a later one] STEP
    branches: Array  # [after `then` | in a `case`] BRANCH
    bodies: Array  # [rank] literals, cheapest first
    body_bits: Array  # [rank]
    partner_bits: Array  # [rank] the cheapest other predicate of its subject, but for its opposite
    bodies_within: Array  # [quarter bits] how many bodies cost no more
    tests: Array  # [rank] literals, cheapest first, each standing for its opposite too
    test_bits: Array  # [rank] of the two together
    literals_within: Array  # [quarter bits] how many literals those bodies and tests need
    nodes_within: Array  # [quarter bits] and how many nodes of the circuit
    alike: Array  # [subject, place] its literals, cheapest predicate first; NEVER past the end
    sample: Array  # [literal, word] what it allows in random situations, to spot one that implies another
    selectors: Array  # [selector, arm] the test of each arm, NEVER past the end; cheapest selector first
    selector_bits: Array  # [selector]
