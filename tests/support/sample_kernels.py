"""Arithmetic at the edges of 64 bits. Run as a program, it prints the results."""

import json

import numpy as np

from solver_ai import parse_rule
from solver_ai.support.jit import kernel, lowest_bit, popcount
from solver_ai.support.randomness import round_keys, uniforms
from solver_ai.support.simd import LANES, both, filled, load, store, toggled

EDGES = np.array([0, 1, -1, 6, 2**63 - 1, -(2**63), 2**40, -(2**40)])


@kernel
def bit_operations(words, small):
    found = np.zeros((4, len(words)), np.int64)
    for i in range(len(words)):
        found[0, i] = popcount(words[i])
        found[1, i] = lowest_bit(words[i])
        found[2, i] = words[i] * 3 ^ 1 << (56 + i)
        found[3, i] = (small[i] << 10) - 300
        small[i] = words[i] - 1
    return found


@kernel
def lane_operations(numbers):
    store(numbers, 0, both(toggled(load(numbers, 0), filled(-1)), filled(-4)))
    return numbers


@kernel
def record_copy(records):
    records[0] = records[1]
    records[1]["count"] += 1
    return records


def results():
    records = np.array([(1, 0.5), (255, 2.0)], [("count", np.uint8), ("weight", np.float32)])
    small, keys = np.arange(248, 256).astype(np.uint8), round_keys(-5, EDGES, 2)
    huge = parse_rule(f"prime({2**61 - 2} + card.rank)")
    return {
        "bits": bit_operations(EDGES, small).tolist(),
        "lanes": lane_operations(np.arange(-9, LANES - 9, dtype=np.int32)).tolist(),
        "records": [list(record) for record in record_copy(records).tolist()],
        "stored": small.tolist(),
        "keys": keys.tolist(),
        "uniforms": uniforms(keys, 2).tolist(),
        "primes": list(map(str, huge.accepted_cards())),
        "fingerprint": parse_rule("card.rank != prev.rank").fingerprint,
    }


if __name__ == "__main__":
    print(json.dumps(results()))
