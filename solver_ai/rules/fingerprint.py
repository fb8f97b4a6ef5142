"""A number that stands for a rule's behaviour: rules that build the same trails share it.

It hashes the cards accepted along a few seeded walks. Different fingerprints prove a difference, the
leniency aside; equal ones make sameness very likely. The Master's answers never rest on it.
"""

import numpy as np

from ..support.kernels import Array, kernel
from ..support.randomness import mix
from .walks import walk

WALKS = (3, 3, 3, 7, 16, 32)  # their lengths


@kernel
def fingerprint(code: Array, table: Array, start: Array) -> int:
    """The behaviour of `code` on the continuations of `start`. Never 0."""
    digest, no_goal = 0, np.zeros(0, np.int64)
    for number in range(len(WALKS)):
        _, values = walk(code, table, start, WALKS[number], mix(0, number), 0, no_goal)
        for step in range(len(values)):
            for first in range(0, table.shape[1], 64):
                accepted = 0
                for card in range(first, min(first + 64, table.shape[1])):
                    accepted |= int(values[step, card] != 0) << (card - first)
                digest = mix(digest, accepted)
    return digest | 1
