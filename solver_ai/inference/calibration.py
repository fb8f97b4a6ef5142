"""From the survivors' weights to one distribution, with a share left for rules that weren't thought of.

The survivors are only what a bounded search found, under a prior that no Master quite follows. One small
fitted model says, from a few features, how far the leader's rivals count and how much weight lies outside.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ..support.jit import Array, kernel
from .evidence import Facts, main_length
from .survivors import Survivors

FITTED = Path(__file__).parent / "data" / "calibration.json"
FEATURES = ("constant", "cards", "early", "depth", "odds", "edge", "refuted", "balance", "surplus")
EDGE_BITS = 3.0
MOST_BOOST = 16
# The share of an honest Master's cards that go against the best rule found, because the secret has an
# exception that wasn't thought of. The cards can't tell those from slips.
EXCEPTION_RATE = 0.01


class Calibrator:
    """`weights` is [rivals | unknown, feature]. The Master is taken to misjudge `slip_rate` of the cards."""

    def __init__(self, weights: Array, slip_rate: float) -> None:
        self.weights, self._exceptions = weights, EXCEPTION_RATE / slip_rate if slip_rate else 0.0

    def shares(self, masses: Array, features: Array, slipped: Array) -> tuple[Array, Array]:
        """From classes' [i, rank] shares of the survivors' weight: their chances, and [i] the unknown's."""
        leader = masses[:, :1]
        rivals_count, unknown = (
            np.exp(np.clip((features * row).sum(axis=1, keepdims=True), -30, 30)) for row in self.weights
        )
        rivals_count = most_boost(leader) * rivals_count / (1 + rivals_count)
        known = leader + rivals_count * (1 - leader)
        unknown += known * slipped[:, None] * self._exceptions
        chances = np.concatenate([leader, rivals_count * masses[:, 1:]], axis=1) / (known + unknown)
        return chances, np.where(leader > 0, unknown / (known + unknown), 1.0)[:, 0]


def most_boost(leader: Array) -> Array:
    """How many times its rivals may count for a leader with this share, and still leave it the leader."""
    return np.clip(leader / np.maximum(1 - leader, 1 / MOST_BOOST), 1, None)


@cache
def fitted_weights(kind: str) -> Array:
    """[rivals | unknown, feature] of one calibrator."""
    fitted = json.loads(FITTED.read_text("utf-8"))[kind]
    return np.array([[fitted[part][feature] for feature in FEATURES] for part in ("rivals", "unknown")])


@kernel
def features_of(facts: Facts, held: Survivors, rows: Array, masses: Array) -> tuple[Array, Array]:
    """[i, feature] what the calibrator reads, and [i] the share of the survivors' weight that needs a slip.

    Turns [i, rank] `masses` into shares of that weight.
    """
    features, slipped = np.zeros((len(rows), len(FEATURES))), np.zeros(len(rows))
    for i in range(len(rows)):
        now, total, edge, refuted = held.rounds[rows[i]], 0.0, 0.0, 0
        if masses[i, 0] == 0:
            continue
        near_floor = np.exp2(EDGE_BITS - now["budget"])
        for one in held.each[rows[i], : now["size"]]:
            total += one["weight"]
            edge += one["weight"] * (one["weight"] < near_floor)
            slipped[i] += one["weight"] * one["slipped"]
        for turn in range(now["turns"]):
            refuted += facts.guess[rows[i], turn] >= 0
        for place in range(masses.shape[1]):
            masses[i, place] = min(masses[i, place] / total, 1.0)
        cards, cost, leader = now["cards"], -np.log2(total), min(masses[i, 0], 0.999)
        slipped[i] /= total
        values = (
            1.0,
            min(cards, 40) / 20,
            max(8 - cards, 0) / 4,
            min(max(now["budget"] - cost, -10.0), 14.0) / 5,  # how far past their mass the search went
            np.log2(max(leader, 0.01) / (1 - leader)) / 4,
            edge / total,
            np.log2(1.0 + min(refuted, 20)) / 2,
            4 * abs(main_length(facts, rows[i], cards) / max(cards, 1) - 0.5),  # lopsided verdicts tell less
            min(max(cards - cost, -15.0), 30.0) / 5,  # the cards that they explain, less their bits
        )
        for feature in range(len(FEATURES)):
            features[i, feature] = values[feature]
    return features, slipped
