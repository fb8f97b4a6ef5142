"""From the survivors' weights to one distribution, with a share left for rules that weren't thought of.

The survivors are only what a bounded search found, under a prior that no Master quite follows. One small
fitted model says, from a few signs, how far the leader's rivals count and how much weight lies outside.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ..support.kernels import Array, kernel
from .evidence import Facts, main_length
from .survivors import Survivors

FITTED = Path(__file__).parent / "data" / "calibration.json"
SIGNS = ("constant", "cards", "early", "depth", "odds", "edge", "refuted", "balance")
EDGE_BITS = 3.0
MOST_BOOST = 16


class Calibrator:
    """`weights` is [rivals | unknown, sign]."""

    def __init__(self, weights: Array) -> None:
        self.weights = weights

    def shares(self, masses: Array, signs: Array) -> tuple[Array, Array]:
        """From classes' [i, rank] shares of the survivors' weight: their chances, and [i] the unknown's."""
        leader = masses[:, :1]
        rivals_count, unknown = (
            np.exp(np.clip((signs * row).sum(axis=1, keepdims=True), -30, 30)) for row in self.weights
        )
        rivals_count = most_boost(leader) * rivals_count / (1 + rivals_count)
        total = leader + rivals_count * (1 - leader) + unknown
        chances = np.concatenate([leader, rivals_count * masses[:, 1:]], axis=1) / total
        return chances, np.where(leader > 0, unknown / total, 1.0)[:, 0]


def most_boost(leader: Array) -> Array:
    """How many times its rivals may count for a leader with this share, and still leave it the leader."""
    return np.clip(leader / np.maximum(1 - leader, 1 / MOST_BOOST), 1, None)


@cache
def calibrator_for(kind: str) -> Calibrator:
    """The fitted one for `quick`, `careful` or `solo` reasoning."""
    fitted = json.loads(FITTED.read_text("utf-8"))[kind]
    return Calibrator(np.array([[fitted[part][sign] for sign in SIGNS] for part in ("rivals", "unknown")]))


@kernel
def signs_of(facts: Facts, held: Survivors, rows: Array, masses: Array) -> Array:
    """[i, sign] what the calibrator reads. Turns [i, rank] `masses` into shares of the survivors' weight."""
    signs = np.zeros((len(rows), len(SIGNS)))
    for i in range(len(rows)):
        now, total, edge, refuted = held.rounds[rows[i]], 0.0, 0.0, 0
        if masses[i, 0] == 0:
            continue
        near_floor = np.exp2(EDGE_BITS - now["budget"])
        for j in range(now["size"]):
            weight = held.each[rows[i], j]["weight"]
            total, edge = total + weight, edge + weight * (weight < near_floor)
        laid = main_length(facts, rows[i], now["cards"])
        for turn in range(now["turns"]):
            refuted += facts.guess[rows[i], turn] >= 0
        cards, cost = min(now["cards"], 40), -np.log2(total)
        for place in range(masses.shape[1]):
            masses[i, place] = min(masses[i, place] / total, 1.0)
        leader = min(masses[i, 0], 0.999)
        values = (
            1.0,
            cards / 20,
            max(8 - cards, 0) / 4,
            min(max(now["budget"] - cost, -10.0), 14.0) / 5,  # how far past their mass the search went
            np.log2(max(leader, 0.01) / (1 - leader)) / 4,
            edge / total,
            np.log2(1.0 + min(refuted, 20)) / 2,
            4 * abs(laid / max(now["cards"], 1) - 0.5),  # lopsided verdicts tell less
        )
        for sign in range(len(SIGNS)):
            signs[i, sign] = values[sign]
    return signs
