"""Showing quickly that guesses are wrong about what may follow the main trails as they stand."""

import numpy as np

from ..rules.machine import evaluate, stack_size
from ..support.kernels import Array, kernel
from ..support.randomness import below, mix
from .state import Secrets, Trails

STEPS = 6  # nearly every wrong guess fails at the first


@kernel
def refuted(secrets: Secrets, trails: Trails, rows: Array, guesses: Secrets, longest_trail: int) -> Array:
    """[i] whether a short walk on from the main trail meets a card that only one of the two rules accepts.

    Guess `i` is for round `rows[i]`. False settles nothing.
    """
    table, found = secrets.attributes, np.empty(len(rows), np.bool_)
    stack = np.empty(stack_size(secrets.code) + guesses.longest, np.int64)
    trail, accepted = np.empty(longest_trail + 1, np.uint8), np.empty(table.shape[1], np.uint8)
    for i in range(len(rows)):
        row, found[i] = rows[i], False
        secret = secrets.code[secrets.start[row] : secrets.stop[row]]
        guess, start = guesses.code[guesses.start[i] : guesses.stop[i]], trails.main_length[row]
        for place in range(start):
            trail[place] = trails.main_trail[row, place]
        for length in range(start, min(start + STEPS, longest_trail + 1)):
            count = 0
            for number in range(table.shape[1]):
                card = number * 263 % table.shape[1]  # a prime stride: neighbours tend to be judged alike
                ours = evaluate(secret, table, trail, length, card, stack)
                theirs = evaluate(guess, table, trail, length, card, stack)
                if (ours == 0 and theirs == 1) or (ours == 1 and theirs == 0):  # an unknown may be excused
                    found[i] = True
                    break
                accepted[count] = card
                count += ours != 0
            if found[i] or count == 0:
                break
            trail[length] = accepted[below(mix(0, length), count)]
    return found
