"""Counter-based random numbers, keyed by (seed, round, purpose), so that no round depends on its batch."""

import numpy as np

from .jit import Array, inline, kernel, unsigned

DEAL, RULE_CHOICE, LOT, JUDGING, FIRST_SEAT = 0, 1, 2, 3, 16  # purposes; seat s draws from FIRST_SEAT + s


@inline
def mix(key: int, value: int) -> int:
    """A new key from a key and a value, by the SplitMix64 finaliser (Steele, Lea and Flood, 2014)."""
    z = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@inline
def below(key: int, count: int) -> int:
    """The key as a whole number from 0 to `count` - 1."""
    return ((key & 0xFFFFFFFFFF) * count) >> 40


@inline
def uniform(key: int) -> float:
    """The key as a number in [0, 1)."""
    return (key & (2**53 - 1)) / 2.0**53


@kernel
def round_keys(seed: int, rounds: Array, purpose: int) -> Array:
    """The first key of each round's random stream for a purpose."""
    keys = np.empty(len(rounds), np.int64)
    for i in range(len(rounds)):
        keys[i] = mix(mix(mix(0, seed), rounds[i]), purpose)
    return keys


@kernel
def next_keys(keys: Array, rows: Array) -> Array:
    """Advance the streams in `rows` and return a fresh key from each."""
    drawn = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        row = unsigned(rows[i])
        drawn[i] = keys[row] = mix(keys[row], 0)
    for i in range(len(rows)):  # a separate loop, so that it is vectorised
        drawn[i] = mix(drawn[i], 1)
    return drawn


@kernel
def uniforms(keys: Array, columns: int) -> Array:
    """[key, column] numbers in [0, 1)."""
    numbers = np.empty((len(keys), columns))
    for column in range(columns):
        for i in range(len(keys)):
            numbers[i, column] = uniform(mix(keys[i], column))
    return numbers
