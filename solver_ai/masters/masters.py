"""The shipped Masters: `plain` and `strategic`."""

import numpy as np

from ..game.master import Master, MasterView, NamedRule
from ..support.errors import InputError

# Successive halving (Karnin, Koren and Somekh, 2013): the practice deals for each rule, then the share kept.
HALVINGS = ((range(10), 0.35), (range(10, 50), 0.1))
MOST_CANDIDATES = 2_000


class Plain(Master):
    """Plays the run's rules in turn."""


class Strategic(Master):
    """Keeps the tenth of the run's rules that earn the Master most in practice."""

    def choose(self, view: MasterView) -> list[NamedRule]:
        candidates = view.rules
        if not view.setup.traits.points:
            raise InputError.of("runs.no_points_to_play_for", mode=view.setup.mode)
        if len(candidates) > MOST_CANDIDATES:
            raise InputError.of("runs.too_many_candidates", most=MOST_CANDIDATES, count=len(candidates))
        points, kept = np.zeros(len(candidates)), np.arange(len(candidates))
        for deals, share in HALVINGS:
            rounds = view.practise([candidates[place] for place in kept.tolist()], deals)
            points[kept] += rounds.master_points.to_numpy(float).reshape(len(kept), -1).sum(axis=1)
            best_first = kept[np.argsort(-points[kept], kind="stable")]
            kept = np.sort(best_first[: max(1, round(share * len(candidates)))])
        return [candidates[place] for place in kept.tolist()]
