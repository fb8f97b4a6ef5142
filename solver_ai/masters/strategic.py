"""The strategic Master, who keeps the rules that pay best against one table."""

from collections.abc import Sequence

import numpy as np

from ..game.batch import Batch
from ..game.house_rules import Setup
from ..game.scoring import Judge, score
from ..game.seats import Agent, play_out
from ..support.errors import InputError
from .rule_lists import NamedRule

# Successive halving (Karnin, Koren and Somekh, 2013): practice rounds per rule, then the share kept.
STAGES = ((10, 0.35), (40, 0.1))
FIRST_PRACTICE_ROUND = 2**50  # far past any real round, so practice never sees a deal that will count
MOST_CANDIDATES = 2_000


def best_paying(
    candidates: Sequence[NamedRule], setup: Setup, table: Sequence[Agent], judge: Judge, seed: int
) -> list[NamedRule]:
    """The tenth of `candidates` with the most points for the Master in practice against `table`."""
    if not setup.traits.points:
        raise InputError(f"the strategic Master plays for points, and {setup.mode} play has none")
    if len(candidates) > MOST_CANDIDATES:
        raise InputError(
            f"the strategic Master weighs at most {MOST_CANDIDATES:,} rules, not {len(candidates):,}"
        )
    secrets, points = [rule for _, rule in candidates], np.zeros(len(candidates))
    kept, first = np.arange(len(candidates)), FIRST_PRACTICE_ROUND
    for rounds, share in STAGES:
        secret_of, numbers = np.repeat(kept, rounds), np.tile(first + np.arange(rounds), len(kept))
        size = min(agent.kind.batch_size for agent in table)
        for start in range(0, len(numbers), size):
            game = Batch(setup, secrets, secret_of[start : start + size], numbers[start : start + size], seed)
            play_out(game, table)
            points += np.bincount(game.secret_of, score(game, judge).master_points, len(points))
        kept = np.sort(
            kept[np.argsort(-points[kept], kind="stable")[: max(1, round(share * len(candidates)))]]
        )
        first += rounds
    return [candidates[place] for place in kept.tolist()]
